//! Luau's values as they lie in its memory.
//!
//! Declared fields are compared with the state in every tick. Through Luau's C API that costs some
//! 30 ns a value, and here about one. The layouts are those of `lobject.h` and `lstate.h`, which
//! are private to Luau: `Cargo.toml` holds its version still, and [`check_layout`] makes sure.
//!
//! What is read here is good until Lua next runs or allocates, or for as long as it is pinned.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

use glamx::Vec3;
use mlua::{Lua, ffi};

use super::entity::{Handle, TAGS};
use super::stack::{Stack, with_stack};
use crate::{PlayerId, fail};

#[derive(Clone, Copy)]
#[repr(C)]
union Payload {
    pointer: *const c_void,
    number: f64,
    flag: c_int,
    pair: [f32; 2],
}

/// `TValue`. In a key, the bits of `tag` above the fourth say how far it is to the next node.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Raw {
    payload: Payload,
    extra: f32,
    tag: c_int,
}

#[repr(C)]
struct Node {
    value: Raw,
    key: Raw,
}

#[repr(C)]
struct TableHead {
    common: [u8; 4],
    readonly: u8,
    safeenv: u8,
    log_nodes: u8,
    node_mask: u8,
    array_size: c_int,
    last_free: c_int,
    metatable: Option<RawTable>,
    array: *const Raw,
    nodes: *const Node,
}

#[repr(C)]
struct StringHead {
    common: [u8; 3],
    atom: i16,
    next: *const c_void,
    hash: u32,
    length: u32,
}

#[repr(C, align(8))]
struct UserdataHead {
    common: [u8; 3],
    tag: u8,
    length: c_int,
    metatable: *const c_void,
}

#[repr(C)]
pub struct ThreadHead {
    common: [u8; 7],
    pub top: *mut Raw,
    pub base: *mut Raw,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct RawTable(NonNull<TableHead>);

/// A string and its hash. Luau keeps one of each, so equal keys have the same address.
#[derive(Clone, Copy)]
pub struct Key(*const StringHead, u32);

#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a [u8]),
    Entity(&'a Handle),
    Table(RawTable),
    Other(&'static str),
}

// SAFETY, for every block below: a payload is read as what its tag says, and callers keep to the
// module's comment.
impl Raw {
    pub const NIL: Self = Self::new(std::ptr::null(), ffi::LUA_TNIL);

    const fn new(pointer: *const c_void, tag: c_int) -> Self {
        let mut payload = Payload { number: 0.0 };
        payload.pointer = pointer;
        Self { payload, extra: 0.0, tag }
    }

    #[inline(always)]
    fn kind(&self) -> c_int {
        self.tag & 15
    }

    #[inline(always)]
    pub fn is_nil(&self) -> bool {
        self.kind() == ffi::LUA_TNIL
    }

    #[inline(always)]
    pub fn number(&self) -> Option<f64> {
        if self.kind() == ffi::LUA_TNUMBER { Some(unsafe { self.payload.number }) } else { None }
    }

    #[inline(always)]
    pub fn vector(&self) -> Option<Vec3> {
        let parts = std::ptr::from_ref(self).cast::<[f32; 3]>();
        (self.kind() == ffi::LUA_TVECTOR).then(|| unsafe { parts.read() }.into())
    }

    pub fn key(&self) -> Option<Key> {
        let head = || unsafe { self.payload.pointer }.cast::<StringHead>();
        (self.kind() == ffi::LUA_TSTRING).then(|| Key(head(), unsafe { (*head()).hash }))
    }

    #[inline(always)]
    pub fn slot<'a>(&self) -> Slot<'a> {
        unsafe {
            match self.kind() {
                ffi::LUA_TNIL => Slot::Nil,
                ffi::LUA_TBOOLEAN => Slot::Boolean(self.payload.flag != 0),
                ffi::LUA_TNUMBER => Slot::Number(self.payload.number),
                ffi::LUA_TVECTOR => self.vector().map_or(Slot::Nil, Slot::Vector),
                ffi::LUA_TSTRING => {
                    let head = self.payload.pointer.cast::<StringHead>();
                    let length = (*head).length as usize;
                    Slot::Text(std::slice::from_raw_parts(head.add(1).cast(), length))
                }
                ffi::LUA_TTABLE => {
                    Slot::Table(RawTable(NonNull::new_unchecked(self.payload.pointer as _)))
                }
                ffi::LUA_TUSERDATA => {
                    let head = self.payload.pointer.cast::<UserdataHead>();
                    if TAGS.contains(&(*head).tag.into()) {
                        Slot::Entity(&*head.add(1).cast())
                    } else {
                        Slot::Other("a userdata")
                    }
                }
                ffi::LUA_TFUNCTION => Slot::Other("a function"),
                ffi::LUA_TTHREAD => Slot::Other("a coroutine"),
                ffi::LUA_TBUFFER => Slot::Other("a buffer"),
                _ => Slot::Other("a userdata"),
            }
        }
    }
}

impl Slot<'_> {
    pub fn player(self) -> Option<PlayerId> {
        if let Self::Table(table) = self { table.player() } else { None }
    }
}

impl From<RawTable> for Raw {
    fn from(table: RawTable) -> Self {
        Self::new(table.0.as_ptr().cast(), ffi::LUA_TTABLE)
    }
}

impl From<bool> for Raw {
    fn from(flag: bool) -> Self {
        let mut raw = Self::new(std::ptr::null(), ffi::LUA_TBOOLEAN);
        raw.payload.flag = flag.into();
        raw
    }
}

impl From<f64> for Raw {
    fn from(number: f64) -> Self {
        Self { payload: Payload { number }, extra: 0.0, tag: ffi::LUA_TNUMBER }
    }
}

impl From<Vec3> for Raw {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { payload: Payload { pair: [x, y] }, extra: z, tag: ffi::LUA_TVECTOR }
    }
}

impl From<Key> for Raw {
    fn from(key: Key) -> Self {
        Self::new(key.0.cast(), ffi::LUA_TSTRING)
    }
}

impl RawTable {
    #[inline(always)]
    fn head<'a>(self) -> &'a TableHead {
        unsafe { self.0.as_ref() }
    }

    pub fn is_frozen(self) -> bool {
        self.head().readonly & 1 != 0
    }

    /// `lua_setreadonly` also looks for every metamethod, which costs more than making a small table.
    /// This gives false, and does nothing, for a table in which that found one.
    pub fn try_freeze(self, frozen: bool) -> bool {
        let is_plain = self.head().readonly <= 1;
        if is_plain {
            unsafe { (*self.0.as_ptr()).readonly = frozen.into() }
        }
        is_plain
    }

    pub fn metatable(self) -> Option<RawTable> {
        self.head().metatable
    }

    /// The values of the keys from 1 up, nil ones too. Such keys may also be among the nodes.
    fn array<'a>(self) -> &'a [Raw] {
        match self.head().array_size {
            0 => &[],
            size => unsafe { std::slice::from_raw_parts(self.head().array, size as usize) },
        }
    }

    #[inline(always)]
    fn nodes<'a>(self) -> &'a [Node] {
        unsafe { std::slice::from_raw_parts(self.head().nodes, 1 << self.head().log_nodes) }
    }

    #[inline(always)]
    pub fn get<'a>(self, key: Key) -> &'a Raw {
        let nodes = self.nodes();
        let mut node = nodes.as_ptr().wrapping_add(key.1 as usize & (nodes.len() - 1));
        loop {
            let Node { value, key: held } = unsafe { &*node };
            if held.kind() == ffi::LUA_TSTRING && unsafe { held.payload.pointer } == key.0.cast() {
                return value;
            }
            match held.tag >> 4 {
                0 => return &Raw::NIL,
                next => node = node.wrapping_offset(next as isize),
            }
        }
    }

    /// Its values up to the last that is not nil, if it keeps all of them as a list.
    pub fn items<'a>(self) -> Option<&'a [Raw]> {
        let array = self.array();
        let length = array.iter().rposition(|item| !item.is_nil()).map_or(0, |last| last + 1);
        self.nodes().iter().all(|node| node.value.is_nil()).then(|| &array[..length])
    }

    /// How many places [`RawTable::entries`] counts.
    pub fn capacity(self) -> usize {
        self.array().len() + self.nodes().len()
    }

    /// Each key and value, after its place in the table.
    pub fn entries<'a>(self) -> impl Iterator<Item = (usize, Slot<'a>, &'a Raw)> {
        let numbered = self.array().iter().zip(1u32..).map(|(v, at)| (Slot::Number(at.into()), v));
        // The key of an empty node may have been freed.
        let key = |node: &Node| if node.value.is_nil() { Slot::Nil } else { node.key.slot() };
        let all = numbered.chain(self.nodes().iter().map(move |node| (key(node), &node.value)));
        all.enumerate().filter(|(_, (_, value))| !value.is_nil()).map(|(at, (k, v))| (at, k, v))
    }

    /// A player's table holds their id in its metatable, in a form that no script can make.
    pub fn player(self) -> Option<PlayerId> {
        let mark = self.metatable()?.array().first()?;
        (mark.kind() == ffi::LUA_TLIGHTUSERDATA)
            .then(|| PlayerId(unsafe { mark.payload.pointer }.addr() as u32))
    }
}

/// `lua_setuserdatatag`, for a handle that is not on the stack.
pub fn set_tag(handle: *const Handle, tag: c_int) {
    unsafe { (*handle.cast::<UserdataHead>().cast_mut().sub(1)).tag = tag as u8 }
}

/// Refuses a Luau whose values are not laid out as this module expects.
pub(crate) fn check_layout(lua: &Lua) -> mlua::Result<()> {
    let keys = ["a", "b", "c", "d", "e", "f", "g"];
    let table = lua.create_table_with_capacity(1, keys.len())?;
    table.raw_push(mlua::Vector::new(1.0, 2.0, 3.0))?;
    keys.into_iter().try_for_each(|key| table.raw_set(key, key))?;
    table.set_metatable(Some(table.clone()))?;
    table.set_readonly(true);
    let is_as_made = |stack: Stack| {
        let (state, top) = (stack.raw(), stack.top());
        let (size, tag) = (size_of::<Handle>(), *TAGS.start());
        let data = unsafe { ffi::lua_newuserdatatagged(state, size, tag) };
        let head = unsafe { &*data.cast::<UserdataHead>().sub(1) };
        let Slot::Table(raw) = stack.slot(1) else { return false };
        let holds = |key: &str| {
            stack.push_text(key);
            let found = stack.value(-1).key().map(|key| raw.get(key).slot());
            matches!(found, Some(Slot::Text(text)) if text == key.as_bytes())
        };
        (head.tag.into(), head.length as usize, stack.top()) == (tag, size, top + 1)
            && raw.is_frozen()
            && raw.metatable() == Some(raw)
            && raw.array().first().and_then(Raw::vector) == Some(Vec3::new(1.0, 2.0, 3.0))
            && keys.into_iter().all(holds)
    };
    let mut is_known = false;
    with_stack::<()>(lua, table, |stack| {
        is_known = is_as_made(stack);
        stack.set_top(0);
    })?;
    if is_known {
        Ok(())
    } else {
        fail("Kumpu was built with a version of Luau that it does not know")
    }
}

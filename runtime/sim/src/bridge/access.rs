//! How Luau reaches an entity's fields: straight from and to the state, on the bare stack.

use std::ffi::{c_char, c_int, c_void};

use glamx::Vec3;
use mlua::{Function, Lua, Table, ffi};

use super::Bridge;
use super::entity::{Handle, TAGS};
use super::fields::{self, PLAIN, TABLES};
use super::raw::{Raw, Slot};
use super::stack::{Stack, with_stack};
use crate::EntityId;
use crate::api::args::is_within_extent;

type Direct = unsafe extern "C-unwind" fn(*mut ffi::lua_State, *mut c_void, c_int, *mut u16, c_int);

type Getter = unsafe extern "C-unwind" fn(*const Handle, *mut Raw);

// These let Luau call us with the handle in hand, at a fraction of the cost of a metamethod. mlua
// has no bindings for them and Luau calls them experimental, so compare with `lua.h` at each upgrade.
unsafe extern "C-unwind" {
    fn lua_registeruserdatadirectfieldget(
        state: *mut ffi::lua_State,
        tag: c_int,
        field: *const c_char,
        get: *const c_void,
    );
    fn lua_registeruserdatadirectaccess(
        state: *mut ffi::lua_State,
        tag: c_int,
        get: Option<Direct>,
        set: Option<Direct>,
        namecall: Option<Direct>,
    ) -> c_int;
}

macro_rules! getters {
    ($get:ident: $($at:literal)*) => { [$($get::<$at>),*] };
}

const PLAIN_GETTERS: [Getter; PLAIN.len()] = getters!(plain: 0 1 2 3 4 5 6 7 8 9 10 11);
const TABLE_GETTERS: [Getter; TABLES.len()] = getters!(table: 0 1);

impl Bridge {
    /// `get(key)` and `set(entity, key, value)` serve what is neither a method nor ours.
    pub fn define_entities(
        &self,
        lua: &Lua,
        methods: Table,
        get: Function,
        set: Function,
    ) -> mlua::Result<()> {
        let name = lua.create_function(|_, id: EntityId| Ok(format!("entity {}", id.0)))?;
        with_stack(lua, (methods, get, set, name), |stack| {
            stack.get_field(1, c"push");
            stack.push_function(push, 1);
            stack.set_field(1, c"push");
            stack.new_table(0, 5);
            stack.push_copy(1);
            stack.push_copy(2);
            stack.push_function(index, 2);
            stack.set_field(-2, c"__index");
            stack.push_copy(3);
            stack.push_function(new_index, 1);
            stack.set_field(-2, c"__newindex");
            stack.push_copy(4);
            stack.set_field(-2, c"__tostring");
            for key in [c"__type", c"__metatable"] {
                stack.push_text("entity");
                stack.set_field(-2, key);
            }
            stack.freeze(-1, true);
            TAGS.for_each(|tag| register(stack, tag));
            stack.set_top(0);
        })
    }
}

/// Gives the handles with this tag the metatable that is on top.
fn register(stack: Stack, tag: c_int) {
    let plain = PLAIN.iter().map(|(name, _)| name).zip(PLAIN_GETTERS);
    let tables = TABLES.iter().filter(|(_, which)| tag >> which & 1 == 1);
    stack.push_copy(-1);
    // SAFETY: the metatable is on top, and each getter has the form that Luau calls.
    unsafe {
        ffi::lua_setuserdatametatable(stack.raw(), tag);
        // A direct `get` would hide the getters, which need no call frame.
        lua_registeruserdatadirectaccess(stack.raw(), tag, None, Some(set), None);
        for (name, get) in plain.chain(tables.map(|(name, which)| (name, TABLE_GETTERS[*which]))) {
            lua_registeruserdatadirectfieldget(stack.raw(), tag, name.as_ptr(), get as _);
        }
    }
}

/// Luau gives each name of a field a number, its atom, so that a lookup compares no text. This must
/// come before any script loads, since a string is asked for its atom only once.
pub(super) fn number_fields(lua: &Lua) -> mlua::Result<()> {
    // SAFETY: mlua leaves this callback alone.
    with_stack(lua, (), |stack| unsafe { (*ffi::lua_callbacks(stack.raw())).useratom = Some(atom) })
}

unsafe extern "C-unwind" fn atom(
    _: *mut ffi::lua_State,
    text: *const c_char,
    length: usize,
) -> i16 {
    // SAFETY: Luau passes one of its strings.
    let text = unsafe { std::slice::from_raw_parts(text.cast::<u8>(), length) };
    (0..)
        .map_while(fields::name)
        .position(|name| name.to_bytes() == text)
        .map_or(-1, |at| at as i16)
}

// SAFETY, for all below: only `define_entities` hands these to Luau, which calls them with a
// userdata of ours. A result's slot is on a running thread's stack, which needs no barrier.

unsafe extern "C-unwind" fn plain<const ATOM: usize>(handle: *const Handle, result: *mut Raw) {
    let handle = unsafe { &*handle };
    unsafe { result.write(handle.bridge().plain_field(handle, ATOM)) }
}

unsafe extern "C-unwind" fn table<const WHICH: usize>(handle: *const Handle, result: *mut Raw) {
    unsafe { result.write((*handle).lend(WHICH).map_or(Raw::NIL, Raw::from)) }
}

/// The handle and the key's atom that a metamethod was called with. The atom is -1 for no field.
fn called<'a>(stack: Stack) -> (&'a Handle, c_int) {
    let Slot::Entity(handle) = stack.slot(1) else { stack.raise("expected an entity") };
    let mut atom = -1;
    unsafe { ffi::lua_tolstringatom(stack.raw(), 2, &mut 0, &mut atom) };
    (handle, atom)
}

unsafe extern "C-unwind" fn index(state: *mut ffi::lua_State) -> c_int {
    let stack = unsafe { Stack::new(state) };
    match called(stack) {
        (handle, atom @ 0..) => handle.bridge().push_field(stack, handle, atom as usize),
        _ => {
            stack.push_copy(2);
            if !stack.get(ffi::lua_upvalueindex(1)) {
                [ffi::lua_upvalueindex(2), 2].into_iter().for_each(|at| stack.push_copy(at));
                stack.call(1, 1);
            }
        }
    }
    1
}

unsafe extern "C-unwind" fn new_index(state: *mut ffi::lua_State) -> c_int {
    let (handle, atom) = called(unsafe { Stack::new(state) });
    unsafe { set(state, std::ptr::from_ref(handle).cast_mut().cast(), atom, &mut 0, 0) };
    0
}

/// Luau calls this in place of `__newindex`, and in its frame, for a field that the script names.
unsafe extern "C-unwind" fn set(
    state: *mut ffi::lua_State,
    handle: *mut c_void,
    atom: c_int,
    _: *mut u16,
    _: c_int,
) {
    let (stack, handle) = unsafe { (Stack::new(state), &*handle.cast::<Handle>()) };
    if atom < 0 || handle.bridge().write_field(handle, atom as usize, stack.value(3)).is_none() {
        pass_on(stack);
    }
}

/// `entity:push(impulse)`, which `control` calls for every player.
unsafe extern "C-unwind" fn push(state: *mut ffi::lua_State) -> c_int {
    let stack = unsafe { Stack::new(state) };
    if let (Slot::Entity(handle), Some(impulse), Slot::Nil) =
        (stack.slot(1), stack.value(2).vector().filter(is_within_extent), stack.slot(3))
    {
        let shared = handle.bridge().state.borrow();
        let mut state = shared.borrow_mut();
        if let Some(at) = handle.find(&state).filter(|_| handle.bridge().writable) {
            state.entities.shove(at, impulse, None, Vec3::ZERO);
            return 0;
        }
    }
    pass_on(stack);
    0
}

/// Leaves a call of three arguments, a wrong one too, to the function that ours stands in for.
#[cold]
fn pass_on(stack: Stack) {
    stack.set_top(3);
    [ffi::lua_upvalueindex(1), 1, 2, 3].into_iter().for_each(|at| stack.push_copy(at));
    stack.call(3, 0);
}

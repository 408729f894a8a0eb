//! Luau's stack, without mlua's bookkeeping, which costs more than a small rule does.
//!
//! A [`Stack`] exists only inside a protected call, where Luau may raise an error by unwinding.
//! Callers keep to what Luau's C API asks: indices are valid, and tables are tables.

use std::ffi::{CStr, c_int, c_void};

use glamx::Vec3;
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, ffi};

use super::entity::{Handle, TAG};
use crate::{EntityId, PlayerId};

#[derive(Clone, Copy)]
pub struct Stack(*mut ffi::lua_State);

/// A Lua value that the registry keeps alive.
#[derive(Clone, Copy, PartialEq)]
pub struct Pinned(c_int);

pub enum Slot<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a [u8]),
    Entity(EntityId),
    Table,
    Other(&'static str),
}

/// Runs `work` with `args` on the stack, and gives what it leaves there.
pub fn with_stack<R: FromLuaMulti>(
    lua: &Lua,
    args: impl IntoLuaMulti,
    work: impl FnOnce(Stack),
) -> mlua::Result<R> {
    // SAFETY: `exec_raw` makes the protected call.
    unsafe { lua.exec_raw(args, |state| work(Stack::new(state))) }
}

/// Runs `look` with `value` on top of the stack. It costs no protected call, so `look` may do
/// nothing that allocates or raises.
pub fn peek<R>(lua: &Lua, value: &mlua::Value, look: impl FnOnce(Stack) -> Option<R>) -> Option<R> {
    // SAFETY: there is room for the value and for what `look` pushes and pops.
    lua.exec_raw_lua(|raw| unsafe {
        let stack = Stack::new(raw.state());
        (ffi::lua_checkstack(stack.0, 4) != 0).then(|| raw.push_value(value))?.ok()?;
        let seen = look(stack);
        stack.pop(1);
        seen
    })
}

// SAFETY, for every block below: the state is live for as long as a `Stack` is, and the module's
// comment says what callers keep to.
impl Stack {
    /// # Safety
    /// `state` is running a protected call, and the result is not used after it.
    pub unsafe fn new(state: *mut ffi::lua_State) -> Self {
        Self(state)
    }

    pub fn raw(self) -> *mut ffi::lua_State {
        self.0
    }

    /// Makes room for one more level of a nested table.
    pub fn reserve(self) {
        unsafe { ffi::lua_rawcheckstack(self.0, 8) }
    }

    /// A string lives for as long as it stays on the stack.
    #[inline]
    pub fn slot<'a>(self, at: c_int) -> Slot<'a> {
        unsafe {
            match ffi::lua_type(self.0, at) {
                ffi::LUA_TNUMBER => Slot::Number(ffi::lua_tonumber(self.0, at)),
                ffi::LUA_TNIL | ffi::LUA_TNONE => Slot::Nil,
                ffi::LUA_TBOOLEAN => Slot::Boolean(ffi::lua_toboolean(self.0, at) != 0),
                ffi::LUA_TVECTOR => self.vector(at).map_or(Slot::Nil, Slot::Vector),
                ffi::LUA_TTABLE => Slot::Table,
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let text = ffi::lua_tolstring(self.0, at, &mut length);
                    Slot::Text(std::slice::from_raw_parts(text.cast(), length))
                }
                ffi::LUA_TFUNCTION => Slot::Other("a function"),
                ffi::LUA_TTHREAD => Slot::Other("a coroutine"),
                ffi::LUA_TBUFFER => Slot::Other("a buffer"),
                _ => self
                    .handle(at)
                    .map_or(Slot::Other("a userdata"), |handle| Slot::Entity(handle.id)),
            }
        }
    }

    #[inline]
    pub fn vector(self, at: c_int) -> Option<Vec3> {
        unsafe {
            ffi::lua_tovector(self.0, at).cast::<[f32; 3]>().as_ref().map(|&parts| parts.into())
        }
    }

    #[inline]
    pub fn handle<'a>(self, at: c_int) -> Option<&'a Handle> {
        unsafe { ffi::lua_touserdatatagged(self.0, at, TAG).cast::<Handle>().as_ref() }
    }

    /// A player's table holds their id in its metatable, in a form that no script can make.
    pub fn player(self, table: c_int) -> Option<PlayerId> {
        unsafe {
            if ffi::lua_getmetatable(self.0, table) == 0 {
                return None;
            }
            let is_player = ffi::lua_rawgeti_(self.0, -1, 1) == ffi::LUA_TLIGHTUSERDATA;
            let id = ffi::lua_tolightuserdata(self.0, -1) as usize;
            self.pop(2);
            is_player.then_some(PlayerId(id as u32))
        }
    }

    #[inline]
    pub fn pop(self, count: c_int) {
        unsafe { ffi::lua_pop(self.0, count) }
    }

    pub fn top(self) -> c_int {
        unsafe { ffi::lua_gettop(self.0) }
    }

    pub fn set_top(self, top: c_int) {
        unsafe { ffi::lua_settop(self.0, top) }
    }

    pub fn push_nil(self) {
        unsafe { ffi::lua_pushnil(self.0) }
    }

    pub fn push_boolean(self, flag: bool) {
        unsafe { ffi::lua_pushboolean(self.0, flag.into()) }
    }

    pub fn push_number(self, number: impl Into<f64>) {
        unsafe { ffi::lua_pushnumber(self.0, number.into()) }
    }

    #[inline]
    pub fn push_vector(self, v: Vec3) {
        unsafe { ffi::lua_pushvector(self.0, v.x, v.y, v.z) }
    }

    pub fn push_text(self, text: &str) {
        unsafe { ffi::lua_pushlstring_(self.0, text.as_ptr().cast(), text.len()) }
    }

    pub fn push_pointer(self, pointer: *const c_void) {
        unsafe { ffi::lua_pushlightuserdata(self.0, pointer.cast_mut()) }
    }

    pub fn push_copy(self, at: c_int) {
        unsafe { ffi::lua_pushvalue(self.0, at) }
    }

    /// Pops the function's `upvalues`.
    pub fn push_function(self, function: ffi::lua_CFunction, upvalues: c_int) {
        unsafe { ffi::lua_pushcclosure(self.0, function, upvalues) }
    }

    #[inline]
    pub fn push_pinned(self, pinned: Pinned) {
        unsafe { ffi::lua_rawgeti_(self.0, ffi::LUA_REGISTRYINDEX, pinned.0) };
    }

    /// Pops a value into the registry.
    pub fn pin(self) -> Pinned {
        let pinned = Pinned(unsafe { ffi::lua_ref(self.0, -1) });
        self.pop(1);
        pinned
    }

    pub fn unpin(self, pinned: Pinned) {
        unsafe { ffi::lua_unref(self.0, pinned.0) };
    }

    pub fn new_table(self, items: usize, fields: usize) {
        self.reserve();
        unsafe { ffi::lua_createtable(self.0, items as c_int, fields as c_int) }
    }

    #[inline]
    pub fn get_field(self, table: c_int, name: &CStr) {
        unsafe { ffi::lua_rawgetfield(self.0, table, name.as_ptr()) };
    }

    pub fn set_field(self, table: c_int, name: &CStr) {
        unsafe { ffi::lua_rawsetfield(self.0, table, name.as_ptr()) }
    }

    pub fn get_index(self, table: c_int, index: usize) {
        unsafe { ffi::lua_rawgeti_(self.0, table, index as c_int) };
    }

    pub fn set_index(self, table: c_int, index: usize) {
        unsafe { ffi::lua_rawseti_(self.0, table, index as c_int) }
    }

    /// Pushes the value of a key that is pinned, and gives it if it is a number.
    #[inline]
    pub fn get_pinned(self, table: c_int, key: Pinned) -> Option<f64> {
        self.push_pinned(key);
        unsafe {
            (ffi::lua_rawget(self.0, table) == ffi::LUA_TNUMBER)
                .then(|| ffi::lua_tonumber(self.0, -1))
        }
    }

    /// Swaps the key on top for its value, and says whether there is one.
    pub fn get(self, table: c_int) -> bool {
        unsafe { ffi::lua_rawget(self.0, table) != ffi::LUA_TNIL }
    }

    /// Pops a key and a value into the table.
    pub fn set(self, table: c_int) {
        unsafe { ffi::lua_rawset(self.0, table) }
    }

    pub fn length(self, table: c_int) -> usize {
        unsafe { ffi::lua_objlen_(self.0, table) as usize }
    }

    /// Pushes the next key and value, if there are any. `cursor` starts at 0.
    #[inline]
    pub fn next(self, table: c_int, cursor: &mut c_int) -> bool {
        *cursor = unsafe { ffi::lua_rawiter(self.0, table, *cursor) };
        *cursor >= 0
    }

    pub fn count(self, table: c_int) -> usize {
        let (mut count, mut cursor) = (0, 0);
        while self.next(table, &mut cursor) {
            self.pop(2);
            count += 1;
        }
        count
    }

    pub fn pointer(self, at: c_int) -> *const c_void {
        unsafe { ffi::lua_topointer(self.0, at) }
    }

    pub fn metatable_pointer(self, at: c_int) -> *const c_void {
        unsafe { ffi::lua_getmetatablepointer(self.0, at) }
    }

    /// Pops a table, and makes it the metatable of the value under it.
    pub fn set_metatable(self) {
        unsafe { ffi::lua_setmetatable(self.0, -2) };
    }

    pub fn is_frozen(self, table: c_int) -> bool {
        unsafe { ffi::lua_getreadonly(self.0, table) != 0 }
    }

    pub fn freeze(self, table: c_int, frozen: bool) {
        unsafe { ffi::lua_setreadonly(self.0, table, frozen.into()) }
    }

    pub fn call(self, args: c_int, results: c_int) {
        unsafe { ffi::lua_call(self.0, args, results) }
    }

    /// The script and line at `level` of the call stack.
    pub fn place(self, level: c_int) -> Option<(String, u32)> {
        unsafe {
            let mut frame: ffi::lua_Debug = std::mem::zeroed();
            if ffi::lua_getinfo(self.0, level, c"sl".as_ptr(), &mut frame) == 0 {
                return None;
            }
            let file = crate::vm::script_of(CStr::from_ptr(frame.source).to_str().ok()?)?;
            Some((file.into(), frame.currentline.try_into().ok()?))
        }
    }

    /// Raises an error at the line of the script that called.
    #[cold]
    pub fn raise(self, message: &str) -> ! {
        unsafe {
            ffi::luaL_where(self.0, 1);
            self.push_text(message);
            ffi::lua_concat(self.0, 2);
            ffi::lua_error(self.0)
        }
    }
}

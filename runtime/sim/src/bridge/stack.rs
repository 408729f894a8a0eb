//! Luau's stack, without mlua's bookkeeping, which costs more than a small rule does.
//!
//! A [`Stack`] exists only inside a protected call, where Luau may raise an error by unwinding.
//! Callers keep to what Luau's C API asks: indices are valid, and tables are tables.

use std::ffi::{CStr, c_int, c_void};

use glamx::Vec3;
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, ffi};

use super::raw::{Raw, RawTable, Slot, ThreadHead};

#[derive(Clone, Copy)]
pub struct Stack(*mut ffi::lua_State);

/// A Lua value that the registry keeps alive.
#[derive(Clone, Copy, Default)]
pub struct Pinned(c_int);

/// Runs `work` with `args` on the stack, and gives what it leaves there.
pub fn with_stack<R: FromLuaMulti>(
    lua: &Lua,
    args: impl IntoLuaMulti,
    work: impl FnOnce(Stack),
) -> mlua::Result<R> {
    // SAFETY: `exec_raw` makes the protected call.
    unsafe { lua.exec_raw(args, |state| work(Stack::new(state))) }
}

/// Looks at a value with no protected call, so `look` may not use Lua.
pub fn peek<R>(lua: &Lua, value: &mlua::Value, look: impl FnOnce(Slot) -> R) -> mlua::Result<R> {
    // SAFETY: there is room for the value.
    lua.exec_raw_lua(|raw| unsafe {
        let stack = Stack::new(raw.state());
        if ffi::lua_checkstack(stack.0, 4) == 0 {
            return Err(mlua::Error::StackError);
        }
        raw.push_value(value)?;
        let seen = look(stack.slot(-1));
        stack.pop(1);
        Ok(seen)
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

    /// What is read from it lives for as long as it stays on the stack.
    #[inline(always)]
    pub fn value<'a>(self, at: c_int) -> &'a Raw {
        let ThreadHead { top, base, .. } = unsafe { &*self.0.cast::<ThreadHead>() };
        let raw = if at < 0 {
            top.wrapping_offset(at as isize)
        } else {
            base.wrapping_add(at as usize - 1)
        };
        if (*base..*top).contains(&raw) { unsafe { &*raw } } else { &Raw::NIL }
    }

    #[inline(always)]
    pub fn slot<'a>(self, at: c_int) -> Slot<'a> {
        self.value(at).slot()
    }

    /// Pushes a value. A table or a key must be alive.
    #[inline]
    pub fn push_raw(self, value: impl Into<Raw>) {
        // The collector scans a running thread's stack again, so this needs no barrier.
        self.push_nil();
        unsafe { (*self.0.cast::<ThreadHead>()).top.sub(1).write(value.into()) }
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

    /// As [`Stack::pin`], for a table.
    pub fn pin_table(self) -> (Pinned, RawTable) {
        let Slot::Table(table) = self.slot(-1) else { self.raise("expected a table") };
        (self.pin(), table)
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

    pub fn set_index(self, table: c_int, index: usize) {
        unsafe { ffi::lua_rawseti_(self.0, table, index as c_int) }
    }

    /// Swaps the key on top for its value, and says whether there is one.
    pub fn get(self, table: c_int) -> bool {
        unsafe { ffi::lua_rawget(self.0, table) != ffi::LUA_TNIL }
    }

    /// Pops a key and a value into the table.
    pub fn set(self, table: c_int) {
        unsafe { ffi::lua_rawset(self.0, table) }
    }

    /// Pushes the next key and value, if there are any. `cursor` starts at 0.
    #[inline]
    pub fn next(self, table: c_int, cursor: &mut c_int) -> bool {
        *cursor = unsafe { ffi::lua_rawiter(self.0, table, *cursor) };
        *cursor >= 0
    }

    /// Pops a table, and makes it the metatable of the value under it.
    pub fn set_metatable(self) {
        unsafe { ffi::lua_setmetatable(self.0, -2) };
    }

    pub fn freeze(self, table: c_int, frozen: bool) {
        if matches!(self.slot(table), Slot::Table(raw) if !raw.try_freeze(frozen)) {
            unsafe { ffi::lua_setreadonly(self.0, table, frozen.into()) }
        }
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

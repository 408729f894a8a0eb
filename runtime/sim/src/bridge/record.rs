//! The metatables of declared tables. A record's refuses a field that was not declared.

use std::cell::{OnceCell, RefCell};
use std::ffi::{c_int, c_void};
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::Problem;
use mlua::ffi;
use rustc_hash::FxHashMap;

use super::Bridge;
use super::stack::{Pinned, Slot, Stack};
use crate::{Kind, Record, Type};

#[derive(Clone, Copy)]
struct Metatable {
    table: Pinned,
    pointer: *const c_void,
}

#[derive(Default)]
pub struct Metatables {
    /// Each holds on to its record, which its metamethods point at.
    records: RefCell<FxHashMap<*const Record, (Arc<Record>, Metatable)>>,
    keys: RefCell<FxHashMap<*const c_void, Rc<[Pinned]>>>,
    /// Marks the lists and maps that we made.
    plain: OnceCell<Metatable>,
}

impl Metatables {
    fn of(&self, stack: Stack, bridge: &Bridge, ty: &Type) -> Metatable {
        let seal = || {
            stack.freeze(-1, true);
            Metatable { pointer: stack.pointer(-1), table: stack.pin() }
        };
        let Kind::Record(record) = &ty.kind else {
            return *self.plain.get_or_init(|| {
                stack.new_table(0, 0);
                seal()
            });
        };
        let mut records = self.records.borrow_mut();
        let entry = records.entry(Arc::as_ptr(record)).or_insert_with(|| {
            stack.new_table(0, 2);
            for (name, method) in
                [(c"__index", missing as ffi::lua_CFunction), (c"__newindex", add)]
            {
                stack.push_pointer(Arc::as_ptr(record).cast());
                stack.push_pointer(std::ptr::from_ref(bridge).cast());
                stack.push_function(method, 2);
                stack.set_field(-2, name);
            }
            (record.clone(), seal())
        });
        entry.1
    }

    /// The names of a record's fields as Lua strings, which are found without being hashed.
    pub fn keys(&self, stack: Stack, bridge: &Bridge, ty: &Type) -> Rc<[Pinned]> {
        let pin = |field: &crate::Field| {
            stack.push_text(&field.name);
            stack.pin()
        };
        let (record, mut keys) = (self.of(stack, bridge, ty).pointer, self.keys.borrow_mut());
        keys.entry(record).or_insert_with(|| ty.fields().iter().map(pin).collect()).clone()
    }

    pub fn push(&self, stack: Stack, bridge: &Bridge, ty: &Type) {
        stack.push_pinned(self.of(stack, bridge, ty).table);
    }

    /// Marks the table on top as ours.
    pub fn apply(&self, stack: Stack, bridge: &Bridge, ty: &Type) {
        self.push(stack, bridge, ty);
        stack.set_metatable();
    }

    pub fn is_ours(&self, stack: Stack, bridge: &Bridge, ty: &Type) -> bool {
        stack.metatable_pointer(-1) == self.of(stack, bridge, ty).pointer
    }
}

/// What a metamethod of a record works with. The last is why its key is no field, if it is none.
///
/// # Safety
/// Luau is calling a closure that [`Metatables::of`] made.
unsafe fn called<'a>(
    state: *mut ffi::lua_State,
) -> (Stack, &'a Bridge, &'a Record, Option<String>) {
    // SAFETY: the VM keeps the bridge alive, and the bridge the record.
    let (stack, bridge, record) = unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        let upvalue = |at| ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(at));
        (Stack::new(state), &*upvalue(2).cast::<Bridge>(), &*upvalue(1).cast::<Record>())
    };
    let unknown = match stack.slot(2) {
        Slot::Text(key)
            if record.fields.binary_search_by(|f| f.name.as_bytes().cmp(key)).is_ok() =>
        {
            None
        }
        Slot::Text(key) => Some(String::from_utf8_lossy(&key[..key.len().min(64)]).into()),
        Slot::Number(key) => Some(key.to_string()),
        _ => Some("?".into()),
    };
    (stack, bridge, record, unknown)
}

/// Gives nil, as Lua would, but notes a likely misspelling in case an error follows.
unsafe extern "C-unwind" fn missing(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only `Metatables::of` hands this to Luau.
    let (stack, bridge, record, unknown) = unsafe { called(state) };
    if let Some((key, (file, line))) = unknown.and_then(|key| Some((key, stack.place(1)?))) {
        let mut miss = bridge.guard.miss.borrow_mut();
        if miss.as_ref().is_none_or(|miss| miss.line != Some(line) || miss.file != file) {
            *miss = Some(Problem::new(file, record.no_field(&key)).at(line));
        }
    }
    0
}

/// Luau calls this only for a key that the table lacks, such as a reference that is nil.
unsafe extern "C-unwind" fn add(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only `Metatables::of` hands this to Luau.
    let (stack, _, record, unknown) = unsafe { called(state) };
    match unknown {
        Some(key)
            if stack.player(1).is_some() && crate::schema::PLAYER_BUILT_INS.contains(&&*key) =>
        {
            stack.raise(&format!("player.{key} is read-only"))
        }
        Some(key) => stack.raise(&record.no_field(&key)),
        None => {
            stack.set_top(3);
            stack.set(1);
            0
        }
    }
}

//! The metatables of declared tables. A record's refuses a field that was not declared.

use std::cell::RefCell;
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::Problem;
use mlua::ffi;
use rustc_hash::FxHashMap;

use super::Bridge;
use super::raw::{Key, RawTable, Slot};
use super::stack::Stack;
use crate::{Field, Kind, Record, Type};

/// What all tables of one declared type have. It is pinned for good.
pub struct Shape {
    pub metatable: RawTable,
    /// The names of a record's fields, which are found with no hashing.
    pub keys: Vec<Key>,
    /// For each field, the least and the greatest number that it takes as it is.
    pub ranges: Vec<[f64; 2]>,
    /// Its metamethods point at it.
    _record: Option<Arc<Record>>,
}

impl Shape {
    /// Whether we made this table for its type, and may write to it.
    #[inline(always)]
    pub fn owns(&self, table: RawTable) -> bool {
        table.metatable() == Some(self.metatable) && !table.is_frozen()
    }
}

/// By record. Lists and maps share one, which only marks them as ours.
#[derive(Default)]
pub struct Metatables(RefCell<FxHashMap<Option<*const Record>, Rc<Shape>>>);

fn record_of(ty: &Type) -> Option<&Arc<Record>> {
    if let Kind::Record(record) = &ty.kind { Some(record) } else { None }
}

impl Metatables {
    /// Nothing if no table of this type has been made.
    #[inline]
    pub fn known(&self, ty: &Type) -> Option<Rc<Shape>> {
        self.0.borrow().get(&record_of(ty).map(Arc::as_ptr)).cloned()
    }

    pub fn of(&self, stack: Stack, bridge: &Bridge, ty: &Type) -> Rc<Shape> {
        self.known(ty).unwrap_or_else(|| {
            let record = record_of(ty);
            stack.new_table(0, 2);
            for (name, method) in
                [(c"__index", missing as ffi::lua_CFunction), (c"__newindex", add)]
            {
                let Some(record) = record else { break };
                stack.push_pointer(Arc::as_ptr(record).cast());
                stack.push_pointer(std::ptr::from_ref(bridge).cast());
                stack.push_function(method, 2);
                stack.set_field(-2, name);
            }
            stack.freeze(-1, true);
            let (_, metatable) = stack.pin_table();
            let key = |field: &Field| {
                stack.push_text(&field.name);
                stack.value(-1).key().inspect(|_| _ = stack.pin())
            };
            let keys = ty.fields().iter().filter_map(key).collect();
            let range = |field: &Field| [f64::MIN, f64::MAX].map(|end| field.ty.clamp(end));
            let ranges = ty.fields().iter().map(range).collect();
            let shape = Rc::new(Shape { metatable, keys, ranges, _record: record.cloned() });
            self.0.borrow_mut().insert(record.map(Arc::as_ptr), shape.clone());
            shape
        })
    }

    /// Marks the table on top as ours.
    pub fn apply(&self, stack: Stack, bridge: &Bridge, ty: &Type) {
        stack.push_raw(self.of(stack, bridge, ty).metatable);
        stack.set_metatable();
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
    let is_player = stack.slot(1).player().is_some();
    match unknown {
        Some(key) if is_player && crate::schema::PLAYER_BUILT_INS.contains(&&*key) => {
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

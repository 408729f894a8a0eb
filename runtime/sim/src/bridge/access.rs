//! Reads and writes of an entity's fields, straight from and to the state.
//!
//! All reads, and the writes that rules make every tick, are served here on the bare stack. The
//! rest go on to `api::entity`.

use std::ffi::{c_char, c_int, c_void};

use glamx::{Pose3, Vec3};
use mlua::{Function, Lua, Table, ffi};

use super::Bridge;
use super::entity::{self, Handle, TAGS};
use super::raw::{Raw, Slot};
use super::stack::{Stack, with_stack};
use super::traits::TRAITS;
use crate::{Entity, EntityId, Value, limits, rotation_from_lua, rotation_to_lua};

/// Luau gives each of these strings a number once, so a lookup compares no text. The first four
/// get none: they are read so often that Luau has a field getter for each, which an atom would hide.
/// The numbers go on with [`TRAITS`].
const ATOMS: [&str; 7] =
    ["position", "velocity", "state", "props", "rotation", "forward", "angular_velocity"];
const POSITION: c_int = 0;
const VELOCITY: c_int = 1;
const STATE: c_int = 2;
const PROPS: c_int = 3;
const ROTATION: c_int = 4;
const FORWARD: c_int = 5;
const ANGULAR_VELOCITY: c_int = 6;
const FIRST_TRAIT: c_int = 7;

type Direct = unsafe extern "C-unwind" fn(*mut ffi::lua_State, *mut c_void, c_int, *mut u16, c_int);

type FieldGet = unsafe extern "C-unwind" fn(*mut c_void, *mut c_void);

// These let Luau call us with the handle in hand, at a fraction of the cost of a metamethod. mlua
// has no bindings for them and Luau calls them experimental, so compare with `lua.h` at each upgrade.
unsafe extern "C-unwind" {
    fn lua_registeruserdatadirectfieldget(
        state: *mut ffi::lua_State,
        tag: c_int,
        field: *const c_char,
        get: FieldGet,
    );
    fn lua_userdatadirectfield_setvector(result: *mut c_void, x: f32, y: f32, z: f32);
    fn lua_userdatadirectfield_setnil(result: *mut c_void);
    fn lua_registeruserdatadirectaccess(
        state: *mut ffi::lua_State,
        tag: c_int,
        get: Direct,
        set: Direct,
        namecall: Option<Direct>,
    ) -> c_int;
}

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
            stack.push_function(metamethod::<false>, 2);
            stack.set_field(-2, c"__index");
            stack.push_copy(3);
            stack.push_function(metamethod::<true>, 1);
            stack.set_field(-2, c"__newindex");
            stack.push_copy(4);
            stack.set_field(-2, c"__tostring");
            for key in [c"__type", c"__metatable"] {
                stack.push_text("entity");
                stack.set_field(-2, key);
            }
            stack.freeze(-1, true);
            for tag in TAGS {
                let has = |which: usize| tag >> which & 1 == 1;
                let getters: [(_, FieldGet, _); 4] = [
                    (c"position", field::<POSITION>, true),
                    (c"velocity", field::<VELOCITY>, true),
                    (c"state", table::<{ entity::STATE }>, has(entity::STATE)),
                    (c"props", table::<{ entity::PROPS }>, has(entity::PROPS)),
                ];
                stack.push_copy(-1);
                // SAFETY: the metatable is on top.
                unsafe {
                    ffi::lua_setuserdatametatable(stack.raw(), tag);
                    lua_registeruserdatadirectaccess(
                        stack.raw(),
                        tag,
                        direct::<false>,
                        direct::<true>,
                        None,
                    );
                    for (name, get, _) in getters.into_iter().filter(|(.., is_there)| *is_there) {
                        lua_registeruserdatadirectfieldget(stack.raw(), tag, name.as_ptr(), get);
                    }
                }
            }
            stack.set_top(0);
        })
    }
}

/// Must come before any script loads, since a string is asked for its atom only once.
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
    let mut names = ATOMS.into_iter().chain(TRAITS.iter().map(|(name, _)| *name));
    let at = names.position(|name| name.as_bytes() == text).map(|at| at as i16);
    at.filter(|&at| c_int::from(at) > PROPS).unwrap_or(-1)
}

/// `__newindex` if it `WRITES`, and else `__index`.
unsafe extern "C-unwind" fn metamethod<const WRITES: bool>(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only `define_entities` hands this to Luau, and `direct` gets what Luau would give it.
    unsafe {
        let (stack, mut atom) = (Stack::new(state), -1);
        let Slot::Entity(handle) = stack.slot(1) else { stack.raise("expected an entity") };
        match stack.slot(2) {
            Slot::Text(b"position") => atom = POSITION,
            Slot::Text(b"velocity") => atom = VELOCITY,
            Slot::Text(b"state") => atom = STATE,
            Slot::Text(b"props") => atom = PROPS,
            _ => _ = ffi::lua_tolstringatom(state, 2, &mut 0, &mut atom),
        }
        direct::<WRITES>(state, std::ptr::from_ref(handle).cast_mut().cast(), atom, &mut 0, 0);
    }
    c_int::from(!WRITES)
}

/// Luau calls this in place of the metamethod, for a key that is written in the script and has an atom.
#[inline]
unsafe extern "C-unwind" fn direct<const WRITES: bool>(
    state: *mut ffi::lua_State,
    handle: *mut c_void,
    atom: c_int,
    _: *mut u16,
    _: c_int,
) {
    // SAFETY: Luau passes a userdata with our tag, in a frame of the metamethod. The VM keeps the bridge.
    let (stack, handle) = unsafe { (Stack::new(state), &*handle.cast::<Handle>()) };
    let bridge = unsafe { &*handle.bridge };
    if WRITES { set(stack, bridge, handle, atom) } else { get(stack, bridge, handle, atom) }
}

#[inline(always)]
fn get(stack: Stack, bridge: &Bridge, handle: &Handle, atom: c_int) {
    match atom {
        STATE => bridge.push_table_of(stack, handle.id, entity::STATE),
        PROPS => bridge.push_table_of(stack, handle.id, entity::PROPS),
        FIRST_TRAIT.. => bridge.push_trait(stack, handle, (atom - FIRST_TRAIT) as usize),
        ..0 => {
            stack.push_copy(2);
            if !stack.get(ffi::lua_upvalueindex(1)) {
                [ffi::lua_upvalueindex(2), 2].into_iter().for_each(|at| stack.push_copy(at));
                stack.call(1, 1);
            }
        }
        _ => match get_motion(bridge, handle, atom) {
            Some(vector) => stack.push_vector(vector),
            None => stack.push_nil(),
        },
    }
}

unsafe extern "C-unwind" fn field<const ATOM: c_int>(handle: *mut c_void, result: *mut c_void) {
    // SAFETY: Luau passes a userdata with our tag, and a slot for the result.
    unsafe {
        let handle = &*handle.cast::<Handle>();
        match get_motion(&*handle.bridge, handle, ATOM) {
            Some(Vec3 { x, y, z }) => lua_userdatadirectfield_setvector(result, x, y, z),
            None => lua_userdatadirectfield_setnil(result),
        }
    }
}

unsafe extern "C-unwind" fn table<const WHICH: usize>(handle: *mut c_void, result: *mut c_void) {
    // SAFETY: as above. The slot is on a running thread's stack, which needs no barrier.
    unsafe {
        let handle = &*handle.cast::<Handle>();
        result.cast::<Raw>().write(handle.lend(&*handle.bridge, WHICH).map_or(Raw::NIL, Raw::from));
    }
}

/// `entity:push(impulse)`, which `control` calls for every player. Any other call, a wrong one
/// too, goes on to the method that this stands in for.
unsafe extern "C-unwind" fn push(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only `define_entities` hands this to Luau. The VM keeps the bridge.
    let stack = unsafe { Stack::new(state) };
    if let (Slot::Entity(handle), Some(impulse), Slot::Nil) =
        (stack.slot(1), stack.value(2).vector().filter(is_sane), stack.slot(3))
    {
        let bridge = unsafe { &*handle.bridge };
        let shared = bridge.state.borrow();
        let mut state = shared.borrow_mut();
        if let Some(at) = handle.find(&state).filter(|_| bridge.writable) {
            state.entities.shove(at, impulse, None, Vec3::ZERO);
            return 0;
        }
    }
    stack.set_top(3);
    [ffi::lua_upvalueindex(1), 1, 2, 3].into_iter().for_each(|at| stack.push_copy(at));
    stack.call(3, 0);
    0
}

#[inline(always)]
fn is_sane(vector: &Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(limits::EXTENT)).all()
}

#[inline(always)]
fn get_motion(bridge: &Bridge, handle: &Handle, atom: c_int) -> Option<Vec3> {
    let shared = bridge.state.borrow();
    let state = &*shared.borrow();
    let motion = &handle.entity(state)?.motion;
    Some(match atom {
        POSITION => motion.position,
        VELOCITY => motion.velocity,
        ROTATION => rotation_to_lua(motion.rotation),
        FORWARD => motion.rotation * Vec3::Z,
        _ => motion.angular_velocity,
    })
}

#[inline(always)]
fn set(stack: Stack, bridge: &Bridge, handle: &Handle, atom: c_int) {
    if !bridge.writable || matches!(atom, ..0 | STATE | PROPS | FIRST_TRAIT..) {
        [ffi::lua_upvalueindex(1), 1, 2, 3].into_iter().for_each(|at| stack.push_copy(at));
        stack.call(3, 0);
        return;
    }
    let Some(vector) = stack.value(3).vector().filter(is_sane) else { refuse(stack, atom) };
    let shared = bridge.state.borrow();
    let mut state = shared.borrow_mut();
    let Some(at) = handle.find(&state) else { stack.raise("the entity is gone") };
    if matches!(atom, VELOCITY | ANGULAR_VELOCITY) {
        let Entity { motion, solid, .. } = state.entities.edit(at);
        *if atom == VELOCITY { &mut motion.velocity } else { &mut motion.angular_velocity } =
            vector;
        solid.iter().for_each(|solid| solid.hold(motion));
        return;
    }
    let pose = state.entities.as_slice()[at].motion.pose();
    let (position, rotation) = match atom {
        POSITION => (vector, pose.rotation),
        ROTATION => (pose.translation, rotation_from_lua(vector)),
        // An idle stick gives zero, and should leave the entity facing as it was.
        _ if vector == Vec3::ZERO => return,
        _ => {
            let pitch = libm::atan2f(-vector.y, libm::hypotf(vector.x, vector.z));
            (
                pose.translation,
                rotation_from_lua(Vec3::new(pitch, libm::atan2f(vector.x, vector.z), 0.0)),
            )
        }
    };
    state.entities.place(at, Pose3::from_parts(position, rotation));
}

#[cold]
fn refuse(stack: Stack, atom: c_int) -> ! {
    let (name, limit) = (ATOMS[atom as usize], limits::EXTENT);
    let came = match stack.slot(3) {
        Slot::Vector(vector) => Value::Vector(vector).to_string(),
        Slot::Number(number) => number.to_string(),
        Slot::Nil => "nil".into(),
        Slot::Boolean(flag) => flag.to_string(),
        Slot::Text(_) => "a string".into(),
        Slot::Entity(_) => "an entity".into(),
        Slot::Table(_) => "a table".into(),
        Slot::Other(what) => what.into(),
    };
    stack.raise(&format!(
        "entity.{name}: expected a finite vector with parts within {limit}, got {came}"
    ))
}

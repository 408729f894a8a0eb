//! Reads and writes of an entity's fields, straight from and to the state.
//!
//! The fields that rules use every tick are served here, on the bare stack. The rest go on to
//! `api::entity`.

use std::ffi::{c_char, c_int};

use glamx::{Pose3, Vec3};
use mlua::{Function, Lua, Table, ffi};

use super::Bridge;
use super::entity::{Handle, TAG};
use super::stack::{Slot, Stack, with_stack};
use crate::{Entity, EntityId, Value, limits, rotation_from_lua, rotation_to_lua};

/// Luau gives each of these strings a number once, so a lookup compares no text.
const ATOMS: [&str; 7] =
    ["position", "velocity", "state", "props", "rotation", "forward", "angular_velocity"];
const POSITION: c_int = 0;
const VELOCITY: c_int = 1;
const STATE: c_int = 2;
const PROPS: c_int = 3;
const ROTATION: c_int = 4;
const FORWARD: c_int = 5;
const ANGULAR_VELOCITY: c_int = 6;

impl Bridge {
    /// `get(entity, key)` and `set(entity, key, value)` serve what is neither a method nor ours.
    pub fn define_entities(
        &self,
        lua: &Lua,
        methods: Table,
        get: Function,
        set: Function,
    ) -> mlua::Result<()> {
        let name = lua.create_function(|_, id: EntityId| Ok(format!("entity {}", id.0)))?;
        with_stack(lua, (methods, get, set, name), |stack| {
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
            // SAFETY: the metatable is on top.
            unsafe {
                ffi::lua_setuserdatametatable(stack.raw(), TAG);
            }
            stack.set_top(0);
        })
    }
}

/// Must come before any script loads, since a string is asked for its atom only once.
pub(crate) fn number_fields(lua: &Lua) -> mlua::Result<()> {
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
    ATOMS.iter().position(|name| name.as_bytes() == text).map_or(-1, |at| at as i16)
}

/// The handle and the key's atom, in a metamethod.
///
/// # Safety
/// Luau is calling a metamethod of a handle.
#[inline]
unsafe fn called<'a>(state: *mut ffi::lua_State) -> (Stack, &'a Bridge, &'a Handle, c_int) {
    // SAFETY: the VM keeps the bridge alive.
    unsafe {
        let (stack, mut atom) = (Stack::new(state), -1);
        let Some(handle) = stack.handle(1) else { stack.raise("expected an entity") };
        ffi::lua_tostringatom(state, 2, &mut atom);
        (stack, &*handle.bridge, handle, atom)
    }
}

unsafe extern "C-unwind" fn index(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only `define_entities` hands this to Luau.
    let (stack, bridge, handle, atom) = unsafe { called(state) };
    match atom {
        STATE | PROPS => bridge.lend(stack, handle, atom == PROPS),
        ..0 => {
            stack.push_copy(2);
            if !stack.get(ffi::lua_upvalueindex(1)) {
                [ffi::lua_upvalueindex(2), 1, 2].into_iter().for_each(|at| stack.push_copy(at));
                stack.call(2, 1);
            }
        }
        _ => bridge.read(|state| {
            let listed = handle.find(state).map(|at| &state.entities.as_slice()[at]);
            match listed.or_else(|| state.entities.get_named(handle.id)) {
                Some(entity) => stack.push_vector(get_motion(entity, atom)),
                None => stack.push_nil(),
            }
        }),
    }
    1
}

#[inline]
fn get_motion(Entity { motion, .. }: &Entity, atom: c_int) -> Vec3 {
    match atom {
        POSITION => motion.position,
        VELOCITY => motion.velocity,
        ROTATION => rotation_to_lua(motion.rotation),
        FORWARD => motion.rotation * Vec3::Z,
        _ => motion.angular_velocity,
    }
}

unsafe extern "C-unwind" fn new_index(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only `define_entities` hands this to Luau.
    let (stack, bridge, handle, atom) = unsafe { called(state) };
    if !bridge.writable || matches!(atom, ..0 | STATE | PROPS) {
        [ffi::lua_upvalueindex(1), 1, 2, 3].into_iter().for_each(|at| stack.push_copy(at));
        stack.call(3, 0);
        return 0;
    }
    let sane = |vector: &Vec3| vector.abs().cmple(Vec3::splat(limits::EXTENT)).all();
    let Some(vector) = stack.vector(3).filter(sane) else { refuse(stack, atom) };
    let shared = bridge.state.borrow();
    let mut state = shared.borrow_mut();
    let Some(at) = handle.find(&state) else { stack.raise("the entity is gone") };
    if matches!(atom, VELOCITY | ANGULAR_VELOCITY) {
        let Entity { motion, solid, .. } = state.entities.edit(at);
        *if atom == VELOCITY { &mut motion.velocity } else { &mut motion.angular_velocity } =
            vector;
        solid.iter().for_each(|solid| solid.hold(motion));
        return 0;
    }
    let pose = state.entities.as_slice()[at].motion.pose();
    let (position, rotation) = match atom {
        POSITION => (vector, pose.rotation),
        ROTATION => (pose.translation, rotation_from_lua(vector)),
        // An idle stick gives zero, and should leave the entity facing as it was.
        _ if vector == Vec3::ZERO => return 0,
        _ => {
            let pitch = libm::atan2f(-vector.y, libm::hypotf(vector.x, vector.z));
            (
                pose.translation,
                rotation_from_lua(Vec3::new(pitch, libm::atan2f(vector.x, vector.z), 0.0)),
            )
        }
    };
    state.entities.place(at, Pose3::from_parts(position, rotation));
    0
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
        Slot::Table => "a table".into(),
        Slot::Other(what) => what.into(),
    };
    stack.raise(&format!(
        "entity.{name}: expected a finite vector with parts within {limit}, got {came}"
    ))
}

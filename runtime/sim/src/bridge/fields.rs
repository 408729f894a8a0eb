//! What each field of an entity reads as, and the writes that rules make in every tick.
//!
//! A field's atom is its place in [`PLAIN`], [`MADE`] and [`TABLES`], one after the other.

use std::ffi::CStr;

use glamx::{Pose3, Vec3};

use super::Bridge;
use super::entity::{self, Handle};
use super::raw::{Raw, Slot};
use super::stack::Stack;
use crate::api::args::{color_from_text, is_within_extent};
use crate::{
    Entities, Entity, State, Traits, Value, color_to_text, rotation_from_lua, rotation_to_lua,
};

type Plain = fn(&Bridge, &Entity) -> Raw;
type Made = fn(Stack, &Bridge, &State, &Entity);

/// Those that take no memory from Luau.
pub const PLAIN: [(&CStr, Plain); 12] = [
    (c"position", |_, it| it.motion.position.into()),
    (c"rotation", |_, it| rotation_to_lua(it.motion.rotation).into()),
    (c"forward", |_, it| (it.motion.rotation * Vec3::Z).into()),
    (c"velocity", |_, it| it.motion.velocity.into()),
    (c"angular_velocity", |_, it| it.motion.angular_velocity.into()),
    (c"id", |_, it| f64::from(it.id.0).into()),
    (c"alive", |_, it| it.alive.into()),
    (c"grounded", |_, it| it.grounded.into()),
    (c"visible", |_, it| it.traits.visible.into()),
    (c"scale", |_, it| it.traits.scale.into()),
    (c"mass", |_, it| f64::from(it.solid.as_ref().map_or(0.0, |solid| solid.mass.mass())).into()),
    (c"owner", |bridge, it| it.traits.owner.map_or(Raw::NIL, |id| bridge.player(id))),
];

pub const MADE: [(&CStr, Made); 8] = [
    (c"name", |stack, _, _, it| stack.push_text(&it.traits.name)),
    (c"tag", |stack, _, _, it| stack.push_text(&it.traits.tag)),
    (c"label", |stack, _, _, it| text(stack, it.traits.label.as_deref())),
    (c"model", |stack, _, _, it| text(stack, it.traits.model.as_deref())),
    (c"animation", |stack, _, _, it| text(stack, it.traits.animation.as_deref())),
    (c"color", |stack, _, _, it| text(stack, it.traits.color.map(color_to_text).as_deref())),
    (c"parent", |stack, bridge, state, it| {
        let parent = it.traits.parent.map_or(Value::Nil, Value::Entity);
        bridge.push(stack, state, None, &parent, false);
    }),
    (c"children", |stack, bridge, state, it| {
        stack.new_table(0, 0);
        bridge.list_entities(stack, 0, state.entities.children(it.id));
    }),
];

/// Each with its place in a handle.
pub const TABLES: [(&CStr, usize); 2] = [(c"state", entity::STATE), (c"props", entity::PROPS)];

pub const fn name(atom: usize) -> Option<&'static CStr> {
    const MADE_END: usize = PLAIN.len() + MADE.len();
    match atom {
        _ if atom < PLAIN.len() => Some(PLAIN[atom].0),
        _ if atom < MADE_END => Some(MADE[atom - PLAIN.len()].0),
        _ if atom < MADE_END + TABLES.len() => Some(TABLES[atom - MADE_END].0),
        _ => None,
    }
}

const POSITION: usize = 0;
const ROTATION: usize = 1;
const FORWARD: usize = 2;
const VELOCITY: usize = 3;
const ANGULAR_VELOCITY: usize = 4;
const ID: usize = 5;
const ALIVE: usize = 6;

fn text(stack: Stack, text: Option<&str>) {
    text.map_or_else(|| stack.push_nil(), |text| stack.push_text(text));
}

impl Bridge {
    #[inline(always)]
    pub(super) fn plain_field(&self, handle: &Handle, atom: usize) -> Raw {
        // SAFETY: nothing here borrows the state mutably while these two references live.
        let state =
            unsafe { self.state.try_borrow_unguarded().map(|it| it.try_borrow_unguarded()) };
        let Ok(Ok(state)) = state else {
            unreachable!("no script runs while the state is changed")
        };
        match (handle.entity(state), atom) {
            (Some(entity), _) => PLAIN[atom].1(self, entity),
            (None, ID) => f64::from(handle.id.0).into(),
            (None, ALIVE) => false.into(),
            (None, _) => Raw::NIL,
        }
    }

    pub(super) fn push_field(&self, stack: Stack, handle: &Handle, atom: usize) {
        let Some(at) = atom.checked_sub(PLAIN.len()) else {
            return stack.push_raw(self.plain_field(handle, atom));
        };
        let Some((_, push)) = MADE.get(at) else {
            return self.push_table_of(stack, handle.id, TABLES[at - MADE.len()].1);
        };
        self.read(|state| match handle.entity(state) {
            Some(entity) => push(stack, self, state, entity),
            None => stack.push_nil(),
        });
    }

    /// Makes a write if it is a usual one. `api::entity` sees to the rest, and to all that are wrong.
    #[inline(always)]
    pub(super) fn write_field(&self, handle: &Handle, atom: usize, value: &Raw) -> Option<()> {
        let shared = self.state.borrow();
        let mut state = shared.borrow_mut();
        let at = handle.find(&state).filter(|_| self.writable)?;
        let vector = || value.vector().filter(is_within_extent);
        match atom {
            VELOCITY | ANGULAR_VELOCITY => {
                let (speed, Entity { motion, solid, .. }) = (vector()?, state.entities.edit(at));
                *if atom == VELOCITY {
                    &mut motion.velocity
                } else {
                    &mut motion.angular_velocity
                } = speed;
                solid.iter().for_each(|solid| solid.hold(motion));
            }
            POSITION..=FORWARD => write_pose(&mut state.entities, at, atom, vector()?),
            _ => write_look(&mut state.entities, at, name(atom)?, value.slot())?,
        }
        Some(())
    }
}

#[inline(never)]
fn write_pose(entities: &mut Entities, at: usize, atom: usize, vector: Vec3) {
    let Pose3 { translation, rotation, .. } = entities.as_slice()[at].motion.pose();
    let (position, rotation) = match atom {
        POSITION => (vector, rotation),
        ROTATION => (translation, rotation_from_lua(vector)),
        // An idle stick gives zero, and should leave the entity facing as it was.
        _ if vector == Vec3::ZERO => return,
        _ => {
            let pitch = libm::atan2f(-vector.y, libm::hypotf(vector.x, vector.z));
            let yaw = libm::atan2f(vector.x, vector.z);
            (translation, rotation_from_lua(Vec3::new(pitch, yaw, 0.0)))
        }
    };
    entities.place(at, Pose3::from_parts(position, rotation));
}

/// Rules often work a look out in every tick, and it seldom comes out different.
#[inline(never)]
fn write_look(entities: &mut Entities, at: usize, name: &CStr, value: Slot) -> Option<()> {
    let old = &*entities.as_slice()[at].traits;
    let is_same = |old: Option<&str>| match value {
        Slot::Text(text) => old.map(str::as_bytes) == Some(text),
        _ => matches!((old, value), (None, Slot::Nil)),
    };
    let new = match (name.to_bytes(), value) {
        (b"color", Slot::Text(text)) => {
            let color = Some(color_from_text(str::from_utf8(text).ok()?)?);
            (color != old.color).then(|| Traits { color, ..old.clone() })
        }
        (b"visible", Slot::Boolean(visible)) => {
            (visible != old.visible).then(|| Traits { visible, ..old.clone() })
        }
        (b"scale", Slot::Vector(scale)) if is_within_extent(&scale) => {
            (scale != old.scale).then(|| Traits { scale, ..old.clone() })
        }
        (b"label", _) if is_same(old.label.as_deref()) => None,
        (b"animation", _) if is_same(old.animation.as_deref()) => None,
        _ => return None,
    };
    new.into_iter().for_each(|traits| entities.set_traits(at, traits));
    Some(())
}

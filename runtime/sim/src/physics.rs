//! The rapier world. It follows the entities, and writes back what a step did to them.

mod build;
mod character;
mod crowding;
mod handover;
mod joints;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glamx::{Pose3, Quat, Vec3};
use kumpu_level::BodyKind;
use rapier3d::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::library::Library;
use crate::vm::contain;
use crate::{Entities, Entity, EntityId, Motion, Solid, limits};

pub(crate) const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

/// Ticks that physics stands still after rapier has failed, so that it does not fail in each.
const REST: u32 = 60;

#[derive(Default)]
pub(crate) struct Physics {
    world: PhysicsWorld,
    books: Books,
}

/// What we know of the world's bodies.
#[derive(Clone, Default)]
struct Books {
    bodies: FxHashMap<EntityId, Held>,
    /// Kinematic bodies and characters.
    driven: BTreeSet<EntityId>,
    /// Characters that moved in this tick.
    walked: FxHashSet<EntityId>,
    awake: Vec<RigidBodyHandle>,
    /// Bodies that were put somewhere since the last step, unknown to the broad phase.
    placed: Vec<RigidBodyHandle>,
    joints: BTreeMap<(EntityId, usize), joints::Joined>,
    /// Whether a body from a scene file came or went since joints were last matched.
    loose_joints: bool,
    /// The pairs that were touching on the last host, until the first step on this one.
    inherited: BTreeSet<[EntityId; 2]>,
    /// One more than the highest index that a collider has had.
    collider_slots: usize,
    /// In all meshes and heightfields.
    triangles: usize,
    is_crowded: bool,
    resting: u32,
    /// The limit that was last run into, until it is reported.
    trouble: Option<String>,
}

#[derive(Clone)]
struct Held {
    handle: RigidBodyHandle,
    solid: Arc<Solid>,
    role: Role,
    jumps: u8,
}

/// What a body's colliders need to know of its entity.
#[derive(Clone, Copy, PartialEq)]
struct Role {
    /// Whether it reports its touches, also with bodies that physics does not move.
    listens: bool,
    /// The dynamic body or character that it moves with, and so must not meet.
    carrier: Option<EntityId>,
}

impl Role {
    #[inline]
    fn of(entities: &Entities, entity: &Entity) -> Self {
        // Most bodies carry themselves, and their traits need not be fetched to see that.
        let find = || entities.lineage(entity).take(limits::DEPTH).find(|above| above.is_free());
        let carrier = if entity.is_free() { None } else { find().map(|carrier| carrier.id) };
        Self { listens: entity.script.is_some(), carrier }
    }
}

/// Two entities began to touch, or one entered or left a sensor.
pub(crate) struct Touch {
    pub pair: [EntityId; 2],
    pub kind: TouchKind,
}

#[derive(Clone, Copy)]
pub(crate) enum TouchKind {
    /// `normal` points from the first of the pair to the second.
    Contact {
        position: Vec3,
        normal: Vec3,
    },
    Enter,
    Exit,
}

impl Clone for Physics {
    fn clone(&self) -> Self {
        let from = &self.world;
        let world = PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            impulse_joints: from.impulse_joints.clone(),
            ccd_solver: from.ccd_solver.clone(),
            ..PhysicsWorld::default()
        };
        Self { world, books: self.books.clone() }
    }
}

impl Physics {
    pub fn set_gravity(&mut self, gravity: Vec3) {
        if self.world.gravity != gravity {
            self.world.gravity = gravity;
            self.world.wake_up_all(true);
        }
    }

    /// Makes an entity's body what the entity says. A kinematic body travels there in the next
    /// step, pushing what is in its way, unless it `jumps`.
    fn fit(&mut self, entities: &Entities, entity: &Entity, jump: bool) {
        let Some(solid) = &entity.solid else { return self.remove(entity.id) };
        let role = Role::of(entities, entity);
        let fits = |held: &&mut Held| {
            held.role == role && (Arc::ptr_eq(&held.solid, solid) || held.solid.body == solid.body)
        };
        let Some(held) = self.books.bodies.get_mut(&entity.id).filter(fits) else {
            return self.insert(entity, solid, role);
        };
        if !Arc::ptr_eq(&held.solid, solid) {
            held.solid = solid.clone();
        }
        let jump = std::mem::replace(&mut held.jumps, entity.jumps) != entity.jumps || jump;
        let (handle, motion, pose) = (held.handle, entity.motion, entity.motion.pose());
        let body = &self.world.bodies[handle];
        let moved = *body.position() != pose;
        let sped = body.is_dynamic()
            && (body.linvel() != motion.velocity || body.angvel() != motion.angular_velocity);
        if body.is_kinematic() && !jump {
            self.world.bodies[handle].set_next_kinematic_position(pose);
        } else if moved {
            self.world.bodies[handle].set_position(pose, true);
            self.books.placed.push(handle);
        }
        if sped {
            let body = &mut self.world.bodies[handle];
            body.set_linvel(motion.velocity, true);
            body.set_angvel(motion.angular_velocity, true);
        }
    }

    fn insert(&mut self, entity: &Entity, solid: &Arc<Solid>, role: Role) {
        self.remove(entity.id);
        if self.world.colliders.len() + solid.body.colliders.len() > limits::COLLIDERS {
            let limit = limits::COLLIDERS;
            self.books.trouble = Some(format!(
                "over the limit of {limit} colliders. The newest bodies take no part in physics."
            ));
            return;
        }
        let handle = self.world.insert_body(build::body(entity, solid));
        for (collider, shape) in solid.colliders() {
            self.books.triangles += crowding::triangles(&**shape);
            let collider = build::collider(entity, collider, shape, role);
            let (slot, _) = self.world.insert_collider(collider, Some(handle)).into_raw_parts();
            self.books.collider_slots = self.books.collider_slots.max(slot as usize + 1);
        }
        if matches!(solid.body.kind, BodyKind::Kinematic | BodyKind::Character) {
            self.books.driven.insert(entity.id);
        }
        self.books.loose_joints |= matches!(entity.traits.source, crate::Source::Node { .. });
        self.books.placed.push(handle);
        let held = Held { handle, solid: solid.clone(), role, jumps: entity.jumps };
        self.books.bodies.insert(entity.id, held);
    }

    pub fn remove(&mut self, id: EntityId) {
        if let Some(held) = self.books.bodies.remove(&id) {
            self.books.driven.remove(&id);
            self.books.triangles -=
                held.solid.colliders().map(|(_, it)| crowding::triangles(&**it)).sum::<usize>();
            self.books.loose_joints |= !self.books.joints.is_empty();
            self.world.remove_body(held.handle);
        }
    }

    /// Makes the world hold these entities and no others.
    pub fn fit_all(&mut self, entities: &Entities, keep: impl Fn(&Entity) -> bool, jump: bool) {
        let stays = |id: &EntityId| entities.get(*id).is_some_and(&keep);
        let mut gone: Vec<_> = self.books.bodies.keys().copied().filter(|id| !stays(id)).collect();
        gone.sort_unstable();
        gone.into_iter().for_each(|id| self.remove(id));
        entities
            .iter()
            .filter(|entity| keep(entity))
            .for_each(|entity| self.fit(entities, entity, jump));
    }

    /// Takes in what scripts have changed.
    pub fn flush(&mut self, entities: &mut Entities) {
        for id in entities.take_dirty() {
            let Some(at) = entities.position(id) else { continue };
            entities.slot(at).dirty = false;
            let entity = &entities.as_slice()[at];
            if entity.alive {
                self.fit(entities, entity, false);
            } else {
                self.remove(id);
            }
        }
    }

    /// Moves kinematic bodies by the velocity that scripts gave them.
    fn drive(&mut self, entities: &mut Entities, dt: f32) {
        for &id in &self.books.driven {
            let Some(at) = entities.position(id) else { continue };
            let entity = entities.slot(at);
            let Motion { position, rotation, velocity, angular_velocity } = entity.motion;
            if entity.kind() == Some(BodyKind::Character) {
                if !self.books.walked.contains(&id) {
                    entity.motion.velocity = Vec3::ZERO;
                }
            } else if velocity != Vec3::ZERO || angular_velocity != Vec3::ZERO {
                let rotation =
                    (Quat::from_scaled_axis(angular_velocity * dt) * rotation).normalize();
                entities.place(at, Pose3::from_parts(position + velocity * dt, rotation));
            }
        }
        self.books.walked.clear();
    }

    /// Runs a tick.
    pub fn advance(&mut self, entities: &mut Entities, library: &Library, dt: f32) -> Vec<Touch> {
        let tick = || {
            self.flush(entities);
            self.drive(entities, dt);
            self.flush(entities);
            self.carry_riders(entities);
            self.join(entities, library);
            self.step(entities, dt)
        };
        contain(tick).unwrap_or_else(|cause| {
            let gravity = std::mem::take(self).world.gravity;
            self.set_gravity(gravity);
            (0..entities.len()).for_each(|at| entities.slot(at).dirty = false);
            (0..entities.len()).for_each(|at| _ = entities.edit(at));
            (self.books.resting, self.books.trouble) = (REST, Some(format!("physics: {cause}")));
            Vec::new()
        })
    }

    pub fn take_trouble(&mut self) -> Option<String> {
        self.books.trouble.take()
    }

    fn step(&mut self, entities: &mut Entities, dt: f32) -> Vec<Touch> {
        if self.books.resting > 0 {
            self.books.resting -= 1;
            return Vec::new();
        }
        if self.is_crowded() {
            self.books.placed.clear();
            self.books.trouble = Some(format!(
                "over the limit of {} pairs of colliders that are close. Physics stands still until \
                 there are fewer. Are many bodies in one place?",
                limits::PAIRS
            ));
            return Vec::new();
        }
        let collisions = build::Collisions::default();
        self.world.integration_parameters.dt = dt;
        self.world.step_with_events(&build::Families, &collisions);
        self.books.placed.clear();

        // A body that has just fallen asleep is no longer active, but its last move counts.
        let (bodies, awake) = (&self.world.bodies, &mut self.books.awake);
        awake.retain(|&handle| bodies.get(handle).is_some_and(RigidBody::is_sleeping));
        awake.extend(self.world.islands.active_bodies());
        for body in awake.iter().map(|&handle| &bodies[handle]).filter(|body| body.is_dynamic()) {
            read_back(body, entities);
        }
        awake.retain(|&handle| !bodies[handle].is_sleeping());
        let mut touches = collisions.into_touches();
        self.settle_inherited(entities, &mut touches);
        touches
    }
}

fn read_back(body: &RigidBody, entities: &mut Entities) {
    let (velocity, angular_velocity) = (body.linvel(), body.angvel());
    let motion = Motion { velocity, angular_velocity, ..Motion::at(*body.position()) };
    let finite = (motion.position + velocity + angular_velocity).is_finite();
    if let Some(at) = entities.position(EntityId(body.user_data as u32)) {
        if finite && motion.rotation.is_finite() {
            entities.moved(at, motion);
            entities.lead(at);
        } else {
            entities.edit(at);
        }
    }
}

//! Translates between our bodies and touches and rapier's.

use std::sync::{Mutex, PoisonError};

use glamx::Vec3;
use kumpu_level::{self as level, BodyKind, Combine, Groups};
use rapier3d::prelude::*;
use rustc_hash::FxHashSet;

use super::{Role, Touch, TouchKind};
use crate::{Entity, EntityId, Solid};

pub fn body(entity: &Entity, solid: &Solid) -> RigidBodyBuilder {
    let (body, motion) = (&solid.body, entity.motion);
    let ([x, y, z], [rx, ry, rz]) = (body.lock_position, body.lock_rotation);
    let builder = match body.kind {
        BodyKind::Dynamic => {
            RigidBodyBuilder::dynamic().linvel(motion.velocity).angvel(motion.angular_velocity)
        }
        BodyKind::Static => RigidBodyBuilder::fixed(),
        BodyKind::Kinematic | BodyKind::Character => RigidBodyBuilder::kinematic_position_based(),
    };
    builder
        .pose(motion.pose())
        .additional_mass(body.extra_mass)
        .linear_damping(body.damping)
        .angular_damping(body.angular_damping)
        .gravity_scale(body.gravity_scale)
        .enabled_translations(!x, !y, !z)
        .enabled_rotations(!rx, !ry, !rz)
        .ccd_enabled(body.fast)
        .can_sleep(body.can_sleep)
        .dominance_group(body.dominance)
        .user_data(entity.id.0.into())
}

pub fn entity_of(collider: &Collider) -> EntityId {
    EntityId(collider.user_data as u32)
}

/// The entity that a collider moves with, which may be its own.
pub fn carrier_of(collider: &Collider) -> EntityId {
    EntityId((collider.user_data >> 32) as u32)
}

/// Keeps apart the colliders that move as one. A hat would otherwise push its wearer for ever.
pub struct Families;

impl PhysicsHooks for Families {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        self.filter_intersection_pair(pair).then_some(SolverFlags::default())
    }

    fn filter_intersection_pair(&self, pair: &PairFilterContext) -> bool {
        carrier_of(&pair.colliders[pair.collider1]) != carrier_of(&pair.colliders[pair.collider2])
    }
}

pub fn collider(
    entity: &Entity,
    collider: &level::Collider,
    shape: &SharedShape,
    Role { listens, carrier }: Role,
) -> ColliderBuilder {
    let hooks = ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::FILTER_INTERSECTION_PAIR;
    let builder = ColliderBuilder::new(shape.clone())
        .position(collider.pose)
        .density(collider.density)
        .friction(collider.friction)
        .restitution(collider.restitution)
        .friction_combine_rule(rule(collider.friction_rule))
        .restitution_combine_rule(rule(collider.restitution_rule))
        .sensor(collider.sensor)
        .collision_groups(groups(collider.collision_groups))
        .solver_groups(groups(collider.solver_groups))
        .active_hooks(if carrier.is_some() { hooks } else { ActiveHooks::empty() })
        .user_data(u128::from(carrier.unwrap_or(entity.id).0) << 32 | u128::from(entity.id.0));
    if !listens {
        return builder;
    }
    builder
        .active_events(ActiveEvents::COLLISION_EVENTS)
        .active_collision_types(ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED)
}

pub fn groups(groups: Groups) -> InteractionGroups {
    let (layers, hits) =
        (Group::from_bits_retain(groups.layers), Group::from_bits_retain(groups.hits));
    InteractionGroups::new(layers, hits, InteractionTestMode::And)
}

fn rule(rule: Combine) -> CoefficientCombineRule {
    match rule {
        Combine::Average => CoefficientCombineRule::Average,
        Combine::Min => CoefficientCombineRule::Min,
        Combine::Multiply => CoefficientCombineRule::Multiply,
        Combine::Max => CoefficientCombineRule::Max,
    }
}

#[derive(Default)]
pub struct Collisions(Mutex<Vec<Touch>>);

impl Collisions {
    /// One for each pair of entities, however many of their colliders met.
    pub fn into_touches(self) -> Vec<Touch> {
        let mut touches = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut seen = FxHashSet::default();
        touches.retain(|Touch { pair: [a, b], kind }| {
            seen.insert((*a.min(b), *a.max(b), std::mem::discriminant(kind)))
        });
        touches
    }
}

impl EventHandler for Collisions {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        contacts: Option<&ContactPair>,
    ) {
        let handles = contacts.map_or([event.collider1(), event.collider2()], |contacts| {
            [contacts.collider1, contacts.collider2]
        });
        let [Some(first), Some(second)] = handles.map(|handle| colliders.get(handle)) else {
            return;
        };
        let kind = match (event.sensor(), event.started()) {
            (true, true) => TouchKind::Enter,
            (true, false) => TouchKind::Exit,
            (false, false) => return,
            (false, true) => match contacts.and_then(ContactPair::find_deepest_contact) {
                Some((manifold, contact)) => TouchKind::Contact {
                    position: *first.position() * contact.local_p1,
                    normal: manifold.data.normal,
                },
                None => TouchKind::Contact { position: first.translation(), normal: Vec3::ZERO },
            },
        };
        let pair = [first, second].map(entity_of);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Touch { pair, kind });
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

//! One character's way through the world. rapier's controller slides it along what it meets. Steps
//! and the ground are seen to here, because with the controller's own they depend on the speed.

use glamx::{Pose3, Vec3};
use rapier3d::control::{CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::*;

use crate::physics::build::{carrier_of, entity_of, groups};
use crate::{Entities, Entity, EntityId};

const STEP_HEIGHT: f32 = 0.35;
/// The gap that a character keeps under its feet. It is well over a snapshot's rounding.
const SKIN: f32 = 0.02;
/// Ground that is further below than this is not being stood on.
const REACH: f32 = 3.0 * SKIN;
/// A hair over 45 degrees, so that a ramp of just that slope can be climbed.
const MAX_SLOPE: f32 = 0.79;

#[derive(Clone)]
pub(super) struct Walker {
    id: EntityId,
    shape: SharedShape,
    groups: InteractionGroups,
    /// Of its collider.
    pub pose: Pose3,
    pub travel: Vec3,
    /// What it is being carried by, and so does not bump into.
    pub platform: Option<EntityId>,
    pub bumps: Vec<CharacterCollision>,
}

/// Ground that can be stood on.
struct Footing {
    collider: ColliderHandle,
    depth: f32,
    /// Of the point where the foot meets it.
    height: f32,
}

pub(super) fn controller() -> KinematicCharacterController {
    KinematicCharacterController {
        // Less than the gap to the ground, or rounding would make a level floor an obstacle.
        offset: CharacterLength::Absolute(SKIN / 2.0),
        snap_to_ground: None,
        max_slope_climb_angle: MAX_SLOPE,
        min_slope_slide_angle: MAX_SLOPE,
        ..KinematicCharacterController::default()
    }
}

impl Walker {
    pub fn of(entity: &Entity) -> Option<Self> {
        let (collider, shape) = entity.solid.as_ref()?.colliders().find(|(c, _)| !c.sensor)?;
        Some(Self {
            id: entity.id,
            shape: shape.clone(),
            groups: groups(collider.collision_groups),
            pose: entity.motion.pose() * collider.pose,
            travel: Vec3::ZERO,
            platform: None,
            bumps: Vec::new(),
        })
    }

    pub fn shape(&self) -> &dyn Shape {
        &*self.shape
    }

    pub fn filtered<R>(&self, query: impl FnOnce(QueryFilter) -> R) -> R {
        let is_in_the_way = |_, collider: &Collider| {
            carrier_of(collider) != self.id && Some(entity_of(collider)) != self.platform
        };
        query(QueryFilter::new().exclude_sensors().groups(self.groups).predicate(&is_in_the_way))
    }

    /// Goes as far along `delta` as it gets, and says whether it then stands on something.
    pub fn walk(&mut self, world: &PhysicsWorld, delta: Vec3) -> bool {
        // Only a slide of nothing takes it out of what has run into it.
        self.slide(world, Vec3::ZERO);
        let is_walking = delta.y <= 0.0 && self.footing(world, REACH).is_some();
        let (start, across) = (self.clone(), delta.with_y(0.0));
        if across != Vec3::ZERO {
            self.slide(world, across);
        }
        if is_walking && !self.bumps.is_empty() {
            let is_further = |over: &Self| (over.travel - self.travel).dot(across) > 0.0;
            if let Some(over) = start.step_over(world, across).filter(is_further) {
                *self = over;
            }
        }
        if is_walking && self.land(world, STEP_HEIGHT + REACH).is_some() {
            return true;
        }
        let before = self.travel;
        if delta.y != 0.0 {
            self.slide(world, Vec3::Y * delta.y);
        }
        // Wedged between two steep slopes, it must still be able to jump out.
        let is_wedged = self.travel.distance(before) < -delta.y / 20.0;
        delta.y <= 0.0 && (self.land(world, REACH).is_some() || is_wedged)
    }

    pub fn slide(&mut self, world: &PhysicsWorld, delta: Vec3) {
        let mut bumps = Vec::new();
        let moved = self.filtered(|filter| {
            let queries = world.query_pipeline_with_filter(filter);
            // With no time to pass, the controller adds none of a platform's motion. It would add it
            // only in the ticks when it happens to touch the platform, and a rider would slip.
            controller()
                .move_shape(0.0, &queries, self.shape(), &self.pose, delta, |bump| bumps.push(bump))
        });
        self.shift(moved.translation);
        self.bumps.append(&mut bumps);
    }

    fn shift(&mut self, by: Vec3) {
        if by.is_finite() {
            self.pose.translation += by;
            self.travel += by;
        }
    }

    /// Up, across and down again, if that ends on a step. A dynamic body is pushed instead.
    fn step_over(mut self, world: &PhysicsWorld, across: Vec3) -> Option<Self> {
        let ground = self.shape.compute_aabb(&self.pose).mins.y - SKIN;
        self.slide(world, Vec3::Y * STEP_HEIGHT);
        self.slide(world, across);
        let step = self.land(world, STEP_HEIGHT + REACH)?;
        let is_loose = world.bodies[world.colliders[step.collider].parent()?].is_dynamic();
        (!is_loose && step.height <= ground + STEP_HEIGHT + SKIN / 2.0).then_some(self)
    }

    fn land(&mut self, world: &PhysicsWorld, reach: f32) -> Option<Footing> {
        self.footing(world, reach).inspect(|footing| self.shift(Vec3::Y * (SKIN - footing.depth)))
    }

    fn footing(&self, world: &PhysicsWorld, reach: f32) -> Option<Footing> {
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(reach)
        };
        let (collider, hit) = self.filtered(|filter| {
            let queries = world.query_pipeline_with_filter(filter);
            queries.cast_shape(&self.pose, Vec3::NEG_Y, self.shape(), options)
        })?;
        let is_gentle = |normal: Vec3| normal.y >= libm::cosf(MAX_SLOPE);
        // A round foot meets an edge at a slant, so what counts is the top just behind that.
        let is_edge_of_step = || {
            let inward = -hit.normal1.with_y(0.0).normalize_or_zero();
            let ray = Ray::new(hit.witness1 + inward * SKIN + Vec3::Y * REACH, Vec3::NEG_Y);
            let under = &world.colliders[collider];
            let top =
                under.shape().cast_ray_and_get_normal(under.position(), &ray, 2.0 * REACH, true);
            top.is_some_and(|top| top.time_of_impact > 0.0 && is_gentle(top.normal))
        };
        let footing = Footing { collider, depth: hit.time_of_impact, height: hit.witness1.y };
        (is_gentle(hit.normal1) || is_edge_of_step()).then_some(footing)
    }

    pub fn stands_on(&self, world: &PhysicsWorld) -> Option<ColliderHandle> {
        self.footing(world, REACH).map(|footing| footing.collider)
    }

    /// Moves the entity at `at` as far as this has gone.
    pub fn arrive(&self, entities: &mut Entities, at: usize) {
        let pose = entities.as_slice()[at].motion.pose();
        entities.place(at, Pose3::from_parts(pose.translation + self.travel, pose.rotation));
    }
}

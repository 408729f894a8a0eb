//! `entity:move`, on rapier's character controller.

use glamx::{Pose3, Vec3};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::*;

use super::{Physics, build, read_back};
use crate::Entities;

const STEP_HEIGHT: f32 = 0.35;
/// The gap that a character keeps to what it touches. It is well over a snapshot's rounding.
const SKIN: f32 = 0.02;
/// A hair over 45 degrees, so that a ramp of just that slope can be climbed.
const MAX_SLOPE: f32 = 0.79;

impl Physics {
    /// Moves a character as far along `delta` as it gets, and returns how far that was.
    pub fn walk(&mut self, entities: &mut Entities, at: usize, delta: Vec3, dt: f32) -> Vec3 {
        self.flush(entities);
        self.announce_placed();
        let entity = entities.as_slice()[at].clone();
        let Some(held) = self.books.bodies.get(&entity.id) else { return Vec3::ZERO };
        let Some((collider, shape)) = held.solid.colliders().find(|(c, _)| !c.sensor) else {
            return Vec3::ZERO;
        };
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(STEP_HEIGHT),
                min_width: CharacterLength::Absolute(0.1),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(CharacterLength::Absolute(STEP_HEIGHT)),
            max_slope_climb_angle: MAX_SLOPE,
            min_slope_slide_angle: MAX_SLOPE,
            ..KinematicCharacterController::default()
        };
        let filter = QueryFilter::new()
            .exclude_sensors()
            .exclude_rigid_body(held.handle)
            .groups(build::groups(collider.collision_groups));

        let (world, pose) = (&mut self.world, entity.motion.pose());
        let mut bumps = Vec::new();
        let queries = world.query_pipeline_with_filter(filter);
        let start = pose * collider.pose;
        let moved =
            controller.move_shape(dt, &queries, &**shape, &start, delta, |bump| bumps.push(bump));

        let pushed = |bump: &rapier3d::control::CharacterCollision, world: &PhysicsWorld| {
            world.colliders[bump.handle].parent().filter(|&body| world.bodies[body].is_dynamic())
        };
        bumps.retain(|bump| pushed(bump, world).is_some());
        let mut queries = world.broad_phase.as_query_pipeline_mut(
            world.narrow_phase.query_dispatcher(),
            &mut world.bodies,
            &mut world.colliders,
            filter,
        );
        let mass = held.solid.mass.mass();
        controller.solve_character_collision_impulses(dt, &mut queries, &**shape, mass, &bumps);
        for body in bumps.iter().filter_map(|bump| pushed(bump, world)) {
            read_back(&world.bodies[body], entities);
        }

        let travel = if moved.translation.is_finite() { moved.translation } else { Vec3::ZERO };
        entities.place(at, Pose3::from_parts(pose.translation + travel, pose.rotation));
        let entity = entities.slot(at);
        let earlier =
            if self.books.walked.insert(entity.id) { Vec3::ZERO } else { entity.motion.velocity };
        entity.motion.velocity = earlier + travel / dt;
        entity.grounded = moved.grounded;
        travel
    }

    /// Lets the controller see bodies that were spawned or teleported in this tick.
    fn announce_placed(&mut self) {
        let world = &mut self.world;
        for body in self.books.placed.drain(..).filter_map(|handle| world.bodies.get(handle)) {
            for &handle in body.colliders() {
                let collider = &mut world.colliders[handle];
                let offset = collider.position_wrt_parent().copied().unwrap_or(Pose3::IDENTITY);
                collider.set_position(*body.position() * offset);
                world.broad_phase.set_aabb(
                    &world.integration_parameters,
                    handle,
                    collider.compute_aabb(),
                );
            }
        }
    }
}

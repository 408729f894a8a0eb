//! `entity:move`, and riding on what moves.

mod walker;

use glamx::{Pose3, Vec3};
use kumpu_level::BodyKind;
use rapier3d::control::CharacterCollision;
use rapier3d::prelude::*;

use super::{Physics, build, read_back};
use crate::Entities;
use walker::{Walker, controller};

impl Physics {
    /// Moves a character as far along `delta` as it gets, and returns how far that was.
    pub fn walk(&mut self, entities: &mut Entities, at: usize, delta: Vec3, dt: f32) -> Vec3 {
        self.flush(entities);
        self.announce_placed();
        let Some(mut walker) = Walker::of(&entities.as_slice()[at]) else { return Vec3::ZERO };
        let grounded = walker.walk(&self.world, delta);
        self.push_bumped(entities, at, &mut walker, dt);

        walker.arrive(entities, at);
        let entity = entities.slot(at);
        let earlier =
            if self.books.walked.insert(entity.id) { Vec3::ZERO } else { entity.motion.velocity };
        entity.motion.velocity = earlier + walker.travel / dt;
        entity.grounded = grounded;
        walker.travel
    }

    fn push_bumped(&mut self, entities: &mut Entities, at: usize, walker: &mut Walker, dt: f32) {
        let world = &mut self.world;
        let pushed = |bump: &CharacterCollision, world: &PhysicsWorld| {
            world.colliders[bump.handle].parent().filter(|&body| world.bodies[body].is_dynamic())
        };
        walker.bumps.retain(|bump| pushed(bump, world).is_some());
        let mass = entities.as_slice()[at].solid.as_ref().map_or(0.0, |solid| solid.mass.mass());
        walker.filtered(|filter| {
            let dispatcher = world.narrow_phase.query_dispatcher();
            let (bodies, colliders) = (&mut world.bodies, &mut world.colliders);
            let mut queries =
                world.broad_phase.as_query_pipeline_mut(dispatcher, bodies, colliders, filter);
            controller().solve_character_collision_impulses(
                dt,
                &mut queries,
                walker.shape(),
                mass,
                &walker.bumps,
            );
        });
        for body in walker.bumps.iter().filter_map(|bump| pushed(bump, world)) {
            read_back(&world.bodies[body], entities);
        }
    }

    /// Moves characters with the kinematic bodies that they stand on. Those are still where they were
    /// when the tick began, so it does not matter which script ran first.
    pub(super) fn carry_riders(&mut self, entities: &mut Entities) {
        let of_kind = |kind| {
            let held = self.books.driven.iter().map(|id| (*id, &self.books.bodies[id]));
            held.filter(move |(_, held)| held.solid.body.kind == kind)
        };
        let moves = |body: &RigidBody| body.position() != body.next_position();
        if !of_kind(BodyKind::Kinematic).any(|(_, held)| moves(&self.world.bodies[held.handle])) {
            return;
        }
        let riders: Vec<_> =
            of_kind(BodyKind::Character).filter_map(|(id, _)| entities.position(id)).collect();
        self.announce_placed();
        for at in riders {
            if let Some(walker) = self.ride(entities, at) {
                walker.arrive(entities, at);
            }
        }
        self.flush(entities);
    }

    fn ride(&self, entities: &Entities, at: usize) -> Option<Walker> {
        let mut walker = Walker::of(&entities.as_slice()[at])?;
        let under = &self.world.colliders[walker.stands_on(&self.world)?];
        let (id, body) = (build::entity_of(under), &self.world.bodies[under.parent()?]);
        let is_kinematic = entities.get(id)?.kind() == Some(BodyKind::Kinematic);
        if !is_kinematic || body.position() == body.next_position() {
            return None;
        }
        let here = walker.pose.translation;
        let there = *body.next_position() * body.position().inverse_transform_point(here);
        walker.platform = Some(id);
        walker.slide(&self.world, there - here);
        Some(walker)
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

//! Keeps a step from meeting more pairs of colliders than it can afford.
//!
//! Rapier makes a pair of every two colliders whose boxes overlap, and cannot be stopped half way:
//! 10,000 balls in one place would be 50 million. Counting the pairs first costs about as much as
//! a step. So a few are drawn at random, and all are counted only if those suggest too many.

use std::hash::{BuildHasher, RandomState};

use glamx::Pose3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::*;

use super::Physics;
use crate::limits;

/// How far rapier looks around a collider, in metres.
const MARGIN: f32 = 0.05;
/// What a pair that can touch costs, where one that rapier only has to pass over costs 1.
const COST: usize = 16;
/// Pairs that a sample should find when there are just too many, and those that lead to a count.
const EXPECTED: usize = 16;
const SUSPECT: usize = 4;

impl Physics {
    pub(super) fn is_crowded(&mut self) -> bool {
        let all = self.world.colliders.len();
        let is_suspect = self.books.is_crowded
            || (all * all / 2 > limits::PAIRS && self.may_be_crowded())
            || (all.saturating_mul(self.books.triangles) > limits::PAIRS
                && self.may_cover_meshes());
        self.books.is_crowded = is_suspect && self.has_too_many_pairs();
        self.books.is_crowded
    }

    fn colliders_of<'a>(
        &'a self,
        bodies: &'a [RigidBodyHandle],
    ) -> impl Iterator<Item = &'a ColliderHandle> {
        bodies.iter().filter_map(|&it| self.world.bodies.get(it)).flat_map(|body| body.colliders())
    }

    /// A new pair needs one of these.
    fn moved(&self) -> impl Iterator<Item = &ColliderHandle> {
        self.colliders_of(&self.books.awake).chain(self.colliders_of(&self.books.placed))
    }

    /// One large body on a fine mesh is too many pairs, and no sample would find it.
    fn may_cover_meshes(&self) -> bool {
        let (colliders, mut cost) = (&self.world.colliders, 0);
        let is_mesh = |it: &Collider| triangles(it.shape()) > 0;
        // Rapier's tree has yet to hear of a mesh that was just put somewhere.
        self.colliders_of(&self.books.placed).any(|&it| is_mesh(&colliders[it]))
            || self.moved().map(|&it| &colliders[it]).any(|one| {
                let near =
                    self.world.intersect_aabb_conservative(self.bounds(one), QueryFilter::new());
                near.filter(|(_, other)| is_mesh(one) || is_mesh(other)).any(|(_, other)| {
                    cost += self.cost(one, other);
                    cost > limits::PAIRS * COST
                })
            })
    }

    fn may_be_crowded(&self) -> bool {
        let (world, books) = (&self.world, &self.books);
        let known = world.narrow_phase.contact_graph().raw_graph().raw_edges().len()
            + world.narrow_phase.intersection_graph().raw_graph().raw_edges().len();
        let moved: Vec<_> = self.moved().collect();
        let others = books.collider_slots - moved.len().min(books.collider_slots) / 2;
        let possible = moved.len().saturating_mul(others);
        if known.saturating_add(possible) <= limits::PAIRS {
            return false;
        }
        let draws = (possible / limits::PAIRS + 1) * EXPECTED;
        if known > limits::PAIRS || draws > 2 * world.colliders.len() {
            return true;
        }
        // A game must not know which are drawn. Within the limit they make no difference.
        let mut dice = Pcg64Mcg::seed_from_u64(RandomState::new().hash_one(()));
        let draw = |_| {
            let one = *moved[dice.random_range(0..moved.len())];
            let slot = dice.random_range(0..books.collider_slots) as u32;
            let (other, _) = world.colliders.get_unknown_gen(slot).filter(|it| it.1 != one)?;
            let one = &world.colliders[one];
            self.bounds(one).intersects(&self.bounds(other)).then(|| self.cost(one, other))
        };
        !moved.is_empty() && (0..draws).filter_map(draw).sum::<usize>() >= SUSPECT * COST
    }

    fn has_too_many_pairs(&self) -> bool {
        let all: Vec<_> = self.world.colliders.iter().map(|(_, collider)| collider).collect();
        let bounds: Vec<_> = all.iter().map(|collider| self.bounds(collider)).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        let mut cost = 0;
        (0..all.len()).any(|at| {
            let mut later = tree.intersect_aabb(&bounds[at]).filter(|&other| other as usize > at);
            later.any(|other| {
                cost += self.cost(all[at], all[other as usize]);
                cost > limits::PAIRS * COST
            })
        })
    }

    /// A collider hears of where its body was put only in the next step.
    fn pose(&self, collider: &Collider) -> Pose3 {
        let body = collider.parent().map(|body| self.world.bodies[body].position());
        let pose = body.zip(collider.position_wrt_parent()).map(|(body, offset)| *body * *offset);
        pose.unwrap_or(*collider.position())
    }

    fn bounds(&self, collider: &Collider) -> Aabb {
        collider.shape().compute_aabb(&self.pose(collider)).loosened(MARGIN)
    }

    /// The triangles of `mesh` that `other` is close to, each of which is a pair to rapier.
    fn covered(&self, mesh: &Collider, other: &Collider) -> usize {
        let near = || {
            other.shape().compute_aabb(&self.pose(mesh).inv_mul(&self.pose(other))).loosened(MARGIN)
        };
        let mut count = 0;
        match mesh.shape().as_typed_shape() {
            TypedShape::TriMesh(mesh) => count = mesh.bvh().intersect_aabb(&near()).count(),
            TypedShape::HeightField(field) => {
                field.map_elements_in_local_aabb(&near(), &mut |_, _| count += 1)
            }
            _ => {}
        }
        count
    }

    fn cost(&self, a: &Collider, b: &Collider) -> usize {
        let kind = |it: &Collider| {
            it.parent().map_or(RigidBodyType::Fixed, |body| self.world.bodies[body].body_type())
        };
        let can_touch = a.parent() != b.parent()
            && a.collision_groups().test(b.collision_groups())
            && (a.active_collision_types() | b.active_collision_types()).test(kind(a), kind(b));
        if can_touch { COST * (self.covered(a, b) + self.covered(b, a)).max(1) } else { 1 }
    }
}

pub(super) fn triangles(shape: &dyn Shape) -> usize {
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => mesh.num_triangles(),
        TypedShape::HeightField(field) => 2 * field.nrows() * field.ncols(),
        _ => 0,
    }
}

//! Rays, shapes and routes against a state. They need no physics world, so they give the same
//! answers in rules, views and bots, and see a change in the tick that makes it.

use std::cell::Ref;
use std::sync::Arc;

use glamx::{Pose3, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{self, Ray, ShapeCastOptions};
use rapier3d::prelude::SharedShape;

use crate::route::{Map, Walker};
use crate::{Entity, EntityId, State};

/// Route maps that are kept, one for each size of walker.
const MAX_MAPS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub entity: EntityId,
    pub position: Vec3,
    pub normal: Vec3,
    pub distance: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Filter {
    pub ignore: Option<EntityId>,
    pub hits: u32,
    pub sensors: bool,
    pub moving: bool,
    /// Whether a shape that starts in a body and moves out of it passes.
    pub leaving: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self { ignore: None, hits: u32::MAX, sensors: false, moving: true, leaving: false }
    }
}

/// Built when the first query needs it, so a game that asks nothing pays nothing.
#[derive(Default)]
pub(super) struct Index {
    tree: Option<Bvh>,
    stale: Vec<u32>,
    /// Updates since the tree was built. They make it worse, so in time it is built anew.
    wear: usize,
    maps: Vec<([f32; 3], Map)>,
}

impl Index {
    #[inline(always)]
    pub fn moved(&mut self, at: usize, entity: &Entity) {
        if !self.maps.is_empty() || self.tree.is_some() {
            self.outdate(at, entity);
        }
    }

    fn outdate(&mut self, at: usize, entity: &Entity) {
        if entity.is_static() {
            self.maps.clear();
        }
        // One with no body is not in the tree, or is passed over there.
        if let Some(tree) = self.tree.as_ref().filter(|_| entity.solid.is_some()) {
            self.stale.push(at as u32);
            self.wear += 1;
            if self.wear > 64 + tree.leaf_count() as usize / 2 {
                self.forget(false);
            }
        }
    }

    pub fn forget(&mut self, routes: bool) {
        (self.tree, self.wear) = (None, 0);
        self.stale.clear();
        if routes {
            self.maps.clear();
        }
    }

    pub fn compare(&mut self, before: &[Entity], after: &[Entity]) {
        if self.tree.is_none() && self.maps.is_empty() {
            return;
        }
        let body = |e: &Entity| (e.id, e.solid.as_ref().map(Arc::as_ptr));
        if !before.iter().map(body).eq(after.iter().map(body)) {
            let fixed = |e: &Entity| e.is_static().then(|| (body(e), e.motion));
            return self
                .forget(!before.iter().filter_map(fixed).eq(after.iter().filter_map(fixed)));
        }
        for (at, (was, is)) in before.iter().zip(after).enumerate() {
            if was.motion.pose() != is.motion.pose() {
                self.moved(at, is);
            }
        }
    }
}

fn bounds(entity: &Entity) -> Option<Aabb> {
    Some(entity.solid.as_ref()?.bounds.transform_by(&entity.motion.pose()))
}

/// The colliders of an entity that pass a filter, in the space of the world.
fn colliders(entity: &Entity, filter: Filter) -> impl Iterator<Item = (Pose3, &SharedShape)> {
    let counts = entity.alive && filter.ignore != Some(entity.id);
    let solid = entity.solid.as_ref().filter(|_| counts && (filter.moving || entity.is_static()));
    let all = solid.into_iter().flat_map(|solid| solid.colliders());
    all.filter(move |(collider, _)| {
        collider.collision_groups.layers & filter.hits != 0 && (filter.sensors || !collider.sensor)
    })
    .map(|(collider, shape)| (entity.motion.pose() * collider.pose, shape))
}

impl State {
    fn tree(&self) -> Ref<'_, Bvh> {
        let list = self.entities.as_slice();
        let mut guard = self.entities.index.borrow_mut();
        let index = &mut *guard;
        let tree = index.tree.get_or_insert_with(|| {
            let leaves = list.iter().enumerate().filter_map(|(at, e)| Some((at, bounds(e)?)));
            let leaves: Vec<_> = leaves.collect();
            if leaves.len() > 2 {
                return Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
            }
            // Given one leaf or two, `from_iter` takes them to be numbered from 0, and panics.
            let mut tree = Bvh::new();
            leaves.into_iter().for_each(|(at, bounds)| tree.insert(bounds, at as u32));
            tree
        });
        for at in index.stale.drain(..) {
            if let Some(bounds) = bounds(&list[at as usize]) {
                tree.insert(bounds, at);
            }
        }
        drop(guard);
        Ref::map(self.entities.index.borrow(), |index| index.tree.as_ref().expect("built above"))
    }

    pub fn raycast(&self, from: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        self.raycast_with(from, direction, reach, Filter::default())
    }

    /// As [`State::raycast`], through all but static bodies.
    pub fn raycast_static(&self, from: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        self.raycast_with(from, direction, reach, Filter { moving: false, ..Filter::default() })
    }

    pub(crate) fn raycast_with(
        &self,
        from: Vec3,
        direction: Vec3,
        reach: f32,
        filter: Filter,
    ) -> Option<Hit> {
        let ray = Ray::new(from, direction.try_normalize()?);
        let hit = |at: u32, reach: f32| {
            let entity = &self.entities.as_slice()[at as usize];
            nearest(colliders(entity, filter).filter_map(|(pose, shape)| {
                let hit = shape.cast_ray_and_get_normal(&pose, &ray, reach, true)?;
                let (distance, normal) = (hit.time_of_impact, hit.normal);
                Some(Hit { entity: entity.id, position: ray.point_at(distance), normal, distance })
            }))
        };
        let (at, _) =
            self.tree().cast_ray(&ray, reach, |at, best| Some(hit(at, best)?.distance))?;
        hit(at, reach)
    }

    pub(crate) fn shapecast(
        &self,
        (start, probe): &(Pose3, SharedShape),
        direction: Vec3,
        reach: f32,
        filter: Filter,
    ) -> Option<Hit> {
        let direction = direction.try_normalize()?;
        let here = probe.compute_aabb(start);
        let ray = Ray::new(here.center(), direction);
        let margin = here.half_extents().length();
        let options = ShapeCastOptions {
            stop_at_penetration: !filter.leaving,
            ..ShapeCastOptions::with_max_time_of_impact(reach)
        };
        let tree = self.tree();
        let near = tree.leaves(|node| {
            query::RayCast::intersects_local_ray(&node.aabb().loosened(margin), &ray, reach)
        });
        nearest(near.flat_map(|at| {
            let entity = &self.entities.as_slice()[at as usize];
            colliders(entity, filter).filter_map(move |(pose, shape)| {
                let (shape, probe) = (&**shape, &**probe);
                let hit =
                    query::cast_shapes(&pose, Vec3::ZERO, shape, start, direction, probe, options);
                let hit = hit.ok()??;
                let (position, normal) = (pose * hit.witness1, pose.rotation * hit.normal1);
                Some(Hit { entity: entity.id, position, normal, distance: hit.time_of_impact })
            })
        }))
    }

    /// The first static body that `entity` meets on its way from `from` by `delta`: how much of the
    /// way is free, and the normal there. It may set off from a surface that it touches.
    pub fn obstacle(&self, entity: &Entity, from: Pose3, delta: Vec3) -> Option<(f32, Vec3)> {
        let hits = entity.solid.as_ref()?.colliders().filter(|(collider, _)| !collider.sensor);
        let hit = nearest(hits.filter_map(|(collider, shape)| {
            let hits = collider.collision_groups.hits;
            let filter = Filter { moving: false, hits, leaving: true, ..Filter::default() };
            self.shapecast(&(from * collider.pose, shape.clone()), delta, delta.length(), filter)
        }))?;
        Some((hit.distance / delta.length(), hit.normal))
    }

    pub(crate) fn overlap(
        &self,
        (at, probe): &(Pose3, SharedShape),
        filter: Filter,
    ) -> Vec<EntityId> {
        let touches = |(pose, shape): (Pose3, &SharedShape)| {
            query::intersection_test(&pose, &**shape, at, &**probe)
                .is_ok_and(|met| met.intersecting)
        };
        let (tree, bounds) = (self.tree(), probe.compute_aabb(at));
        let near = tree.intersect_aabb(&bounds).map(|at| &self.entities.as_slice()[at as usize]);
        let mut found: Vec<_> =
            near.filter(|entity| colliders(entity, filter).any(touches)).map(|e| e.id).collect();
        found.sort_unstable();
        found
    }

    pub(crate) fn route(&self, from: Vec3, to: Vec3, size: [f32; 3]) -> Option<Vec<Vec3>> {
        let maps = &mut self.entities.index.borrow_mut().maps;
        if maps.iter().all(|(built_for, _)| *built_for != size) {
            let fixed = self.entities.iter().filter(|entity| entity.is_static());
            let shapes = fixed.flat_map(|entity| colliders(entity, Filter::default()));
            let shapes: Vec<_> = shapes.map(|(pose, shape)| (pose, shape.clone())).collect();
            let [radius, height, step] = size;
            maps.truncate(MAX_MAPS - 1);
            maps.insert(0, (size, Map::new(&shapes, Walker { radius, height, step })));
        }
        maps.iter_mut().find(|(built_for, _)| *built_for == size)?.1.route(from, to)
    }

    /// The edges of every collider, for the overlay.
    pub fn outlines(&self) -> Vec<[Vec3; 2]> {
        let all = Filter { sensors: true, ..Filter::default() };
        let shapes = self.entities.iter().flat_map(|entity| colliders(entity, all));
        let edges = |(pose, shape): (Pose3, &SharedShape)| {
            crate::solid::outline(shape).into_iter().map(move |ends| ends.map(|end| pose * end))
        };
        shapes.flat_map(edges).collect()
    }
}

fn nearest(hits: impl Iterator<Item = Hit>) -> Option<Hit> {
    hits.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.entity.cmp(&b.entity)))
}

//! What a walker can do in one stride. Rays find what is underfoot, and a capsule that floats a step
//! above the ground finds what is in the way.

use glamx::{Pose3, Vec3};
use rapier3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    partitioning::{Bvh, BvhBuildStrategy},
    query::{self, Ray, ShapeCastOptions},
    shape::{Capsule, Shape, SharedShape},
};

use super::Walker;

/// The least that a normal may point up: a hair over 45 degrees of slope, as for a character.
const STEEPEST: f32 = 0.70;
const MAX_DROP: f32 = 5.0;
/// How far above the ground the ends of a route may be.
const MAX_ALTITUDE: f32 = 100.0;
/// The ground is felt at least this often.
const PACE: f32 = 0.2;
/// A ray that goes down a crack is tried again this far away.
const BESIDE_CRACK: Vec3 = Vec3::new(0.07, 0.0, 0.05);
const TOLERANCE: f32 = 0.01;
const SIDES: [Vec3; 4] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];

#[derive(Clone, Copy)]
pub(super) struct Foothold {
    pub at: Vec3,
    /// Points up, or is zero if `at` is inside something.
    normal: Vec3,
}

impl Foothold {
    fn is_walkable(self) -> bool {
        self.normal.y >= STEEPEST
    }

    /// How much this slope rises over `way`.
    fn rise(self, way: Vec3) -> f32 {
        -(self.normal.x * way.x + self.normal.z * way.z) / self.normal.y
    }
}

pub(super) struct Ground {
    /// The distance that [`Ground::walk`] is meant for.
    pub stride: f32,
    walker: Walker,
    shapes: Vec<(Pose3, SharedShape)>,
    tree: Bvh,
}

/// The distance on the map.
pub(super) fn run(from: Vec3, to: Vec3) -> f32 {
    (to - from).with_y(0.0).length()
}

impl Ground {
    pub fn new(shapes: &[(Pose3, SharedShape)], walker: Walker) -> Self {
        let radius = walker.radius.max(TOLERANCE);
        let walker =
            Walker { radius, height: walker.height.max(radius), step: walker.step.max(0.0) };
        let bounds: Vec<_> = shapes.iter().map(|(pose, shape)| shape.compute_aabb(pose)).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        Self { stride: (radius * 1.25).clamp(0.25, 1.0), walker, shapes: shapes.to_vec(), tree }
    }

    fn near<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = &'a (Pose3, SharedShape)> {
        self.tree.intersect_aabb(bounds).map(|index| &self.shapes[index as usize])
    }

    /// The first thing within `depth` straight below `top`.
    pub fn probe(&self, top: Vec3, depth: f32) -> Option<Foothold> {
        let ray = Ray::new(top, Vec3::NEG_Y);
        let bounds = Aabb::new(top - Vec3::Y * depth, top);
        let hits = self
            .near(&bounds)
            .filter_map(|(pose, shape)| shape.cast_ray_and_get_normal(pose, &ray, depth, true));
        let hit = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
        let up = if hit.time_of_impact > 0.0 { hit.normal.y.signum() } else { 0.0 };
        Some(Foothold { at: ray.point_at(hit.time_of_impact), normal: hit.normal * up })
    }

    /// The ground that something at `point` stands on, if only with its rim, or would land on.
    pub fn under(&self, point: Vec3) -> Option<Foothold> {
        let Walker { radius, height, step } = self.walker;
        let top = point + Vec3::Y * (step + TOLERANCE);
        let look = |top, depth| self.probe(top, depth).filter(|ground| ground.is_walkable());
        point.is_finite().then_some(())?;
        look(top, step + height)
            .or_else(|| SIDES.iter().find_map(|&side| look(top + side * radius, step + height)))
            .or_else(|| look(top, MAX_ALTITUDE))
    }

    /// The ground at `place` on the map that might be climbed or dropped to from `here`.
    pub fn beside(&self, here: Foothold, place: Vec3) -> Option<Foothold> {
        let Walker { height, step, .. } = self.walker;
        let climb = (step + run(here.at, place)).min(height) + 2.0 * TOLERANCE;
        let top = place.with_y(here.at.y + climb);
        let nearby = self.probe(top, 2.0 * climb).or_else(|| {
            let rim =
                self.probe(top + BESIDE_CRACK, 2.0 * climb).filter(|rim| rim.is_walkable())?;
            Some(Foothold { at: rim.at - BESIDE_CRACK - Vec3::Y * rim.rise(BESIDE_CRACK), ..rim })
        });
        nearby.or_else(|| self.probe(top, climb + MAX_DROP)).filter(|ground| ground.is_walkable())
    }

    /// Where a walker ends up who heads for `place` on the map, unless something stops it.
    pub fn walk(&self, from: Foothold, place: Vec3) -> Option<Foothold> {
        let paces = (run(from.at, place) / PACE).ceil().max(1.0);
        let (mut here, mut highest) = (from, from.at.y);
        for pace in 1..=paces as u32 {
            let next = self.beside(here, from.at.lerp(place, pace as f32 / paces))?;
            let way = next.at - here.at;
            if way.y > self.walker.step + here.rise(way).max(next.rise(way)).max(0.0) + TOLERANCE {
                return None;
            }
            (here, highest) = (next, highest.max(next.at.y));
        }
        // On stairs, the steps beyond the stride are higher still, and no obstacle.
        let lift = (here.at.y - from.at.y).abs().min(self.walker.step) / 2.0;
        let (body, pose) = (self.body(lift), Pose3::from_translation(from.at.with_y(highest)));
        let way = (place - from.at).with_y(0.0);
        let start = body.compute_aabb(&pose);
        let swept = start.merged(&start.translated(way));
        // One that starts against a wall may walk away from it.
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let is_blocked = self.near(&swept).any(|(at, shape)| {
            let hit = query::cast_shapes(&pose, way, &body, at, Vec3::ZERO, &**shape, options);
            matches!(hit, Ok(Some(_)))
        });
        (!is_blocked).then_some(here)
    }

    pub fn reaches(&self, from: Foothold, to: Foothold) -> bool {
        self.walk(from, to.at).is_some_and(|end| (end.at.y - to.at.y).abs() < 10.0 * TOLERANCE)
    }

    /// The walker above its feet, which are at the origin.
    fn body(&self, lift: f32) -> Capsule {
        let Walker { radius, height, step } = self.walker;
        // Any lower, and it would touch the steepest slope.
        let bottom = (step + TOLERANCE).max(radius * 0.45) + radius;
        let top = (height - radius).max(bottom);
        Capsule::new(Vec3::Y * (bottom + lift).min(top), Vec3::Y * top, radius)
    }

    /// A place close by with a little room on all sides, or midway between walls if there is none.
    pub fn away_from_walls(&self, here: Foothold) -> Foothold {
        let (body, room) = (self.body(0.0), self.stride / 4.0);
        let mut place = here.at;
        for _ in 0..3 {
            let pose = Pose3::from_translation(place);
            let bounds = body.compute_aabb(&pose).loosened(room);
            let contacts = self.near(&bounds).filter_map(|(at, shape)| {
                query::contact(&pose, &body, at, &**shape, room).ok().flatten()
            });
            let walls = contacts.filter(|contact| contact.normal1.y.abs() < STEEPEST);
            let pushes = walls.map(|wall| wall.normal1.with_y(0.0) * (wall.dist - room));
            let (sum, count) =
                pushes.fold((Vec3::ZERO, 0.0), |(sum, n), push| (sum + push, n + 1.0));
            if count == 0.0 {
                break;
            }
            place += sum / count;
        }
        if place == here.at {
            return here;
        }
        let is_level =
            |there: &Foothold| (there.at.y - here.at.y).abs() <= self.walker.step + self.stride;
        self.beside(here, place).filter(is_level).unwrap_or(here)
    }

    /// Whether part of the walker would hang over a drop.
    pub fn is_by_edge(&self, here: Foothold) -> bool {
        let reach = self.walker.step + self.walker.radius + TOLERANCE;
        SIDES.iter().any(|&side| {
            let top = here.at + side * self.walker.radius + Vec3::Y * reach;
            [top, top + BESIDE_CRACK].iter().all(|&top| self.probe(top, 2.0 * reach).is_none())
        })
    }
}

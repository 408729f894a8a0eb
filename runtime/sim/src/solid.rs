//! An entity's body, ready for the physics world and for queries.

use glamx::{Pose3, Vec3};
use kumpu_level::{Body, BodyKind, Collider, Combine, Groups, Shape};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::shape::TypedShape;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{MassProperties, SharedShape};
use serde::{Deserialize, Serialize};

use crate::Motion;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Primitive {
    Sphere,
    Box,
    Capsule,
    Cylinder,
    Cone,
}

/// What `game:spawn` sets on top of a shape's or a prefab's own body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyOptions {
    /// `Some(None)` takes the body away.
    pub kind: Option<Option<BodyKind>>,
    pub mass: Option<f32>,
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
    pub damping: Option<f32>,
    pub angular_damping: Option<f32>,
    pub gravity: Option<f32>,
    pub lock_position: Option<[bool; 3]>,
    pub lock_rotation: Option<[bool; 3]>,
    pub sensor: Option<bool>,
    pub fast: Option<bool>,
    pub layers: Option<u32>,
    pub hits: Option<u32>,
}

#[derive(Debug)]
pub struct Solid {
    pub body: Body,
    shapes: Vec<SharedShape>,
    pub(crate) bounds: Aabb,
    pub(crate) mass: MassProperties,
}

impl Primitive {
    pub(crate) fn shape(self, size: Vec3) -> Shape {
        let (radius, half_height) = (size.x / 2.0, size.y / 2.0);
        let top = Vec3::Y * (half_height - radius).max(0.0);
        match self {
            Self::Sphere => Shape::Ball { radius },
            Self::Box => Shape::Cuboid { half_extents: size / 2.0 },
            Self::Capsule => Shape::Capsule { begin: -top, end: top, radius },
            Self::Cylinder => Shape::Cylinder { half_height, radius },
            Self::Cone => Shape::Cone { half_height, radius },
        }
    }
}

impl BodyOptions {
    /// Says which number the physics world could not take.
    pub(crate) fn check(&self) -> Result<(), String> {
        let ranges = [
            ("mass", self.mass, 1e-6),
            ("friction", self.friction, 0.0),
            ("restitution", self.restitution, 0.0),
            ("damping", self.damping, 0.0),
            ("angular_damping", self.angular_damping, 0.0),
            ("gravity", self.gravity, -1e6),
        ];
        for (name, value, least) in ranges {
            if let Some(value) = value.filter(|value| !(least..=1e6).contains(value)) {
                return Err(format!(
                    "{name}: expected a number from {least} to 1000000, got {value}"
                ));
            }
        }
        Ok(())
    }
}

pub(crate) fn check_size(size: Vec3) -> Result<(), String> {
    if size.to_array().iter().all(|part| (1e-3..=1e5).contains(part)) {
        return Ok(());
    }
    Err(format!("size: expected parts from 0.001 to 100000, got {size}"))
}

pub(crate) fn build_shape(shape: &Shape) -> Result<SharedShape, String> {
    Ok(match *shape {
        Shape::Ball { radius } => SharedShape::ball(radius),
        Shape::Cylinder { half_height, radius } => SharedShape::cylinder(half_height, radius),
        Shape::Cone { half_height, radius } => SharedShape::cone(half_height, radius),
        Shape::Cuboid { half_extents: half } => SharedShape::cuboid(half.x, half.y, half.z),
        Shape::Capsule { begin, end, radius } => SharedShape::capsule(begin, end, radius),
        Shape::Segment { begin, end } => SharedShape::segment(begin, end),
        Shape::Triangle { a, b, c } => SharedShape::triangle(a, b, c),
        Shape::Mesh { ref vertices, ref triangles } => {
            SharedShape::trimesh(vertices.clone(), triangles.clone()).map_err(|e| e.to_string())?
        }
        Shape::Heightfield { rows, columns, ref heights, scale } => {
            let heights = Array2::new(rows as usize, columns as usize, heights.clone());
            SharedShape::heightfield(heights, scale)
        }
        Shape::Hull { ref points } => {
            SharedShape::convex_hull(points).ok_or("its convex collider has no volume")?
        }
    })
}

/// A dynamic body with one collider, as `game:spawn` makes it but for its mass.
pub fn default_body(shape: Shape) -> Body {
    let collider = Collider {
        shape,
        pose: Pose3::IDENTITY,
        density: 1.0,
        friction: 0.5,
        restitution: 0.0,
        friction_rule: Combine::Average,
        restitution_rule: Combine::Average,
        sensor: false,
        collision_groups: Groups { layers: 1, hits: u32::MAX },
        solver_groups: Groups { layers: u32::MAX, hits: u32::MAX },
    };
    Body {
        kind: BodyKind::Dynamic,
        extra_mass: 0.0,
        velocity: Vec3::ZERO,
        angular_velocity: Vec3::ZERO,
        damping: 0.0,
        angular_damping: 0.0,
        gravity_scale: 1.0,
        lock_position: [false; 3],
        lock_rotation: [false; 3],
        fast: false,
        can_sleep: true,
        dominance: 0,
        colliders: vec![collider],
    }
}

impl Solid {
    pub(crate) fn new(body: Body) -> Result<Self, String> {
        let shapes = body.colliders.iter().map(|collider| build_shape(&collider.shape));
        let shapes = shapes.collect::<Result<_, _>>()?;
        Ok(Self::measure(body, shapes))
    }

    /// A dynamic body of 1 kg.
    pub(crate) fn primitive(shape: Primitive, size: Vec3) -> Result<Self, String> {
        check_size(size)?;
        let solid = Self::new(default_body(shape.shape(size)))?;
        Ok(solid.with(&BodyOptions { mass: Some(1.0), ..BodyOptions::default() }))
    }

    pub(crate) fn with(&self, options: &BodyOptions) -> Self {
        fn set<T>(place: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *place = value;
            }
        }
        let mut body = self.body.clone();
        set(&mut body.kind, options.kind.flatten());
        set(&mut body.damping, options.damping);
        set(&mut body.angular_damping, options.angular_damping);
        set(&mut body.gravity_scale, options.gravity);
        set(&mut body.lock_position, options.lock_position);
        set(&mut body.lock_rotation, options.lock_rotation);
        set(&mut body.fast, options.fast);
        let volume: f32 = self.shapes.iter().map(|shape| shape.mass_properties(1.0).mass()).sum();
        set(&mut body.extra_mass, options.mass.map(|mass| if volume > 0.0 { 0.0 } else { mass }));
        for collider in &mut body.colliders {
            set(&mut collider.density, options.mass.filter(|_| volume > 0.0).map(|m| m / volume));
            set(&mut collider.friction, options.friction);
            set(&mut collider.restitution, options.restitution);
            set(&mut collider.sensor, options.sensor);
            set(&mut collider.collision_groups.layers, options.layers);
            set(&mut collider.collision_groups.hits, options.hits);
        }
        Self::measure(body, self.shapes.clone())
    }

    fn measure(body: Body, shapes: Vec<SharedShape>) -> Self {
        let parts = || body.colliders.iter().zip(&shapes);
        let bounds = parts().map(|(collider, shape)| shape.compute_aabb(&collider.pose));
        let bounds =
            bounds.reduce(|a, b| a.merged(&b)).unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO));
        let masses =
            parts().map(|(c, shape)| shape.mass_properties(c.density).transform_by(&c.pose));
        let mut mass: MassProperties = masses.sum();
        mass.set_mass(mass.mass() + body.extra_mass, true);
        Self { body, shapes, bounds, mass }
    }

    pub(crate) fn colliders(&self) -> impl Iterator<Item = (&Collider, &SharedShape)> {
        self.body.colliders.iter().zip(&self.shapes)
    }

    /// The furthest that it reaches from its origin.
    pub fn radius(&self) -> f32 {
        self.bounds.mins.abs().max(self.bounds.maxs.abs()).length()
    }

    /// Changes a motion as an impulse at a point and a turning impulse would.
    pub(crate) fn push(&self, motion: &mut Motion, impulse: Vec3, at: Option<Vec3>, turn: Vec3) {
        let arm = at.map_or(Vec3::ZERO, |at| at - self.mass.world_com(&motion.pose()));
        let turn = turn + arm.cross(impulse);
        motion.velocity += impulse * self.mass.inv_mass;
        if turn != Vec3::ZERO {
            let frame = motion.rotation * self.mass.principal_inertia_local_frame;
            let spin = self.mass.inv_principal_inertia * (frame.inverse() * turn);
            motion.angular_velocity += frame * spin;
        }
        self.hold(motion);
    }

    /// Takes out the speed along locked axes, which rapier would let through.
    pub(crate) fn hold(&self, motion: &mut Motion) {
        let free = |locks: [bool; 3], speed: Vec3| {
            let limit = Vec3::splat(crate::limits::EXTENT);
            Vec3::select(locks.into(), Vec3::ZERO, speed.max(-limit).min(limit))
        };
        motion.velocity = free(self.body.lock_position, motion.velocity);
        motion.angular_velocity = free(self.body.lock_rotation, motion.angular_velocity);
    }
}

pub(crate) fn outline(shape: &SharedShape) -> Vec<[Vec3; 2]> {
    let sides = |[a, b, c]: [Vec3; 3]| [[a, b], [b, c], [c, a]];
    let (points, edges) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_outline(16),
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Capsule(capsule) => capsule.to_outline(16),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(16),
        TypedShape::Cone(cone) => cone.to_outline(16),
        TypedShape::Segment(segment) => return vec![[segment.a, segment.b]],
        TypedShape::Triangle(triangle) => return sides(*triangle.vertices()).into(),
        TypedShape::TriMesh(mesh) => {
            return mesh.triangles().flat_map(|triangle| sides(*triangle.vertices())).collect();
        }
        TypedShape::HeightField(field) => {
            return field.triangles().flat_map(|triangle| sides(*triangle.vertices())).collect();
        }
        TypedShape::ConvexPolyhedron(hull) => {
            (hull.points().to_vec(), hull.edges().iter().map(|edge| edge.vertices).collect())
        }
        _ => return Vec::new(),
    };
    edges.into_iter().map(|edge| edge.map(|end| points[end as usize])).collect()
}

//! Fyrox's ten collider shapes.

use std::collections::HashMap;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::collider::{Collider, ColliderShape, GeometrySource};
use fyrox::scene::mesh::Mesh;
use fyrox::scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait};
use fyrox::scene::node::Node;
use kumpu_level::{Pose, Shape, Vec3};

use super::{Conversion, vec3};
use crate::entities::matrix;

/// Triangles that share their corners, so that a body slides over the seams.
#[derive(Default)]
pub struct Welded {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    known: HashMap<[u32; 3], u32>,
}

impl Welded {
    pub fn add(&mut self, corners: [Vec3; 3]) {
        let [a, b, c] = corners.map(|corner| {
            // Adding zero makes the two zeros one.
            *self.known.entry(corner.to_array().map(|part| (part + 0.0).to_bits())).or_insert_with(
                || {
                    self.vertices.push(corner);
                    self.vertices.len() as u32 - 1
                },
            )
        });
        if a != b && b != c && a != c {
            self.triangles.push([a, b, c]);
        }
    }

    pub fn into_shape(self) -> Shape {
        Shape::Mesh { vertices: self.vertices, triangles: self.triangles }
    }
}

impl Conversion<'_> {
    /// `pose` is the collider's, in the space of the scene.
    pub(super) fn shapes(&mut self, node: Handle<Node>, from: &Collider, pose: Pose) -> Vec<Shape> {
        let primitive = match from.shape() {
            ColliderShape::Ball(ball) => Shape::Ball { radius: ball.radius },
            ColliderShape::Cylinder(it) => {
                Shape::Cylinder { half_height: it.half_height, radius: it.radius }
            }
            ColliderShape::Cone(it) => {
                Shape::Cone { half_height: it.half_height, radius: it.radius }
            }
            ColliderShape::Cuboid(it) => Shape::Cuboid { half_extents: vec3(&it.half_extents) },
            ColliderShape::Capsule(it) => {
                Shape::Capsule { begin: vec3(&it.begin), end: vec3(&it.end), radius: it.radius }
            }
            ColliderShape::Segment(it) => {
                Shape::Segment { begin: vec3(&it.begin), end: vec3(&it.end) }
            }
            ColliderShape::Triangle(it) => {
                Shape::Triangle { a: vec3(&it.a), b: vec3(&it.b), c: vec3(&it.c) }
            }
            ColliderShape::Trimesh(it) => {
                return vec![self.weld(node, &it.sources, pose).into_shape()];
            }
            ColliderShape::Polyhedron(it) => {
                let mesh = self.weld(node, &[it.geometry_source], pose);
                let hulls = self.hulls.of(&mesh.vertices, &mesh.triangles);
                return hulls.into_iter().map(|points| Shape::Hull { points }).collect();
            }
            ColliderShape::Heightfield(it) => {
                let shape = self.ground(node, it.geometry_source, pose);
                return shape.map_err(|why| self.note(node, why)).into_iter().collect();
            }
        };
        let transform = matrix(&from.global_transform());
        let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
        if axes.iter().any(|axis| (axis.length() - 1.0).abs() > 1e-3) {
            let why = "physics ignores the scale on this collider or above it. Scale only the \
                       mesh, and set the size in the collider's shape";
            self.note(node, why);
        }
        vec![primitive]
    }

    fn weld(&mut self, node: Handle<Node>, sources: &[GeometrySource], pose: Pose) -> Welded {
        let mut welded = Welded::default();
        for source in sources {
            let Ok(mesh) = self.graph.try_get_of_type::<Mesh>(source.0) else {
                self.note(node, "a geometry source of this collider is not a mesh. Choose one");
                continue;
            };
            let transform = pose.inverse().to_mat4() * matrix(&mesh.global_transform());
            for surface in mesh.surfaces() {
                let state = surface.data_ref().state();
                let Some(data) = state.data_ref() else { continue };
                let corner = |index: u32| {
                    let vertex = data.vertex_buffer.get(index as usize)?;
                    let position = vertex.read_3_f32(VertexAttributeUsage::Position).ok()?;
                    Some(transform.transform_point3(vec3(&position)))
                };
                for triangle in data.geometry_buffer.iter() {
                    if let [Some(a), Some(b), Some(c)] = triangle.0.map(corner) {
                        welded.add([a, b, c]);
                    }
                }
            }
        }
        welded
    }
}

//! Meshes for plain shapes. Each fills a cube of one metre.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;

use fyrox::core::algebra::{Matrix4, Vector2};
use fyrox::core::math::TriangleDefinition;
use fyrox::material::{Material, MaterialResource};
use fyrox::scene::mesh::buffer::{TriangleBuffer, VertexBuffer};
use fyrox::scene::mesh::surface::{SurfaceData, SurfaceResource};
use fyrox::scene::mesh::vertex::StaticVertex;
use glamx::Mat4;
use kumpu_frame::{Camera, Shape, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::pieces::{Piece, Pieces};
use crate::convert;

/// How many sides a round shape has, by the radius in pixels up to which its outline is then within
/// a quarter of a pixel of a circle.
const DETAILS: [(u32, f32); 3] = [(8, 3.2), (16, 13.0), (32, f32::INFINITY)];
/// Meshes are shared by shapes whose proportions differ by less than this part of an octave.
const PROPORTIONS: f32 = 8.0;

/// A shape and its height for a width of one. Stretching a mesh would spoil the round ends of a
/// capsule, and Fyrox lights a stretched slope as if it leaned the other way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Form(Shape, i8);

impl Form {
    fn new(shape: Shape, size: Vec3) -> Self {
        let octaves = (size.y / size.x).abs().log2().clamp(-6.0, 6.0);
        let steps = (octaves * PROPORTIONS).round() as i8;
        match shape {
            Shape::Box | Shape::Cylinder => Self(shape, 0),
            Shape::Capsule => Self(shape, steps.max(0)),
            Shape::Sphere | Shape::Cone => Self(shape, steps),
        }
    }

    fn height(self) -> f32 {
        (f32::from(self.1) / PROPORTIONS).exp2()
    }

    fn mesh(self, sides: u32) -> SurfaceData {
        let quarter = sides as i32 / 4;
        let (height, top) = (self.height(), self.height() / 2.0);
        let arc = |steps: std::ops::RangeInclusive<i32>| {
            steps.map(|step| Vec2::from_angle(FRAC_PI_2 * step as f32 / quarter as f32))
        };
        let (center, rim) = (Vec2::new(0.0, -top), Vec2::new(0.5, -top));
        let floor = [(center, Vec2::NEG_Y), (rim, Vec2::NEG_Y)];
        let outline: Vec<_> = match self.0 {
            Shape::Box => return SurfaceData::make_cube(Matrix4::identity()),
            Shape::Sphere => arc(-quarter..=quarter)
                .map(|way| (way * Vec2::new(0.5, top), way * Vec2::new(height, 1.0)))
                .collect(),
            Shape::Capsule => {
                let end =
                    |side: f32| move |way: Vec2| (way / 2.0 + Vec2::Y * side * (top - 0.5), way);
                let lower = arc(-quarter..=0).map(end(-1.0));
                lower.chain(arc(0..=quarter).map(end(1.0))).collect()
            }
            Shape::Cylinder => {
                let edge = Vec2::new(0.5, top);
                let rest = [(rim, Vec2::X), (edge, Vec2::X), (edge, Vec2::Y), (-center, Vec2::Y)];
                floor.into_iter().chain(rest).collect()
            }
            Shape::Cone => {
                let slope = Vec2::new(height, 0.5);
                floor.into_iter().chain([(rim, slope), (-center, slope)]).collect()
            }
        };
        lathe(&outline, sides)
    }
}

/// Turns an outline of points and normals, from the bottom up, about the Y axis.
fn lathe(outline: &[(Vec2, Vec2)], sides: u32) -> SurfaceData {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (ring, &(point, normal)) in outline.iter().enumerate() {
        for side in 0..sides {
            let turn = Vec2::from_angle(TAU * side as f32 / sides as f32);
            let turned = |flat: Vec2| Vec3::new(flat.x * turn.x, flat.y, flat.x * turn.y);
            vertices.push(StaticVertex {
                position: convert::vector(turned(point)),
                normal: convert::vector(turned(normal.normalize())),
                tangent: convert::vector(Vec3::new(-turn.y, 0.0, turn.x)).push(1.0),
                tex_coord: Vector2::zeros(),
            });
            // A triangle has no area at a pole, nor between the two rings of a sharp edge.
            if let Some(&(below, _)) = outline[..ring].last().filter(|below| below.0 != point) {
                let [a, b] = [side, (side + 1) % sides].map(|side| ring as u32 * sides + side);
                let both = [([a - sides, a, b], point.x), ([a - sides, b, b - sides], below.x)];
                let wide = both.into_iter().filter(|(_, radius)| *radius > 1e-4);
                triangles.extend(wide.map(|(corners, _)| TriangleDefinition(corners)));
            }
        }
    }
    let vertices = VertexBuffer::new(vertices.len(), vertices).expect("the vertices are whole");
    SurfaceData::new(vertices, TriangleBuffer::new(triangles))
}

#[derive(Clone, Copy)]
pub struct Eye {
    pub position: Vec3,
    /// How many a metre covers at one metre's distance.
    pub pixels: f32,
}

impl Eye {
    pub fn new(camera: Camera, frame: Vec2) -> Self {
        Self { position: camera.position, pixels: frame.y / 2.0 / (camera.fov / 2.0).tan() }
    }
}

/// A shape in each of [`DETAILS`].
pub struct Details([Pieces; 3]);

impl Details {
    /// The plainest that looks round.
    #[inline]
    pub fn seen(&self, eye: Eye, position: Vec3, size: Vec3) -> &Pieces {
        let radius = size.abs().max_element() / 2.0;
        let radius = radius * eye.pixels / (position.distance(eye.position) - radius).max(0.01);
        &self.0[DETAILS.iter().filter(|(_, largest)| radius > *largest).count()]
    }
}

pub struct Shapes {
    material: MaterialResource,
    made: FxHashMap<Form, Rc<Details>>,
    /// Things of one kind tend to come in a row.
    last: Option<(Shape, Vec3, Rc<Details>)>,
}

impl Default for Shapes {
    fn default() -> Self {
        let material = MaterialResource::new_embedded(Material::standard());
        Self { material, made: FxHashMap::default(), last: None }
    }
}

impl Shapes {
    #[inline]
    pub fn get(&mut self, shape: Shape, size: Vec3) -> &Details {
        if !self.last.as_ref().is_some_and(|last| (last.0, last.1) == (shape, size)) {
            self.last = Some((shape, size, self.make(Form::new(shape, size))));
        }
        &self.last.as_ref().expect("it has just been set").2
    }

    fn make(&mut self, form: Form) -> Rc<Details> {
        let make = |(sides, _)| {
            let mesh = SurfaceResource::new_embedded(form.mesh(sides));
            let to_cube = Mat4::from_scale(Vec3::new(1.0, 1.0 / form.height(), 1.0));
            Piece::new(mesh, self.material.clone(), to_cube).into_iter().collect()
        };
        self.made.entry(form).or_insert_with(|| Rc::new(Details(DETAILS.map(make)))).clone()
    }
}

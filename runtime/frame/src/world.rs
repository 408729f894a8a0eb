//! The 3D picture.

use std::sync::Arc;

use kumpu_level::NodeId;
use kumpu_pack::Version;

use crate::{Color, Quat, Vec3};

#[derive(Clone)]
pub struct World {
    pub files: Arc<Version>,
    /// The scene whose ambient light and sky are used. Its nodes come as instances. With none, the
    /// window gives a plain sky and a sun.
    pub scene: Option<Arc<str>>,
    pub camera: Camera,
    /// The colour behind everything, in place of the scene's.
    pub sky: Option<Color>,
    pub instances: Vec<Instance>,
    /// Drawn thin, for collider outlines.
    pub lines: Vec<Line>,
}

/// It looks along its own +Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub rotation: Quat,
    /// The vertical field of view.
    pub fov: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// The same from frame to frame for the same thing.
    pub key: u64,
    pub model: Model,
    pub position: Vec3,
    pub rotation: Quat,
    /// On top of the scale that the model was authored with.
    pub scale: Vec3,
    /// Multiplies the colour of its surfaces, and is the colour of a light or of particles.
    pub color: Option<Color>,
    pub animation: Option<Animation>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// `size` is the full extent.
    Shape {
        shape: Shape,
        size: Vec3,
    },
    /// What belongs to one node of a baked level (see `kumpu_level::Node`), with that node at the
    /// instance's pose.
    Node {
        scene: Arc<str>,
        node: NodeId,
    },
    /// A whole `.rgs`, `.glb` or `.gltf` file, with its origin at the instance's pose.
    File(Arc<str>),
    /// A point light that fades to nothing at `radius`.
    Light {
        radius: f32,
        intensity: f32,
    },
    Particles(Particles),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Sphere,
    Box,
    Capsule,
    Cylinder,
    Cone,
}

/// Sprites that fly out of a point, shrink and fade.
#[derive(Clone, Debug, PartialEq)]
pub struct Particles {
    /// A plain disc when there is none.
    pub image: Option<Arc<str>>,
    /// How many appear at once at the start.
    pub burst: u32,
    /// How many more appear each second.
    pub rate: f32,
    pub life: f32,
    pub size: f32,
    /// Each starts at `velocity` plus a random direction times `spread`.
    pub velocity: Vec3,
    pub spread: Vec3,
    pub gravity: f32,
}

/// A clip of the model. A change of clip is blended.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    pub name: Arc<str>,
    pub speed: f32,
    pub looped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub ends: [Vec3; 2],
    pub color: Color,
}

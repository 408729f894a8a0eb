//! A scene as the simulation needs it: bodies, colliders, joints and behaviours, as plain data.
//!
//! `kumpu-scene` bakes a level from a Fyrox scene and `kumpu-sim` spawns it. This crate knows
//! neither Fyrox nor rapier, so a server can read a level with no graphics library.

mod format;

use std::collections::BTreeMap;

pub use format::MAX_WEIGHT;
pub use glamx::{Pose3 as Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// A baked scene or prefab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub gravity: Vec3,
    /// Parents come before their children, and the first node is the root of all the others.
    ///
    /// Where the file holds a single top-level node and that is a body, it is the root. Otherwise
    /// the root is a node of our own at the origin, with [`NodeId::ROOT`] and no body.
    pub nodes: Vec<Node>,
    pub joints: Vec<Joint>,
}

/// Names a node within its file, and stays the same when the file is edited and saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u64);

impl NodeId {
    pub const ROOT: Self = Self(0);
}

/// A scene node that becomes an entity: a body, a node with a behaviour or a tag, or a marker (a
/// pivot with no children). Any other node is drawn as a part of the nearest such node above it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub id: NodeId,
    pub name: String,
    pub tag: String,
    /// An index into [`Level::nodes`]. Only the root has none.
    pub parent: Option<u32>,
    /// In the space of the scene, not of the parent.
    pub pose: Pose,
    pub visible: bool,
    pub body: Option<Body>,
    pub behaviour: Option<Behaviour>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Behaviour {
    /// Such as `scripts/door.lua`.
    pub script: String,
    /// Only the values that the author set, with those of a prefab merged in.
    pub props: BTreeMap<String, Prop>,
}

/// A choice and a prefab's path are text. A colour is a vector of sRGB parts from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Prop {
    Boolean(bool),
    Number(f64),
    Text(String),
    Vector(Vec3),
    Node(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BodyKind {
    Dynamic,
    Static,
    Kinematic,
    /// Moved by `entity:move`. Fyrox has no such kind, so only `game:spawn` makes one.
    Character,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub kind: BodyKind,
    /// Added to the mass that the colliders get from their density, as in Fyrox.
    pub extra_mass: f32,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub damping: f32,
    pub angular_damping: f32,
    pub gravity_scale: f32,
    pub lock_position: [bool; 3],
    pub lock_rotation: [bool; 3],
    /// Swept along its path, so that it cannot pass through another body.
    pub fast: bool,
    pub can_sleep: bool,
    pub dominance: i8,
    pub colliders: Vec<Collider>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collider {
    pub shape: Shape,
    /// In the space of its body.
    pub pose: Pose,
    pub density: f32,
    pub friction: f32,
    pub restitution: f32,
    pub friction_rule: Combine,
    pub restitution_rule: Combine,
    pub sensor: bool,
    pub collision_groups: Groups,
    pub solver_groups: Groups,
}

/// How the coefficients of two touching colliders make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Combine {
    Average,
    Min,
    Multiply,
    Max,
}

/// Two colliders meet when each is in a layer that the other one hits. Layer 1 is the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Groups {
    pub layers: u32,
    pub hits: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Ball {
        radius: f32,
    },
    Cylinder {
        half_height: f32,
        radius: f32,
    },
    Cone {
        half_height: f32,
        radius: f32,
    },
    Cuboid {
        half_extents: Vec3,
    },
    Capsule {
        begin: Vec3,
        end: Vec3,
        radius: f32,
    },
    Segment {
        begin: Vec3,
        end: Vec3,
    },
    Triangle {
        a: Vec3,
        b: Vec3,
        c: Vec3,
    },
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
    /// `rows` (along z) times `columns` (along x) heights, a column after another, spread over
    /// `scale` and centred on the origin.
    Heightfield {
        rows: u32,
        columns: u32,
        heights: Vec<f32>,
        scale: Vec3,
    },
    /// The convex hull of the points.
    Hull {
        points: Vec<Vec3>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// Indices into [`Level::nodes`].
    pub bodies: [u32; 2],
    /// The joint's frame in the space of each body.
    pub frames: [Pose; 2],
    /// Along x, y and z, then about x, y and z.
    pub axes: [Axis; 6],
    /// Whether the two bodies collide with each other.
    pub contacts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Axis {
    Locked,
    Free { limits: Option<[f32; 2]>, motor: Option<Motor> },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motor {
    pub target_position: f32,
    pub target_velocity: f32,
    pub stiffness: f32,
    pub damping: f32,
    pub max_force: f32,
}

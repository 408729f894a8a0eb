//! A level as bytes. Guests read levels that a stranger baked, so reading checks everything that
//! could make the physics panic, fill with NaN or run out of memory.

use std::collections::BTreeSet;

use crate::{Axis, Behaviour, Body, Collider, Joint, Level, Node, NodeId, Pose, Prop, Shape, Vec3};

const MAGIC: &[u8] = b"KLVL";
const VERSION: u8 = 1;

/// For the [`Level::weight`] of all the levels that a match has read.
pub const MAX_WEIGHT: u64 = 1 << 30;
const MAX_BYTES: usize = 64 << 20;
const MAX_NODES: usize = 100_000;
const MAX_COLLIDERS: usize = 100_000;
const MAX_JOINTS: usize = 20_000;
/// Triangles, heights and hull points, of all colliders together.
const MAX_GEOMETRY: usize = 2_000_000;
const MAX_HULL_POINTS: usize = 4096;
const MAX_PROPS: usize = 256;
const MAX_TEXT: usize = 4096;
/// In metres, or metres a second. An `f32` still tells centimetres apart here.
const FAR: f32 = 1e5;
const TINY: f32 = 1e-4;
const HEAVY: f32 = 1e9;

type Checked = Result<(), String>;

impl Level {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, [MAGIC, &[VERSION]].concat()).expect("a vector takes any level")
    }

    /// Reads a level, and refuses one that [`Level::check`] does not pass.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        at_most(bytes.len(), MAX_BYTES, "bytes")?;
        let Some([version, rest @ ..]) = bytes.strip_prefix(MAGIC) else {
            return Err("this is not a Kumpu level".into());
        };
        if *version != VERSION {
            return Err(format!(
                "this level has format {version}, and this Kumpu reads format {VERSION}. \
                 Pack the game again with this Kumpu."
            ));
        }
        let damaged = |error| format!("this level is damaged: {error}");
        // A node takes many times its bytes once it is read, so they are counted first.
        let (_gravity, nodes): (Vec3, usize) = postcard::from_bytes(rest).map_err(damaged)?;
        at_most(nodes, MAX_NODES, "nodes")?;
        let (level, rest): (Self, _) = postcard::take_from_bytes(rest).map_err(damaged)?;
        require(rest.is_empty(), "this level is damaged: it goes on past its end")?;
        level.check()?;
        Ok(level)
    }

    /// About how many bytes it takes once its shapes are built.
    pub fn weight(&self) -> u64 {
        let props =
            |of: &Behaviour| of.script.len() + of.props.iter().map(prop_weight).sum::<usize>();
        let node = |node: &Node| {
            512 + node.name.len() + node.tag.len() + node.behaviour.as_ref().map_or(0, props)
        };
        let colliders = self.colliders().map(|collider| 512 + 160 * collider.shape.geometry());
        let all = self.nodes.iter().map(node).chain(colliders).chain([512 * self.joints.len()]);
        all.map(|weight| weight as u64).sum()
    }

    fn colliders(&self) -> impl Iterator<Item = &Collider> {
        self.nodes.iter().flat_map(|node| &node.body).flat_map(|body| &body.colliders)
    }

    /// Whether the level is safe to simulate. The error names the node and the limit.
    pub fn check(&self) -> Checked {
        require(!self.nodes.is_empty(), "a level needs a root node")?;
        at_most(self.nodes.len(), MAX_NODES, "nodes")?;
        at_most(self.joints.len(), MAX_JOINTS, "joints")?;
        at_most(self.colliders().count(), MAX_COLLIDERS, "colliders")?;
        let geometry = self.colliders().map(|collider| collider.shape.geometry()).sum();
        at_most(geometry, MAX_GEOMETRY, "triangles, heights and hull points in colliders")?;
        vector(self.gravity, "gravity")?;

        let ids: BTreeSet<_> = self.nodes.iter().map(|node| node.id).collect();
        require(ids.len() == self.nodes.len(), "two nodes have the same id")?;
        for (index, node) in self.nodes.iter().enumerate() {
            at_most(node.name.len(), MAX_TEXT, "bytes in the name of a node")?;
            node.check(index, &ids).map_err(|why| format!("node '{}': {why}", node.name))?;
        }
        self.joints.iter().try_for_each(|joint| joint.check(&self.nodes))
    }
}

impl Node {
    fn check(&self, index: usize, ids: &BTreeSet<NodeId>) -> Checked {
        let placed = self.parent.map_or(index == 0, |parent| (parent as usize) < index);
        require(placed, "its parent must come before it")?;
        at_most(self.tag.len(), MAX_TEXT, "bytes in its tag")?;
        pose(&self.pose)?;
        if let Some(behaviour) = &self.behaviour {
            at_most(behaviour.script.len(), MAX_TEXT, "bytes in the path of its script")?;
            at_most(behaviour.props.len(), MAX_PROPS, "props")?;
            for (name, prop) in &behaviour.props {
                at_most(name.len(), MAX_TEXT, "bytes in the name of a prop")?;
                match prop {
                    Prop::Boolean(_) => Ok(()),
                    Prop::Number(number) => require(number.is_finite(), "it must be finite"),
                    Prop::Text(text) => at_most(text.len(), MAX_TEXT, "bytes"),
                    Prop::Vector(vector) => require(vector.is_finite(), "it must be finite"),
                    Prop::Node(id) => require(ids.contains(id), "its node is not in the level"),
                }
                .map_err(|why| format!("prop '{name}': {why}"))?;
            }
        }
        self.body.as_ref().map_or(Ok(()), Body::check)
    }
}

impl Body {
    fn check(&self) -> Checked {
        within(self.extra_mass, 0.0, HEAVY, "mass")?;
        vector(self.velocity, "velocity")?;
        vector(self.angular_velocity, "angular velocity")?;
        within(self.damping, 0.0, FAR, "damping")?;
        within(self.angular_damping, 0.0, FAR, "angular damping")?;
        within(self.gravity_scale, -1e3, 1e3, "gravity scale")?;
        self.colliders.iter().try_for_each(Collider::check)
    }
}

impl Collider {
    /// The part of [`Level::check`] that concerns one collider.
    pub fn check(&self) -> Checked {
        pose(&self.pose)?;
        within(self.density, 0.0, 1e6, "density")?;
        within(self.friction, 0.0, 1e3, "friction")?;
        within(self.restitution, 0.0, 10.0, "restitution")?;
        self.shape.check()
    }
}

impl Shape {
    fn geometry(&self) -> usize {
        match self {
            Self::Mesh { vertices, triangles } => triangles.len().max(vertices.len() / 3),
            Self::Heightfield { heights, .. } => heights.len(),
            Self::Hull { points } => points.len(),
            _ => 0,
        }
    }

    fn check(&self) -> Checked {
        let size = |size: f32| within(size, TINY, FAR, "a collider's size");
        let corners =
            |all: &[Vec3]| all.iter().try_for_each(|at| vector(*at, "a collider's point"));
        match self {
            Self::Ball { radius } => size(*radius),
            Self::Cylinder { half_height, radius } | Self::Cone { half_height, radius } => {
                size(*half_height).and(size(*radius))
            }
            Self::Cuboid { half_extents } => half_extents.to_array().into_iter().try_for_each(size),
            Self::Capsule { begin, end, radius } => corners(&[*begin, *end]).and(size(*radius)),
            Self::Segment { begin, end } => {
                corners(&[*begin, *end]).and(size(begin.distance(*end)))
            }
            Self::Triangle { a, b, c } => {
                corners(&[*a, *b, *c])?;
                require(dimensions(&[*a, *b, *c]) >= 2, "a triangle's corners are in one line")
            }
            Self::Mesh { vertices, triangles } => {
                corners(vertices)?;
                require(!triangles.is_empty(), "a mesh collider has no triangles")?;
                let known = triangles.as_flattened().iter().all(|&i| (i as usize) < vertices.len());
                require(known, "a mesh collider names a vertex that it does not have")
            }
            Self::Heightfield { rows, columns, heights, scale } => {
                let full = u64::from(*rows) * u64::from(*columns) == heights.len() as u64;
                require(*rows >= 2 && *columns >= 2 && full, "a height field's grid is not whole")?;
                scale.to_array().into_iter().try_for_each(size)?;
                heights.iter().try_for_each(|y| within(y * scale.y, -FAR, FAR, "a height"))
            }
            Self::Hull { points } => {
                at_most(points.len(), MAX_HULL_POINTS, "points in a convex collider")?;
                corners(points)?;
                require(dimensions(points) == 3, "a convex collider is flat")
            }
        }
    }
}

impl Joint {
    fn check(&self, nodes: &[Node]) -> Checked {
        let body = |index: u32| nodes.get(index as usize).filter(|node| node.body.is_some());
        let [Some(first), Some(_)] = self.bodies.map(body) else {
            return Err("a joint names a node that is not a body".into());
        };
        require(self.bodies[0] != self.bodies[1], "it joins a body to itself")
            .and_then(|()| self.frames.iter().try_for_each(pose))
            .and_then(|()| self.axes.iter().try_for_each(Axis::check))
            .map_err(|why| format!("a joint of '{}': {why}", first.name))
    }
}

impl Axis {
    fn check(&self) -> Checked {
        let Self::Free { limits, motor } = self else { return Ok(()) };
        if let Some([least, most]) = *limits {
            within(least, -FAR, FAR, "the lower limit")?;
            within(most, least, FAR, "the upper limit")?;
        }
        let Some(motor) = motor else { return Ok(()) };
        within(motor.target_position, -FAR, FAR, "the motor's target position")?;
        within(motor.target_velocity, -FAR, FAR, "the motor's target velocity")?;
        within(motor.stiffness, 0.0, HEAVY, "the motor's stiffness")?;
        within(motor.damping, 0.0, HEAVY, "the motor's damping")?;
        within(motor.max_force, 0.0, f32::MAX, "the motor's greatest force")
    }
}

fn prop_weight((name, prop): (&String, &Prop)) -> usize {
    128 + name.len() + if let Prop::Text(text) = prop { text.len() } else { 0 }
}

/// 0 for points in one place, 1 for a line, 2 for a plane and 3 for a solid.
fn dimensions(points: &[Vec3]) -> usize {
    let mut rest: Vec<Vec3> = points.iter().map(|point| *point - points[0]).collect();
    // Rounding alone gives a large flat thing some thickness.
    let noise = rest.iter().map(|point| point.length() * 1e-5).fold(TINY, f32::max);
    for found in 0..3 {
        let longest = rest.iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let Some(&axis) = longest.filter(|axis| axis.length() > noise) else { return found };
        rest.iter_mut().for_each(|point| *point = point.reject_from(axis));
    }
    3
}

fn pose(pose: &Pose) -> Checked {
    vector(pose.translation, "a position")?;
    require(pose.rotation.is_normalized(), "a rotation is not a unit quaternion")
}

fn vector(vector: Vec3, what: &str) -> Checked {
    vector.to_array().into_iter().try_for_each(|part| within(part, -FAR, FAR, what))
}

fn within(value: f32, least: f32, most: f32, what: &str) -> Checked {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(format!("{what} must be from {least} to {most}, not {value}"))
}

fn at_most(count: usize, most: usize, what: &str) -> Checked {
    if count <= most {
        return Ok(());
    }
    Err(format!("there are {count} {what}, and the limit is {most}"))
}

fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

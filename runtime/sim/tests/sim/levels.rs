//! Levels made by hand.

use kumpu_level::{Behaviour, Body, BodyKind, Level, Node, NodeId, Pose, Prop, Shape, Vec3};

pub const BALL: Shape = Shape::Ball { radius: 0.5 };

/// The root, and then `nodes`.
pub fn level(nodes: impl IntoIterator<Item = Node>) -> Level {
    let root = Node { id: NodeId::ROOT, parent: None, ..marker("", [0.0; 3]) };
    let nodes = [root].into_iter().chain(nodes).collect();
    Level { gravity: Vec3::new(0.0, -9.81, 0.0), nodes, joints: Vec::new() }
}

pub fn id_of(name: &str) -> NodeId {
    NodeId(name.bytes().fold(1, |id: u64, byte| id.wrapping_mul(257) ^ u64::from(byte)))
}

/// A child of the root.
pub fn marker(name: &str, at: [f32; 3]) -> Node {
    Node {
        id: id_of(name),
        name: name.into(),
        tag: String::new(),
        parent: Some(0),
        pose: Pose::from_translation(at.into()),
        visible: true,
        body: None,
        behaviour: None,
    }
}

pub fn body(name: &str, at: [f32; 3], kind: BodyKind, shape: Shape) -> Node {
    let body = Body { kind, ..kumpu_sim::default_body(shape) };
    Node { body: Some(body), ..marker(name, at) }
}

pub fn ball(name: &str, at: [f32; 3]) -> Node {
    body(name, at, BodyKind::Dynamic, BALL)
}

/// Its top is at `height`.
pub fn floor(height: f32) -> Node {
    let shape = Shape::Cuboid { half_extents: Vec3::new(50.0, 0.5, 50.0) };
    body("floor", [0.0, height - 0.5, 0.0], BodyKind::Static, shape)
}

pub fn scripted(node: Node, script: &str, props: &[(&str, Prop)]) -> Node {
    let props = props.iter().map(|(name, prop)| (name.to_string(), prop.clone())).collect();
    Node { behaviour: Some(Behaviour { script: script.into(), props }), ..node }
}

pub fn inside(parent: u32, node: Node) -> Node {
    Node { parent: Some(parent), ..node }
}

//! A level that a stranger baked, all the way into the physics.

use std::sync::Arc;

use kumpu_level::{
    Axis, Behaviour, Body, BodyKind, Collider, Combine, Groups, Joint, Level, Motor, Node, NodeId,
    Pose, Prop, Shape, Vec3,
};
use kumpu_sim::{Options, Sim, TickInput};

use crate::Target;
use crate::game::{self, assert_finite};

pub const LEVEL: Target = Target { name: "level", run, seeds };

const TICKS: usize = 8;
const RULES: &str = r#"
local kumpu = require("kumpu")
local rules = { state = { walker = kumpu.entity() } }
function rules.start(game)
  game.state.walker = game:spawn({ shape = "capsule", body = "character", position = vec(0, 1, 1) })
end
function rules.tick(game)
  game.state.walker:move(vec(0.1, -0.2, -0.2))
  game:raycast(vec(0, 9, 0), vec(0, -1, 0), 100)
end
return rules
"#;

fn run(input: &[u8]) -> bool {
    if Level::from_bytes(input).is_err() {
        return false;
    }
    let version = game::version(game::SETTINGS.as_bytes(), RULES, input).map(Arc::new);
    let Ok(mut sim) = version.and_then(|version| Sim::new(&version, &Options::default())) else {
        return false;
    };
    sim.start([0; 32]);
    for _ in 0..TICKS {
        sim.step(&TickInput::default());
        assert_finite(&sim.state().borrow());
    }
    sim.take_output().is_empty()
}

fn seeds() -> Vec<Vec<u8>> {
    let (begin, end, radius, half_height) = (Vec3::NEG_Y, Vec3::Y, 0.5, 0.5);
    let corners = vec![Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE];
    let heights = vec![0.0, 0.1, 0.5, 0.0, 0.2, 0.0];
    let shapes = [
        Shape::Ball { radius },
        Shape::Cylinder { half_height, radius },
        Shape::Cone { half_height, radius },
        Shape::Cuboid { half_extents: Vec3::ONE },
        Shape::Capsule { begin, end, radius },
        Shape::Segment { begin, end },
        Shape::Triangle { a: Vec3::X, b: begin, c: end },
        Shape::Mesh { vertices: corners.clone(), triangles: vec![[0, 1, 2], [1, 3, 2]] },
        Shape::Heightfield { rows: 2, columns: 3, heights, scale: Vec3::ONE },
        Shape::Hull { points: corners },
    ];
    shapes.map(|shape| with(shape).to_bytes()).into()
}

/// Two bodies of that shape, which are joined, and touch each other and a floor.
pub fn with(shape: Shape) -> Level {
    let floor = Shape::Cuboid { half_extents: Vec3::new(20.0, 0.5, 20.0) };
    let props = [("life".into(), Prop::Number(100.0))].into();
    let behaviour = Some(Behaviour { script: "scripts/spark.lua".into(), props });
    let nodes = vec![
        node(0, Vec3::ZERO, None),
        node(1, Vec3::NEG_Y, Some(body(BodyKind::Static, floor))),
        node(2, Vec3::ZERO, Some(body(BodyKind::Dynamic, shape.clone()))),
        Node { behaviour, ..node(3, Vec3::splat(0.4), Some(body(BodyKind::Dynamic, shape))) },
    ];
    let motor = Motor {
        target_position: 0.0,
        target_velocity: 1.0,
        stiffness: 1.0,
        damping: 1.0,
        max_force: 9.0,
    };
    let mut axes = [Axis::Locked; 6];
    axes[3] = Axis::Free { limits: Some([-1.0, 1.0]), motor: Some(motor) };
    let joint = Joint { bodies: [2, 3], frames: [Pose::IDENTITY; 2], axes, contacts: true };
    Level { gravity: Vec3::new(0.0, -9.81, 0.0), nodes, joints: vec![joint] }
}

fn node(id: u64, at: Vec3, body: Option<Body>) -> Node {
    Node {
        id: NodeId(id),
        name: id.to_string(),
        tag: String::new(),
        parent: (id > 0).then_some(0),
        pose: Pose::from_translation(at),
        visible: true,
        body,
        behaviour: None,
    }
}

fn body(kind: BodyKind, shape: Shape) -> Body {
    let all = Groups { layers: 1, hits: 1 };
    let collider = Collider {
        shape,
        pose: Pose::IDENTITY,
        density: 1.0,
        friction: 0.5,
        restitution: 0.5,
        friction_rule: Combine::Average,
        restitution_rule: Combine::Max,
        sensor: false,
        collision_groups: all,
        solver_groups: all,
    };
    Body {
        kind,
        extra_mass: 1.0,
        velocity: Vec3::X,
        angular_velocity: Vec3::Z,
        damping: 0.1,
        angular_damping: 0.1,
        gravity_scale: 1.0,
        lock_position: [false; 3],
        lock_rotation: [false; 3],
        fast: true,
        can_sleep: true,
        dominance: 0,
        colliders: vec![collider],
    }
}

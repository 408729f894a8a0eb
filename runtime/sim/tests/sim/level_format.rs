//! Levels are stored in packs and replays, so those of every released format must still open.

use kumpu_level::{
    Axis, BodyKind, Combine, Groups, Joint, Level, Motor, Pose, Prop, Quat, Shape, Vec3,
};

use crate::levels::{body, id_of, inside, level, marker, scripted};

/// It has every kind of body, shape, prop and axis, and no two fields of a type alike.
fn sample() -> Level {
    let (a, b, c) = (Vec3::X, Vec3::Y * 2.0, Vec3::Z * 3.0);
    let shapes = [
        Shape::Ball { radius: 0.5 },
        Shape::Cylinder { half_height: 1.0, radius: 0.25 },
        Shape::Cone { half_height: 2.0, radius: 0.75 },
        Shape::Cuboid { half_extents: a + b + c },
        Shape::Capsule { begin: a, end: b, radius: 0.125 },
        Shape::Segment { begin: b, end: c },
        Shape::Triangle { a, b, c },
        Shape::Mesh { vertices: vec![a, b, c], triangles: vec![[0, 2, 1]] },
        Shape::Heightfield { rows: 2, columns: 3, heights: vec![0.5; 6], scale: a + b + c },
        Shape::Hull { points: vec![Vec3::ZERO, a, b, c] },
    ];
    let kinds = [BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic, BodyKind::Character];
    let rules = [Combine::Average, Combine::Min, Combine::Multiply, Combine::Max];
    let turned = Pose::from_parts(c, Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    let bodies = shapes.into_iter().enumerate().map(|(at, shape)| {
        let mut node = body(&format!("body {at}"), [at as f32, 1.0, 2.0], kinds[at % 4], shape);
        let it = node.body.as_mut().unwrap();
        (it.extra_mass, it.damping, it.angular_damping, it.gravity_scale) = (1.0, 2.0, 3.0, 4.0);
        (it.velocity, it.angular_velocity, it.dominance) = (a, b, -5);
        (it.lock_position[0], it.lock_rotation[1], it.fast, it.can_sleep) =
            (true, true, true, false);
        let it = &mut it.colliders[0];
        (it.pose, it.density, it.friction, it.restitution) = (turned, 6.0, 7.0, 8.0);
        (it.friction_rule, it.restitution_rule) = (rules[at % 4], rules[(at + 1) % 4]);
        (it.sensor, it.solver_groups) = (at == 3, Groups { layers: 9, hits: 10 });
        node
    });
    let props = [
        ("open", Prop::Boolean(true)),
        ("speed", Prop::Number(0.1)),
        ("sign", Prop::Text("Äijä 王".into())),
        ("way", Prop::Vector(c)),
        ("target", Prop::Node(id_of("body 1"))),
    ];
    let mut door = inside(1, scripted(marker("door", [3.0; 3]), "scripts/door.lua", &props));
    (door.tag, door.visible) = ("exit".into(), false);

    let motor = Motor {
        target_position: 1.0,
        target_velocity: 2.0,
        stiffness: 3.0,
        damping: 4.0,
        max_force: 5.0,
    };
    let mut axes = [Axis::Locked; 6];
    axes[1] = Axis::Free { limits: None, motor: None };
    axes[4] = Axis::Free { limits: Some([-1.0, 2.0]), motor: Some(motor) };
    let joint = Joint { bodies: [1, 2], frames: [turned, Pose::IDENTITY], axes, contacts: true };
    Level { joints: vec![joint], ..level(bodies.chain([door])) }
}

#[test]
fn a_level_of_format_1_opens() {
    assert_eq!(Level::from_bytes(include_bytes!("format-1.level")), Ok(sample()));
}

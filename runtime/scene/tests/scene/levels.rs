use fyrox::scene::collider::{ColliderShape, GeometrySource};
use fyrox::scene::rigidbody::RigidBodyType;
use kumpu_level::{
    Axis, Behaviour, Collider, Joint, Level, Node, NodeId, Pose, Prop, Quat, Shape, Vec3,
};
use proptest::prelude::*;

use crate::fixture::*;
use crate::strangers::{damage, seeded};

fn level() -> Level {
    let mut scene = empty();
    let source = GeometrySource(mesh(&mut scene, at("mesh", [0.0; 3]), cube(1.0)));
    body(
        &mut scene,
        at("rock", [0.0; 3]),
        RigidBodyType::Static,
        ColliderShape::trimesh(vec![source]),
    );
    Game::with(&mut scene).level(MAIN)
}

fn collider(level: &mut Level) -> &mut Collider {
    &mut level.nodes[1].body.as_mut().unwrap().colliders[0]
}

#[test]
fn a_level_that_would_harm_the_physics_is_refused() {
    type Spoil = fn(&mut Level);
    let cases: [(Spoil, &str); 10] = [
        (|level| level.nodes.clear(), "needs a root"),
        (|level| level.gravity.y = f32::NAN, "gravity must be"),
        (|level| level.nodes[1].parent = Some(1), "parent must come before"),
        (|level| level.nodes[1].id = level.nodes[0].id, "same id"),
        (|level| level.nodes[1].pose.rotation = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0), "unit"),
        (|level| collider(level).density = -1.0, "density must be"),
        (|level| collider(level).shape = Shape::Ball { radius: 1e30 }, "size must be"),
        (
            |level| collider(level).shape = Shape::Hull { points: vec![Vec3::X, Vec3::Y, Vec3::Z] },
            "flat",
        ),
        (
            |level| {
                collider(level).shape = Shape::Mesh { vertices: vec![], triangles: vec![[0, 1, 2]] }
            },
            "does not have",
        ),
        (
            |level| {
                let heights = vec![0.0; 4];
                collider(level).shape =
                    Shape::Heightfield { rows: 9, columns: 9, heights, scale: Vec3::ONE }
            },
            "not whole",
        ),
    ];
    let good = level();
    for (spoil, expected) in cases {
        let mut level = good.clone();
        spoil(&mut level);
        let error = Level::from_bytes(&level.to_bytes()).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_level_holds_only_so_much_of_each_thing() {
    type Fill = fn(&mut Level, usize);
    let cases: [(usize, &str, Fill); 7] = [
        (100_000, "nodes", |level, count| {
            let marker = |id| Node { id: NodeId(id), body: None, ..level.nodes[1].clone() };
            let markers: Vec<_> = (2..count as u64).map(marker).collect();
            level.nodes.extend(markers);
        }),
        (100_000, "colliders", |level, count| {
            let ball = Collider { shape: Shape::Ball { radius: 1.0 }, ..collider(level).clone() };
            level.nodes[1].body.as_mut().unwrap().colliders = vec![ball; count];
        }),
        (20_000, "joints", |level, count| {
            level.nodes.push(Node { id: NodeId(1), ..level.nodes[1].clone() });
            let (frames, axes) = ([Pose::IDENTITY; 2], [Axis::Locked; 6]);
            level.joints = vec![Joint { bodies: [1, 2], frames, axes, contacts: true }; count];
        }),
        (2_000_000, "triangles", |level, count| {
            let (vertices, triangles) = (Vec3::AXES.into(), vec![[0, 1, 2]; count]);
            collider(level).shape = Shape::Mesh { vertices, triangles };
        }),
        (4096, "points in a convex collider", |level, count| {
            let points = Vec3::AXES.into_iter().chain([Vec3::ZERO]).cycle().take(count).collect();
            collider(level).shape = Shape::Hull { points };
        }),
        (256, "props", |level, count| {
            let props = (0..count).map(|name| (name.to_string(), Prop::Boolean(true))).collect();
            level.nodes[1].behaviour = Some(Behaviour { script: String::new(), props });
        }),
        (4096, "bytes in its tag", |level, count| level.nodes[1].tag = "x".repeat(count)),
    ];
    let good = level();
    for (limit, words, fill) in cases {
        let [under, over, flood] = [limit, limit + 1, 10 * limit].map(|count| {
            let mut level = good.clone();
            fill(&mut level, count);
            level.check().err()
        });
        assert_eq!(under, None);
        assert!([over, flood].iter().all(|why| why.as_ref().unwrap().contains(words)), "{words}");
    }
    let huge = Level::from_bytes(&vec![0; (64 << 20) + 1]);
    assert!(huge.unwrap_err().contains("the limit is 67108864"));
}

#[test]
fn a_level_of_another_format_says_so() {
    let mut bytes = level().to_bytes();
    bytes[4] += 1;
    assert!(Level::from_bytes(&bytes).unwrap_err().contains("Pack the game again"));
}

#[test]
fn a_damaged_level_is_refused_or_reads_back_the_same() {
    let bytes = level().to_bytes();
    proptest!(seeded(500), |(bytes in damage(bytes))| {
        if let Ok(level) = Level::from_bytes(&bytes) {
            prop_assert_eq!(Level::from_bytes(&level.to_bytes()), Ok(level));
        }
    });
}

//! A scene must come to rest in a match where it would under Fyrox's own physics.

use std::sync::Arc;

use fyrox::core::algebra::{Matrix4, Vector2, Vector3};
use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::collider::{ColliderShape, ConvexPolyhedronShape, GeometrySource};
use fyrox::scene::joint::{
    BallJoint, FixedJoint, JointBuilder, JointParams, PrismaticJoint, RevoluteJoint,
};
use fyrox::scene::mesh::surface::SurfaceData;
use fyrox::scene::rigidbody::RigidBodyType::{Dynamic, Static};
use fyrox::scene::terrain::TerrainBuilder;
use fyrox::scene::{Scene, node::Node};
use kumpu_level::Vec3;
use kumpu_pack::Version;
use kumpu_scene::Baker;
use kumpu_sim::{Options, Sim, TickInput};

use crate::fixture::*;

const TICKS: u32 = 1500;
const TOLERANCE: f32 = 0.01;
const DROPPED: &str = "dropped";

/// Compares a point of the dropped body that is off its centre, so that its rotation counts too.
/// Gives where the body came to rest.
#[track_caller]
fn assert_agrees(case: &str, scene: &mut Scene, point: [f32; 3]) -> Vec3 {
    // Fyrox has an older rapier, which differs in how a hard landing goes and when a body sleeps.
    let dropped = find(scene, DROPPED);
    let dropped = scene.graph[dropped].as_rigid_body_mut();
    dropped.set_lin_damping(8.0);
    dropped.set_can_sleep(false);
    let mut game = Game::with(scene);
    assert_eq!(kumpu_scene::problems(&game.files), [], "{case}");

    let mut theirs = game.open(MAIN);
    theirs.graph.update_hierarchical_data();
    let dropped = find(&theirs, DROPPED);
    (0..TICKS).for_each(|_| theirs.update(Vector2::repeat(100.0), 1.0 / 60.0, Default::default()));
    let theirs = theirs.graph[dropped].global_transform().transform_point(&point.into());

    let files = game.files.iter().map(|(path, file)| (path.clone(), file.bytes.to_vec()));
    let manifest = format!("name = 'Drop'\nscene = '{MAIN}'");
    let rest = [("game.toml", &*manifest), ("scripts/rules.lua", "return {}")];
    let files = files.chain(rest.map(|(path, text)| (path.into(), text.into())));
    let version = Arc::new(Version::from_sources(files, &mut Baker::default()).unwrap());
    let mut sim = Sim::new(&version, &Options::default()).unwrap();
    sim.start([0; 32]);
    (0..TICKS).for_each(|_| sim.step(&TickInput::default()));
    let state = sim.state().borrow();
    let ours = state.entities.iter().find(|entity| &*entity.traits.name == DROPPED).unwrap().motion;

    let apart = (ours.position + ours.rotation * Vec3::from(point))
        .distance(Vec3::from(<[f32; 3]>::from(theirs)));
    assert!(apart < TOLERANCE, "{case}: {apart} m apart, with Fyrox at {theirs} and {ours:?}");
    ours.position
}

/// Hangs `child` under two parents that are each moved and turned.
fn nest(scene: &mut Scene, child: Handle<Node>) {
    let inner =
        pivot(scene, turned("inner", [0.2, -0.1, 0.3], [0.1, -0.7, 0.05]).with_child(child));
    pivot(scene, turned("outer", [-0.3, 0.2, 0.1], [-0.05, 0.4, 0.1]).with_child(inner));
}

/// A body whose one collider is moved and turned within it.
fn shaped(scene: &mut Scene, name: &str, height: f32, make: MakeShape) -> Handle<Node> {
    let kind = if name == DROPPED { Dynamic } else { Static };
    let base = turned(name, [0.0, height, 0.0], [0.05, 0.3, -0.1]);
    let body = body(scene, base, kind, ColliderShape::ball(1.0));
    let collider = scene.graph[body].children()[0];
    scene.graph[collider].set_position_xyz(0.1, 0.05, -0.1);
    scene.graph[collider].set_rotation_angles(0.05, 0.5, 0.0);
    let shape = make(scene, collider);
    scene.graph[collider].as_collider_mut().set_shape(shape);
    nest(scene, body);
    body
}

type MakeShape = fn(&mut Scene, Handle<Node>) -> ColliderShape;

fn source(scene: &mut Scene, collider: Handle<Node>, data: SurfaceData) -> GeometrySource {
    let mesh = mesh(scene, turned("mesh", [0.1, 0.0, 0.2], [0.0, 0.2, 0.0]), data);
    scene.graph[mesh].set_scale_xyz(2.0, 0.8, 1.5);
    scene.graph.link_nodes(mesh, collider);
    GeometrySource(mesh)
}

fn terrain(scene: &mut Scene, collider: Handle<Node>, with_hole: bool) -> ColliderShape {
    let terrain = TerrainBuilder::new(at("terrain", [0.0; 3]))
        .with_chunk_size(Vector2::new(4.0, 3.0))
        .with_width_chunks(-1..1)
        .with_length_chunks(-1..1)
        .with_height_map_size(Vector2::new(11, 7))
        .with_block_size(Vector2::new(5, 5))
        .build(&mut scene.graph);
    scene.graph[terrain]
        .for_each_height_map_pixel(|height, at| *height = 0.2 * at.x - 0.04 * at.y * at.y);
    if with_hole {
        scene.graph[terrain].set_holes_enabled(true);
        for chunk in scene.graph[terrain].chunks_ref().iter().filter(|c| c.grid_position().x == 0) {
            chunk.hole_mask().unwrap().data_ref().modify().data_mut().fill(0);
        }
    }
    scene.graph.link_nodes(terrain, collider);
    ColliderShape::heightfield(GeometrySource(terrain.to_base()))
}

const SOLIDS: [(&str, MakeShape); 6] = [
    ("ball", |_, _| ColliderShape::ball(0.7)),
    ("cylinder", |_, _| ColliderShape::cylinder(0.3, 0.9)),
    ("cone", |_, _| ColliderShape::cone(0.4, 0.9)),
    ("cuboid", |_, _| ColliderShape::cuboid(0.9, 0.3, 0.6)),
    ("capsule", |_, _| ColliderShape::capsule(-Vector3::x(), Vector3::new(0.5, 0.2, 0.1), 0.4)),
    ("polyhedron", |scene, collider| {
        let geometry_source = source(scene, collider, cube(1.0));
        ColliderShape::Polyhedron(ConvexPolyhedronShape { geometry_source })
    }),
];

const SURFACES: [(&str, MakeShape); 4] = [
    ("segment", |_, _| ColliderShape::segment(-Vector3::x(), Vector3::new(1.0, 0.6, 0.2))),
    ("triangle", |_, _| {
        ColliderShape::triangle(-Vector3::x(), Vector3::new(1.0, 0.4, 0.0), Vector3::z())
    }),
    ("trimesh", |scene, collider| {
        let cone = SurfaceData::make_cone(6, 0.7, 0.6, &Matrix4::identity());
        ColliderShape::trimesh(vec![source(scene, collider, cone)])
    }),
    ("heightfield", |scene, collider| terrain(scene, collider, false)),
];

/// It neither turns nor slides, so it stays where it lands.
fn tile(scene: &mut Scene, position: [f32; 3], half: f32) {
    let tile = body(scene, at(DROPPED, position), Dynamic, ColliderShape::cuboid(half, 0.3, half));
    scene.graph[tile].as_rigid_body_mut().lock_rotations(true);
    let collider = scene.graph[tile].children()[0];
    scene.graph[collider].as_collider_mut().set_friction(4.0);
}

fn floor(scene: &mut Scene, height: f32) {
    body(
        scene,
        at("floor", [0.0, height - 1.0, 0.0]),
        Static,
        ColliderShape::cuboid(20.0, 1.0, 20.0),
    );
}

#[test]
fn a_lid_rests_on_every_shape_at_the_same_height() {
    for (name, make) in SOLIDS.into_iter().chain(SURFACES) {
        let mut scene = empty();
        shaped(&mut scene, "ground", 0.0, make);
        tile(&mut scene, [0.0, 2.2, 0.0], 2.0);
        let rest = assert_agrees(name, &mut scene, [0.0; 3]);
        assert!((0.0..2.1).contains(&rest.y), "{name} did not hold the lid: {rest}");
    }
}

#[test]
fn every_solid_falls_and_settles_in_the_same_place() {
    for (name, make) in SOLIDS {
        let mut scene = empty();
        floor(&mut scene, 0.0);
        let solid = shaped(&mut scene, DROPPED, 1.0, make);
        // In Fyrox a capsule on its side creeps on for ever, so it has no place of rest.
        scene.graph[solid].as_rigid_body_mut().lock_rotations(name == "capsule");
        let rest = assert_agrees(name, &mut scene, [0.3, 0.3, 0.3]);
        assert!((0.0..0.9).contains(&rest.y), "{name} is not on the floor: {rest}");
    }
}

#[test]
fn a_terrain_slopes_the_same_way_and_has_the_same_holes() {
    let mut fell_through = 0;
    let with_hole: MakeShape = |scene, collider| terrain(scene, collider, true);
    for make in [SURFACES[3].1, with_hole] {
        for [x, z] in [[-2.0, 1.2], [1.8, -1.0], [-1.5, -0.6]] {
            let mut scene = empty();
            floor(&mut scene, -3.0);
            shaped(&mut scene, "ground", 0.0, make);
            tile(&mut scene, [x, 1.6, z], 0.2);
            fell_through += u32::from(assert_agrees("terrain", &mut scene, [0.0; 3]).y < -2.0);
        }
    }
    assert_eq!(fell_through, 1);
}

#[test]
fn a_weight_hangs_from_every_joint_in_the_same_place() {
    let cone = BallJoint {
        x_limits_enabled: true,
        x_limits_angles: -0.3..0.3,
        y_limits_enabled: true,
        y_limits_angles: -0.1..0.1,
        z_limits_enabled: true,
        z_limits_angles: -0.2..0.2,
    };
    let hinge = |limits_enabled| RevoluteJoint { limits_enabled, limits: -0.3..0.5 };
    let mut places: Vec<Vec3> = Vec::new();
    for params in [
        JointParams::FixedJoint(FixedJoint),
        JointParams::BallJoint(cone),
        JointParams::RevoluteJoint(hinge(false)),
        JointParams::RevoluteJoint(hinge(true)),
        JointParams::PrismaticJoint(PrismaticJoint { limits_enabled: true, limits: -0.8..0.4 }),
    ] {
        let mut scene = empty();
        let hook = shaped(&mut scene, "hook", 3.0, SOLIDS[3].1);
        let weight = shaped(&mut scene, DROPPED, 0.0, SOLIDS[3].1);
        let joint = JointBuilder::new(turned("joint", [0.5, 0.5, -1.5], [0.2, 0.1, 0.5]))
            .with_params(params.clone())
            .with_body1(hook.to_variant())
            .with_body2(weight.to_variant())
            .build(&mut scene.graph);
        nest(&mut scene, joint.to_base());
        let rest = assert_agrees(&format!("{params:?}"), &mut scene, [0.3, 0.3, 0.3]);
        assert!(
            places.iter().all(|other| other.distance(rest) > 0.1),
            "{params:?} is like another"
        );
        places.push(rest);
    }
}

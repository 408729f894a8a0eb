use std::f32::consts::FRAC_PI_2;

use fyrox::graph::SceneGraph;
use fyrox::scene::base::{Property, PropertyValue};
use fyrox::scene::collider::{ColliderShape, ConvexPolyhedronShape, GeometrySource};
use fyrox::scene::mesh::{Mesh, surface::SurfaceData};
use fyrox::scene::{Scene, rigidbody::RigidBodyType};
use kumpu_level::{NodeId, Shape, Vec3};
use kumpu_pack::Bake;
use kumpu_scene::{Baker, LOCK_POSITION};

use crate::fixture::*;

#[test]
fn bodies_tags_and_markers_become_entities_and_decoration_does_not() {
    let mut scene = empty();
    let wall = wall(&mut scene, at("wall", [0.0, 0.0, 2.0]));
    let flower = mesh(&mut scene, at("flower", [0.0; 3]), cube(1.0));
    let spot = pivot(&mut scene, at("spot", [0.0; 3]));
    scene.graph.link_nodes(spot, wall);
    let group = turned("group", [1.0, 0.0, 0.0], [0.0, FRAC_PI_2, 0.0]);
    pivot(&mut scene, group.with_child(wall).with_child(flower));
    mesh(
        &mut scene,
        at("zone", [0.0; 3]).with_tag("zone".into()).with_visibility(false),
        cube(1.0),
    );
    pivot(&mut scene, at("off", [0.0; 3]).with_enabled(false));

    let level = Game::with(&mut scene).level(MAIN);
    let found: Vec<_> = level.nodes.iter().map(|n| (&*n.name, n.parent, n.visible)).collect();
    let expected = [
        ("SceneRoot", None, true),
        ("wall", Some(0), true),
        ("spot", Some(1), true),
        ("zone", Some(0), false),
    ];
    assert_eq!(found, expected);
    assert_eq!(level.nodes[0].id, NodeId::ROOT);
    assert!(node(&level, "wall").pose.translation.abs_diff_eq(Vec3::new(3.0, 0.0, 0.0), 1e-5));
}

#[test]
fn a_lone_body_is_the_root_and_can_be_locked_along_one_axis() {
    let mut scene = empty();
    let ball =
        body(&mut scene, at("ball", [0.0; 3]), RigidBodyType::Dynamic, ColliderShape::ball(0.5));
    let lock = Property { name: LOCK_POSITION.into(), value: PropertyValue::String("y".into()) };
    scene.graph[ball].set_properties(vec![lock]);

    let level = Game::with(&mut scene).level(MAIN);
    assert_eq!(level.nodes.len(), 1);
    assert_eq!(level.nodes[0].body.as_ref().unwrap().lock_position, [false, true, false]);
}

fn two_instances(game: &mut Game) -> Scene {
    let mut prefab = empty();
    wall(&mut prefab, at("wall", [0.0; 3]));
    game.save("scenes/wall.rgs", &mut prefab);
    let mut scene = empty();
    for x in [1.0, 2.0] {
        let instance = game.instance("scenes/wall.rgs", &mut scene);
        scene.graph[instance].set_position_xyz(x, 0.0, 0.0);
    }
    game.save(MAIN, &mut scene);
    scene
}

#[test]
fn text_and_binary_scenes_bake_to_the_same_bytes_in_any_baker() {
    let mut game = Game::new();
    let mut scene = two_instances(&mut game);
    let from_text = game.bake().unwrap();
    game.write(MAIN, visit(&mut scene).save_binary_to_vec().unwrap());
    assert_eq!(Baker::default().bake(&game.files).unwrap(), from_text);
}

#[test]
fn an_edited_prefab_reaches_its_instances_and_ids_outlast_edits() {
    let mut game = Game::new();
    two_instances(&mut game);
    let before = game.level(MAIN);

    let mut prefab = game.open("scenes/wall.rgs");
    let wall = find(&prefab, "wall");
    prefab.graph[wall].set_position_xyz(0.0, 5.0, 0.0);
    pivot(&mut prefab, at("added", [0.0; 3]));
    game.save("scenes/wall.rgs", &mut prefab);
    let grown = game.level(MAIN);
    assert_eq!(grown.nodes.len(), 5);
    let second = grown.nodes.iter().find(|node| node.id == before.nodes[2].id).unwrap();
    assert_eq!(second.pose.translation, Vec3::new(2.0, 5.0, 0.0));

    let mut scene = game.open(MAIN);
    scene.graph.remove_node(scene.graph[scene.graph.get_root()].children()[0]);
    game.save(MAIN, &mut scene);
    assert_eq!(game.level(MAIN).nodes[1..], grown.nodes[3..]);
}

#[test]
fn a_missing_prefab_stops_the_bake_until_it_is_back() {
    let mut game = Game::new();
    two_instances(&mut game);
    let good = game.bake().unwrap();
    let prefab = game.files.remove("scenes/wall.rgs").unwrap();
    let problem = game.bake().unwrap_err();
    assert!(problem.file == MAIN && problem.message.contains("missing"), "{problem}");
    game.files.insert("scenes/wall.rgs".into(), prefab);
    assert_eq!(game.bake().unwrap(), good);
}

fn polyhedron(data: SurfaceData) -> Scene {
    let mut scene = empty();
    let geometry_source = GeometrySource(mesh(&mut scene, at("mesh", [0.0; 3]), data));
    let shape = ColliderShape::Polyhedron(ConvexPolyhedronShape { geometry_source });
    body(&mut scene, at("rock", [0.0; 3]), RigidBodyType::Static, shape);
    scene
}

fn hulls(game: &mut Game, path: &str) -> Vec<Vec<Vec3>> {
    let level = game.level(path);
    let colliders = &node(&level, "rock").body.as_ref().unwrap().colliders;
    let points = |shape: &Shape| match shape {
        Shape::Hull { points } => points.clone(),
        other => panic!("{other:?}"),
    };
    colliders.iter().map(|collider| points(&collider.shape)).collect()
}

#[test]
fn a_copied_scene_keeps_its_own_mesh_though_the_mesh_has_the_same_id() {
    let mut scene = polyhedron(cube(1.0));
    let mut game = Game::with(&mut scene);
    *scene.graph[find(&scene, "mesh")].as_mesh().surfaces()[0].data().data_ref() = cube(4.0);
    game.save("scenes/copy.rgs", &mut scene);
    assert_eq!(hulls(&mut game, MAIN)[0][0].abs(), Vec3::splat(0.5));
    assert_eq!(hulls(&mut game, "scenes/copy.rgs")[0][0].abs(), Vec3::splat(2.0));
}

#[test]
fn a_hollow_polyhedron_is_cut_into_pieces_that_leave_the_hole() {
    let ring = SurfaceData::make_torus(2.0, 0.5, 12, 6, &fyrox::core::algebra::Matrix4::identity());
    let pieces = hulls(&mut Game::with(&mut polyhedron(ring)), MAIN);
    assert!(pieces.len() >= 3);
    for points in pieces {
        assert!((points.iter().sum::<Vec3>() / points.len() as f32).length() > 1.0);
    }
}

#[test]
fn a_value_past_a_limit_stops_the_bake_and_names_the_node() {
    let mut scene = empty();
    wall(&mut scene, at("far wall", [1e9, 0.0, 0.0]));
    let problem = Game::with(&mut scene).bake().unwrap_err().to_string();
    assert!(problem.starts_with("scenes/main.rgs: node 'far wall': a position must"), "{problem}");
}

#[test]
fn hundreds_of_nodes_all_find_the_mesh_that_one_of_them_holds() {
    let mut scene = empty();
    let first = mesh(&mut scene, at("first", [0.0; 3]), cube(1.0));
    for x in 0..600 {
        let mut copy = scene.graph[first].clone_box();
        copy.set_position_xyz(x as f32, 0.0, 0.0);
        scene.graph.add_node(copy);
    }
    let scene = Game::with(&mut scene).open(MAIN);
    let meshes = scene.graph.linear_iter().filter_map(|node| node.cast::<Mesh>());
    let triangles = meshes.map(|mesh| mesh.surfaces()[0].data().data_ref().geometry_buffer.len());
    assert_eq!(triangles.collect::<Vec<_>>(), [12; 601]);
}

use std::sync::Arc;

use base64::prelude::*;
use fyrox::core::color::Color as Rgba;
use fyrox::core::visitor::Visitor;
use fyrox::scene::Scene;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::light::directional::DirectionalLight;
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{CUBE, SurfaceBuilder};
use fyrox::scene::pivot::PivotBuilder;
use fyrox::scene::transform::TransformBuilder;
use kumpu_frame::*;
use kumpu_level::Level;
use kumpu_pack::Version;
use serde_json::json;

use crate::files::game;
use crate::world::{RED, Viewer, at, color, instance};

/// A triangle called `name`. In one second its clip `up` lifts it to 2, and `down` holds it at -2.
pub fn gltf(name: &str) -> Vec<u8> {
    let (corners, times) = ([0., 0., 0., 1., 0., 0., 0., 1., 0.], [0., 1.]);
    let (up, down) = ([0., 0., 0., 0., 2., 0.], [0., -2., 0., 0., -2., 0.]);
    let numbers: Vec<f32> = [&corners[..], &times, &up, &down, &[0.]].concat();
    let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let accessor = |first: usize, count: usize, kind: &str, min: &[f32], max: &[f32]| json!({ "bufferView": 0, "byteOffset": first * 4, "componentType": 5126, "count": count, "type": kind, "min": min, "max": max });
    let clip = |name: &str, output: usize| {
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
        json!({ "name": name, "samplers": [{ "input": 1, "output": output }], "channels": [channel] })
    };
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&bytes));
    let file = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": name, "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{}],
        "animations": [clip("up", 2), clip("down", 3)],
        "buffers": [{ "byteLength": bytes.len(), "uri": uri }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": [
            accessor(0, 3, "VEC3", &[0.; 3], &[1., 1., 0.]),
            accessor(9, 2, "SCALAR", &[0.], &[1.]),
            accessor(11, 2, "VEC3", &[0.; 3], &up[3..]),
            accessor(17, 2, "VEC3", &down[3..], &down[3..]),
        ],
    });
    file.to_string().into_bytes()
}

/// A scene with a node called `spot`, and beside that a cube with no shadow and a hidden one.
fn scene(ambient: Rgba) -> Vec<u8> {
    let mut scene = Scene::new();
    scene.rendering_options.ambient_lighting_color = ambient;
    let mut cube = |x: f32, visible| {
        let place = TransformBuilder::new().with_local_position([x, 0.0, 0.0].into()).build();
        let base = BaseBuilder::new().with_local_transform(place).with_visibility(visible);
        let surfaces = vec![SurfaceBuilder::new(CUBE.resource()).build()];
        MeshBuilder::new(base.with_cast_shadows(false))
            .with_surfaces(surfaces)
            .build(&mut scene.graph)
    };
    let spot = BaseBuilder::new().with_child(cube(2.0, true)).with_child(cube(3.0, false));
    PivotBuilder::new(spot.with_name("spot").with_tag("spot".into())).build(&mut scene.graph);
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).unwrap();
    visitor.save_binary_to_vec().unwrap()
}

fn two_models(first: &[u8]) -> Arc<Version> {
    game(&[("assets/a.gltf", first), ("assets/b.gltf", &gltf("other"))])
}

fn models() -> Viewer {
    let file = |key, path: &str| instance(key, Model::File(path.into()));
    Viewer::new(two_models(&gltf("old")), [file(1, "assets/a.gltf"), file(2, "assets/b.gltf")])
}

fn play(viewer: &mut Viewer, name: &str, looped: bool) {
    let animation = Animation { name: name.into(), speed: 1.0, looped };
    viewer.change(|world| world.instances[0].animation = Some(animation));
}

/// Lets some twentieths of a second pass, and gives the height of the first model in centimetres.
fn height_after(viewer: &mut Viewer, steps: u32) -> i32 {
    (0..steps).for_each(|_| viewer.advance(0.05));
    (viewer.mesh(1).global_position().y * 100.0).round() as i32
}

#[test]
fn a_new_version_reloads_the_edited_model_and_no_other() {
    let mut viewer = models();
    viewer.change(|world| world.instances[0].color = Some(RED));
    let (untouched, nodes) = (viewer.scenery.node(2), viewer.node_count());
    viewer.change(|world| world.files = two_models(&gltf("new")));
    assert_eq!(viewer.mesh(1).name(), "new");
    assert_eq!((viewer.scenery.node(2), viewer.node_count()), (untouched, nodes));
    assert_eq!(
        color(viewer.mesh(1).surfaces()[0].material()),
        Some(Rgba::RED),
        "it keeps its tint"
    );
    assert_eq!(viewer.problems(), [""; 0]);
}

#[test]
fn a_broken_save_is_one_problem_and_the_old_model_stays_until_a_good_one() {
    let mut viewer = models();
    viewer.change(|world| world.files = two_models(b"{ half a file"));
    viewer.advance(0.1);
    let [problem] = &viewer.problems()[..] else { panic!("not one problem") };
    assert!(problem.starts_with("assets/a.gltf: "), "{problem}");
    assert_eq!(viewer.mesh(1).name(), "old");
    viewer.change(|world| world.files = two_models(&gltf("mended")));
    assert_eq!(viewer.mesh(1).name(), "mended");
}

#[test]
fn a_missing_model_is_a_problem_and_appears_when_its_file_does() {
    let mut viewer = Viewer::new(game(&[]), [instance(1, Model::File("assets/a.gltf".into()))]);
    assert!(viewer.problems()[0].contains("there is no file 'assets/a.gltf'"));
    assert_eq!(viewer.scenery.node(1), None);
    viewer.change(|world| world.files = two_models(&gltf("late")));
    assert_eq!(viewer.mesh(1).name(), "late");
}

#[test]
fn a_model_is_still_until_a_clip_is_named_and_then_loops_or_stops_at_its_end() {
    let mut viewer = models();
    assert_eq!(height_after(&mut viewer, 10), 0);
    play(&mut viewer, "up", true);
    assert_eq!(height_after(&mut viewer, 10), 100);
    assert_eq!(height_after(&mut viewer, 15), 50);
    play(&mut viewer, "up", false);
    assert_eq!(height_after(&mut viewer, 30), 200);
    assert_eq!(viewer.mesh(2).global_position().y, 0.0);
}

#[test]
fn a_change_of_clip_is_blended_even_in_the_middle_of_a_blend() {
    let mut viewer = models();
    play(&mut viewer, "down", true);
    assert_eq!(height_after(&mut viewer, 2), -100);
    viewer.change(|world| world.instances[0].animation = None);
    assert_eq!([0, 2, 2].map(|steps| height_after(&mut viewer, steps)), [-100, -50, 0]);
}

#[test]
fn a_wrong_clip_name_is_told_with_the_right_ones() {
    let mut viewer = models();
    play(&mut viewer, "run", true);
    let problem = "assets/a.gltf: there is no animation 'run' in this model. It has: up, down.";
    assert_eq!(viewer.problems(), [problem]);
}

#[test]
fn a_scene_brings_its_own_light_in_place_of_the_sun_and_follows_an_edit() {
    let files = |ambient| game(&[("scenes/a.rgs", &scene(ambient))]);
    let has_sun = |viewer: &Viewer| {
        let mut nodes = viewer.scenery.scene().graph.linear_iter();
        nodes.any(|node| node.cast::<DirectionalLight>().is_some() && node.global_visibility())
    };
    let mut viewer = Viewer::new(files(Rgba::RED), []);
    assert!(has_sun(&viewer));
    viewer.change(|world| world.scene = Some("scenes/a.rgs".into()));
    assert!(!has_sun(&viewer));
    assert_eq!(viewer.scenery.scene().rendering_options.ambient_lighting_color, Rgba::RED);
    viewer.change(|world| world.files = files(Rgba::BLUE));
    assert_eq!(viewer.scenery.scene().rendering_options.ambient_lighting_color, Rgba::BLUE);

    assert!(viewer.scenery.scene().skybox_ref().is_some());
    viewer.change(|world| world.sky = Some(RED));
    assert!(viewer.scenery.scene().skybox_ref().is_none());
}

#[test]
fn a_node_of_a_level_stands_where_its_instance_does() {
    let files = game(&[("scenes/a.rgs", &scene(Rgba::RED))]);
    let level = Level::from_bytes(&files.level("scenes/a.rgs").unwrap().bytes).unwrap();
    let node = level.nodes.iter().find(|node| node.name == "spot").unwrap().id;
    let spot = instance(1, Model::Node { scene: "scenes/a.rgs".into(), node });
    let mut viewer = Viewer::new(files, [at(7.0, spot)]);
    assert_eq!(viewer.drawn(), [(9.0, None)]);
    assert!(viewer.bundles("DirectionalShadow").is_empty());
    play(&mut viewer, "run", true);
    assert!(viewer.problems()[0].ends_with("It has: none."));
}

#[test]
fn the_first_copy_of_a_model_with_nodes_stands_where_its_instance_does() {
    let copy = |key| at(7.0, instance(key, Model::File("assets/a.gltf".into())));
    let viewer = Viewer::new(game(&[("assets/a.gltf", &gltf("a"))]), [0, 1].map(copy));
    let places = [0, 1].map(|key| viewer.nodes(key).next().unwrap().global_position().x);
    assert_eq!(places, [7.0; 2]);
}

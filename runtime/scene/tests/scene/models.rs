use base64::{Engine, engine::general_purpose::STANDARD};
use fyrox::scene::Scene;
use kumpu_vet::limits::MODEL_KEYS;

use crate::extremes::show;
use crate::fixture::*;

/// Each array is of these `f32`, as that many of that type.
fn model(arrays: &[(&[f32], usize, &str)], rest: &str) -> String {
    let [mut buffers, mut views, mut accessors] = [const { Vec::new() }; 3];
    for (at, (numbers, count, kind)) in arrays.iter().enumerate() {
        let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let (length, data) = (bytes.len(), STANDARD.encode(bytes));
        let bounds = if *kind == "VEC3" { "[0, 0, 0]" } else { "[0]" };
        let component = if *kind == "SCALAR" && *count == 3 { 5125 } else { 5126 };
        buffers.push(format!(r#"{{"byteLength": {length}, "uri": "data:;base64,{data}"}}"#));
        views.push(format!(r#"{{"buffer": {at}, "byteLength": {length}}}"#));
        accessors.push(format!(
            r#"{{"bufferView": {at}, "count": {count}, "type": "{kind}",
                 "componentType": {component}, "min": {bounds}, "max": {bounds}}}"#
        ));
    }
    let [buffers, views, accessors] = [buffers, views, accessors].map(|list| list.join(","));
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{buffers}], "bufferViews": [{views}],
             "accessors": [{accessors}], {rest}}}"#
    )
}

#[test]
fn the_longest_track_that_a_model_may_have_fits_the_loaders_stack() {
    // A zigzag that narrows makes Fyrox recurse once for each key.
    let count = MODEL_KEYS as usize;
    let times: Vec<_> = (0..count).map(|at| at as f32).collect();
    let swing = |at: usize| [(count - at) as f32 * [1.0, -1.0][at % 2], 0.0, 0.0];
    let places: Vec<_> = (0..count).flat_map(swing).collect();
    let rest = r#""nodes": [{}], "animations": [{"samplers": [{"input": 0, "output": 1}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]"#;
    let mut game = Game::new();
    game.write(
        "assets/a.gltf",
        model(&[(&times, count, "SCALAR"), (&places, count, "VEC3")], rest),
    );
    assert!(find(&show(&mut game, "assets/a.gltf").unwrap(), "AnimationPlayer").is_some());
}

#[test]
fn a_triangle_with_a_corner_that_does_not_exist_never_reaches_the_driver() {
    let rest = r#""nodes": [{"name": "it", "mesh": 0}], "materials": [{}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}]"#;
    let triangles = [2, 3, u32::MAX].map(|corner| {
        let (mut game, corners) = (Game::new(), [0, 1, corner].map(f32::from_bits));
        game.write(
            "assets/a.gltf",
            model(&[(&[0.0; 9], 3, "VEC3"), (&corners, 3, "SCALAR")], rest),
        );
        let drawn = show(&mut game, "assets/a.gltf").unwrap();
        let data = drawn.graph[find(&drawn, "it")].as_mesh().surfaces()[0].data();
        data.data_ref().geometry_buffer.len()
    });
    assert_eq!(triangles, [1, 0, 0]);
}

#[test]
fn each_node_of_a_model_has_its_own_mesh_in_whatever_order_they_come_and_however_shared() {
    let mesh = |at| {
        format!(r#"{{"primitives": [{{"attributes": {{"POSITION": {at}}}, "material": 0}}]}}"#)
    };
    let rest = format!(
        r#""nodes": [{{"name": "a", "mesh": 1}}, {{"name": "b", "mesh": 1}}, {{"name": "c", "mesh": 0}}],
           "materials": [{{}}], "meshes": [{}, {}]"#,
        mesh(0),
        mesh(1)
    );
    let file = model(&[(&[-1.0; 9], 3, "VEC3"), (&[-1.0; 18], 6, "VEC3")], &rest);
    let triangles = |scene: &Scene| {
        let mesh = |name| scene.graph[find(scene, name)].as_mesh().surfaces()[0].data();
        ["a", "b", "c"].map(|name| mesh(name).data_ref().geometry_buffer.len())
    };
    let mut game = Game::new();
    game.write("assets/a.gltf", file.clone());
    assert_eq!(triangles(&show(&mut game, "assets/a.gltf").unwrap()), [2, 2, 1]);
}

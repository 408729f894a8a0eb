use base64::{Engine, engine::general_purpose::STANDARD};
use kumpu_pack::Problem;
use kumpu_vet::limits::{MODEL_KEYS, MODEL_NAME, MODEL_NODES, MODEL_VALUES};
use serde_json::{Value, json};

use crate::games::{assert_weight, using, verdict};
use crate::{assert_limit, assert_refused, pictures::tga, scenes::scene};

fn check(model: Value) -> Result<(), Problem> {
    verdict(scene([using(0)], ""), [("gltf", model.to_string().into()), ("bin", vec![0; 8 << 20])])
}

fn many(item: Value, count: u64) -> Value {
    vec![item; count as usize].into()
}

#[test]
fn a_model_has_only_so_many_nodes_values_and_keys() {
    let nodes = |count| check(json!({ "nodes": many(json!({}), count) }));
    assert_limit(MODEL_NODES as u64, "over 10000 nodes", nodes);
    assert_limit(MODEL_VALUES, "over 1000000 values", |count| {
        let model = format!("{{\"extras\": [0{}]}}", ",0".repeat(count as usize - 2));
        kumpu_vet::validate("a.gltf", model.as_bytes())
    });
    assert_limit(MODEL_NAME as u64, "longer than 1024", |length| {
        check(json!({ "meshes": [{ "extras": { "targetNames": ["x".repeat(length as usize)] } }] }))
    });
    assert_limit(MODEL_KEYS, "over 8192 keys", |count| {
        let channels = json!([{ "sampler": 0, "target": {} }]);
        let animation = json!({ "samplers": [{ "input": 0 }], "channels": channels });
        check(json!({ "accessors": [{ "count": count }], "animations": [animation] }))
    });
}

#[test]
fn what_fyrox_reads_again_for_each_mention_counts_each_time() {
    let (accessors, mesh) = (json!([{ "count": 1_000_000 }]), json!({ "mesh": 0 }));
    let meshes = |targets| {
        let targets = many(json!({}), targets);
        json!([{ "primitives": [{ "attributes": { "POSITION": 0 }, "targets": targets }] }])
    };
    assert_weight(13, |count| {
        check(
            json!({ "accessors": accessors, "meshes": meshes(0), "nodes": many(mesh.clone(), count) }),
        )
    });
    assert_weight(99, |count| {
        check(json!({ "accessors": accessors, "meshes": meshes(count), "nodes": [mesh] }))
    });
    assert_weight(255, |count| check(json!({ "buffers": many(json!({ "uri": "1.bin" }), count) })));
    let images = json!([{ "uri": format!("data:;base64,{}", STANDARD.encode(tga(4096, 4096))) }]);
    assert_weight(23, |count| {
        check(json!({ "images": images, "textures": many(json!({ "source": 0 }), count) }))
    });
}

#[test]
fn a_model_cannot_hide_anything_from_the_checks() {
    let huge = format!("data:;base64,{}", STANDARD.encode(tga(5000, 1)));
    for (model, words) in [
        (json!({ "nodes": [{ "children": [1] }, { "children": [0] }] }), "its own ancestor"),
        (json!({ "images": [{ "uri": huge }] }), "at most 4096"),
        (json!({ "nodes": [[null, [0]]] }), "where an object should be"),
        (json!([[], []]), "where an object should be"),
        (json!({ "accessors": [{ "count": 0 }] }), "empty or endless"),
        (json!({ "buffers": [{ "uri": "1.bin/x/.." }] }), "names a folder"),
    ] {
        assert_refused(check(model), words);
    }
}

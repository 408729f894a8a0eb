//! What `kumpu-vet` passes, Fyrox must survive. A panic is caught in the window, so what counts here
//! is a stack that overflows, memory that runs out and a loop that never ends.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fyrox::core::algebra::Vector3;
use fyrox::core::math::TriangleDefinition;
use fyrox::core::math::curve::{CurveKey, CurveKeyKind};
use fyrox::generic_animation::track::TrackBinding;
use fyrox::resource::model::Model;
use fyrox::scene::animation::absm::prelude::*;
use fyrox::scene::animation::prelude::{
    Track, TrackDataContainer, TrackValueKind, ValueBinding, ValueType,
};
use fyrox::scene::graph::GraphUpdateSwitches;
use fyrox::scene::light::{BaseLightBuilder, point::PointLightBuilder};
use fyrox::scene::mesh::{BatchingMode, Mesh};
use fyrox::scene::navmesh::NavigationalMeshBuilder;
use fyrox::scene::sound::{Sound, SoundBuilder};
use fyrox::scene::{Scene, base::BaseBuilder};
use fyrox::utils::navmesh::Navmesh;
use kumpu_pack::File;
use kumpu_scene::Parts;

use crate::fixture::*;
use crate::samples;

/// Loads the file and runs a copy of it for a few frames, as the window does.
pub fn show(game: &mut Game, path: &str) -> Option<Scene> {
    game.library.switch(&game.files);
    let model = game.library.request::<Model>(path).ok()?;
    game.library.wait(path, &model).ok()?;
    let run = || {
        let mut drawn = empty();
        Parts::new(model).copy_all(&mut drawn.graph);
        let switches =
            GraphUpdateSwitches { physics: false, physics2d: false, ..Default::default() };
        (0..3).for_each(|_| drawn.update([64.0; 2].into(), 0.02, switches.clone()));
        drawn
    };
    catch_unwind(AssertUnwindSafe(run)).ok()
}

fn extremes(kind: &str) -> &[&str] {
    match kind {
        "bool" => &["true", "false"],
        "u8" => &["0", "255"],
        "u32" | "u64" => &["0", "2", "2000", "4294967295"],
        "i32" | "i64" => &["-2147483648", "2147483647"],
        "f32" | "f64" => &["0", "-1", "1e30", "inf", "NaN"],
        "vec2u32" => &["0; 0", "4; 4", "5; 300", "70000; 70000"],
        "vec2i32" => &["2147483647; -2147483648"],
        "vec2f32" => &["0; 0", "NaN; inf"],
        "vec3f32" => &["0; 0; 0", "NaN; inf; -1e30"],
        _ => &[],
    }
}

#[test]
fn no_one_value_in_any_kind_of_node_can_end_the_program() {
    let (mut game, mut tried, mut shown) = (Game::new(), BTreeSet::new(), 0);
    for good in samples::each().iter_mut().map(text) {
        game.write(MAIN, good.clone());
        assert!(show(&mut game, MAIN).is_some(), "{good}");
        for (open, _) in good.match_indices('<') {
            let (kind, rest) = good[open + 1..].split_once(':').unwrap();
            let line = good[..open].rsplit('\n').next().unwrap().trim_start();
            if !tried.insert(format!("{line} {kind}")) {
                continue;
            }
            for value in extremes(kind) {
                // Seen only if the program ends here, with `--nocapture`.
                println!("{line}<{kind}:{value}>");
                let after = &rest[rest.find('>').unwrap()..];
                game.write(MAIN, format!("{}<{kind}:{value}{after}", &good[..open]));
                shown += usize::from(show(&mut game, MAIN).is_some());
            }
        }
    }
    assert!(shown > 1000, "{shown}");
}

#[test]
fn what_fyrox_would_recurse_on_or_merge_is_never_read() {
    let mut scene = empty();
    let corners = vec![Vector3::x(), Vector3::y(), Vector3::z()];
    let navmesh = Navmesh::new(vec![TriangleDefinition([0, 1, 2])], corners);
    NavigationalMeshBuilder::new(BaseBuilder::new()).with_navmesh(navmesh).build(&mut scene.graph);

    let player = samples::player(&mut scene);
    let (mut machine, mut layer) = (Machine::new(), MachineLayer::new());
    let blend = layer.add_node(PoseNode::make_blend_animations(Vec::new()));
    *layer.node_mut(blend) =
        PoseNode::make_blend_animations(vec![BlendPose::with_constant_weight(1.0, blend)]);
    let state = layer.add_state(State::new("endless", blend));
    layer.set_entry_state(state);
    machine.add_layer(layer);
    AnimationBlendingStateMachineBuilder::new(BaseBuilder::new())
        .with_machine(machine)
        .with_animation_player(player)
        .build(&mut scene.graph);

    let merged = mesh(&mut scene, at("merged", [0.0; 3]), cube(1.0));
    scene.graph[merged].as_mesh_mut().set_batching_mode(BatchingMode::Static);

    // Fyrox splits a navigational mesh until no part has over 32 triangles.
    let same = (0..40).map(|at| format!("Item{at}[A<u32:0>B<u32:1>C<u32:2>]{{}}"));
    let same = format!("Triangles[Length<u32:40>]{{{}}}Old[", same.collect::<String>());
    let (mut game, good) = (Game::new(), text(&mut scene));
    assert_eq!(good.matches("Triangles[").count(), 1);
    game.write(MAIN, good.replace("Triangles[", &same));
    let drawn = show(&mut game, MAIN).unwrap();
    let merged: &Mesh = drawn.graph[find(&drawn, "merged")].as_mesh();
    assert_eq!(merged.batching_mode(), BatchingMode::None);
}

#[test]
fn a_clip_may_dim_a_light_but_not_undo_a_check() {
    let mut scene = empty();
    let lamp = PointLightBuilder::new(BaseLightBuilder::new(at("lamp", [0.0; 3])));
    let lamp = lamp.build(&mut scene.graph).to_base();
    let siren = SoundBuilder::new(at("siren", [0.0; 3])).build(&mut scene.graph).to_base();
    let player = samples::player(&mut scene);
    let clip = scene.graph[player].animations_mut().iter_mut().next().unwrap();
    for (node, name) in [(lamp, "base_light.intensity"), (siren, "gain"), (siren, "radius")] {
        let mut keys = TrackDataContainer::new(TrackValueKind::Real);
        keys.curves_mut()[0].add_key(CurveKey::new(0.0, 77.0, CurveKeyKind::Constant));
        let property = ValueBinding::Property { name: name.into(), value_type: ValueType::F32 };
        clip.add_track_with_binding(TrackBinding::new(node), Track::new(keys, property));
    }
    let mut game = Game::with(&mut scene);
    let drawn = show(&mut game, MAIN).unwrap();
    let (lamp, siren) = (&drawn.graph[find(&drawn, "lamp")], &drawn.graph[find(&drawn, "siren")]);
    assert_eq!(lamp.as_point_light().base_light_ref().intensity(), 77.0);
    assert_eq!((siren.as_sound().gain(), siren.as_sound().radius()), (1.0, 10.0));
    let told: Vec<_> = kumpu_scene::problems(&game.files).iter().map(|it| it.to_string()).collect();
    assert!(told.len() == 2 && told[0].contains("cannot animate gain"), "{told:?}");
}

#[test]
fn a_scene_cannot_be_deafening() {
    let mut scene = empty();
    let siren = SoundBuilder::new(at("siren", [0.0; 3])).with_gain(1e9).with_pitch(f64::NAN);
    siren.build(&mut scene.graph);
    let drawn = show(&mut Game::with(&mut scene), MAIN).unwrap();
    let siren: &Sound = drawn.graph[find(&drawn, "siren")].as_sound();
    assert_eq!((siren.gain(), siren.pitch() as f32), (2.0, 0.1));
}

/// The fuzzers cannot link Fyrox. Name their corpus in `KUMPU_CORPUS` to try all that they made.
#[test]
fn what_the_fuzzers_of_scenes_and_models_keep_is_safe_to_show() {
    let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fuzz/seeds");
    let (mut game, mut shown) = (Game::new(), 0);
    let files = std::fs::read_dir(std::env::var("KUMPU_CORPUS").unwrap_or(seeds.into())).unwrap();
    for file in files.map(|entry| entry.unwrap().path()) {
        println!("{}", file.display());
        let bytes = std::fs::read(file).unwrap();
        let path = if bytes.starts_with(b"F") { MAIN } else { "assets/a.gltf" };
        game.files = [(path.into(), File::new(bytes))].into();
        shown += usize::from(show(&mut game, path).is_some());
    }
    println!("{shown} were shown");
    assert!(shown >= 2);
}

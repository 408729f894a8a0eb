//! Files that no editor wrote.

use fyrox::graph::{SceneGraph, constructor::VariantResult};
use fyrox::resource::model::Model;
use fyrox::scene::{Scene, node::constructor::new_node_constructor_container};
use kumpu_scene::{Parts, validate};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::fixture::*;

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// The bytes with a few changed. Digits keep a text file readable, and so reach further.
pub fn damage(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let change = (any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9', 0..4u8, Just(255)]);
    proptest::collection::vec(change, 1..4).prop_map(move |changes| {
        let mut bytes = bytes.clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes
    })
}

fn sample() -> Scene {
    let mut scene = empty();
    let look = mesh(&mut scene, at("look", [0.0; 3]), cube(1.0));
    wall(&mut scene, at("wall", [0.0; 3]).with_child(look));
    scene
}

#[test]
fn what_would_crash_fyrox_is_refused_with_its_line() {
    let good = text(&mut sample());
    assert_eq!(validate(MAIN, good.as_bytes()), Ok(()));
    let deep = format!("{}{}Scene[", "a[]{".repeat(100_000), "}".repeat(100_000));
    for (from, to, expected) in [
        ("<podarray:0; 1;", "<podarray:0; 64;", "wrong size of element"),
        ("<podarray:0; 1;", "<podarray:0; 0;", "wrong size of element"),
        ("GeometryBuffer[", "GeometryBuffer[Data<data:AAAA>", "middle of an element"),
        (
            "GeometryBuffer[Data<data:",
            "GeometryBuffer[Data<data:////////////////",
            "mesh is damaged",
        ),
        ("VertexCount<u32:24>", "VertexCount<u32:2400>", "mesh is damaged"),
        ("Item0[Index<u32:3>", "Item0[Index<u32:0>", "its own ancestor"),
        ("Item0[Index<u32:3>", "Item0[Index<u32:77>", "does not exist"),
        ("Parent[Index<u32:0>Generation<u32:0>", "Parent[Index<u32:3>Generation<u32:1>", "parent"),
        ("Scripts[Length<u32:0>", "Scripts[Length<u32:4000000000>", "holds over"),
        ("IsResourceInstance<bool:false>", "IsResourceInstance<bool:true>", "no prefab"),
        ("<vec3f32:1; 1; 1>", "<vec3f32:1 >", "expected ';'"),
        ("\"wall\"", "\"wall\\\"", "backslash"),
        ("Scene[", &deep, "nest over"),
        ("FTAX:0;", "FTAX:9;", "newer Fyrox"),
    ] {
        assert!(good.contains(from), "{from}");
        let problem = validate(MAIN, good.replacen(from, to, 1).as_bytes()).unwrap_err();
        assert!(problem.message.contains(expected) && problem.line.is_some(), "{problem}");
    }
}

#[test]
fn everything_in_the_editors_create_menu_passes_and_can_be_drawn() {
    let mut scene = Scene::new();
    for kind in new_node_constructor_container().map().values() {
        for variant in &kind.variants {
            if let VariantResult::Owned(node) = (variant.constructor)(&mut scene.graph) {
                scene.graph.add_node(node);
            }
        }
    }
    assert!(scene.graph.node_count() > 25);
    assert_eq!(validate(MAIN, &visit(&mut scene).save_binary_to_vec().unwrap()), Ok(()));
    let mut game = Game::with(&mut scene);
    assert!(game.level(MAIN).nodes.iter().any(|node| node.body.is_some()));
    let mut drawn = empty();
    Parts::new(game.load(MAIN)).copy_all(&mut drawn.graph);
    assert_eq!(drawn.graph.node_count(), scene.graph.node_count() + 2);
}

#[test]
fn a_binary_length_is_not_believed() {
    let mut bytes = visit(&mut sample()).save_binary_to_vec().unwrap();
    assert_eq!(validate(MAIN, &bytes), Ok(()));
    bytes[8..12].fill(255);
    assert!(validate(MAIN, &bytes).unwrap_err().message.contains("ends too early"));
}

#[test]
fn a_damaged_scene_bakes_or_gives_a_problem_and_the_baker_lives_on() {
    let visitor = visit(&mut sample());
    let game = std::cell::RefCell::new(Game::with(&mut sample()));
    let good = game.borrow_mut().bake().unwrap();
    for bytes in [visitor.save_ascii_to_string().into(), visitor.save_binary_to_vec().unwrap()] {
        proptest!(seeded(400), |(bytes in damage(bytes))| {
            let mut game = game.borrow_mut();
            game.write(MAIN, bytes);
            prop_assert!(game.bake().err().is_none_or(|problem| problem.file == MAIN));
        });
    }
    let mut game = game.into_inner();
    game.save(MAIN, &mut sample());
    assert_eq!(game.bake().unwrap(), good);
}

#[test]
fn prefabs_that_hold_each_other_are_refused() {
    let mut game = Game::with(&mut sample());
    let mut outer = empty();
    game.instance(MAIN, &mut outer);
    game.save("scenes/outer.rgs", &mut outer);
    let mut inner = empty();
    game.instance("scenes/outer.rgs", &mut inner);
    game.save(MAIN, &mut inner);

    assert!(game.bake().unwrap_err().message.contains("holds itself"));
    game.library.switch(&game.files);
    assert!(game.library.request::<Model>("scenes/outer.rgs").is_err());
}

#[test]
fn small_prefabs_that_multiply_to_millions_of_nodes_are_refused() {
    let mut game = Game::new();
    let path = |step| format!("scenes/{step}.rgs");
    (0..8).for_each(|step| game.save(&path(step), &mut empty()));
    let mut scenes = [(); 7].map(|()| empty());
    for (step, scene) in scenes.iter_mut().enumerate() {
        (0..10).for_each(|_| _ = game.instance(&path(step + 1), scene));
        assert_eq!(scene.graph.pair_iter().count(), 11);
    }
    scenes.iter_mut().enumerate().for_each(|(step, scene)| game.save(&path(step), scene));
    assert!(game.bake().unwrap_err().message.contains("over 200000 nodes"));
}

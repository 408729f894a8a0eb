use fyrox::core::pool::Handle;
use fyrox::scene::{Scene, node::Node};
use kumpu_level::{Level, Prop, Vec3};
use kumpu_scene::{LuaScript, PropValue};

use crate::fixture::*;

const DOOR: &str = "scenes/door.rgs";

fn set(scene: &mut Scene, node: Handle<Node>, name: &str, value: Option<PropValue>) {
    scene.graph[node].try_get_script_mut::<LuaScript>().unwrap().set_prop(name, value);
}

fn prop(level: &Level, name: &str, prop: &str) -> Option<Prop> {
    node(level, name).behaviour.as_ref().unwrap().props.get(prop).cloned()
}

/// A prefab whose behaviour is on its root, and names a node of its own.
fn door(speed: f64, width: f64) -> Scene {
    let mut scene = empty();
    let root = scene.graph.get_root();
    scene.graph[root].add_script(LuaScript::new("scripts/door.lua"));
    let handle = mesh(&mut scene, at("handle", [0.0; 3]), cube(1.0));
    set(&mut scene, root, "speed", Some(PropValue::Number(speed)));
    set(&mut scene, root, "width", Some(PropValue::Number(width)));
    set(&mut scene, root, "handle", Some(PropValue::Node(handle)));
    scene
}

fn place(game: &mut Game, path: &str, scene: &mut Scene, name: &str) -> Handle<Node> {
    let instance = game.instance(path, scene);
    scene.graph[instance].set_name(name);
    instance
}

const AWKWARD: &str = "C:\\new\\ \"100%5C\"\r\nÄijä 王\\";

fn assert_has_every_kind_of_prop(level: &Level) {
    assert_eq!(node(level, "sign").behaviour.as_ref().unwrap().script, "scripts/a.lua");
    assert_eq!(prop(level, "sign", "text"), Some(Prop::Text(AWKWARD.into())));
    assert_eq!(prop(level, "sign", "on"), Some(Prop::Boolean(true)));
    assert_eq!(prop(level, "sign", "number"), Some(Prop::Number(0.1 + 0.2)));
    assert_eq!(prop(level, "sign", "to"), Some(Prop::Vector(Vec3::new(1.0, 2.0, 3.0))));
    assert_eq!(prop(level, "sign", "post"), Some(Prop::Node(node(level, "post").id)));
}

#[test]
fn every_kind_of_prop_survives_saving() {
    let mut scene = empty();
    let sign = pivot(&mut scene, at("sign", [0.0; 3]).with_script(LuaScript::new("scripts/a.lua")));
    let post = pivot(&mut scene, at("post", [0.0; 3]));
    set(&mut scene, sign, "text", Some(PropValue::Text(AWKWARD.into())));
    set(&mut scene, sign, "on", Some(PropValue::Boolean(true)));
    set(&mut scene, sign, "number", Some(PropValue::Number(0.1 + 0.2)));
    set(&mut scene, sign, "to", Some(PropValue::Vector([1.0, 2.0, 3.0].into())));
    set(&mut scene, sign, "post", Some(PropValue::Node(post)));
    assert_has_every_kind_of_prop(&Game::with(&mut scene).level(MAIN));
}

/// Never save that file again: it stands for the scenes that authors have.
#[test]
fn a_scene_of_the_first_format_still_opens() {
    let mut game = Game::new();
    game.write(MAIN, include_str!("format-1.rgs"));
    assert_has_every_kind_of_prop(&game.level(MAIN));
}

#[test]
fn an_instance_keeps_what_it_overrides_and_follows_its_prefab_in_the_rest() {
    let mut game = Game::new();
    game.save(DOOR, &mut door(1.0, 1.0));
    let mut scene = empty();
    place(&mut game, DOOR, &mut scene, "plain");
    let fast = place(&mut game, DOOR, &mut scene, "fast");
    set(&mut scene, fast, "speed", Some(PropValue::Number(9.0)));
    let reset = place(&mut game, DOOR, &mut scene, "reset");
    set(&mut scene, reset, "speed", Some(PropValue::Number(9.0)));
    set(&mut scene, reset, "speed", None);
    game.save(MAIN, &mut scene);
    game.save(DOOR, &mut door(2.0, 3.0));

    let level = game.level(MAIN);
    for (name, speed) in [("plain", 2.0), ("fast", 9.0), ("reset", 2.0)] {
        assert_eq!(prop(&level, name, "speed"), Some(Prop::Number(speed)), "{name}");
        assert_eq!(prop(&level, name, "width"), Some(Prop::Number(3.0)), "{name}");
        let Some(Prop::Node(id)) = prop(&level, name, "handle") else { panic!("{name}") };
        let handle = level.nodes.iter().find(|node| node.id == id).unwrap();
        assert_eq!(level.nodes[handle.parent.unwrap() as usize].name, name);
    }
}

#[test]
fn overrides_merge_through_a_prefab_inside_a_prefab() {
    let mut game = Game::new();
    game.save(DOOR, &mut door(1.0, 1.0));
    let mut house = empty();
    let front = place(&mut game, DOOR, &mut house, "front");
    set(&mut house, front, "width", Some(PropValue::Number(5.0)));
    game.save("scenes/house.rgs", &mut house);
    let mut scene = empty();
    game.instance("scenes/house.rgs", &mut scene);
    let front = find(&scene, "front");
    set(&mut scene, front, "locked", Some(PropValue::Boolean(true)));
    game.save(MAIN, &mut scene);
    game.save(DOOR, &mut door(2.0, 3.0));

    let level = game.level(MAIN);
    assert_eq!(prop(&level, "front", "speed"), Some(Prop::Number(2.0)));
    assert_eq!(prop(&level, "front", "width"), Some(Prop::Number(5.0)));
    assert_eq!(prop(&level, "front", "locked"), Some(Prop::Boolean(true)));
    assert_eq!(prop(&level, "front", "handle"), Some(Prop::Node(node(&level, "handle").id)));
}

#[test]
fn a_behaviour_that_a_prefab_gains_reaches_instances_that_were_placed_before() {
    let mut game = Game::new();
    let mut bare = empty();
    mesh(&mut bare, at("handle", [0.0; 3]), cube(1.0));
    game.save(DOOR, &mut bare);
    let mut scene = empty();
    place(&mut game, DOOR, &mut scene, "old");
    game.save(MAIN, &mut scene);
    game.save(DOOR, &mut door(2.0, 3.0));
    assert_eq!(prop(&game.level(MAIN), "old", "speed"), Some(Prop::Number(2.0)));
}

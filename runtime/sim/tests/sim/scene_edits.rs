//! Saving a scene while a match is running in it.

use kumpu_level::{BodyKind, Level, Node, Prop, Shape};

use crate::{
    game::{Game, assert_near, assert_problem, rules},
    levels::{ball, body, floor, inside, level, marker, scripted},
};

const LAMP: &str = "return { props = { glow = 1, hue = 1 }, state = { lit = 0 },
    spawn = function(game, self) print('spawn', self.name) self.state.lit = 5 game.state.lamps += 1 end,
    destroy = function(game, self) print('destroy', self.name) end }";

/// `start` runs at Start, and the match for five seconds.
fn playing(nodes: impl IntoIterator<Item = Node>, start: &str) -> Game {
    let folder =
        rules(&format!("rules.state = {{ lamps = 0 }} function rules.start(game) {start} end"));
    let mut game = folder.with_level(&level(nodes)).with("scripts/lamp.lua", LAMP).start();
    game.run(300).said();
    game
}

fn save(game: &mut Game, nodes: impl IntoIterator<Item = Node>) -> &mut Game {
    game.reload(game.folder.clone().with_level(&level(nodes))).unwrap()
}

fn lamp(name: &str, props: &[(&str, Prop)]) -> Node {
    scripted(marker(name, [0.0; 3]), "scripts/lamp.lua", props)
}

#[test]
fn nodes_come_and_go_and_the_rest_keep_their_identity() {
    let mut game = playing([lamp("old", &[]), lamp("kept", &[])], "");
    let kept = game.entity("kept").id;
    save(&mut game, [lamp("new", &[]), lamp("kept", &[])]).run(1);
    assert_eq!(game.said(), "spawn new, destroy old");
    assert!(game.find("old").is_none() && game.entity("kept").id == kept);
}

#[test]
fn two_saves_with_no_tick_between_lose_nothing() {
    let mut game = playing([lamp("old", &[])], "");
    save(&mut game, [lamp("new", &[])]).edit("lamps = 0", "lamps = 0, more = 0").unwrap().run(1);
    assert!(game.find("old").is_none() && game.state()["lamps"] == 2);
    assert_eq!(game.sim.state().borrow().json_for(None)["entities"][1]["state"]["lit"], 5);
}

#[test]
fn what_rules_changed_stays_unless_the_author_changed_it_too() {
    let nodes = |x| [marker("a", [0.0; 3]), marker("b", [x, 0.0, 0.0]), marker("c", [0.0; 3])];
    let start = "game:find('a').position = vec(0, 5, 0) game:find('b').position = vec(0, 5, 0)
        game:find('b').tag = 'mine' game:find('c'):destroy()";
    let mut game = playing(nodes(0.0), start);
    save(&mut game, nodes(9.0)).run(1);
    assert_near(game.entity("a").motion.position, [0.0, 5.0, 0.0], 0.0);
    assert_near(game.entity("b").motion.position, [9.0, 0.0, 0.0], 0.0);
    assert!(&*game.entity("b").traits.tag == "mine" && game.find("c").is_none());
}

#[test]
fn a_resting_body_goes_where_it_was_put_and_a_moving_one_goes_on() {
    let nodes = |z| [floor(0.0), ball("resting", [0.0, 0.5, z]), ball("falling", [90.0, 0.5, z])];
    let mut game = playing(nodes(0.0), "");
    let before = game.entity("falling").motion;
    save(&mut game, nodes(7.0));
    assert_eq!(game.entity("falling").motion, before);
    assert_near(game.run(1).entity("resting").motion.position, [0.0, 0.5, 7.0], 0.02);
}

#[test]
fn sleeping_bodies_notice_a_moved_floor_and_their_own_new_size() {
    let mut game = playing([floor(0.0), ball("ball", [0.0, 0.5, 0.0])], "");
    save(&mut game, [floor(-2.0), ball("ball", [0.0, 0.5, 0.0])]).run(300);
    assert_near(game.entity("ball").motion.position, [0.0, -1.5, 0.0], 0.02);
    let small = body("ball", [0.0, 0.5, 0.0], BodyKind::Dynamic, Shape::Ball { radius: 0.1 });
    save(&mut game, [floor(-2.0), small]).run(120);
    assert_near(game.entity("ball").motion.position, [0.0, -1.9, 0.0], 0.02);
}

#[test]
fn children_move_with_an_edited_parent_and_outlive_it_if_moved_out() {
    let family = |x| [marker("parent", [x, 0.0, 0.0]), inside(1, marker("child", [x, 1.0, 0.0]))];
    let mut game = playing(family(0.0), "");
    assert_near(
        save(&mut game, family(4.0)).run(1).entity("child").motion.position,
        [4.0, 1.0, 0.0],
        1e-4,
    );
    save(&mut game, [marker("child", [4.0, 1.0, 0.0])]).run(1);
    assert_near(game.entity("child").motion.position, [4.0, 1.0, 0.0], 1e-4);
}

#[test]
fn edited_props_arrive_and_the_state_stays() {
    let props = |glow| [lamp("lamp", &[("glow", Prop::Number(glow)), ("hue", Prop::Number(1.0))])];
    let mut game = playing(props(2.0), "game:find('lamp').state.lit = 9");
    let folder = game.folder.edited("scripts/lamp.lua", "hue = 1", "hue = 8");
    game.reload(folder.with_level(&level(props(3.0)))).unwrap().run(1);
    let lamp = game.sim.state().borrow().json_for(None)["entities"][1].take();
    assert_eq!([&lamp["props"]["glow"], &lamp["props"]["hue"], &lamp["state"]["lit"]], [3, 1, 9]);
}

#[test]
fn a_behaviour_can_be_put_on_a_node_and_taken_off() {
    let mut game = playing([marker("a", [0.0; 3])], "");
    assert_eq!(save(&mut game, [lamp("a", &[])]).run(1).said(), "spawn a");
    assert!(save(&mut game, [marker("a", [0.0; 3])]).run(1).entity("a").script.is_none());
}

#[test]
fn an_edited_prefab_changes_each_copy_where_it_is() {
    let prefab = |radius, more: Option<Node>| {
        let root = Node {
            parent: None,
            ..body("ball", [0.0; 3], BodyKind::Dynamic, Shape::Ball { radius })
        };
        Level { nodes: [root].into_iter().chain(more).collect(), ..level([]) }
    };
    let source = "function rules.start(game)
        game:spawn({ prefab = 'scenes/ball.rgs', position = vec(0, 9, 0), velocity = vec(6, 0, 0), gravity = 0 })
    end";
    let mut game = rules(source).with_scene("scenes/ball.rgs", &prefab(0.5, None)).start();
    let edited = prefab(2.0, Some(marker("hat", [0.0, 2.0, 0.0])));
    let folder = game.run(30).folder.clone().with_scene("scenes/ball.rgs", &edited);
    game.reload(folder).unwrap().run(30);
    assert_near(game.entity("hat").motion.position, [6.0, 11.0, 0.0], 0.01);
    assert!(game.entity("ball").solid.unwrap().radius() >= 2.0);
}

#[test]
fn naming_another_scene_changes_the_level_and_a_broken_one_is_refused() {
    let mut game = playing([marker("old", [0.0; 3])], "game:spawn({ name = 'mine' })");
    let other = game.folder.edited("game.toml", "main", "other");
    let broken = level([scripted(marker("x", [0.0; 3]), "scripts/none.lua", &[])]);
    let problem = game.reload(other.clone().with_scene("scenes/other.rgs", &broken)).err().unwrap();
    assert_problem(&problem, "none.lua", "there is no file");
    game.reload(other.with_scene("scenes/other.rgs", &level([marker("new", [0.0; 3])])))
        .unwrap()
        .run(1);
    assert!(
        game.find("old").is_none() && game.find("new").is_some() && game.find("mine").is_some()
    );
}

use kumpu_pack::RULES;
use kumpu_sim::{Options, Sim};
use serde_json::{Value as Json, json};

use crate::game::{Folder, Game, assert_near, assert_problem, rules};

/// What becomes of a field that is declared as each of `versions` in turn, once `set` has run.
fn field_through(set: &str, versions: &[&str]) -> Json {
    let folder = |field| {
        rules(&format!(
            "rules.state = {{ x = {field} }} function rules.start(game) local s = game.state {set} end"
        ))
    };
    let mut game = folder(versions[0]).start();
    game.run(1);
    for version in &versions[1..] {
        game.reload(folder(version)).unwrap().run(1);
    }
    game.state()["x"].take()
}

#[test]
fn fields_are_kept_by_name() {
    for (what, set, versions, expected) in [
        ("kept", "s.x = 5", &["1", "2"][..], json!(5)),
        ("an untouched default follows", "", &["1", "2"], json!(2)),
        ("new", "", &["nil", "'a'"], json!("a")),
        ("another type", "s.x = 5", &["1", "'a'"], json!("a")),
        ("a narrower range", "s.x = 5", &["1", "kumpu.number({ max = 3 })"], json!(3)),
        ("asleep and back", "s.x = 5", &["1", "nil", "nil, y = 1", "2"], json!(5)),
        ("back as another type", "s.x = 5", &["1", "nil", "true"], json!(true)),
        (
            "a moved choice",
            "s.x = 'b'",
            &["kumpu.enum({ 'a', 'b' })", "kumpu.enum({ 'c', 'a', 'b' })"],
            json!("b"),
        ),
        (
            "a lost choice",
            "s.x = 'b'",
            &["kumpu.enum({ 'a', 'b' })", "kumpu.enum({ 'c', 'a' })"],
            json!("c"),
        ),
        (
            "in a record",
            "s.x.b = 5",
            &["{ a = 1, b = 1 }", "{ a = 2 }", "{ a = 3, b = 3 }"],
            json!({ "a": 3, "b": 5 }),
        ),
        (
            "in a list",
            "s.x = { { a = 5 } }",
            &["kumpu.list({ a = 1 })", "kumpu.list({ a = 2, b = 3 })"],
            json!([{ "a": 5, "b": 3 }]),
        ),
        ("a list of another type", "s.x = { 5 }", &["kumpu.list(0)", "kumpu.list('')"], json!([])),
        ("a map", "s.x.k = 5", &["kumpu.map('', 0)", "kumpu.map('', 1)"], json!({ "k": 5 })),
        ("newly hidden", "s.x = 5", &["1", "kumpu.number({ to = 'host' })"], json!(5)),
        (
            "a reference",
            "s.x = game.players[2]",
            &["kumpu.player()", "nil", "kumpu.player()"],
            json!(2),
        ),
    ] {
        assert_eq!(field_through(set, versions), expected, "{what}");
    }
}

fn running() -> Folder {
    rules(
        "rules.state, rules.player = { ticks = 0, ball = kumpu.entity() }, { score = 0 }
        function rules.start(game)
            game.state.ball = game:spawn({ name = 'ball', shape = 'sphere', gravity = 0, velocity = vec(6, 0, 0), behaviour = 'b' })
            game.players[2].score = 3
            game:after(1, 'ring', 'late')
        end
        function rules.ring(game, word) print('old', word) end
        function rules.tick(game) game.state.ticks += 1 end",
    )
    .with("scripts/b.lua", "return { state = { age = 0 }, tick = function(game, self) self.state.age += 1 end }")
}

fn under_way() -> Game {
    let mut game = running().start();
    game.run(30);
    game
}

#[test]
fn the_match_goes_on_under_the_new_rules() {
    let mut game = under_way();
    let folder = game.folder.edited(RULES, "'old'", "'new'").edited(RULES, "+= 1", "+= 100");
    game.reload(folder.edited("scripts/b.lua", "+= 1", "+= 10")).unwrap().run(31);
    assert_eq!(
        (game.said(), game.state()),
        ("new late".into(), json!({ "ticks": 3130, "ball": 1 }))
    );
    assert_eq!(game.json()["players"][1]["fields"]["score"], 3);
    assert_eq!(game.sim.state().borrow().json_for(None)["entities"][0]["state"]["age"], 340);
    assert_near(game.entity("ball").motion.position, [6.1, 0.0, 0.0], 0.001);
}

#[test]
fn the_reload_handler_runs_once_and_the_trial_leaves_no_trace() {
    let mut game = under_way();
    let handler = "function rules.reload(game) print('reload', game.state.ticks) game:emit('x') game:spawn({}) end";
    game.edit("function rules.ring", &format!("{handler} function rules.ring")).unwrap();
    game.edit("'old'", "'new'").unwrap().run(3);
    assert_eq!((game.said(), game.events.len()), ("reload 30".into(), 1));
    assert_eq!((&game.json()["entities"], &game.state()["ticks"]), (&json!(2), &json!(33)));
}

#[test]
fn a_broken_save_harms_nothing() {
    let edit = |to| running().edited(RULES, "game.state.ticks += 1", to);
    for (folder, place, words) in [
        (edit("game.state.ticks +="), "rules.lua:8", "Expected"),
        (edit("end error('at load') do"), "rules.lua:8", "at load"),
        (edit("game.state.ball:destroy() game.nothing()"), "rules.lua:8", "game has no 'nothing'"),
        (edit("game.state.ticks = 'x'"), "rules.lua:8", "game.state.ticks: expected a number"),
        (edit("while true do end"), "rules.lua:8", "Does a loop never end?"),
        (running().with("scripts/unused.lua", "\nlocal"), "unused.lua:2", "Expected"),
        (
            running().edited("scripts/b.lua", "age += 1", "aeg += 1"),
            "b.lua:1",
            "Did you mean 'age'?",
        ),
    ] {
        let mut game = under_way();
        assert_problem(&game.reload(folder).err().expect(words), place, words);
        assert_eq!(game.run(1).state(), json!({ "ticks": 31, "ball": 1 }));
    }
}

#[test]
fn an_error_that_was_there_before_does_not_block_a_save() {
    for (fault, strict) in
        [("error('old')", false), ("state.ticks = 'x'", false), ("state.ticks = 'x'", true)]
    {
        let module = format!("return function(state) {fault} end");
        let folder = running().edited(RULES, "game.state.ticks += 1", "require('m')(game.state)");
        let folder = folder.with("scripts/m.lua", module);
        let sim = Sim::new(&folder.version(), &Options { strict, ..Options::default() }).unwrap();
        let mut game = folder.start_on(sim);
        let moved = game.endure(2).folder.edited("scripts/m.lua", "return", "\n\nreturn");
        assert_eq!(game.reload(moved).err(), None, "{fault}");
        assert_eq!(game.edit("'old'", "'new'").err(), None, "{fault}, saved again at once");
    }
}

#[test]
fn a_new_tick_rate_keeps_time_and_speed() {
    let mut game = under_way();
    game.reload(running().with("game.toml", "name = 'Test'\ntick_rate = 10")).unwrap().run(10);
    assert_eq!((game.sim.state().borrow().time, game.prints.len()), (1.5, 1));
    assert_near(game.entity("ball").motion.position, [9.0, 0.0, 0.0], 0.001);
}

#[test]
fn a_restart_under_a_version_keeps_the_players_alone() {
    let mut game = under_way();
    let version = running().edited(RULES, "ticks = 0", "ticks = 100").version();
    game.sim = game.sim.restart_under(&version, [1; 32]).unwrap();
    assert_eq!(game.run(1).state(), json!({ "ticks": 101, "ball": 2 }));
    assert_eq!(
        (&game.json()["tick"], &game.json()["players"][1]["name"]),
        (&json!(31), &json!("P2"))
    );
}

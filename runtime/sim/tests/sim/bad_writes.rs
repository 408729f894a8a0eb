use kumpu_sim::{Options, PlayerId, Sim};

use crate::game::{Folder, rules};

/// Runs `statement` on line 7, in every tick but the first.
fn writing(statement: &str) -> Folder {
    rules(&format!(
        "rules.state = {{ n = 1, at = vec(1, 1, 1), phase = kumpu.enum({{ 'a', 'b' }}), who = kumpu.player(),
            list = kumpu.list(0, {{ max = 3, default = {{ 1, 2 }} }}), map = kumpu.map('', 0), good = 0,
            card = {{ rank = 1 }}, word = kumpu.string({{ max = 3 }}), big = kumpu.list('') }}
        rules.player, rules.input = {{ score = 0 }}, {{ fire = false }}
        function rules.start(game) game:spawn({{ behaviour = 'b' }}) end
        local function write(game, state, player, entity)
            {statement}
            local unrelated = state.good
        end
        function rules.tick(game)
            game.state.good = 5
            if game.tick > 1 then write(game, game.state, game.players[1], game.entities[1]) end
        end"
    ))
    .with("scripts/b.lua", "return { props = { speed = 1 }, state = { hp = 3 } }")
}

#[test]
fn a_bad_write_is_undone_with_its_field_and_its_line() {
    for (statement, words) in [
        (
            "player.scroe = 1",
            "player has no field 'scroe'. Did you mean 'score'? Fields are declared in rules.player.",
        ),
        ("player.score = player.scroe + 1", "Did you mean 'score'?"),
        ("player.score = 'many'", "player.score: expected a number, got \"many\""),
        ("player.name = 'x'", "player.name is read-only"),
        ("player.input.fire = true", "read-only"),
        ("state.m = 1", "game.state has no field 'm'"),
        ("state.n = 0 / 0", "game.state.n: expected a finite number, got NaN"),
        ("state.n = math.huge", "game.state.n: expected a finite number"),
        ("state.n = nil", "game.state.n: expected a number, got nil"),
        ("state.n = print", "game.state.n: expected plain data, got a function"),
        ("state.at = vec(0, 0 / 0, 0)", "game.state.at: expected a finite vector"),
        ("state.phase = 'c'", "expected one of \"a\", \"b\", got \"c\""),
        ("state.who = entity", "expected a player or nil, got an entity"),
        ("state.word = 'four'", "at most 3 characters"),
        ("state.word = '\\xff'", "not UTF-8"),
        ("state.list[2] = true", "game.state.list[2]: expected a number, got true"),
        ("state.list[1] = nil", "no holes"),
        ("state.list.x = 1", "no named keys"),
        ("state.list = { 1, 2, 3, 4 }", "at most 3 items"),
        ("state.list[1] = state.list", "game.state.list"),
        ("state.map[1] = 1", "game.state.map[1]: expected a string"),
        ("state.map[{}] = 1", "game.state.map"),
        ("state.map.a = 'x'", "game.state.map[\"a\"]: expected a number"),
        ("state.card.rnak = 2", "Did you mean 'rank'?"),
        ("state.card = { rnak = 2 }", "game.state.card: the record has no field 'rnak'"),
        ("state.big = { string.rep('x', 70000) }", "limit of 64 KiB"),
        ("state.big = table.create(100, string.rep('x', 60000))", "limit of 4096 KiB"),
        ("entity.state.hp = 'x'", "self.state.hp: expected a number"),
        ("entity.state.hq = 1", "Did you mean 'hp'?"),
        ("entity.props.speed = 2", "read-only"),
        ("entity.position = vec(0, 0 / 0, 0)", "entity.position: expected a finite vector"),
        ("entity.velocity = 5", "entity.velocity: expected a finite vector"),
        ("entity.health = 5", "entity has no field 'health'"),
        ("game.state = {}", "game.state cannot be set"),
        ("table.remove(game.players)", "read-only"),
    ] {
        let mut game = writing(statement).start();
        let everything = |sim: &Sim| {
            let mut json = sim.state().borrow().json_for(None);
            json["tick"].take();
            json
        };
        let before = everything(&game.run(1).sim);
        game.endure(3).expect_error("rules.lua:7", words);
        assert_eq!(everything(&game.sim), before, "{statement}");
    }
}

#[test]
fn a_value_may_be_wrong_for_a_while_within_a_tick() {
    let mut game = writing("state.n = nil\nstate.n = 2").start();
    assert_eq!(game.run(3).state()["n"], 2);
    let mut game = writing("state.n = nil\nstate.n = 2\nstate.n = 'x'").start();
    game.endure(3).expect_error("rules.lua:9", "game.state.n");
}

#[test]
fn the_line_is_found_in_a_module_a_coroutine_and_a_leave() {
    let module = "return function(state)\n  state.n = 'x'\nend";
    let mut game = writing("require('m')(state)").with("scripts/m.lua", module).start();
    game.endure(2).expect_error("m.lua:2", "game.state.n");
    let mut game = writing("coroutine.wrap(function()\nstate.n = 'x'\nend)()").start();
    game.endure(2).expect_error("rules.lua:8", "game.state.n");
    let mut game = writing(
        "rules.x = 1 end function rules.leave(game) local state = game.state state.n = 'x'",
    )
    .start();
    game.run(1).next.leaves = vec![PlayerId(2)];
    game.endure(2).expect_error("rules.lua:7", "game.state.n");
}

#[test]
fn outside_check_and_test_the_field_is_still_named() {
    let folder = writing("state.n = 'x'");
    let sim = Sim::new(&folder.version(), &Options::default()).unwrap();
    folder.start_on(sim).endure(3).expect_error("rules.lua", "game.state.n: expected a number");
}

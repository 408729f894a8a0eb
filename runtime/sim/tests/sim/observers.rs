//! The match as a view or a bot has it.

use kumpu_sim::{Observer, Output, PlayerId, Request, Value, mlua::Function};
use serde_json::json;

use crate::game::{Game, assert_problem, rules};

const SECRETS: &str = "
    rules.state = { deck = kumpu.list(0, { to = 'host', default = { 1 } }), round = 1, flag = kumpu.entity() }
    rules.player = { team = 0, hand = kumpu.string({ to = 'owner', default = 'ace' }),
        spy = { plan = kumpu.string({ to = 'team', default = 'left' }), hat = 'red' } }
    rules.input = { fire = false }
    rules.rpc = { buy = { args = { 0 }, run = function() end }, drop = { run = function(game)
        game:emit('dropped', game.state.flag, { by = game.players[2] })
        game.state.flag:destroy()
    end } }
    function rules.join(game, player)
        player.team = player.seat % 2
        game.state.flag = game:spawn({ name = 'flag', owner = player, behaviour = 'chest', position = vec(0, 4, 0) })
    end";

/// Three players, of whom the first and the third are a team. `body` is on line 2 of the bot.
fn watching(body: &str) -> Game {
    let chest =
        "return { state = { gold = require('kumpu').number({ to = 'owner', default = 9 }) } }";
    let bot = format!(
        "return {{ state = {{ count = 0, goal = require('kumpu').entity() }}, input = function(game, me)\n{body}
        end, on = {{ dropped = function(game, flag, how) print(flag.name, flag.position.y, flag.alive, how.by.name) end }} }}"
    );
    let mut game =
        rules(SECRETS).with("scripts/chest.lua", chest).with("scripts/bot.lua", bot).start();
    game.next.seated.push(crate::game::who(3));
    game.run(1);
    game
}

/// Runs the bot's `input`, and gives what it printed and got wrong.
fn think(bot: &Observer) -> Vec<Output> {
    let input: Function = bot.script().get("input").unwrap();
    let table = bot.vm().call(&input, bot.game()).unwrap_or_default();
    bot.input(table, &input);
    bot.vm().take_output()
}

#[track_caller]
fn said(output: Vec<Output>) -> String {
    let [Output::Print { text, file, line: Some(_) }] = &output[..] else { panic!("{output:?}") };
    assert_eq!(file, "scripts/bot.lua");
    text.replace('\t', " ")
}

#[test]
fn hidden_fields_read_nil_to_others_on_the_host_too() {
    let mut game = watching(
        "local first = game.players[1]
        print(game.state.deck, first.hand, first.spy.plan, first.spy.hat, game:find('flag').state.gold, first.input.fire)",
    );
    game.next.inputs = vec![(PlayerId(1), Value::Record(vec![Value::Boolean(true)].into()))];
    game.run(1);
    for (seat, sees) in [
        (Some(1), "nil ace left red 9 true"),
        (Some(3), "nil nil left red nil false"),
        (Some(2), "nil nil nil red nil false"),
        (None, "nil nil nil red nil false"),
    ] {
        assert_eq!(said(think(&game.observer(seat, None))), sees, "{seat:?}");
    }
    let inspected = game.sim.state().borrow().json_for(Some(PlayerId(2)));
    let expected = json!({ "team": 1, "hand": null, "spy": { "plan": null, "hat": "red" } });
    assert_eq!(
        (&inspected["players"][0]["fields"], &inspected["entities"][0]["state"]["gold"]),
        (&expected, &json!(null))
    );
}

#[test]
fn a_bot_cannot_write_the_match() {
    for (statement, words) in [
        ("game.state.round = 2", "read-only"),
        ("game.state.deck = {}", "read-only"),
        ("game.me.spy.hat = 'blue'", "read-only"),
        ("game.state.flag.position = vec(0, 0, 0)", "only rules and behaviours change an entity"),
        ("game.state.flag.state.gold = 1", "read-only"),
        ("game.state.flag:destroy()", "only rules and behaviours change an entity"),
        ("game:spawn({})", "only rules can call game:spawn"),
        ("game.me:emit('x')", "only rules can call player:emit"),
        ("game:call('by', 1)", "there is no RPC 'by'. Did you mean 'buy'?"),
        ("game:call('buy', 'x')", "argument 1 of RPC 'buy': expected a number"),
        ("game:call('buy', string.rep('x', 1e6))", "limit of 64 KiB"),
    ] {
        let game = watching(statement);
        let (before, bot) =
            (game.sim.state().borrow().json_for(None), game.observer(Some(3), None));
        let output = think(&bot);
        let [Output::Error(problem)] = &output[..] else { panic!("{statement}: {output:?}") };
        assert_problem(problem, "bot.lua:2", words);
        assert_eq!(
            (game.sim.state().borrow().json_for(None), bot.take_requests()),
            (before, vec![])
        );
    }
}

#[test]
fn bad_input_is_blamed_on_the_function_that_gave_it() {
    let output = think(&watching("return { fier = true }").observer(Some(1), None));
    let [Output::Error(problem)] = &output[..] else { panic!("{output:?}") };
    assert_problem(problem, "bot.lua:1", "Did you mean 'fire'?");
}

#[test]
fn calls_and_leaving_become_requests() {
    let bot = watching("game:call('buy', 2) game:leave()").observer(Some(1), None);
    assert_eq!(think(&bot), []);
    let call = Request::Call { name: "buy".into(), args: vec![Value::Number(2.0)] };
    assert_eq!(bot.take_requests(), [call, Request::Leave]);
}

#[test]
fn an_event_brings_its_entity_though_that_is_gone() {
    let mut game = watching("print(game.state.flag, #game.entities)");
    let bot = game.observer(Some(1), None);
    think(&bot);
    bot.look(&game.call(1, "drop", &[]).run(2).sight(Some(1)));
    bot.deliver(&game.events[0]);
    assert_eq!(said(bot.vm().take_output()), "flag 4 false P2");
    assert_eq!(said(think(&bot)), "nil 2");
}

#[test]
fn memory_is_each_seats_own_and_outlives_a_reload() {
    let mut game = watching(
        "game.memory.count += 1 print(game.memory.count, game.memory.goal and game.memory.goal.name)
        game.memory.goal = game.state.flag",
    );
    let (bot, other) = (game.observer(Some(1), None), game.observer(Some(2), None));
    assert_eq!([think(&bot), think(&other)].map(said), ["1 nil", "1 nil"]);
    let bot = game.edit("round = 1", "round = 2").unwrap().observer(Some(1), Some(&bot));
    assert_eq!(said(think(&bot)), "2 flag");
    bot.look(&game.call(1, "drop", &[]).run(1).sight(Some(1)));
    assert_eq!(said(think(&bot)), "3 nil");
}

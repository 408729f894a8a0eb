//! Saved data, against a store that answers in time for the next tick.

use std::mem;

use kumpu_sim::saved::{Answer, Ask, Change, Op, Owner};
use kumpu_sim::{PlayerId, Who, limits};
use serde_json::{Value as Json, json};

use crate::game::{Folder, Game, rules, who};
use crate::prediction::{guest_of, predict};

const HANDLERS: &str = "function rules.show(game, ...) print(...) end function rules.mine(game, player, ...) print(player.name, ...) end function rules.append(old, item) return (old or '') .. item end";

/// Runs `body`, on line 2, whenever the RPC `go` is called.
fn on_go(body: &str) -> Folder {
    rules(&format!(
        "{HANDLERS} rules.state = {{ n = 0 }} rules.rpc = {{ go = {{ run = function(game, player)\n{body}\nend }} }}"
    ))
}

impl Game {
    fn go(&mut self) -> &mut Self {
        self.call(1, "go", &[])
    }

    fn ask_store(&mut self, op: Op<Owner>) -> Json {
        match self.store.answer(Ask { id: 0, op }).result.unwrap() {
            Answer::Value { value, .. } => value,
            other => panic!("{other:?}"),
        }
    }

    fn stored(&mut self, key: &str) -> Json {
        self.ask_store(Op::Get { of: None, key: key.into() })
    }

    fn writes(&self) -> usize {
        self.asks.iter().filter(|op| matches!(op, Op::Change { .. })).count()
    }
}

#[test]
fn what_is_saved_comes_back_in_order_to_the_named_handler() {
    for (body, said) in [
        ("game.saved:get('k', 'show', 'extra')", "nil extra"),
        ("game.saved:set('k', 'v') game.saved:get('k', 'show')", "v"),
        ("game.saved:set('k', 1) game.saved:set('k', nil, 'show')", "nil"),
        ("game.saved:add('k', 2) game.saved:add('k', 0.5, 'show')", "2.5"),
        ("game.saved:max('k', -3) game.saved:max('k', -5, 'show')", "-3"),
        ("game.saved:min('k', 3) game.saved:min('k', 5, 'show')", "3"),
        ("player.saved:set('k', 1) game.players[2].saved:get('k', 'mine')", "P2 nil"),
        ("player.saved:set('k', 1) game.saved:set('k', 2) player.saved:get('k', 'mine')", "P1 1"),
        (
            "game.saved:update('k', 'append', 'a') game.saved:update('k', 'append', 'b') game.saved:get('k', 'show')",
            "ab",
        ),
        ("game.saved:update('k', 'append', 'a') game.saved:set('k', 'z', 'show')", "z"),
    ] {
        assert_eq!(on_go(body).start().go().run(8).said(), said, "{body}");
    }
}

#[test]
fn tables_and_vectors_come_back_as_they_were() {
    let body = "function rules.look(game, v) print(v.at, v.list[2], v.deep.flag, v['ä\\0'], #v.none) end
        game.saved:set('k', { at = vec(1, 0.1, 3), list = { 1, 2 ^ 60 + 256 }, deep = { flag = false }, ['ä\\0'] = 0.1, none = {} }, 'look')
        print(vec(1, 0.1, 3), 2 ^ 60 + 256, false, 0.1, 0)";
    let mut game = on_go(body).start();
    game.go().run(2);
    assert_eq!(game.prints[0], game.prints[1]);
}

#[test]
fn a_leaderboard_has_names_and_follows_the_writes_before_it() {
    let body = "function rules.rows(game, rows) for _, row in rows do print(row.name, row.value) end end
        function rules.double(old) return old * 2 end
        player.saved:add('wins', 2) game.players[2].saved:add('wins', 3) game.saved:set('wins', 99)
        player.saved:update('wins', 'double') game.saved:top('wins', 5, 'rows') game.saved:bottom('wins', 1, 'rows')";
    assert_eq!(on_go(body).start().go().run(6).said(), "P1 4, P2 3, P2 3");
}

#[test]
fn an_update_loses_nothing_to_another_room() {
    let mut game = on_go("game.saved:update('k', 'append', 'a')").start();
    for other in ["x", "xy", "xyz"] {
        if other == "x" {
            game.go();
        }
        game.run(1).ask_store(Op::Change {
            of: None,
            key: "k".into(),
            change: Change::Set(json!(other)),
        });
    }
    assert_eq!(game.run(3).stored("k"), "xyza");
}

#[test]
fn a_player_who_leaves_is_still_saved() {
    let source = "function rules.leave(game, player)
        player.saved:update('k', 'append', 'bye') player.saved:get('k', 'mine') end";
    let mut game = rules(&format!("{HANDLERS} {source}")).start();
    game.run(1).next.leaves = vec![PlayerId(2)];
    assert!(game.run(1).sim.awaits_saved(PlayerId(2)));
    assert!(!game.run(4).sim.awaits_saved(PlayerId(2)));
    let of = Some(Owner { key: "2".into(), name: String::new() });
    assert_eq!(
        (game.ask_store(Op::Get { of, key: "k".into() }), game.said()),
        (json!("bye"), "".into())
    );
}

#[test]
fn a_bot_reads_nil_and_never_reaches_the_store() {
    let body = "local bot = game.players[3] bot.saved:add('k', 5, 'mine') bot.saved:update('k', 'append', 'a') bot.saved:get('k', 'mine')";
    let mut game = on_go(body).start();
    game.next.seated.push(Who { is_bot: true, ..who(3) });
    assert_eq!((game.go().run(6).said(), game.asks.len()), ("P3 5, P3 nil".into(), 0));
}

#[test]
fn a_failure_is_reported_at_the_line_that_asked_and_is_never_taken_for_an_empty_record() {
    let mut game = on_go("game.saved:set('k', 'text') game.saved:add('k', 1, 'show')").start();
    game.go()
        .endure(3)
        .expect_error("rules.lua:2", "saved data 'k': what is saved there is not a number");
    assert_eq!(game.said(), "");
    for (function, words) in [("error('no')", "no"), ("return print", "expected plain data")] {
        let body = format!(
            "function rules.f() {function} end game.saved:set('k', 1) game.saved:update('k', 'f') game.saved:get('k', 'show')"
        );
        assert_eq!(
            on_go(&body).start().go().endure(5).expect_error("rules.lua:2", words).said(),
            "1"
        );
    }
}

#[test]
fn a_reply_reaches_the_handler_of_the_version_that_runs_when_it_comes() {
    let mut game = on_go("game.saved:add('k', 1, 'show')").start();
    game.go().run(1).edit("(game, ...) print(", "(game, ...) print('new', ").unwrap();
    assert_eq!((game.run(2).said(), game.writes()), ("new 1".into(), 1));

    game.go().run(1);
    game.sim = game.sim.restart_under(&game.folder.version(), [1; 32]).unwrap();
    assert_eq!((game.run(2).said(), game.writes()), ("new 2".into(), 2));
}

#[test]
fn a_tick_that_runs_again_writes_once() {
    let body = "game.saved:add('k', 1) game.saved:update('u', 'append', 'a')";
    let once = |game: &mut Game| {
        game.endure(4);
        assert_eq!((game.stored("k"), game.stored("u")), (json!(1), json!("a")));
    };
    let mut tried = on_go(body).start();
    once(tried.run(1).go().edit("n = 0", "n = 1").unwrap());

    let mut twice = on_go(body).start();
    twice.go();
    for _ in 0..4 {
        twice.sim.step_twice(&mem::take(&mut twice.next));
        twice.collect();
    }
    assert_eq!(twice.errors, []);
    once(&mut twice);

    let mut traced = on_go(&format!("{body} game.state.n = 'bad'")).start();
    once(traced.go());
    traced.expect_error("rules.lua:2", "game.state.n");

    let mut host =
        rules("function rules.control(game, player) player.saved:add('k', 1) end").start();
    let mut guest = guest_of(host.run(1));
    assert_eq!((predict(&mut guest, false), guest.take_asks()), ("".into(), vec![]));
}

#[test]
fn a_rewind_repeats_no_write_and_loses_none() {
    let body = "game.saved:add('k', 2, 'show') game.saved:update('u', 'append', 'a') game.saved:set('s', 1) game.saved:max('m', 1)";
    // The second rewind comes while the writes are still under way.
    for wait in [9, 1] {
        let mut game = on_go(body).start();
        let checkpoint = game.run(1).sim.checkpoint();
        game.go().run(wait).said();
        for _ in 0..2 {
            game.sim.rewind(checkpoint.clone()).unwrap();
            assert_eq!((game.go().run(9).said(), game.writes()), ("2".into(), 4));
        }
        assert_eq!((game.go().run(9).said(), game.stored("u")), ("4".into(), json!("aa")));
    }
}

#[test]
fn after_a_rewind_the_store_ends_as_the_match_now_goes() {
    for (before, after, expected) in [
        ("add('k', 10)", "add('k', 12)", json!(12)),
        ("set('k', 1) S:set('k', 2)", "set('k', 1)", json!(1)),
        ("set('k', 0) S:add('k', 1)", "set('k', 0) S:add('k', 1)", json!(1)),
        ("update('k', 'append', 'a')", "update('k', 'append', 'b')", json!("ab")),
    ] {
        let mut game = on_go(&format!("local S = game.saved S:{before}")).start();
        let checkpoint = game.run(1).sim.checkpoint();
        game.go().run(5).edit(before, after).unwrap();
        game.sim.rewind(checkpoint).unwrap();
        assert_eq!(game.go().run(5).stored("k"), expected, "{before}");
    }
}

#[test]
fn a_handler_that_was_waiting_at_the_checkpoint_runs_again_and_its_write_does_not() {
    let mut game = on_go("game.saved:add('k', 1, 'show')").start();
    let checkpoint = game.go().run(1).sim.checkpoint();
    game.run(3).sim.rewind(checkpoint).unwrap();
    assert_eq!((game.run(3).said(), game.writes()), ("1, 1".into(), 1));
}

#[test]
fn a_misuse_says_what_was_expected() {
    for (body, words) in [
        ("game.saved.get('k', 'show')", "call it with a colon"),
        ("game.saved:get('k')", "the name of a function in rules: expected a string"),
        ("game.saved:get('k', 'shwo')", "Did you mean 'show'?"),
        ("game.saved:set('', 1)", "key: expected 1 to 128 bytes"),
        ("game.saved:set('a\\0', 1)", "no control characters"),
        ("game.saved:set('k', { player })", "value[1]: a player lasts for one match"),
        ("game.saved:set('k', { [2] = 1 })", "strings as keys, got the key 2"),
        ("game.saved:add('k', 0 / 0)", "amount: expected a finite number"),
        ("player.saved:top('k', 5, 'show')", "Call it on game.saved"),
        ("player.saved.player = nil", "read-only"),
    ] {
        let mut game = on_go(body).start();
        assert_eq!(game.go().endure(2).expect_error("rules.lua:2", words).asks, []);
    }
}

#[test]
fn each_limit_holds_just_under_just_over_and_at_ten_times() {
    for (body, limit, words) in [
        ("game.saved:set(string.rep('k', N), 1)", limits::SAVED_KEY, "1 to 128 bytes"),
        ("game.saved:set('k', string.rep('v', N - 2))", limits::SAVED_VALUE, "limit of 64 KiB"),
        ("game.saved:top('k', N, 'show')", limits::TOP as usize, "expected 1 to 100"),
        ("for i = 1, N do game.saved:add('k', 1) end", limits::ASKS, "8192 asks"),
        ("for i = 1, N do game.saved:set('k', string.rep('v', 32760)) end", 512, "16 MiB"),
    ] {
        let with = |n: usize| on_go(&body.replace('N', &n.to_string())).start();
        with(limit).go().run(2);
        for n in [limit + 1, limit * 10] {
            with(n).go().endure(2).expect_error("rules.lua:2", words);
        }
    }
}

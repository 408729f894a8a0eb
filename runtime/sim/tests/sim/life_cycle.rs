use kumpu_sim::{PlayerId, Tick, Value, Who};
use serde_json::json;

use crate::game::{rules, who};

const ANNOUNCER: &str = "
    function rules.start(game) print('start', #game.players) end
    function rules.join(game, player) print('join', player.name) end
    function rules.leave(game, player) print('leave', player.name, #game.players) end";

#[test]
fn start_sees_every_player_and_then_each_joins() {
    let mut game = rules(ANNOUNCER).start();
    assert_eq!(game.sim.take_output(), []);
    assert_eq!(game.run(2).said(), "start 2, join P1, join P2");
    game.next.seated = vec![who(3), Who { connected: false, ..who(2) }];
    assert_eq!(game.run(2).said(), "join P3");
}

#[test]
fn a_tick_runs_in_the_promised_order() {
    let behaviour = "return {
        tick = function() print('behaviour') end,
        trigger = function(game, self) print('contact', self.position.y < 0) end }";
    let source = "
        rules.rpc = { go = { run = function(game)
            print('rpc')
            game:after(0, 'ring')
            game:spawn({ shape = 'box', body = 'static', sensor = true })
            game:spawn({ shape = 'box', behaviour = 'b' })
        end } }
        function rules.control(game, player) print('control', player.seat) end
        function rules.ring() print('timer') end
        function rules.tick() print('tick') end";
    let mut game = rules(&format!("{ANNOUNCER} {source}")).with("scripts/b.lua", behaviour).start();
    game.run(1).said();
    (game.next.seated, game.next.leaves) = (vec![who(3)], vec![PlayerId(2)]);
    let order =
        "join P3, leave P2 3, rpc, control 1, control 3, timer, behaviour, tick, contact true";
    assert_eq!(game.call(1, "go", &[]).run(1).said(), order);
}

#[test]
fn players_are_listed_by_seat_when_a_seat_is_used_again() {
    let source = "function rules.join(game) print(game.players[1].name, game.players[1].id) end";
    let mut game = rules(source).start();
    game.run(1).next.leaves = vec![PlayerId(1)];
    game.run(1).said();
    game.next.seated = vec![Who { seat: 1, ..who(9) }];
    assert_eq!(game.run(1).said(), "P9 9");
}

#[test]
fn a_leaver_takes_what_they_own_and_reads_nil_from_then_on() {
    let mut game = rules(
        "rules.state = { turn = kumpu.player(), queue = kumpu.list(kumpu.player()),
                         votes = kumpu.map(kumpu.player(), 0) }
        rules.player = { ball = kumpu.entity() }
        function rules.join(game, player)
            player.ball = game:spawn({ owner = player, name = player.name })
            game:spawn({ owner = player, name = 'flag' .. player.id })
            game.state.turn, game.state.votes[player] = player, 1
            table.insert(game.state.queue, player)
        end
        function rules.leave(game, player)
            print(player.ball.alive, game.state.turn.name)
            game:find('flag2').owner = nil
        end
        function rules.tick(game) if #game.players == 1 then print(game.state.turn, #game.state.queue) end end",
    )
    .start();
    game.run(2).next.leaves = vec![PlayerId(2), PlayerId(2), PlayerId(77)];
    assert_eq!(game.run(1).said(), "true P2, nil 1");
    assert_eq!(game.state(), json!({ "turn": null, "queue": [1], "votes": { "1": 1 } }));
    assert!(game.find("P2").is_none() && game.find("flag2").is_some());
}

#[test]
fn a_restart_keeps_the_players_and_the_clock_and_nothing_else() {
    let source = "
        rules.state, rules.player = { round = 0 }, { score = 0 }
        rules.rpc = { play = { run = function(game, player)
            game.state.round, player.score = 5, 7
            print(game:spawn({}).id, game.tick)
            game:after(0.1, 'ring')
            game:restart()
        end } }
        function rules.ring() print('ring') end";
    let mut game = rules(&format!("{ANNOUNCER} {source}")).start();
    game.run(1).said();
    assert_eq!(game.call(1, "play", &[]).run(1).state(), json!({ "round": 5 }));
    assert_eq!(game.run(20).said(), "1 2, start 2, join P1, join P2");
    let now = game.json();
    assert_eq!(
        [&now["state"]["round"], &now["players"][0]["fields"]["score"], &now["entities"]],
        [0; 3]
    );
    assert_eq!(game.call(1, "play", &[]).run(1).said(), "2 23");
}

#[test]
fn weeks_of_ticks_change_nothing() {
    let mut game = rules(
        "rules.rpc = { go = { run = function(game) game:after(1, 'ring', game.tick, game.time) end } }
        function rules.ring(game, tick, time) print(game.tick - tick, math.abs(game.time - time - 1) < 1e-7) end",
    )
    .start();
    for tick in [65_500, u64::from(u32::MAX) - 30] {
        game.run(1).sim.state().borrow_mut().set_tick(Tick(tick), 60);
        assert_eq!(game.call(1, "go", &[]).run(70).said(), "60 true");
        assert_eq!(game.sim.state().borrow().time, (tick + 70) as f64 / 60.0);
    }
}

#[test]
fn an_error_is_shown_once_and_everything_else_goes_on() {
    let behaviour = "return { state = { n = 0 }, tick = function(game, self)
        if self.name == 'bad' then error({}) end
        game.state.behaved += 1 end }";
    let mut game = rules(
        "rules.state = { ticks = 0, behaved = 0, controlled = 0 }
        function rules.start(game) for _, name in { 'a', 'bad', 'c' } do game:spawn({ name = name, behaviour = 'b' }) end end
        function rules.control(game, player)
            if player.seat == 1 then error('no luck in tick ' .. game.tick) end
            game.state.controlled += 1
        end
        function rules.tick(game) game.state.ticks += 1 end",
    )
    .with("scripts/b.lua", behaviour)
    .start();
    assert_eq!(game.endure(50).state(), json!({ "ticks": 50, "behaved": 100, "controlled": 50 }));
    let places: Vec<_> =
        game.errors.iter().map(|error| (error.file.as_str(), error.line)).collect();
    assert_eq!(places, [("scripts/rules.lua", Some(4)), ("scripts/b.lua", Some(2))]);
}

#[test]
fn events_keep_their_order_their_audience_and_their_entities() {
    let mut game = rules(
        "function rules.start(game)
            local spark = game:spawn({ name = 'spark' })
            game:emit('flash', spark, nil, 3)
            game.players[2]:emit('secret', 'word')
            spark:destroy()
        end",
    )
    .start();
    let [flash, secret] = &game.run(2).events[..] else { panic!("{:?}", game.events) };
    assert_eq!(
        (&*flash.name, flash.to, &flash.args[1..]),
        ("flash", None, &[Value::Nil, Value::Number(3.0)][..])
    );
    assert_eq!(&*flash.named[0].traits.name, "spark");
    assert_eq!((secret.to, &secret.args[..]), (Some(PlayerId(2)), &["word".into()][..]));
}

#[test]
fn an_entity_that_is_destroyed_before_the_round_gets_no_tick() {
    let source = "function rules.start(game)
            for _, name in { 'a', 'b', 'c' } do game:spawn({ name = name, behaviour = 'named' }) end
        end
        function rules.control(game)
            if game.tick == 2 and game:find('b') then game:find('b'):destroy() end
        end";
    let behaviour = "return { tick = function(_, self) print(self.name) end }";
    let mut game = rules(source).with("scripts/named.lua", behaviour).start();
    assert_eq!(game.run(3).said(), "a, b, c, a, c, a, c");
}

#[test]
fn an_error_in_one_entitys_tick_leaves_the_others_theirs() {
    let source =
        "function rules.start(game) for _ = 1, 6 do game:spawn({ behaviour = 'odd' }) end end";
    let behaviour = "return { tick = function(game, self)
        print(self.id)
        if self.id == 3 then game.entities[4]:destroy() end
        assert(self.id == 3, 'no')
    end }";
    let mut game = rules(source).with("scripts/odd.lua", behaviour).start();
    assert_eq!(game.endure(1).expect_error("odd.lua:4", "no").said(), "1, 2, 3, 5, 6");
}

#[test]
fn a_shot_from_a_slow_link_misses_what_the_last_one_destroyed() {
    let source = "function rules.start(game) game:spawn({ shape = 'sphere', gravity = 0 }) end
        function rules.control(game, player)
            for _ = 1, game.tick == 9 and player.seat == 2 and 2 or 0 do
                local hit = game:raycast(vec(-5, 0, 0), vec(1, 0, 0), 9, { seen_by = player })
                print(player, hit and hit.entity)
                if hit then hit.entity:destroy() end
            end
        end";
    let mut game = rules(source).start();
    game.next.delays.push((PlayerId(2), 4.0));
    assert_eq!(game.run(9).said(), "player 2 entity 1, player 2 nil");
}

#[test]
fn an_entity_can_drop_its_children_as_it_is_destroyed() {
    let source = "function rules.start(game)
        local hero = game:spawn({ behaviour = 'hero' })
        game:spawn({ name = 'flag', parent = hero })
        game:spawn({ name = 'hat', parent = hero })
        hero:destroy()
    end";
    let hero = "return { destroy = function(game) game:find('flag').parent = nil end }";
    let mut game = rules(source).with("scripts/hero.lua", hero).start();
    assert!(game.run(1).find("flag").is_some() && game.find("hat").is_none());
}

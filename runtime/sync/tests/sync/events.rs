use kumpu_sim::Value;

use crate::fixture::*;

#[test]
fn events_come_once_and_in_order_with_entities_that_no_snapshot_held() {
    let rules = r#"
    return { tick = function(game)
      if game.tick > 120 and game.tick <= 420 then
        local spark = game:spawn({ shape = "sphere", position = vec(game.tick, 0, 0), name = "spark" })
        game:emit("spark", game.tick - 120, { of = spark })
        if game.tick % 3 == 0 then spark:destroy() else game:after(0, "fade", spark) end
      end
    end, fade = function(game, spark) spark:destroy() end }"#;
    let bot = r#"return { on = { spark = function(game, count, it) print(count, it.of.name, math.round(it.of.position.x)) end } }"#;
    let mut game = Match::running(&[(RULES, rules), (BOT, bot)], &[Link::bad_wifi()]);
    game.run(seconds(12));
    let expected: Vec<_> =
        (1..=300).map(|count| format!("{count}\tspark\t{}", count + 120)).collect();
    assert_eq!(prints(&game.guests[0].notices), expected);
    assert_eq!(game.screen(0).entities.len(), 0, "a ghost remains");
}

#[test]
fn an_event_to_one_player_reaches_nobody_else() {
    let rules = r#"return { tick = function(game) if game.tick == 200 then game.players[2]:emit("psst", game.players[1]) end end }"#;
    let bot =
        r#"return { on = { psst = function(game, about) print(game.me.seat, about.name) end } }"#;
    let mut game = Match::running(&[(RULES, rules), (BOT, bot)], &[slow_link(10), slow_link(200)]);
    game.host.add_bot();
    game.run(seconds(5));
    assert_eq!(prints(&game.guests[0].notices), ["2\tHost"]);
    assert!(
        prints(&game.guests[1].notices).is_empty()
            && prints(&game.notices).is_empty()
            && game.host.take_events().is_empty()
    );
}

#[test]
fn an_event_from_control_reaches_its_player_at_once_and_only_once() {
    let rules = r#"
    return {
      input = { honk = require("kumpu").boolean({ pulse = true }) },
      control = function(game, player) if player.input.honk then game:emit("honk") end end,
    }"#;
    let mut game = Match::running(&[(RULES, rules)], &[Link::bad_wifi(); 2]);
    game.run(seconds(1));
    for _ in 0..50 {
        game.guests[0].guest.input(pulse("honk", Value::Boolean(true)));
        game.run(seconds(0.02));
        assert_eq!(game.guests[0].guest.take_events().len(), 1);
        game.run(seconds(0.08));
    }
    game.run(seconds(3));
    assert_eq!([0, 1].map(|guest| game.guests[guest].guest.take_events().len()), [0, 50]);
    assert_eq!(game.host.take_events().len(), 50);
}

#[test]
fn a_huge_message_arrives_whole_or_its_sender_is_told_the_limit() {
    let rules = r#"
    return { rpc = { echo = { args = { "" }, run = function(game, player, text)
      game:emit("echo", text)
      game:emit("echo", text:rep(20))
    end } } }"#;
    let bot = r#"
    return {
      state = { sent = false },
      on = { echo = function(game, text) print(#text) end },
      input = function(game)
        if not game.memory.sent then
          game.memory.sent = true
          game:call("echo", ("x"):rep(60000))
          game:call("echo", ("x"):rep(1000000))
        end
      end,
    }"#;
    let mut game = Match::running(&[(RULES, rules), (BOT, bot)], &[Link::bad_wifi()]);
    game.run(seconds(10));
    assert_eq!(prints(&game.guests[0].notices), ["60000"]);
    for (notices, place) in [
        (&game.notices, "scripts/rules.lua:4: game:emit"),
        (&game.guests[0].notices, "scripts/bot.lua:9: game:call"),
    ] {
        let errors = errors(notices);
        assert!(
            matches!(&errors[..], [error] if error.starts_with(place) && error.contains("64 KiB")),
            "{errors:?}"
        );
    }
    assert_eq!(ending(&game.guests[0].notices), None);
}

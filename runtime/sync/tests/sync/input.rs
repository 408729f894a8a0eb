use kumpu_sim::{Value, Vec3};

use crate::fixture::*;

#[test]
fn each_pulse_and_each_call_acts_exactly_once() {
    for seed in 0..8 {
        let mut game = Match::seeded(&[(RULES, BALLS)], seed).start(&[Link::bad_wifi(); 2]);
        for round in 0..200 {
            // Some come in a gap of two seconds, and so are very late.
            game.guests[1].set_link(if (60..100).contains(&round) {
                dead_link()
            } else {
                Link::bad_wifi()
            });
            for guest in 0..2 {
                game.guests[guest]
                    .guest
                    .input(pulse("poke", Value::Vector(Vec3::X * (1.0 - 2.0 * guest as f32))));
                game.call(guest, "count", vec![]);
            }
            game.run(seconds(0.05));
        }
        game.run(seconds(4));
        for guest in 0..2 {
            let screen = game.screen(guest);
            for fields in [game.on_host(guest), game.fields(&screen, guest)] {
                assert_eq!(
                    (&fields["pokes"], &fields["calls"]),
                    (&json!(200), &json!(200)),
                    "seed {seed}"
                );
            }
        }
    }
}

const ECHO: &str = r#"
local kumpu = require("kumpu")
return {
  player = { speed = 0, steer = vec(0, 0, 0), said = "" },
  input = { speed = kumpu.number({ default = 1, min = 0, max = 5 }), steer = kumpu.vector({ max = 2 }) },
  control = function(game, player) player.speed, player.steer = player.input.speed, player.input.steer end,
  rpc = {
    say = {
      args = { kumpu.string({ max = 5 }), kumpu.number({ min = 1, max = 3 }) },
      run = function(game, player, text, times) player.said ..= text:rep(times) end,
    },
    slow = { rate = 2, run = function(game, player) player.said ..= "." end },
  },
}
"#;

#[test]
fn held_input_is_clamped_holds_through_a_gap_and_lets_go_in_silence() {
    let mut game = Match::running(&[(RULES, ECHO)], &[slow_link(100)]);
    game.guests[0].guest.input(held("speed", Value::Number(9.0)));
    game.run(seconds(1));
    game.guests[0].set_link(dead_link());
    game.run(seconds(0.2));
    assert_eq!(game.on_host(0)["speed"], 5);
    game.run(seconds(0.2));
    assert_eq!(game.on_host(0)["speed"], 1);
    game.guests[0].set_link(slow_link(100));
    game.run(seconds(0.5));
    assert_eq!(game.on_host(0)["speed"], 5);
}

#[test]
fn input_that_is_not_finite_or_of_the_wrong_type_never_reaches_the_rules() {
    let mut game = Match::running(&[(RULES, ECHO)], &[slow_link(20); 3]);
    game.guests[0].guest.input(held("speed", "fast".into()));
    game.guests[1].guest.input(held("steer", Value::Vector(Vec3::NAN)));
    game.guests[2].guest.input(held("steer", Value::Vector(Vec3::X * 100.0)));
    game.run(seconds(0.5));
    assert_eq!(game.on_host(0)["speed"], 1);
    assert_eq!(game.on_host(2)["steer"], json!([2, 0, 0]));
    assert!(
        game.host_state().to_json()["players"].as_array().unwrap()[..3]
            .iter()
            .all(|p| p["fields"]["steer"][1] == 0)
    );
    assert_eq!(errors(&game.notices), [""; 0]);
}

#[test]
fn a_bot_that_returns_nan_is_told_and_stays_in_the_match() {
    let bot = "return {\n input = function() return { steer = vec(0 / 0, 0, 0) } end,\n}";
    let mut game = Match::running(&[(RULES, ECHO), (BOT, bot)], &[slow_link(20)]);
    game.run(seconds(1));
    let errors = errors(&game.guests[0].notices);
    assert!(
        matches!(&errors[..], [error] if error.starts_with("scripts/bot.lua:2: input.steer: expected a finite vector")),
        "{errors:?}"
    );
    assert_eq!(game.on_host(0)["steer"], json!([0, 0, 0]));
}

#[test]
fn a_call_that_breaks_its_declaration_never_reaches_lua() {
    let mut game = Match::running(&[(RULES, ECHO)], &[Link::bad_wifi()]);
    let number = Value::Number;
    for args in [
        vec![],
        vec!["toolong".into(), number(1.0)],
        vec!["a".into(), number(4.0)],
        vec![number(1.0), number(1.0)],
        vec!["a".into(), number(1.0), number(1.0)],
        vec!["ok".into(), number(2.0)],
    ] {
        game.call(0, "say", args);
    }
    game.call(0, "unheard_of", vec![]);
    game.run(seconds(3));
    assert_eq!(game.on_host(0)["said"], "okok");
    assert_eq!(ending(&game.guests[0].notices), None);
}

#[test]
fn calls_over_their_rate_are_dropped() {
    let mut game = Match::running(&[(RULES, ECHO)], &[slow_link(20)]);
    for _ in 0..105 {
        game.call(0, "slow", vec![]);
        game.run(seconds(0.05));
    }
    // Two at once, and then two a second.
    assert_eq!(game.on_host(0)["said"], ".".repeat(12));
}

#[test]
fn a_guest_whose_clock_runs_fast_gains_no_speed() {
    let mut game = Match::running(&[(RULES, BALLS)], &[slow_link(20); 2]);
    game.guests[1].clock_speed = 3;
    for guest in 0..2 {
        game.guests[guest].guest.input(held("steer", Value::Vector(Vec3::Z)));
    }
    game.run(seconds(5));
    let state = game.host_state();
    let [honest, hasty] = [1, 2].map(|at| state.entities.as_slice()[at].motion.position.z);
    assert!(honest > 15.0 && hasty > 10.0 && hasty < honest + 0.2, "{honest} {hasty}");
}

#[test]
fn calls_within_their_rate_all_count_when_a_gap_has_bunched_them() {
    let mut game = Match::running(&[(RULES, ECHO)], &[slow_link(20)]);
    game.run(seconds(1));
    game.guests[0].set_link(dead_link());
    // Two at once use up the allowance, and the rest keep just within the rate.
    game.call(0, "slow", vec![]);
    for _ in 0..3 {
        game.call(0, "slow", vec![]);
        game.run(seconds(0.6));
    }
    game.guests[0].set_link(slow_link(20));
    game.run(seconds(2));
    assert_eq!(game.on_host(0)["said"], "....");
}

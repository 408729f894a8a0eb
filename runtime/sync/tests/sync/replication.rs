use kumpu_sim::{Value, Vec3};

use crate::fixture::*;

#[test]
fn guests_end_with_the_hosts_fields_and_with_bodies_within_two_millimetres() {
    let tumbling = BALLS.replace("return rules", r#"
    function rules.start(game)
      game:spawn({ shape = "box", size = vec(200, 1, 200), position = vec(0, -0.6, 0), body = "static" })
      for i = 1, 40 do
        game:spawn({ shape = "box", position = vec(i % 7 * 2, 2 + i / 4, i % 5 * 2 + 1), rotation = vec(i, 2 * i, 3 * i) })
      end
    end
    return rules"#);
    for seed in 0..4 {
        let mut game = Match::seeded(&[(RULES, &tumbling)], seed).start(&[Link::bad_wifi(); 3]);
        for round in 0..30u8 {
            let poke = Vec3::new(f32::from(round).sin(), 0.0, f32::from(round).cos());
            game.guests[usize::from(round % 3)].guest.input(pulse("poke", Value::Vector(poke)));
            game.run(seconds(0.1));
        }
        game.run(seconds(12));
        let host = game.host_state();
        for guest in 0..3 {
            for state in [game.guest_state(guest), game.screen(guest)] {
                assert_eq!(state.to_json()["players"], host.to_json()["players"]);
                let (metres, degrees) = worst_error(&host, &state);
                assert!(metres <= 0.002 && degrees <= 0.6, "seed {seed}: {metres} m, {degrees}°");
            }
            assert_eq!(errors(&game.guests[guest].notices), [""; 0]);
        }
    }
}

#[test]
fn a_guest_reports_the_state_of_the_tick_that_the_host_sent() {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::bad_wifi()]);
    game.guests[0].guest.watch_state(30);
    game.run(seconds(10));
    let states: Vec<_> = game.guests[0]
        .notices
        .iter()
        .filter_map(|n| if let Notice::State(state) = n { Some(state) } else { None })
        .collect();
    assert!((19..=21).contains(&states.len()), "{}", states.len());
    assert!(
        states
            .iter()
            .all(|state| state["tick"] == state["state"]["ticks"] && state["entities"] == 2)
    );
}

#[test]
fn numbers_travel_exactly_unless_they_have_a_step() {
    let rules = r#"
    local kumpu = require("kumpu")
    return {
      state = { exact = 0, big = 0, rough = kumpu.number({ step = 0.1 }), at = kumpu.vector({ step = 0.5 }) },
      start = function(game)
        local state = game.state
        state.exact, state.big, state.rough, state.at = math.pi, 2 ^ 53 - 1, 0.2987, vec(1.3, -0.2, 7.74)
      end,
    }"#;
    let mut game = Match::running(&[(RULES, rules)], &[Link::bad_wifi()]);
    let expected = json!({ "exact": std::f64::consts::PI, "big": (1u64 << 53) - 1, "rough": 0.3, "at": [1.5, 0, 7.5] });
    assert_eq!(game.guest_state(0).to_json()["state"], expected);
}

#[test]
fn one_who_joins_while_a_list_grows_sees_each_item_once() {
    let rules = r#"
    return {
      state = { log = require("kumpu").list(0) },
      tick = function(game) if game.tick <= 600 then table.insert(game.state.log, game.tick) end end,
    }"#;
    let mut game = Match::running(&[(RULES, rules)], &[]);
    for _ in 0..8 {
        game.run(seconds(1.01));
        game.join(person("Late"), Link::bad_wifi());
        for state in game.guests.iter_mut().filter_map(|place| place.guest.state()) {
            let log = state.to_json()["state"]["log"].clone();
            assert_eq!(log, json!(Vec::from_iter(1..=log.as_array().unwrap().len())));
        }
    }
    game.run(seconds(6));
    assert!(
        (0..8).all(|guest| game.guest_state(guest).to_json()["state"]["log"]
            == json!(Vec::from_iter(1..=600)))
    );
}

#[test]
fn fields_far_larger_than_a_datagram_arrive_and_keep_up() {
    let rules = r#"
    local kumpu = require("kumpu")
    return {
      state = { tiles = kumpu.map("", { height = 0, note = "" }) },
      start = function(game) for i = 1, 3000 do game.state.tiles["tile " .. i] = { note = ("n"):rep(i % 200) } end end,
      tick = function(game)
        if game.tick > 1 and game.tick < 300 and game.tick % 10 == 0 then
          for i = 1, game.tick * 3 do game.state.tiles["tile " .. i].height = math.random() end
          game.state.tiles["tile " .. 3000 - game.tick] = nil
        end
      end,
    }"#;
    let mut game = Match::running(&[(RULES, rules)], &[Link::bad_wifi()]);
    game.run(seconds(10));
    assert_eq!(errors(&game.notices), [""; 0]);
    assert_eq!(game.guest_state(0).fields, game.host_state().fields);
}

const CROWD: &str = r#"
return {
  start = function(game)
    for i = 0, 2999 do game:spawn({ shape = "sphere", position = vec(i % 60 * 3, 0, i // 60 * 3), gravity = 0 }) end
  end,
}"#;

#[test]
fn a_late_joiner_gets_three_thousand_entities_in_seconds_and_then_next_to_nothing() {
    let mut game = Match::running(&[(RULES, CROWD)], &[]);
    game.run(seconds(1));
    game.join(person("Late"), Link::bad_wifi());
    game.run(seconds(4));
    let state = game.guest_state(0);
    assert!(worst_error(&game.host_state(), &state).0 <= 0.002);

    let before = game.host.stats().bytes_sent;
    game.run(seconds(3));
    assert!(game.host.stats().bytes_sent - before < 3 * 2_000);
}

#[test]
fn hidden_fields_reach_only_those_who_may_see_them() {
    let rules = r#"
    local kumpu = require("kumpu")
    return {
      state = { deck = kumpu.list("", { to = "host" }) },
      player = { team = 0, hand = kumpu.string({ to = "owner" }), plan = kumpu.string({ to = "team" }) },
      join = function(game, player) player.team, player.hand, player.plan = player.seat % 2, "hand" .. player.seat, "plan" .. player.seat end,
      tick = function(game) game.state.deck = { tostring(math.random()):rep(30) } end,
    }"#;
    let mut game = Match::running(&[(RULES, rules)], &[slow_link(10), slow_link(100)]);
    let before = game.guests[1].guest.stats().bytes_received;
    game.run(seconds(2));
    let state = game.guest_state(1).to_json();
    let fields = [0, 1, 2].map(|at| state["players"][at]["fields"].clone());
    assert_eq!(state["state"]["deck"], Json::Null);
    assert_eq!(fields[0], json!({ "team": 1, "hand": null, "plan": "plan1" }));
    assert_eq!(fields[1], json!({ "team": 0, "hand": null, "plan": null }));
    assert_eq!(fields[2], json!({ "team": 1, "hand": "hand3", "plan": "plan3" }));
    assert!(game.guests[1].guest.stats().bytes_received - before < 2 * 1_500, "the deck travels");
}

#[test]
fn nothing_changes_past_tick_65536() {
    let mut game = Match::running(
        &[(MANIFEST, "name = \"Long\"\ntick_rate = 240\nsend_rate = 240"), (RULES, BALLS)],
        &[slow_link(10)],
    );
    game.run(seconds(270));
    for _ in 0..100 {
        game.guests[0].guest.input(pulse("poke", Value::Vector(Vec3::Z)));
        game.run(seconds(0.1));
    }
    let (host, guest) = (game.host_state(), game.guest_state(0));
    assert!(guest.tick.0 > 66_000 && host.tick.0 - guest.tick.0 < 5);
    assert_eq!(
        (guest.time, &game.fields(&guest, 0)["pokes"]),
        (guest.tick.0 as f64 / 240.0, &json!(100))
    );
}

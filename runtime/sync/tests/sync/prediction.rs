use kumpu_sim::{Entity, State, Value, Vec3};

use crate::fixture::*;

const FRAME: f64 = 1.0 / 60.0;

fn ball(state: &State, seat: usize) -> Vec3 {
    let owner = Some(state.players[seat].who.id);
    state.entities.iter().find(|entity| entity.traits.owner == owner).unwrap().motion.position
}

/// Where something is drawn in each of the next frames.
fn film(game: &mut Match, guest: usize, frames: usize, find: impl Fn(&State) -> Vec3) -> Vec<Vec3> {
    let frame = |_| {
        game.run(seconds(FRAME));
        find(&game.screen(guest))
    };
    (0..frames).map(frame).collect()
}

/// The sharpest change of speed from one frame to the next, in metres a frame.
fn jerk(film: &[Vec3]) -> f32 {
    film.windows(3).map(|w| (w[2] - 2.0 * w[1] + w[0]).length()).fold(0.0, f32::max)
}

#[test]
fn your_own_ball_moves_at_once_and_is_never_seen_to_be_corrected() {
    let mut game =
        Match::running(&[(RULES, BALLS)], &[Link { lag: seconds(0.25), ..Link::bad_wifi() }]);
    game.run(seconds(3));
    for _ in 0..10 {
        let start = film(&mut game, 0, 1, |state| ball(state, 1))[0];
        let on_host = ball(&game.host_state(), 1);
        game.guests[0].guest.input(pulse("poke", Value::Vector(Vec3::Z)));
        let first = film(&mut game, 0, 2, |state| ball(state, 1));
        assert!(first[1].z - start.z > 0.05 && ball(&game.host_state(), 1).z - on_host.z < 0.02);
        let rest = film(&mut game, 0, 200, |state| ball(state, 1));
        assert!(jerk(&rest) < 0.02, "{}", jerk(&rest));
    }
}

#[test]
fn a_ball_that_you_hit_moves_on_your_screen_before_the_host_can_know() {
    let mut game = Match::running(&[(RULES, BALLS)], &[slow_link(300)]);
    game.run(seconds(2));
    game.guests[0].guest.input(pulse("poke", Value::Vector(-Vec3::X)));
    let mut nearest = f32::MAX;
    for _ in 0..120 {
        game.run(seconds(FRAME));
        let screen = game.screen(0);
        nearest = nearest.min(ball(&screen, 0).distance(ball(&screen, 1)));
        if ball(&screen, 0).x < 2.9 {
            assert_eq!(ball(&game.host_state(), 0).x, 3.0);
            return assert!(nearest > 0.9, "the balls were seen to overlap: {nearest}");
        }
    }
    panic!("the ball was never hit");
}

#[test]
fn another_players_ball_glides_over_a_bad_link() {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::bad_wifi()]);
    game.host.input(held("steer", Value::Vector(Vec3::Z)));
    game.run(seconds(4));
    let film = film(&mut game, 0, 600, |state| ball(state, 0));
    assert!(film.windows(2).all(|pair| pair[1].z > pair[0].z), "it stood still or went back");
    assert!(jerk(&film) < 0.02, "{}", jerk(&film));
}

#[test]
fn a_teleport_does_not_slide() {
    let rules = BALLS.replace("game.state.ticks += 1", "if game.tick == 301 then for _, p in game.players do p.ball:teleport(p.ball.position + vec(0, 0, 3)) end end");
    let mut game = Match::running(&[(RULES, &rules)], &[Link::bad_wifi()]);
    let film = film(&mut game, 0, 480, |state| Vec3::new(ball(state, 0).z, ball(state, 1).z, 0.0));
    assert!(film.iter().all(|at| [at.x, at.y].iter().all(|z| [0.0, 3.0].contains(z))));
    assert_eq!((film[0], film[479]), (Vec3::ZERO, Vec3::new(3.0, 3.0, 0.0)));
}

#[test]
fn your_own_shot_appears_at_once_and_merges_with_the_hosts() {
    let rules = r#"
    return {
      state = { shots = 0 },
      player = { ammo = 5 },
      input = { fire = require("kumpu").boolean({ pulse = true }) },
      control = function(game, player)
        if player.input.fire and player.ammo > 0 then
          player.ammo -= 1
          game.state.shots += 1
          game:spawn({ shape = "sphere", owner = player, gravity = 0, velocity = vec(0, 0, 6), hits = {} })
        end
      end,
    }"#;
    let mut game = Match::running(&[(RULES, rules)], &[Link::bad_wifi()]);
    game.run(seconds(2));
    game.guests[0].guest.input(pulse("fire", Value::Boolean(true)));
    game.run(seconds(0.02));
    let screen = game.screen(0);
    assert_eq!(
        (&game.fields(&screen, 0)["ammo"], &screen.to_json()["state"]["shots"]),
        (&json!(4), &json!(0))
    );
    let key = screen.entities.as_slice()[0].key();
    let only = |state: &State| -> Entity {
        assert_eq!(state.entities.iter().map(Entity::key).collect::<Vec<_>>(), [key]);
        state.entities.as_slice()[0].clone()
    };
    assert!(jerk(&film(&mut game, 0, 120, |state| only(state).motion.position)) < 0.03);
    assert_eq!(only(&game.screen(0)).id, only(&game.host_state()).id);
}

#[test]
fn a_call_made_when_the_screen_says_ready_is_never_early() {
    let rules = r#"
    return {
      player = { ready_at = 1, early = 0, good = 0 },
      rpc = { act = { run = function(game, player)
        if game.time < player.ready_at then player.early += 1 else player.good += 1 player.ready_at = game.time + 2 end
      end } },
    }"#;
    let bot = r#"
    return { state = { tried = 0 }, input = function(game, me)
      if game.time >= me.ready_at and game.memory.tried ~= me.ready_at then game.memory.tried = me.ready_at game:call("act") end
    end }"#;
    let mut game =
        Match::running(&[(RULES, rules), (BOT, bot)], &[Link::bad_wifi(), Link::default()]);
    game.run(seconds(20));
    for fields in [game.on_host(0), game.on_host(1)] {
        assert!(fields["early"] == 0 && fields["good"].as_u64() >= Some(8), "{fields}");
    }
}

#[test]
fn a_bouncing_ball_is_seen_to_reach_the_floor_and_never_to_sink_through_it() {
    let rules = r#"return { start = function(game)
      game:spawn({ shape = "box", size = vec(10, 1, 10), position = vec(0, -0.5, 0), body = "static", restitution = 1 })
      game:spawn({ shape = "sphere", position = vec(0, 4, 0), restitution = 1 })
    end }"#;
    let height = |state: &State| state.entities.as_slice()[1].motion.position.y;
    let lows = |heights: &[f32]| -> Vec<f32> {
        heights
            .windows(3)
            .filter(|w| w[1] < 1.0 && w[0] > w[1] && w[1] <= w[2])
            .map(|w| w[1])
            .collect()
    };
    for link in [slow_link(100), Link { loss: 0.2, ..Link::bad_wifi() }] {
        let mut game = Match::running(&[(RULES, rules)], &[link]);
        let (mut real, mut seen) = (f32::MAX, Vec::new());
        for _ in 0..10_000 {
            game.run(seconds(0.002));
            real = real.min(height(&game.host_state()));
            seen.push(height(&game.screen(0)));
        }
        let lows = lows(&seen);
        assert!(
            lows.len() >= 8 && lows.iter().all(|&low| low > real.min(0.5) - 0.01),
            "{lows:?}, really {real}"
        );
        assert!(
            lows.iter().filter(|&&low| low > 0.53).count() <= usize::from(link.loss > 0.0),
            "{lows:?}"
        );
    }
}

#[test]
fn a_shot_aimed_at_what_the_screen_shows_hits_a_running_target() {
    let rules = r#"
    return {
      state = { target = require("kumpu").entity() },
      player = { shots = 0, seen = 0, plain = 0 },
      input = { aim = require("kumpu").vector({ pulse = true }) },
      start = function(game) game.state.target = game:spawn({ shape = "capsule", size = vec(0.8, 1.8, 0.8), body = "kinematic", position = vec(0, 0, 10), velocity = vec(7, 0, 0) }) end,
      control = function(game, player)
        local aim = player.input.aim
        if aim == vector.zero then return end
        local from = aim - vec(0, 0, 10)
        player.shots += 1
        if game:raycast(from, aim - from, 50, { seen_by = player }) then player.seen += 1 end
        if game:raycast(from, aim - from, 50) then player.plain += 1 end
      end,
    }"#;
    for (link, hits) in [
        (slow_link(200), 40),
        (Link { lag: seconds(0.2), ..Link::bad_wifi() }, 40),
        (slow_link(900), 0),
    ] {
        let mut game = Match::running(&[(RULES, rules)], &[link]);
        game.run(seconds(3));
        for _ in 0..40 {
            let aim = game.screen(0).entities.as_slice()[0].motion.position;
            game.guests[0].guest.input(pulse("aim", Value::Vector(aim)));
            game.run(seconds(0.107));
        }
        game.run(seconds(2));
        assert_eq!(game.on_host(0), json!({ "shots": 40, "seen": hits, "plain": 0 }), "{link:?}");
    }
}

#[test]
fn a_character_rides_a_predicted_platform_with_no_correction_to_see() {
    let rules = r#"
    local kumpu = require("kumpu")
    return {
      player = { body = kumpu.entity() },
      input = { steer = kumpu.vector() },
      start = function(game) game:spawn({ shape = "box", size = vec(30, 1, 30), body = "kinematic", behaviour = "platform" }) end,
      join = function(game, player)
        player.body = game:spawn({ shape = "capsule", size = vec(0.8, 1.8, 0.8), body = "character", owner = player, position = vec(player.seat * 3, 1.5, 0) })
      end,
      control = function(game, player, dt) player.body:move((player.input.steer + vec(0, -2, 0)) * dt) end,
    }"#;
    let platform = "return { predicted = true, tick = function(game, self) self.position = vec(0, math.sin(game.time), 4 * math.sin(game.time)) end }";
    let mut game =
        Match::running(&[(RULES, rules), ("scripts/platform.lua", platform)], &[slow_link(250)]);
    game.run(seconds(2));
    game.screen(0);
    game.guests[0].guest.input(held("steer", Value::Vector(Vec3::X)));
    let film = film(&mut game, 0, 400, |state| {
        ball(state, 1) - state.entities.as_slice()[0].motion.position
    });
    assert!(
        film.iter().all(|at| (at.y - 1.42).abs() < 0.08 && (at.z - film[0].z).abs() < 0.2),
        "{:?}",
        &film[390..]
    );
    let worst =
        game.guests[0].guest.take_quality().corrections.into_iter().reduce(f32::max).unwrap();
    assert!(worst < 0.01, "{worst}");
}

#[test]
fn the_clock_follows_a_change_of_delay_smoothly_and_stays_just_ahead() {
    let mut game = Match::running(&[(RULES, BALLS)], &[slow_link(20)]);
    for lag in [20, 250, 60] {
        game.guests[0].set_link(slow_link(lag));
        let times = film(&mut game, 0, 360, |state| Vec3::X * state.time as f32);
        assert!(
            times.windows(2).all(|w| (0.8..1.2).contains(&((w[1] - w[0]).x / FRAME as f32))),
            "at {lag} ms"
        );
        let lead = game.screen(0).time - game.host_state().time - lag as f64 / 2_000.0;
        assert!((-0.017..0.04).contains(&lead), "{lead} s early at {lag} ms");
    }
}

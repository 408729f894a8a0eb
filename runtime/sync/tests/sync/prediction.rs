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
    let mut game = Match::running(&[(RULES, BALLS)], &[Link { lag: seconds(0.25), ..Link::bad_wifi() }]);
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
    assert_eq!((&game.fields(&screen, 0)["ammo"], &screen.to_json()["state"]["shots"]), (&json!(4), &json!(0)));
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
    let mut game = Match::running(&[(RULES, rules), (BOT, bot)], &[Link::bad_wifi(), Link::default()]);
    game.run(seconds(20));
    for fields in [game.on_host(0), game.on_host(1)] {
        assert!(fields["early"] == 0 && fields["good"].as_u64() >= Some(8), "{fields}");
    }
}

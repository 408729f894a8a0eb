use kumpu_sim::{Value, Vec3};

use crate::fixture::*;

fn reloads(notices: &[Notice]) -> usize {
    notices.iter().filter(|notice| matches!(notice, Notice::Reloaded { .. })).count()
}

fn runs(game: &Match, guest: usize) -> bool {
    game.guests[guest]
        .guest
        .game()
        .is_some_and(|(version, _)| version.hash() == game.version().hash())
}

/// Bytes that do not compress.
fn noise(length: usize) -> Vec<u8> {
    (0..length as u32 / 32).flat_map(|at| kumpu_pack::Hash::of(&at.to_le_bytes()).0).collect()
}

#[test]
fn a_save_reaches_a_guest_in_half_a_round_trip() {
    let mut game = Match::running(&[(RULES, BALLS)], &[slow_link(200)]);
    game.edit(RULES, "STEP = 1", "STEP = 5").unwrap();
    game.run(seconds(0.102));
    assert!(runs(&game, 0));
    game.run(seconds(0.1));
    assert_eq!(game.guest_state(0).to_json()["state"]["step"], 5);
    assert_eq!((reloads(&game.notices), reloads(&game.guests[0].notices)), (1, 1));
}

#[test]
fn a_late_joiner_with_the_old_files_is_asked_and_gets_the_edited_rules() {
    let mut game = Match::running(&[(RULES, BALLS), ("scripts/same.lua", "return {}")], &[]);
    let old = game.version();
    game.edit(RULES, "STEP = 1", "STEP = 5").unwrap();
    game.join_with(person("Late"), Link::bad_wifi(), Some(&old));
    game.run(seconds(15));
    assert_eq!(
        game.guests[0].notices,
        [Notice::Offer { game: "Test".into(), bytes: BALLS.len() as u64 }]
    );
    assert_eq!(game.host_state().players.len(), 1);

    let now = game.now;
    game.guests[0].guest.agree(now);
    game.run(seconds(4));
    assert!(runs(&game, 0));
    assert_eq!(game.guest_state(0).to_json()["state"]["step"], 5);
}

#[test]
fn bodies_keep_moving_on_every_screen_through_reloads() {
    let play = |edits: bool| {
        let mut game = Match::running(&[(RULES, BALLS)], &[slow_link(150)]);
        game.host.input(held("steer", Value::Vector(Vec3::Z)));
        game.guests[0].guest.input(held("steer", Value::Vector(-Vec3::Z)));
        game.run(seconds(1));
        let mut last = game.screen(0);
        for frame in 0..180 {
            if edits && frame % 20 == 0 {
                game.edit(RULES, "STEP = 1", "STEP = 1 + 1").unwrap();
            }
            game.run(seconds(1.0 / 60.0));
            let screen = game.screen(0);
            let step = |at: usize| {
                screen.entities.as_slice()[at].motion.position.z
                    - last.entities.as_slice()[at].motion.position.z
            };
            assert!(
                (0.03..0.1).contains(&step(0)) && (0.03..0.1).contains(&-step(1)),
                "frame {frame}: {} {}",
                step(0),
                step(1)
            );
            last = screen;
        }
        game.host_state().entities.as_slice()[0].motion
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn input_and_calls_in_flight_are_mapped_by_name() {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::bad_wifi()]);
    for round in 0..60 {
        game.guests[0].guest.input(pulse("poke", Value::Vector(Vec3::Z)));
        game.call(0, "count", vec![]);
        if round % 4 == 0 {
            game.edit(RULES, "input = {", &format!("input = {{ a{round} = 0,")).unwrap();
            game.edit(RULES, "player = {", &format!("player = {{ a{round} = 'new',")).unwrap();
        }
        game.run(seconds(0.05));
    }
    game.run(seconds(4));
    let screen = game.screen(0);
    let fields = game.fields(&screen, 0);
    assert_eq!(fields, game.on_host(0));
    assert_eq!(
        (&fields["pokes"], &fields["calls"], &fields["a56"]),
        (&json!(60), &json!(60), &json!("new"))
    );
    assert_eq!(errors(&game.guests[0].notices), [""; 0]);
}

#[test]
fn a_broken_save_is_shown_to_all_and_harms_nothing() {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::bad_wifi()]);
    let good = game.version().hash();
    for (path, text, line) in [
        (RULES, BALLS.replace("STEP = 1", "STEP = = 1"), 3),
        (RULES, BALLS.replace("STEP = 1", "STEP = 'one'"), 21),
        (RULES, BALLS.replace("game.state.ticks += 1", "game.state.tocks = 1"), 22),
    ] {
        let problem = game.write(path, text).unwrap_err();
        assert_eq!((&*problem.file, problem.line), (path, Some(line)), "{problem}");
        game.run(seconds(2));
        assert_eq!(game.guests[0].guest.lobby().unwrap().problem, Some(problem));
    }
    let state = game.guest_state(0).to_json();
    assert_eq!((&state["state"]["step"], &state["state"]["ticks"]), (&json!(1), &state["tick"]));

    game.write(RULES, BALLS).unwrap();
    game.run(seconds(2));
    assert_eq!(game.guests[0].guest.lobby().unwrap().problem, None);
    assert_eq!(
        (game.guests[0].guest.game().unwrap().0.hash(), reloads(&game.guests[0].notices)),
        (good, 0)
    );
    assert_eq!(game.write(BOT, "error('no')").unwrap_err().to_string(), "scripts/bot.lua:1: no");
}

#[test]
fn a_version_that_cannot_take_the_match_over_can_restart_it() {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::bad_wifi()]);
    let old_ball = game.on_host(0)["ball"].clone();
    let renamed = BALLS.replace("ball =", "orb =").replace("player.ball", "player.orb");
    assert!(game.write(RULES, renamed).is_err());
    let (now, version) = (game.now, game.version());
    game.host.restart_under(now, version).unwrap();
    game.run(seconds(3));
    let screen = game.screen(0);
    assert!(runs(&game, 0) && game.fields(&screen, 0)["orb"].as_u64() > old_ball.as_u64());
    assert!(worst_error(&game.host_state(), &screen).0 < 0.002);
    assert_eq!(errors(&game.guests[0].notices), [""; 0]);
}

#[test]
fn a_bots_memory_outlives_a_reload_and_new_modules_arrive() {
    let bot = "return { state = { count = 0 }, input = function(game) game.memory.count += 1 --[[more]] end }";
    let mut game = Match::running(&[(RULES, BALLS), (BOT, bot)], &[Link::bad_wifi()]);
    game.run(seconds(3));
    game.write("scripts/lib/say.lua", "return function(memory) if memory.count > 150 then print('kept') memory.count = -1e9 end end").unwrap();
    game.edit(BOT, "--[[more]]", "require('lib.say')(game.memory)").unwrap();
    game.until("the guest has it", |table| reloads(&table.guests[0].notices) == 2);
    game.run(seconds(0.1));
    assert_eq!(prints(&game.guests[0].notices), ["kept"]);
}

#[test]
fn a_large_change_is_fetched_while_the_match_goes_on() {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::bad_wifi()]);
    game.write("assets/big.bin", noise(1 << 20)).unwrap();
    game.until("a part has come", |table| {
        table.guests[0].guest.download().is_some_and(|(done, total)| done > 0 && total == 1 << 20)
    });
    game.edit(RULES, "STEP = 1", "STEP = 7").unwrap();
    game.guests[0].guest.input(pulse("poke", Value::Vector(Vec3::Z)));
    game.run(seconds(30));
    assert!(runs(&game, 0));
    let state = game.guest_state(0);
    assert_eq!(
        (&state.to_json()["state"]["step"], &game.fields(&state, 0)["pokes"]),
        (&json!(7), &json!(1))
    );
}

#[test]
fn the_tick_rate_can_change_in_the_middle_of_a_match() {
    let mut game = Match::running(&[(RULES, BALLS)], &[slow_link(100)]);
    game.run(seconds(2));
    let before = game.host_state();
    game.write(MANIFEST, "name = \"Slow\"\ntick_rate = 20\nsend_rate = 10").unwrap();
    game.run(seconds(5));
    let (host, screen) = (game.host_state(), game.screen(0));
    assert!(
        (99..=101).contains(&(host.tick.0 - before.tick.0))
            && (host.time - before.time - 5.0).abs() < 0.06
    );
    assert!((0.0..0.25).contains(&(screen.time - host.time)), "{} {}", screen.time, host.time);
}

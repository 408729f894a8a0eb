use std::time::Duration;

use kumpu_sim::{Options, Value, Vec3};
use kumpu_sync::Replay;

use crate::fixture::*;

fn states(notices: impl IntoIterator<Item = Notice>) -> Vec<Json> {
    notices
        .into_iter()
        .filter_map(|notice| if let Notice::State(state) = notice { Some(state) } else { None })
        .collect()
}

/// Twelve seconds with a reload in them, as the host and as a guest recorded them.
fn recorded() -> (Match, [Vec<u8>; 2]) {
    let rules =
        BALLS.replace("pokes = 0,", "pokes = 0, hand = kumpu.string({ to = 'owner' }),").replace(
            "game.state.ticks += 1",
            r#"game.state.ticks += 1
        for _, player in game.players do player.hand = "cards of " .. player.name end
        if game.tick % 120 == 0 then game:emit("beat", game.tick, game.players[2].ball) end"#,
        );
    let mut game = Match::running(&[(RULES, &rules)], &[slow_link(100)]);
    game.host.record();
    game.guests[0].guest.record();
    game.guests[0].guest.watch_state(60);
    game.guests[0].guest.input(held("steer", Value::Vector(Vec3::Z)));
    game.run(seconds(6));
    game.edit(RULES, "STEP = 1", "STEP = 2").unwrap();
    game.run(seconds(6));
    let files = [game.host.take_recording(), game.guests[0].guest.take_recording()];
    (game, files)
}

fn play_through(replay: &mut Replay) -> Vec<Notice> {
    let mut now = Duration::ZERO;
    while !replay.is_over() {
        replay.update(now);
        now = replay.next_wake();
    }
    std::iter::from_fn(|| replay.poll_notice()).collect()
}

#[test]
fn a_replay_shows_what_its_recorder_saw_and_holds_nothing_more() {
    let (game, [of_host, of_guest]) = recorded();
    let mut replay = Replay::open(of_guest, Options::default()).unwrap();
    replay.watch_state(60);
    let notices = play_through(&mut replay);
    assert_eq!(
        notices.iter().filter(|notice| matches!(notice, Notice::Reloaded { .. })).count(),
        1
    );
    assert_eq!(states(notices), states(game.guests[0].notices.clone()));
    let events = replay.take_events();
    assert_eq!(
        events.iter().map(|event| (event.args[0].clone(), event.named.len())).collect::<Vec<_>>(),
        Vec::from_iter((1..=6).map(|n| (Value::Number(f64::from(120 * n)), 1)))
    );

    let mut replay = Replay::open(of_host, Options::default()).unwrap();
    replay.watch_state(60);
    let last = states(play_through(&mut replay)).pop().unwrap();
    assert_eq!(
        [0, 1].map(|at| last["players"][at]["fields"]["hand"].clone()),
        [json!("cards of Host"), Json::Null]
    );
}

#[test]
fn a_replay_can_be_paused_and_sought_both_ways() {
    let (_, [file, _]) = recorded();
    let mut replay = Replay::open(file, Options::default()).unwrap();
    let look = |replay: &mut Replay| {
        let state = replay.sight(Duration::ZERO).unwrap().state.borrow().clone();
        (state.to_json()["state"].clone(), state.entities.as_slice()[1].motion.position)
    };
    let mut seen = Vec::new();
    replay.update(Duration::ZERO);
    for at in [0.5, 4.99, 5.01, 7.77, 11.5].map(seconds) {
        replay.update(at);
        seen.push((at, look(&mut replay)));
    }
    assert!(seen.windows(2).all(|pair| pair[0].1.1.z < pair[1].1.1.z));
    replay.set_paused(seconds(11.5), true);
    for (at, picture) in seen.iter().rev().chain(&seen) {
        replay.seek(seconds(20), *at);
        replay.update(seconds(30));
        let now = look(&mut replay);
        assert!(
            now.0 == picture.0 && now.1.distance(picture.1) < 0.002,
            "at {at:?}: {now:?}, not {picture:?}"
        );
    }
}

#[test]
fn a_file_that_was_cut_off_plays_as_far_as_it_goes_and_a_damaged_one_harms_nothing() {
    let (_, [file, _]) = recorded();
    let open = |bytes: &[u8]| Replay::open(bytes.to_vec(), Options::default());
    let length = open(&file[..file.len() * 2 / 3]).unwrap().length();
    assert!(length > seconds(5) && length < seconds(10));
    assert!(open(b"PK...").err().unwrap().message.contains("not a Kumpu replay"));
    assert!(open(b"kumpu replay 2\n").err().unwrap().message.contains("newer Kumpu"));
    for at in (0..file.len()).step_by(61) {
        let mut damaged = file.clone();
        damaged[at] ^= 1 << (at % 8);
        if let Ok(mut replay) = open(&damaged) {
            replay.seek(Duration::ZERO, seconds(9));
            assert!(replay.sight(Duration::ZERO).is_some());
        }
    }
}

#[test]
fn a_replay_of_the_first_format_still_plays() {
    let file = include_bytes!("format-1.replay").to_vec();
    let mut replay = Replay::open(file, Options::default()).unwrap();
    replay.watch_state(60);
    let notices = play_through(&mut replay);
    assert_eq!(errors(&notices), [""; 0]);
    let state = replay.sight(Duration::ZERO).unwrap().state.borrow().clone();
    let mut seen = state.json_for(replay.me());
    seen["events"] = replay.take_events().iter().map(|event| json!(event.name)).collect();
    seen["states"] = json!(states(notices).len());
    assert_eq!(seen.to_string(), include_str!("format-1.json").trim());
}

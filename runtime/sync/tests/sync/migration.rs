use kumpu_sim::{Options, State};
use kumpu_sync::Replay;

use crate::fixture::*;
use crate::party::*;

/// It counts ticks in a field, in a timer that sets itself, and in how far a body has glided.
const COUNTED: &str = r#"
local kumpu = require("kumpu")
local rules = {
  state = { ticks = 0, rings = 0, puck = kumpu.entity(), luck = 0, version = 0 },
  player = { prize = 0, steps = 0, ball = kumpu.entity() },
  input = { step = kumpu.boolean({ pulse = true }) },
}
function rules.start(game)
  print("start")
  game.state.puck = game:spawn({ shape = "sphere", lock_position = "y", damping = 0, velocity = vec(0, 0, 1), position = vec(-50, 0, 0) })
  game:after(0.5, "ring")
end
function rules.ring(game)
  game.state.rings += 1
  game:after(0.5, "ring")
end
function rules.join(game, player)
  print("join", player.name)
  player.prize = math.random(1, 1000000)
  player.ball = game:spawn({ shape = "box", body = "static", owner = player, position = vec(3 * player.seat, 0, 0) })
end
function rules.leave(game, player) print("leave", player.name) end
function rules.control(game, player) if player.input.step then player.steps += 1 end end
function rules.tick(game)
  game.state.ticks += 1
  game.state.luck = math.random()
  game.state.version = 1
end
return rules
"#;
const STEPPER: &str = "return { input = function(game) return { step = game.tick % 10 == 0 } end }";
pub const GAME: [(&str, &str); 2] = [(RULES, COUNTED), (BOT, STEPPER)];

fn field(state: &State, name: &str) -> f64 {
    state.to_json()["state"][name].as_f64().unwrap()
}

/// Each player's id, seat, prize and ball.
pub fn roster(state: &State) -> Vec<(u32, u32, Json, Json)> {
    let json = state.to_json();
    let players = state.players.iter().zip(json["players"].as_array().unwrap());
    let row = |(player, json): (&kumpu_sim::Player, &Json)| {
        let [prize, ball] = ["prize", "ball"].map(|name| json["fields"][name].clone());
        (player.who.id.0, player.who.seat, prize, ball)
    };
    players.map(row).collect()
}

pub fn changes(party: &Party, at: usize) -> Vec<u32> {
    let host = |notice: &Notice| match notice {
        Notice::HostChanged { player } => Some(player.0),
        _ => None,
    };
    party.devices[at].notices.iter().filter_map(host).collect()
}

/// Waits for another host than `old`, and gives it with the seconds that it took.
fn heir(party: &mut Party, old: usize) -> (usize, f64) {
    let other = |party: &mut Party| party.hosts().into_iter().find(|&at| at != old);
    let took = party.until("a guest takes over", |party| other(party).is_some());
    (other(party).unwrap(), took.as_secs_f64())
}

#[track_caller]
pub fn all_follow(party: &mut Party, host: usize, guests: impl IntoIterator<Item = usize> + Clone) {
    let follow = |party: &mut Party| {
        guests.clone().into_iter().all(|at| at == host || party.follows(at, host))
    };
    assert!(party.until("all follow", follow) < seconds(10));
    assert_eq!(party.hosts(), [host]);
}

#[test]
fn a_guest_takes_over_within_three_seconds_and_from_under_a_second_back() {
    let mishaps: [fn(&mut Party, usize); 3] = [Party::quit, Party::crash, Party::isolate];
    for (seed, mishap) in (0..12).zip(mishaps.iter().cycle()) {
        let mut party = Party::running(&GAME, 3, Link::bad_wifi(), seed);
        party.run(seconds(3.0 + seed as f64 / 10.0));
        let before = party.state(0).unwrap();
        mishap(&mut party, 0);
        let (new, took) = heir(&mut party, 0);
        let after = party.state(new).unwrap();
        let back = before.tick.0 as i64 - after.tick.0 as i64;
        assert!(
            took < 3.0 && (-3..=60).contains(&back),
            "seed {seed}: {took} s, {back} ticks back"
        );

        party.crash(0);
        all_follow(&mut party, new, 1..=3);
        party.run(seconds(2));
        let (id, has_quit) = (party.me(new).0, seed % 3 == 0);
        for at in 1..=3 {
            let state = party.state(at).unwrap();
            assert_eq!(roster(&state), roster(&before)[usize::from(has_quit)..], "seed {seed}");
            assert_eq!(changes(&party, at), [id]);
            assert_eq!(errors(&party.devices[at].notices), [""; 0]);
            let is_host: Vec<_> = state.players.iter().filter(|it| it.who.is_host).collect();
            assert_eq!((is_host.len(), is_host[0].who.id.0), (1, id));
        }
        let state = party.state(new).unwrap();
        assert_eq!(field(&state, "ticks"), state.tick.0 as f64);
        assert_eq!(field(&state, "rings"), ((state.tick.0 - 1) / 30) as f64);
        let glided = f64::from(state.entities.iter().next().unwrap().motion.position.z);
        assert!((glided - state.time).abs() < 0.05, "{glided} m in {} s", state.time);
        assert_eq!(prints(&party.devices[new].notices), ["leave\tP0"][..usize::from(has_quit)]);
    }
}

#[test]
fn the_random_state_is_made_anew() {
    let luck = |mishap: fn(&mut Party, usize)| {
        let mut party = Party::running(&GAME, 2, Link::default(), 1);
        mishap(&mut party, 0);
        party.run(seconds(1));
        let host = *party.hosts().last().unwrap();
        let mut draws = Vec::new();
        party.until("it is tick 400", |party| {
            let state = party.state(host).unwrap();
            draws.push(field(&state, "luck"));
            state.tick.0 >= 400
        });
        draws
    };
    let (went_on, inherited) = (luck(|_, _| {}), luck(Party::quit));
    assert!(inherited.len() > 100 && inherited.iter().all(|draw| !went_on.contains(draw)));
}

#[test]
fn another_heir_is_named_when_the_first_is_lost_or_quits() {
    for mishap in [Party::crash, Party::quit] {
        let mut party = Party::running(&GAME, 3, Link::bad_wifi(), 9);
        mishap(&mut party, 1);
        party.run(seconds(4));
        party.crash(0);
        let (new, took) = heir(&mut party, 0);
        assert!(new != 1 && took < 3.0);
        all_follow(&mut party, new, 2..=3);
    }
}

#[test]
fn a_lone_guest_takes_over_from_a_host_that_says_goodbye() {
    let mut party = Party::running(&GAME, 1, Link::default(), 11);
    let tick = party.state(0).unwrap().tick.0;
    party.quit(0);
    assert!(heir(&mut party, 0).1 < 0.1);
    assert!((tick..tick + 3).contains(&party.state(1).unwrap().tick.0));
    assert!(party.until("the old host is done", |party| party.hosts() == [1]) < seconds(0.2));
}

#[test]
fn the_old_host_comes_back_to_its_seat_and_its_bots_have_played_on() {
    for restarts in [true, false] {
        let mut party = Party::running(&GAME, 2, Link::bad_wifi(), 12);
        party.host(0).add_bot();
        party.run(seconds(2));
        let before = party.state(0).unwrap();
        party.isolate(0);
        party.run(seconds(30));
        party.cuts.clear();
        if restarts {
            party.launch(0, 1);
        }
        all_follow(&mut party, 1, 0..=2);
        party.run(seconds(2));
        let state = party.state(0).unwrap();
        assert_eq!((party.me(0).0, roster(&state)), (1, roster(&before)));
        assert!(state.players.iter().all(|player| player.who.connected));
        let steps = |state: &State, at: usize| {
            state.to_json()["players"][at]["fields"]["steps"].as_u64().unwrap()
        };
        assert!(steps(&state, 3) > steps(&before, 3) + 150 && steps(&state, 0) > steps(&before, 0));
        assert_eq!(changes(&party, 0), [2][..usize::from(!restarts)]);
    }
}

#[test]
fn a_lobby_outlives_its_host() {
    for mishap in [Party::quit, Party::crash] {
        let mut party = Party::lobby(&GAME, 2, Link::bad_wifi(), 14);
        party.host(0).add_bot();
        party.host(0).set_locked(true);
        party.run(seconds(20));
        mishap(&mut party, 0);
        assert!(heir(&mut party, 0).1 < 3.0);
        party.run(seconds(12));
        let lobby = party.guest(2).lobby().unwrap().clone();
        let names: Vec<_> = lobby.seats.iter().map(|seat| &*seat.name).collect();
        assert!(lobby.locked && !lobby.started && names == ["P1", "P2", "Robot"], "{lobby:?}");

        let now = party.now;
        party.host(1).start(now);
        party.run(seconds(2));
        assert_eq!(party.state(2).unwrap().players.len(), 3);
        assert_eq!(prints(&party.devices[1].notices).len(), 4);
    }
}

#[test]
fn a_match_changes_hands_again_and_again_under_its_newest_rules() {
    let mut party = Party::running(&GAME, 3, Link::bad_wifi(), 15);
    let (before, mut host) = (roster(&party.state(0).unwrap()), 0);
    party.guest(3).record();
    let mut recording = Vec::new();
    for round in 2..8 {
        let rules = COUNTED.replace("version = 1", &format!("version = {round}"));
        party.host(host).reload(version(&[(RULES, &rules), GAME[1]])).unwrap();
        party.run(seconds(2));
        if host == 3 && recording.is_empty() {
            recording = party.host(3).take_recording();
        }
        party.crash(host);
        let (new, took) = heir(&mut party, host);
        assert!(took < 3.0);
        party.launch(host, new);
        all_follow(&mut party, new, 0..=3);
        party.run(seconds(2));
        let state = party.state(host).unwrap();
        assert_eq!((roster(&state), field(&state, "version")), (before.clone(), f64::from(round)));
        host = new;
    }
    let late = party.join(host);
    party.until("the newcomer plays", |party| party.follows(late, host));
    assert_eq!(party.me(late).0, 5);
    // It was made as a guest of three hosts, and then as the host.
    assert!(Replay::open(recording, Options::default()).unwrap().length() > seconds(15));
}

#[test]
fn a_game_with_secrets_has_no_heir_and_says_so() {
    let hidden = COUNTED.replace("prize = 0", "prize = kumpu.number({ to = \"owner\" })");
    let blind = COUNTED.replace("return rules", "function rules.visible() end\nreturn rules");
    for (rules, mishap) in [(&hidden, Party::quit as fn(&mut Party, usize)), (&blind, Party::crash)]
    {
        let mut party = Party::running(&[(RULES, rules)], 2, Link::bad_wifi(), 17);
        assert_eq!(party.host(0).stats().heir_bytes, 0);
        mishap(&mut party, 0);
        party.until("both have ended", |party| (1..=2).all(|at| party.ending(at).is_some()));
        assert!((1..=2).all(|at| party.ending(at) == Some(Ending::HostLeftSecrets)));
    }

    // An heir is sent nothing more once a save brings a secret in.
    let mut party = Party::running(&GAME, 2, Link::bad_wifi(), 18);
    let sent = party.host(0).stats().heir_bytes;
    party.host(0).reload(version(&[(RULES, &hidden)])).unwrap();
    party.run(seconds(3));
    assert!(sent > 0 && party.host(0).stats().heir_bytes == sent);
    party.crash(0);
    party.until("it ends", |party| party.ending(1).is_some());
    assert_eq!((party.ending(1), party.hosts()), (Some(Ending::HostLeftSecrets), vec![]));
}

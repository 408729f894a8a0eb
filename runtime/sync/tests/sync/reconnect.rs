use kumpu_sim::{EntityId, PlayerId};

use crate::fixture::*;
use crate::party::*;

const SCORED: &str = r#"
local kumpu = require("kumpu")
return {
  player = { score = 0, ball = kumpu.entity() },
  join = function(game, player)
    player.score = math.random(1, 1000000)
    player.ball = game:spawn({ shape = "box", body = "static", owner = player })
  end,
}
"#;

/// A device's player, seat, fields and entities, as it has them from its host.
fn belongings(party: &mut Party, at: usize) -> (PlayerId, u32, String, Vec<EntityId>) {
    let (me, state) = (party.me(at), party.state(at).unwrap());
    let player = state.player(me).unwrap();
    let owned = state.entities.iter().filter(|entity| entity.traits.owner == Some(me));
    assert!(player.who.connected);
    (me, player.who.seat, format!("{:?}", player.fields), owned.map(|it| it.id).collect())
}

#[test]
fn a_player_is_back_in_their_seat_after_a_drop_a_move_a_sleep_or_a_restart() {
    type Mishap = fn(&mut Party);
    let mishaps: [(&str, Mishap); 5] = [
        ("a dropped link", |party| {
            party.isolate(2);
            party.run(seconds(50));
            party.cuts.clear();
        }),
        ("a new address", |party| party.devices[2].address = lan(200)),
        ("a sleep that ends on another network", |party| {
            party.devices[2].asleep = true;
            party.run(seconds(60));
            (party.devices[2].asleep, party.devices[2].address) = (false, lan(201));
        }),
        ("a restart before the host has noticed", |party| party.launch(2, 0)),
        ("a restart long after a crash", |party| {
            party.crash(2);
            party.run(seconds(55));
            party.launch(2, 0);
        }),
    ];
    let mut party = Party::running(&[(RULES, SCORED)], 2, Link::bad_wifi(), 1);
    let before = belongings(&mut party, 2);
    party.host(0).set_locked(true);
    for (what, mishap) in mishaps {
        mishap(&mut party);
        party.run(seconds(5));
        assert!(party.follows(2, 0), "{what}");
        assert_eq!(belongings(&mut party, 2), before, "{what}");
        assert_eq!((party.hosts(), party.state(0).unwrap().players.len()), (vec![0], 3), "{what}");
    }
}

#[test]
fn nobody_else_can_claim_a_seat_that_waits() {
    let mut party = Party::running(&[(RULES, SCORED)], 1, Link::bad_wifi(), 2);
    let before = belongings(&mut party, 1);
    party.crash(1);
    party.run(seconds(12));
    // The same name from the same address, and only the key differs.
    let impostor = party.add(lan(1));
    party.devices[1].address = lan(100);
    let mut setup = party.setup(impostor);
    setup.seats = autopilot("P1");
    party.launch_as(impostor, 0, setup);
    party.until("the other is seated", |party| party.follows(impostor, 0));
    let theirs = belongings(&mut party, impostor);
    assert!(theirs.0 != before.0 && theirs.1 != before.1);

    party.launch(1, 0);
    party.run(seconds(5));
    assert_eq!(belongings(&mut party, 1), before);
}

#[test]
fn a_guest_goes_back_to_no_other_device_and_to_no_other_match() {
    let mut party = Party::running(&[(RULES, SCORED)], 1, Link::default(), 3);
    party.crash(0);
    party.devices[0].address = lan(100);
    let stranger = party.add(lan(0));
    party.open(stranger);
    party.run(seconds(30));
    assert!(party.guest(1).is_reconnecting());
    assert_eq!(party.host(stranger).members().len(), 1);

    party.crash(stranger);
    party.devices[0].address = lan(0);
    party.open(0);
    party.run(seconds(5));
    assert_eq!(party.ending(1), Some(Ending::HostLeft));
    assert_eq!(party.host(0).members().len(), 1);
}

#[test]
fn the_grace_period_is_the_games_own() {
    for grace in [0, 5, 120] {
        let manifest = format!("name = \"Test\"\ngrace_seconds = {grace}\ntick_rate = 10");
        let mut party =
            Party::running(&[(MANIFEST, &manifest), (RULES, SCORED)], 1, Link::default(), 4);
        party.isolate(1);
        party.run(seconds(9 + grace));
        assert_eq!(party.state(0).unwrap().players.len(), 2);
        assert_eq!(party.ending(1), None);
        party.run(seconds(2));
        assert_eq!(party.state(0).unwrap().players.len(), 1);
        party.run(seconds(11));
        assert_eq!(party.ending(1), Some(Ending::Lost));
    }
}

#[test]
fn a_guest_who_sleeps_in_the_lobby_comes_back_to_it() {
    let mut party = Party::lobby(&[(RULES, SCORED)], 2, Link::bad_wifi(), 5);
    party.devices[1].asleep = true;
    party.run(seconds(40));
    assert_eq!(party.host(0).members().len(), 2);
    party.devices[1].asleep = false;
    party.run(seconds(5));
    assert!(party.follows(1, 0));
    assert_eq!(party.guest(1).lobby().cloned(), party.host(0).lobby().cloned());
}

//! Peers that keep to no rule. The bytes are those of docs/protocol.md.

use kumpu_sim::{Value, Vec3};
use kumpu_sync::table::Way;
use kumpu_sync::{Destination, Guest};

use crate::fixture::*;
use crate::party::*;

const READY: &[u8] = &[2];
const WANT_NOTHING: &[u8] = &[1, 0];
const SAY_HELLO: &[u8] = &[7, 0, 0, 0];

fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 128 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

/// A call of an RPC that no game has, in a message of this size.
fn call_of(size: usize) -> Vec<u8> {
    [&[3, 0, 0, 0][..], &varint(size - 7), &vec![0; size - 7]].concat()
}

/// Does `deed` each 20 ms for `rounds`, beside an honest guest who must lose nothing. Gives how the
/// first guest's match ended.
fn fate(rounds: usize, deed: impl Fn(&mut Match)) -> Option<Ending> {
    let mut game = Match::running(&[(RULES, BALLS)], &[Link::default(), Link::bad_wifi()]);
    for round in 0..rounds.max(50) {
        if round < rounds {
            deed(&mut game);
        }
        game.guests[1].guest.input(pulse("poke", Value::Vector(Vec3::X)));
        game.call(1, "count", vec![]);
        game.run(seconds(0.02));
    }
    game.run(seconds(4));
    let fields = game.on_host(1);
    assert_eq!([&fields["pokes"], &fields["calls"]], [rounds.max(50); 2]);
    assert_eq!((ending(&game.guests[1].notices), errors(&game.notices)), (None, vec![]));
    let fate = ending(&game.guests[0].notices);
    assert_eq!(game.host.members().len(), 3 - usize::from(fate.is_some()));
    fate
}

fn repeat(times: usize, way: Way, bytes: &[u8]) -> impl Fn(&mut Match) {
    move |game| (0..times).for_each(|_| game.forge_to_host(0, way, bytes))
}

#[test]
fn a_guest_that_talks_nonsense_loses_its_connection_and_the_others_nothing() {
    let many_seats = [&[0, 65][..], &[0; 132]].concat();
    let bad_arguments = [&[3, 0, 0, 5][..], b"count", &[2, 255, 255]].concat();
    for (way, bytes) in [
        (Way::Message, &[99][..]),
        (Way::Message, &[3, 0]),
        (Way::Message, &[0, 1, 0, 0, 0, 0]),
        (Way::Message, &many_seats),
        (Way::Message, &bad_arguments),
        (Way::Message, &[5, 0]),
        (Way::Piece, &[]),
        (Way::File, READY),
        (Way::Unreliable, &[255]),
    ] {
        assert_eq!(fate(1, repeat(1, way, bytes)), Some(Ending::Misbehaved), "{bytes:?}");
    }
}

#[test]
fn a_message_may_have_256_kib() {
    let limit = 256 << 10;
    for (size, is_over) in [(limit, false), (limit + 1, true), (10 * limit, true)] {
        assert_eq!(fate(1, repeat(1, Way::Message, &call_of(size))).is_some(), is_over, "{size}");
    }
}

#[test]
fn a_flood_of_any_kind_costs_its_sender_the_connection() {
    let large = call_of(20_000);
    // The rates are 256 kB a second, with 64 bytes more for each message, and 860 reports.
    for (rounds, times, way, bytes, is_flood) in [
        (300, 75, Way::Message, READY, false),
        (300, 750, Way::Message, READY, true),
        (300, 750, Way::Message, SAY_HELLO, true),
        (300, 3, Way::Message, &large, true),
        (1, 1, Way::Message, WANT_NOTHING, false),
        (1, 2, Way::Message, WANT_NOTHING, true),
        (300, 15, Way::Unreliable, &[], false),
        (300, 150, Way::Unreliable, &[], true),
    ] {
        let fate = fate(rounds, repeat(times, way, bytes));
        assert_eq!(fate, is_flood.then_some(Ending::Misbehaved), "{times} of {:?}", bytes.first());
    }
}

#[test]
fn a_script_that_calls_without_end_gets_an_error_and_keeps_its_connection() {
    let rules = BALLS.replace("rate = 1000,", "rate = 1000, args = { kumpu.string() },");
    for (times, size) in [(1_000, 1), (20, 60_000)] {
        let mut game = Match::running(&[(RULES, &rules)], &[slow_link(100)]);
        let text = Value::from(&*"x".repeat(size));
        for round in 0..200 {
            // All that waits out a gap comes at once.
            let link = if (20..110).contains(&round) { dead_link() } else { slow_link(100) };
            game.guests[0].set_link(link);
            (0..times).for_each(|_| game.call(0, "count", vec![text.clone()]));
            game.run(seconds(0.1));
        }
        assert_eq!(ending(&game.guests[0].notices), None);
        assert!(game.on_host(0)["calls"].as_u64().unwrap() > 20);
        let errors = errors(&game.guests[0].notices);
        assert!(errors.len() == 1 && errors[0].contains("128 kB"), "{errors:?}");
    }
}

#[test]
fn a_device_that_connects_without_end_is_refused_for_a_while() {
    let mut party = Party::running(&[(RULES, BALLS)], 2, Link::default(), 1);
    let mut refusals = |pause: f64| {
        let mut is_refused = |_: &_| {
            party.launch(1, 0);
            party.run(seconds(pause));
            party.ending(1) == Some(Ending::Misbehaved)
        };
        (0..40).filter(&mut is_refused).count()
    };
    assert_eq!(refusals(0.5), 0);
    assert!((15..=19).contains(&refusals(0.05)));
    assert_eq!(refusals(0.6), 0);
    assert!(party.follows(1, 0) && party.follows(2, 0));
}

#[test]
fn connections_that_never_sit_down_keep_nobody_out() {
    let mut party = Party::running(&[(RULES, BALLS)], 0, Link::default(), 2);
    for port in 0..100 {
        let at = party.add((lan(99).ip(), port).into());
        let to = Destination { candidates: vec![lan(0)], ..Default::default() };
        let setup = party.setup(at);
        let undecided = Guest::new(party.now, to, setup, empty_shelf());
        party.devices[at].role = Role::Guest(Box::new(undecided));
        party.run(seconds(0.02));
    }
    assert_eq!((1..=100).filter(|&at| party.ending(at) == Some(Ending::Full)).count(), 20);
    let honest = party.join(0);
    party.until("the honest one plays", |party| party.follows(honest, 0));
}

#[test]
fn a_host_that_talks_nonsense_ends_the_match_with_a_message() {
    let list = |start: &[u8], count: usize, item: &[u8]| {
        [start, &varint(count), &item.repeat(count), &[0; 40]].concat()
    };
    let event =
        [&[3][..], &varint(1 << 40), &[0, 0, 0, 0], &varint(1 << 20), &[0; 1 << 20]].concat();
    for (times, bytes) in [
        (1, vec![99]),
        // Lists whose items are far larger in memory: of changes, seats, players and news.
        (1, list(&[0, 0, 0, 0], 1_000_000, &[1, 0])),
        (1, list(&[2, 0, 0], 100_000, &[0, 1, 0, 0, 0, 0, 0, 0])),
        (1, list(&[1], 1_000_000, &[0])),
        (1, list(&[5], 100_000, &[2, 0])),
        // Events that wait for a tick that never comes.
        (65, event),
    ] {
        let mut game = Match::running(&[(RULES, BALLS)], &[Link::default()]);
        for _ in 0..times {
            game.forge_to_guest(0, Way::Message, &bytes);
            game.run(seconds(if times == 1 { 10 } else { 1 }));
        }
        game.until("it ends", |game| ending(&game.guests[0].notices).is_some());
        assert_eq!(ending(&game.guests[0].notices), Some(Ending::Misbehaved), "{:?}", &bytes[..1]);
    }
}

#[test]
fn a_host_cannot_agree_to_its_game_for_the_guest() {
    let mut game = Match::lobby(&[(RULES, BALLS)]);
    game.join_with(person("Wary"), Link::default(), None);
    game.run(seconds(1));
    let seated = [&[1, 1, 1, 2][..], &[0; 10]].concat();
    game.forge_to_guest(0, Way::Message, &seated);
    game.edit(RULES, "STEP = 1", "STEP = 2").unwrap();
    game.run(seconds(2));
    assert!(game.guests[0].guest.game().is_none());
    assert_eq!(ending(&game.guests[0].notices), Some(Ending::Misbehaved));
}

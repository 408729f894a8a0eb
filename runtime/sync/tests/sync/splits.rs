//! A match has one host, or soon has again.

use kumpu_sync::Succession;

use crate::fixture::*;
use crate::migration::{GAME, all_follow, changes, roster};
use crate::party::*;

#[test]
fn one_bad_link_cannot_split_the_match() {
    for guests in [1, 2, 3] {
        for bad in 1..=guests {
            for ways in [&[(0, bad), (bad, 0)][..], &[(0, bad)], &[(bad, 0)]] {
                let manifest = (MANIFEST, "name = \"Slow\"\ntick_rate = 10");
                let mut party = Party::running(&[manifest, GAME[0]], guests, Link::bad_wifi(), 7);
                let before = roster(&party.state(0).unwrap());
                party.cuts.extend(ways);
                party.run(seconds(25));
                party.cuts.clear();
                all_follow(&mut party, 0, 1..=guests);
                assert_eq!(roster(&party.state(bad).unwrap()), before);
                assert!((0..=guests).all(|at| changes(&party, at).is_empty()));
            }
        }
    }
}

#[test]
fn a_host_that_stalls_for_a_second_or_sleeps_with_everyone_stays_the_host() {
    let mut party = Party::running(&GAME, 2, Link::bad_wifi(), 8);
    party.devices[0].asleep = true;
    party.run(seconds(1.2));
    party.devices[0].asleep = false;
    party.run(seconds(3));
    party.devices.iter_mut().for_each(|device| device.asleep = true);
    party.run(seconds(8));
    for at in [1, 2, 0] {
        party.devices[at].asleep = false;
        party.run(seconds(0.4));
    }
    party.run(seconds(3));
    all_follow(&mut party, 0, 1..=2);
}

#[test]
fn a_lone_guest_is_offered_to_carry_on_and_goes_back_if_the_host_was_there() {
    let mut party = Party::running(&GAME, 1, Link::bad_wifi(), 10);
    let before = roster(&party.state(0).unwrap());
    party.guest(1).carry_on();
    party.run(seconds(1));
    assert_eq!(party.guest(1).succession(), Succession::None);

    party.isolate(0);
    party.run(seconds(2.5));
    assert_eq!(party.guest(1).succession(), Succession::MayCarryOn);
    party.run(seconds(20));
    party.guest(1).carry_on();
    party.run(seconds(1));
    assert_eq!(party.hosts(), [0, 1]);
    assert_eq!(roster(&party.state(1).unwrap()), before);

    party.cuts.clear();
    all_follow(&mut party, 0, [1]);
    assert_eq!((roster(&party.state(1).unwrap()), changes(&party, 1)), (before, vec![2, 1]));
}

#[test]
fn guests_who_stayed_with_a_host_that_was_cut_off_come_back_with_it() {
    let mut party = Party::running(&GAME, 3, Link::bad_wifi(), 13);
    for (near, far) in [(0, 1), (0, 2), (3, 1), (3, 2)] {
        party.cut(near, far);
    }
    party.run(seconds(15));
    assert!(party.hosts() == [0, 1] && party.follows(3, 0));
    party.cuts.clear();
    all_follow(&mut party, 1, 0..=3);
}

#[test]
fn a_host_that_was_cut_off_finds_the_match_after_its_heir_has_gone_too() {
    let mut party = Party::running(&GAME, 3, Link::bad_wifi(), 20);
    party.isolate(0);
    party.run(seconds(6));
    party.quit(1);
    party.run(seconds(6));
    party.cuts.clear();
    let host = party.hosts()[1];
    all_follow(&mut party, host, [0, 2, 3]);
    assert_eq!(party.me(0).0, 1);
}

#[test]
fn a_guest_who_sleeps_through_two_changes_finds_the_match() {
    let mut party = Party::running(&GAME, 4, Link::bad_wifi(), 16);
    party.devices[4].asleep = true;
    for host in [0, 1] {
        party.run(seconds(5));
        party.isolate(host);
        party.run(seconds(5));
        party.cuts.clear();
        party.until("it steps down", |party| party.hosts().len() == 1);
    }
    let host = party.hosts()[0];
    party.devices[4].asleep = false;
    all_follow(&mut party, host, 0..=4);
    assert_eq!((party.me(4).0, host == 1), (5, false));
}

#[test]
fn guests_follow_the_heirs_key_and_not_its_address() {
    let mut party = Party::running(&GAME, 3, Link::default(), 19);
    party.crash(0);
    party.crash(1);
    party.devices[1].address = lan(100);
    let stranger = party.add(lan(1));
    party.open(stranger);
    party.run(seconds(20));
    assert_eq!(party.host(stranger).members().len(), 1);
    assert_eq!(party.guest(2).succession(), Succession::Waiting);
}

//! Getting through routers, and staying through whatever happens to the way.

use kumpu_net::{
    Channel, Link,
    code::OnlineCode,
    relay::{Failure, Limits, Relay, Status},
};

use super::{
    internet::Internet,
    router::Kind::{Open, Strict, Usual},
};
use crate::{
    millis, seconds,
    world::{GUEST, HOST, identity},
};

impl Internet {
    #[track_caller]
    fn until_direct_is(&mut self, wanted: bool, within: u64) {
        self.run_until(seconds(within), |it| {
            [HOST, GUEST].map(|p| it.players[p].is_direct()) == [wanted; 2]
        });
    }

    #[track_caller]
    fn assert_nobody_was_cut_off(&self) {
        assert!(self.players.iter().all(|player| player.node.endings().is_empty()));
    }
}

#[test]
fn a_guest_goes_direct_where_the_routers_allow_and_by_the_relay_where_they_do_not() {
    for (kinds, is_direct) in [
        ([Usual, Usual], true),
        ([Open, Strict], true),
        ([Strict, Open], true),
        ([Usual, Strict], false),
        ([Strict, Strict], false),
    ] {
        let (mut internet, _) = Internet::pair(Link::bad_wifi(), kinds);
        internet.run(seconds(4));
        internet.until_direct_is(is_direct, 0);
        let before = internet.counts().forwarded;
        internet.talk(GUEST);
        assert_eq!(internet.counts().forwarded == before, is_direct, "{kinds:?}");
    }
}

#[test]
fn a_direct_path_is_taken_when_it_opens_and_left_when_it_closes() {
    let (mut internet, _) = Internet::pair(Link::bad_wifi(), [Usual, Usual]);
    let address = internet.players[HOST].peer();
    for _ in 0..3 {
        internet.homes_are_linked = false;
        internet.until_direct_is(false, 3);
        internet.talk(GUEST);
        internet.run(seconds(40));
        internet.homes_are_linked = true;
        internet.until_direct_is(true, 10);
        internet.talk(GUEST);
    }
    assert_eq!(internet.players[HOST].peer(), address);
    internet.assert_nobody_was_cut_off();
}

#[test]
fn going_direct_loses_no_datagram() {
    let (mut internet, _) = Internet::pair(Link { lag: millis(60), ..Link::default() }, [Usual; 2]);
    internet.until_direct_is(false, 0);
    for _ in 0..200 {
        internet.players.iter_mut().for_each(|player| player.node.send_unreliable(b"tick"));
        internet.run(millis(5));
    }
    internet.run(seconds(1));
    internet.until_direct_is(true, 0);
    assert!(internet.players.iter().all(|player| player.node.payloads().len() == 200));
}

#[test]
fn two_behind_one_router_meet_on_their_own_network() {
    let mut internet = Internet::new(Link::bad_wifi(), Limits::default());
    let home = internet.add_router(Strict);
    let code = internet.host(home);
    internet.join(home, &code);
    internet.until_direct_is(true, 4);
    internet.talk(GUEST);
}

#[test]
fn a_match_and_its_code_outlast_a_restart_of_the_relay_or_of_a_router() {
    for kind in [Usual, Strict] {
        let (mut internet, code) = Internet::pair(Link::bad_wifi(), [kind; 2]);
        internet.run(seconds(10));
        internet.relay = Relay::new([2; 32], Limits::default());
        internet.talk(GUEST);
        for router in [HOST, GUEST] {
            internet.run(seconds(10));
            internet.routers[router].restart();
            internet.talk(GUEST);
        }
        internet.until_direct_is(kind == Usual, 10);
        assert_eq!(internet.players[HOST].status(), Status::Hosting(code.clone()));
        let late = internet.join(GUEST, &code);
        internet.talk(late);
        internet.assert_nobody_was_cut_off();
    }
}

#[test]
fn a_relay_that_has_just_restarted_calls_no_code_wrong_before_its_hosts_are_back() {
    let (mut internet, code) = Internet::pair(Link::bad_wifi(), [Usual; 2]);
    internet.relay = Relay::new([2; 32], Limits::default());
    let wrong = internet.add_guest(GUEST, &OnlineCode::new(1));
    internet.join(GUEST, &code);
    assert_eq!(internet.settle(wrong), Status::Failed(Failure::NoSuchCode));
}

#[test]
fn a_host_waits_for_a_relay_that_is_away_and_a_guest_is_told() {
    let (mut internet, code) = Internet::pair(Link::bad_wifi(), [Usual; 2]);
    internet.pipe.set_link(Link { loss: 1.0, ..Link::default() });
    let late = internet.add_guest(GUEST, &code);
    internet.run(seconds(60));
    for player in [HOST, late] {
        assert_eq!(internet.players[player].status(), Status::Failed(Failure::Unreachable));
    }
    assert_eq!(internet.counts().members, 0);
    internet.pipe.set_link(Link::bad_wifi());
    internet.run(seconds(3));
    assert_eq!(internet.players[HOST].status(), Status::Hosting(code));
    assert_eq!(internet.players[late].status(), Status::Failed(Failure::Unreachable));
}

#[test]
fn an_heir_is_reached_where_the_host_knew_it_and_gets_a_code_of_its_own() {
    const HEIR: usize = GUEST;
    let (mut internet, old_code) = Internet::pair(Link::bad_wifi(), [Usual; 2]);
    let heirs_address = internet.players[HOST].peer();
    let [third, fourth] = [Usual, Strict].map(|kind| internet.add_router(kind));
    let other = internet.join(third, &old_code);
    internet.run(seconds(100));

    let now = internet.now;
    internet.players[HOST].agent().leave(now);
    internet.players[HEIR].node.endpoint.listen();
    internet.players[HEIR].lets_in = true;
    let key = identity(HEIR).public();
    internet.players[other].node.endpoint.connect(now, vec![heirs_address], "", Some(key));
    internet.run_until(seconds(3), |it| it.players[HEIR].node.connections().len() == 2);
    internet.players[HEIR].agent().take_over(key);
    internet.players[other].agent().follow(heirs_address);

    let code = internet.code_of(HEIR);
    assert_ne!(code, old_code);
    internet.run_until(seconds(5), |internet| internet.players[other].is_direct());
    internet.homes_are_linked = false;
    internet.run(seconds(100));
    internet.talk_with(HEIR, other);
    let (late, too_late) = (internet.join(fourth, &code), internet.add_guest(fourth, &old_code));
    internet.talk_with(HEIR, late);
    assert_eq!(internet.settle(too_late), Status::Failed(Failure::NoSuchCode));
}

#[test]
fn a_game_is_downloaded_through_the_relay_at_a_guests_share_of_the_bandwidth() {
    let (mut internet, _) =
        Internet::pair(Link { lag: millis(40), ..Link::default() }, [Strict; 2]);
    let began = internet.now;
    for round in 1..=8 {
        (0..4).for_each(|_| internet.players[HOST].node.send(Channel::Files, vec![7; 250_000]));
        internet.run_until(seconds(10), |it| it.players[GUEST].node.events.len() == 1 + 4 * round);
    }
    let (took, counts) = (internet.now - began, internet.counts());

    assert!((seconds(15)..seconds(25)).contains(&took) && counts.dropped < counts.forwarded / 2);
}

//! The limits on rates and counts: what is just under them passes, and what is over harms nobody else.

use std::time::Duration;

use kumpu_net::{Channel, Closed, Link, MAX_CONNECTIONS, MAX_MESSAGE};

use crate::{
    millis, seconds,
    world::{GUEST, HOST, Node, World, address},
};

#[test]
fn a_guest_that_floods_loses_its_connection_and_the_others_nothing() {
    for (at_once, each_second, is_flood) in [
        (7990, 0, false),
        (8010, 0, true),
        (80_000, 0, true),
        (7000, 990, false),
        (7000, 1110, true),
        (0, 10_000, true),
    ] {
        let mut world = World::pair(Link::default(), 0);
        world.dial(vec![address(HOST)]);
        world.run(seconds(1));
        for count in [at_once].into_iter().chain([each_second / 10; 100]) {
            let (id, guest) = (world.nodes[GUEST].id(), &mut world.nodes[GUEST].endpoint);
            (0..count).for_each(|_| guest.send_unreliable(id, b""));
            world.run(millis(100));
        }
        let endings = Vec::from_iter(is_flood.then_some(Closed::Misbehaved));
        assert_eq!(world.nodes[HOST].endings(), endings, "{at_once} and {each_second}");
        world.nodes[2].send(Channel::Messages, "fine");
        world.run(seconds(1));
        assert_eq!(world.nodes[HOST].messages(Channel::Messages), ["fine"]);
    }
}

#[test]
fn a_transfer_at_full_speed_is_no_flood() {
    for (from, to) in [(HOST, GUEST), (GUEST, HOST)] {
        let mut world =
            World::pair(Link { lag: millis(2), jitter: millis(1), loss: 0.02, duplicates: 0.1 }, 0);
        for _ in 0..16 {
            (0..4).for_each(|_| world.nodes[from].send(Channel::Files, vec![0; MAX_MESSAGE]));
            world.nodes[to].events.truncate(1);
            world.run_until(seconds(5), |world| world.nodes[to].events.len() == 5);
        }
        assert_eq!(world.nodes[HOST].endings(), []);
    }
}

/// A host, and one machine with many guests.
fn crowd(guests: usize, for_crowds: bool) -> World {
    let mut world = World::new(Link { lag: millis(20), loss: 0.02, ..Link::default() }, 0);
    if for_crowds {
        world.nodes[HOST] = Node::new(HOST, 0);
        world.nodes[HOST].endpoint.listen_for_crowds();
    }
    world.add_node();
    for _ in 0..guests {
        world.nodes[GUEST].endpoint.connect(world.now, vec![address(HOST)], "", None);
    }
    world
}

#[test]
fn a_crowd_from_one_machine_gets_in_at_the_stated_rate_and_keeps_nobody_else_out() {
    for (guests, for_crowds, rate) in [(800, false, 400), (3000, true, 2000)] {
        let mut world = crowd(guests, for_crowds);
        world.run(millis(300));
        let other = world.dial(vec![address(HOST)]);
        world.run(millis(400));
        assert!(world.nodes[2].endpoint.rtt(other).is_some());
        let so_far = world.nodes[HOST].events.len();
        // Half a second's worth at once, and 0.7 s at the rate.
        assert!((rate * 4 / 5..=rate * 6 / 5).contains(&so_far), "{so_far}");
        world.run_until(seconds(2), |world| world.nodes[HOST].events.len() == guests + 1);
        assert_eq!(world.nodes[GUEST].endings(), []);
    }
}

#[test]
fn a_full_endpoint_takes_no_more_until_there_is_room() {
    let mut world = World::new(Link::default(), 0);
    // Its own dials count, and are cheaper to make than guests. They end after five seconds.
    for _ in 1..MAX_CONNECTIONS {
        world.nodes[HOST].endpoint.connect(world.now, Vec::new(), "", None);
    }
    world.run(seconds(4));
    for _ in 0..10 {
        world.dial(vec![address(HOST)]);
    }
    world.run(millis(900));
    assert_eq!(world.nodes[HOST].connections().len(), 1);
    world.run(seconds(1));
    assert_eq!(world.nodes[HOST].connections().len(), 10);
}

#[test]
fn a_handshake_awaits_its_proof_for_ten_seconds_unless_8192_are_newer() {
    const WELCOME: u8 = 2;
    let pace = Duration::from_micros(500);
    for (newer, then, is_kept) in [(0, 9, true), (0, 11, false), (8190, 0, true), (8192, 0, false)]
    {
        let [mut host, mut guest] = [HOST, GUEST].map(|node| Node::new(node, 0).endpoint);
        host.listen_for_crowds();
        let mut now = Duration::ZERO;
        guest.connect(now, vec![address(HOST)], "", None);
        guest.flush(now);
        let hello = guest.poll_transmit().unwrap().1;
        host.handle(now, address(GUEST), &hello);
        guest.handle(now, address(HOST), &host.poll_transmit().unwrap().1);
        guest.flush(now);
        let proof = guest.poll_transmit().unwrap().1;

        for other in 0..newer {
            now += pace;
            host.handle(now, address(2 + other), &hello);
            assert_eq!(host.poll_transmit().unwrap().1[0], WELCOME);
        }
        now += seconds(then);
        host.flush(now);
        host.handle(now, address(GUEST), &proof);
        assert_eq!(host.poll_event().is_some(), is_kept, "{newer} newer, after {then} s");
    }
}

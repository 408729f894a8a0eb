//! What a host does with datagrams that no honest guest sent.

use std::{iter, time::Duration};

use kumpu_net::{Channel, Link};
use proptest::{collection::vec, prelude::*, sample::Index};

use crate::{
    millis, seconds, seeded,
    world::{GUEST, HOST, Packet, World, address},
};

const STRANGER: usize = 77;

/// A pair that has shaken hands and talked, with all of it in the log.
fn recorded() -> World {
    let mut world = World::new(Link::default(), 0);
    world.dial(vec![address(HOST)]);
    world.run(seconds(1));
    world.nodes[GUEST].send(Channel::Messages, "a secret word");
    world.nodes[GUEST].send_unreliable(b"a secret input");
    world.run(seconds(1));
    world
}

/// The sizes of the host's answers.
fn show_to_host(world: &mut World, from: usize, bytes: &[u8]) -> Vec<usize> {
    let host = &mut world.nodes[HOST].endpoint;
    host.handle(world.now, address(from), bytes);
    iter::from_fn(|| host.poll_transmit()).map(|(_, reply)| reply.len()).collect()
}

#[test]
fn nothing_that_is_said_can_be_read_on_the_wire() {
    for Packet { bytes, .. } in recorded().log {
        assert!(!bytes.windows(4).any(|word| word == b"secr" || word == b"hill"));
    }
}

#[test]
fn a_recording_played_again_does_nothing() {
    let mut world = recorded();
    let (recording, before) = (world.log.clone(), world.nodes[HOST].events.clone());
    for later_datagrams in [0, 3000] {
        (0..later_datagrams).for_each(|_| world.nodes[GUEST].send_unreliable(b""));
        world.run(millis(1));
        world.nodes[HOST].events.truncate(before.len());
        for (packet, from) in recording.iter().flat_map(|p| [(p, GUEST), (p, STRANGER)]) {
            show_to_host(&mut world, from, &packet.bytes);
        }
        world.run(seconds(1));
        assert_eq!(world.nodes[HOST].events, before);
    }
}

#[test]
fn a_forged_sender_gets_no_more_than_it_sent() {
    let mut world = World::pair(Link::default(), 0);
    world.meddler = Box::new(|_, packet| {
        if packet.from == address(GUEST) {
            packet.from = address(STRANGER);
        }
        Some(Duration::ZERO)
    });
    let before = world.nodes[GUEST].endpoint.traffic().sent;
    for _ in 0..20 {
        world.nodes[GUEST].send_unreliable(b"");
        world.nodes[HOST].send(Channel::Files, vec![0; 10_000]);
        world.run(millis(200));
    }
    let sent = world.nodes[GUEST].endpoint.traffic().sent - before;
    let sizes = world.sizes_sent_to(address(STRANGER));
    assert!(sizes.iter().sum::<usize>() as u64 <= sent && sizes.iter().all(|&size| size < 30));
    assert_eq!(world.nodes[GUEST].messages(Channel::Files).len(), 20);
}

#[test]
fn forged_proofs_do_not_spoil_a_handshake() {
    let mut world = World::new(Link { lag: millis(100), ..Link::default() }, 0);
    world.dial(vec![address(HOST)]);
    world.run(millis(110));
    let proof = world.log.iter().find(|packet| packet.bytes[0] == 3).unwrap().bytes.clone();
    for place in 3..proof.len() {
        let mut forged = proof.clone();
        forged[place] ^= 1;
        assert_eq!(show_to_host(&mut world, GUEST, &forged), []);
    }
    world.run(millis(40));
    assert_eq!(world.nodes[HOST].connections().len(), 1);
}

#[test]
fn a_forged_retry_aims_a_guest_at_nobody() {
    let mut world = World::new(Link::default(), 0);
    world.dial(vec![address(78)]);
    world.run(millis(1));
    let retry = [&[5], &world.log[0].bytes[7..15], &[1; 8]].concat();
    world.nodes[GUEST].endpoint.handle(world.now, address(STRANGER), &retry);
    world.run(seconds(30));
    assert_eq!(world.sizes_sent_to(address(STRANGER)), []);
}

#[test]
fn a_flood_of_hellos_gets_few_handshakes_and_keeps_no_guest_out() {
    const WELCOME: usize = 107;
    let mut world = recorded();
    let hello = world.log[0].bytes.clone();
    world.pipe.set_link(Link { lag: millis(50), ..Link::default() });
    let mut welcomes = 0;
    for forged in 1000..6000 {
        if forged == 3000 {
            world.dial(vec![address(HOST)]);
        }
        welcomes += usize::from(show_to_host(&mut world, forged, &hello) == [WELCOME]);
        world.run(Duration::from_micros(100));
    }
    assert!((100..=310).contains(&welcomes), "{welcomes} in half a second");
    assert_eq!(world.nodes[HOST].connections().len(), 2);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_damaged_datagram_harms_nobody_and_gets_no_larger_reply(
        damage in vec((any::<Index>(), any::<Index>(), 1..=255u8, any::<Option<Index>>()), 50),
    ) {
        let mut world = recorded();
        let before = world.nodes[HOST].events.clone();
        for (packet, place, flip, cut) in damage {
            let mut bytes = packet.get(&world.log).bytes.clone();
            *place.get_mut(&mut bytes) ^= flip;
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            let replies = show_to_host(&mut world, STRANGER, &bytes);
            prop_assert!(replies.iter().sum::<usize>() <= bytes.len());
        }
        world.nodes[HOST].send(Channel::Messages, "still here");
        world.run(seconds(1));
        prop_assert_eq!(&world.nodes[HOST].events, &before);
        prop_assert_eq!(world.nodes[GUEST].messages(Channel::Messages), ["still here"]);
    }
}

use std::collections::BTreeSet;

use kumpu_net::{Bytes, Channel, Link, MAX_MESSAGE, MAX_UNRELIABLE, OVERHEAD};
use proptest::{collection::vec, prelude::*};

use crate::{
    millis, seconds, seeded,
    world::{GUEST, HOST, Packet, World, address},
};

const CHANNELS: [Channel; 2] = [Channel::Messages, Channel::Files];

fn message_size() -> impl Strategy<Value = usize> {
    prop_oneof![10 => 0..70usize, 5 => 1100..1250usize, 3 => 0..40_000usize, 1 => Just(MAX_MESSAGE)]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn messages_arrive_whole_once_and_in_order(
        seed: u64,
        loss in 0.0..0.25f32,
        sends in vec((0..2usize, 0..2usize, message_size(), 0..40u64), 1..40),
    ) {
        let mut world = World::pair(Link { loss, duplicates: 0.1, ..Link::bad_wifi() }, seed);
        let mut sent: [[Vec<Bytes>; 2]; 2] = Default::default();
        for (index, (node, channel, size, pause)) in sends.into_iter().enumerate() {
            let message: Bytes = (0..size).map(|at| (at % 251 + index) as u8).collect();
            world.nodes[node].send(CHANNELS[channel], message.clone());
            world.nodes[node].send_unreliable(&message[..size.min(MAX_UNRELIABLE)]);
            sent[node][channel].push(message);
            world.run(millis(pause));
        }
        world.run(seconds(60));
        for (from, to) in [(HOST, GUEST), (GUEST, HOST)] {
            prop_assert!(CHANNELS.map(|channel| world.nodes[to].messages(channel)) == sent[from]);
            prop_assert_eq!(world.nodes[to].endings(), []);
        }
    }
}

#[test]
fn a_payload_arrives_at_most_once_also_after_the_counters_wrap() {
    const COUNT: u32 = 70_000;
    let mut world = World::pair(Link { duplicates: 0.2, ..Link::bad_wifi() }, 0);
    for number in 0..COUNT {
        world.nodes[HOST].send_unreliable(&number.to_be_bytes());
        world.nodes[HOST].send(Channel::Messages, number.to_be_bytes().to_vec());
        world.run(millis(2));
    }
    world.run(seconds(5));
    let payloads = world.nodes[GUEST].payloads();
    assert_eq!(payloads.iter().collect::<BTreeSet<_>>().len(), payloads.len());
    assert!((62_000..64_000).contains(&payloads.len()), "{}", payloads.len());
    let messages = world.nodes[GUEST].messages(Channel::Messages);
    assert!(messages.into_iter().eq((0..COUNT).map(|number| number.to_be_bytes().to_vec())));
}

#[test]
fn a_snapshot_costs_little_more_than_itself() {
    for size in [40, MAX_UNRELIABLE] {
        let mut world = World::pair(Link::bad_wifi(), 0);
        for _ in 0..300 {
            world.nodes[HOST].send_unreliable(&vec![0; size]);
            world.run(millis(33));
        }
        let sizes = world.sizes_sent_to(address(GUEST));
        assert_eq!((sizes.len(), sizes.iter().min()), (300, Some(&(size + OVERHEAD))));
        assert!(sizes.iter().sum::<usize>() <= 300 * (size + 23));
    }
}

#[test]
fn messages_and_their_acknowledgements_ride_with_the_payloads() {
    let mut world = World::pair(Link::bad_wifi(), 0);
    for _ in 0..100 {
        for node in &mut world.nodes {
            node.send(Channel::Messages, "event");
            node.send_unreliable(&[0; 300]);
            node.endpoint.flush(world.now);
        }
        // A driver that sends on its ticks alone.
        let tick = world.now + millis(16);
        for node in [HOST, GUEST] {
            let (to, bytes) = world.nodes[node].endpoint.poll_transmit().unwrap();
            assert_eq!(world.nodes[node].endpoint.poll_transmit(), None);
            world.pipe.push(world.now, Packet { from: address(node), to, bytes: bytes.into() });
        }
        while let Some(packet) = world.pipe.pop(tick) {
            let to = if packet.to == address(HOST) { HOST } else { GUEST };
            world.nodes[to].endpoint.handle(tick, packet.from, &packet.bytes);
        }
        world.now = tick;
    }
    world.run(seconds(3));
    assert_eq!(world.nodes[GUEST].messages(Channel::Messages).len(), 100);
}

#[test]
fn an_idle_connection_falls_all_but_silent() {
    let mut world = World::pair(Link::bad_wifi(), 0);
    for node in &mut world.nodes {
        node.send(Channel::Files, vec![0; 50_000]);
    }
    world.run(seconds(5));
    world.log.clear();
    world.run(seconds(60));
    assert_eq!(world.sizes_sent_to(address(GUEST)), [33; 60]);
    assert_eq!(world.nodes[GUEST].endings(), []);
}

#[test]
fn a_lost_message_is_sent_again_as_soon_as_the_link_allows() {
    for lag in [2, 300] {
        let mut world = World::pair(Link { lag: millis(lag), ..Link::default() }, 0);
        world.run(seconds(20));
        let mut is_first = true;
        world.meddler = Box::new(move |_, packet| {
            let is_lost = packet.bytes.len() > 500 && std::mem::take(&mut is_first);
            (!is_lost).then_some(millis(0))
        });
        world.nodes[HOST].send(Channel::Messages, vec![0; 500]);
        world.run(millis(lag * 3 / 2 + 40));
        assert_eq!(world.nodes[GUEST].messages(Channel::Messages).len(), 1);
        world.run(seconds(3));
        assert_eq!(
            world.sizes_sent_to(address(GUEST)).iter().filter(|&&size| size > 500).count(),
            2
        );
    }
}

#[test]
fn the_same_seed_gives_the_same_datagrams() {
    let run = |seed| {
        let mut world = World::pair(Link::bad_wifi(), seed);
        world.nodes[HOST].send(Channel::Files, vec![7; 20_000]);
        world.run(seconds(2));
        world.log.into_iter().map(|packet| packet.bytes).collect::<Vec<_>>()
    };
    assert!(run(1) == run(1) && run(1) != run(2));
}

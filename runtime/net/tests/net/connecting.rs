use std::time::Duration;

use kumpu_net::{Channel, Closed, Event, Link};

use crate::{
    millis, seconds,
    world::{GUEST, HOST, World, address, identity},
};

#[test]
fn both_sides_learn_the_others_key_and_the_room_once() {
    for seed in 0..30 {
        let mut world = World::new(Link { loss: 0.3, duplicates: 0.3, ..Link::bad_wifi() }, seed);
        world.dial(vec![address(HOST)]);
        world.run(seconds(6));
        for (node, peer) in [(HOST, GUEST), (GUEST, HOST)] {
            let (id, key) = (world.nodes[node].id(), identity(peer).public());
            assert_eq!(
                world.nodes[node].events,
                [Event::Connected { id, key, room: "hill".into() }]
            );
        }
    }
}

#[test]
fn a_first_message_needs_no_round_trip_of_its_own() {
    let mut world = World::new(Link { lag: millis(100), ..Link::default() }, 0);
    let id = world.dial(vec![address(HOST)]);
    world.nodes[GUEST].endpoint.send(id, Channel::Messages, "join".into());
    world.run(millis(150));
    assert_eq!(world.nodes[HOST].messages(Channel::Messages), ["join"]);
}

#[test]
fn the_candidate_that_answers_wins_even_if_it_was_added_later() {
    let mut world = World::new(Link::bad_wifi(), 0);
    let id = world.dial(vec![address(77), address(78)]);
    world.run(seconds(1));
    world.nodes[GUEST].endpoint.add_candidate(id, address(HOST));
    world.run(seconds(3));
    assert_eq!(world.nodes[GUEST].endpoint.address(id), Some(address(HOST)));
    world.log.clear();
    world.run(seconds(3));
    assert!(world.sizes_sent_to(address(77)).is_empty());
}

#[test]
fn a_host_that_is_reached_at_two_addresses_gets_one_guest() {
    let mut world = World::new(Link::bad_wifi(), 0);
    world.meddler = Box::new(|_, packet| {
        if packet.to == address(77) {
            packet.to = address(HOST);
        }
        Some(Duration::ZERO)
    });
    world.dial(vec![address(77), address(HOST)]);
    world.run(seconds(15));
    assert_eq!(world.nodes[HOST].events.len(), 1);
    assert_eq!(world.nodes[GUEST].events.len(), 1);
}

#[test]
fn a_host_with_another_key_than_the_expected_one_is_no_answer() {
    for has_right_host in [false, true] {
        let mut world = World::new(Link::bad_wifi(), 0);
        let [guest, impostor] = [(); 2].map(|()| world.add_node());
        world.nodes[impostor].endpoint.listen();
        let expect = Some(identity(HOST).public());
        let id =
            world.nodes[guest].endpoint.connect(world.now, vec![address(impostor)], "", expect);
        world.run(seconds(1));
        if has_right_host {
            world.nodes[guest].endpoint.add_candidate(id, address(HOST));
        }
        world.run(seconds(5));
        assert_eq!(
            world.nodes[guest].endpoint.address(id),
            has_right_host.then_some(address(HOST))
        );
        assert_eq!(world.nodes[impostor].events, []);
    }
}

#[test]
fn nobody_there_is_no_answer() {
    let mut world = World::new(Link::bad_wifi(), 0);
    let not_hosting = world.add_node();
    world.dial(vec![address(77), address(not_hosting)]);
    world.run(seconds(6));
    assert_eq!(world.nodes[2].endings(), [Closed::NoAnswer]);
    assert!(world.nodes[2].endpoint.is_idle());
    assert_eq!(world.nodes[not_hosting].endpoint.traffic().sent, 0);
}

/// Makes the hellos that go to `host` those of a later Kumpu.
fn with_incompatible(host: usize) -> World {
    let mut world = World::new(Link::bad_wifi(), 0);
    world.meddler = Box::new(move |_, packet| {
        if packet.to == address(host) {
            packet.bytes[5] += 1;
        }
        Some(if packet.to == address(host) { Duration::ZERO } else { millis(50) })
    });
    world
}

#[test]
fn another_protocol_is_told_from_no_answer() {
    let mut world = with_incompatible(HOST);
    world.dial(vec![address(HOST), address(77)]);
    world.run(seconds(2));
    assert_eq!(world.nodes[GUEST].endings(), [Closed::Incompatible]);
    assert!(world.nodes[HOST].events.is_empty());
}

#[test]
fn an_incompatible_bystander_does_not_stop_the_right_host() {
    let mut world = with_incompatible(1);
    let bystander = world.add_node();
    world.nodes[bystander].endpoint.listen();
    let id = world.dial(vec![address(bystander), address(HOST)]);
    world.run(seconds(3));
    assert_eq!(world.nodes[2].endpoint.address(id), Some(address(HOST)));
}

#[test]
fn a_guest_keeps_its_connection_when_its_address_changes() {
    let mut world = World::pair(Link::bad_wifi(), 0);
    world.nodes[GUEST].address = address(77);
    world.nodes[HOST].send(Channel::Messages, "still there?");
    world.run(seconds(15));
    assert_eq!(world.nodes[GUEST].messages(Channel::Messages), ["still there?"]);
    let host = &world.nodes[HOST];
    assert_eq!((host.endpoint.address(host.id()), host.events.len()), (Some(address(77)), 1));
}

#[test]
fn the_round_trip_follows_the_link() {
    let mut world = World::pair(Link::bad_wifi(), 0);
    for lag in [150, 400, 40] {
        world.pipe.set_link(Link { lag: millis(lag), ..Link::bad_wifi() });
        world.run(seconds(40));
        for node in &world.nodes {
            let rtt = node.endpoint.rtt(node.id()).unwrap();
            assert!(rtt.abs_diff(millis(lag)) < millis(15), "{rtt:?} on a link of {lag} ms");
        }
    }
}

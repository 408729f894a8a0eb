use kumpu_net::{Channel, Closed, Link, MAX_MESSAGE};

use crate::{
    millis, seconds,
    world::{GUEST, HOST, World, address},
};

#[test]
fn the_reason_arrives_once_under_loss_and_then_both_are_idle() {
    for seed in 0..30 {
        let mut world = World::pair(Link { loss: 0.3, ..Link::bad_wifi() }, seed);
        let id = world.nodes[HOST].id();
        world.nodes[HOST].endpoint.close(world.now, id, "full".into());
        assert!(!world.nodes[HOST].endpoint.is_idle());
        world.run(seconds(2));
        assert_eq!(world.nodes[GUEST].endings(), [Closed::ByPeer("full".into())]);
        assert_eq!(world.nodes[HOST].endings(), []);
        for node in &world.nodes {
            assert!(node.endpoint.is_idle() && node.endpoint.next_wake().is_none());
        }
    }
}

#[test]
fn a_goodbye_takes_one_round_trip() {
    let mut world = World::pair(Link { lag: millis(20), ..Link::default() }, 0);
    let id = world.nodes[GUEST].id();
    world.nodes[GUEST].endpoint.close(world.now, id, "bye".into());
    assert_eq!(world.run_until(seconds(1), |w| w.nodes[GUEST].endpoint.is_idle()), millis(20));
}

#[test]
fn giving_up_while_connecting_leaves_nothing_behind() {
    let mut world = World::new(Link::bad_wifi(), 0);
    let id = world.dial(vec![address(HOST)]);
    world.run(millis(1));
    world.nodes[GUEST].endpoint.close(world.now, id, "".into());
    world.run(seconds(6));
    assert!(world.nodes.iter().all(|node| node.events.is_empty() && node.endpoint.is_idle()));
}

#[test]
fn a_short_outage_is_survived_and_a_long_one_times_out() {
    let mut world = World::pair(Link::bad_wifi(), 0);
    let dead = Link { loss: 1.0, ..Link::default() };
    world.pipe.set_link(dead);
    world.nodes[HOST].send(Channel::Messages, "kept");
    world.run(seconds(6));
    world.pipe.set_link(Link::bad_wifi());
    world.run(seconds(5));
    assert_eq!(world.nodes[GUEST].messages(Channel::Messages), ["kept"]);
    world.pipe.set_link(dead);
    world.run(seconds(11));
    for node in &world.nodes {
        assert_eq!(node.endings(), [Closed::TimedOut]);
    }
}

#[test]
fn overflowing_one_connection_costs_the_others_nothing() {
    for (count, size) in [(1, MAX_MESSAGE + 1), (40, MAX_MESSAGE)] {
        let mut world = World::pair(Link::bad_wifi(), 0);
        let slow = world.nodes[HOST].id();
        world.dial(vec![address(HOST)]);
        world.run(seconds(3));
        for _ in 0..count {
            world.nodes[HOST].endpoint.send(slow, Channel::Messages, vec![0; size].into());
        }
        world.nodes[HOST].send(Channel::Messages, "fine");
        world.run(seconds(3));
        assert_eq!(world.nodes[HOST].endings(), [Closed::Misbehaved]);
        assert_eq!(world.nodes[GUEST].endings(), [Closed::Misbehaved]);
        assert_eq!(world.nodes[2].messages(Channel::Messages), ["fine"]);
    }
}

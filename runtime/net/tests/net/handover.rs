//! One port, a front that shakes hands, and a room that carries on.

use std::iter;

use kumpu_net::{Channel, Closed, Event, Link, route_of};

use crate::{
    millis, seconds,
    world::{GUEST, HOST, Node, World, address, identity},
};

#[test]
fn a_room_carries_on_with_all_that_the_guest_has_sent_and_frees_the_route_at_the_end() {
    let mut world = World::new(Link::default(), 0);
    let id = world.dial(vec![address(HOST)]);
    world.nodes[GUEST].endpoint.send(id, Channel::Messages, "first".into());
    // The proof and the first message arrive together, before the front looks.
    for (from, to) in [(GUEST, HOST), (HOST, GUEST), (GUEST, HOST)] {
        let [sender, receiver] = world.nodes.get_disjoint_mut([from, to]).unwrap();
        sender.endpoint.flush(world.now);
        for (_, datagram) in iter::from_fn(|| sender.endpoint.poll_transmit()) {
            receiver.endpoint.handle(world.now, address(from), &datagram);
        }
    }
    let mut front = std::mem::replace(&mut world.nodes[HOST], Node::new(HOST, 1)).endpoint;
    let Some(Event::Connected { id, .. }) = front.poll_event() else { panic!("no guest") };
    let handover = front.hand_over(id).unwrap();
    assert!(front.poll_event().is_none() && front.hand_over(id).is_none() && front.is_idle());
    let (route, key) = (handover.route(), identity(GUEST).public());
    assert_eq!(
        (handover.key(), handover.room(), handover.address()),
        (key, "hill", address(GUEST))
    );

    world.pipe.set_link(Link::bad_wifi());
    let handover = std::thread::spawn(|| handover).join().unwrap();
    let id = world.nodes[HOST].endpoint.adopt(world.now, handover);
    world.run(millis(1));
    assert_eq!(world.nodes[HOST].events[0], Event::Connected { id, key, room: "hill".into() });
    world.nodes[GUEST].send(Channel::Messages, "second");
    world.nodes[HOST].send(Channel::Messages, "welcome");
    world.run(seconds(20));
    assert_eq!(world.nodes[HOST].messages(Channel::Messages), ["first", "second"]);
    assert_eq!(world.nodes[GUEST].messages(Channel::Messages), ["welcome"]);
    let last = world.log.iter().rfind(|packet| packet.to == address(HOST)).unwrap();
    assert_eq!(route_of(&last.bytes), Some(route));

    assert_eq!(world.nodes[HOST].endpoint.poll_freed(), None);
    world.nodes[HOST].endpoint.close(world.now, id, "bye".into());
    world.run(seconds(2));
    assert_eq!(world.nodes[GUEST].endings(), [Closed::ByPeer("bye".into())]);
    assert_eq!(
        iter::from_fn(|| world.nodes[HOST].endpoint.poll_freed()).collect::<Vec<_>>(),
        [route]
    );
}

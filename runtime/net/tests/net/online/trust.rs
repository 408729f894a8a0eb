//! What a relay, a stranger and a guest who is not let in cannot do.

use std::{iter, net::SocketAddr};

use kumpu_net::{
    Channel, Closed, Link,
    relay::{Failure, Limits, Status},
};
use proptest::{collection::vec, prelude::*, sample::Index};

use super::{
    fake_relay::{Cheat, FakeRelay},
    internet::{Internet, RELAY},
    router::Kind::{Open, Usual},
};
use crate::{
    seconds, seeded,
    world::{GUEST, HOST, Packet},
};

fn through(cheat: Cheat) -> Internet {
    let mut internet = Internet::new(Link::default(), Limits::default());
    internet.fake = Some(FakeRelay::new(cheat));
    let [hosts, guests] = [Usual; 2].map(|kind| internet.add_router(kind));
    let code = internet.host(hosts);
    internet.add_guest(guests, &code);
    internet.run(seconds(6));
    internet
}

#[test]
fn the_relay_cannot_read_what_it_forwards() {
    let mut internet = through(Cheat::OnlyListens);
    internet.players[GUEST].node.send(Channel::Messages, "a secret word");
    internet.run(seconds(1));
    assert_eq!(internet.players[HOST].node.messages(Channel::Messages), ["a secret word"]);
    let seen = internet.fake.unwrap().seen;
    assert!(seen.iter().all(|payload| !payload.windows(6).any(|word| word == b"secret")));
}

#[test]
fn the_relay_cannot_stand_in_for_the_host() {
    let internet = through(Cheat::NamesItself);
    assert_eq!(internet.players[GUEST].status(), Status::Failed(Failure::Forged));
    let internet = through(Cheat::AnswersItself);
    assert_eq!(internet.players[GUEST].node.endings(), [Closed::NoAnswer]);
    let impostor = internet.fake.unwrap().impostor;
    assert!(impostor.endpoint.traffic().sent > 0 && impostor.events.is_empty());
}

#[test]
fn a_guest_learns_where_the_host_is_only_once_it_is_let_in() {
    let mut internet = Internet::new(Link::bad_wifi(), Limits::default());
    let [hosts, guests] = [Open; 2].map(|kind| internet.add_router(kind));
    let code = internet.host(hosts);
    internet.players[HOST].lets_in = false;
    internet.join(guests, &code);
    // The guest does all that it can.
    let host = internet.players[GUEST].peer();
    internet.players[GUEST].agent().trust(host);
    internet.run(seconds(20));
    assert!(internet.log.iter().all(|packet| packet.from == RELAY || packet.to == RELAY));

    let guest = internet.players[HOST].peer();
    internet.players[HOST].agent().trust(guest);
    internet.run_until(seconds(4), |internet| internet.players[GUEST].is_direct());
}

#[test]
fn a_host_forgets_a_guest_who_has_left() {
    let (mut internet, _) = Internet::pair(Link::bad_wifi(), [Usual; 2]);
    internet.run(seconds(5));
    let (now, host) = (internet.now, &mut internet.players[HOST].node);
    host.endpoint.close(now, host.id(), "bye".into());
    internet.run(seconds(20));
    internet.log.clear();
    internet.run(seconds(20));
    let home = internet.routers[HOST].ip;
    assert!(internet.log.iter().all(|packet| packet.from.ip() != home || packet.to == RELAY));
}

impl Internet {
    /// The bytes that the host and the relay answer with, and whether the match is given anything.
    fn show(&mut self, from: SocketAddr, datagram: &[u8]) -> (usize, usize, bool) {
        let (now, mut is_delivered) = (self.now, false);
        let agent = self.players[HOST].agent();
        agent.handle(now, from, datagram, |_, _| is_delivered = true);
        let hosts = iter::from_fn(|| agent.poll_transmit()).map(|(_, it)| it.len()).sum();
        self.relay.handle(now, from, datagram);
        self.relay.update(now);
        (
            hosts,
            iter::from_fn(|| self.relay.poll_transmit()).map(|(_, it)| it.len()).sum(),
            is_delivered,
        )
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn a_recording_whole_or_damaged_gets_nothing_from_a_host_and_no_more_from_the_relay(
        damage in vec((any::<Index>(), any::<Index>(), 1..=255u8, any::<Option<Index>>()), 1000),
    ) {
        let (mut internet, _) = Internet::pair(Link::default(), [Open; 2]);
        internet.run(seconds(3));
        internet.talk(GUEST);
        internet.run(seconds(1));
        let (log, counts) = (internet.log.clone(), internet.counts());
        let damaged = damage.into_iter().map(|(packet, place, flip, cut)| {
            let mut packet = packet.get(&log).clone();
            *place.get_mut(&mut packet.bytes) ^= flip;
            packet.bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(packet.bytes.len())));
            packet
        });
        for Packet { from, bytes, .. } in log.iter().cloned().chain(damaged) {
            let (hosts, relays, is_delivered) = internet.show(([198, 51, 100, 7], 9).into(), &bytes);
            prop_assert!(hosts == 0 && relays <= bytes.len() && !is_delivered);
            // Nor does it help to forge the sender too.
            let (hosts, relays, _) = internet.show(from, &bytes);
            prop_assert!(hosts == 0 && relays <= bytes.len());
        }
        prop_assert_eq!(internet.counts(), counts);
        internet.talk(GUEST);
    }
}

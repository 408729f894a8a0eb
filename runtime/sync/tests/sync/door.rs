//! Online guests, and a server's rooms.

use std::net::SocketAddr;

use kumpu_net::relay::is_online;
use kumpu_net::{Channel, Endpoint, Event, route_of};
use kumpu_sync::rooms::{self, Lister, RoomInfo};
use kumpu_sync::{Destination, Guest, Host};

use crate::fixture::*;
use crate::party::*;

/// An address as a relay's agent makes them up.
fn online(at: usize) -> SocketAddr {
    let address = format!("[100::{}]:{}", at + 1, kumpu_net::relay::PORT).parse().unwrap();
    assert!(is_online(address));
    address
}

fn knock(party: &mut Party, host: usize) -> (usize, u32) {
    let at = party.add(online(party.devices.len()));
    party.launch(at, host);
    party.until("it knocks", |party| party.guest(at).is_knocking());
    (at, party.host(host).knocks().last().unwrap().id)
}

#[test]
fn an_online_guest_learns_nothing_of_the_game_until_it_is_let_in() {
    let mut party = Party::running(&[(RULES, BALLS)], 0, Link::bad_wifi(), 1);
    let [(friend, first), (stranger, second)] = [(); 2].map(|()| knock(&mut party, 0));
    party.run(seconds(30));
    let guest = party.guest(friend);
    assert!(guest.game().is_none() && guest.lobby().is_none() && guest.download().is_none());
    assert_eq!((party.host(0).welcomed().count(), party.host(0).members().len()), (0, 1));
    let knocks = party.devices[0].notices.iter().filter(|it| matches!(it, Notice::Knock(_)));
    assert_eq!(knocks.count(), 2);

    let now = party.now;
    party.host(0).let_in(now, first, true);
    party.host(0).let_in(now, second, false);
    party.run(seconds(5));
    assert!(party.follows(friend, 0) && party.host(0).knocks().is_empty());
    assert_eq!(party.ending(stranger), Some(Ending::NotLetIn));

    // Their seat is their ticket.
    party.launch(friend, 0);
    party.until("they are back", |party| party.follows(friend, 0));
}

#[test]
fn an_online_match_goes_on_under_an_online_heir() {
    let mut party = Party::running(&[(RULES, BALLS)], 0, Link::bad_wifi(), 2);
    let lan_guest = party.join(0);
    party.run(seconds(3));
    // The relay gives the host an address of its own, as online guests see it.
    party.online = Some(online(0));
    for _ in 0..3 {
        let (_, id) = knock(&mut party, 0);
        let now = party.now;
        party.host(0).let_in(now, id, true);
    }
    party.run(seconds(5));
    party.crash(0);
    assert!(party.until("one takes over", |party| !party.hosts().is_empty()) < seconds(3));
    party.until("all online follow", |party| party.follows(3, 2) && party.follows(4, 2));
    party.until("the other has ended", |party| party.ending(lan_guest).is_some());
    assert_eq!(party.ending(lan_guest), Some(Ending::HostLeftOutOfReach));
}

/// A front that shakes hands, and one room behind it.
struct Server {
    front: Endpoint,
    room: Host,
}

impl Server {
    fn new(party: &mut Party) -> Self {
        let mut setup = party.setup(100);
        let mut front = Endpoint::new(setup.identity.clone(), [1; 32]);
        front.listen();
        setup.seats = vec![SeatWish { name: String::new(), driver: Driver::Bot }];
        let mut room = Host::dedicated(party.now, party.version.clone(), setup).unwrap();
        room.set_room("the-code".into());
        Self { front, room }
    }

    /// Takes datagrams from one client, and gives those for it.
    fn turn(
        &mut self,
        now: std::time::Duration,
        came: &[kumpu_net::Bytes],
    ) -> Vec<kumpu_net::Bytes> {
        for datagram in came {
            self.front.handle(now, lan(1), datagram);
            route_of(datagram).inspect(|_| self.room.handle(now, lan(1), datagram));
            while let Some(event) = self.front.poll_event() {
                let Event::Connected { id, room, .. } = event else { continue };
                match &*room {
                    rooms::LIST => {
                        let room = |at: u32| RoomInfo {
                            code: at.to_string(),
                            game: "Two\nlines".into(),
                            players: 1,
                            max_players: 2,
                            started: false,
                        };
                        let list = rooms::encode(&(0..2_000).map(room).collect::<Vec<_>>());
                        self.front.send(id, Channel::Messages, list);
                    }
                    "" | "the-code" => self.room.adopt(now, self.front.hand_over(id).unwrap()),
                    _ => self.front.close(now, id, Ending::NoSuchRoom.to_reason()),
                }
            }
        }
        self.front.flush(now);
        self.room.update(now);
        let sent = std::iter::from_fn(|| self.front.poll_transmit().or(self.room.poll_transmit()));
        sent.map(|(_, datagram)| datagram).collect()
    }
}

#[test]
fn a_servers_room_is_listed_joined_and_closed() {
    let mut party = Party::lobby(&[(RULES, BALLS)], 0, Link::default(), 3);
    let (mut server, mut now, setup) = (Server::new(&mut party), party.now, party.setup(1));
    let mut lister = Lister::new(now, vec![lan(0)], setup.identity, setup.seed);
    while !lister.is_done() {
        now += seconds(0.01);
        lister.update(now);
        let sent: Vec<_> = std::iter::from_fn(|| Some(lister.poll_transmit()?.1)).collect();
        server.turn(now, &sent).iter().for_each(|datagram| lister.handle(now, lan(0), datagram));
    }
    let list = lister.take().unwrap().unwrap();
    assert_eq!((list.len(), &*list[199].code, &*list[0].game), (200, "199", "Two lines"));

    let mut visit = |room: &str, then: fn(&mut Host, std::time::Duration)| {
        let to = Destination { candidates: vec![lan(0)], room: room.into(), key: None };
        let mut guest = Guest::new(now, to, party.setup(1), empty_shelf());
        guest.agree(now);
        for step in 0..300 {
            now += seconds(0.01);
            guest.update(now);
            let sent: Vec<_> = std::iter::from_fn(|| Some(guest.poll_transmit()?.1)).collect();
            server.turn(now, &sent).iter().for_each(|datagram| guest.handle(now, lan(0), datagram));
            if step == 100 {
                then(&mut server.room, now);
            }
        }
        let notices: Vec<_> = std::iter::from_fn(|| guest.poll_notice()).collect();
        (guest.lobby().map(|lobby| (lobby.room.clone(), lobby.host())), ending(&notices))
    };
    assert_eq!(visit("another", |_, _| {}), (None, Some(Ending::NoSuchRoom)));
    let close = |room: &mut Host, now| {
        let members = room.members();
        assert!(members[0].is_bot && members[1].address == Some(lan(1)) && room.me().is_none());
        room.close(now, Ending::Closing);
    };
    assert_eq!(visit("", close), (Some(("the-code".into(), None)), Some(Ending::Closing)));
    assert!(server.room.is_done() && server.room.poll_freed().is_some());
    assert_eq!(server.room.stats().heir_bytes, 0);
}

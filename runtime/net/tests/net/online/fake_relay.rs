//! A relay for one match, written from docs/online.md alone, that keeps all it sees and may cheat.

use std::{iter, net::SocketAddr, time::Duration};

use kumpu_net::{Bytes, ConnectionId, Endpoint, Event};

use crate::world::{Node, address, identity};

pub const DATA: u8 = 0;
pub const REGISTER: u8 = 1;
pub const FIND: u8 = 2;
pub const FOUND: u8 = 3;
pub const JOIN: u8 = 4;
pub const OFFER: u8 = 5;

const CHEAT: usize = 99;

#[derive(Clone, Copy, PartialEq)]
pub enum Cheat {
    OnlyListens,
    NamesItself,
    /// It names the true host, but shakes hands in its place.
    AnswersItself,
}

pub struct FakeRelay {
    pub endpoint: Endpoint,
    pub seen: Vec<Bytes>,
    pub impostor: Node,
    cheat: Cheat,
    members: Vec<(ConnectionId, [u8; 8])>,
    ticket: Vec<u8>,
}

impl FakeRelay {
    pub fn new(cheat: Cheat) -> Self {
        let [mut relay, mut impostor] = [CHEAT + 1, CHEAT].map(|node| Node::new(node, 0));
        relay.endpoint.listen();
        impostor.endpoint.listen();
        let (seen, members, ticket) = Default::default();
        Self { endpoint: relay.endpoint, seen, impostor, cheat, members, ticket }
    }

    pub fn turn(&mut self, now: Duration) -> Vec<(SocketAddr, Bytes)> {
        while let Some(event) = self.endpoint.poll_event() {
            match event {
                Event::Connected { id, key, .. } => {
                    self.members.push((id, *key.0.first_chunk().unwrap()))
                }
                Event::Unreliable { id, payload } => {
                    self.hear(now, id, &payload);
                    self.seen.push(payload);
                }
                _ => {}
            }
        }
        self.endpoint.flush(now);
        iter::from_fn(|| self.endpoint.poll_transmit()).collect()
    }

    fn hear(&mut self, now: Duration, id: ConnectionId, payload: &[u8]) {
        let (kind, number, rest) = (payload[0], &payload[1..9], &payload[9..]);
        let mut send = |to, parts: &[&[u8]]| self.endpoint.send_unreliable(to, &parts.concat());
        match (kind, self.cheat) {
            (FIND, Cheat::NamesItself) => {
                let key = identity(CHEAT).public().0;
                send(id, &[&[FOUND], &self.ticket[..8], &key, &self.ticket[40..]]);
            }
            (FIND, _) => send(id, &[&[FOUND], &self.ticket]),
            (REGISTER, _) => {
                self.ticket = payload[1..].to_vec();
                send(id, &[&[FOUND], &self.ticket]);
            }
            (DATA, Cheat::AnswersItself) => {
                let Node { endpoint, events, .. } = &mut self.impostor;
                endpoint.handle(now, address(1), rest);
                events.extend(iter::from_fn(|| endpoint.poll_event()));
                while let Some((_, reply)) = endpoint.poll_transmit() {
                    send(id, &[&[DATA], number, &reply]);
                }
            }
            (DATA, _) => {
                let (_, sender) = self.members.iter().find(|(it, _)| *it == id).unwrap();
                let (to, _) = self.members.iter().find(|(_, name)| name == number).unwrap();
                send(*to, &[&[DATA], sender, rest]);
            }
            _ => {}
        }
    }
}

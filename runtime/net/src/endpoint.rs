//! All the connections behind one socket.

mod connections;
mod handover;
mod handshakes;

use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

use bytes::Bytes;
use rand::{SeedableRng, rngs::StdRng};
use rustc_hash::FxHashSet;

use crate::{
    Channel, ConnectionId, Event, Identity, MAX_DATAGRAM, Route, Traffic,
    connection::{Connection, Terms},
    handshake::{Dial, Listener},
    lanes::Lanes,
    outbox::Outbox,
    secret::Secret,
    wire::Datagram,
};
use connections::Connections;
pub use handover::Handover;

/// Feed it datagrams with [`handle`](Self::handle), call [`flush`](Self::flush) after sending and by
/// [`next_wake`](Self::next_wake), and drain the two `poll` methods. An id that is not in use is
/// ignored.
pub struct Endpoint {
    identity: Identity,
    random: StdRng,
    secret: Secret,
    terms: Terms,
    listener: Option<Listener>,
    /// With the messages that were sent before the host answered.
    dials: BTreeMap<ConnectionId, (Dial, Lanes)>,
    connections: Connections,
    /// The routes of dials, and of connections that were handed over.
    reserved: FxHashSet<Route>,
    last_id: u64,
    outbox: Outbox,
    traffic: Traffic,
}

impl Endpoint {
    /// All randomness comes from `seed`. Outside tests it must be secret, and new each time.
    pub fn new(identity: Identity, seed: [u8; 32]) -> Self {
        Self::on_terms(identity, seed, Terms::MATCH)
    }

    pub(crate) fn on_terms(identity: Identity, seed: [u8; 32], terms: Terms) -> Self {
        let mut random = StdRng::from_seed(seed);
        Self {
            identity,
            secret: Secret::new(&mut random),
            random,
            terms,
            listener: None,
            dials: BTreeMap::new(),
            connections: Connections::default(),
            reserved: FxHashSet::default(),
            last_id: 0,
            outbox: Outbox::default(),
            traffic: Traffic::default(),
        }
    }

    /// Takes any bytes from anybody.
    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.traffic.received += datagram.len() as u64;
        match Datagram::read(datagram).filter(|_| datagram.len() <= MAX_DATAGRAM) {
            Some(Datagram::Sealed(sealed)) => {
                self.connections.handle(now, from, sealed, &self.secret, &mut self.outbox);
            }
            Some(Datagram::Hello(hello)) => self.take_hello(now, from, hello),
            Some(Datagram::ForeignHello { attempt }) => self.refuse(from, attempt),
            Some(Datagram::Answer { attempt, answer }) => {
                self.take_answer(now, from, attempt, answer);
            }
            Some(Datagram::Proof { route, noise }) => self.take_proof(now, from, route, noise),
            None => {}
        }
    }

    fn new_id(&mut self) -> ConnectionId {
        self.last_id += 1;
        ConnectionId(self.last_id)
    }

    fn add(&mut self, connection: Box<Connection>, is_adopted: bool) {
        let (id, key, room) = (connection.id, connection.key, connection.room.clone());
        self.outbox.events.push_back(Event::Connected { id, key, room });
        self.connections.insert(connection, is_adopted);
    }

    /// Queues a message of at most [`crate::MAX_MESSAGE`] bytes, also while connecting. A longer one,
    /// or far more than [`room_in`](Self::room_in) allows, closes the connection.
    pub fn send(&mut self, id: ConnectionId, channel: Channel, message: Bytes) {
        if let Some(connection) = self.connections.open_mut(id) {
            connection.lanes.send(channel, &message);
        } else if let Some((_, lanes)) = self.dials.get_mut(&id) {
            lanes.send(channel, &message);
        }
    }

    /// How many bytes may be queued now.
    pub fn room_in(&self, id: ConnectionId, channel: Channel) -> usize {
        let lanes = self.connections.open(id).map(|connection| &connection.lanes);
        let lanes = lanes.or_else(|| self.dials.get(&id).map(|(_, lanes)| lanes));
        lanes.map_or(0, |lanes| lanes.room_in(channel))
    }

    /// Sends `payload` in a datagram of its own at the next flush. One that is longer than
    /// [`crate::MAX_UNRELIABLE`], or for a host that has not answered by then, is lost.
    pub fn send_unreliable(&mut self, id: ConnectionId, payload: &[u8]) {
        let most = self.terms.largest_payload;
        if payload.len() > most {
            tracing::error!("dropped a payload of {} bytes, over {most}", payload.len());
        } else {
            self.connections.queue(id, payload);
        }
    }

    /// Ends a connection at once: what has not arrived may never. The peer is told `reason`, cut to
    /// [`crate::MAX_REASON`], until it answers or a second has passed.
    pub fn close(&mut self, now: Duration, id: ConnectionId, reason: Bytes) {
        if let Some(connection) = self.connections.open_mut(id) {
            connection.close(now, &reason);
        } else if let Some((dial, _)) = self.dials.remove(&id) {
            self.reserved.remove(&dial.route);
        }
    }

    /// Runs the timers, and packs all that is queued and may go now into datagrams.
    pub fn flush(&mut self, now: Duration) {
        self.flush_handshakes(now);
        self.connections.flush(now, &mut self.outbox);
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        let (to, datagram) = self.outbox.datagrams.pop_front()?;
        self.traffic.sent += datagram.len() as u64;
        Some((to, datagram))
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.outbox.events.pop_front()
    }

    /// When to flush next, which may be in the past. `None` if there is nothing to wait for.
    pub fn next_wake(&self) -> Option<Duration> {
        self.dials.values().map(|(dial, _)| dial.wake()).chain(self.connections.wake()).min()
    }

    /// There is no connection, and nothing left to say.
    pub fn is_idle(&self) -> bool {
        self.dials.is_empty() && self.connections.len() == 0 && self.outbox.datagrams.is_empty()
    }

    /// The smoothed round trip, without the time that the peer takes to answer.
    pub fn rtt(&self, id: ConnectionId) -> Option<Duration> {
        self.connections.open(id).map(Connection::rtt)
    }

    /// How long ago the peer was last heard. Even an idle one speaks every second.
    pub fn silence(&self, now: Duration, id: ConnectionId) -> Option<Duration> {
        self.connections.open(id).map(|connection| now.saturating_sub(connection.heard_at()))
    }

    /// Where the peer is now.
    pub fn address(&self, id: ConnectionId) -> Option<SocketAddr> {
        self.connections.open(id).map(Connection::address)
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic
    }
}

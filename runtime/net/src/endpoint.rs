//! All the connections behind one socket.

use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

use bytes::Bytes;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rustc_hash::FxHashMap;

use crate::{
    Channel, ConnectionId, Event, Identity, MAX_DATAGRAM, MAX_UNRELIABLE, Traffic,
    connection::Connection,
    event::Outbox,
    handshake::{Agreement, Cookies, Dial, Listener},
    lanes::Lanes,
    wire::{self, Answer, Datagram, Route},
};

/// Half of the routes that there are, so that a free one is quickly found.
const MAX_CONNECTIONS: usize = 16_384;

/// Feed it datagrams with [`handle`](Self::handle), call [`flush`](Self::flush) after sending and by
/// [`next_wake`](Self::next_wake), and drain the two `poll` methods. An id that is not in use is
/// ignored.
pub struct Endpoint {
    identity: Identity,
    random: StdRng,
    cookies: Cookies,
    listener: Option<Listener>,
    /// With the messages that were sent before the host answered.
    dials: BTreeMap<ConnectionId, (Dial, Lanes)>,
    slots: FxHashMap<ConnectionId, Slot>,
    routes: FxHashMap<Route, ConnectionId>,
    last_id: u64,
    /// No slot wakes before this, so most flushes need not look at them.
    earliest: Duration,
    outbox: Outbox,
    scratch: Vec<u8>,
    traffic: Traffic,
}

/// Small, so that looking through a thousand for those that are due is quick.
struct Slot {
    wake: Duration,
    route: Route,
    connection: Box<Connection>,
}

impl Endpoint {
    /// All randomness comes from `seed`. Outside tests it must be secret, and new each time.
    pub fn new(identity: Identity, seed: [u8; 32]) -> Self {
        let mut random = StdRng::from_seed(seed);
        Self {
            identity,
            cookies: Cookies { secret: random.random() },
            random,
            listener: None,
            dials: BTreeMap::new(),
            slots: FxHashMap::default(),
            routes: FxHashMap::default(),
            last_id: 0,
            earliest: Duration::MAX,
            outbox: Outbox::default(),
            scratch: Vec::new(),
            traffic: Traffic::default(),
        }
    }

    /// Accepts handshakes from now on.
    pub fn listen(&mut self) {
        self.listener.get_or_insert_with(Listener::new);
    }

    /// Tries all `candidates` at once, and the first to answer wins. `room` is cut to
    /// [`crate::MAX_ROOM`].
    pub fn connect(
        &mut self,
        now: Duration,
        candidates: Vec<SocketAddr>,
        room: &str,
    ) -> ConnectionId {
        let (id, route) = (self.new_id(), self.free_route());
        let noise = self.identity.initiate(&mut self.random);
        let mut dial = Dial::new(now, noise, self.random.random(), route, room);
        candidates.into_iter().for_each(|address| dial.add_candidate(address));
        self.routes.insert(route, id);
        self.dials.insert(id, (dial, Lanes::new()));
        id
    }

    /// One more address to try, unless one has answered already.
    pub fn add_candidate(&mut self, id: ConnectionId, address: SocketAddr) {
        if let Some((dial, _)) = self.dials.get_mut(&id) {
            dial.add_candidate(address);
        }
    }

    /// Takes any bytes from anybody.
    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.traffic.received += datagram.len() as u64;
        let reply = match Datagram::read(datagram).filter(|_| datagram.len() <= MAX_DATAGRAM) {
            Some(Datagram::Hello { attempt, cookie, noise }) => {
                self.answer_hello(now, from, attempt, cookie, noise)
            }
            Some(Datagram::ForeignHello { attempt }) => {
                self.listener.as_ref().map(|_| wire::answer(attempt, Answer::Refusal))
            }
            Some(Datagram::Answer { attempt, answer }) => {
                return self.take_answer(now, from, attempt, answer);
            }
            Some(Datagram::Proof { route, noise }) => {
                return self.take_proof(now, from, route, noise);
            }
            Some(Datagram::Sealed { route, counter, ciphertext }) => {
                return self.take_sealed(now, from, route, (counter, ciphertext));
            }
            None => None,
        };
        self.outbox.datagrams.extend(reply.map(|reply| (from, reply)));
    }

    fn answer_hello(
        &mut self,
        now: Duration,
        from: SocketAddr,
        attempt: u64,
        cookie: u64,
        hello: &[u8],
    ) -> Option<Vec<u8>> {
        let listener = self.listener.as_mut().filter(|_| self.routes.len() < MAX_CONNECTIONS)?;
        if let Err(reply) = listener.admit(now, from, attempt, cookie, &self.cookies) {
            return reply;
        }
        let (route, noise) = (self.free_route(), self.identity.respond(&mut self.random));
        self.listener.as_mut()?.welcome(now, from, attempt, hello, route, noise)
    }

    fn take_answer(&mut self, now: Duration, from: SocketAddr, attempt: u64, answer: Answer) {
        let mut dials = self.dials.iter_mut();
        if let Some((&id, (dial, _))) = dials.find(|(_, (dial, _))| dial.attempt == attempt)
            && let Some(peer_route) = dial.handle(now, from, answer)
            && let Some((dial, lanes)) = self.dials.remove(&id)
        {
            self.establish(now, id, dial.route, dial.agree(now, from, peer_route), lanes);
        }
    }

    fn take_proof(&mut self, now: Duration, from: SocketAddr, route: Route, proof: &[u8]) {
        if let Some(listener) = &mut self.listener
            && let Some(agreement) = listener.check_proof(now, from, route, proof)
        {
            let id = self.new_id();
            self.establish(now, id, route, agreement, Lanes::new());
        }
    }

    fn take_sealed(&mut self, now: Duration, from: SocketAddr, route: Route, sealed: (u16, &[u8])) {
        let Some(&id) = self.routes.get(&route) else { return };
        let Some(slot) = self.slots.get_mut(&id) else { return };
        if slot.connection.handle(now, from, sealed, &self.cookies, &mut self.outbox).is_ok() {
            slot.wake = slot.wake.min(slot.connection.wake());
            self.earliest = self.earliest.min(slot.wake);
        } else {
            self.slots.remove(&id);
            self.routes.remove(&route);
        }
    }

    fn establish(
        &mut self,
        now: Duration,
        id: ConnectionId,
        route: Route,
        agreement: Agreement,
        lanes: Lanes,
    ) {
        let (key, room) = (agreement.peer_key, agreement.room.clone());
        self.outbox.events.push_back(Event::Connected { id, key, room });
        let connection = Box::new(Connection::new(now, id, agreement, lanes));
        self.slots.insert(id, Slot { wake: now, route, connection });
        self.routes.insert(route, id);
        self.earliest = self.earliest.min(now);
    }

    fn new_id(&mut self) -> ConnectionId {
        self.last_id += 1;
        ConnectionId(self.last_id)
    }

    fn free_route(&mut self) -> Route {
        loop {
            let route = Route::new(self.random.random());
            let is_offered = self.listener.as_ref().is_some_and(|listener| listener.uses(route));
            if !is_offered && !self.routes.contains_key(&route) {
                return route;
            }
        }
    }

    fn open(&self, id: ConnectionId) -> Option<&Connection> {
        self.slots.get(&id).map(|slot| &*slot.connection).filter(|connection| connection.is_open())
    }

    /// For a change that the next flush must see to.
    fn open_mut(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        let slot = self.slots.get_mut(&id).filter(|slot| slot.connection.is_open())?;
        (slot.wake, self.earliest) = (Duration::ZERO, Duration::ZERO);
        Some(&mut slot.connection)
    }

    /// Queues a message of at most [`crate::MAX_MESSAGE`] bytes, also while connecting. A longer one,
    /// or far more than [`room_in`](Self::room_in) allows, closes the connection.
    pub fn send(&mut self, id: ConnectionId, channel: Channel, message: Bytes) {
        if let Some(connection) = self.open_mut(id) {
            connection.lanes.send(channel, &message);
        } else if let Some((_, lanes)) = self.dials.get_mut(&id) {
            lanes.send(channel, &message);
        }
    }

    /// How many bytes may be queued now.
    pub fn room_in(&self, id: ConnectionId, channel: Channel) -> usize {
        let lanes = self.open(id).map(|connection| &connection.lanes);
        let lanes = lanes.or_else(|| self.dials.get(&id).map(|(_, lanes)| lanes));
        lanes.map_or(0, |lanes| lanes.room_in(channel))
    }

    /// Sends `payload` in a datagram of its own at the next flush. One that is longer than
    /// [`MAX_UNRELIABLE`], or sent while connecting, is lost.
    pub fn send_unreliable(&mut self, id: ConnectionId, payload: &[u8]) {
        if payload.len() > MAX_UNRELIABLE {
            tracing::error!("dropped a payload of {} bytes, over {MAX_UNRELIABLE}", payload.len());
        } else if let Some(connection) = self.open_mut(id) {
            connection.send_unreliable(payload);
        }
    }

    /// Ends a connection at once: what has not arrived may never. The peer is told `reason`, cut to
    /// [`crate::MAX_REASON`], until it answers or a second has passed.
    pub fn close(&mut self, now: Duration, id: ConnectionId, reason: Bytes) {
        if let Some(connection) = self.open_mut(id) {
            connection.close(now, &reason);
        } else if let Some((dial, _)) = self.dials.remove(&id) {
            self.routes.remove(&dial.route);
        }
    }

    /// Runs the timers, and packs all that is queued and may go now into datagrams.
    pub fn flush(&mut self, now: Duration) {
        if let Some(listener) = &mut self.listener {
            listener.expire(now);
        }
        self.dials.retain(|&id, (dial, _)| {
            let Err(why) = dial.flush(now, &mut self.outbox) else { return true };
            self.outbox.events.push_back(Event::Closed { id, why });
            self.routes.remove(&dial.route);
            false
        });
        if now < self.earliest {
            return;
        }
        self.earliest = Duration::MAX;
        self.slots.retain(|_, slot| {
            if slot.wake <= now {
                if slot.connection.flush(now, &mut self.scratch, &mut self.outbox).is_err() {
                    self.routes.remove(&slot.route);
                    return false;
                }
                slot.wake = slot.connection.wake();
            }
            self.earliest = self.earliest.min(slot.wake);
            true
        });
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        let (to, datagram) = self.outbox.datagrams.pop_front()?;
        self.traffic.sent += datagram.len() as u64;
        Some((to, datagram))
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.outbox.events.pop_front()
    }

    /// When to flush next, which may be in the past. `None` if there is nothing to wait for.
    pub fn next_wake(&self) -> Option<Duration> {
        let slots = (!self.slots.is_empty()).then_some(self.earliest);
        self.dials.values().map(|(dial, _)| dial.wake()).chain(slots).min()
    }

    /// There is no connection, and nothing left to say.
    pub fn is_idle(&self) -> bool {
        self.routes.is_empty() && self.outbox.datagrams.is_empty()
    }

    /// The smoothed round trip, without the time that the peer takes to answer.
    pub fn rtt(&self, id: ConnectionId) -> Option<Duration> {
        self.open(id).map(Connection::rtt)
    }

    /// Where the peer is now.
    pub fn address(&self, id: ConnectionId) -> Option<SocketAddr> {
        self.open(id).map(Connection::address)
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic
    }
}

//! How an endpoint comes by its connections: by dialling, or by listening.

use std::{net::SocketAddr, time::Duration};

use rand::RngExt;

use super::Endpoint;
use crate::{
    ConnectionId, Event, MAX_CONNECTIONS, PublicKey, Route,
    connection::Connection,
    handshake::{Dial, Listener},
    lanes::Lanes,
    wire::{self, Answer, Hello},
};

/// On the thread that also runs the match, perhaps on a phone.
const HANDSHAKES_PER_SECOND: f64 = 400.0;
const HANDSHAKES_PER_SECOND_FOR_CROWDS: f64 = 2000.0;

impl Endpoint {
    /// Accepts handshakes from now on.
    pub fn listen(&mut self) {
        self.listener.get_or_insert_with(|| Listener::new(HANDSHAKES_PER_SECOND, self.secret));
    }

    /// Accepts five times as many, on a thread that runs no match.
    pub fn listen_for_crowds(&mut self) {
        self.listener
            .get_or_insert_with(|| Listener::new(HANDSHAKES_PER_SECOND_FOR_CROWDS, self.secret));
    }

    /// Tries all `candidates` at once, and the first to answer wins. `room` is cut to
    /// [`crate::MAX_ROOM`]. With `expect`, a host that has another key is no answer.
    pub fn connect(
        &mut self,
        now: Duration,
        candidates: Vec<SocketAddr>,
        room: &str,
        expect: Option<PublicKey>,
    ) -> ConnectionId {
        let (id, route) = (self.new_id(), self.unused_route());
        let mut dial = Dial::new(now, &self.identity, &mut self.random, route, room, expect);
        candidates.into_iter().for_each(|address| dial.add_candidate(address));
        self.reserved.insert(route);
        self.dials.insert(id, (dial, Lanes::new()));
        id
    }

    /// One more address to try, unless one has answered already.
    pub fn add_candidate(&mut self, id: ConnectionId, address: SocketAddr) {
        if let Some((dial, _)) = self.dials.get_mut(&id) {
            dial.add_candidate(address);
        }
    }

    pub(super) fn take_hello(&mut self, now: Duration, from: SocketAddr, hello: Hello) {
        if let Some(reply) = self.answer_hello(now, from, hello) {
            self.outbox.send(from, &reply);
        }
    }

    fn answer_hello(&mut self, now: Duration, from: SocketAddr, hello: Hello) -> Option<Vec<u8>> {
        if let Err(reply) = self.listener_with_room()?.admit(now, from, hello) {
            return reply;
        }
        let (route, noise) = (self.unused_route(), self.identity.respond(self.random.random()));
        self.listener.as_mut()?.welcome(now, from, hello, route, noise)
    }

    pub(super) fn refuse(&mut self, from: SocketAddr, attempt: u64) {
        if self.listener.is_some() {
            self.outbox.send(from, &wire::answer(attempt, Answer::Refusal));
        }
    }

    pub(super) fn take_answer(
        &mut self,
        now: Duration,
        from: SocketAddr,
        attempt: u64,
        answer: Answer,
    ) {
        let mut dials = self.dials.iter_mut();
        if let Some((&id, (dial, _))) = dials.find(|(_, (dial, _))| dial.attempt == attempt)
            && let Some(peer_route) = dial.handle(now, from, answer, &self.identity)
            && let Some((dial, lanes)) = self.dials.remove(&id)
        {
            self.reserved.remove(&dial.route);
            let agreement = dial.agree(now, from, peer_route);
            self.add(Connection::new(now, id, agreement, lanes, self.terms), false);
        }
    }

    pub(super) fn take_proof(
        &mut self,
        now: Duration,
        from: SocketAddr,
        route: Route,
        proof: &[u8],
    ) {
        if let Some(listener) = self.listener_with_room()
            && let Some(agreement) = listener.check_proof(now, from, route, proof)
        {
            let id = self.new_id();
            self.add(Connection::new(now, id, agreement, Lanes::new(), self.terms), false);
        }
    }

    pub(super) fn flush_handshakes(&mut self, now: Duration) {
        if let Some(listener) = &mut self.listener {
            listener.expire(now);
        }
        self.dials.retain(|&id, (dial, _)| {
            let Err(why) = dial.flush(now, &mut self.outbox) else { return true };
            self.outbox.events.push_back(Event::Closed { id, why });
            self.reserved.remove(&dial.route);
            false
        });
    }

    fn listener_with_room(&mut self) -> Option<&mut Listener> {
        let has_room = self.connections.len() + self.reserved.len() < MAX_CONNECTIONS;
        self.listener.as_mut().filter(|_| has_room)
    }

    fn unused_route(&mut self) -> Route {
        loop {
            let route = Route::new(self.random.random());
            let is_offered = self.listener.as_ref().is_some_and(|listener| listener.uses(route));
            if !is_offered && !self.reserved.contains(&route) && !self.connections.uses(route) {
                return route;
            }
        }
    }
}

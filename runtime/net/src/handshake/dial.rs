//! The guest's side of a handshake.

use std::{net::SocketAddr, time::Duration};

use rand::{RngExt, rngs::StdRng};
use snow::HandshakeState;

use super::{Agreement, finish, peer_key, read, write};
use crate::{
    Closed, Identity, MAX_ROOM, PublicKey,
    outbox::Outbox,
    wire::{self, Answer, Route},
};

const RETRY_EVERY: Duration = Duration::from_millis(150);
const GIVE_UP_AFTER: Duration = Duration::from_secs(5);
/// A host that asks for a cookie is there, but busy.
const GIVE_UP_ON_BUSY_HOST_AFTER: Duration = Duration::from_secs(20);
/// After one candidate has refused, how long the others have to answer.
const WAIT_FOR_OTHERS: Duration = Duration::from_secs(1);
const MAX_CANDIDATES: usize = 32;

pub(crate) struct Dial {
    pub attempt: u64,
    pub route: Route,
    noise: HandshakeState,
    /// Makes `noise` again as it was, after the wrong host has used it up.
    seed: [u8; 32],
    ephemeral: Vec<u8>,
    expect: Option<PublicKey>,
    room: String,
    candidates: Vec<Candidate>,
    started: Duration,
    deadline: Duration,
    was_refused: bool,
}

struct Candidate {
    address: SocketAddr,
    cookie: Option<u64>,
    due: Duration,
}

impl Dial {
    pub fn new(
        now: Duration,
        identity: &Identity,
        random: &mut StdRng,
        route: Route,
        room: &str,
        expect: Option<PublicKey>,
    ) -> Self {
        let seed = random.random();
        let mut noise = identity.initiate(seed);
        Self {
            attempt: random.random(),
            route,
            seed,
            expect,
            ephemeral: write(&mut noise, &[]),
            noise,
            room: room[..room.floor_char_boundary(MAX_ROOM)].to_owned(),
            candidates: Vec::new(),
            started: now,
            deadline: now + GIVE_UP_AFTER,
            was_refused: false,
        }
    }

    pub fn add_candidate(&mut self, address: SocketAddr) {
        if !self.is_candidate(address) && self.candidates.len() < MAX_CANDIDATES {
            self.candidates.push(Candidate { address, cookie: None, due: Duration::ZERO });
        }
    }

    fn is_candidate(&self, address: SocketAddr) -> bool {
        self.candidates.iter().any(|candidate| candidate.address == address)
    }

    /// Gives the host's route once it has welcomed us. A host with several addresses may answer from
    /// one that was not tried.
    pub fn handle(
        &mut self,
        now: Duration,
        from: SocketAddr,
        answer: Answer,
        identity: &Identity,
    ) -> Option<Route> {
        match answer {
            Answer::Welcome { noise } => {
                let payload = read(&mut self.noise, noise)?;
                if let Some((route, _)) = Route::split_off(&payload)
                    && self.expect.is_none_or(|key| peer_key(&self.noise) == Some(key))
                {
                    return Some(route);
                }
                self.noise = identity.initiate(self.seed);
                write(&mut self.noise, &[]);
            }
            Answer::Refusal => {
                self.was_refused = true;
                self.candidates.retain(|candidate| candidate.address != from);
                let wait =
                    if self.candidates.is_empty() { Duration::ZERO } else { WAIT_FOR_OTHERS };
                self.deadline = self.deadline.min(now + wait);
            }
            Answer::Retry { cookie } => {
                // An address that was not tried may be forged, so nothing goes there.
                let is_known = self.is_candidate(from);
                for candidate in
                    self.candidates.iter_mut().filter(|it| !is_known || it.address == from)
                {
                    // Only the first is answered at once, so that the two cannot go round in a loop.
                    if candidate.cookie.replace(cookie).is_none() {
                        candidate.due = now;
                    }
                }
                self.deadline = self.started + GIVE_UP_ON_BUSY_HOST_AFTER;
            }
        }
        None
    }

    pub fn agree(mut self, now: Duration, address: SocketAddr, peer_route: Route) -> Agreement {
        let payload = [&self.route.to_bytes(), self.room.as_bytes()].concat();
        let proof = Some(wire::proof(peer_route, &write(&mut self.noise, &payload)));
        let (keys, peer_key) = finish(self.noise).expect("that was the last message");
        let took = now.saturating_sub(self.started);
        let Self { route, room, .. } = self;
        Agreement { keys, route, peer_key, peer_route, address, room, took, proof }
    }

    pub fn flush(&mut self, now: Duration, outbox: &mut Outbox) -> Result<(), Closed> {
        if now >= self.deadline {
            return Err(if self.was_refused { Closed::Incompatible } else { Closed::NoAnswer });
        }
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.due <= now) {
            candidate.due = now + RETRY_EVERY;
            let hello = wire::hello(self.attempt, candidate.cookie.unwrap_or(0), &self.ephemeral);
            outbox.send(candidate.address, &hello);
        }
        Ok(())
    }

    pub fn wake(&self) -> Duration {
        self.candidates.iter().map(|candidate| candidate.due).fold(self.deadline, Duration::min)
    }
}

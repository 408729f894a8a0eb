//! The host's side of a handshake, which strangers can reach: it limits the work that they cause.

use std::{
    collections::{HashMap, VecDeque},
    net::SocketAddr,
    time::Duration,
};

use rustc_hash::FxHashMap;
use snow::HandshakeState;

use super::{Agreement, finish, read, write};
use crate::{
    MAX_ROOM,
    bucket::Bucket,
    ration::Ration,
    secret::Secret,
    wire::{self, Answer, Hello, Route},
};

const PROOF_WAIT: Duration = Duration::from_secs(10);
/// With the connections, this leaves a quarter of the routes unused. The oldest makes way.
const MAX_WAITING: usize = 8192;

pub(crate) struct Listener {
    waiting: FxHashMap<Route, Waiting>,
    /// Strangers choose these keys, so the hash is the standard, keyed one.
    by_hello: HashMap<(SocketAddr, u64), Route>,
    by_age: VecDeque<(Duration, Route)>,
    handshakes: Ration,
    /// For the proofs that follow a bad one. They cost work, but anybody may have sent the bad one.
    doubts: Bucket,
    secret: Secret,
}

/// Welcomed, with the proof still to come.
struct Waiting {
    noise: Box<HandshakeState>,
    from: SocketAddr,
    attempt: u64,
    welcome: Vec<u8>,
    since: Duration,
    is_doubted: bool,
}

impl Listener {
    pub fn new(per_second: f64, secret: Secret) -> Self {
        let bucket = |per_second| Bucket::new(per_second, per_second / 2.0);
        Self {
            waiting: FxHashMap::default(),
            by_hello: HashMap::new(),
            by_age: VecDeque::new(),
            handshakes: Ration::new(bucket(per_second), bucket(per_second / 2.0), secret),
            doubts: bucket(per_second),
            secret,
        }
    }

    pub fn uses(&self, route: Route) -> bool {
        self.waiting.contains_key(&route)
    }

    /// `Ok` if a hello deserves the cost of a welcome. Otherwise, what to answer, if anything.
    pub fn admit(
        &mut self,
        now: Duration,
        from: SocketAddr,
        Hello { attempt, cookie, .. }: Hello,
    ) -> Result<(), Option<Vec<u8>>> {
        self.expire(now);
        if let Some(route) = self.by_hello.get(&(from, attempt)) {
            return Err(Some(self.waiting[route].welcome.clone()));
        }
        // Forged senders can use up only half. The rest is for those who prove their address, and
        // no one of those can have it all.
        if self.handshakes.everyone.share(now) < 0.5 {
            if !self.secret.is_cookie(now, from, cookie) {
                let cookie = self.secret.cookie(now, from);
                return Err(Some(wire::answer(attempt, Answer::Retry { cookie })));
            }
            if !self.handshakes.of(from.ip()).take(now, 1.0) {
                return Err(None);
            }
        }
        if self.handshakes.everyone.take(now, 1.0) { Ok(()) } else { Err(None) }
    }

    pub fn welcome(
        &mut self,
        now: Duration,
        from: SocketAddr,
        Hello { attempt, noise: hello, .. }: Hello,
        route: Route,
        mut noise: HandshakeState,
    ) -> Option<Vec<u8>> {
        read(&mut noise, hello)?;
        let message = write(&mut noise, &route.to_bytes());
        let welcome = wire::answer(attempt, Answer::Welcome { noise: &message });
        let noise = Box::new(noise);
        let waiting = Waiting {
            noise,
            from,
            attempt,
            welcome: welcome.clone(),
            since: now,
            is_doubted: false,
        };
        self.waiting.insert(route, waiting);
        self.by_hello.insert((from, attempt), route);
        self.by_age.push_back((now, route));
        Some(welcome)
    }

    pub fn check_proof(
        &mut self,
        now: Duration,
        from: SocketAddr,
        route: Route,
        proof: &[u8],
    ) -> Option<Agreement> {
        // Coming from where the welcome went, it proves the address too.
        let waiting = self.waiting.get_mut(&route).filter(|waiting| waiting.from == from)?;
        if waiting.is_doubted && !self.doubts.take(now, 1.0) {
            return None;
        }
        waiting.is_doubted = true;
        let payload = read(&mut waiting.noise, proof)?;
        let waiting = self.forget(route)?;
        let (peer_route, room) = Route::split_off(&payload)?;
        let room = str::from_utf8(room).ok().filter(|room| room.len() <= MAX_ROOM)?.to_owned();
        let (keys, peer_key) = finish(*waiting.noise)?;
        let took = now.saturating_sub(waiting.since);
        Some(Agreement {
            keys,
            route,
            peer_key,
            peer_route,
            address: from,
            room,
            took,
            proof: None,
        })
    }

    pub fn expire(&mut self, now: Duration) {
        while let Some(&(since, route)) = self.by_age.front()
            && (since + PROOF_WAIT <= now || self.by_age.len() >= MAX_WAITING)
        {
            self.by_age.pop_front();
            if self.waiting.get(&route).is_some_and(|waiting| waiting.since == since) {
                self.forget(route);
            }
        }
    }

    fn forget(&mut self, route: Route) -> Option<Waiting> {
        let waiting = self.waiting.remove(&route)?;
        self.by_hello.remove(&(waiting.from, waiting.attempt));
        Some(waiting)
    }
}

//! The host's side of a handshake, which strangers can reach: it limits the work that they cause.

use std::{
    collections::{HashMap, VecDeque},
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use rustc_hash::FxHashMap;
use snow::HandshakeState;

use super::{Agreement, Cookies, finish, read, write};
use crate::{
    MAX_ROOM,
    bucket::Bucket,
    wire::{self, Answer, Route},
};

const PER_SECOND: f64 = 400.0;
const BURST: f64 = 200.0;
/// Senders share these, so that there is nothing to remember about any one of them.
const SENDER_BUCKETS: usize = 256;
const PROOF_WAIT: Duration = Duration::from_secs(10);
const MAX_BAD_PROOFS: u32 = 3;

pub(crate) struct Listener {
    waiting: FxHashMap<Route, Waiting>,
    /// Strangers choose these keys, so the hash is the standard, keyed one.
    by_hello: HashMap<(SocketAddr, u64), Route>,
    by_age: VecDeque<(Duration, Route)>,
    everyone: Bucket,
    senders: Vec<Bucket>,
}

/// Welcomed, with the proof still to come.
struct Waiting {
    noise: Box<HandshakeState>,
    from: SocketAddr,
    attempt: u64,
    welcome: Vec<u8>,
    since: Duration,
    bad_proofs: u32,
}

impl Listener {
    pub fn new() -> Self {
        Self {
            waiting: FxHashMap::default(),
            by_hello: HashMap::new(),
            by_age: VecDeque::new(),
            everyone: Bucket::new(PER_SECOND, BURST),
            senders: vec![Bucket::new(PER_SECOND / 2.0, BURST / 2.0); SENDER_BUCKETS],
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
        attempt: u64,
        cookie: u64,
        cookies: &Cookies,
    ) -> Result<(), Option<Vec<u8>>> {
        self.expire(now);
        if let Some(route) = self.by_hello.get(&(from, attempt)) {
            return Err(Some(self.waiting[route].welcome.clone()));
        }
        // Forged senders can use up only half. The rest is for those who prove their address, and
        // no one of those can have it all.
        if self.everyone.level(now) < BURST / 2.0 {
            if !cookies.is_valid(now, from, cookie) {
                let cookie = cookies.issue(now, from);
                return Err(Some(wire::answer(attempt, Answer::Retry { cookie })));
            }
            let sender = cookies.sign(&subscriber(from.ip())) as usize % SENDER_BUCKETS;
            if !self.senders[sender].take(now, 1.0) {
                return Err(None);
            }
        }
        if self.everyone.take(now, 1.0) { Ok(()) } else { Err(None) }
    }

    pub fn welcome(
        &mut self,
        now: Duration,
        from: SocketAddr,
        attempt: u64,
        hello: &[u8],
        route: Route,
        mut noise: HandshakeState,
    ) -> Option<Vec<u8>> {
        read(&mut noise, hello)?;
        let message = write(&mut noise, &route.to_bytes());
        let welcome = wire::answer(attempt, Answer::Welcome { noise: &message });
        let noise = Box::new(noise);
        let waiting =
            Waiting { noise, from, attempt, welcome: welcome.clone(), since: now, bad_proofs: 0 };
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
        let payload = read(&mut waiting.noise, proof);
        if payload.is_none() && waiting.bad_proofs < MAX_BAD_PROOFS {
            waiting.bad_proofs += 1;
            return None;
        }
        let waiting = self.forget(route)?;
        let (peer_route, room) = Route::split_off(payload.as_ref()?)?;
        let room = str::from_utf8(room).ok().filter(|room| room.len() <= MAX_ROOM)?.to_owned();
        let (keys, peer_key) = finish(*waiting.noise)?;
        let took = now.saturating_sub(waiting.since);
        Some(Agreement { keys, peer_key, peer_route, address: from, room, took, proof: None })
    }

    pub fn expire(&mut self, now: Duration) {
        while let Some((since, route)) = self.by_age.pop_front_if(|(at, _)| *at + PROOF_WAIT <= now)
        {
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

/// One IPv6 subscriber has a whole /64 to send from.
fn subscriber(ip: IpAddr) -> String {
    match ip.to_canonical() {
        IpAddr::V4(ip) => ip.to_string(),
        IpAddr::V6(ip) => (ip.to_bits() >> 64).to_string(),
    }
}

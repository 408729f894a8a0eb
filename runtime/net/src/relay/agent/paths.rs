//! The direct paths to trusted peers: finding them, and noticing when one has closed.

use std::{
    collections::{BTreeMap, VecDeque},
    net::SocketAddr,
    time::Duration,
};

use bytes::Bytes;
use rand::rngs::StdRng;

use super::{
    cadence::{Cadence, OFTEN},
    punch::{self, Punch},
};
use crate::{
    relay::{member::MemberId, message::Offer},
    secret::Secret,
};

/// A path is tried again after the first of these, and given up for the relay after the second.
const CHECK_AFTER: Duration = Duration::from_millis(700);
const CLOSED_AFTER: Duration = Duration::from_secs(2);
/// A peer that the match has sent nothing for this long has left.
const FORGET_AFTER: Duration = Duration::from_secs(15);
const MAX_PROVEN: usize = 4;

pub(super) struct Paths {
    peers: BTreeMap<MemberId, Peer>,
    /// Addresses at which a peer has answered a challenge. The match hears nobody else.
    proven: BTreeMap<SocketAddr, MemberId>,
    local: Option<SocketAddr>,
    random: StdRng,
    puncher: Puncher,
}

struct Peer {
    secret: Secret,
    label: u64,
    offering: Cadence,
    offer: Option<Offer>,
    punching: Cadence,
    counter: u64,
    direct: Option<Direct>,
    /// `None` until the next update, which knows the time.
    used_at: Option<Duration>,
}

struct Direct {
    address: SocketAddr,
    answered_at: Duration,
    check_at: Duration,
}

struct Puncher {
    cookies: Secret,
    counter: u64,
    transmits: VecDeque<(SocketAddr, Bytes)>,
}

impl Puncher {
    /// With `ask`, the time, it wants an answer.
    fn punch(
        &mut self,
        to: SocketAddr,
        offer: &Offer,
        ask: Option<Duration>,
        echo: u64,
        is_ready: bool,
    ) {
        self.counter += 1;
        let challenge = ask.map_or(0, |now| self.cookies.cookie(now, to));
        let punch = Punch { counter: self.counter, challenge, echo, is_ready };
        self.transmits.push_back((to, punch.sign(&offer.secret)));
    }
}

impl Paths {
    pub fn new(mut random: StdRng, local: Option<SocketAddr>) -> Self {
        let puncher =
            Puncher { cookies: Secret::new(&mut random), counter: 0, transmits: VecDeque::new() };
        Self { peers: BTreeMap::new(), proven: BTreeMap::new(), local, random, puncher }
    }

    /// Starts to offer `member` a direct path.
    pub fn open(&mut self, member: MemberId) {
        self.peers.entry(member).or_insert_with(|| {
            let secret = Secret::new(&mut self.random);
            Peer {
                secret,
                label: punch::label(&secret),
                offering: Cadence::default(),
                offer: None,
                punching: Cadence::default(),
                counter: 0,
                direct: None,
                used_at: None,
            }
        });
    }

    pub fn close_all(&mut self) {
        self.peers.clear();
        self.proven.clear();
    }

    /// For a relay that may know nothing of us, or of a new address of ours.
    pub fn offer_again(&mut self) {
        self.peers.values_mut().for_each(|peer| peer.offering = Cadence::default());
    }

    pub fn take_offer(&mut self, member: MemberId, offer: Offer) {
        if let Some(peer) = self.peers.get_mut(&member)
            && peer.offer.replace(offer).is_none_or(|earlier| earlier.public != offer.public)
        {
            peer.punching = Cadence::default();
        }
    }

    pub fn is_direct(&self, member: MemberId) -> bool {
        self.peers.get(&member).is_some_and(|peer| peer.direct.is_some())
    }

    pub fn member_at(&self, address: SocketAddr) -> Option<MemberId> {
        self.proven.get(&address).copied()
    }

    /// Says whether there is a direct path.
    pub fn send(&mut self, now: Duration, member: MemberId, datagram: &Bytes) -> bool {
        let Some(peer) = self.peers.get_mut(&member) else { return false };
        peer.used_at = Some(now);
        let direct = peer.direct.as_ref().map(|direct| (direct.address, datagram.clone()));
        self.puncher.transmits.extend(direct);
        peer.direct.is_some()
    }

    /// A punch may come from an address that was not offered, since some routers use a port for each
    /// destination.
    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) -> Option<()> {
        let ((member, peer), punch) = Punch::read(datagram, |label| {
            let (&member, peer) = self.peers.iter_mut().find(|(_, peer)| peer.label == label)?;
            let secret = peer.secret;
            Some(((member, peer), secret))
        })?;
        let offer = peer.offer.filter(|_| punch.counter > peer.counter)?;
        peer.counter = punch.counter;

        let is_answer = self.puncher.cookies.is_cookie(now, from, punch.echo);
        if is_answer && self.proven.insert(from, member) != Some(member) {
            let mut others = 0;
            self.proven.retain(|&address, &mut owner| {
                others += usize::from(owner == member && address != from);
                owner != member || address == from || others < MAX_PROVEN
            });
        }
        let is_open = is_answer && punch.is_ready;
        if is_open && peer.direct.as_ref().is_none_or(|direct| direct.address == from) {
            peer.direct =
                Some(Direct { address: from, answered_at: now, check_at: now + CHECK_AFTER });
        }
        if punch.challenge != 0 {
            let is_ready = self.proven.get(&from) == Some(&member);
            self.puncher.punch(from, &offer, (!is_open).then_some(now), punch.challenge, is_ready);
        }
        Some(())
    }

    pub fn update(&mut self, now: Duration, mut send_offer: impl FnMut(MemberId, Offer)) {
        self.peers.retain(|&member, peer| {
            let has_left = now >= *peer.used_at.get_or_insert(now) + FORGET_AFTER;
            if has_left {
                self.proven.retain(|_, owner| *owner != member);
                return false;
            }
            if peer.offering.poll(now) {
                send_offer(member, Offer { secret: peer.secret, public: None, local: self.local });
            }
            if let Some(offer) = peer.offer {
                for to in peer.due_punches(now, &offer).into_iter().flatten() {
                    self.puncher.punch(to, &offer, Some(now), 0, false);
                }
            }
            true
        });
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.puncher.transmits.pop_front()
    }

    pub fn next_wake(&self) -> Duration {
        let wake = |peer: &Peer| match &peer.direct {
            Some(direct) => peer.offering.due().min(direct.check_at),
            None if peer.offer.is_some() => peer.offering.due().min(peer.punching.due()),
            None => peer.offering.due(),
        };
        self.peers.values().map(wake).min().unwrap_or(Duration::MAX)
    }
}

impl Peer {
    /// Where to punch now. Without a direct path that never stops, since one may open later.
    fn due_punches(&mut self, now: Duration, offer: &Offer) -> [Option<SocketAddr>; 2] {
        if self.direct.take_if(|direct| now >= direct.answered_at + CLOSED_AFTER).is_some() {
            self.punching = Cadence::default();
        }
        match &mut self.direct {
            Some(direct) if now >= direct.check_at => {
                direct.check_at = now + OFTEN;
                [Some(direct.address), None]
            }
            None if self.punching.poll(now) => [offer.local, offer.public],
            _ => [None, None],
        }
    }
}

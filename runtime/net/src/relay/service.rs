//! The relay: it keeps the codes, and passes datagrams between the members of each match.

mod guesses;
mod roll;

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rustc_hash::FxHashMap;

use super::{
    Failure, TUNNEL,
    member::MemberId,
    message::{Message, Offer},
    ticket::Ticket,
};
use crate::{
    ConnectionId, Endpoint, Event, Identity, Network, PublicKey, code::OnlineCode, secret::Secret,
};
use {guesses::Guesses, roll::Roll};

/// After a restart hosts take a few seconds to come back. Until then no code is called wrong.
const SETTLING: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub matches: usize,
    /// In one match.
    pub guests: usize,
    /// Hosts and guests at one IP address.
    pub per_address: usize,
    /// What is forwarded for one match, both ways, with all headers. One guest may use a quarter.
    pub bytes_per_second: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { matches: 4096, guests: 64, per_address: 128, bytes_per_second: 2_000_000 }
    }
}

/// The first two are of the present, and the rest since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub matches: u64,
    pub members: u64,
    pub forwarded: u64,
    pub forwarded_bytes: u64,
    /// Over a limit, or for somebody outside the sender's match.
    pub dropped: u64,
    pub wrong_guesses: u64,
}

/// Feed it datagrams with [`handle`](Self::handle), call [`update`](Self::update) after that and by
/// [`next_wake`](Self::next_wake), and drain [`poll_transmit`](Self::poll_transmit).
pub struct Relay {
    endpoint: Endpoint,
    members: FxHashMap<ConnectionId, MemberId>,
    roll: Roll,
    guesses: Guesses,
    settled_at: Option<Duration>,
    /// The codes that were missed while settling. Asking for one again is no new guess.
    awaited: FxHashMap<ConnectionId, OnlineCode>,
    counts: Counts,
}

impl Relay {
    /// `seed` must be secret, and new each time.
    pub fn new(seed: [u8; 32], limits: Limits) -> Self {
        let mut random = StdRng::from_seed(seed);
        let identity = Identity::from_secret(random.random());
        let mut endpoint = Endpoint::on_terms(identity, random.random(), TUNNEL);
        endpoint.listen_for_crowds();
        Self {
            endpoint,
            members: FxHashMap::default(),
            roll: Roll::new(limits),
            guesses: Guesses::new(Secret::new(&mut random)),
            settled_at: None,
            awaited: FxHashMap::default(),
            counts: Counts::default(),
        }
    }

    /// Takes any bytes from anybody.
    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.endpoint.handle(now, from, datagram);
        self.take_events(now);
    }

    pub fn update(&mut self, now: Duration) {
        if now >= *self.settled_at.get_or_insert(now + SETTLING) + SETTLING {
            self.awaited = FxHashMap::default();
        }
        self.endpoint.flush(now);
        self.take_events(now);
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.endpoint.poll_transmit()
    }

    pub fn next_wake(&self) -> Option<Duration> {
        self.endpoint.next_wake()
    }

    pub fn counts(&self) -> Counts {
        let (matches, members) = (self.roll.matches() as u64, self.members.len() as u64);
        Counts { matches, members, ..self.counts }
    }

    fn take_events(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            let (id, outcome) = match event {
                Event::Connected { id, key, .. } => (id, self.enrol(now, id, key)),
                Event::Unreliable { id, payload } => (id, self.hear(now, id, &payload)),
                Event::Closed { id, .. } | Event::Message { id, .. } => {
                    (id, Err(Failure::Unreachable))
                }
            };
            if let Err(failure) = outcome {
                self.endpoint.close(now, id, failure.to_reason());
                self.members.remove(&id).into_iter().for_each(|member| self.roll.remove(member));
            }
        }
    }

    fn enrol(&mut self, now: Duration, id: ConnectionId, key: PublicKey) -> Result<(), Failure> {
        let address = self.endpoint.address(id).ok_or(Failure::Unreachable)?;
        if let Some(earlier) = self.roll.enrol(id, key, address.ip())? {
            self.members.remove(&earlier);
            self.endpoint.close(now, earlier, Bytes::new());
        }
        self.members.insert(id, MemberId::of_key(key));
        Ok(())
    }

    fn hear(&mut self, now: Duration, id: ConnectionId, payload: &[u8]) -> Result<(), Failure> {
        let Some(&sender) = self.members.get(&id) else { return Ok(()) };
        match Message::read(payload) {
            Some(Message::Data(to, datagram)) => {
                if let Some(onward) = self.pass(now, sender, to, payload.len()) {
                    self.counts.forwarded += 1;
                    self.counts.forwarded_bytes += datagram.len() as u64;
                    Message::Data(sender, datagram).send(&mut self.endpoint, onward);
                }
            }
            Some(Message::Offer(to, offer)) => {
                self.roll.vouch(now, sender, to);
                if let Some(onward) = self.pass(now, sender, to, payload.len()) {
                    let offer = self.complete(offer, id, onward);
                    Message::Offer(sender, offer).send(&mut self.endpoint, onward);
                }
            }
            Some(Message::Register(ticket)) => {
                self.roll.register(sender, ticket)?;
                Message::Found(ticket).send(&mut self.endpoint, id);
            }
            Some(Message::Find(code)) => {
                let Some(ticket) = self.look_up(now, id, code)? else { return Ok(()) };
                self.roll.join(sender, MemberId::of_key(ticket.agent))?;
                Message::Found(ticket).send(&mut self.endpoint, id);
            }
            // After a restart the host may not be back yet, and the guest asks again.
            Some(Message::Join(host)) => drop(self.roll.join(sender, host)),
            Some(Message::Found(_)) | None => return Err(Failure::Unreachable),
        }
        Ok(())
    }

    fn pass(
        &mut self,
        now: Duration,
        from: MemberId,
        to: MemberId,
        size: usize,
    ) -> Option<ConnectionId> {
        let onward = self.roll.pass(now, from, to, size);
        self.counts.dropped += u64::from(onward.is_none());
        onward
    }

    /// The address is the one that the sender has proved, so nobody can aim punches at a stranger.
    fn complete(&self, offer: Offer, from: ConnectionId, to: ConnectionId) -> Offer {
        let [public, theirs] = [from, to].map(|id| self.endpoint.address(id));
        let are_neighbours = public.map(|it| it.ip()) == theirs.map(|it| it.ip());
        let is_private = |local: &SocketAddr| {
            Network::new(Vec::new(), None).is_local(local.ip()) && !local.ip().is_loopback()
        };
        Offer { public, local: offer.local.filter(|_| are_neighbours).filter(is_private), ..offer }
    }

    /// `None` if it is too soon to say.
    fn look_up(
        &mut self,
        now: Duration,
        id: ConnectionId,
        code: OnlineCode,
    ) -> Result<Option<Ticket>, Failure> {
        let ticket = self.roll.ticket(&code);
        if self.awaited.get(&id) != Some(&code) {
            let ip = self.endpoint.address(id).ok_or(Failure::Unreachable)?.ip();
            self.guesses.count(now, ip, ticket.is_some())?;
            self.counts.wrong_guesses += u64::from(ticket.is_none());
        }
        match ticket {
            None if self.settled_at.is_some_and(|at| now >= at) => return Err(Failure::NoSuchCode),
            None => drop(self.awaited.insert(id, code)),
            Some(_) => {}
        }
        Ok(ticket)
    }
}

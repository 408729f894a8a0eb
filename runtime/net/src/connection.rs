//! One established connection: what it does with a sealed datagram, and what it puts in its own.

mod cipher;
mod frame;
mod receiving;
mod rtt;
mod sending;

use std::{net::SocketAddr, time::Duration};

use crate::{
    Closed, ConnectionId, Event, MAX_REASON, MAX_UNRELIABLE, PublicKey, Route, bucket::Bucket,
    handshake::Agreement, lanes::Lanes, outbox::Outbox,
};
use cipher::Cipher;
use frame::Frame;
use rtt::Rtt;

/// How often a proof, a probe or a goodbye is said again.
const REPEAT_EVERY: Duration = Duration::from_millis(100);
const LINGER: Duration = Duration::from_secs(1);
/// A guest may send for this long at its highest rate at once, as it seems to after a stall.
const BURST_SECONDS: f64 = 8.0;

/// What an endpoint's connections are for.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub largest_payload: usize,
    /// Without reliable channels, a peer can make us hold nothing.
    pub has_channels: bool,
    /// What the side that dialled may send, besides a transfer and its acknowledgements.
    pub datagrams_per_second: f64,
}

impl Terms {
    pub const MATCH: Self =
        Self { largest_payload: MAX_UNRELIABLE, has_channels: true, datagrams_per_second: 1000.0 };
}

pub(crate) struct Connection {
    pub id: ConnectionId,
    pub route: Route,
    pub key: PublicKey,
    pub room: String,
    pub lanes: Lanes,
    address: SocketAddr,
    cipher: Cipher,
    rtt: Rtt,
    has_channels: bool,
    /// Datagrams that the peer may still send. A host has no such limit.
    allowance: Option<Bucket>,
    heard_at: Duration,
    /// `None` when a status should go at once.
    status_at: Option<Duration>,
    probe_after: Duration,
    proof: Option<Repeated>,
    goodbye: Option<(Repeated, Duration)>,
}

struct Repeated {
    bytes: Vec<u8>,
    due: Duration,
}

impl Repeated {
    fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, due: Duration::ZERO }
    }

    fn poll(&mut self, now: Duration) -> Option<&[u8]> {
        (self.due <= now).then(|| {
            self.due = now + REPEAT_EVERY;
            self.bytes.as_slice()
        })
    }
}

/// The connection is over, and its owner has been told all there is to tell.
pub(crate) struct Over;

impl Connection {
    pub fn new(
        now: Duration,
        id: ConnectionId,
        agreement: Agreement,
        lanes: Lanes,
        terms: Terms,
    ) -> Box<Self> {
        let (has_dialled, rate) = (agreement.proof.is_some(), terms.datagrams_per_second);
        Box::new(Self {
            id,
            route: agreement.route,
            key: agreement.peer_key,
            room: agreement.room,
            lanes,
            address: agreement.address,
            cipher: Cipher::new(agreement.keys, agreement.peer_route),
            rtt: Rtt::new(agreement.took),
            has_channels: terms.has_channels,
            allowance: (!has_dialled).then(|| Bucket::new(rate, rate * BURST_SECONDS)),
            heard_at: now,
            status_at: None,
            probe_after: now,
            proof: agreement.proof.map(Repeated::new),
            goodbye: None,
        })
    }

    /// Goes on in another endpoint. The peer could not be heard on the way there.
    pub fn resume(&mut self, now: Duration, id: ConnectionId) {
        (self.id, self.heard_at) = (id, now);
    }

    pub fn is_open(&self) -> bool {
        self.goodbye.is_none()
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn rtt(&self) -> Duration {
        self.rtt.smoothed()
    }

    pub fn heard_at(&self) -> Duration {
        self.heard_at
    }

    pub fn close(&mut self, now: Duration, reason: &[u8]) {
        self.say_goodbye(now, Frame::Close(&reason[..reason.len().min(MAX_REASON)]));
    }

    fn abort(&mut self, now: Duration, outbox: &mut Outbox) {
        self.report(Closed::Misbehaved, outbox);
        self.say_goodbye(now, Frame::Abort);
    }

    fn say_goodbye(&mut self, now: Duration, frame: Frame) {
        self.goodbye.get_or_insert_with(|| {
            let mut bytes = Vec::new();
            frame.write(&mut bytes);
            (Repeated::new(bytes), now + LINGER)
        });
    }

    fn report(&self, why: Closed, outbox: &mut Outbox) -> Over {
        if self.is_open() {
            outbox.events.push_back(Event::Closed { id: self.id, why });
        }
        Over
    }

    /// A transfer goes as fast as the link allows, so its datagrams do not count as a flood.
    fn allow(&mut self, datagrams: usize) {
        if let Some(allowance) = &mut self.allowance {
            allowance.give(datagrams as f64);
        }
    }
}

//! A host's side of discovery.

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;

use super::{
    Advert, Transmits, broadcast,
    message::{Host, Message},
};
use crate::{Network, PROTOCOL, bucket::Bucket, code::Code};

const ANNOUNCE_EVERY: Duration = Duration::from_secs(1);
const REPLIES_PER_SECOND: f64 = 200.0;

pub struct Announcer {
    network: Network,
    port: u16,
    id: u64,
    advert: Advert,
    /// `None` once withdrawn.
    due: Option<Duration>,
    replies: Bucket,
    transmits: Transmits,
}

impl Announcer {
    /// `id` is random. By it a seeker knows one host that it hears on several interfaces.
    pub fn new(network: Network, port: u16, id: u64, advert: Advert) -> Self {
        Self {
            network,
            port,
            id,
            advert,
            due: Some(Duration::ZERO),
            replies: Bucket::new(REPLIES_PER_SECOND, REPLIES_PER_SECOND),
            transmits: Transmits::new(),
        }
    }

    /// A change is announced at the next update.
    pub fn set_advert(&mut self, advert: Advert) {
        if advert != self.advert {
            self.advert = advert;
            self.due = self.due.and(Some(Duration::ZERO));
        }
    }

    pub fn set_network(&mut self, network: Network) {
        self.network = network;
    }

    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        let Some(Message::Ask(code)) = Message::read(datagram) else { return };
        let is_for_us =
            code.as_ref().is_none_or(|c| self.network.has_code(c, self.port, from.ip()));
        let may_reply = self.due.is_some() && self.network.is_local(from.ip());
        if is_for_us && may_reply && self.replies.take(now, 1.0) {
            self.transmits.push_back((from, self.here(code)));
        }
    }

    pub fn update(&mut self, now: Duration) {
        if now >= self.next_wake() {
            self.due = Some(now + ANNOUNCE_EVERY);
            broadcast(&self.network, self.here(None), &mut self.transmits);
        }
    }

    fn here(&self, asked_for: Option<Code>) -> Bytes {
        let Self { id, port, .. } = *self;
        let code = asked_for.or_else(|| self.network.code(port));
        Message::Here(Host { id, protocol: PROTOCOL, port, code, advert: self.advert.clone() })
            .to_bytes()
    }

    /// Takes the host off seekers' lists at once, and says no more.
    pub fn withdraw(&mut self) {
        if self.due.take().is_some() {
            broadcast(&self.network, Message::Gone { id: self.id }.to_bytes(), &mut self.transmits);
        }
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.transmits.pop_front()
    }

    pub fn next_wake(&self) -> Duration {
        self.due.unwrap_or(Duration::MAX)
    }
}

//! A joiner's side of discovery.

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;

use super::{
    Advert, Transmits, broadcast,
    message::{Host, Message},
};
use crate::{Network, PROTOCOL, code::Code};

/// Questions come quickly at first, while someone is waiting, and then slow down.
const FIRST_INTERVAL: Duration = Duration::from_millis(100);
const LAST_INTERVAL: Duration = Duration::from_secs(1);
const FORGET_AFTER: Duration = Duration::from_secs(4);
const MAX_HOSTS: usize = 256;
const MAX_ADDRESSES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub id: u64,
    /// The best first, and never none. Connect to all of them.
    pub addresses: Vec<SocketAddr>,
    /// Whether the host has our [`PROTOCOL`].
    pub compatible: bool,
    pub advert: Advert,
}

struct Listed {
    found: Found,
    heard_at: Duration,
    is_new: bool,
}

pub struct Seeker {
    network: Network,
    code: Option<Code>,
    listed: Vec<Listed>,
    due: Duration,
    interval: Duration,
    transmits: Transmits,
}

impl Seeker {
    /// Lists every host.
    pub fn new(network: Network) -> Self {
        Self {
            network,
            code: None,
            listed: Vec::new(),
            due: Duration::ZERO,
            interval: FIRST_INTERVAL,
            transmits: Transmits::new(),
        }
    }

    /// Lists the host that has `code`, even if its netmask or its port is not what the code implies.
    pub fn for_code(network: Network, code: Code) -> Self {
        Self { code: Some(code), ..Self::new(network) }
    }

    pub fn set_network(&mut self, network: Network) {
        self.network = network;
    }

    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        match Message::read(datagram).filter(|_| self.network.is_local(from.ip())) {
            Some(Message::Here(host)) if self.code.is_none() || self.code == host.code => {
                self.list(now, SocketAddr::new(from.ip(), host.port), host);
            }
            Some(Message::Gone { id }) => self.listed.retain(|Listed { found, .. }| {
                found.id != id || found.addresses.iter().all(|address| address.ip() != from.ip())
            }),
            _ => {}
        }
    }

    fn list(&mut self, now: Duration, address: SocketAddr, host: Host) {
        let Host { id, advert, protocol, .. } = host;
        let known = self.listed.iter_mut().find(|listed| listed.found.id == id);
        let Some(Listed { found, heard_at, .. }) = known else {
            if self.listed.len() < MAX_HOSTS {
                let compatible = protocol == PROTOCOL;
                let found = Found { id, addresses: vec![address], compatible, advert };
                self.listed.push(Listed { found, heard_at: now, is_new: true });
            }
            return;
        };
        (*heard_at, found.advert) = (now, advert);
        if !found.addresses.contains(&address) {
            found.addresses.insert(0, address);
            found.addresses.sort_by_key(|at| self.network.link_of(at.ip()).unwrap_or(usize::MAX));
            found.addresses.truncate(MAX_ADDRESSES);
        }
    }

    pub fn update(&mut self, now: Duration) {
        self.listed.retain(|listed| now < listed.heard_at + FORGET_AFTER);
        if now >= self.due {
            self.due = now + self.interval;
            self.interval = (self.interval * 3 / 2).min(LAST_INTERVAL);
            let question = Message::Ask(self.code.clone()).to_bytes();
            broadcast(&self.network, question, &mut self.transmits);
        }
    }

    /// The hosts that are there now, in the order in which they were found.
    pub fn hosts(&self) -> impl Iterator<Item = &Found> {
        self.listed.iter().map(|listed| &listed.found)
    }

    /// Each host once, as it appears.
    pub fn poll_found(&mut self) -> Option<Found> {
        let listed = self.listed.iter_mut().find(|listed| listed.is_new)?;
        listed.is_new = false;
        Some(listed.found.clone())
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.transmits.pop_front()
    }

    pub fn next_wake(&self) -> Duration {
        self.due
    }
}

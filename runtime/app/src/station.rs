//! The sockets of one match or one search, with the simulated bad link and the local-only rule.

mod discovery;
mod socket;

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

pub use discovery::{Discovery, survey};
use kumpu_net::discovery::is_discovery;
use kumpu_net::{Link, Network, Pipe, Traffic};
use mio::Registry;
pub use socket::Socket;

/// How soon a new Wi-Fi network or a pulled cable is noticed.
const SURVEY_EVERY: Duration = Duration::from_secs(3);

type Datagram = (SocketAddr, Vec<u8>);

/// Whose datagrams reach the match.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Local,
    Anywhere,
}

pub struct Station {
    socket: Socket,
    /// Hears broadcasts. All sending is from `socket`, so that answers name the match's port.
    listener: Option<Socket>,
    pub discovery: Option<Discovery>,
    reach: Reach,
    network: Network,
    next_survey: Duration,
    inward: Pipe<Datagram>,
    outward: Pipe<Datagram>,
}

impl Station {
    pub fn new(now: Duration, socket: Socket, reach: Reach, link: Link) -> Self {
        Self {
            network: survey(confined_to(&socket)),
            socket,
            listener: None,
            discovery: None,
            reach,
            next_survey: now + SURVEY_EVERY,
            inward: Pipe::new(link, rand::random()),
            outward: Pipe::new(link, rand::random()),
        }
    }

    /// Discovery is by IPv4 broadcast, so an IPv6 socket takes no part.
    pub fn discover(&mut self, registry: &Registry, discovery: Discovery) {
        if self.socket.address().is_ipv6() {
            return;
        }
        let address = self.network.discovery_bind();
        let warn = |error: &_| tracing::warn!("Broadcasts to {address} cannot be heard: {error}");
        self.listener = Socket::shared(registry, address).inspect_err(warn).ok();
        self.discovery = Some(discovery);
    }

    pub fn stop_discovery(&mut self, now: Duration) {
        if let Some(Discovery::Announcing(announcer)) = &mut self.discovery {
            announcer.withdraw();
            self.flush(now);
        }
        self.discovery = None;
        if let Some(listener) = self.listener.take() {
            self.socket.traffic.received += listener.traffic.received;
        }
    }

    /// Gives `take` each datagram for the match that has arrived by `now`.
    pub fn receive(&mut self, now: Duration, mut take: impl FnMut(SocketAddr, &[u8])) {
        let mut sort = |from: SocketAddr, datagram: &[u8], on_our_port: bool| {
            let local = self.network.is_local(from.ip());
            if is_discovery(datagram) {
                if local && let Some(discovery) = &mut self.discovery {
                    discovery.handle(now, from, datagram);
                }
            } else if on_our_port && (local || self.reach == Reach::Anywhere) {
                self.inward.push(now, (from, datagram.to_vec()));
            }
        };
        self.socket.receive(|from, datagram| sort(from, datagram, true));
        if let Some(listener) = &mut self.listener {
            listener.receive(|from, datagram| sort(from, datagram, false));
        }
        while let Some((from, datagram)) = self.inward.pop(now) {
            take(from, &datagram);
        }
        if now >= self.next_survey {
            self.next_survey = now + SURVEY_EVERY;
            self.survey_again();
        }
        if let Some(discovery) = &mut self.discovery {
            discovery.update(now);
        }
    }

    pub fn send(&mut self, now: Duration, datagram: Datagram) {
        self.outward.push(now, datagram);
    }

    pub fn flush(&mut self, now: Duration) {
        while let Some((to, datagram)) =
            self.outward.pop(now).or_else(|| self.discovery.as_mut()?.poll_transmit())
        {
            self.socket.send(to, &datagram);
        }
    }

    pub fn next_wake(&self) -> Option<Duration> {
        let backlog = self.sockets().any(|socket| socket.backlog).then_some(Duration::ZERO);
        let discovery = self.discovery.as_ref().map(Discovery::next_wake);
        [backlog, discovery, self.inward.next_due(), self.outward.next_due()]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn has_sent_all(&self) -> bool {
        self.outward.next_due().is_none()
    }

    pub fn set_link(&mut self, link: Link) {
        self.inward.set_link(link);
        self.outward.set_link(link);
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    pub fn address(&self) -> SocketAddr {
        self.socket.address()
    }

    pub fn traffic(&self) -> Traffic {
        let received = self.sockets().map(|socket| socket.traffic.received).sum();
        Traffic { sent: self.socket.traffic.sent, received }
    }

    fn sockets(&self) -> impl Iterator<Item = &Socket> {
        std::iter::once(&self.socket).chain(&self.listener)
    }

    fn survey_again(&mut self) {
        let network = survey(confined_to(&self.socket));
        if network != self.network {
            if let Some(discovery) = &mut self.discovery {
                discovery.set_network(network.clone());
            }
            self.network = network;
        }
    }
}

fn confined_to(socket: &Socket) -> Option<IpAddr> {
    Some(socket.address().ip()).filter(|ip| !ip.is_unspecified())
}

//! The sockets of one match or one search, with the simulated bad link and the local-only rule.

mod discovery;
mod socket;

use std::any::Any;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

pub use discovery::{Discovery, survey};
use kumpu_net::discovery::is_discovery;
use kumpu_net::{Link, Network, Pipe, Traffic};
pub use socket::Socket;

use crate::Config;

/// How soon a new Wi-Fi network or a pulled cable is noticed.
pub const SURVEY_EVERY: Duration = Duration::from_secs(3);

type Datagram = (SocketAddr, Vec<u8>);

/// Whose datagrams reach the match.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Local,
    Anywhere,
}

pub struct Station {
    socket: Socket,
    /// Hears broadcasts.
    listener: Option<Socket>,
    /// One on each interface. From `socket`, a broadcast to 255.255.255.255 would take the default
    /// route alone, and that may be a VPN or be missing.
    speakers: Vec<Socket>,
    pub discovery: Option<Discovery>,
    /// See [`Config::while_discovering`].
    hold: Option<Box<dyn Any>>,
    reach: Reach,
    network: Network,
    next_survey: Duration,
    inward: Pipe<Datagram>,
    outward: Pipe<Datagram>,
    traffic: Traffic,
}

impl Station {
    pub fn new(now: Duration, socket: Socket, reach: Reach, link: Link) -> Self {
        Self {
            network: survey(confined_to(&socket)),
            socket,
            listener: None,
            speakers: Vec::new(),
            discovery: None,
            hold: None,
            reach,
            next_survey: now + SURVEY_EVERY,
            inward: Pipe::new(link, rand::random()),
            outward: Pipe::new(link, rand::random()),
            traffic: Traffic::default(),
        }
    }

    /// Discovery is by IPv4 broadcast, so an IPv6 socket takes no part.
    pub fn discover(&mut self, config: &Config, discovery: Discovery) {
        if self.socket.address().is_ipv6() {
            return;
        }
        self.hold = config.while_discovering.as_ref().map(|take| take());
        let address = self.network.discovery_bind();
        let warn = |error: &_| tracing::warn!("Broadcasts to {address} cannot be heard: {error}");
        self.listener = Socket::shared(self.socket.registry(), address).inspect_err(warn).ok();
        self.discovery = Some(discovery);
        self.open_speakers();
    }

    pub fn stop_discovery(&mut self, now: Duration) {
        if let Some(Discovery::Announcing(announcer)) = &mut self.discovery {
            announcer.withdraw();
            self.flush(now);
        }
        (self.discovery, self.listener, self.speakers, self.hold) = Default::default();
    }

    /// Gives `take` each datagram for the match that has arrived by `now`.
    pub fn receive(&mut self, now: Duration, mut take: impl FnMut(SocketAddr, &[u8])) {
        let mut sort = |from: SocketAddr, datagram: &[u8], on_our_port: bool| {
            self.traffic.received += datagram.len() as u64;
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
        for socket in self.listener.iter_mut().chain(&mut self.speakers) {
            socket.receive(|from, datagram| sort(from, datagram, false));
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
            let sockets = match to.ip() == Ipv4Addr::BROADCAST && !self.speakers.is_empty() {
                true => &self.speakers,
                false => std::slice::from_ref(&self.socket),
            };
            self.traffic.sent += sockets.iter().map(|it| it.send(to, &datagram)).sum::<u64>();
        }
    }

    pub fn next_wake(&self) -> Option<Duration> {
        let mut sockets = [&self.socket].into_iter().chain(&self.listener).chain(&self.speakers);
        let backlog = sockets.any(|socket| socket.backlog).then_some(Duration::ZERO);
        let discovery = self.discovery.as_ref().map(Discovery::next_wake);
        let wakes = [backlog, discovery, self.inward.next_due(), self.outward.next_due()];
        wakes.into_iter().flatten().min()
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
        self.traffic
    }

    fn survey_again(&mut self) {
        let network = survey(confined_to(&self.socket));
        if network != std::mem::replace(&mut self.network, network.clone())
            && let Some(discovery) = &mut self.discovery
        {
            discovery.set_network(network);
            self.open_speakers();
        }
    }

    fn open_speakers(&mut self) {
        if confined_to(&self.socket).is_none() {
            let open = |(ip, _)| Socket::on_port(self.socket.registry(), IpAddr::V4(ip), 0).ok();
            self.speakers = self.network.codes(0).into_iter().filter_map(open).collect();
        }
    }
}

fn confined_to(socket: &Socket) -> Option<IpAddr> {
    Some(socket.address().ip()).filter(|ip| !ip.is_unspecified())
}

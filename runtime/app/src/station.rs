//! The sockets of one match or one search, with the simulated bad link and the local-only rule.

mod discovery;
mod gate;
pub mod ports;

use std::any::Any;
use std::iter;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

pub use discovery::{Discovery, survey};
use gate::Gate;
pub use gate::Reach;
use kumpu_net::discovery::is_discovery;
use kumpu_net::relay::Agent;
use kumpu_net::{Bytes, Link, Network, Pipe, Traffic};
use kumpu_socket::Socket;

use crate::Config;

/// How soon a new Wi-Fi network or a pulled cable is noticed.
pub const SURVEY_EVERY: Duration = Duration::from_secs(3);

type Datagram = (SocketAddr, Bytes);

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
    pub gate: Gate,
    next_survey: Duration,
    inward: Pipe<Datagram>,
    outward: Pipe<Datagram>,
    traffic: Traffic,
}

impl Station {
    pub fn new(now: Duration, socket: Socket, reach: Reach, link: Link) -> Self {
        Self {
            gate: Gate { reach, network: survey(confined_to(&socket)), agent: None },
            socket,
            listener: None,
            speakers: Vec::new(),
            discovery: None,
            hold: None,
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
        let address = self.network().discovery_bind();
        let warn = |error: &_| tracing::warn!("Broadcasts to {address} cannot be heard: {error}");
        self.listener = Socket::shared(self.socket.registry(), address).inspect_err(warn).ok();
        self.discovery = Some(discovery);
        self.open_speakers();
    }

    pub fn stop_discovery(&mut self, now: Duration) {
        if let Some(Discovery::Announcing(announcer)) = &mut self.discovery {
            announcer.withdraw();
            self.send(now, || None);
        }
        (self.discovery, self.listener, self.speakers, self.hold) = Default::default();
    }

    /// Tells the relay that this device is gone.
    pub fn go_offline(&mut self, now: Duration) {
        self.gate.agent.iter_mut().for_each(|agent| agent.leave(now));
        self.send(now, || None);
        self.gate.agent = None;
    }

    /// Gives `take` each datagram for the match that has arrived by `now`.
    pub fn receive(&mut self, now: Duration, mut take: impl FnMut(SocketAddr, &[u8])) {
        let is_perfect = self.inward.link() == Link::default();
        let mut sort = |from: SocketAddr, datagram: &[u8], on_our_port: bool| {
            self.traffic.received += datagram.len() as u64;
            if is_discovery(datagram) {
                if let Some(discovery) = &mut self.discovery
                    && self.gate.network.is_local(from.ip())
                {
                    discovery.handle(now, from, datagram);
                }
            } else if on_our_port && is_perfect {
                self.gate.admit(now, from, datagram, &mut take);
            } else if on_our_port {
                self.inward.push(now, (from, Bytes::copy_from_slice(datagram)));
            }
        };
        self.socket.receive(|from, datagram| sort(from, datagram, true));
        for socket in self.listener.iter_mut().chain(&mut self.speakers) {
            socket.receive(|from, datagram| sort(from, datagram, false));
        }
        while let Some((from, datagram)) = self.inward.pop(now) {
            self.gate.admit(now, from, &datagram, &mut take);
        }
        if now >= self.next_survey {
            self.next_survey = now + SURVEY_EVERY;
            self.survey_again();
        }
        if let Some(discovery) = &mut self.discovery {
            discovery.update(now);
        }
    }

    /// Sends what `next` gives, and all else that is due.
    pub fn send(&mut self, now: Duration, next: impl FnMut() -> Option<Datagram>) {
        for datagram in iter::from_fn(next).filter(|datagram| self.gate.lets_out(now, datagram)) {
            self.outward.push(now, datagram);
        }
        if let Some(agent) = &mut self.gate.agent {
            agent.update(now);
            iter::from_fn(|| agent.poll_transmit()).for_each(|it| self.outward.push(now, it));
        }
        self.traffic.sent += self.socket.sender().send_all(iter::from_fn(|| self.outward.pop(now)));
        while let Some((to, datagram)) = self.discovery.as_mut().and_then(Discovery::poll_transmit)
        {
            let sockets = match to.ip() == Ipv4Addr::BROADCAST && !self.speakers.is_empty() {
                true => &self.speakers,
                false => std::slice::from_ref(&self.socket),
            };
            let sent = sockets.iter().map(|socket| socket.sender().send(to, &datagram));
            self.traffic.sent += sent.sum::<u64>();
        }
    }

    pub fn next_wake(&self) -> Option<Duration> {
        let mut sockets = [&self.socket].into_iter().chain(&self.listener).chain(&self.speakers);
        let wakes = [
            sockets.any(Socket::has_backlog).then_some(Duration::ZERO),
            self.discovery.as_ref().map(Discovery::next_wake),
            self.gate.agent.as_ref().map(Agent::next_wake),
            self.inward.next_due(),
            self.outward.next_due(),
        ];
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
        &self.gate.network
    }

    /// Where a neighbour reaches the match: the address that its icon code stands for.
    pub fn address(&self) -> SocketAddr {
        let bound = self.socket.address();
        let best = self.network().codes(0).first().map(|&(ip, _)| (ip, bound.port()).into());
        best.filter(|_| bound.ip().is_unspecified()).unwrap_or(bound)
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    fn survey_again(&mut self) {
        let network = survey(confined_to(&self.socket));
        if network != std::mem::replace(&mut self.gate.network, network.clone())
            && let Some(discovery) = &mut self.discovery
        {
            discovery.set_network(network);
            self.open_speakers();
        }
    }

    fn open_speakers(&mut self) {
        if confined_to(&self.socket).is_none() {
            let open = |(ip, _)| ports::on_port(self.socket.registry(), IpAddr::V4(ip), 0).ok();
            self.speakers = self.network().codes(0).into_iter().filter_map(open).collect();
        }
    }
}

fn confined_to(socket: &Socket) -> Option<IpAddr> {
    Some(socket.address().ip()).filter(|ip| !ip.is_unspecified())
}

//! The server's sockets: its one port, and an ear for those on its own network who look for games.

use std::net::SocketAddr;
use std::time::Duration;

use kumpu_app::{Error, open_port, survey};
use kumpu_net::code::Code;
use kumpu_net::discovery::{Advert, Announcer, is_discovery};
use kumpu_socket::{Registry, Sender, Socket};

use crate::Config;
use crate::link::Inlet;

pub(crate) struct Door {
    pub inlet: Inlet,
    /// Hears broadcasts.
    ear: Option<Socket>,
    /// It only answers: a server may stand in a network that wants none of its broadcasts.
    pub announcer: Announcer,
    /// Where a neighbour reaches this server, and the icon code of that.
    pub address: SocketAddr,
    pub code: Option<Code>,
}

impl Door {
    pub fn open(registry: &Registry, config: &Config) -> Result<Self, Error> {
        let socket = open_port(registry, config.bind, config.port)?;
        let (network, port) = (survey(Some(config.bind)), socket.address().port());
        let first = network.codes(port).into_iter().next();
        let (ip, code) = first.filter(|_| config.bind.is_ipv4()).unzip();
        Ok(Self {
            ear: ip.and_then(|_| Socket::shared(registry, network.discovery_bind()).ok()),
            announcer: Announcer::new(network, port, rand::random(), Advert::default()),
            address: ip.map_or(socket.address(), |ip| (ip, port).into()),
            inlet: Inlet::new(socket, config.link),
            code,
        })
    }

    pub fn sender(&self) -> &Sender {
        self.inlet.socket.sender()
    }

    /// Answers seekers, and gives `take` every other datagram. Returns the bytes that were read.
    pub fn receive(
        &mut self,
        now: Duration,
        has_heard: impl Fn(&Socket) -> bool,
        mut take: impl FnMut(SocketAddr, &[u8]),
    ) -> u64 {
        if let Some(ear) = self.ear.as_mut().filter(|ear| ear.has_backlog() || has_heard(ear)) {
            ear.receive(|from, datagram| self.announcer.handle(now, from, datagram));
        }
        self.inlet.receive(now, |from, datagram| match is_discovery(datagram) {
            true => self.announcer.handle(now, from, datagram),
            false => take(from, datagram),
        })
    }
}

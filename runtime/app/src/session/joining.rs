//! The ways to somebody else's match: by a neighbour's code, by address, and through the relay.

use std::cell::Cell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use kumpu_net::code::{Code, OnlineCode};
use kumpu_net::discovery::Seeker;
use kumpu_net::relay::{Agent, Failure, Status};
use kumpu_socket::Registry;
use kumpu_sync::{Destination, Guest, Setup, Shelf};

use super::{Role, Session, icons};
use crate::station::{Discovery, Reach, Station, ports};
use crate::{Config, Error};

/// A socket, and where to dial from it.
pub struct Approach {
    pub station: Station,
    destination: Destination,
    code: Vec<String>,
}

impl Approach {
    pub fn by_code(
        now: Duration,
        config: &Config,
        registry: &Registry,
        code: Code,
    ) -> Result<Self, Error> {
        let mut approach = Self::new(now, config, registry, Vec::new())?;
        let network = approach.station.network().clone();
        (approach.destination.candidates, approach.code) =
            (network.candidates(&code), icons(&code));
        approach.station.discover(config, Discovery::Seeking(Seeker::for_code(network, code)));
        Ok(approach)
    }

    pub fn by_address(
        now: Duration,
        config: &Config,
        registry: &Registry,
        addresses: Vec<SocketAddr>,
        room: String,
    ) -> Result<Self, Error> {
        let mut approach = Self::new(now, config, registry, addresses)?;
        let Self { station, destination, .. } = &mut approach;
        // The guest of a neighbour stays local, since it may become the host.
        if !destination.candidates.iter().all(|it| station.network().is_local(it.ip())) {
            station.gate.reach = Reach::Anywhere;
        }
        destination.room = room;
        Ok(approach)
    }

    /// It leads nowhere until [`Approach::ask_relay`] says so.
    pub fn by_relay(
        now: Duration,
        config: &Config,
        registry: &Registry,
        relay: Vec<SocketAddr>,
        code: OnlineCode,
    ) -> Result<Self, Error> {
        let mut approach = Self::new(now, config, registry, relay)?;
        let (relay, station) = (approach.destination.candidates[0], &mut approach.station);
        let local = Some(station.address()).filter(|address| !address.ip().is_unspecified());
        approach.code = icons(&code);
        station.gate.agent = Some(Agent::guest(now, relay, code, rand::random(), local));
        Ok(approach)
    }

    /// Whether the relay has found the host.
    pub fn ask_relay(&mut self, now: Duration) -> Result<bool, Failure> {
        self.station.receive(now, |_, _| {});
        self.station.send(now, || None);
        match self.station.gate.agent.as_ref().map(Agent::status) {
            Some(Status::Found { address, key }) => {
                (self.destination.candidates, self.destination.key) = (vec![address], Some(key));
                Ok(true)
            }
            Some(Status::Failed(failure)) => Err(failure),
            _ => Ok(false),
        }
    }

    pub fn join(
        self,
        now: Duration,
        setup: Setup,
        shelf: impl FnOnce(Rc<Cell<bool>>) -> Box<dyn Shelf>,
    ) -> Session {
        let seated = Rc::default();
        let guest = Guest::new(now, self.destination, setup, shelf(Rc::clone(&seated)));
        let session = Session::new(Role::Guest(Box::new(guest)), Some(self.station));
        Session { hosts_code: self.code, seated, ..session }
    }

    fn new(
        now: Duration,
        config: &Config,
        registry: &Registry,
        mut candidates: Vec<SocketAddr>,
    ) -> Result<Self, Error> {
        let socket = ports::toward(registry, config.bind, config.port, &mut candidates)?;
        Ok(Self {
            station: Station::new(now, socket, Reach::Local, config.link),
            destination: Destination { candidates, ..Destination::default() },
            code: Vec::new(),
        })
    }
}

//! One match on real sockets, as its host or as a guest.

use std::cell::Cell;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Network;
use kumpu_net::code::Code;
use kumpu_net::discovery::{Advert, Announcer, Seeker};
use kumpu_pack::Version;
use kumpu_sync::{Guest, Host, Peer, Setup, Shelf};
use mio::Registry;

use crate::station::{Discovery, Reach, Socket, Station};
use crate::{Config, Error, Place};

pub enum Role {
    Host(Box<Host>),
    Guest(Box<Guest>),
}

pub struct Session {
    pub role: Role,
    pub station: Station,
    /// The code that a guest came by.
    entered: Option<Code>,
    /// Shared with a guest's shelf.
    seated: Rc<Cell<bool>>,
}

impl Session {
    pub fn host(
        now: Duration,
        config: &Config,
        registry: &Rc<Registry>,
        version: Arc<Version>,
        setup: Setup,
    ) -> Result<Self, Error> {
        let most = version.manifest().max_players;
        if config.bots >= most {
            return Err(Error::TooManyBots { wanted: config.bots, most });
        }
        let least = config.headless.then_some(version.manifest().min_players);
        let start_at = config.start_at.or(least);
        if let Some(wanted) = start_at.filter(|&wanted| wanted > most) {
            return Err(Error::StartNeverMet { wanted, most });
        }
        let mut host = Host::new(now, version, setup)?;
        if let Some(players) = start_at {
            host.start_at(players);
        }

        let ip = config.bind.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        let socket = match config.port {
            Some(port) => Socket::on_port(registry, ip, port)?,
            None => Socket::on_usual_port(registry, ip)?,
        };
        // Whoever binds to a public address means to be reached from outside.
        let is_public = !ip.is_unspecified() && !Network::new(Vec::new(), None).is_local(ip);
        let reach = if config.public || is_public { Reach::Anywhere } else { Reach::Local };
        let mut station = Station::new(now, socket, reach, config.link);
        let (network, port) = (station.network().clone(), station.address().port());
        let announcer = Announcer::new(network, port, rand::random(), advert(&host));
        station.discover(config, Discovery::Announcing(announcer));
        Ok(Self { role: Role::Host(Box::new(host)), station, entered: None, seated: Rc::default() })
    }

    pub fn join(
        now: Duration,
        config: &Config,
        registry: &Rc<Registry>,
        place: Place,
        setup: Setup,
        shelf: impl FnOnce(Rc<Cell<bool>>) -> Box<dyn Shelf>,
    ) -> Result<Self, Error> {
        let only_v6 =
            matches!(&place, Place::Addresses(all) if all.iter().all(SocketAddr::is_ipv6));
        let any = if only_v6 { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
        let ip: IpAddr = config.bind.unwrap_or(any);
        let socket = Socket::on_port(registry, ip, config.port.unwrap_or(0))?;
        let (station, candidates, entered) = match place {
            Place::Code(code) => {
                let mut station = Station::new(now, socket, Reach::Local, config.link);
                let candidates = station.network().candidates(&code);
                let seeker = Seeker::for_code(station.network().clone(), code.clone());
                station.discover(config, Discovery::Seeking(seeker));
                (station, candidates, Some(code))
            }
            Place::Addresses(addresses) => {
                let (ours, others): (Vec<_>, Vec<_>) =
                    addresses.iter().partition(|address| address.is_ipv4() == ip.is_ipv4());
                if let ([], [other, ..]) = (&ours[..], &others[..]) {
                    return Err(Error::OtherFamily(*other));
                }
                (Station::new(now, socket, Reach::Anywhere, config.link), ours, None)
            }
        };
        let seated = Rc::default();
        let guest = Guest::new(now, candidates, setup, shelf(Rc::clone(&seated)));
        Ok(Self { role: Role::Guest(Box::new(guest)), station, entered, seated })
    }

    pub fn peer(&self) -> &dyn Peer {
        match &self.role {
            Role::Host(host) => host.as_ref(),
            Role::Guest(guest) => guest.as_ref(),
        }
    }

    pub fn peer_mut(&mut self) -> &mut dyn Peer {
        self.role.peer()
    }

    /// Receives, runs the ticks that are due, and sends.
    pub fn pump(&mut self, now: Duration) {
        let peer = self.role.peer();
        self.station.receive(now, |from, datagram| peer.handle(now, from, datagram));
        self.follow_discovery(now);
        let peer = self.role.peer();
        peer.update(now);
        self.seated.set(peer.lobby().is_some());
        while let Some(datagram) = peer.poll_transmit() {
            self.station.send(now, datagram);
        }
        self.station.flush(now);
    }

    pub fn next_wake(&self) -> Duration {
        let peer = self.peer().next_wake();
        self.station.next_wake().map_or(peer, |station| station.min(peer))
    }

    pub fn leave(&mut self, now: Duration) {
        self.station.stop_discovery(now);
        self.peer_mut().leave(now);
    }

    pub fn is_done(&self) -> bool {
        self.peer().is_done() && self.station.has_sent_all()
    }

    /// The icon names by which others can join, where they are known.
    pub fn code(&self) -> Vec<String> {
        let code = match self.role {
            Role::Host(_) => self.station.network().code(self.station.address().port()),
            Role::Guest(_) => self.entered.clone(),
        };
        code.iter().flat_map(Code::icons).map(ToString::to_string).collect()
    }

    /// The address that a host's code stands for.
    pub fn address(&self) -> SocketAddr {
        let (network, bound) = (self.station.network(), self.station.address());
        let best = network.codes(bound.port()).first().map(|&(ip, _)| (ip, bound.port()).into());
        best.filter(|_| bound.ip().is_unspecified()).unwrap_or(bound)
    }

    fn follow_discovery(&mut self, now: Duration) {
        match (&mut self.role, &mut self.station.discovery) {
            (Role::Host(host), Some(Discovery::Announcing(announcer))) => {
                announcer.set_advert(advert(host));
            }
            (Role::Guest(guest), Some(_)) if guest.lobby().is_some() => {
                self.station.stop_discovery(now);
            }
            (Role::Guest(guest), Some(Discovery::Seeking(seeker))) => {
                for &address in seeker.hosts().flat_map(|found| &found.addresses) {
                    guest.add_candidate(address);
                }
            }
            _ => {}
        }
    }
}

impl Role {
    fn peer(&mut self) -> &mut dyn Peer {
        match self {
            Self::Host(host) => host.as_mut(),
            Self::Guest(guest) => guest.as_mut(),
        }
    }
}

fn advert(host: &Host) -> Advert {
    let lobby = host.lobby().expect("a host has a lobby from the start");
    let ours = lobby.seats.iter().find(|seat| seat.is_host);
    Advert {
        game: lobby.game.clone(),
        host: ours.map(|seat| seat.name.clone()).unwrap_or_default(),
        players: lobby.players().count() as u32,
        max_players: lobby.max_players,
        locked: lobby.locked,
        started: lobby.started,
    }
}

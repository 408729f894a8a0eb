//! One match: on real sockets as its host or a guest, or from a recording.

use std::cell::Cell;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::code::Code;
use kumpu_net::discovery::{Advert, Announcer, Seeker};
use kumpu_net::{Network, Traffic};
use kumpu_pack::Version;
use kumpu_sync::{Guest, Host, Peer, Replay, Setup, Shelf};
use mio::Registry;

use crate::station::{Discovery, Reach, Socket, Station};
use crate::{Config, Error, Event, Place};

pub enum Role {
    Host(Box<Host>),
    Guest(Box<Guest>),
    Replay(Box<Replay>),
}

pub struct Session {
    pub role: Role,
    /// A replay has none.
    pub station: Option<Station>,
    /// Whether it keeps its own time, as a replay that nobody watches does.
    hurries: bool,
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
        if !config.headless {
            host.keep_history();
        }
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
        Ok(Self::new(Role::Host(Box::new(host)), Some(station)))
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
        Ok(Self { entered, seated, ..Self::new(Role::Guest(Box::new(guest)), Some(station)) })
    }

    pub fn replay(config: &Config, path: &Path) -> Result<Self, Error> {
        let failed = |cause| Error::Replay { path: path.into(), cause };
        if !path.is_file() {
            return Err(failed("there is no such file. --record makes one.".into()));
        }
        let bytes = std::fs::read(path).map_err(|error| failed(error.to_string()))?;
        let replay = Replay::open(bytes, config.scripts.clone());
        let replay = replay.map_err(|problem| failed(problem.message))?;
        Ok(Self { hurries: config.headless, ..Self::new(Role::Replay(Box::new(replay)), None) })
    }

    fn new(role: Role, station: Option<Station>) -> Self {
        Self { role, station, hurries: false, entered: None, seated: Rc::default() }
    }

    pub fn peer(&self) -> &dyn Peer {
        match &self.role {
            Role::Host(host) => host.as_ref(),
            Role::Guest(guest) => guest.as_ref(),
            Role::Replay(replay) => replay.as_ref(),
        }
    }

    pub fn peer_mut(&mut self) -> &mut dyn Peer {
        self.role.peer()
    }

    /// Receives, runs the ticks that are due, and sends.
    pub fn pump(&mut self, now: Duration) {
        let Some(station) = &mut self.station else {
            let peer = self.role.peer();
            return peer.update(if self.hurries { peer.next_wake() } else { now });
        };
        let peer = self.role.peer();
        station.receive(now, |from, datagram| peer.handle(now, from, datagram));
        self.role.follow_discovery(now, station);
        let peer = self.role.peer();
        peer.update(now);
        self.seated.set(peer.lobby().is_some());
        while let Some(datagram) = peer.poll_transmit() {
            station.send(now, datagram);
        }
        station.flush(now);
    }

    pub fn next_wake(&self) -> Duration {
        let peer = if self.hurries { Duration::ZERO } else { self.peer().next_wake() };
        self.station.iter().filter_map(Station::next_wake).fold(peer, Duration::min)
    }

    pub fn leave(&mut self, now: Duration) {
        self.station.iter_mut().for_each(|station| station.stop_discovery(now));
        self.peer_mut().leave(now);
    }

    /// Whether a script has called `game:leave()`, or a replay that nobody watches has run out.
    pub fn is_over(&self) -> bool {
        let has_run_out = matches!(&self.role, Role::Replay(replay) if replay.is_over());
        self.peer().is_done() || (self.hurries && has_run_out)
    }

    pub fn has_said_goodbye(&self) -> bool {
        self.peer().is_done() && self.station.iter().all(Station::has_sent_all)
    }

    pub fn traffic(&self) -> Traffic {
        self.station.as_ref().map(Station::traffic).unwrap_or_default()
    }

    /// The icon names by which others can join, where they are known.
    pub fn code(&self) -> Vec<String> {
        let code = match (&self.role, &self.station) {
            (Role::Host(_), Some(station)) => station.network().code(station.address().port()),
            _ => self.entered.clone(),
        };
        code.iter().flat_map(Code::icons).map(ToString::to_string).collect()
    }

    /// What a host tells when it begins.
    pub fn listening(&self) -> Option<Event> {
        let (station, game) = (self.station.as_ref()?, self.peer().lobby()?.game.clone());
        let (bound, port) = (station.address(), station.address().port());
        let best = station.network().codes(port).first().map(|&(ip, _)| (ip, port).into());
        let address = best.filter(|_| bound.ip().is_unspecified()).unwrap_or(bound);
        Some(Event::Listening { port, code: self.code(), address, game })
    }
}

impl Role {
    fn follow_discovery(&mut self, now: Duration, station: &mut Station) {
        match (self, &mut station.discovery) {
            (Self::Host(host), Some(Discovery::Announcing(announcer))) => {
                announcer.set_advert(advert(host));
            }
            (Self::Guest(guest), Some(_)) if guest.lobby().is_some() => station.stop_discovery(now),
            (Self::Guest(guest), Some(Discovery::Seeking(seeker))) => {
                for &address in seeker.hosts().flat_map(|found| &found.addresses) {
                    guest.add_candidate(address);
                }
            }
            _ => {}
        }
    }

    fn peer(&mut self) -> &mut dyn Peer {
        match self {
            Self::Host(host) => host.as_mut(),
            Self::Guest(guest) => guest.as_mut(),
            Self::Replay(replay) => replay.as_mut(),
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

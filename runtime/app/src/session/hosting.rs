//! Becoming a match's host, at its start or in place of another, and ceasing to be.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Network;
use kumpu_net::discovery::{Advert, Announcer};
use kumpu_pack::Version;
use kumpu_socket::Registry;
use kumpu_sync::{Guest, Host, Peer, Setup};

use super::{Role, Session, icons};
use crate::station::{Discovery, Reach, Station, ports, survey};
use crate::{Config, Error, Event};

impl Session {
    pub fn host(
        now: Duration,
        config: &Config,
        registry: &Registry,
        version: Arc<Version>,
        setup: Setup,
    ) -> Result<Self, Error> {
        let most = version.manifest().max_players;
        if config.bots >= most {
            return Err(Error::TooManyBots { wanted: config.bots, most });
        }
        if let Some(wanted) = config.start_at.filter(|&wanted| wanted > most) {
            return Err(Error::StartNeverMet { wanted, most });
        }
        let host = Host::new(now, version, setup)?;
        let ip = config.bind.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        let station = Station::new(
            now,
            ports::open_port(registry, ip, config.port)?,
            Reach::Local,
            config.link,
        );
        let mut session = Self::new(Role::Host(Box::new(host)), Some(station));
        session.open_doors(config);
        Ok(session)
    }

    /// Takes a guest's place on the same socket, where the other guests expect it.
    pub fn crown(&mut self, config: &Config, host: Host) {
        self.role = Role::Host(Box::new(host));
        self.open_doors(config);
    }

    pub fn depose(&mut self, now: Duration, guest: Guest) {
        self.role = Role::Guest(Box::new(guest));
        self.station.iter_mut().for_each(|station| station.stop_discovery(now));
    }

    /// A guest works out the new host's code as that host does, if they are neighbours.
    pub fn note_new_host(&mut self) {
        self.host_changes += 1;
        if let (Role::Guest(guest), Some(station)) = (&self.role, &self.station) {
            let address = guest.host_address().filter(|it| station.network().is_local(it.ip()));
            let code = address.and_then(|it| survey(Some(it.ip())).code(it.port()));
            self.hosts_code = code.map(icons).unwrap_or_default();
        }
    }

    /// What a host tells when it begins.
    pub fn listening(&self) -> Option<Event> {
        let (address, game) = (self.station.as_ref()?.address(), self.peer().lobby()?.game.clone());
        Some(Event::Listening { port: address.port(), code: self.code(), address, game })
    }

    fn open_doors(&mut self, config: &Config) {
        let (Role::Host(host), Some(station)) = (&mut self.role, &mut self.station) else { return };
        if !config.headless {
            host.keep_history();
        }
        let least = host.lobby().map(|lobby| lobby.min_players).filter(|_| config.headless);
        if let Some(players) = config.start_at.or(least) {
            host.start_at(players);
        }
        // Whoever binds to a public address means to be reached from outside.
        let bound = config.bind.filter(|ip| !ip.is_unspecified());
        if config.public || bound.is_some_and(|ip| !Network::new(Vec::new(), None).is_local(ip)) {
            station.gate.reach = Reach::Anywhere;
        }
        let (network, port) = (station.network().clone(), station.address().port());
        let announcer = Announcer::new(network, port, rand::random(), advert(host));
        station.discover(config, Discovery::Announcing(announcer));
    }
}

pub(super) fn advert(host: &Host) -> Advert {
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

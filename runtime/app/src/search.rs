//! Looking for games on the local network.

use std::net::Ipv4Addr;
use std::time::Duration;

use kumpu_net::Link;
use kumpu_net::discovery::{Found, Seeker};
use kumpu_socket::Registry;

use crate::station::{Discovery, Reach, Station, ports};
use crate::{Config, Error, Event};

pub struct Search {
    pub station: Station,
}

impl Search {
    pub fn start(now: Duration, config: &Config, registry: &Registry) -> Result<Self, Error> {
        let ip = config.bind.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        let socket = ports::on_port(registry, ip, 0)?;
        let mut station = Station::new(now, socket, Reach::Local, Link::default());
        station.discover(config, Discovery::Seeking(Seeker::new(station.network().clone())));
        Ok(Self { station })
    }

    /// Reports each game the first time that it is seen.
    pub fn pump(&mut self, now: Duration, mut report: impl FnMut(Event)) {
        self.station.receive(now, |_, _| {});
        self.station.send(now, || None);
        while let Some(Discovery::Seeking(seeker)) = &mut self.station.discovery
            && let Some(Found { addresses, advert, .. }) = seeker.poll_found()
        {
            report(Event::Found {
                game: advert.game,
                address: addresses[0],
                players: advert.players,
                max_players: advert.max_players,
                host: advert.host,
            });
        }
    }

    pub fn hosts(&self) -> Vec<&Found> {
        match &self.station.discovery {
            Some(Discovery::Seeking(seeker)) => seeker.hosts().collect(),
            _ => Vec::new(),
        }
    }
}

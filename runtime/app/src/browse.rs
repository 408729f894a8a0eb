//! Listing the rooms of a server, again and again.

use std::net::SocketAddr;
use std::time::Duration;

use kumpu_net::Identity;
use kumpu_socket::Registry;
use kumpu_sync::Ending;
use kumpu_sync::rooms::{Lister, RoomInfo};

use crate::station::{Reach, Station, ports};
use crate::{Config, Error};

const REFRESH: Duration = Duration::from_secs(2);

pub struct Browse {
    pub station: Station,
    server: Vec<SocketAddr>,
    lister: Option<Lister>,
    next: Duration,
    /// The server's last answer, or why there was none.
    pub listed: Option<Result<Vec<RoomInfo>, Ending>>,
}

impl Browse {
    pub fn start(
        now: Duration,
        config: &Config,
        registry: &Registry,
        mut server: Vec<SocketAddr>,
    ) -> Result<Self, Error> {
        let socket = ports::toward(registry, config.bind, None, &mut server)?;
        let station = Station::new(now, socket, Reach::Anywhere, config.link);
        Ok(Self { station, server, lister: None, next: now, listed: None })
    }

    pub fn pump(&mut self, now: Duration) {
        if self.lister.is_none() && now >= self.next {
            // A server need not know who is only looking.
            let nobody = Identity::from_secret(rand::random());
            self.lister = Some(Lister::new(now, self.server.clone(), nobody, rand::random()));
        }
        let lister = &mut self.lister;
        self.station.receive(now, |from, datagram| {
            lister.iter_mut().for_each(|lister| lister.handle(now, from, datagram));
        });
        if let Some(lister) = lister {
            lister.update(now);
            self.listed = lister.take().or(self.listed.take());
            self.next = now + REFRESH;
        }
        self.station.send(now, || lister.as_mut()?.poll_transmit());
        lister.take_if(|lister| lister.is_done());
    }

    pub fn next_wake(&self) -> Duration {
        let own = self.lister.as_ref().and_then(Lister::next_wake).unwrap_or(self.next);
        self.station.next_wake().map_or(own, |wake| wake.min(own))
    }
}

//! A match's dealings with the relay.

use std::net::SocketAddr;
use std::time::Duration;

use kumpu_net::PublicKey;
use kumpu_net::relay::{Agent, Status, is_online};
use kumpu_stage::Online as Shown;

use super::{Role, Session, icons};
use crate::station::ports;
use crate::{Config, Error, Event};

#[derive(Default)]
pub struct Online {
    /// Whether a host takes more online guests, and how that is going.
    pub shown: Shown,
    pub code: Vec<String>,
    /// Whether a guest's datagrams go straight to its host, as it was last reported.
    is_direct: Option<bool>,
}

impl Session {
    /// A match that still has online guests keeps their relay.
    pub fn go_online(
        &mut self,
        now: Duration,
        mut relay: Vec<SocketAddr>,
        key: PublicKey,
    ) -> Result<(), Error> {
        let (Role::Host(_), Some(station)) = (&self.role, &mut self.station) else { return Ok(()) };
        ports::keep_reachable(station.address().ip(), &mut relay)?;
        let local = Some(station.address()).filter(|address| !address.ip().is_unspecified());
        let new = || Agent::host(now, relay[0], key, rand::random(), local);
        station.gate.agent.get_or_insert_with(new);
        self.online.shown = Shown::Asking;
        Ok(())
    }

    /// Online guests who are in the match stay.
    pub fn close_to_online(&mut self, now: Duration) {
        self.online = Online::default();
        if let (Role::Host(host), Some(station)) = (&self.role, &mut self.station)
            && !host.welcomed().any(is_online)
        {
            station.go_offline(now);
        }
    }

    /// An online guest that has become the host gets a code of its own.
    pub fn inherit_relay(&mut self, key: PublicKey) {
        if let Some(agent) = self.station.as_mut().and_then(|it| it.gate.agent.as_mut()) {
            agent.take_over(key);
            self.online = Online { shown: Shown::Asking, ..Online::default() };
        }
    }

    /// Keeps the relay's agent in step with the match, and tells what has changed.
    pub fn follow_relay(&mut self, now: Duration, config: &Config) -> Option<Event> {
        let (agent, online) = (self.station.as_mut()?.gate.agent.as_mut()?, &mut self.online);
        let host = match &mut self.role {
            Role::Host(host) => host,
            Role::Guest(guest) => {
                let address = guest.host_address().filter(|&address| is_online(address))?;
                agent.follow(address);
                let direct = agent.is_direct(address);
                (online.shown, online.code) = Default::default();
                let is_news = online.is_direct.replace(direct) != Some(direct);
                return is_news.then_some(Event::Path { direct });
            }
            Role::Replay(_) => return None,
        };
        let is_open = online.shown != Shown::Off;
        // Otherwise there is a person to ask.
        if !is_open || config.let_in || config.headless {
            for knock in host.knocks() {
                host.let_in(now, knock.id, is_open && config.let_in);
            }
        }
        host.welcomed().for_each(|address| agent.trust(address));

        let (shown, code, news) = match agent.status() {
            _ if !is_open => return None,
            Status::Hosting(code) => (Shown::On, icons(code), None),
            Status::Failed(failure) => (Shown::Failed, Vec::new(), Some(failure.to_string())),
            Status::Connecting | Status::Found { .. } => return None,
        };
        if (shown, &code) == (online.shown, &online.code) {
            return None;
        }
        (online.shown, online.code) = (shown, code.clone());
        Some(news.map_or(Event::Online { code }, |reason| Event::Offline { reason }))
    }
}

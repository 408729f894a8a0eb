//! One match: on real sockets as its host or a guest, or from a recording.

mod hosting;
mod joining;
mod online;

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

pub use joining::Approach;
use kumpu_net::Traffic;
use kumpu_sync::{Guest, Host, Peer, Replay};
pub use online::Online;

use crate::ledger::Ledger;
use crate::station::{Discovery, Station};
use crate::{Config, Error};

/// It is played from memory.
const MAX_REPLAY_BYTES: u64 = 2 << 30;

pub enum Role {
    Host(Box<Host>),
    Guest(Box<Guest>),
    Replay(Box<Replay>),
}

pub struct Session {
    pub role: Role,
    /// A replay has none.
    pub station: Option<Station>,
    /// A host has one.
    pub ledger: Option<Ledger>,
    pub online: Online,
    /// Whether the match runs this device's own game, so that a save reloads it.
    pub is_own_game: bool,
    pub host_changes: u32,
    /// Shared with a guest's shelf.
    pub seated: Rc<Cell<bool>>,
    /// Whether it keeps its own time, as a replay that nobody watches does.
    hurries: bool,
    /// The icon names that lead to a guest's host.
    hosts_code: Vec<String>,
}

impl Session {
    pub fn replay(config: &Config, path: &Path) -> Result<Self, Error> {
        let failed = |cause| Error::Replay { path: path.into(), cause };
        if !path.is_file() {
            return Err(failed("there is no such file. --record makes one.".into()));
        }
        if path.metadata().is_ok_and(|facts| facts.len() > MAX_REPLAY_BYTES) {
            return Err(failed(
                "a replay may have 2 GiB. One that is cut short still plays.".into(),
            ));
        }
        let bytes = std::fs::read(path).map_err(|error| failed(error.to_string()))?;
        let replay = Replay::open(bytes, config.scripts.clone());
        let replay = replay.map_err(|problem| failed(problem.message))?;
        Ok(Self { hurries: config.headless, ..Self::new(Role::Replay(Box::new(replay)), None) })
    }

    fn new(role: Role, station: Option<Station>) -> Self {
        Self {
            role,
            station,
            ledger: None,
            online: Online::default(),
            is_own_game: false,
            host_changes: 0,
            seated: Rc::default(),
            hurries: false,
            hosts_code: Vec::new(),
        }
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
        if let Some(station) = &mut self.station {
            let peer = self.role.peer();
            station.receive(now, |from, datagram| peer.handle(now, from, datagram));
            self.role.follow_discovery(now, station);
        }
        self.serve_saved_data();
        let peer = self.role.peer();
        peer.update(if self.hurries { peer.next_wake() } else { now });
        self.seated.set(peer.lobby().is_some());
        self.serve_saved_data();
        let peer = self.role.peer();
        match &mut self.station {
            Some(station) => station.send(now, || peer.poll_transmit()),
            None => while peer.poll_transmit().is_some() {},
        }
    }

    fn serve_saved_data(&mut self) {
        if let (Role::Host(host), Some(ledger)) = (&mut self.role, &mut self.ledger) {
            ledger.serve(host);
        }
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
        let room = self.peer().lobby().map(|lobby| &lobby.room).filter(|room| !room.is_empty());
        match (&self.role, &self.station, room) {
            (Role::Host(_), Some(station), _) => {
                station.network().code(station.address().port()).map(icons).unwrap_or_default()
            }
            (.., Some(room)) => room_icons(room),
            _ => self.hosts_code.clone(),
        }
    }
}

/// The names in a code of any kind.
pub fn icons(code: impl ToString) -> Vec<String> {
    code.to_string().split('-').map(String::from).collect()
}

/// Nothing if the server sent what is no code.
pub fn room_icons(code: &str) -> Vec<String> {
    code.parse::<kumpu_net::code::RoomCode>().map(icons).unwrap_or_default()
}

impl Role {
    fn follow_discovery(&mut self, now: Duration, station: &mut Station) {
        match (self, &mut station.discovery) {
            (Self::Host(host), Some(Discovery::Announcing(announcer))) => {
                announcer.set_advert(hosting::advert(host));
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

pub fn hosting(session: &mut Option<Session>) -> Option<&mut Host> {
    match &mut session.as_mut()?.role {
        Role::Host(host) => Some(host),
        Role::Guest(_) | Role::Replay(_) => None,
    }
}

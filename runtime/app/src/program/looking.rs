//! Looking for neighbours' games and a server's rooms, and looking up the names of machines.

use std::net::SocketAddr;

use kumpu_net::code::{OnlineCode, PORTS};
use kumpu_net::relay;
use kumpu_stage::Online;

use super::{Program, status};
use crate::browse::Browse;
use crate::place::look_up;
use crate::search::Search;
use crate::task::Task;
use crate::{Error, Event, Place};

pub struct Lookup {
    task: Task<Result<Vec<SocketAddr>, String>>,
    pub purpose: Purpose,
}

pub enum Purpose {
    Browse,
    /// This room of the server in the settings.
    Join(String),
    /// This room of a server that another has named.
    Move(String),
    JoinOnline(OnlineCode),
    GoOnline,
}

impl Lookup {
    pub fn is_for_match(&self) -> bool {
        !matches!(self.purpose, Purpose::Browse)
    }
}

impl Program {
    pub(super) fn look_around(&mut self) {
        while let Some((at, found)) =
            self.lookups.iter().enumerate().find_map(|(at, it)| Some((at, it.task.poll()?)))
        {
            let purpose = self.lookups.remove(at).purpose;
            self.take_addresses(purpose, found.map_err(Error::Address));
        }
        let now = self.now();
        if let Some(search) = &mut self.search {
            search.pump(now, &mut self.report);
        }
        if let Some(Ok(browse)) = &mut self.browse {
            browse.pump(now);
            // Without a window, the first list is all that is wanted.
            if let Some(listed) = browse.listed.take_if(|_| self.window.is_none()) {
                listed.iter().flatten().map(Event::room).for_each(&mut self.report);
                self.end(listed.map(drop).map_err(Error::Ended));
            }
        }
    }

    pub(super) fn find(&mut self) -> Result<(), Error> {
        if self.search.is_none() {
            self.search = Some(Search::start(self.now(), &self.config, &self.registry)?);
        }
        Ok(())
    }

    pub(super) fn stop_search(&mut self) {
        if let Some(search) = self.search.take() {
            self.count_traffic(search.station.traffic());
        }
    }

    /// Lists the rooms of the server in the settings.
    pub(super) fn browse(&mut self) {
        self.stop_browsing();
        self.browse =
            self.look_up_server(Purpose::Browse).err().map(|it| Err(status::trouble(&it)));
    }

    pub(super) fn browse_at(&mut self, server: Vec<SocketAddr>) -> Result<(), Error> {
        self.browse = Some(Ok(Browse::start(self.now(), &self.config, &self.registry, server)?));
        Ok(())
    }

    pub(super) fn stop_browsing(&mut self) {
        self.lookups.retain(Lookup::is_for_match);
        if let Some(Ok(browse)) = self.browse.take() {
            self.count_traffic(browse.station.traffic());
        }
    }

    pub(super) fn relay(&self) -> &str {
        self.config.relay.as_ref().unwrap_or(&self.data.settings.relay).trim()
    }

    pub(super) fn look_up_relay(&mut self, purpose: Purpose) -> Result<(), Error> {
        let relay = Some(self.relay()).filter(|it| !it.is_empty()).ok_or(Error::NoRelay)?;
        self.look_up(relay.into(), relay::PORT, purpose);
        Ok(())
    }

    pub(super) fn look_up_server(&mut self, purpose: Purpose) -> Result<(), Error> {
        let server = Some(self.data.settings.server.trim()).filter(|it| !it.is_empty());
        self.look_up(server.ok_or(Error::NoServer)?.into(), PORTS.start, purpose);
        Ok(())
    }

    pub(super) fn look_up(&mut self, text: String, usual_port: u16, purpose: Purpose) {
        let task = Task::start(&self.remote.waker, move || look_up(&text, Some(usual_port)));
        self.lookups.push(Lookup { task, purpose });
    }

    fn take_addresses(&mut self, purpose: Purpose, found: Result<Vec<SocketAddr>, Error>) {
        let result = match purpose {
            Purpose::Join(room) => found.and_then(|server| self.join(Place::Room(server, room))),
            Purpose::Move(room) => found.and_then(|server| self.dial(server, room)),
            Purpose::JoinOnline(code) => found.and_then(|relay| self.join_online(relay, code)),
            Purpose::GoOnline => self.go_online(found),
            Purpose::Browse => {
                if let Err(error) = found.and_then(|server| self.browse_at(server)) {
                    self.browse = Some(Err(status::trouble(&error)));
                }
                Ok(())
            }
        };
        result.unwrap_or_else(|error| self.fail(error));
    }

    /// Behind a window a bad relay ends nothing, and the lobby shows it.
    fn go_online(&mut self, relay: Result<Vec<SocketAddr>, Error>) -> Result<(), Error> {
        let (now, key) = (self.now(), self.data.identity.identity().public());
        let Some(session) = &mut self.session else { return Ok(()) };
        match relay.and_then(|relay| session.go_online(now, relay, key)) {
            Err(error) if self.window.is_some() => {
                session.online.shown = Online::Failed;
                (self.report)(Event::Offline { reason: error.to_string() });
                Ok(())
            }
            result => result,
        }
    }
}

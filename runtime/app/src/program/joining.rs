//! From a place to a session as its guest.

use std::net::SocketAddr;

use kumpu_net::code::{AnyCode, OnlineCode, PORTS};
use kumpu_sync::Ending;

use super::Program;
use super::looking::Purpose;
use crate::session::Approach;
use crate::{Error, Place};

/// How many times in a row servers may send a guest on. More would be a ring.
const MOVES: u8 = 4;

/// An address that the user gave. No other may send a guest on, since a neighbour's match must not
/// lead beyond the local network.
pub struct Named {
    server: Vec<SocketAddr>,
    room: String,
    moves: u8,
    /// Whether the guest is at a server that this one named.
    is_away: bool,
}

impl Program {
    pub(super) fn join(&mut self, place: Place) -> Result<(), Error> {
        self.prepare();
        match place {
            Place::Code(AnyCode::Local(code)) => {
                self.enter(Approach::by_code(self.now(), &self.config, &self.registry, code)?);
                Ok(())
            }
            Place::Code(AnyCode::Room(code)) => self.join_server(&code.to_string()),
            Place::Code(AnyCode::Online(code)) => self.look_up_relay(Purpose::JoinOnline(code)),
            Place::Addresses(addresses) => self.join(Place::Room(addresses, String::new())),
            Place::Room(server, room) => {
                self.dial(server.clone(), room.clone())?;
                self.named = Some(Named { server, room, moves: 0, is_away: false });
                Ok(())
            }
        }
    }

    /// Asks the server in the settings for `room`.
    pub(super) fn join_server(&mut self, room: &str) -> Result<(), Error> {
        self.prepare();
        self.look_up_server(Purpose::Join(room.into()))
    }

    pub(super) fn dial(&mut self, addresses: Vec<SocketAddr>, room: String) -> Result<(), Error> {
        self.free_ports();
        self.enter(Approach::by_address(
            self.now(),
            &self.config,
            &self.registry,
            addresses,
            room,
        )?);
        Ok(())
    }

    /// Goes where a server says, or back to that server if the other is dead. Returns whether the
    /// ending was such a step on the way.
    pub(super) fn move_on(&mut self, ending: &Ending) -> bool {
        let Some(named) = &mut self.named else { return false };
        named.moves = if self.told.room { 0 } else { named.moves };
        match ending {
            Ending::Moved { address, room } if named.moves < MOVES => {
                (named.moves, named.is_away) = (named.moves + 1, true);
                self.leave();
                self.look_up(address.clone(), PORTS.start, Purpose::Move(room.clone()));
            }
            // The room died with its server, which may be back or have others beside it.
            Ending::NoSuchRoom | Ending::Lost if self.told.room => self.ask_again(String::new()),
            Ending::NoAnswer | Ending::Lost if named.is_away => {
                let room = named.room.clone();
                self.ask_again(room);
            }
            _ => return false,
        }
        true
    }

    fn ask_again(&mut self, room: String) {
        let Some(named) = &mut self.named else { return };
        (named.room, named.is_away) = (room.clone(), false);
        let server = named.server.clone();
        self.leave();
        self.dial(server, room).unwrap_or_else(|error| self.fail(error));
    }

    pub(super) fn join_online(
        &mut self,
        relay: Vec<SocketAddr>,
        code: OnlineCode,
    ) -> Result<(), Error> {
        let approach = Approach::by_relay(self.now(), &self.config, &self.registry, relay, code)?;
        self.approach = Some(approach);
        Ok(())
    }

    pub(super) fn ask_relay(&mut self) {
        let now = self.now();
        match self.approach.as_mut().map(|approach| approach.ask_relay(now)) {
            Some(Ok(true)) => self.approach.take().into_iter().for_each(|it| self.enter(it)),
            Some(Err(failure)) => {
                self.leave();
                self.fail(Error::Relay(failure));
            }
            Some(Ok(false)) | None => {}
        }
    }

    fn enter(&mut self, approach: Approach) {
        let (own, downloads) = (self.game.as_deref().ok(), self.data.downloads.clone());
        let shelf = |seated| self.config.game.shelf(own, downloads, seated);
        self.begin(approach.join(self.now(), self.setup(), shelf));
    }
}

//! Hosting this device's game, and the match of a host that is gone.

use kumpu_pack::Version;
use kumpu_sync::Succession;

use super::Program;
use super::looking::Purpose;
use crate::ledger::{Ledger, Source};
use crate::session::{Role, Session};
use crate::{Error, Event};

impl Program {
    pub(super) fn host(&mut self) -> Result<(), Error> {
        let version = self.game.clone()?;
        self.prepare();
        let session =
            Session::host(self.now(), &self.config, &self.registry, version, self.setup())?;
        self.begin(session);
        self.take_office();
        match self.config.relay {
            Some(_) => self.look_up_relay(Purpose::GoOnline),
            None => Ok(()),
        }
    }

    /// Swaps a guest that has inherited the match for a host, and a host that was replaced for a guest.
    pub(super) fn follow_succession(&mut self) {
        let now = self.now();
        let Some(session) = &mut self.session else { return };
        match &mut session.role {
            Role::Guest(guest) => {
                if self.config.carry_on {
                    guest.carry_on();
                }
                if let Some(host) = guest.take_throne(now) {
                    session.crown(&self.config, host);
                    session.inherit_relay(self.data.identity.identity().public());
                    return self.take_office();
                }
                let is_stranded = guest.succession() == Succession::MayCarryOn;
                if !std::mem::replace(&mut self.told.stranded, is_stranded) && is_stranded {
                    (self.report)(Event::Stranded);
                }
            }
            Role::Host(host) => {
                let (own, downloads) = (self.game.as_deref().ok(), &self.data.downloads);
                let shelf =
                    || self.config.game.shelf(own, downloads.clone(), session.seated.clone());
                if let Some(guest) = host.step_down(now, shelf) {
                    session.depose(now, guest);
                    let ledger = session.ledger.take();
                    self.close_ledger(ledger);
                }
            }
            Role::Replay(_) => {}
        }
    }

    fn take_office(&mut self) {
        let Some(mut session) = self.session.take() else { return };
        let (version, _) = session.peer().game().expect("a host has its game from the start");
        let is_own = self.game.as_ref().is_ok_and(|own| own.hash() == version.hash());
        session.ledger = Some(self.ledger(version, is_own));
        session.is_own_game = is_own;
        session.listening().into_iter().for_each(&mut self.report);
        self.session = Some(session);
    }

    /// Anybody can give a game any name. So one from another device has data only in common with
    /// the very same files, and never any in a store that the user named.
    fn ledger(&self, version: &Version, is_own: bool) -> Ledger {
        let (name, file) = (&version.manifest().name, Source::File(self.data.saved.clone()));
        let (source, game) = match &self.store {
            _ if !is_own => (file, format!("{name} (version {})", version.hash())),
            Some(store) => (Source::Open(store.clone()), name.clone()),
            None => (file, self.config.game.filed_under(name)),
        };
        Ledger::new(source, game, self.remote.waker.clone())
    }
}

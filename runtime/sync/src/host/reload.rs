//! Switches the match to a new version, on every peer.

use std::sync::Arc;
use std::time::Duration;

use kumpu_pack::{Problem, Version};
use kumpu_sim::{Sim, TickInput};

use super::Host;
use super::chair::Chair;
use crate::local::Bot;
use crate::{Lobby, Notice};

/// Epochs whose input can still be read.
const EPOCHS: usize = 16;

impl Host {
    /// After an error the match goes on under the old version, and every peer is shown why.
    pub fn reload(&mut self, version: Arc<Version>) -> Result<(), Problem> {
        if version.hash() == self.sim.version().hash() {
            self.show_problem(None);
            return Ok(());
        }
        // In the trial every player goes on with the input that they last gave.
        let trial = self.next_tick.map(|_| TickInput::default());
        self.switch(self.sim.reload(&version, trial.as_ref()))
    }

    /// Begins the match again under a version that could not take it over as it stands.
    pub fn restart_under(&mut self, now: Duration, version: Arc<Version>) -> Result<(), Problem> {
        if self.next_tick.is_none() {
            return self.reload(version);
        }
        let seed = self.device.seed("match", u64::from(self.epoch) + 1);
        self.switch(self.sim.restart_under(&version, seed))?;
        // No screen should see the empty match that lies between the two.
        self.tick(now);
        Ok(())
    }

    fn switch(&mut self, sim: Result<Sim, Problem>) -> Result<(), Problem> {
        let loaded = sim.and_then(|sim| {
            let (version, schema) = (sim.version(), sim.schema());
            let bots = self
                .locals
                .iter()
                .map(|local| local.load_bot(version, schema, &self.device.options));
            let bots = bots.collect::<Result<Vec<_>, _>>()?;
            if bots.iter().all(Option::is_none) {
                Bot::load(version, schema, &self.device.options, None)?;
            }
            Ok((sim, bots))
        });
        let (sim, bots) = loaded.inspect_err(|problem| self.show_problem(Some(problem.clone())))?;

        self.notices.output(self.sim.take_output());
        self.sim = sim;
        self.locals.iter_mut().zip(bots).for_each(|(local, bot)| local.seat_bot(bot));
        self.seats.iter_mut().for_each(Chair::retell);
        self.epoch = self.epoch.wrapping_add(1);
        self.schemas.truncate(EPOCHS - 1);
        self.schemas.push_front((self.epoch, self.sim.schema().clone()));
        self.share.outdate();
        self.releases.clear();
        let told = self.remotes.iter().filter(|(_, remote)| remote.version.is_some());
        told.map(|(&id, _)| id)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.send_release(id));
        let (tick, version) = (self.sim.state().borrow().tick, self.sim.version().hash());
        self.notices.push(Notice::Reloaded { tick, version });
        let fresh = Lobby::of(self.sim.version().manifest());
        self.change_lobby(|lobby| {
            let (room, locked, started) = (lobby.room.clone(), lobby.locked, lobby.started);
            *lobby = Lobby { room, locked, started, ..fresh };
        });
        Ok(())
    }
}

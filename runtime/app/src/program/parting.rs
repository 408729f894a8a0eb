//! Matches that were left, while they say goodbye and write what they have to save.

use std::time::Duration;

use super::Program;
use crate::ledger::Ledger;
use crate::session::Session;

/// The longest that a goodbye may hold up the end of the program.
const GOODBYE: Duration = Duration::from_secs(2);
/// The same while the rules wait for the store. A host gives up sooner than this by itself.
const SAVING: Duration = Duration::from_secs(6);

pub struct Parting {
    session: Session,
    since: Duration,
}

impl Parting {
    fn deadline(&self) -> Duration {
        let is_saving = self.session.ledger.as_ref().is_some_and(Ledger::was_used);
        self.since + if is_saving { SAVING } else { GOODBYE }
    }

    pub fn next_wake(&self) -> Duration {
        self.session.next_wake().min(self.deadline())
    }
}

impl Program {
    /// Backs out of a match, or of the way to one.
    pub(super) fn leave(&mut self) {
        let now = self.now();
        self.told = Default::default();
        self.lookups.retain(|lookup| !lookup.is_for_match());
        if let Some(mut approach) = self.approach.take() {
            approach.station.go_offline(now);
            self.count_traffic(approach.station.traffic());
        }
        if let Some(mut session) = self.session.take() {
            session.leave(now);
            session.pump(now);
            self.parting.push(Parting { session, since: now });
        }
    }

    pub(super) fn part(&mut self) {
        let now = self.now();
        for mut parting in std::mem::take(&mut self.parting) {
            parting.session.pump(now);
            self.take_last_words(&mut parting.session);
            if now < parting.deadline() && !parting.session.has_said_goodbye() {
                self.parting.push(parting);
                continue;
            }
            let stats = parting.session.peer().stats();
            self.summary.ticks += stats.ticks;
            self.summary.snapshots += stats.snapshots;
            self.hang_up(&mut parting.session);
            self.close_ledger(parting.session.ledger);
        }
    }

    /// The next match may need the port of the last.
    pub(super) fn free_ports(&mut self) {
        let mut parting = std::mem::take(&mut self.parting);
        parting.iter_mut().for_each(|parting| self.hang_up(&mut parting.session));
        self.parting = parting;
    }

    pub(super) fn close_ledger(&mut self, ledger: Option<Ledger>) {
        match ledger.map_or(Ok(()), Ledger::close) {
            Err(error) if self.result.is_some() => self.end(Err(error)),
            Err(error) => self.fail(error),
            Ok(()) => {}
        }
    }

    fn hang_up(&mut self, session: &mut Session) {
        if let Some(mut station) = session.station.take() {
            station.go_offline(self.now());
            self.count_traffic(station.traffic());
        }
    }
}

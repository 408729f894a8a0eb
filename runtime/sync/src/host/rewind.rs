//! Takes the live match back for everyone, so that an author can try the same moment again.

use std::collections::VecDeque;
use std::time::Duration;

use kumpu_pack::Problem;
use kumpu_sim::{Checkpoint, State};

use super::Host;

/// Seconds of the match that can be undone, and between two checkpoints.
const REACH: f64 = 30.0;
const SPACING: f64 = 0.5;
/// Entities in all checkpoints together. A larger match has them further apart.
const MAX_ENTITIES: f64 = 100_000.0;

/// Checkpoints with their `game.time`, oldest first.
#[derive(Default)]
pub struct History(VecDeque<(f64, Checkpoint)>);

impl History {
    pub fn oldest(&self) -> Option<f64> {
        self.0.front().map(|(time, _)| *time)
    }

    pub fn note(&mut self, state: &State, checkpoint: impl FnOnce() -> Checkpoint) {
        let spacing = SPACING.max(REACH * state.entities.len() as f64 / MAX_ENTITIES);
        if self.0.back().is_none_or(|(time, _)| state.time >= time + spacing - 1e-6) {
            while self.0.get(1).is_some_and(|(time, _)| *time <= state.time - REACH) {
                self.0.pop_front();
            }
            self.0.push_back((state.time, checkpoint()));
        }
    }
}

impl Host {
    /// Keeps what [`Host::rewind`] needs, from now on.
    pub fn keep_history(&mut self) {
        self.history.get_or_insert_default();
    }

    /// How far back the match can go.
    pub fn rewindable(&self) -> Duration {
        let oldest = self.history.as_ref().and_then(History::oldest);
        let reach = oldest.map_or(0.0, |time| self.sim.state().borrow().time - time);
        Duration::from_secs_f64(reach.clamp(0.0, REACH))
    }

    /// Goes back at least `by`, or as far as it can, and on under the version that runs now. Those
    /// who have joined or left since do so again. After an error the match goes on as it was.
    pub fn rewind(&mut self, now: Duration, by: Duration) -> Result<(), Problem> {
        let wanted = self.sim.state().borrow().time - by.as_secs_f64() + 1e-6;
        let Some(History(history)) = self.history.as_mut().filter(|history| !history.0.is_empty())
        else {
            return Ok(());
        };
        let at = history.partition_point(|(time, _)| *time <= wanted).saturating_sub(1);
        self.sim.rewind(history[at].1.clone())?;
        history.truncate(at + 1);
        self.seats.meet_again(self.sim.state().borrow().players.iter().map(|player| player.who.id));
        self.tick(now);
        Ok(())
    }
}

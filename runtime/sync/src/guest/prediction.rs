//! Runs `control` and the physics ahead of the host, and again from each snapshot.

use std::collections::VecDeque;

use kumpu_sim::{Entity, EntityId, Event, Input, Latch, PREDICTED_IDS, Sim, State, Tick};
use rustc_hash::FxHashSet;

use crate::blend::Before;
use crate::local::Local;
use crate::wire::Entry;

/// Entries that wait for the host. Past this, those without a pulse are forgotten, oldest first.
const MAX_PENDING: usize = 256;

#[derive(Default)]
pub struct Prediction {
    /// The last tick that has been predicted.
    pub tick: Tick,
    pub seats: Vec<Pending>,
    /// The host's entities that are predicted here.
    ids: FxHashSet<EntityId>,
    pub before: Before,
}

/// One seat's inputs, from the last that the host has taken on.
#[derive(Default)]
pub struct Pending {
    pub entries: VecDeque<Entry>,
    /// What the seat held as of the last entry that the host took, and as of the newest.
    confirmed: Input,
    newest: Input,
    last_id: u64,
    /// Stands in for the host's, and has had the entries up to `latched`.
    latch: Latch,
    latched: u64,
}

impl Pending {
    fn record(&mut self, tick: Tick, input: Input) {
        if input.pulses.is_empty() && input.held == self.newest.held {
            return;
        }
        if self.entries.len() >= MAX_PENDING {
            let plain = self.entries.iter().position(|entry| entry.input.pulses.is_empty());
            plain.and_then(|at| self.entries.remove(at));
        }
        self.last_id += 1;
        self.newest.held.clone_from(&input.held);
        self.entries.push_back(Entry { id: self.last_id, tick, input });
    }

    pub fn confirm(&mut self, taken: u64) {
        while let Some(entry) = self.entries.pop_front_if(|entry| entry.id <= taken) {
            self.confirmed.held = entry.input.held;
        }
    }
}

impl Prediction {
    pub fn new(seats: usize) -> Self {
        Self { seats: (0..seats).map(|_| Pending::default()).collect(), ..Self::default() }
    }

    pub fn includes(&self, entity: &Entity) -> bool {
        entity.id.0 > PREDICTED_IDS || self.ids.contains(&entity.id)
    }

    /// Predicts the next tick for the first time, and returns its events.
    pub fn advance(&mut self, sim: &mut Sim, locals: &mut [Local]) -> Vec<Event> {
        self.tick.0 += 1;
        self.record(locals);
        self.run(sim, self.tick, locals, false);
        sim.take_events()
    }

    /// Takes the seats' input for the last predicted tick.
    pub fn record(&mut self, locals: &mut [Local]) {
        for (pending, local) in
            self.seats.iter_mut().zip(locals.iter_mut()).filter(|(_, local)| local.player.is_some())
        {
            pending.record(self.tick, local.take_input());
        }
    }

    /// Starts again from the host's `state`, with the inputs that it has not taken yet.
    pub fn replay(
        &mut self,
        sim: &mut Sim,
        state: State,
        ids: FxHashSet<EntityId>,
        locals: &[Local],
    ) {
        let from = state.beat();
        self.ids = ids;
        sim.roll_back(state, |entity| self.ids.contains(&entity.id));
        for pending in &mut self.seats {
            (pending.latch, pending.latched) = (Latch::default(), 0);
            pending.latch.put(&pending.confirmed);
        }
        self.tick = self.tick.max(from);
        self.before.note(std::iter::empty());
        (from.0 + 1..=self.tick.0).for_each(|tick| self.run(sim, Tick(tick), locals, true));
        sim.take_events();
    }

    fn run(&mut self, sim: &mut Sim, tick: Tick, locals: &[Local], again: bool) {
        let mut inputs = Vec::new();
        for (pending, player) in self
            .seats
            .iter_mut()
            .zip(locals)
            .filter_map(|(pending, local)| Some((pending, local.player?)))
        {
            // An entry from before the clock was set back is due no later than now.
            let is_due = |entry: &&Entry| entry.tick <= tick || tick == self.tick;
            let from = pending.entries.partition_point(|entry| entry.id <= pending.latched);
            for entry in pending.entries.range(from..).take_while(is_due) {
                pending.latch.put(&entry.input);
                pending.latched = entry.id;
            }
            inputs.push((player, pending.latch.take(&sim.schema().input, false)));
        }
        if tick == self.tick {
            let (state, mut before) = (sim.state().borrow(), std::mem::take(&mut self.before));
            before.note(state.entities.iter().filter(|entity| self.includes(entity)));
            self.before = before;
        }
        sim.predict(inputs, again);
    }
}

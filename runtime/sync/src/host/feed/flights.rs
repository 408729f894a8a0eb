//! The datagrams that a guest has yet to acknowledge, and what was in each.

use std::collections::VecDeque;
use std::time::Duration;

use kumpu_sim::Tick;

use super::budget::Budget;
use super::knowledge::Knowledge;
use super::known::Own;
use crate::prefetch::prefetch;
use crate::wire::Key;

/// Datagrams that are remembered until they are acknowledged.
const MAX_IN_FLIGHT: usize = 512;
/// About as many runs as one acknowledgement settles.
const RUNS_AHEAD: usize = 8;

#[derive(Default)]
pub struct Flights {
    flights: VecDeque<Flight>,
    /// The runs of one flight after another.
    runs: VecDeque<Run>,
}

struct Flight {
    sequence: u16,
    /// Whether it has arrived or is given up.
    is_over: bool,
    runs: usize,
    sent_at: Duration,
    tick: Tick,
}

/// Objects that stood next to each other among the known. Any that has come between them since is
/// newer than the flight, and takes no notice of it.
pub struct Run {
    pub first: Key,
    pub last: Key,
    /// Where the first stood then.
    pub at: usize,
    pub own: Own,
}

/// The newest datagram that a guest had, with a bit for it and each of the 63 before it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Ack {
    pub newest: u16,
    pub received: u64,
}

impl Flights {
    /// Empties `runs`.
    pub fn add(&mut self, now: Duration, sequence: u16, tick: Tick, runs: &mut Vec<Run>) {
        if self.flights.len() >= MAX_IN_FLIGHT {
            self.flights[0].is_over = true;
            self.forget();
        }
        let flight = Flight { sequence, is_over: false, runs: runs.len(), sent_at: now, tick };
        self.flights.push_back(flight);
        self.runs.extend(runs.drain(..));
    }

    /// For a datagram that was not sent after all.
    pub fn take_back(&mut self) {
        let runs = self.flights.pop_back().map_or(0, |flight| flight.runs);
        self.runs.truncate(self.runs.len() - runs);
    }

    pub fn land(&mut self, at: Duration, ack: Ack, knowledge: &mut Knowledge, budget: &mut Budget) {
        let mut end = 0;
        for flight in &mut self.flights {
            end += flight.runs;
            match ack.newest.wrapping_sub(flight.sequence) {
                _ if flight.is_over => continue,
                age @ ..64 if ack.received >> age & 1 == 1 => {
                    budget.arrived(at, at.saturating_sub(flight.sent_at));
                    for run in self.runs.range(end - flight.runs..end) {
                        run.own.as_deref().inspect(|sample| sample.prefetch());
                        let aboard = knowledge.between(run.first, run.last, run.at);
                        aboard.for_each(|known| known.acknowledge(flight.tick, &run.own));
                    }
                }
                64..0x8000 => budget.lost(),
                _ => continue,
            }
            flight.is_over = true;
        }
        self.forget();
    }

    fn forget(&mut self) {
        while let Some(flight) = self.flights.pop_front_if(|flight| flight.is_over) {
            self.runs.drain(..flight.runs);
        }
    }

    pub fn prefetch(&self) {
        prefetch(self.flights.as_slices().0);
        self.runs.iter().take(RUNS_AHEAD).for_each(prefetch);
    }

    pub fn prefetch_samples(&self, knowledge: &Knowledge) {
        for run in self.runs.iter().take(RUNS_AHEAD) {
            let Some(sample) = run.own.as_deref() else { continue };
            prefetch(sample);
            knowledge.objects.get(run.at).inspect(|known| known.prefetch());
        }
    }
}

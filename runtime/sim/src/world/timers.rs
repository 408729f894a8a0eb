//! `game:after`. A timer names its handler, so it is plain data and outlives a reload.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Value, limits};

/// Sums of ticks fall a rounding error short of a round number of seconds.
const EARLY: f64 = 1e-6;

#[derive(Clone, Default)]
pub(crate) struct Timers {
    /// By the bits of the time that they are due, which sort as the times do, and then by id.
    waiting: BTreeMap<(u64, u64), (Arc<str>, Vec<Value>)>,
    due: BTreeMap<u64, u64>,
    pub last_id: u64,
    weight: usize,
}

impl Timers {
    pub fn add(&mut self, due: f64, handler: Arc<str>, args: Vec<Value>) -> Result<u64, String> {
        let weight = self.weight + args.iter().map(Value::weight).sum::<usize>();
        if self.due.len() >= limits::TIMERS || weight > limits::WAITING_BYTES {
            return Err(format!(
                "game:after: over the limit of {} timers or 16 MiB of arguments",
                limits::TIMERS
            ));
        }
        self.last_id += 1;
        self.weight = weight;
        self.due.insert(self.last_id, due.to_bits());
        self.waiting.insert((due.to_bits(), self.last_id), (handler, args));
        Ok(self.last_id)
    }

    pub fn cancel(&mut self, id: u64) -> Option<(Arc<str>, Vec<Value>)> {
        let timer = self.waiting.remove(&(self.due.remove(&id)?, id))?;
        self.weight -= timer.1.iter().map(Value::weight).sum::<usize>();
        Some(timer)
    }

    /// The id, time, handler and arguments of each.
    pub fn iter(&self) -> impl Iterator<Item = (u64, f64, &Arc<str>, &[Value])> {
        let timers = self.waiting.iter();
        timers.map(|(&(due, id), (handler, args))| (id, f64::from_bits(due), handler, &args[..]))
    }

    pub fn due_by(&self, time: f64) -> Vec<u64> {
        self.waiting
            .range(..=((time + EARLY).to_bits(), u64::MAX))
            .map(|((_, id), _)| *id)
            .collect()
    }

    pub fn clear(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::default() };
    }
}

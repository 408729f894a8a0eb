//! A player's input, on its way from a view or a bot to the tick that takes it.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::schema::Range;
use crate::{Type, Value};

/// Pulses that may wait for a tick. A player who sends more loses the newest.
const MAX_WAITING: usize = 1_024;

/// The fields that differ from their defaults. They go by name, so that they outlive a reload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub held: Vec<(Arc<str>, Value)>,
    pub pulses: Vec<(Arc<str>, Value)>,
}

impl Input {
    /// Checks a loose table against `rules.input`.
    pub fn from_table(ty: &Type, table: &Value) -> Result<Self, String> {
        let mut input = Self::default();
        if *table == Value::Nil {
            return Ok(input);
        }
        let record = ty.conform(table, Range::Clamp).map_err(|bad| bad.describe("input"))?;
        for (field, value) in ty.fields().iter().zip(record.items()) {
            if *value != field.ty.default {
                let list = if field.ty.pulse { &mut input.pulses } else { &mut input.held };
                list.push((field.name.clone(), field.ty.loosen(value)));
            }
        }
        Ok(input)
    }

    /// Takes over what `newer` holds, and keeps the pulses that it does not repeat.
    pub fn merge(&mut self, newer: Input) {
        self.held = newer.held;
        self.pulses.retain(|(name, _)| newer.pulses.iter().all(|(other, _)| other != name));
        self.pulses.extend(newer.pulses);
    }
}

/// Holds inputs between their arrival and a tick. Each pulse goes to exactly one tick.
#[derive(Clone, Debug, Default)]
pub struct Latch {
    held: Vec<(Arc<str>, Value)>,
    pulses: VecDeque<(Arc<str>, Value)>,
}

impl Latch {
    pub fn put(&mut self, input: &Input) {
        self.held.clone_from(&input.held);
        let room = MAX_WAITING.saturating_sub(self.pulses.len());
        self.pulses.extend(input.pulses.iter().take(room).cloned());
    }

    /// `player.input` for one tick. What does not fit its declaration is left out, and so is what
    /// is held while the player is `silent`.
    pub fn take(&mut self, ty: &Type, silent: bool) -> Value {
        let held = if silent { &[][..] } else { &self.held };
        if held.is_empty() && self.pulses.is_empty() {
            return ty.default.clone();
        }
        let mut given: Vec<Option<Value>> = vec![None; ty.fields().len()];
        let mut offer = |(name, value): &(Arc<str>, Value)| {
            let Some(at) = ty.field(name) else { return true };
            let free = given[at].is_none();
            if free {
                given[at] = ty.fields()[at].ty.conform(value, Range::Clamp).ok();
            }
            free
        };
        self.pulses.retain(|pulse| !offer(pulse));
        let is_held = |name: &str| ty.field(name).is_some_and(|at| !ty.fields()[at].ty.pulse);
        for field in held.iter().filter(|(name, _)| is_held(name)) {
            offer(field);
        }
        let values = given.into_iter().zip(ty.default.items());
        Value::Record(Arc::new(
            values.map(|(given, default)| given.unwrap_or_else(|| default.clone())).collect(),
        ))
    }
}

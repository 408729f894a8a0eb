//! Random input that keeps to the game's declarations, sent as often as a real guest sends it.

use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use kumpu_sim::{Input, Kind, Schema, Tick, Type, Value, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::wire::{Entry, Report};

/// Seconds for which an input is held.
const HOLD: std::ops::Range<f64> = 0.25..1.0;
/// Entries that wait for the host. A spectator's are never taken.
const MAX_PENDING: usize = 8;

pub struct Pilot {
    random: Pcg32,
    game: Option<(Arc<Schema>, f64)>,
    /// The newest snapshot, and when it came.
    newest: Option<(Tick, Duration)>,
    pending: VecDeque<Entry>,
    last_id: u64,
    change_at: Duration,
    repeat_at: Duration,
}

impl Pilot {
    pub fn new(seed: [u8; 32]) -> Self {
        let (game, newest, pending, last_id, change_at, repeat_at) = Default::default();
        let random = Pcg32::from_seed(std::array::from_fn(|at| seed[at]));
        Self { random, game, newest, pending, last_id, change_at, repeat_at }
    }

    pub fn switch(&mut self, schema: Arc<Schema>, tick_rate: u32) {
        self.game = Some((schema, tick_rate.into()));
    }

    pub fn hear(&mut self, now: Duration, tick: Tick, taken: u64) {
        self.newest = self.newest.max(Some((tick, now)));
        self.pending.retain(|entry| entry.id > taken);
    }

    pub fn ticks(&self, time: Duration) -> f64 {
        self.game.as_ref().map_or(0.0, |(_, rate)| time.as_secs_f64() * rate)
    }

    /// Says whether a report is due. One is every tick, until the host has taken the input.
    pub fn update(&mut self, now: Duration, rtt: Duration) -> bool {
        let Some(((schema, rate), (tick, came_at))) = self.game.as_ref().zip(self.newest) else {
            return false;
        };
        if now >= self.change_at && self.pending.len() < MAX_PENDING {
            self.change_at = now + Duration::from_secs_f64(self.random.random_range(HOLD));
            let mut input = Input::default();
            for field in schema.input.fields() {
                let list = if field.ty.pulse { &mut input.pulses } else { &mut input.held };
                list.extend(invent(&field.ty, &mut self.random).map(|it| (field.name.clone(), it)));
            }
            self.last_id += 1;
            let tick = Tick(tick.0 + self.ticks(now.saturating_sub(came_at) + rtt) as u64 + 1);
            self.pending.push_back(Entry { id: self.last_id, tick, input });
            self.repeat_at = now;
        }
        let is_due = !self.pending.is_empty() && now >= self.repeat_at;
        if is_due {
            self.repeat_at = now + Duration::from_secs_f64(rate.recip());
        }
        is_due
    }

    pub fn write(&self, report: &Report) -> Vec<Vec<u8>> {
        let write = |(schema, _): &(Arc<Schema>, _)| {
            report.write(&schema.input, [self.pending.iter()].into_iter())
        };
        self.game.as_ref().map(write).unwrap_or_default()
    }

    pub fn next_wake(&self) -> Option<Duration> {
        self.game.as_ref().and(self.newest)?;
        Some(if self.pending.is_empty() { self.change_at } else { self.repeat_at })
    }
}

/// Nothing for a kind of value that no control gives.
fn invent(ty: &Type, random: &mut Pcg32) -> Option<Value> {
    let most = ty.max.unwrap_or(ty.min.unwrap_or(0.0).max(0.0) + 1.0);
    Some(match &ty.kind {
        Kind::Boolean => Value::Boolean(random.random()),
        Kind::Number => {
            let (least, share) = (ty.min.unwrap_or(-most.abs()), random.random::<f64>());
            Value::Number(least * (1.0 - share) + most * share)
        }
        Kind::Vector => {
            let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
            Value::Vector(Vec3::new(cos, 0.0, sin) * (most as f32).min(kumpu_sim::limits::EXTENT))
        }
        Kind::Enum(choices) => Value::Text(choices[random.random_range(..choices.len())].clone()),
        _ => return None,
    })
}

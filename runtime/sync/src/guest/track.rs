//! The samples that a guest has of one object, and what lies between them.

use std::collections::VecDeque;

use kumpu_sim::{Motion, Tick};

use crate::blend::blend;
use crate::wire::{Epoch, Flags, Sample};

/// Samples that are kept beyond what baselines need, for interpolation and late datagrams.
const KEPT: usize = 24;
/// A host that never moves its baseline cannot make a track longer than this.
const MAX_SAMPLES: usize = 1_024;
/// Seconds that a body glides on through a gap.
const MAX_GLIDE: f64 = 0.1;

#[derive(Default)]
pub struct Track {
    /// By tick.
    samples: VecDeque<Point>,
    /// When the object was last said to be gone. Samples up to then no longer count.
    pub gone_at: Option<Tick>,
}

pub struct Point {
    pub tick: Tick,
    pub epoch: Epoch,
    pub sample: Sample,
    motion: Motion,
}

/// The moment to show.
#[derive(Clone, Copy)]
pub struct Moment {
    pub tick: f64,
    pub tick_rate: f64,
    /// Ticks between snapshots.
    pub interval: f64,
}

impl Track {
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    pub fn sample_at(&self, tick: Tick) -> Option<&Sample> {
        self.samples.iter().rev().find(|point| point.tick == tick).map(|point| &point.sample)
    }

    /// The newest that was sent under this epoch's declarations.
    pub fn newest_of(&self, epoch: Epoch) -> Option<&Point> {
        self.samples.iter().rev().find(|point| point.epoch == epoch)
    }

    pub fn flags(&self) -> Flags {
        self.samples.back().map(|point| point.sample.flags).unwrap_or_default()
    }

    pub fn add(&mut self, tick: Tick, epoch: Epoch, sample: Sample, baseline: Option<Tick>) {
        let at = self.samples.iter().rposition(|point| point.tick <= tick).map_or(0, |at| at + 1);
        if self.gone_at >= Some(tick) || (at > 0 && self.samples[at - 1].tick == tick) {
            return;
        }
        self.samples.insert(at, Point { tick, epoch, motion: sample.placement.motion(), sample });
        // The host's baseline only moves on, so it has no use for anything older.
        while self.samples.len() > MAX_SAMPLES
            || (self.samples.len() > KEPT && Some(self.samples[0].tick) < baseline)
        {
            self.samples.pop_front();
        }
    }

    pub fn remove(&mut self, tick: Tick) {
        self.gone_at = self.gone_at.max(Some(tick));
        self.samples.retain(|point| point.tick > tick);
    }

    /// As the host last sent it.
    pub fn newest(&self, tick_rate: f64) -> Motion {
        self.samples
            .len()
            .checked_sub(1)
            .map(|last| self.motion_of(last, tick_rate))
            .unwrap_or_default()
    }

    /// A coarse sample gets its velocity from the one before it.
    fn motion_of(&self, at: usize, tick_rate: f64) -> Motion {
        let point = &self.samples[at];
        let before = at.checked_sub(1).map(|at| &self.samples[at]);
        match before.filter(|before| {
            before.leads_to(point) && !point.sample.flags.has(Flags::EXACT | Flags::RESTING)
        }) {
            Some(before) => {
                let per_second = (tick_rate / (point.tick.0 - before.tick.0) as f64) as f32;
                let turn = point.motion.rotation * before.motion.rotation.inverse();
                let turn = if point.motion.rotation == before.motion.rotation {
                    Default::default()
                } else {
                    (turn * turn.w.signum()).to_scaled_axis()
                };
                let velocity = (point.motion.position - before.motion.position) * per_second;
                Motion { velocity, angular_velocity: turn * per_second, ..point.motion }
            }
            None => point.motion,
        }
    }

    /// Its motion and its flags at a moment between samples, or a little past the last.
    pub fn at(&self, moment: Moment) -> (Motion, Flags) {
        let Some(from) = self.samples.iter().rposition(|point| point.tick.0 as f64 <= moment.tick)
        else {
            return self
                .samples
                .front()
                .map(|first| (first.motion, first.sample.flags))
                .unwrap_or_default();
        };
        let point = &self.samples[from];
        let resting = point.sample.flags.has(Flags::RESTING);
        let motion = match self.samples.get(from + 1) {
            Some(next) if point.leads_to(next) => {
                // A body at rest is not sent, so it set off only just before its next sample.
                let (start, end) = (point.tick.0 as f64, next.tick.0 as f64);
                let start = if resting { start.max(end - moment.interval) } else { start };
                let share = ((moment.tick - start) / (end - start)).max(0.0);
                blend(&point.motion, &self.motion_of(from + 1, moment.tick_rate), share as f32)
            }
            None if !resting => {
                let mut motion = self.motion_of(from, moment.tick_rate);
                motion.position += motion.velocity
                    * ((moment.tick - point.tick.0 as f64) / moment.tick_rate).min(MAX_GLIDE)
                        as f32;
                motion
            }
            _ => point.motion,
        };
        (motion, point.sample.flags)
    }
}

impl Point {
    /// Whether the object travelled from here to there, with no teleport.
    fn leads_to(&self, next: &Point) -> bool {
        self.sample.flags.jumps() == next.sample.flags.jumps()
    }
}

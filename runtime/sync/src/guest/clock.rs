//! The two times that a guest lives in, both counted in the host's ticks: ahead of the host for
//! what it predicts, and behind it for what it interpolates.

use std::time::Duration;

use kumpu_pack::Manifest;
use kumpu_sim::Tick;

use crate::wire::Stamp;

/// Ticks that an input aims to be early by, so that the next report can stand in for a lost one.
const MARGIN: f64 = 1.25;
/// Snapshots that interpolation stays behind by, so that one may be lost.
const BUFFER: f64 = 2.0;
/// How much faster or slower than real time a clock may run to mend itself.
const SLEW: f64 = 0.08;
/// Seconds of error past which a clock jumps.
const JUMP: f64 = 0.35;

pub struct Clock {
    rate: f64,
    /// Ticks between snapshots.
    pub interval: f64,
    /// The host's tick when a report gets there, less our time when it left.
    outward: Option<Estimate>,
    /// A snapshot's tick, less our time when it came.
    inward: Estimate,
    /// What is added to our time to get each of the two.
    ahead: f64,
    behind: f64,
    adjusted_at: f64,
}

#[derive(Clone, Copy)]
struct Estimate {
    mean: f64,
    spread: f64,
    /// Samples in a row that lie far off. One is a hiccup, and several mean that a peer has slept.
    outliers: u32,
}

impl Estimate {
    fn new(mean: f64) -> Self {
        Self { mean, spread: 0.25, outliers: 0 }
    }

    fn add(&mut self, sample: f64, far: f64) {
        let error = sample - self.mean;
        self.outliers = if error.abs() > far { self.outliers + 1 } else { 0 };
        match self.outliers {
            0 => {
                self.mean += error / 10.0;
                self.spread += (error.abs() - self.spread) / 10.0;
            }
            1..5 => {}
            _ => *self = Self::new(sample),
        }
    }
}

impl Clock {
    /// Starts from the first snapshot.
    pub fn new(manifest: &Manifest, now: Duration, tick: Tick, rtt: Duration) -> Self {
        let rate = f64::from(manifest.tick_rate);
        let (interval, now) =
            ((rate / f64::from(manifest.send_rate)).max(1.0), now.as_secs_f64() * rate);
        let inward = Estimate::new(tick.0 as f64 - now);
        let (ahead, behind) = (
            inward.mean + rtt.as_secs_f64() * rate + MARGIN + 0.5,
            inward.mean - BUFFER * interval,
        );
        Self { rate, interval, outward: None, inward, ahead, behind, adjusted_at: now }
    }

    pub fn suits(&self, manifest: &Manifest) -> bool {
        let rate = f64::from(manifest.tick_rate);
        self.rate == rate && self.interval == (rate / f64::from(manifest.send_rate)).max(1.0)
    }

    fn ticks(&self, now: Duration) -> f64 {
        now.as_secs_f64() * self.rate
    }

    pub fn stamp(&self, now: Duration) -> Stamp {
        Stamp::of(self.ticks(now))
    }

    pub fn snapshot_came(&mut self, now: Duration, tick: Tick, lag: Option<Stamp>) {
        let (sample, far) = (tick.0 as f64 - self.ticks(now), JUMP * self.rate);
        self.inward.add(sample, far);
        if let Some(lag) = lag.map(|lag| lag.near(sample)) {
            self.outward.get_or_insert(Estimate::new(lag)).add(lag, far);
        }
    }

    /// Moves both clocks toward where the link says that they should be.
    pub fn adjust(&mut self, now: Duration) {
        let now = self.ticks(now).max(self.adjusted_at);
        let (most, far) =
            ((now - std::mem::replace(&mut self.adjusted_at, now)) * SLEW, JUMP * self.rate);
        let approach = |offset: &mut f64, target: f64| {
            let error = target - *offset;
            *offset += if error.abs() > far { error } else { error.clamp(-most, most) };
        };
        if let Some(outward) = self.outward {
            approach(&mut self.ahead, outward.mean + 2.0 * outward.spread + MARGIN);
        }
        approach(
            &mut self.behind,
            self.inward.mean - 2.0 * self.inward.spread - BUFFER * self.interval,
        );
    }

    pub fn ahead(&self, now: Duration) -> f64 {
        self.ticks(now) + self.ahead
    }

    pub fn behind(&self, now: Duration) -> f64 {
        self.ticks(now) + self.behind
    }

    /// When the clock that is ahead reaches `tick`.
    pub fn when(&self, tick: Tick) -> Duration {
        // A little late, so that rounding never wakes us just short of it.
        Duration::from_secs_f64(((tick.0 as f64 - self.ahead) / self.rate).max(0.0))
            + Duration::from_micros(50)
    }

    pub fn rate(&self) -> f64 {
        self.rate
    }
}

//! How long ticks take, in memory that does not grow with the match.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::Percentiles;

/// Each bucket is this much wider than the one before, so a percentile is right to 1%.
const GROWTH: f64 = 1.01;

#[derive(Default)]
pub struct TickTimes {
    counts: BTreeMap<i32, u64>,
    /// Work between ticks, such as reading datagrams. It is charged to the next tick.
    pending: Duration,
}

impl TickTimes {
    pub fn add(&mut self, work: Duration, ticks: u64) {
        self.pending += work;
        if ticks > 0 {
            let milliseconds = std::mem::take(&mut self.pending).as_secs_f64() * 1e3 / ticks as f64;
            let bucket = milliseconds.max(1e-6).log(GROWTH).round() as i32;
            *self.counts.entry(bucket).or_default() += ticks;
        }
    }

    pub fn percentiles(&self) -> Percentiles {
        Percentiles { p50: self.percentile(50), p99: self.percentile(99) }
    }

    fn percentile(&self, percent: u64) -> f64 {
        let rank = (self.counts.values().sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        let found = self.counts.iter().find(|&(_, count)| {
            seen += count;
            seen >= rank
        });
        found.map_or(0.0, |(&bucket, _)| (GROWTH.powi(bucket) * 1e4).round() / 1e4)
    }
}

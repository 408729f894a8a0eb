//! A token bucket, for every limit on a rate.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Bucket {
    pub per_second: f64,
    burst: f64,
    tokens: f64,
    filled_at: Duration,
}

impl Bucket {
    /// It starts full.
    pub fn new(per_second: f64, burst: f64) -> Self {
        Self { per_second, burst, tokens: burst, filled_at: Duration::ZERO }
    }

    pub fn level(&mut self, now: Duration) -> f64 {
        let elapsed = now.saturating_sub(self.filled_at);
        self.filled_at += elapsed;
        self.tokens = self.burst.min(self.tokens + elapsed.as_secs_f64() * self.per_second);
        self.tokens
    }

    pub fn take(&mut self, now: Duration, tokens: f64) -> bool {
        let has_enough = self.level(now) >= tokens;
        if has_enough {
            self.tokens -= tokens;
        }
        has_enough
    }

    /// What exceeds the burst is gone at the next look.
    pub fn give(&mut self, tokens: f64) {
        self.tokens += tokens;
    }

    /// From 0 when empty to 1 when full.
    pub fn share(&mut self, now: Duration) -> f64 {
        self.level(now) / self.burst
    }

    /// A time by which `tokens` can be taken. A wait is rounded up to a timer's resolution.
    pub fn ready_at(&self, tokens: f64) -> Duration {
        let seconds = (tokens - self.tokens).max(0.0) / self.per_second;
        self.filled_at + Duration::from_millis((seconds * 1000.0).ceil() as u64)
    }
}

//! The round trip, measured by echoing each other's clocks.

use std::time::Duration;

use crate::lanes::{ACK_DELAY, Path};

const LONGEST: Duration = Duration::from_secs(2);
/// The lowest round trip is forgotten after one or two of these, in case the route has changed.
const FLOOR_PERIOD: Duration = Duration::from_secs(5);

pub(super) struct Rtt {
    smoothed: Duration,
    variation: Duration,
    samples: usize,
    recent: [Duration; 8],
    /// The lowest of this period and of the one before.
    floors: [Duration; 2],
    period_end: Duration,
    /// The peer's latest clock, and when it came.
    heard: Option<(u32, Duration)>,
}

impl Rtt {
    /// `guess` stands until the first measurement.
    pub fn new(guess: Duration) -> Self {
        let smoothed = guess.min(Duration::from_millis(200));
        Self {
            smoothed,
            variation: smoothed / 4,
            samples: 0,
            recent: [LONGEST; 8],
            floors: [LONGEST; 2],
            period_end: Duration::ZERO,
            heard: None,
        }
    }

    pub fn clock(now: Duration) -> u32 {
        now.as_micros() as u32
    }

    pub fn echo(&self, now: Duration) -> u32 {
        self.heard.map_or(0, |(clock, at)| clock.wrapping_add(Self::clock(now.saturating_sub(at))))
    }

    pub fn has_heard(&self) -> bool {
        self.heard.is_some()
    }

    pub fn hear(&mut self, now: Duration, clock: u32, echo: u32) {
        self.heard = Some((clock, now));
        if echo == 0 {
            return;
        }
        // Rounding and drift between the clocks can put an echo a little in the future.
        let micros = Self::clock(now).wrapping_sub(echo).cast_signed().max(0);
        let sample = Duration::from_micros(micros as u64).min(LONGEST);
        if self.samples == 0 {
            (self.smoothed, self.variation) = (sample, sample / 8);
        }
        self.variation = (self.variation * 3 + self.smoothed.abs_diff(sample)) / 4;
        self.smoothed = (self.smoothed * 7 + sample) / 8;
        self.recent[self.samples % self.recent.len()] = sample;
        self.samples += 1;
        if now >= self.period_end {
            self.floors = [sample, self.floors[0]];
            self.period_end = now + FLOOR_PERIOD;
        }
        self.floors[0] = self.floors[0].min(sample);
    }

    pub fn smoothed(&self) -> Duration {
        self.smoothed
    }

    pub fn path(&self) -> Path {
        let margin = (self.variation * 4).max(Duration::from_millis(10)) + ACK_DELAY;
        // Jitter delays some datagrams, and a queue all of them.
        let lowest_of_late = self.recent.into_iter().fold(LONGEST, Duration::min);
        Path {
            rtt: self.smoothed,
            resend_after: (self.smoothed + margin).min(LONGEST),
            queueing: lowest_of_late.saturating_sub(self.floors[0].min(self.floors[1])),
        }
    }
}

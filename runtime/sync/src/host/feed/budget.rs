//! How many bytes one guest's snapshot may have.
//!
//! Wi-Fi loses datagrams with room to spare, so loss alone says little. A link is congested when
//! its round trip has grown, which means that a queue is filling, or when its loss is extreme.

use std::time::Duration;

/// About 430 kB/s at 30 snapshots a second.
const MOST: f32 = 14_000.0;
const LEAST: f32 = 200.0;
/// How much longer than its best a round trip may be.
const MAX_QUEUE: Duration = Duration::from_millis(120);
const MAX_LOSS: f32 = 0.45;
/// The best round trip is that of this period or the one before, so that a new route is learnt.
const PERIOD: Duration = Duration::from_secs(8);

pub struct Budget {
    bytes: f32,
    used: f32,
    best: [Duration; 2],
    period_ends: Duration,
    pub round_trip: Duration,
    loss: f32,
    /// A cut takes a round trip to show, so there is none before this.
    next_cut: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        let (period_ends, round_trip, next_cut) = Default::default();
        Self {
            bytes: MOST,
            used: 0.0,
            best: [Duration::MAX; 2],
            period_ends,
            round_trip,
            loss: 0.0,
            next_cut,
        }
    }
}

impl Budget {
    pub fn arrived(&mut self, now: Duration, round_trip: Duration) {
        if now > self.period_ends {
            (self.best, self.period_ends) = ([Duration::MAX, self.best[0]], now + PERIOD);
        }
        self.best[0] = self.best[0].min(round_trip);
        self.round_trip = (self.round_trip * 7 + round_trip) / 8;
        self.loss *= 0.98;
    }

    pub fn lost(&mut self) {
        self.loss = self.loss * 0.98 + 0.02;
    }

    /// For the next snapshot.
    pub fn allowance(&mut self, now: Duration) -> usize {
        let queue = self.round_trip.saturating_sub(self.best[0].min(self.best[1]));
        if queue < MAX_QUEUE / 2 && self.loss < MAX_LOSS && self.used >= self.bytes * 0.8 {
            self.bytes = (self.bytes * 1.01 + 4.0).min(MOST);
        } else if (queue > MAX_QUEUE || self.loss > MAX_LOSS) && now >= self.next_cut {
            // A link that is hardly used was not congested by us, and keeps some room.
            self.bytes = (self.bytes.min(self.used.max(1_500.0)) * 0.6).max(LEAST);
            self.next_cut = now + self.round_trip;
        }
        self.bytes as usize
    }

    pub fn spent(&mut self, bytes: usize) {
        self.used = bytes as f32;
    }
}

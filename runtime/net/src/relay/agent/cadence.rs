//! When to repeat something that must go on being said: often at first, and then seldom.

use std::time::Duration;

pub(super) const OFTEN: Duration = Duration::from_millis(200);
const SELDOM: Duration = Duration::from_secs(2);
const TIMES_OFTEN: u32 = 15;

/// The default is due at once.
#[derive(Default)]
pub(super) struct Cadence {
    due: Duration,
    times: u32,
}

impl Cadence {
    pub fn poll(&mut self, now: Duration) -> bool {
        let is_due = now >= self.due;
        if is_due {
            self.times = self.times.saturating_add(1);
            self.due = now + if self.times < TIMES_OFTEN { OFTEN } else { SELDOM };
        }
        is_due
    }

    pub fn due(&self) -> Duration {
        self.due
    }
}

//! A bad network on demand, the same for the same seed.

use std::{collections::BTreeMap, time::Duration};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// The default is a perfect link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Link {
    /// Added to the round trip: half each way.
    pub lag: Duration,
    /// Each way, delays are spread evenly over a range this wide, so datagrams overtake each other.
    pub jitter: Duration,
    /// From 0 to 1, each way.
    pub loss: f32,
    /// The share that arrives twice.
    pub duplicates: f32,
}

impl Link {
    pub fn bad_wifi() -> Self {
        Self {
            lag: Duration::from_millis(150),
            jitter: Duration::from_millis(30),
            loss: 0.1,
            duplicates: 0.01,
        }
    }
}

/// One direction of a [`Link`].
#[derive(Clone, Debug)]
pub struct Pipe<T> {
    link: Link,
    random: Pcg32,
    /// By when they are due, and then in the order in which they came.
    in_flight: BTreeMap<(Duration, u64), T>,
    count: u64,
}

impl<T: Clone> Pipe<T> {
    pub fn new(link: Link, seed: u64) -> Self {
        Self { link, random: Pcg32::seed_from_u64(seed), in_flight: BTreeMap::new(), count: 0 }
    }

    pub fn link(&self) -> Link {
        self.link
    }

    /// What is already on its way keeps its time.
    pub fn set_link(&mut self, link: Link) {
        self.link = link;
    }

    pub fn push(&mut self, now: Duration, item: T) {
        if self.random.random::<f32>() < self.link.loss {
            return;
        }
        if self.random.random::<f32>() < self.link.duplicates {
            self.delay(now, item.clone());
        }
        self.delay(now, item);
    }

    fn delay(&mut self, now: Duration, item: T) {
        let Link { lag, jitter, .. } = self.link;
        let delay = (lag.saturating_sub(jitter)) / 2 + jitter.mul_f64(self.random.random());
        self.count += 1;
        self.in_flight.insert((now + delay, self.count), item);
    }

    /// The next item that has arrived by `now`.
    pub fn pop(&mut self, now: Duration) -> Option<T> {
        self.in_flight
            .first_entry()
            .filter(|first| first.key().0 <= now)
            .map(|first| first.remove())
    }

    pub fn next_due(&self) -> Option<Duration> {
        self.in_flight.keys().next().map(|&(due, _)| due)
    }
}

//! How fast codes may be guessed.

use std::{net::IpAddr, time::Duration};

use crate::{Bucket, ration::Ration, relay::Failure, secret::Secret};

/// Wrong codes a second, and at once.
const IN_ALL: (f64, f64) = (100.0, 1000.0);
const OF_ONE_ADDRESS: (f64, f64) = (0.2, 10.0);

pub(super) struct Guesses(Ration);

impl Guesses {
    pub fn new(secret: Secret) -> Self {
        let [everyone, each] =
            [IN_ALL, OF_ONE_ADDRESS].map(|(rate, burst)| Bucket::new(rate, burst));
        Self(Ration::new(everyone, each, secret))
    }

    /// Past the limit a right code is refused too, or else guessing would go on as before.
    pub fn count(&mut self, now: Duration, ip: IpAddr, is_right: bool) -> Result<(), Failure> {
        let mut everyone = self.0.everyone;
        let own = self.0.of(ip);
        // The last half is kept for those who have made no mistake lately.
        let is_in_turn = everyone.share(now) >= 0.5 || own.share(now) >= 1.0;
        if !is_in_turn || own.level(now) < 1.0 || everyone.level(now) < 1.0 {
            return Err(Failure::TooManyGuesses);
        }
        if !is_right {
            own.take(now, 1.0);
            self.0.everyone.take(now, 1.0);
        }
        Ok(())
    }
}

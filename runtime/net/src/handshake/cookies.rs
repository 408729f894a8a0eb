//! Proof that someone receives at the address that they send from, with nothing to remember.

use std::{net::SocketAddr, time::Duration};

const PERIOD_SECONDS: u64 = 30;

pub(crate) struct Cookies {
    pub secret: [u8; 32],
}

impl Cookies {
    pub fn issue(&self, now: Duration, address: SocketAddr) -> u64 {
        self.of_period(now.as_secs() / PERIOD_SECONDS, address)
    }

    pub fn is_valid(&self, now: Duration, address: SocketAddr, cookie: u64) -> bool {
        let period = now.as_secs() / PERIOD_SECONDS;
        [period, period.wrapping_sub(1)].iter().any(|&p| self.of_period(p, address) == cookie)
    }

    /// A number that nobody without the secret can work out.
    pub fn sign(&self, text: &str) -> u64 {
        let hash = blake3::keyed_hash(&self.secret, text.as_bytes());
        u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }

    fn of_period(&self, period: u64, address: SocketAddr) -> u64 {
        self.sign(&format!("{period} {address}"))
    }
}

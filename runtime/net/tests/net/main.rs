//! Endpoints on a simulated network, which is a bad one unless a test says otherwise.

mod closing;
mod codes;
mod connecting;
mod delivery;
mod discovery;
mod floods;
mod handover;
mod links;
mod online;
mod own_client;
mod pacing;
mod strangers;
mod world;

use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

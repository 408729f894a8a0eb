//! What the fuzzers in `targets/` run: each of our parsers, behind the public interface that a
//! stranger's bytes come through. The tests run the same code on the seeds and on past findings.
//!
//! Seeds are recorded from the product as it is now, so they follow any change to a format. This
//! crate must not know Fyrox, which takes too long to build with coverage.

mod assets;
mod bequests;
mod connection;
mod datagrams;
mod discovery;
mod files;
mod game;
mod levels;
mod peers;
mod relay;
mod steps;

use std::path::Path;

use kumpu_pack::Hash;

pub struct Target {
    pub name: &'static str,
    /// Panics if `input` does harm. Says whether it got to the heart of the parser, as a seed must.
    pub run: fn(input: &[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    datagrams::DATAGRAMS,
    connection::FRAMES,
    connection::RENET,
    discovery::DISCOVERY,
    relay::RELAY,
    relay::AGENT,
    peers::HOST,
    peers::GUEST,
    bequests::BEQUEST,
    files::REPLAY,
    files::PACK,
    levels::LEVEL,
    assets::SCENE,
    assets::MODEL,
    assets::SOUND,
];

impl Target {
    pub fn named(name: &str) -> &'static Self {
        TARGETS.iter().find(|target| target.name == name).expect("a target has that name")
    }

    pub fn sow(&self, corpus: &Path) -> std::io::Result<()> {
        let write = |seed: &Vec<u8>| std::fs::write(corpus.join(Hash::of(seed).to_string()), seed);
        (self.seeds)().iter().try_for_each(write)
    }
}

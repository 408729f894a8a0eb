//! Files that people pass round: packs and replays.

use std::time::Duration;

use kumpu_pack::Version;
use kumpu_sim::Options;
use kumpu_sync::{Peer, Replay};

use crate::{Target, game, peers};

pub const PACK: Target = Target {
    name: "pack",
    run: open_pack,
    seeds: || {
        let bare = game::version(b"name = 'A'", "return {}", b"").expect("it is the least game");
        vec![bare.to_archive(), game::VERSIONS[0].to_archive(), game::SETTINGS.into()]
    },
};

pub const REPLAY: Target =
    Target { name: "replay", run: watch, seeds: || vec![peers::record().replay] };

/// A checksum keeps mutations from reaching a manifest inside a pack, so one may also come bare.
fn open_pack(input: &[u8]) -> bool {
    let version = match input.starts_with(b"PK") {
        true => Version::from_archive(input),
        false => game::version(input, "return {}", b""),
    };
    let Ok(version) = version else { return false };
    if let Ok(moved) = version.with_scene("scenes/main.rgs") {
        assert_eq!(moved.manifest().name, version.manifest().name);
    }
    let by_hash = |hash: &_| version.files().values().find(|file| file.hash == *hash).cloned();
    let copy = Version::assemble(&version.listing(), by_hash);
    assert_eq!(copy.map(|copy| copy.hash()), Ok(version.hash()));
    true
}

fn watch(input: &[u8]) -> bool {
    let Ok(mut replay) = Replay::open(input.into(), Options::default()) else { return false };
    replay.watch_state(8);
    let length = replay.length();
    for eighth in 0..=8 {
        replay.update(length / 8 * eighth);
        peers::look(&mut replay, length / 8 * eighth);
    }
    replay.seek(length, length / 3);
    peers::look(&mut replay, length);
    length > Duration::ZERO
}

//! Gives guests the host's version, and nothing else.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use kumpu_net::{Channel, ConnectionId, Endpoint};
use kumpu_pack::{Entry, File, Hash, Version};
use kumpu_sim::Tick;

use super::Host;
use crate::lane::{Letter, encode};
use crate::wire::{Change, Chunk, Epoch, Release, ToGuest};

/// Changed files come with the news of them, up to this many bytes in all.
const MAX_PUSH: usize = 256 << 10;

/// The releases of the running version, by the version before and the bytes that may be pushed.
pub type Releases = BTreeMap<(Option<Hash>, usize), Letter>;

impl Host {
    /// Tells a guest of the version that runs now.
    pub(super) fn send_release(&mut self, id: ConnectionId) {
        let (version, tick) = (self.sim.version(), self.sim.state().borrow().tick);
        let Some(remote) = self.remotes.get_mut(&id) else { return };
        let before = remote.version.replace(version.clone());
        let push = if remote.is_seated() { MAX_PUSH } else { 0 };
        let write = || release(before.as_deref(), version, push, self.epoch, tick);
        let letter = self.releases.entry((before.as_ref().map(|before| before.hash()), push));
        remote.lane.post(letter.or_insert_with(|| Letter::new(&ToGuest::Release(write()))));
        remote.wants += 1;
    }
}

/// How `version` differs from `before`. The new files come with it, if they are within `push` bytes.
pub fn release(
    before: Option<&Version>,
    version: &Version,
    push: usize,
    epoch: Epoch,
    tick: Tick,
) -> Release {
    let is_new = |path: &str, file: &File| {
        before.and_then(|before| before.get(path)).is_none_or(|old| old.hash != file.hash)
    };
    let new: Vec<_> = version.files().iter().filter(|(path, file)| is_new(path, file)).collect();
    let push = new.iter().map(|(_, file)| file.bytes.len()).sum::<usize>() <= push;
    let files = new.iter().filter(|_| push).flat_map(|(_, file)| Chunk::all(file)).collect();

    let put = |(path, file): (&String, &File)| Entry {
        path: path.clone(),
        size: file.bytes.len() as u64,
        hash: file.hash,
    };
    let removed = before
        .iter()
        .flat_map(|before| before.files().keys())
        .filter(|path| version.get(path).is_none());
    let changes = new
        .into_iter()
        .map(put)
        .map(Change::Put)
        .chain(removed.cloned().map(Change::Remove))
        .collect();
    Release { epoch, tick, game: version.manifest().name.clone(), changes, files }
}

/// The files that a guest has asked for.
#[derive(Default)]
pub struct Upload {
    files: VecDeque<File>,
    offset: usize,
}

impl Upload {
    /// What is no part of `version` is left out: the guest is about to hear of a newer one.
    pub fn new(version: &Version, hashes: &[Hash]) -> Self {
        let mut wanted: BTreeSet<_> = hashes.iter().collect();
        Self {
            files: version
                .files()
                .values()
                .filter(|file| wanted.remove(&file.hash))
                .cloned()
                .collect(),
            offset: 0,
        }
    }

    /// Says whether there is more to send.
    pub fn pump(&mut self, endpoint: &mut Endpoint, id: ConnectionId) -> bool {
        // Twice a chunk, since what does not compress grows a little.
        while let Some(file) =
            self.files.front().filter(|_| endpoint.room_in(id, Channel::Files) >= 2 * Chunk::SIZE)
        {
            endpoint.send(id, Channel::Files, encode(&Chunk::of(file, self.offset)).into());
            self.offset += Chunk::SIZE;
            if self.offset >= file.bytes.len() {
                self.files.pop_front();
                self.offset = 0;
            }
        }
        !self.files.is_empty()
    }
}

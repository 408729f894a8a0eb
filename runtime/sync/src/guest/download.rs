//! Gets the host's version together, from what is at hand and what the host sends.

use std::collections::BTreeMap;
use std::sync::Arc;

use kumpu_pack::{Entry, File, Hash, Listing, Problem, Version};
use kumpu_sim::Tick;

use crate::wire::{Change, Chunk, Epoch, Malformed, Release};
use crate::{Ending, Notice};

/// Files that a guest has already, by hash. What it is given to keep stays apart from the user's own.
pub trait Shelf {
    fn find(&mut self, hash: &Hash) -> Option<File>;
    fn keep(&mut self, file: &File);
}

impl Shelf for BTreeMap<Hash, File> {
    fn find(&mut self, hash: &Hash) -> Option<File> {
        self.get(hash).cloned()
    }

    fn keep(&mut self, file: &File) {
        self.insert(file.hash, file.clone());
    }
}

pub struct Download {
    pub agreed: bool,
    shelf: Box<dyn Shelf>,
    entries: BTreeMap<String, Entry>,
    /// The release that is not running yet.
    target: Option<Target>,
    have: BTreeMap<Hash, File>,
    /// The size of each file that is missing, and as much of it as has come.
    missing: BTreeMap<Hash, (u64, Vec<u8>)>,
    to_shelve: Vec<File>,
}

struct Target {
    epoch: Epoch,
    tick: Tick,
    game: String,
    bytes: u64,
    asked_player: bool,
    asked_host: bool,
}

pub enum Step {
    Wait,
    Ask(Notice),
    Want(Vec<Hash>),
    Run { version: Arc<Version>, epoch: Epoch, tick: Tick },
}

impl Download {
    pub fn new(shelf: Box<dyn Shelf>) -> Self {
        let (agreed, entries, target, have, missing, to_shelve) = Default::default();
        Self { agreed, shelf, entries, target, have, missing, to_shelve }
    }

    /// A new connection starts its releases from nothing.
    pub fn forget_listing(&mut self) {
        (self.entries, self.target, self.missing) = Default::default();
    }

    fn listing(&self) -> Listing {
        Listing { entries: self.entries.values().cloned().collect() }
    }

    pub fn take(&mut self, release: Release, running: Option<&Version>) -> Result<(), Ending> {
        let Release { epoch, tick, game, changes, files } = release;
        for change in changes {
            match change {
                Change::Put(entry) => self.entries.insert(entry.path.clone(), entry),
                Change::Remove(path) => self.entries.remove(&path),
            };
        }
        self.listing().check().map_err(Ending::BadGame)?;

        let mut at_hand = std::mem::take(&mut self.have);
        at_hand.extend(
            running
                .iter()
                .flat_map(|version| version.files().values())
                .map(|file| (file.hash, file.clone())),
        );
        self.missing.clear();
        for entry in self.entries.values() {
            let empty = || (entry.size == 0).then(|| File::new(Vec::new()));
            match at_hand
                .get(&entry.hash)
                .cloned()
                .or_else(empty)
                .or_else(|| self.shelf.find(&entry.hash))
            {
                Some(file) => drop(self.have.insert(entry.hash, file)),
                None => drop(self.missing.insert(entry.hash, (entry.size, Vec::new()))),
            }
        }
        if self.agreed {
            files.iter().try_for_each(|chunk| self.add(chunk).map(drop))?;
        }
        let bytes = self.missing.values().map(|(size, _)| size).sum();
        self.target = Some(Target {
            epoch,
            tick,
            game: crate::clean_name(&game),
            bytes,
            asked_player: false,
            asked_host: false,
        });
        Ok(())
    }

    /// Says whether that was the last piece of the last file.
    pub fn add(&mut self, chunk: &Chunk) -> Result<bool, Malformed> {
        // What does not continue a file was asked for under an earlier release.
        let Some((size, bytes)) = self.missing.get_mut(&chunk.hash).filter(|_| self.agreed) else {
            return Ok(false);
        };
        if chunk.offset != bytes.len() as u64 {
            return Ok(false);
        }
        bytes.extend(chunk.bytes()?);
        if (bytes.len() as u64) < *size {
            return Ok(false);
        }
        let file = Some(File::new(std::mem::take(bytes)))
            .filter(|file| file.hash == chunk.hash)
            .ok_or(Malformed)?;
        self.missing.remove(&file.hash);
        self.to_shelve.push(file.clone());
        self.have.insert(file.hash, file);
        Ok(self.missing.is_empty())
    }

    pub fn next_step(&mut self) -> Result<Step, Problem> {
        if let Some(Target { epoch, tick, .. }) = self.target.take_if(|_| self.missing.is_empty()) {
            let have = std::mem::take(&mut self.have);
            let version =
                Arc::new(Version::assemble(&self.listing(), |hash| have.get(hash).cloned())?);
            return Ok(Step::Run { version, epoch, tick });
        }
        let Some(target) = &mut self.target else { return Ok(Step::Wait) };
        let asked = if self.agreed { &mut target.asked_host } else { &mut target.asked_player };
        Ok(match (std::mem::replace(asked, true), self.agreed) {
            (true, _) => Step::Wait,
            (false, true) => Step::Want(self.missing.keys().copied().collect()),
            (false, false) => {
                Step::Ask(Notice::Offer { game: target.game.clone(), bytes: target.bytes })
            }
        })
    }

    /// Stores what has come. It waits for this call so that a disk never delays a reload.
    pub fn shelve(&mut self) {
        self.to_shelve.drain(..).for_each(|file| self.shelf.keep(&file));
    }

    pub fn progress(&self) -> Option<(u64, u64)> {
        let total = self.target.as_ref().filter(|target| target.asked_host)?.bytes;
        let left: u64 = self
            .missing
            .values()
            .map(|(size, bytes)| size.saturating_sub(bytes.len() as u64))
            .sum();
        Some((total.saturating_sub(left), total))
    }
}

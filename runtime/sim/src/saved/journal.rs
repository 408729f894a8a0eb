//! Keeps a rewind from repeating a write.
//!
//! A store does not go back in time, so the writes of the ticks that a rewind undoes stay made.
//! When the rules come to ask for one again, the one that was made counts for it.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Change, Errand, Verb};

/// Seconds and writes that are remembered. A rewind cannot go past them.
const REACH: f64 = 90.0;
const MAX_WRITES: usize = 65_536;

/// Enough of a write to know it again.
#[derive(Clone, Copy, PartialEq)]
enum Write {
    Add(f64),
    Update(u64),
    Set(u64),
    Bound(u64),
}

#[derive(Clone)]
struct Entry {
    id: u64,
    time: f64,
    record: u64,
    write: Write,
}

#[derive(Clone, Default)]
pub(super) struct Journal {
    made: VecDeque<Entry>,
    /// The id of the newest write that has left `made`.
    forgotten: u64,
    /// By record, oldest first.
    undone: FxHashMap<u64, VecDeque<Write>>,
    /// The latest time that the match has gone back from.
    undone_until: f64,
}

impl Write {
    fn of(verb: &Verb) -> Option<Self> {
        let digest = || FxBuildHasher.hash_one(format!("{verb:?}"));
        Some(match *verb {
            Verb::Get | Verb::Top { .. } => return None,
            Verb::Change(Change::Add(amount)) => Self::Add(amount),
            Verb::Change(Change::Max(_) | Change::Min(_)) => Self::Bound(digest()),
            Verb::Change(_) => Self::Set(digest()),
            Verb::Update { .. } => Self::Update(digest()),
        })
    }

    /// Whether making it twice differs from making it once.
    fn mounts_up(&self) -> bool {
        matches!(self, Self::Add(_) | Self::Update(_))
    }
}

impl Journal {
    /// Notes a write, and takes out of it what has been made already.
    pub fn note(&mut self, id: u64, time: f64, errand: &mut Errand) {
        let Some(write) = Write::of(&errand.verb) else { return };
        let record = FxBuildHasher.hash_one((errand.of, &errand.key));
        self.made.push_back(Entry { id, time, record, write });
        while self.made.len() > MAX_WRITES || self.made[0].time < time - REACH {
            self.forgotten = self.made.pop_front().map_or(self.forgotten, |entry| entry.id);
        }
        let Some(undone) = self.undone.get_mut(&record) else { return };
        // Later on somebody else may have written the record, and the rest do no harm twice.
        if time > self.undone_until {
            undone.retain(Write::mounts_up);
        }
        let at = match write {
            Write::Add(_) => undone.iter().position(|made| matches!(made, Write::Add(_))),
            Write::Set(_) => undone.len().checked_sub(1).filter(|&last| undone[last] == write),
            _ => undone.iter().position(|made| *made == write),
        };
        match (write, at.and_then(|at| undone.remove(at))) {
            (_, Some(made)) if made == write => errand.verb = Verb::Get,
            (Write::Add(wanted), Some(Write::Add(made))) => {
                errand.verb = Verb::Change(Change::Add(wanted - made));
                undone.retain(Write::mounts_up);
            }
            _ => undone.retain(Write::mounts_up),
        }
        if undone.is_empty() || matches!(write, Write::Set(_)) {
            self.undone.remove(&record);
        }
    }

    /// The match goes back from `time` to when the newest ask was `id`.
    pub fn undo_after(&mut self, id: u64, time: f64) -> Result<(), String> {
        if self.forgotten > id {
            return Err(format!(
                "a rewind cannot go back past {MAX_WRITES} writes of saved data, or past one that \
                 is {REACH} s old"
            ));
        }
        while let Some(entry) = self.made.pop_back_if(|entry| entry.id > id) {
            self.undone.entry(entry.record).or_default().push_front(entry.write);
        }
        self.undone_until = self.undone_until.max(time);
        Ok(())
    }
}

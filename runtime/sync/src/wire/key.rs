//! What names an object of a snapshot, and the order that both sides keep objects in.

use std::cmp::Ordering;

use kumpu_sim::{EntityId, PlayerId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key {
    Match,
    Player(PlayerId),
    Entity(EntityId),
}

impl Key {
    pub fn is_entity(self) -> bool {
        matches!(self, Self::Entity(_))
    }

    /// Its kind and its id, as they travel.
    #[inline(always)]
    pub fn numbers(self) -> (u8, u32) {
        match self {
            Self::Match => (0, 0),
            Self::Player(id) => (1, id.0),
            Self::Entity(id) => (2, id.0),
        }
    }

    /// One number compares with no branch, where a derived order has two.
    #[inline(always)]
    fn rank(self) -> u64 {
        let (kind, id) = self.numbers();
        u64::from(kind) << 32 | u64::from(id)
    }
}

impl Ord for Key {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Key {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Moves all of `new` into `sorted`, each in place of any that has its key.
pub fn merge<T>(sorted: &mut Vec<T>, new: &mut Vec<T>, key: impl Fn(&T) -> Key) {
    if let Some(least) = new.iter().map(&key).min().filter(|_| new.len() > 8) {
        new.extend(sorted.drain(sorted.partition_point(|it| key(it) < least)..));
        new.sort_by_key(&key);
        new.dedup_by_key(|it| key(it));
        sorted.append(new);
    }
    for it in new.drain(..) {
        match sorted.binary_search_by_key(&key(&it), &key) {
            Ok(at) => sorted[at] = it,
            Err(at) => sorted.insert(at, it),
        }
    }
}

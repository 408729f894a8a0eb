//! What names an object of a snapshot, and the order that both sides keep objects in.

use kumpu_sim::{EntityId, PlayerId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    Match,
    Player(PlayerId),
    Entity(EntityId),
}

impl Key {
    pub fn is_entity(self) -> bool {
        matches!(self, Self::Entity(_))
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

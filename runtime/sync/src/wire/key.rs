//! What names an object of a snapshot, and the order that both sides keep objects in.

use kumpu_sim::{EntityId, PlayerId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    Match,
    Player(PlayerId),
    Entity(EntityId),
}

/// Moves all of `new` into `sorted`, each in place of any that has its key.
pub fn merge<T>(sorted: &mut Vec<T>, new: &mut Vec<T>, key: impl Fn(&T) -> Key) {
    if new.len() > 8 {
        sorted.splice(..0, new.drain(..));
        sorted.sort_by_key(&key);
        sorted.dedup_by_key(|it| key(it));
    }
    for it in new.drain(..) {
        match sorted.binary_search_by_key(&key(&it), &key) {
            Ok(at) => sorted[at] = it,
            Err(at) => sorted.insert(at, it),
        }
    }
}

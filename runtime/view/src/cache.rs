//! Keeps what was costly to make for as long as it is in use.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// How many sweeps an unused entry outlives, so that a blinking picture is not made again.
const GRACE: u64 = 120;

struct Entry<V> {
    value: V,
    weight: usize,
    used: u64,
}

pub struct Cache<K, V> {
    entries: FxHashMap<K, Entry<V>>,
    sweeps: u64,
    weight: usize,
    budget: usize,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// Once the entries weigh more than `budget`, unused ones get no grace.
    pub fn new(budget: usize) -> Self {
        Self { entries: FxHashMap::default(), sweeps: 0, weight: 0, budget }
    }

    pub fn get(&mut self, key: &K) -> Option<V> {
        let entry = self.entries.get_mut(key)?;
        entry.used = self.sweeps;
        Some(entry.value.clone())
    }

    pub fn insert(&mut self, key: K, value: V, weight: usize) -> V {
        let entry = Entry { value: value.clone(), weight, used: self.sweeps };
        self.weight += weight;
        self.weight -= self.entries.insert(key, entry).map_or(0, |old| old.weight);
        value
    }

    /// Whether a caller should make nothing more: what is in use alone is far over the budget.
    pub fn is_full(&self) -> bool {
        self.weight > 2 * self.budget
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.weight = 0;
    }

    /// Ends a round of use.
    pub fn sweep(&mut self) {
        let grace = if self.weight > self.budget { 0 } else { GRACE };
        self.entries.retain(|_, entry| self.sweeps - entry.used <= grace);
        self.weight = self.entries.values().map(|entry| entry.weight).sum();
        self.sweeps += 1;
    }
}

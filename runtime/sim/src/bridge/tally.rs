//! Holds all declared fields together to [`limits::STATE`], without weighing them in every tick.

use std::cell::Cell;

use crate::limits;
use crate::schema::Bad;

#[derive(Default)]
pub(crate) struct Tally {
    /// No less than the fields weigh. Only growth is added up.
    weight: Cell<usize>,
    is_exact: Cell<bool>,
}

pub(super) fn too_heavy() -> Bad {
    let limit = limits::STATE >> 20;
    Bad::new(format!(
        "all fields of the match, its players and its entities together are over the limit of {limit} MiB"
    ))
}

impl Tally {
    /// Takes in a change that adds at most `most`. Its true `gain` is worked out only near the limit.
    pub fn admit(&self, most: usize, gain: impl FnOnce() -> isize) -> Result<(), Bad> {
        let weight = self.weight.get();
        let gain = if weight + most <= limits::STATE { most as isize } else { gain() };
        let weight = weight.saturating_add_signed(gain);
        if gain > 0 && weight > limits::STATE {
            return Err(too_heavy());
        }
        self.add(0);
        self.weight.set(weight);
        Ok(())
    }

    /// For a change that cannot be refused. Adding nothing says that something may have gone.
    pub fn add(&self, weight: usize) {
        self.weight.set(self.weight.get() + weight);
        self.is_exact.set(false);
    }

    /// Weighs the fields, once the sum has come near enough to the limit to matter.
    pub fn correct(&self, weigh: impl FnOnce() -> usize) {
        if self.weight.get() > limits::STATE / 2 && !self.is_exact.replace(true) {
            self.weight.set(weigh());
        }
    }

    /// For fields that came from elsewhere.
    pub fn reset(&self, weight: usize) -> Result<(), String> {
        self.weight.set(weight);
        self.is_exact.set(true);
        if weight > limits::STATE { Err(too_heavy().cause()) } else { Ok(()) }
    }
}

//! Counts the memory that a host's fields take on a guest. A few bits can say "that list again,
//! with one change", so the size of what was sent says nothing.

use std::cell::Cell;
use std::rc::Rc;

use super::Malformed;

/// The weight of all the samples that a guest holds. What two have in common counts twice.
const MAX_HELD: usize = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Account(Rc<Cell<usize>>);

/// Counts against an account until it is dropped.
#[derive(Debug)]
pub struct Lease(Account, usize);

impl Account {
    pub fn lease(&self, weight: usize) -> Result<Lease, Malformed> {
        self.0.set(Some(self.0.get() + weight).filter(|&held| held <= MAX_HELD).ok_or(Malformed)?);
        Ok(Lease(self.clone(), weight))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.0.update(|held| held - self.1);
    }
}

/// It is no part of what a sample says.
impl PartialEq for Lease {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

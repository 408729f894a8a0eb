//! What the drones of one process share.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::{File, Hash, Problem, Version};
use kumpu_sim::{Options, Schema, Sim};

use crate::Shelf;

/// The game's files and its declarations. Let one drone be seated before the rest set off, and the
/// game is fetched and loaded once.
#[derive(Clone, Default)]
pub struct Hangar(Rc<RefCell<Stock>>);

#[derive(Default)]
struct Stock {
    files: BTreeMap<Hash, File>,
    schemas: BTreeMap<Hash, Arc<Schema>>,
}

impl Hangar {
    pub(super) fn schema(&self, version: &Arc<Version>) -> Result<Arc<Schema>, Problem> {
        Ok(match self.0.borrow_mut().schemas.entry(version.hash()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(Sim::new(version, &Options::default())?.schema().clone()).clone()
            }
        })
    }
}

impl Shelf for Hangar {
    fn find(&mut self, hash: &Hash) -> Option<File> {
        self.0.borrow_mut().files.find(hash)
    }

    fn keep(&mut self, file: &File) {
        self.0.borrow_mut().files.keep(file);
    }
}

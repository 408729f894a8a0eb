//! Files that could not be drawn or played.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kumpu_frame::Event;
use kumpu_pack::{Hash, Version};
use rustc_hash::FxHashSet;

/// Where a problem is told that no one file has caused.
pub const VIEW: &str = "scripts/view.lua";
/// A script may name a new missing file in every frame.
const MOST_REMEMBERED: usize = 1000;

/// Tells of each problem once for each version.
#[derive(Default)]
pub struct Problems {
    told: FxHashSet<(Hash, String, String)>,
    events: Vec<Event>,
}

impl Problems {
    /// Takes the value out of `result`, or reports its error as a problem with the file at `path`.
    pub fn check<T>(
        &mut self,
        files: &Version,
        path: &str,
        result: Result<T, String>,
    ) -> Option<T> {
        result.map_err(|message| self.report(files, path, message)).ok()
    }

    pub fn report(&mut self, files: &Version, path: &str, message: String) {
        if self.told.len() >= MOST_REMEMBERED {
            self.told.retain(|(version, ..)| *version == files.hash());
        }
        let problem = (files.hash(), path.to_owned(), message.clone());
        if self.told.len() < MOST_REMEMBERED && self.told.insert(problem) {
            self.events.push(Event::Problem { file: path.to_owned(), message });
        }
    }

    pub fn take(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}

/// Runs a library's reader on a file that may come from a stranger. A panic in it is an error.
pub fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err("the file is damaged. Save or export it again.".into()))
}

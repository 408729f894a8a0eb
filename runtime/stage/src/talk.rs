//! The chat of one match, as this screen has heard it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::Serialize;

use crate::Said;

const MAX_LINES: usize = 50;
/// How long a line shows over a running match.
const FRESH_FOR: Duration = Duration::from_secs(6);

#[derive(Default, Serialize)]
pub struct Talk {
    /// Oldest first.
    said: VecDeque<Line>,
    /// The players whom this screen does not want to hear. It is a map so that Lua can index it.
    muted: BTreeMap<u32, bool>,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    said: Said,
    fresh: bool,
    #[serde(skip)]
    heard: Duration,
    /// Whether the game's view has had its chance at it.
    #[serde(skip)]
    offered: bool,
}

impl Talk {
    pub fn hear(&mut self, now: Duration, said: Said) {
        if self.muted.contains_key(&said.player) {
            return;
        }
        if self.said.len() == MAX_LINES {
            self.said.pop_front();
        }
        self.said.push_back(Line { said, fresh: true, heard: now, offered: false });
    }

    /// What a muted player has already said goes too.
    pub fn mute(&mut self, player: u32, on: bool) {
        if on {
            self.muted.insert(player, true);
            self.said.retain(|line| line.said.player != player);
        } else {
            self.muted.remove(&player);
        }
    }

    /// Gives each new line to `view`, which says whether it shows the line itself. Returns whether
    /// any line has stopped being fresh.
    pub fn follow(&mut self, now: Duration, mut view: impl FnMut(&Said) -> bool) -> bool {
        let mut changed = false;
        for line in self.said.iter_mut().filter(|line| line.fresh) {
            let is_taken = !std::mem::replace(&mut line.offered, true) && view(&line.said);
            line.fresh = !is_taken && now < line.heard + FRESH_FOR;
            changed |= !line.fresh;
        }
        changed
    }
}

//! The queue behind `Peer::poll_notice`.

use std::collections::VecDeque;

use kumpu_pack::Problem;
use kumpu_sim::{Output, Tick};
use rustc_hash::FxHashSet;

use crate::Notice;

/// Notices that wait to be taken. An error that several bots share is told once.
#[derive(Default)]
pub(crate) struct Notices {
    waiting: VecDeque<Notice>,
    errors: FxHashSet<Problem>,
}

impl Notices {
    pub fn push(&mut self, notice: Notice) {
        match &notice {
            Notice::Reloaded { .. } => self.errors.clear(),
            Notice::Output(Output::Error(problem)) if !self.errors.insert(problem.clone()) => {
                return;
            }
            _ => {}
        }
        self.waiting.push_back(notice);
    }

    pub fn output(&mut self, output: Vec<Output>) {
        output.into_iter().for_each(|output| self.push(Notice::Output(output)));
    }

    pub fn pop(&mut self) -> Option<Notice> {
        self.waiting.pop_front()
    }
}

/// Says which snapshots `Peer::watch_state` asks for: the first from each multiple on.
#[derive(Clone, Copy, Default)]
pub(crate) struct StateWatch {
    every: Option<u64>,
    multiples: u64,
}

impl StateWatch {
    pub fn every(ticks: u64) -> Self {
        Self { every: Some(ticks.max(1)), multiples: 0 }
    }

    pub fn is_due(&mut self, tick: Tick) -> bool {
        let multiples = self.every.map_or(0, |every| tick.0 / every);
        std::mem::replace(&mut self.multiples, multiples) < multiples
    }
}

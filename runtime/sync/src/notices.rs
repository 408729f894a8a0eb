//! The queue behind `Peer::poll_notice`.

use std::collections::VecDeque;

use kumpu_pack::Problem;
use kumpu_sim::Output;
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

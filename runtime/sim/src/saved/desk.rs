//! What the rules have asked of a store, until its reply has been handled.
//!
//! It is part of a checkpoint, so a tick that is tried and thrown away takes its asks with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::journal::Journal;
use super::{Ask, Change, Memory, Op, Owner, Reply};
use crate::{PlayerId, Value, limits};

/// A function of the rules, by name, with the arguments that were given for it.
#[derive(Clone, Debug)]
pub(crate) struct Callback {
    pub name: Arc<str>,
    pub args: Vec<Value>,
}

#[derive(Clone, Debug)]
pub(crate) enum Verb {
    Get,
    Top {
        count: u32,
        lowest_first: bool,
    },
    Change(Change),
    /// Reads, and then swaps in what the function makes of that, until a swap is not stale.
    Update {
        by: Callback,
        swap: Option<Change>,
    },
}

#[derive(Clone)]
pub(crate) struct Errand {
    pub of: Option<PlayerId>,
    /// A bot has no lasting identity, so no store hears of it.
    pub is_bot: bool,
    pub key: Arc<str>,
    pub verb: Verb,
    pub then: Option<Callback>,
    /// The line that asked, for errors.
    pub place: (String, Option<u32>),
}

#[derive(Clone)]
struct Waiting {
    errand: Errand,
    weight: usize,
    is_sent: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Desk {
    waiting: BTreeMap<u64, Waiting>,
    last_id: u64,
    weight: usize,
    /// Whether anything may be ready to send.
    is_due: bool,
    for_bots: Vec<Reply>,
    journal: Journal,
}

impl Errand {
    /// An errand for the same handler that writes nothing, if it has a handler.
    pub fn reading(&self) -> Option<Self> {
        let verb = if let Verb::Top { .. } = self.verb { self.verb.clone() } else { Verb::Get };
        self.then.is_some().then(|| Self { verb, ..self.clone() })
    }

    fn op(&self) -> Op<PlayerId> {
        let (of, key) = (self.of, self.key.to_string());
        match &self.verb {
            Verb::Get | Verb::Update { swap: None, .. } => Op::Get { of, key },
            &Verb::Top { count, lowest_first } => Op::Top { key, count, lowest_first },
            Verb::Change(change) | Verb::Update { swap: Some(change), .. } => {
                Op::Change { of, key, change: change.clone() }
            }
        }
    }
}

impl Desk {
    /// `weight` is that of the values in it.
    pub fn ask(&mut self, mut errand: Errand, weight: usize, time: f64) -> Result<(), String> {
        if self.waiting.len() >= limits::ASKS || self.weight + weight > limits::WAITING_BYTES {
            let (count, size) = (limits::ASKS, limits::WAITING_BYTES >> 20);
            return Err(format!(
                "over the limit of {count} asks or {size} MiB that wait for the store. \
                 Save when something happens, not in every tick."
            ));
        }
        self.last_id += 1;
        if !errand.is_bot {
            self.journal.note(self.last_id, time, &mut errand);
        }
        self.put(self.last_id, errand, weight);
        Ok(())
    }

    fn put(&mut self, id: u64, errand: Errand, weight: usize) {
        (self.weight, self.is_due) = (self.weight + weight, true);
        self.waiting.insert(id, Waiting { errand, weight, is_sent: false });
    }

    /// An update takes two trips or more. What was asked of its record later waits for it, so
    /// that all is done in order.
    pub fn take_asks(&mut self) -> Vec<Ask<PlayerId>> {
        let (mut asks, mut records, mut keys) =
            (Vec::new(), FxHashSet::default(), FxHashSet::default());
        if !std::mem::take(&mut self.is_due) {
            return asks;
        }
        for (&id, Waiting { errand, is_sent, .. }) in &mut self.waiting {
            let is_held = match errand.verb {
                Verb::Top { .. } => keys.contains(&errand.key),
                _ => records.contains(&(errand.of, &errand.key)),
            };
            if !is_held && !std::mem::replace(is_sent, true) {
                let ask = Ask { id, op: errand.op() };
                if errand.is_bot {
                    let ask = ask.rename(|_| Ok(Owner { key: String::new(), name: String::new() }));
                    self.for_bots.extend(ask.map(|ask| Memory::default().answer(ask)));
                } else {
                    asks.push(ask);
                }
            }
            if let Verb::Update { .. } = errand.verb {
                records.insert((errand.of, &errand.key));
                keys.extend(errand.of.map(|_| &errand.key));
            }
        }
        asks
    }

    pub fn take_replies_for_bots(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.for_bots)
    }

    /// The errand that a reply is for, and its weight.
    pub fn close(&mut self, id: u64) -> Option<(Errand, usize)> {
        self.waiting.get(&id).filter(|waiting| waiting.is_sent)?;
        let Waiting { errand, weight, .. } = self.waiting.remove(&id)?;
        self.weight -= weight;
        self.is_due |= matches!(errand.verb, Verb::Update { .. });
        Some((errand, weight))
    }

    /// Sends an update on its next trip. It keeps its place in the queue.
    pub fn reopen(&mut self, id: u64, (errand, weight): (Errand, usize)) {
        self.put(id, errand, weight);
    }

    pub fn errands(&self) -> impl Iterator<Item = (u64, &Errand)> {
        self.waiting.iter().map(|(id, waiting)| (*id, &waiting.errand))
    }

    /// This desk once the match has gone back from `time` to when the desk was `then`. Writes that
    /// are under way go on, and each handler that was waiting then still runs once.
    pub fn rewound_to(&self, then: &Self, time: f64) -> Result<Self, String> {
        let mut desk = self.clone();
        desk.journal.undo_after(then.last_id, time)?;
        desk.waiting.range_mut(then.last_id + 1..).for_each(|(_, it)| it.errand.then = None);
        for (id, waiting) in then.waiting.iter().filter(|(id, _)| !self.waiting.contains_key(id)) {
            waiting.errand.reading().into_iter().for_each(|it| desk.put(*id, it, waiting.weight));
        }
        Ok(desk)
    }
}

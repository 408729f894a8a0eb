//! Events that wait for a view, a bot or a recording, which may never come for them.

use std::collections::VecDeque;

use kumpu_sim::{Entity, Event, Value};

/// The oldest are dropped past either. Several ticks at the limits on scripts fit.
const MAX_EVENTS: usize = 16_384;
const MAX_WEIGHT: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Backlog {
    events: VecDeque<(Event, usize)>,
    weight: usize,
}

impl Backlog {
    pub fn push(&mut self, event: Event) {
        self.push_within(event, MAX_EVENTS);
    }

    /// Keeps only the newest `count`.
    pub fn push_within(&mut self, event: Event, count: usize) {
        let scripts = event.named.iter().filter_map(|entity| entity.script.as_ref());
        let values = event.args.iter().chain(scripts.flat_map(|it| [&it.props, &it.state]));
        let weight =
            values.map(Value::weight).sum::<usize>() + event.named.len() * size_of::<Entity>();
        while (self.events.len() >= count || self.weight + weight > MAX_WEIGHT)
            && let Some((_, oldest)) = self.events.pop_front()
        {
            self.weight -= oldest;
        }
        self.weight += weight;
        self.events.push_back((event, weight));
    }

    pub fn take(&mut self) -> Vec<Event> {
        self.weight = 0;
        self.events.drain(..).map(|(event, _)| event).collect()
    }
}

//! What the F1 overlay knows: the log, and the recent past of the network and the scripts.
//! `shell/scripts/shell/overlay.lua` draws it.

mod inspector;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

pub use inspector::Inspector;
use kumpu_sim::Output;
use serde::Serialize;

use crate::Measures;
use crate::read::cut;

const MAX_LINES: usize = 100;
const LINE_CHARACTERS: usize = 400;
const MEASURE_EVERY: Duration = Duration::from_millis(100);
const SAMPLES: usize = 100;
/// Script times are shown as means over this many samples.
const MEAN_OF: usize = 10;

#[derive(Default)]
pub struct Overlay {
    open: bool,
    log: VecDeque<Line>,
    last: Option<(Duration, Measures)>,
    graphs: Graphs,
    /// For each recent sample, its ticks and the time in each script.
    recent: VecDeque<(u64, Vec<(String, Duration)>)>,
    inspector: Rc<Inspector>,
}

#[derive(Serialize)]
struct Line {
    text: String,
    error: bool,
    /// How many times in a row it came.
    count: u32,
}

#[derive(Default, Serialize)]
struct Graphs {
    rtt_ms: VecDeque<f32>,
    sent_kb: VecDeque<f32>,
    received_kb: VecDeque<f32>,
}

#[derive(Serialize)]
pub struct Report<'a> {
    log: &'a VecDeque<Line>,
    #[serde(flatten)]
    graphs: &'a Graphs,
    scripts: Vec<ScriptTime<'a>>,
    lag_ms: f32,
    loss_percent: f32,
}

#[derive(Serialize)]
struct ScriptTime<'a> {
    name: &'a str,
    /// In each tick.
    ms: f64,
}

impl Overlay {
    pub fn toggle(&mut self) {
        let Self { log, inspector, open, .. } = std::mem::take(self);
        *self = Self { open: !open, log, inspector, ..Self::default() };
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn inspector(&self) -> Rc<Inspector> {
        self.inspector.clone()
    }

    pub fn log(&mut self, output: &Output) {
        let (text, error) = match output {
            Output::Print { text, .. } => (cut(text, LINE_CHARACTERS), false),
            Output::Error(problem) => (cut(&problem.to_string(), LINE_CHARACTERS), true),
        };
        if let Some(last) = self.log.back_mut().filter(|it| it.text == text && it.error == error) {
            last.count = last.count.saturating_add(1);
            return;
        }
        if self.log.len() == MAX_LINES {
            // An error is told only once, so a flood of prints must not push it out.
            let errors = self.log.iter().filter(|line| line.error).count();
            let oldest_print = self.log.iter().position(|line| !line.error);
            self.log.remove(oldest_print.filter(|_| errors < MAX_LINES / 2).unwrap_or(0));
        }
        self.log.push_back(Line { text, error, count: 1 });
    }

    pub fn wants_measures(&self, now: Duration) -> bool {
        self.open && self.last.as_ref().is_none_or(|(at, _)| now >= *at + MEASURE_EVERY)
    }

    pub fn measure(&mut self, now: Duration, mut measures: Measures) {
        if let Some((at, last)) = self.last.as_ref().filter(|(at, _)| now > *at) {
            let seconds = (now - *at).as_secs_f32();
            let rate =
                |total: u64, before: u64| total.saturating_sub(before) as f32 / seconds / 1e3;
            let Graphs { rtt_ms, sent_kb, received_kb } = &mut self.graphs;
            push(rtt_ms, SAMPLES, measures.rtt.unwrap_or_default().as_secs_f32() * 1e3);
            push(sent_kb, SAMPLES, rate(measures.bytes_sent, last.bytes_sent));
            push(received_kb, SAMPLES, rate(measures.bytes_received, last.bytes_received));
            let ticks = measures.ticks.saturating_sub(last.ticks);
            push(&mut self.recent, MEAN_OF, (ticks, std::mem::take(&mut measures.script_times)));
        }
        self.last = Some((now, measures));
    }

    /// Nothing while it is closed.
    pub fn report(&self) -> Option<Report<'_>> {
        let link = self.last.as_ref().map(|(_, last)| (last.lag_ms, last.loss_percent));
        let (lag_ms, loss_percent) = link.unwrap_or_default();
        let Self { log, graphs, .. } = self;
        self.open.then(|| Report { log, graphs, scripts: self.scripts(), lag_ms, loss_percent })
    }

    /// By name, so that the rows hold still.
    fn scripts(&self) -> Vec<ScriptTime<'_>> {
        let ticks = self.recent.iter().map(|(ticks, _)| ticks).sum::<u64>().max(1) as f64;
        let mut totals = BTreeMap::<&str, Duration>::new();
        for (name, time) in self.recent.iter().flat_map(|(_, times)| times) {
            *totals.entry(name).or_default() += *time;
        }
        let mean = |(name, total): (_, Duration)| ScriptTime {
            name,
            ms: total.as_secs_f64() * 1e3 / ticks,
        };
        totals.into_iter().map(mean).collect()
    }
}

fn push<T>(samples: &mut VecDeque<T>, limit: usize, sample: T) {
    if samples.len() == limit {
        samples.pop_front();
    }
    samples.push_back(sample);
}

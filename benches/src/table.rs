//! The table that a run ends with. Parts add their rows as they go.

use std::sync::Mutex;
use std::time::Duration;

static TARGETS: Mutex<Vec<[String; 6]>> = Mutex::new(Vec::new());
static FEATURES: Mutex<Vec<[String; 6]>> = Mutex::new(Vec::new());

/// One measured figure, for which less is better unless it says otherwise.
pub struct Figure<'a> {
    what: &'a str,
    ours: f64,
    unit: &'a str,
}

pub fn figure<'a>(what: &'a str, ours: f64, unit: &'a str) -> Figure<'a> {
    Figure { what, ours, unit }
}

impl Figure<'_> {
    /// With no target.
    pub fn show(self) {
        self.add(None, String::new(), None);
    }

    /// Beside a peer or a floor, with no target.
    pub fn beside(self, name: &str, theirs: f64) {
        self.add(Some((name, theirs, self.ours / theirs)), String::new(), None);
    }

    pub fn at_most(self, most: f64) {
        self.add(None, format!("at most {}", self.amount(most)), Some(self.ours <= most));
    }

    /// The peer must take `times` as much.
    pub fn beats(self, peer: &str, theirs: f64, times: f64) {
        let ratio = theirs / self.ours;
        self.add(Some((peer, theirs, ratio)), format!("{times}× better"), Some(ratio >= times));
    }

    pub fn within(self, floor: &str, least: f64, times: f64) {
        let ratio = self.ours / least;
        self.add(Some((floor, least, ratio)), format!("within {times}×"), Some(ratio <= times));
    }

    fn amount(&self, value: f64) -> String {
        format!("{} {}", number(value), self.unit).trim_end().into()
    }

    fn add(&self, against: Option<(&str, f64, f64)>, target: String, met: Option<bool>) {
        let other = against.map(|(name, value, _)| format!("{name}: {}", self.amount(value)));
        let ratio = against.map(|(.., ratio)| format!("{ratio:.2}×"));
        let verdict = met.map(|met| if met { "met" } else { "MISSED" }.into());
        let [other, ratio, verdict] = [other, ratio, verdict].map(Option::unwrap_or_default);
        push(&TARGETS, [self.what.into(), self.amount(self.ours), other, ratio, target, verdict]);
    }
}

/// What one size of a job took. `memory` is in bytes.
#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub memory: Option<u64>,
}

impl From<Duration> for Cost {
    fn from(time: Duration) -> Self {
        Self { time, memory: None }
    }
}

/// Measures a feature at a usual size and a larger one, which count `things`.
pub fn feature<C: Into<Cost>>(
    what: &str,
    sizes: [usize; 2],
    things: &str,
    mut measure: impl FnMut(usize) -> anyhow::Result<C>,
) -> anyhow::Result<()> {
    let [usual, large]: [Cost; 2] = [measure(sizes[0])?.into(), measure(sizes[1])?.into()];
    let growth = format!("{:.1}×", large.time.div_duration_f64(usual.time));
    let memory = usual.memory.zip(large.memory).map(|(usual, large)| {
        format!("{}, {} MB", number(usual as f64 / 1e6), number(large as f64 / 1e6))
    });
    let sizes = format!("{}, {} {things}", sizes[0], sizes[1]);
    let [usual, large] = [usual.time, large.time].map(|time| format!("{time:.1?}"));
    push(&FEATURES, [what.into(), sizes, usual, large, growth, memory.unwrap_or_default()]);
    Ok(())
}

pub fn print() {
    for (head, rows) in [
        ("| What | Kumpu | Against | Ratio | Target | |\n|---|--:|---|--:|---|---|", &TARGETS),
        (
            "| Feature | Sizes | Usual | Large | Growth | Memory |\n|---|---|--:|--:|--:|--:|",
            &FEATURES,
        ),
    ] {
        let rows = rows.lock().expect("no part has panicked");
        if !rows.is_empty() {
            println!("\n{head}");
            rows.iter().for_each(|row| println!("| {} |", row.join(" | ")));
        }
    }
}

fn push(rows: &Mutex<Vec<[String; 6]>>, row: [String; 6]) {
    eprintln!("  {}", row.join("  ").trim_end());
    rows.lock().expect("no part has panicked").push(row);
}

/// To three figures, or whole.
fn number(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.clamp(0.0, 4.0) as usize)
}

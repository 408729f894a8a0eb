//! What a room has cost, for its view and for the server's totals.

use std::time::Duration;

use kumpu_app::TickTimes;
use kumpu_sync::Stats;

use crate::RoomView;
use crate::shared::Ledger;

/// A room's rates and tick times are those of the last span of this length.
const SPAN: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Meter {
    /// The work and ticks of each turn that had any ticks, until the ledger has them.
    turns: Vec<(Duration, u64)>,
    /// Since the last tick. It is charged to this room's next.
    work: Duration,
    ticks: u64,
    unbooked_sent: u64,
    booked: Stats,
    span: Span,
    has_full_span: bool,
}

#[derive(Default)]
struct Span {
    since: Duration,
    stats: Stats,
    tick_times: TickTimes,
}

impl Meter {
    pub fn new(now: Duration) -> Self {
        Self { span: Span { since: now, ..Span::default() }, ..Self::default() }
    }

    /// A lobby's work is not charged to the first tick.
    pub fn note_turn(&mut self, work: Duration, ticks_so_far: u64, sent: u64) {
        let ticks = ticks_so_far - std::mem::replace(&mut self.ticks, ticks_so_far);
        self.unbooked_sent += sent;
        if ticks_so_far > 0 {
            self.work += work;
        }
        if ticks > 0 {
            let work = std::mem::take(&mut self.work);
            self.turns.push((work, ticks));
            self.span.tick_times.add(work, ticks);
        }
    }

    pub fn book(&mut self, stats: Stats, ledger: &mut Ledger) {
        let (summary, before) = (&mut ledger.totals.summary, self.booked);
        summary.ticks += stats.ticks - before.ticks;
        summary.snapshots += stats.snapshots - before.snapshots;
        summary.bytes_sent += std::mem::take(&mut self.unbooked_sent);
        self.booked = stats;
        self.turns.drain(..).for_each(|(work, ticks)| ledger.tick_times.add(work, ticks));
    }

    pub fn show(&mut self, now: Duration, stats: Stats, view: &mut RoomView) {
        let (span, length) = (&self.span, now - self.span.since);
        if length >= SPAN || !self.has_full_span {
            let rate = |bytes: u64| (bytes as f64 / length.as_secs_f64().max(1.0)) as u64;
            view.sent_per_second = rate(stats.bytes_sent - span.stats.bytes_sent);
            view.received_per_second = rate(stats.bytes_received - span.stats.bytes_received);
            view.tick_ms = span.tick_times.percentiles();
        }
        if length >= SPAN {
            (self.span, self.has_full_span) = (Span { since: now, stats, ..Span::default() }, true);
        }
    }
}

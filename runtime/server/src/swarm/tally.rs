//! What a swarm's guests have seen, added up.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::time::Duration;

use kumpu_app::{Percentiles, TickTimes};
use kumpu_sync::{Ending, Flight};
use serde::Serialize;

/// The counts are since the swarm set off. The rest is over the last second, and in the last report
/// over the whole run.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(tag = "event", rename = "swarm")]
pub struct Findings {
    pub seconds: f64,
    pub last: bool,
    /// Guests who are in a seat now, or were when the time was up.
    pub seated: u32,
    /// Guests who have had a seat.
    pub joined: u32,
    /// Guests who have not set off, or are still on their way to a first seat.
    pub waiting: u32,
    /// Guests who were turned away, or got no answer.
    pub refused: u32,
    /// Guests who were put out of their seat.
    pub lost: u32,
    /// Times that a guest was sent to another server.
    pub moved: u32,
    /// What the refused and the lost were told, and how many.
    pub endings: BTreeMap<String, u32>,
    pub snapshots: u64,
    /// Datagrams of snapshots that could not be decoded.
    pub undecoded: u64,
    /// UDP payload.
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// These three are for each seated guest.
    pub snapshots_per_second: f64,
    pub sent_per_second: f64,
    pub received_per_second: f64,
    pub rtt_ms: Percentiles,
    /// Of each guest's longest wait for a snapshot in each second.
    pub gap_ms: Percentiles,
    pub longest_gap_ms: f64,
    /// The longest that the swarm itself took to get round its guests. It is part of their round
    /// trips and gaps, so a large one means that the swarm is being measured, and not the host.
    pub own_delay_ms: f64,
}

#[derive(Default)]
pub(super) struct Tally {
    pub counts: Findings,
    second: Span,
    whole: Span,
}

#[derive(Default)]
struct Span {
    /// Added up over the guests.
    time_seated: Duration,
    snapshots: u64,
    bytes: [u64; 2],
    rtts: TickTimes,
    gaps: TickTimes,
    longest_gap: Duration,
    longest_turn: Duration,
}

impl Tally {
    /// Takes what a guest has seen since `before`, of which it spent `time_seated` in a seat.
    pub fn note(&mut self, flight: &Flight, before: &Flight, time_seated: Duration) {
        let (stats, old) = (flight.stats, before.stats);
        let snapshots = stats.snapshots - old.snapshots;
        let bytes = [stats.bytes_sent - old.bytes_sent, stats.bytes_received - old.bytes_received];
        self.counts.snapshots += snapshots;
        self.counts.undecoded += flight.undecoded - before.undecoded;
        self.counts.bytes_sent += bytes[0];
        self.counts.bytes_received += bytes[1];
        for span in
            [&mut self.second, &mut self.whole].into_iter().filter(|_| !time_seated.is_zero())
        {
            span.time_seated += time_seated;
            span.snapshots += snapshots;
            span.bytes = [span.bytes[0] + bytes[0], span.bytes[1] + bytes[1]];
            stats.rtt.into_iter().for_each(|rtt| span.rtts.add(rtt, 1));
            // A gap is known only when it ends, and one that does not end must show too.
            let is_starved = snapshots == 0 && old.snapshots > 0;
            let gap = if is_starved { time_seated } else { flight.longest_gap };
            if !gap.is_zero() {
                span.gaps.add(gap, 1);
                span.longest_gap = span.longest_gap.max(gap);
            }
        }
    }

    pub fn note_turn(&mut self, took: Duration) {
        for span in [&mut self.second, &mut self.whole] {
            span.longest_turn = span.longest_turn.max(took);
        }
    }

    pub fn note_ending(&mut self, ending: &Ending, had_a_seat: bool) {
        *(if had_a_seat { &mut self.counts.lost } else { &mut self.counts.refused }) += 1;
        *self.counts.endings.entry(ending.to_string()).or_default() += 1;
    }

    pub fn findings(&mut self, now: Duration, last: bool) -> Findings {
        let span = std::mem::take(if last { &mut self.whole } else { &mut self.second });
        let time = span.time_seated.as_secs_f64().max(f64::MIN_POSITIVE);
        let rate = |count: u64| (count as f64 / time * 10.0).round() / 10.0;
        Findings {
            seconds: now.as_millis() as f64 / 1e3,
            last,
            snapshots_per_second: rate(span.snapshots),
            sent_per_second: rate(span.bytes[0]),
            received_per_second: rate(span.bytes[1]),
            rtt_ms: span.rtts.percentiles(),
            gap_ms: span.gaps.percentiles(),
            longest_gap_ms: span.longest_gap.as_micros() as f64 / 1e3,
            own_delay_ms: span.longest_turn.as_micros() as f64 / 1e3,
            ..self.counts.clone()
        }
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seconds, seated, joined, refused, lost, rtt_ms, gap_ms, .. } = self;
        match self.last {
            true => write!(f, "In all, {joined} joined")?,
            false => write!(f, "{seconds:.0} s: {seated} seated")?,
        }
        write!(
            f,
            ", {refused} refused, {lost} lost. Each got {} snapshots and {:.0} bytes a second. \
             Round trip {:.1} ms (99% within {:.1}), gaps {:.0} ms (longest {:.0}), \
             the swarm's own delay {:.0} ms.",
            self.snapshots_per_second,
            self.received_per_second,
            rtt_ms.p50,
            rtt_ms.p99,
            gap_ms.p50,
            self.longest_gap_ms,
            self.own_delay_ms
        )?;
        if self.last && self.waiting > 0 {
            write!(
                f,
                "\n{} were still waiting to join. If the swarm's own delay is large, it held them \
                 back: share the guests between several swarms.",
                self.waiting
            )?;
        }
        let mut endings = self.endings.iter().filter(|_| self.last);
        endings.try_for_each(|(ending, count)| write!(f, "\n{count} were told: {ending}"))
    }
}

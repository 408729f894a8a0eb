//! How fast a channel may send.
//!
//! Wi-Fi loses datagrams at any speed, so some loss says nothing about congestion. The pacer backs
//! off when a queue builds up, which would delay the match, or when loss is heavy.

use std::time::Duration;

use super::Path;
use crate::bucket::Bucket;

const KIB: f64 = 1024.0;
const MIN_WINDOW: f64 = 8.0 * KIB;
const MAX_WINDOW: f64 = 512.0 * KIB;
/// Also the first window. A saved script leaves at once, and a default socket buffer holds it.
const BURST: f64 = 48.0 * KIB;
const MAX_QUEUEING: Duration = Duration::from_millis(30);
const MAX_RESENT_SHARE: f64 = 0.25;
/// A round lasts a round trip, but at least this long, so that it sees enough to judge by.
const SHORTEST_ROUND: Duration = Duration::from_millis(10);
/// A window is spread over a round trip, but over no less than this.
const SHORTEST_SPREAD: Duration = Duration::from_millis(2);

pub(super) struct Pacer {
    /// Bytes that may be in flight. They are spread over a round trip.
    window: f64,
    bucket: Bucket,
    has_backed_off: bool,
    round: Round,
}

#[derive(Default)]
struct Round {
    end: Duration,
    admitted: usize,
    sent: usize,
    acknowledged: usize,
    had_backlog: bool,
}

impl Pacer {
    pub fn new() -> Self {
        let bucket = Bucket::new(BURST, BURST);
        Self { window: BURST, bucket, has_backed_off: false, round: Round::default() }
    }

    pub fn window(&self) -> usize {
        self.window as usize
    }

    pub fn adjust(&mut self, now: Duration, path: Path) {
        if now >= self.round.end {
            // A round in which all that was offered got sent says nothing about the limit.
            if self.round.had_backlog {
                self.window = self.next_window(path).clamp(MIN_WINDOW, MAX_WINDOW);
            }
            self.round = Round { end: now + path.rtt.max(SHORTEST_ROUND), ..Round::default() };
        }
        self.bucket.per_second = self.window / path.rtt.max(SHORTEST_SPREAD).as_secs_f64();
    }

    fn next_window(&mut self, path: Path) -> f64 {
        let Round { sent, admitted, acknowledged, .. } = self.round;
        let resent = sent.saturating_sub(admitted);
        if path.queueing > MAX_QUEUEING || resent as f64 > sent as f64 * MAX_RESENT_SHARE {
            self.has_backed_off = true;
            return self.window * 0.75;
        }
        // Growing by what got through keeps a slow link from being flooded before it can tell.
        self.window + acknowledged as f64 / if self.has_backed_off { 8.0 } else { 1.0 }
    }

    /// Whether `bytes` of new data may go now.
    pub fn admit(&mut self, now: Duration, bytes: usize) -> bool {
        let admitted = self.bucket.take(now, bytes as f64);
        self.round.admitted += if admitted { bytes } else { 0 };
        admitted
    }

    pub fn ready_at(&self, bytes: usize) -> Duration {
        self.bucket.ready_at(bytes as f64)
    }

    pub fn note_backlog(&mut self) {
        self.round.had_backlog = true;
    }

    pub fn count_acknowledged(&mut self, bytes: usize) {
        self.round.acknowledged += bytes;
    }

    /// New and resent alike.
    pub fn count_sent(&mut self, bytes: usize) {
        self.round.sent += bytes;
    }
}

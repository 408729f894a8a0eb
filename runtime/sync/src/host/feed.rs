//! One guest's snapshots. An object is sent until the guest has acknowledged how it stands.

mod budget;
mod fill;
mod flights;
mod knowledge;
mod known;
mod memos;

use std::collections::BTreeMap;
use std::time::Duration;

use budget::Budget;
use fill::Room;
use flights::{Ack, Flights, Run};
use knowledge::{Due, Knowledge, Survey};
use known::{Known, Own};
use kumpu_net::OVERHEAD;
use kumpu_sim::Tick;
use memos::Memos;

use super::audience::{Audience, Role};
use super::nearby::Nearby;
use super::share::Share;
use crate::prefetch::prefetch;
use crate::wire::{Header, Key, Stamp};

/// Bytes past which even fields and predicted bodies wait for the next snapshot.
const MAX_ESSENTIAL: usize = 16_000;
/// Seconds that prediction looks ahead, beyond the round trip.
const LOOK_AHEAD: f32 = 0.25;
/// After this many snapshots with no word from the guest, it gets only one in eight.
const PATIENCE: u32 = 45;

#[derive(Default)]
pub struct Feed {
    knowledge: Knowledge,
    flights: Flights,
    /// The last acknowledgement, and when it came if it has not been taken in yet. That waits for
    /// the next snapshot, which reads the same records.
    ack: (Ack, Option<Duration>),
    large: BTreeMap<Key, (Tick, Own)>,
    sequence: u16,
    lag: Option<Stamp>,
    first_tick: Option<Tick>,
    is_whole: bool,
    unanswered: u32,
    budget: Budget,
    /// How many objects there was room for, if some had to wait.
    capacity: Option<usize>,
}

/// What all guests' snapshots of one tick are made with.
pub struct Round<'a> {
    pub now: Duration,
    pub share: &'a Share,
    pub nearby: &'a Nearby,
    pub bench: &'a mut Workbench,
}

/// What all guests' snapshots are worked out in, one after another.
#[derive(Default)]
pub struct Workbench {
    pub memos: Memos,
    survey: Survey,
    runs: Vec<Run>,
}

#[derive(Default)]
pub struct Sent {
    pub datagrams: Vec<Vec<u8>>,
    pub large: Vec<Vec<u8>>,
}

impl Feed {
    pub fn note_lag(&mut self, lag: Stamp) {
        self.lag = Some(self.lag.filter(|worst| worst.minus(lag).0 as i16 > 0).unwrap_or(lag));
    }

    pub fn acknowledge(&mut self, now: Duration, newest: u16, received: u64) {
        self.unanswered = 0;
        let ack = Ack { newest, received };
        if ack != self.ack.0 {
            self.take_in_ack();
            self.ack = (ack, Some(now));
        }
    }

    fn take_in_ack(&mut self) {
        if let Some(at) = self.ack.1.take() {
            self.flights.land(at, self.ack.0, &mut self.knowledge, &mut self.budget);
        }
    }

    /// Fetches the guest's records, two snapshots before its own.
    pub fn prefetch_records(&self) {
        prefetch(&*self.knowledge.objects);
        self.flights.prefetch();
    }

    /// Fetches what those point to, one snapshot before.
    pub fn prefetch_samples(&self) {
        self.flights.prefetch_samples(&self.knowledge);
    }

    pub fn got_large(&mut self, key: Key, tick: Tick) {
        if self.large.get(&key).is_some_and(|(sent, _)| *sent == tick) {
            let own = self.large.remove(&key).and_then(|(_, own)| own);
            for known in self.knowledge.between(key, key, 0) {
                known.is_on_its_way = false;
                known.acknowledge(tick, &own);
            }
        }
    }

    /// `header` is that of the first datagram, with as much filled in as the caller knows.
    pub fn snapshot(&mut self, round: &mut Round, audience: &Audience, mut header: Header) -> Sent {
        self.take_in_ack();
        self.knowledge.follow(round.share, round.nearby, audience, &mut round.bench.survey);
        self.unanswered += 1;
        if self.unanswered > PATIENCE && !self.unanswered.is_multiple_of(8) {
            return Sent::default();
        }
        let first_tick = *self.first_tick.get_or_insert(header.tick);
        let look_ahead = LOOK_AHEAD + self.budget.round_trip.as_secs_f32();
        let survey = &mut round.bench.survey;
        let essential = self.knowledge.survey(round.share, audience, look_ahead, survey);
        let mut order = std::mem::take(&mut survey.due);
        let (due, waiting) = (order.len(), order.len() + survey.paused);
        let chosen = self.choose(&mut order[essential..], round.share, audience);
        order.truncate(essential + chosen);

        let is_missing = |known: &Known| known.is_missing_since(first_tick);
        self.is_whole = self.is_whole || !self.knowledge.objects.iter().any(is_missing);
        header
            .head
            .iter_mut()
            .for_each(|head| (head.whole, head.lag) = (self.is_whole, self.lag.take()));
        let (mut sent, mut done, mut spent) = (Sent::default(), 0, 0);
        let allowance = self.budget.allowance(round.now);
        // What prediction needs goes even over the budget, and so does one more, so none starves.
        let floor = |done: usize, spent: usize| {
            if spent < MAX_ESSENTIAL { (essential + 1).saturating_sub(done) } else { 0 }
        };
        while sent.datagrams.is_empty()
            || (done < order.len() && (spent < allowance || floor(done, spent) > 0))
        {
            self.sequence = self.sequence.wrapping_add(1);
            header.sequence = self.sequence;
            let room =
                Room { bytes: allowance.saturating_sub(spent), at_least: floor(done, spent) };
            let (mut datagram, count) =
                self.fill(round, &header, &order[done..], room, &mut sent.large);
            done += count;
            // A match that fits one datagram need not wait a round trip to be known whole.
            if let Some(head) = header
                .head
                .as_mut()
                .filter(|head| !head.whole && done == waiting && self.large.is_empty())
            {
                head.whole = true;
                self.flights.take_back();
                datagram = self.fill(round, &header, &order, room, &mut sent.large).0;
            }
            header.head = None;
            spent += datagram.len() + OVERHEAD;
            sent.datagrams.push(datagram);
        }
        round.bench.survey.due = order;
        self.budget.spent(spent);
        self.capacity = (done < due).then(|| done.saturating_sub(essential) + 1);
        sent
    }

    /// When not all will fit, puts first the nearest and those that have waited longest, and counts them.
    fn choose(&mut self, due: &mut [Due], share: &Share, audience: &Audience) -> usize {
        let Some(capacity) = self.capacity.filter(|&capacity| capacity < due.len()) else {
            return due.len();
        };
        let known = &mut self.knowledge.objects;
        for &(at, _) in due.iter() {
            let known = &mut known[at];
            let facts = known.place().map(|place| &share.items[place].facts);
            let body = facts.filter(|facts| facts.role != Role::Fields);
            let distance = body.map_or(0.0, |facts| audience.distance(facts));
            known.urgency += (1.0 + distance / 10.0).recip();
        }
        // The most urgent go first, and then as many again in case there is more room. Each of
        // the two is in the order of keys, which codes shortest.
        let by_urgency = |a: &Due, b: &Due| known[b.0].urgency.total_cmp(&known[a.0].urgency);
        let last = (due.len() - 1).min(capacity * 3 / 2);
        let first = (capacity * 3 / 4).clamp(1, last);
        due.select_nth_unstable_by(last, by_urgency);
        let due = &mut due[..=last];
        due.select_nth_unstable_by(first, by_urgency);
        let (urgent, spare) = due.split_at_mut(first);
        urgent.sort_unstable_by_key(|(at, _)| *at);
        spare.sort_unstable_by_key(|(at, _)| *at);
        last + 1
    }
}

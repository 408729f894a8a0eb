//! One guest's snapshots. An object is sent until the guest has acknowledged how it stands.

use std::collections::VecDeque;
use std::time::Duration;

use kumpu_net::{MAX_UNRELIABLE, OVERHEAD};
use kumpu_sim::Tick;

use super::audience::{Audience, Role};
use super::budget::Budget;
use super::share::Share;
use crate::wire::{Epoch, Flags, Head, Header, Key, Objects, Sample, Stamp, Writer};

/// Datagrams that are remembered until they are acknowledged.
const MAX_IN_FLIGHT: usize = 512;
/// Bytes past which even fields and predicted bodies wait for the next snapshot.
const MAX_ESSENTIAL: usize = 16_000;
/// Bodies of others that a guest predicts at once.
const MAX_PREDICTED: usize = 32;
/// Seconds that prediction looks ahead, beyond the round trip.
const LOOK_AHEAD: f32 = 0.25;
/// After this many snapshots with no word from the guest, it gets only one in eight.
const PATIENCE: u32 = 45;

#[derive(Default)]
pub struct Feed {
    /// In the order of their keys.
    known: Vec<Known>,
    spare: Vec<Known>,
    in_flight: VecDeque<Flight>,
    sequence: u16,
    lag: Option<Stamp>,
    first_tick: Option<Tick>,
    is_whole: bool,
    unanswered: u32,
    budget: Budget,
    /// How many objects filled the budget the last time that it ran out.
    capacity: Option<usize>,
}

struct Known {
    key: Key,
    /// How it stands, and since when. It has no sample once it is gone or out of view.
    sample: Option<Sample>,
    since: Tick,
    /// When it last came into view. Nothing from before that is a baseline.
    entered: Tick,
    acknowledged: Tick,
    baseline: Option<(Tick, Sample)>,
    /// A sample too large for a datagram, on its way by the reliable lane.
    large: Option<Box<(Tick, Sample)>>,
    /// Grows while it waits for room, faster the nearer it is.
    urgency: f32,
}

struct Flight {
    sequence: u16,
    sent_at: Duration,
    tick: Tick,
    objects: Vec<(Key, Option<Sample>)>,
}

/// A datagram ends once it has this many bytes, unless it has fewer objects than this.
#[derive(Clone, Copy)]
struct Room {
    bytes: usize,
    at_least: usize,
}

#[derive(Default)]
pub struct Sent {
    pub datagrams: Vec<Vec<u8>>,
    pub large: Vec<Vec<u8>>,
}

impl Known {
    fn new(key: Key, tick: Tick) -> Self {
        let (sample, acknowledged, baseline, large, urgency) = Default::default();
        Self { key, sample, since: tick, entered: tick, acknowledged, baseline, large, urgency }
    }

    fn is_due(&self) -> bool {
        self.acknowledged < self.since && self.large.is_none()
    }

    #[inline]
    fn acknowledge(&mut self, tick: Tick, sample: Option<Sample>) {
        if tick > self.acknowledged && tick >= self.entered {
            self.acknowledged = tick;
            self.baseline = sample.map(|sample| (tick, sample));
        }
    }
}

impl Feed {
    pub fn note_lag(&mut self, lag: Stamp) {
        self.lag = Some(self.lag.filter(|worst| worst.minus(lag).0 as i16 > 0).unwrap_or(lag));
    }

    pub fn acknowledge(&mut self, now: Duration, newest: u16, received: u64) {
        self.unanswered = 0;
        let age = |flight: &Flight| newest.wrapping_sub(flight.sequence);
        let (known, budget) = (&mut self.known, &mut self.budget);
        self.in_flight.retain_mut(|flight| match age(flight) {
            age @ ..64 if received >> age & 1 == 1 => {
                budget.arrived(now, now.saturating_sub(flight.sent_at));
                let mut next = 0;
                for (key, sample) in flight.objects.drain(..) {
                    if let Some(at) = find(known, key, next) {
                        known[at].acknowledge(flight.tick, sample);
                        next = at + 1;
                    }
                }
                false
            }
            age if (64..u16::MAX / 2).contains(&age) => {
                budget.lost();
                false
            }
            _ => true,
        });
    }

    pub fn got_large(&mut self, key: Key, tick: Tick) {
        let Some(known) = find(&self.known, key, 0).map(|at| &mut self.known[at]) else { return };
        if let Some(large) = known.large.take_if(|large| large.0 == tick) {
            known.acknowledge(tick, Some(large.1));
        }
    }

    pub fn snapshot(
        &mut self,
        (now, rtt): (Duration, Duration),
        share: &Share,
        audience: &Audience,
        epoch: Epoch,
        mut head: Head,
    ) -> Sent {
        self.unanswered += 1;
        if self.unanswered > PATIENCE && !self.unanswered.is_multiple_of(8) {
            return Sent::default();
        }
        let tick = audience.state.beat();
        let first_tick = *self.first_tick.get_or_insert(tick);
        let (mut order, rest) = self.survey(share, audience, LOOK_AHEAD + rtt.as_secs_f32());
        let (essential, waiting) = (order.len(), order.len() + rest.len());
        order.extend(self.choose(rest, share, audience));

        let is_missing =
            |known: &Known| known.entered == first_tick && known.acknowledged < first_tick;
        self.is_whole = self.is_whole || !self.known.iter().any(is_missing);
        (head.whole, head.lag) = (self.is_whole, self.lag.take());
        let (mut sent, mut done, mut spent) = (Sent::default(), 0, 0);
        let mut header = Header { sequence: 0, epoch, tick, head: Some(head) };
        let allowance = self.budget.allowance(now);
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
                self.fill(now, &header, &order[done..], room, &mut sent.large);
            done += count;
            // A match that fits one datagram need not wait a round trip to be known whole.
            if let Some(head) = header.head.as_mut().filter(|head| !head.whole && done == waiting)
                && self.known.iter().all(|known| known.large.is_none())
            {
                head.whole = true;
                self.in_flight.pop_back();
                datagram = self.fill(now, &header, &order, room, &mut sent.large).0;
            }
            header.head = None;
            spent += datagram.len() + OVERHEAD;
            sent.datagrams.push(datagram);
        }
        self.budget.spent(spent);
        self.capacity = (done < waiting).then(|| done.saturating_sub(essential) + 1);
        sent
    }

    /// Brings what is known up to date. Returns the places of what is due: first what prediction
    /// needs, with the fields, and then the rest with the place of each in the share.
    fn survey(
        &mut self,
        share: &Share,
        audience: &Audience,
        look_ahead: f32,
    ) -> (Vec<usize>, Vec<(usize, usize)>) {
        let tick = audience.state.beat();
        std::mem::swap(&mut self.known, &mut self.spare);
        let (mut before, list) = (self.spare.drain(..).peekable(), &mut self.known);
        let (mut own, mut fields, mut rest, mut neighbours) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        let retire = |mut known: Known, list: &mut Vec<Known>, due: &mut Vec<usize>| {
            if known.sample.take().is_some() {
                (known.since, known.baseline, known.large) = (tick, None, None);
            }
            if known.is_due() {
                due.push(list.len());
                list.push(known);
            }
        };
        for (place, item) in share.items.iter().enumerate() {
            while let Some(gone) = before.next_if(|known| known.key < item.key) {
                retire(gone, list, &mut fields);
            }
            let known = before.next_if(|known| known.key == item.key);
            let flags = known.as_ref().and_then(|known| Some(known.sample.as_ref()?.flags));
            if !audience.sees(&item.facts, flags.is_some()) {
                known.into_iter().for_each(|known| retire(known, list, &mut fields));
                continue;
            }
            let is_own = audience.owns(&item.facts);
            let predicted = match item.facts.role {
                Role::Fields | Role::Fixed => false,
                Role::Dynamic if !is_own => {
                    let did = flags.is_some_and(|flags| flags.has(Flags::PREDICTED));
                    let near = neighbours < MAX_PREDICTED
                        && audience.may_touch(&item.facts, look_ahead, did);
                    neighbours += usize::from(near);
                    near
                }
                role => is_own || role == Role::Predicted,
            };
            let mut known =
                known.filter(|_| flags.is_some()).unwrap_or_else(|| Known::new(item.key, tick));
            let sample = item.sample(audience.viewer(item), predicted);
            if !known.sample.as_ref().is_some_and(|was| was.says_the_same(&sample)) {
                (known.sample, known.since) = (Some(sample), tick);
            }
            match known.is_due() {
                true if predicted || is_own => own.push(list.len()),
                true if item.facts.role == Role::Fields => fields.push(list.len()),
                true => rest.push((list.len(), place)),
                false => {}
            }
            list.push(known);
        }
        before.for_each(|gone| retire(gone, list, &mut fields));
        own.append(&mut fields);
        (own, rest)
    }

    /// As many as there was room for last time: the nearest, and those that have waited longest.
    fn choose(
        &mut self,
        mut due: Vec<(usize, usize)>,
        share: &Share,
        audience: &Audience,
    ) -> impl Iterator<Item = usize> + use<> {
        if let Some(capacity) = self.capacity.filter(|&capacity| capacity < due.len()) {
            for &(at, place) in &due {
                self.known[at].urgency +=
                    (1.0 + audience.distance(&share.items[place].facts) / 10.0).recip();
            }
            // The most urgent go first, and then half as many again in case there is more room.
            // Each of the two is in the order of keys, which codes shortest.
            let by_urgency = |a: &(usize, _), b: &(usize, _)| {
                self.known[b.0].urgency.total_cmp(&self.known[a.0].urgency)
            };
            let (first, all) = (capacity * 3 / 4, (due.len() - 1).min(capacity * 3 / 2));
            due.select_nth_unstable_by(all, by_urgency);
            due.truncate(all + 1);
            due.select_nth_unstable_by(first.max(1).min(all), by_urgency);
            let (urgent, spare) = due.split_at_mut(first.max(1).min(all));
            urgent.sort_unstable();
            spare.sort_unstable();
        }
        due.into_iter().map(|(at, _)| at)
    }

    /// One datagram, and how many of `order` it has dealt with.
    fn fill(
        &mut self,
        now: Duration,
        header: &Header,
        order: &[usize],
        room: Room,
        large: &mut Vec<Vec<u8>>,
    ) -> (Vec<u8>, usize) {
        let begin = |header: &Header| {
            let mut out = Writer::default();
            header.write(&mut out);
            (out, Objects::new(header.tick))
        };
        let (mut out, mut objects) = begin(header);
        let mut flight = Flight {
            sequence: header.sequence,
            sent_at: now,
            tick: header.tick,
            objects: Vec::with_capacity(order.len().min(1_024)),
        };
        let mut count = 0;
        for &at in order {
            if count >= room.at_least && out.size() >= room.bytes {
                break;
            }
            let Known { key, sample, baseline, large: on_its_way, urgency, .. } =
                &mut self.known[at];
            if objects.write(&mut out, MAX_UNRELIABLE, *key, sample.as_mut(), baseline.as_ref()) {
                flight.objects.push((*key, sample.clone()));
            } else {
                let (mut alone, mut objects) = begin(&Header { head: None, ..*header });
                objects.write(&mut alone, usize::MAX, *key, sample.as_mut(), baseline.as_ref());
                if alone.size() < MAX_UNRELIABLE {
                    break;
                }
                Objects::end(&mut alone);
                large.push(alone.finish());
                *on_its_way = sample.clone().map(|sample| Box::new((header.tick, sample)));
            }
            *urgency = 0.0;
            count += 1;
        }
        Objects::end(&mut out);
        self.in_flight.drain(..(self.in_flight.len() + 1).saturating_sub(MAX_IN_FLIGHT));
        self.in_flight.push_back(flight);
        (out.finish(), count)
    }
}

/// Keys come mostly in order, so `likely` is tried first.
#[inline]
fn find(known: &[Known], key: Key, likely: usize) -> Option<usize> {
    if known.get(likely).is_some_and(|known| known.key == key) {
        return Some(likely);
    }
    known.binary_search_by_key(&key, |known| known.key).ok()
}

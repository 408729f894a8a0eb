//! Packs the objects that a guest is due into one datagram.

use kumpu_net::MAX_UNRELIABLE;
use kumpu_sim::Viewer;

use super::flights::Run;
use super::knowledge::Due;
use super::{Feed, Round};
use crate::wire::{Header, Memo, Objects, Writer};

/// Snapshots before another player is sent again, in a large room. The answer has time to come.
const PAUSE: u8 = 7;

/// A datagram ends once it has this many bytes, unless it has fewer objects than this.
#[derive(Clone, Copy)]
pub struct Room {
    pub bytes: usize,
    pub at_least: usize,
}

/// A datagram in the making.
struct Datagram {
    out: Writer,
    objects: Objects,
}

impl Datagram {
    fn new(header: &Header, objects: usize) -> Self {
        let mut out = Writer::with_room(MAX_UNRELIABLE.min(64 + 8 * objects));
        header.write(&mut out);
        Self { out, objects: Objects::new(header.tick, header.fall) }
    }

    fn finish(mut self) -> Vec<u8> {
        Objects::end(&mut self.out);
        self.out.finish()
    }
}

impl Feed {
    /// One datagram, and how many of `order` it has dealt with.
    pub(super) fn fill(
        &mut self,
        round: &mut Round,
        header: &Header,
        order: &[Due],
        room: Room,
        large: &mut Vec<Vec<u8>>,
    ) -> (Vec<u8>, usize) {
        let (mut datagram, mut count) = (Datagram::new(header, order.len()), 0);
        let mut next = usize::MAX;
        while let Some((at, own)) = order.get(count) {
            let is_full = datagram.out.size() >= room.bytes && count >= room.at_least;
            if is_full && room.bytes < MAX_UNRELIABLE {
                break;
            }
            let mut done = self.repeat(round, header, &order[count..], room, &mut datagram);
            if done == 0 {
                match self.write(round, header, &order[count], &mut datagram, large) {
                    Written::Aboard => done = 1,
                    Written::Apart => count += 1,
                    Written::NoRoom => break,
                }
            }
            if done > 0 {
                let [first, last] = [0, done - 1].map(|it| self.knowledge.objects[at + it].key);
                match round.bench.runs.last_mut().filter(|run| *at == next && run.own.is_none()) {
                    Some(run) if own.is_none() => run.last = last,
                    _ => round.bench.runs.push(Run { first, last, at: *at, own: own.clone() }),
                }
                (count, next) = (count + done, at + done);
            }
        }
        self.flights.add(round.now, header.sequence, header.tick, &mut round.bench.runs);
        (datagram.finish(), count)
    }

    /// Copies neighbours that other guests get in the same way, which is most of what a snapshot
    /// holds. It stops at the first that is not so, and counts them.
    fn repeat(
        &mut self,
        round: &mut Round,
        header: &Header,
        order: &[Due],
        room: Room,
        Datagram { out, objects }: &mut Datagram,
    ) -> usize {
        let (first, limit) = (order[0].0, room.bytes.min(MAX_UNRELIABLE - Memo::MOST_BYTES));
        let known = &mut self.knowledge.objects[first..];
        let (ages, items) = (known[0].plain_ages(header.tick), &round.share.items);
        let column = ages.and_then(|ages| round.bench.memos.column(items, header, ages));
        let Some((ages, mut column)) = ages.zip(column) else { return 0 };
        let (baselines, is_entity) = (known[0].baselines(), known[0].key.is_entity());
        let alike =
            order.iter().zip(&*known).zip(first..).map_while(|(((at, own), known), next)| {
                let is_alike = *at == next && own.is_none() && known.baselines() == baselines;
                let is_alike = is_alike && known.key.is_entity() == is_entity;
                Some((known.key, is_alike.then(|| column.get(known.place))??))
            });
        let count = objects.repeat(out, limit, ages, alike);
        if self.capacity.is_some() || !is_entity {
            known[..count].iter_mut().for_each(|it| (it.urgency, it.pause) = (0.0, PAUSE));
        }
        count
    }

    #[inline(never)]
    fn write(
        &mut self,
        round: &mut Round,
        header: &Header,
        (at, own): &Due,
        Datagram { out, objects }: &mut Datagram,
        large: &mut Vec<Vec<u8>>,
    ) -> Written {
        let (known, own, tick) = (&mut self.knowledge.objects[*at], own.as_ref(), header.tick);
        let (key, item) = (known.key, known.place().map(|place| &round.share.items[place]));
        let ages = item.map(|item| known.ages(item, tick)).unwrap_or_default();
        let delta = || known.delta(item?, tick, ages, own);
        let mut written = Written::Aboard;
        if !objects.write(out, MAX_UNRELIABLE, (key, ages), delta()) {
            let mut alone = Datagram::new(&Header { head: None, ..*header }, 1);
            alone.objects.add(&mut alone.out, key, ages, delta());
            if alone.out.size() < MAX_UNRELIABLE {
                return Written::NoRoom;
            }
            large.push(alone.finish());
            // It may be long on its way, so it is kept even if it is the common one.
            let kept = own.or(item.map(|item| item.sample(Viewer::Other, false)));
            self.large.insert(key, (tick, kept.cloned()));
            (known.is_on_its_way, written) = (true, Written::Apart);
        }
        known.sent(tick, own);
        known.pause = PAUSE;
        written
    }
}

enum Written {
    Aboard,
    /// It is too large for any datagram, and goes by the reliable lane.
    Apart,
    NoRoom,
}

//! The samples that a guest has been sent, which later ones are coded against.

use std::cell::Cell;
use std::collections::VecDeque;

use kumpu_sim::{Tick, limits};

use super::lease::Account;
use super::{Epoch, Header, Key, Malformed, Objects, Placement, Reader, Sample, Update, merge};
use crate::prefetch::prefetch;

/// A datagram that is this many ticks older than the newest is dropped. So what is gone need be
/// remembered only that long, to keep a late datagram from bringing it back.
const MAX_LATE: u64 = 600;
const MAX_OBJECTS: usize = 4 * limits::ENTITIES;
/// Samples that are kept for interpolation, and beyond what baselines need for late datagrams.
const KEPT: usize = 10;
const SPARE: usize = 4;
/// A host that never moves its baseline cannot make a guest keep more than this, of one object and
/// of all.
const MAX_SAMPLES: usize = 1_024;
const MAX_ALL_SAMPLES: usize = 32 * limits::ENTITIES;

/// The most objects that are fetched ahead.
const MAX_AHEAD: usize = 256;

/// What is worked out once from each sample's placement, and kept with it.
pub trait Derived {
    fn of(placement: &Placement) -> Self;
}

impl Derived for () {
    fn of(_: &Placement) {}
}

/// Each object's samples, and a `T` for the owner to keep beside them.
#[derive(Default)]
pub struct Received<M, T> {
    /// In the order of their keys.
    pub objects: Vec<(Key, Samples<M>, T)>,
    count: usize,
    account: Account,
    newest: Tick,
    swept_at: Tick,
}

#[derive(Default)]
pub struct Samples<M> {
    /// By tick.
    pub points: VecDeque<Point<M>>,
    /// Samples up to this tick no longer count: the object was gone, or they have been dropped.
    floor: Option<Tick>,
    /// The newest point was sent again at this tick, just as it was.
    repeated_at: Tick,
}

pub struct Point<M> {
    pub tick: Tick,
    pub epoch: Epoch,
    pub sample: Sample,
    pub motion: M,
}

impl<M: Derived + Default, T: Default> Received<M, T> {
    /// Takes in a whole datagram or none of it. For a large one, it gives the objects that it held.
    pub fn receive(
        &mut self,
        payload: &[u8],
        is_large: bool,
    ) -> Result<(Header, Vec<Key>), Malformed> {
        let input = &mut Reader::new(payload);
        let header = Header::read(input)?;
        if !is_large && header.tick.0 + MAX_LATE < self.newest.0 {
            return Err(Malformed);
        }
        self.prefetch();
        let mut objects = Objects::new(header.tick, header.fall);
        objects.account = Some(self.account.clone());
        let mut updates = Vec::with_capacity(payload.len().min(2_048) / 2);
        let found = Cell::new(Ok(0));
        let samples = |key| {
            found.set(self.find(key, found.get()));
            let object = found.get().ok().map(|at| &self.objects[at].1);
            move |tick| object?.as_of(tick)
        };
        while let Some(update) = objects.read(input, samples)? {
            updates.push(update);
            if self.objects.len() + updates.len() > MAX_OBJECTS {
                return Err(Malformed);
            }
        }
        let keys = updates.iter().filter(|_| is_large).map(|update| update.key).collect();
        self.make_room(&updates);
        let most = if self.count < MAX_ALL_SAMPLES { MAX_SAMPLES } else { KEPT };
        for Update { key, needs, sample } in updates {
            found.set(self.find(key, found.get()));
            let samples = &mut self.objects[found.get().expect("room was made for it")].1;
            self.count -= samples.points.len();
            match sample {
                Some(sample) if !key.is_entity() && samples.repeats(&header, &sample) => {}
                Some(sample) => samples.add(&header, sample, needs, most),
                None => samples.drop_until(header.tick),
            }
            self.count += samples.points.len();
        }
        self.newest = self.newest.max(header.tick);
        if self.newest.0 > self.swept_at.0 + MAX_LATE / 4 {
            self.swept_at = self.newest;
            let is_recent = |tick: Tick| tick.0 + MAX_LATE >= self.swept_at.0;
            self.objects.retain(|(_, it, _)| !it.is_empty() || it.floor.is_some_and(is_recent));
        }
        Ok((header, keys))
    }

    pub fn get(&self, key: Key) -> Option<&Samples<M>> {
        self.find(key, Ok(usize::MAX)).ok().map(|at| &self.objects[at].1)
    }

    /// As a binary search does. Objects mostly come in order, so it first looks just past the `last`.
    fn find(&self, key: Key, last: Result<usize, usize>) -> Result<usize, usize> {
        let (Ok(last) | Err(last)) = last;
        let mut next = self.objects.get(last..).unwrap_or_default().iter().take(8);
        let near = next.position(|object| object.0 == key).map(|steps| Ok(last + steps));
        near.unwrap_or_else(|| self.objects.binary_search_by_key(&key, |object| object.0))
    }

    fn make_room(&mut self, updates: &[Update]) {
        let unknown = updates.iter().filter(|it| it.needs.is_none() && self.get(it.key).is_none());
        let mut new: Vec<_> =
            unknown.map(|it| (it.key, Samples::default(), T::default())).collect();
        merge(&mut self.objects, &mut new, |object| object.0);
    }

    /// Fetches the samples that a datagram is likely to need. In a process of many guests they have
    /// left the cache.
    fn prefetch(&self) {
        let entities = self.objects.iter().rev().take_while(|it| it.0.is_entity());
        for (_, Samples { points, .. }, _) in entities.take(MAX_AHEAD) {
            let newest = points.iter().rev().take(3);
            newest.chain(points.front()).chain(points.get(SPARE)).for_each(prefetch);
        }
    }
}

impl<M: Derived> Samples<M> {
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The object as it stood at `tick`. It is not sent again while it stays the same.
    fn as_of(&self, tick: Tick) -> Option<&Sample> {
        self.points.iter().rev().find(|point| point.tick <= tick).map(|point| &point.sample)
    }

    /// Fields are sent until the host has heard that they came. One copy will do, and it stands
    /// for any that was overtaken by a later copy, too.
    fn repeats(&mut self, header: &Header, sample: &Sample) -> bool {
        let is_same = |it: &Point<M>| it.epoch == header.epoch && it.sample.cold == sample.cold;
        if self.points.back().is_some_and(is_same) {
            self.repeated_at = self.repeated_at.max(header.tick);
        }
        header.tick <= self.repeated_at && self.as_of(header.tick).is_some()
    }

    fn add(&mut self, header: &Header, sample: Sample, needs: Option<Tick>, most: usize) {
        let (&Header { tick, epoch, .. }, points) = (header, &mut self.points);
        let at = points.iter().rposition(|point| point.tick <= tick).map_or(0, |at| at + 1);
        if self.floor >= Some(tick) || (at > 0 && points[at - 1].tick == tick) {
            return;
        }
        // Most of a large match never changes.
        points.reserve_exact(usize::from(points.is_empty()));
        points.insert(at, Point { tick, epoch, motion: M::of(&sample.placement), sample });
        // The host's baseline only moves on, so it has no use for anything older.
        while self.points.len() > most
            || (self.points.len() > KEPT && Some(self.points[SPARE].tick) < needs)
        {
            self.drop_until(self.points[0].tick);
        }
    }

    fn drop_until(&mut self, tick: Tick) {
        self.floor = self.floor.max(Some(tick));
        while self.points.pop_front_if(|point| point.tick <= tick).is_some() {}
        if self.points.is_empty() {
            self.points.shrink_to_fit();
        }
    }
}

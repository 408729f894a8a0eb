//! What one guest has of one object.

use std::rc::Rc;

use kumpu_sim::Tick;

use super::share::{Item, NOWHERE};
use crate::wire::{Ages, Delta, Key, Sample};

/// Every snapshot reads one for each guest and object, so it is kept small.
pub struct Known {
    pub key: Key,
    /// Its place in the share, or [`NOWHERE`] once it is gone or out of view.
    pub place: u32,
    /// Grows while it waits for room, faster the nearer it is.
    pub urgency: f32,
    /// When it last came into view or went out of it. Nothing from before that counts.
    pub entered: Tick,
    /// The tick of the baseline, and how much older the sample before that is. 0 is none.
    pub acknowledged: Tick,
    gap: u8,
    pub is_predicted: bool,
    /// Whether the guest needs no more record of it.
    pub is_spent: bool,
    /// Snapshots that it sits out, if it is another player in a large room.
    pub pause: u8,
    /// Whether a sample that is too large for a datagram is on its way by the reliable lane.
    pub is_on_its_way: bool,
    /// Only for an object that has had a sample for this guest alone.
    special: Option<Box<Special>>,
}

#[derive(Default)]
struct Special {
    /// The baseline, and the sample before it.
    basis: [Own; 2],
    /// What was last sent, and when it first was.
    sent: Own,
    since: Tick,
}

/// A sample for this guest alone. None stands for the common one, which the share remembers.
pub type Own = Option<Rc<Sample>>;

impl Known {
    pub fn new(key: Key, place: u32, entered: Tick) -> Self {
        let (urgency, acknowledged, gap, is_predicted, is_on_its_way, special) = Default::default();
        Self {
            key,
            place,
            urgency,
            entered,
            acknowledged,
            gap,
            is_predicted,
            is_spent: false,
            pause: 0,
            is_on_its_way,
            special,
        }
    }

    /// For an object that the guest had as it stood at `tick`.
    pub fn as_of(key: Key, place: u32, tick: Tick) -> Self {
        Self { acknowledged: tick, ..Self::new(key, place, Tick(0)) }
    }

    /// It has gone or left the view, which the guest is told until it has heard.
    pub fn retire(&mut self, tick: Tick) {
        *self = Self::new(self.key, NOWHERE, tick);
    }

    #[inline]
    pub fn place(&self) -> Option<usize> {
        (self.place != NOWHERE).then_some(self.place as usize)
    }

    /// Whether the guest gets it like any other guest.
    #[inline]
    pub fn is_ordinary(&self) -> bool {
        self.special.is_none() & !self.is_predicted & !self.is_on_its_way
    }

    pub fn warm(&self) -> u64 {
        self.acknowledged.0 ^ self.special.as_ref().map_or(0, |special| special.since.0)
    }

    #[inline]
    pub fn acknowledge(&mut self, tick: Tick, own: &Own) {
        if tick <= self.acknowledged || tick < self.entered {
            return;
        }
        let gap = if self.acknowledged.0 == 0 { 0 } else { tick.0 - self.acknowledged.0 };
        (self.acknowledged, self.gap) = (tick, gap.try_into().unwrap_or(0));
        if self.special.is_some() || own.is_some() {
            let basis = &mut self.special.get_or_insert_default().basis;
            basis[1] = std::mem::replace(&mut basis[0], own.clone());
            // Such as a body that is no longer predicted: it is like any other again.
            self.special.take_if(|it| {
                it.since <= tick && it.sent.is_none() && it.basis.iter().all(Option::is_none)
            });
        }
    }

    #[inline]
    pub fn sent(&mut self, tick: Tick, own: Option<&Rc<Sample>>) {
        // Memory that is only read need not be written back.
        if self.urgency > 0.0 {
            self.urgency = 0.0;
        }
        if !self.was_sent(own) {
            let special = self.special.get_or_insert_default();
            (special.sent, special.since) = (own.cloned(), tick);
        }
    }

    #[inline]
    fn was_sent(&self, own: Option<&Rc<Sample>>) -> bool {
        self.special.as_ref().and_then(|special| special.sent.as_ref()).map(Rc::as_ptr)
            == own.map(Rc::as_ptr)
    }

    #[inline]
    pub fn has(&self, item: &Item, own: Option<&Rc<Sample>>) -> bool {
        let since =
            self.special.as_ref().map_or(self.entered, |special| special.since.max(self.entered));
        (own.is_some() || self.acknowledged >= item.changed_at)
            && self.acknowledged >= since
            && self.was_sent(own)
    }

    #[inline]
    fn own(&self, at: usize) -> Option<&Rc<Sample>> {
        self.special.as_ref()?.basis[at].as_ref()
    }

    /// Its ages as they would be if the share had kept every sample, for an object that this guest
    /// gets like any other.
    #[inline]
    pub fn plain_ages(&self, tick: Tick) -> Option<Ages> {
        let is_plain = self.special.is_none() && self.acknowledged.0 > 0;
        is_plain.then(|| Ages { age: tick.0 - self.acknowledged.0, gap: self.gap.into() })
    }

    /// Which of the guest's samples can still be coded against, and whether those are common.
    #[inline]
    pub fn ages(&self, item: &Item, tick: Tick) -> (Ages, bool) {
        let (base, prior) = (self.acknowledged, Tick(self.acknowledged.0 - u64::from(self.gap)));
        let (own_base, own_prior) = (self.own(0).is_some(), self.own(1).is_some());
        let base = (base.0 > 0 && (own_base || base >= item.known_from)).then_some(base);
        let prior = (own_prior || prior >= item.known_from).then_some(prior);
        (Ages::of(tick, base, prior), !own_base && !own_prior)
    }

    pub fn delta<'a>(
        &'a self,
        item: &'a Item,
        tick: Tick,
        ages: Ages,
        own: Option<&'a Rc<Sample>>,
    ) -> Option<Delta<'a>> {
        let find = |ago: u64, own: Option<&'a Rc<Sample>>| {
            own.map(|own| &**own).or_else(|| item.common(Tick(tick.0 - ago)))
        };
        let base = if ages.age > 0 { find(ages.age, self.own(0)) } else { None };
        let prior = if ages.gap > 0 { find(ages.age + ages.gap, self.own(1)) } else { None };
        Some(Delta { sample: find(0, own)?, base, prior })
    }
}

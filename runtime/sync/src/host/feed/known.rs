//! What one guest has of one object.

use std::rc::Rc;

use kumpu_sim::Tick;

use crate::host::share::{Item, NOWHERE};
use crate::prefetch::prefetch;
use crate::wire::{Ages, Delta, Key, Sample};

/// Every snapshot reads one for each guest and object, so it is kept small.
pub struct Known {
    pub key: Key,
    /// Its place in the share, or [`NOWHERE`] once it is gone or out of view.
    pub place: u32,
    /// Grows while it waits for room, faster the nearer it is.
    pub urgency: f32,
    /// The tick of the baseline. Until there is one, it is when the object came into view or went
    /// out of it, since nothing from before that counts.
    tick: Tick,
    has_baseline: bool,
    /// How much older the sample before the baseline is. 0 is none.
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
    pub fn new(key: Key, place: u32, tick: Tick) -> Self {
        Self {
            key,
            place,
            urgency: 0.0,
            tick,
            has_baseline: false,
            gap: 0,
            is_predicted: false,
            is_spent: false,
            pause: 0,
            is_on_its_way: false,
            special: None,
        }
    }

    /// For an object that the guest had as it stood at `tick`.
    pub fn as_of(key: Key, place: u32, tick: Tick) -> Self {
        Self { has_baseline: true, ..Self::new(key, place, tick) }
    }

    #[inline]
    pub fn baseline(&self) -> Option<Tick> {
        self.has_baseline.then_some(self.tick)
    }

    /// Whether it came into view at `tick`, and the guest has yet to get it.
    pub fn is_missing_since(&self, tick: Tick) -> bool {
        !self.has_baseline && self.tick == tick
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

    pub fn prefetch(&self) {
        self.special.as_deref().into_iter().for_each(prefetch);
    }

    #[inline]
    pub fn acknowledge(&mut self, tick: Tick, own: &Own) {
        if tick.0 < self.tick.0 + u64::from(self.has_baseline) {
            return;
        }
        let gap = self.baseline().and_then(|before| (tick.0 - before.0).try_into().ok());
        (self.tick, self.has_baseline, self.gap) = (tick, true, gap.unwrap_or(0));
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
        let is_since = |tick: Tick| self.baseline() >= Some(tick);
        is_since(if own.is_some() { Tick(0) } else { item.changed_at })
            && self.special.as_ref().is_none_or(|special| is_since(special.since))
            && self.was_sent(own)
    }

    #[inline]
    fn own(&self, at: usize) -> Option<&Rc<Sample>> {
        self.special.as_ref()?.basis[at].as_ref()
    }

    /// The same for objects that have the same [`Known::plain_ages`].
    #[inline]
    pub fn baselines(&self) -> (Tick, u8, bool) {
        (self.tick, self.gap, self.has_baseline & self.special.is_none())
    }

    /// Its ages as they would be if the share had kept every sample, for an object that this guest
    /// gets like any other.
    #[inline]
    pub fn plain_ages(&self, tick: Tick) -> Option<Ages> {
        let (base, gap, is_plain) = self.baselines();
        is_plain.then(|| Ages::of(tick, Some(base), Some(Tick(base.0 - u64::from(gap)))))
    }

    /// Which of the guest's samples can still be coded against.
    #[inline]
    pub fn ages(&self, item: &Item, tick: Tick) -> Ages {
        let is_kept = |at: usize, tick: Tick| self.own(at).is_some() || tick >= item.known_from;
        let base = self.baseline().filter(|&base| is_kept(0, base));
        let prior = Tick(self.tick.0 - u64::from(self.gap));
        Ages::of(tick, base, is_kept(1, prior).then_some(prior))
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

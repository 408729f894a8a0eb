//! What one guest has of each object, and so what it is due.

use std::rc::Rc;

use kumpu_sim::Tick;

use super::audience::{Audience, Role};
use super::share::{Item, Share};
use crate::wire::{Ages, Delta, Key, Sample};

/// Bodies of others that a guest predicts at once.
const MAX_PREDICTED: usize = 32;

/// In the order of their keys.
#[derive(Default)]
pub struct Knowledge {
    pub objects: Vec<Known>,
    /// The revision of the share, while `objects` has just what that has.
    matches: Option<u64>,
}

/// Every snapshot reads one for each guest and object, so it is kept small.
pub struct Known {
    pub key: Key,
    /// Its place in the share, or [`NOWHERE`] once it is gone or out of view.
    place: u32,
    /// Grows while it waits for room, faster the nearer it is.
    pub urgency: f32,
    /// When it last came into view or went out of it. Nothing from before that counts.
    pub entered: Tick,
    /// The tick of the baseline, and how much older the sample before that is. 0 is none.
    pub acknowledged: Tick,
    gap: u8,
    is_predicted: bool,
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

const NOWHERE: u32 = u32::MAX;

/// A sample for this guest alone. None stands for the common one, which the share remembers.
pub type Own = Option<Rc<Sample>>;

/// An object to send: its place among the known, and its sample.
pub type Due = (usize, Own);

impl Known {
    fn new(key: Key, place: u32, entered: Tick) -> Self {
        let (urgency, acknowledged, gap, is_predicted, is_on_its_way, special) = Default::default();
        Self {
            key,
            place,
            urgency,
            entered,
            acknowledged,
            gap,
            is_predicted,
            is_on_its_way,
            special,
        }
    }

    #[inline]
    pub fn place(&self) -> Option<usize> {
        (self.place != NOWHERE).then_some(self.place as usize)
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
    fn has(&self, item: &Item, own: Option<&Rc<Sample>>) -> bool {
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

impl Knowledge {
    pub fn between(&mut self, first: Key, last: Key) -> impl Iterator<Item = &mut Known> {
        let start = self.objects.partition_point(|known| known.key < first);
        self.objects[start..].iter_mut().take_while(move |known| known.key <= last)
    }

    /// Adds what has come into view, and marks what has left it until the guest has heard.
    fn follow(&mut self, share: &Share, audience: &Audience) {
        if audience.sees_all() && self.matches == Some(share.revision) {
            return;
        }
        let tick = audience.state.beat();
        let mut before = std::mem::take(&mut self.objects).into_iter().peekable();
        self.objects.reserve(before.len());
        let retire = |known: Known| match known.place() {
            Some(_) => Some(Known::new(known.key, NOWHERE, tick)),
            None => Some(known).filter(|known| known.acknowledged < known.entered),
        };
        for (item, place) in share.items.iter().zip(0..) {
            while let Some(gone) = before.next_if(|known| known.key < item.key) {
                self.objects.extend(retire(gone));
            }
            let known = before.next_if(|known| known.key == item.key);
            let did = known.as_ref().is_some_and(|known| known.place().is_some());
            self.objects.extend(match known {
                known if !audience.sees(&item.facts, did) => known.and_then(retire),
                Some(known) if did => Some(Known { place, ..known }),
                _ => Some(Known::new(item.key, place, tick)),
            });
        }
        self.objects.extend(before.filter_map(retire));
        let is_all = audience.sees_all() && self.objects.len() == share.items.len();
        self.matches = is_all.then_some(share.revision);
    }

    /// Fills `due`, and says how many come first: what prediction needs, fields, and what is gone.
    pub fn survey(
        &mut self,
        share: &Share,
        audience: &Audience,
        look_ahead: f32,
        due: &mut Vec<Due>,
    ) -> usize {
        self.follow(share, audience);
        let (mut own, mut fields, mut neighbours) = (Vec::new(), Vec::new(), 0);
        due.clear();
        for (at, known) in self.objects.iter_mut().enumerate() {
            let Some(item) = known.place().map(|place| &share.items[place]) else {
                fields.push((at, None));
                continue;
            };
            let is_own = audience.owns(&item.facts);
            let is_predicted = match item.facts.role {
                Role::Dynamic if !is_own => {
                    let near = neighbours < MAX_PREDICTED
                        && audience.may_touch(&item.facts, look_ahead, known.is_predicted);
                    neighbours += usize::from(near);
                    near
                }
                Role::Fields | Role::Fixed => false,
                role => is_own || role == Role::Predicted,
            };
            if known.is_predicted != is_predicted {
                known.is_predicted = is_predicted;
            }
            let is_common = item.is_common() && !known.is_predicted;
            let sample =
                (!is_common).then(|| item.sample(audience.viewer(item), known.is_predicted));
            if known.is_on_its_way || known.has(item, sample) {
                continue;
            }
            match item.facts.role {
                _ if known.is_predicted || is_own => own.push((at, sample.cloned())),
                Role::Fields => fields.push((at, sample.cloned())),
                _ => due.push((at, sample.cloned())),
            }
        }
        let essential = own.len() + fields.len();
        due.splice(..0, own.into_iter().chain(fields));
        essential
    }
}

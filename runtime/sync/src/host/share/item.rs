//! One object of the share, with the samples that it has for each kind of guest.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_sim::{Entity, Motion, Player, State, Tick, Traits, Value, Vec3, Viewer, Who};

use crate::host::audience::{Audience, Facts, Role};
use crate::lane::encode;
use crate::prefetch::prefetch;
use crate::wire::{Cold, Flags, Key, MatchInfo, Placement, Sample};

/// One object. What every guest's snapshot reads of it is kept small.
pub struct Item {
    pub key: Key,
    pub facts: Facts,
    /// Whether its owner, and whether a teammate, gets other fields than anybody else.
    has_secret: bool,
    pub has_team_secret: bool,
    /// Whether every guest sees it from anywhere, and all but its owner alike: a player, or a part
    /// of the level. A guest that has such an object needs no record of it until it changes.
    pub is_standing: bool,
    /// Whether it is a dynamic body with no hidden fields.
    pub is_ordinary: bool,
    /// When its common sample last changed: that for a guest who neither owns nor predicts it.
    pub changed_at: Tick,
    /// The oldest tick that its common sample is still known for.
    pub known_from: Tick,
    /// Ticks between its last two common samples.
    step: u32,
    detail: Box<Detail>,
}

#[derive(Default)]
struct Detail {
    made_of: MadeOf,
    motion: Motion,
    coarse: Placement,
    flags: Flags,
    /// For its owner, a teammate and anyone else, and their samples without and with prediction.
    colds: [Rc<Cold>; 3],
    samples: [[OnceCell<Rc<Sample>>; 2]; 3],
    /// The common sample each time that it changed. Guests then need keep only ticks.
    history: VecDeque<(Tick, Sample)>,
}

/// What the colds were last made from.
#[derive(Default)]
enum MadeOf {
    #[default]
    Nothing,
    /// Those of an earlier version.
    Outdated,
    Match(Vec<u8>, Value),
    Player(Arc<Who>, Value, u32),
    Entity(Arc<Traits>, Option<(Value, Value)>),
}

/// Common samples that are kept. A guest that is further behind gets the object whole.
const HISTORY: usize = 32;

fn record(values: [Value; 2]) -> Value {
    Value::Record(Arc::new(values.into()))
}

impl Item {
    pub(super) fn new(key: Key) -> Self {
        Self {
            key,
            facts: Facts::default(),
            has_secret: false,
            has_team_secret: false,
            is_standing: false,
            is_ordinary: false,
            changed_at: Tick(0),
            known_from: Tick(0),
            step: 0,
            detail: Box::default(),
        }
    }

    pub fn of(entity: &Entity) -> Self {
        let mut item = Self::new(Key::Entity(entity.id));
        item.follow_entity(entity, Tick(0));
        item
    }

    /// Says whether the common one has changed.
    fn set_colds(
        &mut self,
        blob: Option<Vec<u8>>,
        is_public: bool,
        data: impl Fn(Viewer) -> Value,
    ) -> bool {
        let (detail, other) = (&mut *self.detail, Viewer::Other as usize);
        let before = detail.colds[other].clone();
        let blob = blob.filter(|blob| **blob != *before.blob).map_or(before.blob.clone(), Rc::from);
        for viewer in [Viewer::Other, Viewer::Teammate, Viewer::Owner] {
            let is_own = !is_public || viewer == Viewer::Other;
            let cold = is_own.then(|| Cold { blob: blob.clone(), data: data(viewer), lease: None });
            let cold = match cold.filter(|cold| *cold != *detail.colds[other]) {
                None => detail.colds[other].clone(),
                Some(cold) if cold == *detail.colds[viewer as usize] => continue,
                Some(cold) => Rc::new(cold),
            };
            if !Rc::ptr_eq(&cold, &detail.colds[viewer as usize]) {
                (detail.colds[viewer as usize], detail.samples[viewer as usize]) =
                    (cold, Default::default());
            }
        }
        let differs = |viewer| !Rc::ptr_eq(&detail.colds[viewer as usize], &detail.colds[other]);
        self.has_team_secret = differs(Viewer::Teammate);
        self.has_secret = differs(Viewer::Owner);
        !Rc::ptr_eq(&before, &detail.colds[other])
    }

    fn renew_common(&mut self, tick: Tick) {
        let sample = self.make(Viewer::Other, false);
        self.step = tick.0.saturating_sub(self.changed_at.0) as u32;
        let history = &mut self.detail.history;
        history.drain(..(history.len() + 1).saturating_sub(HISTORY));
        history.push_back((tick, sample));
        (self.changed_at, self.known_from) = (tick, history[0].0);
    }

    #[inline(always)]
    pub fn prefetch_detail(&self) {
        prefetch(&self.detail.history);
    }

    #[inline(always)]
    pub fn prefetch_samples(&self, ticks: [Tick; 3]) {
        ticks.into_iter().filter_map(|tick| self.likely(tick)).for_each(prefetch);
    }

    pub(super) fn outdate(&mut self) {
        (self.detail.made_of, self.detail.samples) = (MadeOf::Outdated, Default::default());
    }

    /// The common sample as it was at `tick`, unless that is before `known_from`.
    #[inline(always)]
    pub fn common(&self, tick: Tick) -> Option<&Sample> {
        let search = || self.detail.history.iter().rev().find(|(since, _)| *since <= tick);
        let found = self.likely(tick).filter(|(since, _)| *since == tick).or_else(search);
        found.map(|(_, sample)| sample)
    }

    /// A moving body has a sample for each snapshot, so its place is known without a search.
    #[inline(always)]
    fn likely(&self, tick: Tick) -> Option<&(Tick, Sample)> {
        let history = &self.detail.history;
        let back = (self.changed_at.0.saturating_sub(tick.0) as u32).checked_div(self.step);
        history.get(history.len().wrapping_sub(1 + back.unwrap_or(0) as usize))
    }

    /// Like the next two, it says whether who or what the object is has changed.
    pub(super) fn follow_match(&mut self, state: &State) -> bool {
        let State { salt, rewound, origin, .. } = *state;
        let info = encode(&MatchInfo { scene: state.scene.clone(), salt, rewound, origin });
        let made_of = &self.detail.made_of;
        let is_new = matches!(made_of, MadeOf::Nothing);
        if !matches!(made_of, MadeOf::Match(was, fields) if *was == info && *fields == state.fields)
        {
            self.detail.made_of = MadeOf::Match(info.clone(), state.fields.clone());
            self.set_colds(Some(info), true, |_| {
                state.schema.state.pack(&state.fields, Viewer::Other)
            });
        }
        is_new
    }

    pub(super) fn follow_player(&mut self, state: &State, player: &Player) -> bool {
        let (ty, Player { who, fields, spawned, .. }) = (&state.schema.player, player);
        let (same_who, same_values) = match &self.detail.made_of {
            MadeOf::Player(a, b, c) => (Arc::ptr_eq(a, who), (b, c) == (fields, spawned)),
            _ => (false, false),
        };
        if !same_who || !same_values {
            self.detail.made_of = MadeOf::Player(who.clone(), fields.clone(), *spawned);
            self.facts.owner = Some(who.id);
            let data = |viewer| record([ty.pack(fields, viewer), Value::Number((*spawned).into())]);
            if self.set_colds((!same_who).then(|| encode(who)), ty.is_public(), data) || !same_who {
                self.renew_common(state.beat());
            }
        }
        !same_who
    }

    pub(super) fn follow_entity(&mut self, entity: &Entity, tick: Tick) -> bool {
        let values = entity.script.as_ref().map(|script| (&script.props, &script.state));
        let (same_traits, same_values) = match &self.detail.made_of {
            MadeOf::Entity(traits, was) => {
                (Arc::ptr_eq(traits, &entity.traits), was.as_ref().map(|(a, b)| (a, b)) == values)
            }
            _ => (false, false),
        };
        let (is_new, mut is_renewed) = (matches!(self.detail.made_of, MadeOf::Nothing), false);
        if !same_traits || !same_values {
            self.detail.made_of =
                MadeOf::Entity(entity.traits.clone(), values.map(|(a, b)| (a.clone(), b.clone())));
            let types = entity
                .script
                .as_ref()
                .map(|script| (&script.behaviour.props, &script.behaviour.state));
            let is_public =
                types.is_none_or(|(props, state)| props.is_public() && state.is_public());
            let blob = (!same_traits).then(|| encode(&entity.traits));
            is_renewed = self.set_colds(blob, is_public, |viewer| {
                let packed = types
                    .zip(values)
                    .map(|(ty, value)| [ty.0.pack(value.0, viewer), ty.1.pack(value.1, viewer)]);
                packed.map_or(Value::Nil, record)
            });
            self.facts = Facts::of(entity);
            self.is_ordinary =
                self.facts.role == Role::Dynamic && !self.has_secret && !self.has_team_secret;
        }

        let (detail, motion) = (&mut *self.detail, entity.motion);
        let moved = is_new || detail.motion != motion;
        let mut shifted = false;
        if moved {
            let coarse = Placement::coarse(&motion);
            shifted = if is_new { motion.velocity != Vec3::ZERO } else { coarse != detail.coarse };
            (detail.motion, detail.coarse) = (motion, coarse);
            self.facts.follow(&motion);
        }
        let flags = Flags(entity.jumps & Flags::JUMPS)
            .with(Flags::GROUNDED, entity.grounded)
            .with(Flags::RESTING, !shifted);
        let changed = std::mem::replace(&mut detail.flags, flags) != flags
            || shifted
            || (moved && self.facts.role == Role::Fixed);
        for [plain, predicted] in detail.samples.iter_mut().filter(|_| changed || moved) {
            predicted.take();
            if changed {
                plain.take();
            }
        }
        if changed || is_renewed || !same_traits {
            self.renew_common(tick);
        }
        !same_traits
    }

    /// The sample for a guest that the common one will not do for. The match has no common one,
    /// since its fields may be too large to keep a history of.
    #[inline]
    pub fn special(&self, audience: &Audience, predicted: bool) -> Option<&Rc<Sample>> {
        let has_secret = self.has_secret || self.has_team_secret;
        let viewer = if has_secret { audience.viewer(self) } else { Viewer::Other };
        let is_let_in = match viewer {
            Viewer::Owner => self.has_secret,
            viewer => viewer == Viewer::Teammate,
        };
        (predicted || is_let_in || self.key == Key::Match).then(|| self.sample(viewer, predicted))
    }

    /// It stays the same one for as long as it says the same, so a guest is sent nothing for a
    /// change that it may not see.
    pub fn sample(&self, viewer: Viewer, predicted: bool) -> &Rc<Sample> {
        self.detail.samples[viewer as usize][usize::from(predicted)]
            .get_or_init(|| Rc::new(self.make(viewer, predicted)))
    }

    fn make(&self, viewer: Viewer, predicted: bool) -> Sample {
        let (detail, exact) = (&self.detail, predicted || self.facts.role == Role::Fixed);
        Sample {
            cold: detail.colds[viewer as usize].clone(),
            placement: if exact { Placement::exact(&detail.motion) } else { detail.coarse.clone() },
            flags: detail.flags.with(Flags::PREDICTED, predicted).with(Flags::EXACT, exact),
        }
    }
}

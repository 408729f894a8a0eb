//! The match as samples. It is worked out once for each snapshot, and serves all guests.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_sim::{Entity, Motion, Player, State, Tick, Traits, Value, Vec3, Viewer, Who};

use super::audience::{Facts, Role};
use crate::lane::encode;
use crate::wire::{Cold, Flags, Key, MatchInfo, Placement, Sample};

#[derive(Default)]
pub struct Share {
    /// In the order of their keys.
    pub items: Vec<Item>,
    /// Rises whenever an object comes or goes.
    pub revision: u64,
}

/// One object. What every guest's snapshot reads of it is kept small.
pub struct Item {
    pub key: Key,
    pub facts: Facts,
    /// Whether every guest gets the same fields.
    pub is_public: bool,
    /// When its common sample last changed: that for a guest who neither owns nor predicts it.
    pub changed_at: Tick,
    /// The oldest tick that its common sample is still known for.
    pub known_from: Tick,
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
/// As many as a round trip of a quarter of a second needs.
const WARM: usize = 10;
const VIEWERS: [Viewer; 3] = [Viewer::Owner, Viewer::Teammate, Viewer::Other];

impl Share {
    pub fn refresh(&mut self, state: &State) {
        let mut players: Vec<_> = state.players.iter().collect();
        players.sort_unstable_by_key(|player| player.who.id);
        let keys = || {
            let players = players.iter().map(|player| Key::Player(player.who.id));
            [Key::Match]
                .into_iter()
                .chain(players)
                .chain(state.entities.iter().map(|entity| Key::Entity(entity.id)))
        };
        if !keys().eq(self.items.iter().map(|item| item.key)) {
            let mut before = std::mem::take(&mut self.items).into_iter().peekable();
            self.items.extend(keys().map(|key| {
                while before.next_if(|item| item.key < key).is_some() {}
                before.next_if(|item| item.key == key).unwrap_or_else(|| Item::new(key))
            }));
            self.revision += 1;
        }
        let (fields, entities) = self.items.split_at_mut(1 + players.len());
        fields[0].follow_match(state);
        fields[1..]
            .iter_mut()
            .zip(players)
            .for_each(|(item, player)| item.follow_player(state, player));
        entities
            .iter_mut()
            .zip(state.entities.iter())
            .for_each(|(item, entity)| item.follow_entity(entity, state.beat()));
    }

    /// Reads the samples that guests are about to be coded against. They have left the cache since
    /// the last snapshot, and here their misses overlap, where in the coder each would wait alone.
    pub fn warm(&self, since: Tick) {
        let changed = self.items.iter().filter(|item| item.changed_at >= since);
        let recent = changed.flat_map(|item| item.detail.history.iter().rev().take(WARM));
        std::hint::black_box(recent.fold(0, |all, (tick, _)| all ^ tick.0));
    }

    /// For a new version, under which every guest must have every object again.
    pub fn outdate(&mut self) {
        for item in &mut self.items {
            (item.detail.made_of, item.detail.samples) = (MadeOf::Outdated, Default::default());
        }
    }
}

fn record(values: [Value; 2]) -> Value {
    Value::Record(Arc::new(values.into()))
}

impl Item {
    fn new(key: Key) -> Self {
        Self {
            key,
            facts: Facts::default(),
            is_public: true,
            changed_at: Tick(0),
            known_from: Tick(0),
            detail: Box::default(),
        }
    }

    pub fn of(entity: &Entity) -> Self {
        let mut item = Self::new(Key::Entity(entity.id));
        item.follow_entity(entity, Tick(0));
        item
    }

    fn set_colds(
        &mut self,
        blob: Option<Vec<u8>>,
        is_public: bool,
        data: impl Fn(Viewer) -> Value,
    ) {
        let (detail, other) = (&mut *self.detail, Viewer::Other as usize);
        let blob = blob.map_or_else(|| detail.colds[other].blob.clone(), Rc::from);
        for viewer in VIEWERS.into_iter().filter(|&viewer| !is_public || viewer == Viewer::Other) {
            let cold = Cold { blob: blob.clone(), data: data(viewer) };
            if *detail.colds[viewer as usize] != cold {
                (detail.colds[viewer as usize], detail.samples[viewer as usize]) =
                    (Rc::new(cold), Default::default());
            }
        }
        self.is_public = is_public;
    }

    fn renew_common(&mut self, tick: Tick) {
        let sample = self.make(Viewer::Other, false);
        let history = &mut self.detail.history;
        history.drain(..(history.len() + 1).saturating_sub(HISTORY));
        history.push_back((tick, sample));
        (self.changed_at, self.known_from) = (tick, history[0].0);
    }

    /// The common sample as it was at `tick`, which is no earlier than `known_from`.
    pub fn common(&self, tick: Tick) -> Option<&Sample> {
        self.detail.history.iter().rev().find(|(since, _)| *since <= tick).map(|(_, sample)| sample)
    }

    fn follow_match(&mut self, state: &State) {
        let State { salt, rewound, origin, .. } = *state;
        let info = encode(&MatchInfo { scene: state.scene.clone(), salt, rewound, origin });
        if !matches!(&self.detail.made_of, MadeOf::Match(was, fields) if *was == info && *fields == state.fields)
        {
            self.detail.made_of = MadeOf::Match(info.clone(), state.fields.clone());
            self.set_colds(Some(info), true, |_| {
                state.schema.state.pack(&state.fields, Viewer::Other)
            });
        }
    }

    fn follow_player(&mut self, state: &State, player: &Player) {
        let (ty, Player { who, fields, spawned, .. }) = (&state.schema.player, player);
        if !matches!(&self.detail.made_of, MadeOf::Player(a, b, c) if (a, b, c) == (who, fields, spawned))
        {
            self.detail.made_of = MadeOf::Player(who.clone(), fields.clone(), *spawned);
            self.facts.owner = Some(who.id);
            let data = |viewer| record([ty.pack(fields, viewer), Value::Number((*spawned).into())]);
            self.set_colds(Some(encode(who)), ty.is_public(), data);
        }
    }

    fn follow_entity(&mut self, entity: &Entity, tick: Tick) {
        let values = entity.script.as_ref().map(|script| (&script.props, &script.state));
        let (same_traits, same_values) = match &self.detail.made_of {
            MadeOf::Entity(traits, was) => {
                (Arc::ptr_eq(traits, &entity.traits), was.as_ref().map(|(a, b)| (a, b)) == values)
            }
            _ => (false, false),
        };
        let is_new = matches!(self.detail.made_of, MadeOf::Nothing);
        if !same_traits || !same_values {
            self.detail.made_of =
                MadeOf::Entity(entity.traits.clone(), values.map(|(a, b)| (a.clone(), b.clone())));
            let types = entity
                .script
                .as_ref()
                .map(|script| (&script.behaviour.props, &script.behaviour.state));
            let is_public =
                types.is_none_or(|(props, state)| props.is_public() && state.is_public());
            self.set_colds((!same_traits).then(|| encode(&entity.traits)), is_public, |viewer| {
                let packed = types
                    .zip(values)
                    .map(|(ty, value)| [ty.0.pack(value.0, viewer), ty.1.pack(value.1, viewer)]);
                packed.map_or(Value::Nil, record)
            });
            self.facts = Facts::of(entity);
        }

        let (detail, motion) = (&mut *self.detail, entity.motion);
        let moved = is_new || detail.motion != motion;
        let mut shifted = false;
        if moved {
            let coarse = Placement::coarse(&motion);
            shifted = if is_new { motion.velocity != Vec3::ZERO } else { coarse != detail.coarse };
            (detail.motion, detail.coarse) = (motion, coarse);
            (self.facts.position, self.facts.velocity) = (motion.position, motion.velocity);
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
        // What is hidden may change with no guest the wiser, so it has no common sample.
        if self.is_public && (changed || !same_traits || !same_values) {
            self.renew_common(tick);
        }
    }

    /// Whether every guest that does not predict it gets its common sample.
    #[inline]
    pub fn is_common(&self) -> bool {
        self.is_public && self.facts.role != Role::Fields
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

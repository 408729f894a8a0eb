//! The match as samples. It is worked out once for each snapshot, and serves all guests.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_sim::{Entity, Motion, Player, State, Traits, Value, Viewer, Who};

use super::audience::{Facts, Role};
use crate::lane::encode;
use crate::wire::{Cold, Flags, Key, MatchInfo, Placement, Sample};

#[derive(Default)]
pub struct Share {
    /// In the order of their keys.
    pub items: Vec<Item>,
    spare: Vec<Item>,
}

pub struct Item {
    pub key: Key,
    pub facts: Facts,
    motion: Motion,
    made_of: MadeOf,
    /// For its owner, a teammate and anyone else. They are one where nothing in it is hidden.
    colds: [Rc<Cold>; 3],
    coarse: Placement,
    exact: OnceCell<Placement>,
    flags: Flags,
}

/// What the colds were last made from.
#[derive(Default)]
enum MadeOf {
    #[default]
    Nothing,
    Match(Rc<[u8]>, Value),
    Player(Arc<Who>, Value, u32),
    Entity(Arc<Traits>, Option<(Value, Value)>),
}

impl Share {
    pub fn refresh(&mut self, state: &State) {
        std::mem::swap(&mut self.items, &mut self.spare);
        let mut before = self.spare.drain(..).peekable();
        let mut item = |key: Key| {
            while before.next_if(|item| item.key < key).is_some() {}
            before.next_if(|item| item.key == key).unwrap_or_else(|| Item::new(key))
        };
        let mut players: Vec<_> = state.players.iter().collect();
        players.sort_unstable_by_key(|player| player.who.id);

        self.items.push(item(Key::Match).of_match(state));
        self.items.extend(
            players
                .into_iter()
                .map(|player| item(Key::Player(player.who.id)).of_player(state, player)),
        );
        let entities = state.entities.iter();
        self.items.extend(entities.map(|entity| item(Key::Entity(entity.id)).of_entity(entity)));
    }
}

fn record(values: [Value; 2]) -> Value {
    Value::Record(Arc::new(values.into()))
}

impl Item {
    pub fn new(key: Key) -> Self {
        let (facts, motion, made_of, coarse, exact, flags) = Default::default();
        let colds = [(); 3].map({
            let empty = Rc::<Cold>::default();
            move |()| empty.clone()
        });
        Self { key, facts, motion, made_of, colds, coarse, exact, flags }
    }

    /// A cold that says the same as before stays the same cold, so no guest is sent anything for a
    /// change that it may not see.
    fn set_colds(&mut self, blob: Option<Vec<u8>>, public: bool, data: impl Fn(Viewer) -> Value) {
        let blob = blob.map_or_else(|| self.colds[0].blob.clone(), Rc::from);
        for (at, viewer) in [Viewer::Owner, Viewer::Teammate, Viewer::Other].into_iter().enumerate()
        {
            if public && at > 0 {
                self.colds[at] = self.colds[0].clone();
                continue;
            }
            let cold = Cold { blob: blob.clone(), data: data(viewer) };
            if *self.colds[at] != cold {
                self.colds[at] = Rc::new(cold);
            }
        }
    }

    fn of_match(mut self, state: &State) -> Self {
        let info = encode(&MatchInfo {
            scene: state.scene.clone(),
            salt: state.salt,
            rewound: state.rewound,
            origin: state.origin,
        });
        if !matches!(&self.made_of, MadeOf::Match(was, fields) if **was == *info && *fields == state.fields)
        {
            self.made_of = MadeOf::Match(info.as_slice().into(), state.fields.clone());
            self.set_colds(Some(info), true, |_| {
                state.schema.state.pack(&state.fields, Viewer::Other)
            });
        }
        self
    }

    fn of_player(mut self, state: &State, player: &Player) -> Self {
        let (ty, Player { who, fields, spawned, .. }) = (&state.schema.player, player);
        if !matches!(&self.made_of, MadeOf::Player(a, b, c) if (a, b, c) == (who, fields, spawned))
        {
            self.made_of = MadeOf::Player(who.clone(), fields.clone(), *spawned);
            self.facts.owner = Some(who.id);
            let data = |viewer| record([ty.pack(fields, viewer), Value::Number((*spawned).into())]);
            self.set_colds(Some(encode(who)), ty.is_public(), data);
        }
        self
    }

    pub fn of_entity(mut self, entity: &Entity) -> Self {
        let values = entity.script.as_ref().map(|script| (&script.props, &script.state));
        let (same_traits, same_values) = match &self.made_of {
            MadeOf::Entity(traits, was) => {
                (Arc::ptr_eq(traits, &entity.traits), was.as_ref().map(|(a, b)| (a, b)) == values)
            }
            _ => (false, false),
        };
        let is_new = matches!(self.made_of, MadeOf::Nothing);
        if !same_traits || !same_values {
            self.made_of =
                MadeOf::Entity(entity.traits.clone(), values.map(|(a, b)| (a.clone(), b.clone())));
            let types = entity
                .script
                .as_ref()
                .map(|script| (&script.behaviour.props, &script.behaviour.state));
            let public = types.is_none_or(|(props, state)| props.is_public() && state.is_public());
            self.set_colds((!same_traits).then(|| encode(&entity.traits)), public, |viewer| {
                let packed = types
                    .zip(values)
                    .map(|(ty, value)| [ty.0.pack(value.0, viewer), ty.1.pack(value.1, viewer)]);
                packed.map_or(Value::Nil, record)
            });
            self.facts = Facts::of(entity);
        }
        let mut resting = true;
        if is_new || self.motion != entity.motion {
            let coarse = Placement::coarse(&entity.motion);
            resting = if is_new {
                entity.motion.velocity == kumpu_sim::Vec3::ZERO
            } else {
                coarse == self.coarse
            };
            (self.motion, self.coarse, self.exact) = (entity.motion, coarse, OnceCell::new());
            (self.facts.position, self.facts.velocity) =
                (self.motion.position, self.motion.velocity);
        }
        self.flags = Flags(entity.jumps & Flags::JUMPS)
            .with(Flags::GROUNDED, entity.grounded)
            .with(Flags::RESTING, resting);
        self
    }

    pub fn is_public(&self) -> bool {
        Rc::ptr_eq(&self.colds[0], &self.colds[2]) && Rc::ptr_eq(&self.colds[1], &self.colds[2])
    }

    #[inline]
    pub fn sample(&self, viewer: Viewer, predicted: bool) -> Sample {
        let exact = predicted || self.facts.role == Role::Fixed;
        let placement = if exact {
            self.exact.get_or_init(|| Placement::exact(&self.motion))
        } else {
            &self.coarse
        };
        Sample {
            cold: self.colds[viewer as usize].clone(),
            placement: placement.clone(),
            flags: self.flags.with(Flags::PREDICTED, predicted).with(Flags::EXACT, exact),
            drift: [0; 3],
        }
    }
}

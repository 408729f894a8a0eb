//! The match as the host has sent it.

use std::rc::Rc;
use std::sync::Arc;

use kumpu_sim::{Entity, EntityId, Motion, Player, Sim, State, Tick, Traits, Value, Who};

use super::track::Track;
use crate::lane::decode;
use crate::wire::{Cold, Epoch, Flags, Key, MatchInfo, Received, Sample};

pub type Replica = Received<Motion, Object>;

#[derive(Default)]
pub struct Object {
    /// What its samples mean under the running version, and the one that this was made from.
    typed: Option<Typed>,
    made_from: Option<Rc<Cold>>,
}

enum Typed {
    Match(MatchInfo, Value),
    Player(Player),
    Entity(Entity),
}

impl Replica {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Carries every object over to a new version by name, until the host says how it stands.
    pub fn switch(&mut self, old: &Sim, sim: &Sim) {
        let (was, is) = (old.schema(), sim.schema());
        for (.., object) in &mut self.objects {
            object.made_from = None;
            object.typed = object.typed.take().and_then(|typed| match typed {
                Typed::Match(info, fields) => {
                    Some(Typed::Match(info, is.state.adopt(&was.state, &fields)))
                }
                Typed::Player(player) => {
                    let (fields, input) =
                        (is.player.adopt(&was.player, &player.fields), is.input.default.clone());
                    Some(Typed::Player(Player { fields, input, ..player }))
                }
                Typed::Entity(before) => {
                    let mut entity = sim.entity(before.id, before.traits).ok()?;
                    if let Some((script, old)) = entity.script.as_mut().zip(before.script) {
                        script.props =
                            script.behaviour.props.adopt(&old.behaviour.props, &old.props);
                        script.state =
                            script.behaviour.state.adopt(&old.behaviour.state, &old.state);
                    }
                    Some(Typed::Entity(entity))
                }
            });
        }
    }

    /// The match at `tick` less its entities, which [`Replica::entities`] then gives.
    pub fn state(&mut self, sim: &Sim, epoch: Epoch, tick: Tick) -> State {
        let mut state = State::new(sim.schema());
        for (key, track, object) in self.objects.iter_mut().filter(|(_, it, _)| !it.is_empty()) {
            if let Some(point) = track.newest_of(epoch)
                && !object
                    .made_from
                    .as_ref()
                    .is_some_and(|cold| Rc::ptr_eq(cold, &point.sample.cold))
            {
                let before =
                    object.typed.take().zip(object.made_from.replace(point.sample.cold.clone()));
                let unchanged =
                    before.filter(|(_, cold)| Rc::ptr_eq(&cold.blob, &point.sample.cold.blob));
                object.typed =
                    interpret(sim, *key, &point.sample.cold, unchanged.map(|(typed, _)| typed));
            }
            match &object.typed {
                Some(Typed::Match(info, fields)) => {
                    (state.scene, state.salt, state.origin) =
                        (info.scene.clone(), info.salt, info.origin);
                    (state.fields, state.rewound) = (fields.clone(), info.rewound.min(tick.0));
                }
                Some(Typed::Player(player)) => state.players.push(player.clone()),
                _ => {}
            }
        }
        state.players.sort_by_key(|player| player.who.seat);
        state.set_tick(Tick(tick.0 - state.rewound), sim.version().manifest().tick_rate);
        state
    }

    /// By id.
    pub fn entities(&self) -> impl Iterator<Item = (&Entity, &Track)> {
        self.objects.iter().filter_map(|(_, track, object)| match &object.typed {
            Some(Typed::Entity(entity)) if !track.is_empty() => Some((entity, track)),
            _ => None,
        })
    }

    pub fn track(&self, id: EntityId) -> Option<&Track> {
        self.get(Key::Entity(id)).filter(|track| !track.is_empty())
    }

    /// The whole match as last sent.
    pub fn confirmed(&mut self, sim: &Sim, epoch: Epoch, tick: Tick) -> State {
        let (mut state, rate) =
            (self.state(sim, epoch, tick), sim.version().manifest().tick_rate.into());
        state.entities.replace(
            self.entities()
                .map(|(entity, track)| placed(entity, (track.newest(rate), track.flags()))),
        );
        state
    }
}

pub fn placed(entity: &Entity, (motion, flags): (Motion, Flags)) -> Entity {
    let mut entity = entity.at(motion);
    (entity.jumps, entity.grounded) = (flags.jumps(), flags.has(Flags::GROUNDED));
    entity
}

/// An entity that came with an event.
pub fn entity_of(sim: &Sim, key: Key, sample: &Sample) -> Option<Entity> {
    let Typed::Entity(entity) = interpret(sim, key, &sample.cold, None)? else { return None };
    Some(placed(&entity, (sample.placement.motion(), sample.flags)))
}

/// What the host sent, with any part that makes no sense left out. `before` has the same blob.
fn interpret(sim: &Sim, key: Key, cold: &Cold, before: Option<Typed>) -> Option<Typed> {
    let (schema, part) =
        (sim.schema(), |at: usize| cold.data.items().get(at).unwrap_or(&Value::Nil));
    Some(match key {
        Key::Match => {
            let info =
                decode(&cold.blob).ok().filter(|info: &MatchInfo| info.origin.1.is_finite())?;
            Typed::Match(info, schema.state.unpack(&cold.data))
        }
        Key::Player(id) => Typed::Player(Player {
            who: Arc::new(Who { id, ..decode(&cold.blob).ok()? }),
            fields: schema.player.unpack(part(0)),
            input: schema.input.default.clone(),
            delay: 0.0,
            spawned: if let Value::Number(count) = part(1) { *count as u32 } else { 0 },
        }),
        Key::Entity(id) => {
            let mut entity = match before {
                Some(Typed::Entity(entity)) => entity,
                _ => {
                    let sane = |traits: &Traits| {
                        traits.scale.is_finite() && id.0 < kumpu_sim::PREDICTED_IDS
                    };
                    sim.entity(id, Arc::new(decode(&cold.blob).ok().filter(sane)?)).ok()?
                }
            };
            if let Some(script) = &mut entity.script {
                script.props = script.behaviour.props.unpack(part(0));
                script.state = script.behaviour.state.unpack(part(1));
            }
            Typed::Entity(entity)
        }
    })
}

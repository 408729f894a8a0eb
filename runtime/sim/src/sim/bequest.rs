//! The match as an heir needs it, in case the host is lost.
//!
//! A bequest is one [`Value`], whole at one tick, so that its fields, entities and timers agree.
//! Each part keeps its place from one bequest to the next, so only changes need travel.

use std::sync::Arc;

use glamx::Vec3;
use serde::{Deserialize, Serialize};

use super::Sim;
use crate::saved::{Errand, Verb};
use crate::{BodyKind, Entity, EntityId, Player, Tick, Value};

/// Counts to a metre, a radian, a metre a second and a radian a second. Powers of two lose nothing.
pub(super) const SCALES: [f32; 4] = [1024.0, 256.0, 128.0, 64.0];

#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    pub tick: Tick,
    pub origin: (Tick, f64),
    pub scene: Option<Arc<str>>,
    pub salt: u32,
    pub last_entity: u32,
    pub last_timer: u64,
    pub level: Option<EntityId>,
    pub restart: Option<Option<Arc<str>>>,
    pub reloaded: bool,
}

/// A handler that waits for saved data. Its write, if it had one, is the old host's to make.
#[derive(Serialize, Deserialize)]
pub(super) struct Reading {
    pub of: Option<crate::PlayerId>,
    pub key: Arc<str>,
    pub top: Option<(u32, bool)>,
    pub handler: Arc<str>,
}

impl Sim {
    /// Whether a guest may hold all of the match: nothing in it is hidden, or ever was.
    pub fn can_pass_on(&self) -> bool {
        self.schema.state.is_public()
            && self.schema.player.is_public()
            && self.rules.visible.is_none()
            && !self.world.ledger.borrow().attic.hides
            && self.world.are_behaviours_public()
    }

    /// What [`Sim::inherit`] takes. It never holds the random state.
    pub fn bequest(&self) -> Value {
        let (state, ledger) = (self.world.state.borrow(), self.world.ledger.borrow());
        let head = Head {
            tick: state.tick,
            origin: state.origin,
            scene: state.scene.clone(),
            salt: state.salt,
            last_entity: ledger.last_entity,
            last_timer: ledger.timers.last_id,
            level: ledger.level,
            restart: ledger.restart.clone(),
            reloaded: ledger.reloaded,
        };
        let player = |Player { who, fields, spawned, .. }: &Player| {
            let spawned = Value::Number((*spawned).into());
            (Value::Player(who.id), record([pack(who), spawned, fields.clone()]))
        };
        let timers = ledger.timers.iter().map(|(id, due, handler, args)| {
            let parts = [Value::Number(due), Value::Text(handler.clone()), list(args)];
            (Value::Number(id as f64), record(parts))
        });
        let sleeping = ledger.attic.sleeping.iter();
        let readings = ledger.saved.errands().filter_map(|(id, errand)| reading(id, errand));
        let touching = self.world.physics.borrow().touching();
        let touching = touching.chunk_by(|a, b| a[0] == b[0]).map(|pairs| {
            let others = pairs.iter().map(|[_, other]| Value::Entity(*other));
            (Value::Entity(pairs[0][0]), Value::List(Arc::new(others.collect())))
        });
        record([
            pack(&head),
            state.fields.clone(),
            Value::map(state.players.iter().map(player).collect()),
            Value::Map(Arc::new(state.entities.iter().map(entity).collect())),
            Value::map(timers.collect()),
            Value::map(
                sleeping.map(|(path, value)| (path.as_str().into(), value.clone())).collect(),
            ),
            Value::map(readings.collect()),
            Value::map(touching.collect()),
        ])
    }
}

fn entity(entity: &Entity) -> (Value, Value) {
    let motion = &entity.motion;
    let parts = [
        motion.position,
        motion.rotation.to_scaled_axis(),
        motion.velocity,
        motion.angular_velocity,
    ];
    // Whole counts travel in a few bits. What scripts place, or physics has left at rest, is exact.
    let is_rounded = entity.kind() == Some(BodyKind::Dynamic) && parts[2..] != [Vec3::ZERO; 2];
    let [position, rotation, velocity, spin] = std::array::from_fn(|at| {
        let counts = parts[at] * SCALES[at];
        Value::Vector(if is_rounded { counts.round() } else { counts })
    });
    let script = entity.script.as_ref();
    let (props, state) = script.map(|it| (it.props.clone(), it.state.clone())).unwrap_or_default();
    let flags = Value::Number(f64::from(entity.jumps) * 2.0 + f64::from(u8::from(entity.grounded)));
    let parts = [position, velocity, rotation, spin, flags, props, state, pack(&entity.traits)];
    (Value::Entity(entity.id), record(parts))
}

fn reading(id: u64, errand: &Errand) -> Option<(Value, Value)> {
    let then = errand.then.as_ref()?;
    let top = match errand.verb {
        Verb::Top { count, lowest_first } => Some((count, lowest_first)),
        _ => None,
    };
    let reading =
        Reading { of: errand.of, key: errand.key.clone(), top, handler: then.name.clone() };
    Some((Value::Number(id as f64), record([pack(&reading), list(&then.args)])))
}

fn record<const N: usize>(parts: [Value; N]) -> Value {
    Value::Record(Arc::new(parts.into()))
}

fn list(items: &[Value]) -> Value {
    Value::List(Arc::new(items.into()))
}

/// Plain data as text, with a character for each byte.
fn pack(data: &impl Serialize) -> Value {
    let bytes = postcard::to_extend(data, Vec::with_capacity(64)).expect("plain data");
    Value::Text(bytes.into_iter().map(char::from).collect::<String>().into())
}

pub(super) fn unpack<T: serde::de::DeserializeOwned>(packed: &Value) -> Option<T> {
    let Value::Text(text) = packed else { return None };
    let bytes: Option<Vec<u8>> = text.chars().map(|byte| byte.try_into().ok()).collect();
    postcard::from_bytes(&bytes?).ok()
}

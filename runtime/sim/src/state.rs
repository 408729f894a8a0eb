//! A match as plain data: all that a view or a bot can be shown.

mod entities;
mod entity;
pub(crate) mod json;
mod past;
mod query;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

pub use entities::Entities;
pub use entity::{Entity, Motion, Script, Source, Traits, rotation_from_lua, rotation_to_lua};
pub(crate) use query::Filter;
pub use query::Hit;
use serde::{Deserialize, Serialize};

use crate::{PlayerId, Schema, Tick, Value, Viewer, limits};

pub type Shared = Rc<RefCell<State>>;

#[derive(Clone)]
pub struct State {
    pub schema: Arc<Schema>,
    pub tick: Tick,
    pub time: f64,
    /// Ticks that rewinds have undone. See [`State::beat`].
    pub rewound: u64,
    /// The tick and the time at which the tick rate last changed.
    pub origin: (Tick, f64),
    pub scene: Option<Arc<str>>,
    /// Seeds `math.random` in predicted code. It is no secret, unlike the host's own seed.
    pub salt: u32,
    pub fields: Value,
    /// By seat.
    pub players: Vec<Player>,
    pub entities: Entities,
    /// By player, if there is a `rules.visible`.
    pub(crate) verdicts: Option<Vec<(PlayerId, crate::sim::Verdicts)>>,
    pub(crate) past: past::Past,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    pub who: Arc<Who>,
    pub fields: Value,
    pub input: Value,
    /// How many entities `control` has spawned for this player. See [`Traits::birth`].
    pub spawned: u32,
    /// Ticks by which other bodies lag on this player's screen. Only the host knows.
    pub delay: f32,
}

/// What every player has, whatever the game declares.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Who {
    pub id: PlayerId,
    pub name: String,
    pub seat: u32,
    pub is_host: bool,
    pub is_bot: bool,
    pub connected: bool,
}

impl State {
    pub fn new(schema: &Arc<Schema>) -> Self {
        Self {
            schema: schema.clone(),
            tick: Tick(0),
            time: 0.0,
            rewound: 0,
            origin: (Tick(0), 0.0),
            scene: None,
            salt: 0,
            fields: schema.state.default.clone(),
            players: Vec::new(),
            entities: Entities::default(),
            verdicts: None,
            past: past::Past::default(),
        }
    }

    /// The count of ticks that have run, those undone by a rewind included. It never repeats, so
    /// the network goes by it.
    pub fn beat(&self) -> Tick {
        Tick(self.tick.0 + self.rewound)
    }

    /// Works the time out from the count of ticks, since a running sum would drift over weeks.
    pub fn set_tick(&mut self, tick: Tick, tick_rate: u32) {
        let since = tick.0.saturating_sub(self.origin.0.0);
        (self.tick, self.time) = (tick, self.origin.1 + since as f64 / f64::from(tick_rate));
    }

    /// Becomes `other` with these `entities`, and keeps what queries have worked out of those that
    /// have not changed.
    pub fn follow(&mut self, other: &State, entities: impl IntoIterator<Item = Entity>) {
        self.entities.replace(entities);
        (self.tick, self.time, self.origin, self.salt) =
            (other.tick, other.time, other.origin, other.salt);
        (self.schema, self.scene) = (other.schema.clone(), other.scene.clone());
        (self.fields, self.rewound) = (other.fields.clone(), other.rewound);
        self.players.clone_from(&other.players);
    }

    /// A copy with the fields of the match and its players carried over to `schema` by name.
    pub fn adopted_by(&self, schema: &Arc<Schema>) -> Self {
        let (old, mut state) = (&self.schema, Self { schema: schema.clone(), ..self.clone() });
        state.fields = schema.state.adopt(&old.state, &self.fields);
        for player in &mut state.players {
            player.fields = schema.player.adopt(&old.player, &player.fields);
            player.input = schema.input.adopt(&old.input, &player.input);
        }
        state
    }

    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.players.iter().find(|player| player.who.id == id)
    }

    pub fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.who.id == id)
    }

    /// How the seat `me` stands to `owner`.
    pub fn viewer(&self, me: Option<PlayerId>, owner: Option<PlayerId>) -> Viewer {
        let team = |id| {
            let at = self.schema.player.field("team")?;
            self.player(id)?.fields.items().get(at).filter(|team| **team != Value::Nil)
        };
        match me.zip(owner) {
            Some((me, owner)) if me == owner => Viewer::Owner,
            Some((me, owner)) if team(me).is_some() && team(me) == team(owner) => Viewer::Teammate,
            _ => Viewer::Other,
        }
    }

    /// The weight of all declared fields. It stops counting once that is over the limit.
    pub(crate) fn weight(&self) -> usize {
        let scripts = self.entities.iter().filter_map(|entity| entity.script.as_ref());
        let mut records = std::iter::once(&self.fields)
            .chain(self.players.iter().map(|player| &player.fields))
            .chain(scripts.flat_map(|script| [&script.props, &script.state]));
        let add = |sum, record: &Value| Some(sum + record.weight_within(limits::STATE - sum)?);
        records.try_fold(0, add).unwrap_or(limits::STATE + 1)
    }
}

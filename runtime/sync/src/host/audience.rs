//! What one guest, or one seat at the host, may see, and what a guest should predict.

use std::borrow::Cow;
use std::sync::Arc;

use kumpu_pack::Manifest;
use kumpu_sim::{
    BodyKind, Entity, EntityId, Event, Motion, PlayerId, Source, State, Value, Vec3, Viewer,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::share::Item;
use crate::wire::{Ages, Delta, Objects, Packed, WireEvent, Writer};

/// A player's own bodies that distances are measured from, oldest first.
const MAX_FOCI: usize = 8;
/// Metres between two bodies at which one may be about to touch the other.
const NEAR: f32 = 1.0;
/// An entity that is in view or predicted stays so until it is this many times as far.
const SLACK: f32 = 1.2;

/// What decides who gets an object, and how.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub entity: EntityId,
    pub owner: Option<PlayerId>,
    pub position: Vec3,
    pub velocity: Vec3,
    pub speed: f32,
    /// How far it reaches from its position.
    pub radius: f32,
    pub role: Role,
}

/// What a guest's prediction does with an object.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// The match or a player.
    #[default]
    Fields,
    /// It is part of the level, and must be just where the host has it.
    Fixed,
    /// It is predicted when it is near.
    Dynamic,
    /// Its behaviour is predicted.
    Predicted,
    /// It is predicted by its owner alone.
    Other,
}

impl Facts {
    pub fn of(entity: &Entity) -> Self {
        let traits = &entity.traits;
        // All of a level that is only drawn hangs from its root.
        let is_root = matches!(traits.source, Source::Node { .. }) && traits.instance.is_none();
        let role = match entity.kind() {
            _ if entity.is_predicted() => Role::Predicted,
            Some(BodyKind::Static) => Role::Fixed,
            Some(BodyKind::Dynamic) => Role::Dynamic,
            None if is_root && traits.owner.is_none() => Role::Fixed,
            _ => Role::Other,
        };
        let radius = entity.solid.as_ref().map_or(0.0, |solid| solid.radius());
        let mut facts =
            Self { entity: entity.id, owner: traits.owner, radius, role, ..Self::default() };
        facts.follow(&entity.motion);
        facts
    }

    pub fn follow(&mut self, &Motion { position, velocity, .. }: &Motion) {
        (self.position, self.velocity, self.speed) = (position, velocity, velocity.length());
    }
}

/// The bodies that each player sees from.
#[derive(Default)]
pub struct Foci {
    /// By owner, and then oldest first.
    bodies: Vec<Facts>,
    starts: FxHashMap<PlayerId, usize>,
}

impl Foci {
    pub fn of(state: &State) -> Self {
        let owned = state.entities.iter().filter(|e| e.traits.owner.is_some() && !e.is_static());
        let mut bodies: Vec<_> = owned.map(Facts::of).collect();
        bodies.sort_by_key(|facts| facts.owner);
        let mut starts = FxHashMap::with_capacity_and_hasher(state.players.len(), FxBuildHasher);
        starts.extend(bodies.iter().enumerate().rev().filter_map(|(at, it)| Some((it.owner?, at))));
        Self { bodies, starts }
    }

    fn of_player(&self, player: Option<PlayerId>) -> &[Facts] {
        let start = player.and_then(|player| self.starts.get(&player));
        let rest = start.map_or(&[][..], |&start| &self.bodies[start..]);
        &rest[..rest.iter().take(MAX_FOCI).take_while(|facts| facts.owner == player).count()]
    }
}

pub struct Audience<'a> {
    pub state: &'a State,
    players: &'a [Option<PlayerId>],
    foci: Cow<'a, [Facts]>,
    view_distance: Option<f32>,
    has_verdicts: bool,
    /// A point, and how far from it all is sure to be seen. That settles most with one comparison.
    first_lookout: (Vec3, f32),
}

impl<'a> Audience<'a> {
    pub fn new(
        state: &'a State,
        foci: &'a Foci,
        players: &'a [Option<PlayerId>],
        manifest: &Manifest,
    ) -> Self {
        let foci = match players {
            [player] => foci.of_player(*player).into(),
            _ => players.iter().flat_map(|&player| foci.of_player(player)).copied().collect(),
        };
        let view_distance = manifest.view_distance;
        let mut audience = Self { foci, view_distance, ..Self::of_all(state, players) };
        let lookout = audience.lookouts().map(|foci| foci[0].position);
        audience.first_lookout = lookout.zip(view_distance).unwrap_or_default();
        audience
    }

    /// For a state that holds only what these players may see.
    pub fn of_all(state: &'a State, players: &'a [Option<PlayerId>]) -> Self {
        let (foci, has_verdicts) = (Cow::default(), state.has_verdicts());
        Self {
            state,
            players,
            foci,
            view_distance: None,
            has_verdicts,
            first_lookout: Default::default(),
        }
    }

    pub fn sees_all(&self) -> bool {
        self.view_distance.is_none() && !self.has_verdicts
    }

    /// Where it sees from, if nothing but the distance from there decides what comes into view.
    pub fn lookouts(&self) -> Option<&[Facts]> {
        let by_distance = self.view_distance.is_some() && !self.has_verdicts;
        Some(&*self.foci).filter(|foci| by_distance && !foci.is_empty())
    }

    #[inline]
    pub fn owns(&self, facts: &Facts) -> bool {
        facts.owner.is_some() && self.players.contains(&facts.owner)
    }

    /// The closest that any of the seats stands to the item's owner.
    #[inline]
    pub fn viewer(&self, item: &Item) -> Viewer {
        if !item.has_team_secret {
            return if self.owns(&item.facts) { Viewer::Owner } else { Viewer::Other };
        }
        let viewers = self.players.iter().map(|&me| self.state.viewer(me, item.facts.owner));
        viewers.min_by_key(|&viewer| viewer as u8).unwrap_or(Viewer::Other)
    }

    /// From the nearest of the seats' own bodies. Seats that have none are near to everything.
    #[inline]
    pub fn distance(&self, facts: &Facts) -> f32 {
        let distances =
            self.foci.iter().map(|focus| focus.position.distance(facts.position) - facts.radius);
        distances.reduce(f32::min).unwrap_or(0.0).max(0.0)
    }

    #[inline(always)]
    pub fn sees(&self, facts: &Facts, did: bool) -> bool {
        let (lookout, limit) = self.first_lookout;
        let limit = limit * if did { SLACK } else { 1.0 };
        lookout.distance_squared(facts.position) < limit * limit || self.judges(facts, did)
    }

    #[inline(never)]
    fn judges(&self, facts: &Facts, did: bool) -> bool {
        if self.sees_all() || facts.role == Role::Fields || self.owns(facts) {
            return true;
        }
        let limit = self.view_distance.filter(|_| facts.role != Role::Fixed);
        let is_near = || {
            limit.is_none_or(|limit| self.distance(facts) <= limit * if did { SLACK } else { 1.0 })
        };
        let mut seats = self.players.iter().filter(|player| player.is_some());
        if !self.has_verdicts {
            return seats.next().is_some() && is_near();
        }
        seats.any(|&player| self.state.verdict(player, facts.entity).unwrap_or_else(is_near))
    }

    /// The entities in view, given those that were.
    pub fn entities(&self, before: &State) -> impl Iterator<Item = &'a Entity> {
        let sees = |e: &&Entity| {
            self.sees_all() || self.sees(&Facts::of(e), before.entities.get(e.id).is_some())
        };
        self.state.entities.iter().filter(sees)
    }

    /// Whether no course could bring it to one of the guest's bodies within `seconds`.
    #[inline(always)]
    pub fn is_out_of_reach(&self, facts: &Facts, seconds: f32) -> bool {
        self.foci.iter().all(|focus| {
            let reach = focus.radius + facts.radius + NEAR + (focus.speed + facts.speed) * seconds;
            focus.position.distance_squared(facts.position) >= reach * reach
        })
    }

    /// Whether one of the guest's bodies may touch it within `seconds`.
    pub fn may_touch(&self, facts: &Facts, seconds: f32, did: bool) -> bool {
        self.foci.iter().any(|focus| {
            let (apart, closing) =
                (facts.position - focus.position, focus.velocity - facts.velocity);
            let reach = (focus.radius + facts.radius + NEAR) * if did { SLACK } else { 1.0 };
            let nearest_at =
                (apart.dot(closing) / closing.length_squared().max(1e-6)).clamp(0.0, seconds);
            (apart - closing * nearest_at).length_squared() < reach * reach
        })
    }

    /// The event with nil for each entity that is out of view, or nothing if it is for others.
    pub fn censor(&self, event: &Event) -> Option<Event> {
        let mut event = Some(event)
            .filter(|event| event.to.is_none() || self.players.contains(&event.to))?
            .clone();
        let count = event.named.len();
        event.named.retain(|entity| self.sees(&Facts::of(entity), false));
        if event.named.len() < count {
            event.args = event.args.iter().map(|arg| without_unnamed(arg, &event.named)).collect();
        }
        Some(event)
    }

    /// An event with the entities that it names, so that they are there whatever snapshots are lost.
    pub fn describe(&self, event: &Event) -> WireEvent {
        let (mut out, mut objects) = (Writer::default(), Objects::new(event.tick, 0));
        for item in event.named.iter().map(Item::of) {
            let sample = item.sample(self.viewer(&item), false);
            objects.add(
                &mut out,
                item.key,
                Ages::default(),
                Some(Delta { sample, base: None, prior: None }),
            );
        }
        Objects::end(&mut out);
        let Event { tick, to, by, .. } = *event;
        WireEvent {
            tick,
            name: event.name.clone(),
            args: Packed::new(event.args.clone()),
            to,
            by,
            named: out.finish(),
        }
    }
}

fn without_unnamed(value: &Value, named: &[Entity]) -> Value {
    let strip = |value| without_unnamed(value, named);
    match value {
        Value::Entity(id) if named.binary_search_by_key(id, |entity| entity.id).is_err() => {
            Value::Nil
        }
        Value::List(items) => Value::List(Arc::new(items.iter().map(strip).collect())),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| (strip(key), strip(value)));
            Value::map(
                entries.filter(|(key, value)| *key != Value::Nil && *value != Value::Nil).collect(),
            )
        }
        other => other.clone(),
    }
}

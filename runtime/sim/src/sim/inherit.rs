//! Goes on with a match from its bequest. That came from another machine, so all of it is checked.

use std::sync::Arc;

use glamx::{Quat, Vec3};
use kumpu_pack::{Problem, Version};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::bequest::{Head, Reading, SCALES, unpack};
use super::{PREDICTED_IDS, RULES, Sim};
use crate::saved::{Callback, Errand, Verb};
use crate::world::Ledger;
use crate::{Entity, Motion, Options, Player, State, Tick, Traits, Value, Who, limits};

/// Ids that are left out, since the old host may have given them to entities after its bequest.
const SKIPPED_IDS: u32 = 1 << 18;
/// Far beyond any match, and far from where a sum overflows or a number loses its last digit.
const MAX_COUNT: u64 = 1 << 48;
const MAX_PLAYERS: usize = u16::MAX as usize;

impl Sim {
    /// The match that [`Sim::bequest`] described, under the version that it ran then. Its next
    /// tick has the beat after `beat`, and its random state is made from `seed`.
    pub fn inherit(
        version: &Arc<Version>,
        options: &Options,
        bequest: &Value,
        beat: Tick,
        seed: [u8; 32],
    ) -> Result<Self, Problem> {
        let sim = Self::new(version, options)?;
        let taken = sim.take_over(bequest, beat).filter(|()| sim.can_pass_on());
        taken.ok_or_else(|| {
            Problem::new(RULES, "the last host passed on a match that is not valid")
        })?;
        *sim.world.dice.secret.borrow_mut() = Pcg64::from_seed(seed);
        Ok(sim)
    }

    fn take_over(&self, bequest: &Value, beat: Tick) -> Option<()> {
        let [head, fields, players, entities, timers, sleeping, readings, touching] =
            bequest.items()
        else {
            return None;
        };
        let (world, head): (_, Head) = (&self.world, unpack(head)?);
        let is_timely = head.origin.0 <= head.tick
            && head.tick.0.max(beat.0).max(head.last_timer) < MAX_COUNT
            && (0.0..MAX_COUNT as f64).contains(&head.origin.1);
        let mut scenes = head.scene.iter().chain(head.restart.iter().flatten());
        let is_sound = is_timely
            && is_plain(bequest, 0)
            && players.entries().len() <= MAX_PLAYERS
            && entities.entries().len() <= limits::ENTITIES
            && scenes.all(|scene| world.library.scene(scene).is_ok());
        is_sound.then_some(())?;

        let mut state = State {
            origin: head.origin,
            rewound: beat.0.saturating_sub(head.tick.0),
            scene: head.scene,
            salt: head.salt,
            fields: self.schema.state.adopt(&self.schema.state, fields),
            players: players
                .entries()
                .iter()
                .map(|it| self.heir_player(it))
                .collect::<Option<_>>()?,
            ..State::new(&self.schema)
        };
        state.set_tick(head.tick, self.version().manifest().tick_rate);
        state.players.sort_by_key(|player| player.who.seat);
        let entities = entities.entries().iter().map(|entry| self.heir_entity(entry));
        state.entities.replace(entities.collect::<Option<Vec<_>>>()?);
        let newest = state.entities.iter().last().map_or(0, |entity| entity.id.0);
        (newest <= head.last_entity && head.last_entity < PREDICTED_IDS).then_some(())?;

        let mut ledger = Ledger {
            last_entity: (head.last_entity + SKIPPED_IDS).min(PREDICTED_IDS - 1),
            level: head.level,
            restart: head.restart,
            reloaded: head.reloaded,
            ..Ledger::default()
        };
        for (id, timer) in timers.entries() {
            let (&Value::Number(id), [Value::Number(due), Value::Text(handler), args]) =
                (id, timer.items())
            else {
                return None;
            };
            (id as u64 > ledger.timers.last_id && id as u64 <= head.last_timer).then_some(())?;
            ledger.timers.last_id = id as u64 - 1;
            ledger.timers.add(due.abs(), handler.clone(), arguments(args)?).ok()?;
        }
        ledger.timers.last_id = head.last_timer;
        for (path, value) in sleeping.entries() {
            let Value::Text(path) = path else { return None };
            ledger.attic.sleeping.insert(path.to_string(), value.clone());
        }
        for (_, reading) in readings.entries() {
            let errand = errand(&state, reading)?;
            ledger.saved.ask(errand, reading.weight(), state.time).ok()?;
        }

        let pairs = touching.entries().iter().flat_map(|(one, others)| {
            others.items().iter().filter_map(move |other| match (one, other) {
                (&Value::Entity(one), &Value::Entity(other)) => Some([one, other]),
                _ => None,
            })
        });
        world.bridge.tally.reset(state.weight()).ok()?;
        world.physics.borrow_mut().take_over(&state.entities, pairs);
        (*world.state.borrow_mut(), *world.ledger.borrow_mut()) = (state, ledger);
        world.fit_gravity();
        world.bridge.show(self.vm.lua()).ok()
    }

    fn heir_player(&self, (id, parts): &(Value, Value)) -> Option<Player> {
        let [who, Value::Number(spawned), fields] = parts.items() else { return None };
        let is_sound = |who: &Who| {
            *id == Value::Player(who.id) && who.id.0 > 0 && who.name.len() <= limits::NAME
        };
        Some(Player {
            who: Arc::new(unpack(who).filter(is_sound)?),
            fields: self.schema.player.adopt(&self.schema.player, fields),
            input: self.schema.input.default.clone(),
            spawned: (*spawned as u32).wrapping_add(SKIPPED_IDS),
            delay: 0.0,
        })
    }

    fn heir_entity(&self, (id, parts): &(Value, Value)) -> Option<Entity> {
        let [position, velocity, rotation, spin, Value::Number(flags), props, state, traits] =
            parts.items()
        else {
            return None;
        };
        let &Value::Entity(id) = id else { return None };
        let traits = unpack(traits).filter(|traits: &Traits| id.0 > 0 && traits.is_sound())?;
        let mut entity = self.entity(id, Arc::new(traits)).ok()?;
        // A body that has fallen for hours is further away than a script could put it.
        let vector = |value: &Value, scale: f32| match *value {
            Value::Vector(counts) => Some(
                (counts / scale).clamp(Vec3::splat(-limits::EXTENT), Vec3::splat(limits::EXTENT)),
            ),
            _ => None,
        };
        entity.motion = Motion {
            position: vector(position, SCALES[0])?,
            rotation: Quat::from_scaled_axis(vector(rotation, SCALES[1])?).normalize(),
            velocity: vector(velocity, SCALES[2])?,
            angular_velocity: vector(spin, SCALES[3])?,
        };
        entity.solid.iter().for_each(|solid| solid.hold(&mut entity.motion));
        // It goes back a moment in time, and no screen should slide it there.
        (entity.jumps, entity.grounded) =
            (((flags / 2.0) as u8).wrapping_add(1), flags % 2.0 == 1.0);
        if let Some(script) = &mut entity.script {
            script.props = script.behaviour.props.adopt(&script.behaviour.props, props);
            script.state = script.behaviour.state.adopt(&script.behaviour.state, state);
        }
        Some(entity)
    }
}

fn errand(state: &State, reading: &Value) -> Option<Errand> {
    let [reading, args] = reading.items() else { return None };
    let Reading { of, key, top, handler } = unpack(reading)?;
    let verb = top.map_or(Verb::Get, |(count, lowest_first)| Verb::Top {
        count: count.clamp(1, limits::TOP),
        lowest_first,
    });
    // Nobody is left to hear of one who has gone, and this host may not know them.
    let is_bot = of.is_some_and(|id| state.player(id).is_none_or(|player| player.who.is_bot));
    let then = Some(Callback { name: handler, args: arguments(args)? });
    let is_sound = crate::saved::check_key(&key).is_ok();
    is_sound.then(|| Errand { of, is_bot, key, verb, then, place: (RULES.into(), None) })
}

fn arguments(list: &Value) -> Option<Vec<Value>> {
    let weight: usize = list.items().iter().map(Value::weight).sum();
    (weight <= limits::MESSAGE).then(|| list.items().to_vec())
}

/// Whether it keeps to what every [`Value`] promises.
fn is_plain(value: &Value, depth: usize) -> bool {
    let inside = |part: &Value| is_plain(part, depth + 1);
    match value {
        Value::Number(number) => number.is_finite(),
        Value::Vector(vector) => vector.is_finite(),
        _ if depth > limits::DEPTH + 4 => false,
        Value::Map(entries) => {
            entries.is_sorted_by(|a, b| a.0.key_order(&b.0).is_lt())
                && entries.iter().all(|(key, value)| inside(key) && inside(value))
        }
        _ => value.items().iter().all(inside),
    }
}

//! One tick, in the order that the docs promise. Host and guest run the same steps; a guest
//! leaves out those that are not predicted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kumpu_pack::Problem;
use mlua::{Function, IntoLuaMulti};

use super::{RULES, Sim, TickInput, timer_handler};
use crate::api::queries::contact;
use crate::bridge::Fault;
use crate::physics::{Touch, TouchKind};
use crate::vm::problem;
use crate::world::Handler;
use crate::{EntityId, Player, PlayerId, Tick, Value};

impl Sim {
    /// Runs a tick as the host.
    pub fn step(&mut self, input: &TickInput) {
        let before = self.options.strict.then(|| self.checkpoint());
        let faults = self.run(input, None);
        self.report(faults, before.as_ref().map(|before| (before, input)));
    }

    /// Runs a tick ahead of the host, for these players alone. A tick that has run before, and so
    /// is run `again`, prints nothing.
    pub fn predict(&mut self, inputs: Vec<(PlayerId, Value)>, again: bool) {
        let players: Vec<_> = inputs.iter().map(|(id, _)| *id).collect();
        let (input, guard) = (TickInput { inputs, ..TickInput::default() }, self.vm.guard.clone());
        let mut run = || self.run(&input, Some(&players));
        // The host reports bad writes, and knows more about them.
        drop(if again { guard.quietly(run) } else { run() });
    }

    pub(super) fn run(&mut self, input: &TickInput, predicted: Option<&[PlayerId]>) -> Vec<Fault> {
        let mut times = std::mem::take(&mut self.times);
        let mut took = |name: &str, time: Duration| match times.get_mut(name) {
            Some(sum) => *sum += time,
            None => drop(times.insert(name.into(), time)),
        };
        self.world.predicting.set(predicted.is_some());
        let faults = self.phases(input, predicted, &mut took);
        self.times = times;
        faults.unwrap_or_else(|error| {
            self.vm.report(problem(&error, (RULES.into(), None)));
            Vec::new()
        })
    }

    fn phases(
        &self,
        input: &TickInput,
        predicted: Option<&[PlayerId]>,
        took: &mut dyn FnMut(&str, Duration),
    ) -> mlua::Result<Vec<Fault>> {
        let (world, lua, host) = (&self.world, self.vm.lua(), predicted.is_none());
        let began = Instant::now();
        if std::mem::take(&mut world.ledger.borrow_mut().reloaded) {
            self.call(&self.rules.reload, ());
        }
        self.advance_clock();
        let left = self.seat(input)?;
        for call in &input.calls {
            self.rpc(call.player, &call.name, &call.args)?;
        }
        self.control(predicted)?;
        if host {
            self.timers()?;
        }
        took(RULES, began.elapsed());
        world.tick_behaviours(lua, took)?;

        let began = Instant::now();
        if host {
            self.call(&self.rules.tick, world.dt);
        }
        let scripts_done = Instant::now();
        let touches = self.physics();
        let physics = scripts_done.elapsed();
        touches.into_iter().try_for_each(|touch| self.touch(touch))?;

        let swept = world.sweep(lua)?;
        let faults = world.bridge.settle(lua)?;
        if swept || left {
            world.prune_behaviours(lua)?;
        }
        took("physics", physics);
        took(RULES, began.elapsed() - physics);
        Ok(faults)
    }

    fn call(&self, handler: &Option<Function>, args: impl IntoLuaMulti) {
        if let Some(handler) = handler {
            self.vm.call::<()>(handler, (self.world.game(), args));
        }
    }

    fn player(&self, id: PlayerId) -> mlua::Result<Option<mlua::Value>> {
        Ok(Some(self.world.bridge.one_to_lua(self.vm.lua(), &Value::Player(id))?)
            .filter(|p| !p.is_nil()))
    }

    fn advance_clock(&self) {
        let mut state = self.world.state.borrow_mut();
        let next = Tick(state.tick.0 + 1);
        state.set_tick(next, self.version().manifest().tick_rate);
    }

    /// Starts, joins and leaves. Says whether anyone left.
    fn seat(&self, input: &TickInput) -> mlua::Result<bool> {
        let (world, lua) = (&self.world, self.vm.lua());
        let restart = world.ledger.borrow_mut().restart.take();
        let mut joined = self.take_input(input);
        if let Some(scene) = restart {
            self.clear()?;
            joined = world.state.borrow().players.iter().map(|player| player.who.id).collect();
            if let Err(failure) =
                self.vm.guard.attempt(lua, || world.change_level(lua, scene.as_deref()))
            {
                self.vm.report(failure.at((scene.as_deref().unwrap_or(RULES).into(), None)));
            }
            self.call(&self.rules.start, ());
        }
        world.bridge.show_roster(lua)?;
        for id in joined {
            self.call(&self.rules.join, self.player(id)?);
        }
        for &id in &input.leaves {
            let Some(player) = self.player(id)? else { continue };
            self.call(&self.rules.leave, player);
            let owned = |entity: &&crate::Entity| entity.traits.owner == Some(id);
            let owned: Vec<_> =
                world.state.borrow().entities.iter().filter(owned).map(|e| e.id).collect();
            owned.into_iter().try_for_each(|entity| world.destroy(lua, entity))?;
            world.state.borrow_mut().players.retain(|player| player.who.id != id);
            world.bridge.show_roster(lua)?;
        }
        Ok(!input.leaves.is_empty())
    }

    /// Returns the players who are new.
    fn take_input(&self, input: &TickInput) -> Vec<PlayerId> {
        let (mut state, mut joined) = (self.world.state.borrow_mut(), Vec::new());
        for who in &input.seated {
            let who = Arc::new(who.clone());
            if let Some(player) = state.player_mut(who.id) {
                player.who = who;
                continue;
            }
            joined.push(who.id);
            let (fields, input) =
                (self.schema.player.default.clone(), self.schema.input.default.clone());
            let at = state.players.partition_point(|player| player.who.seat <= who.seat);
            state.players.insert(at, Player { who, fields, input, spawned: 0 });
        }
        // Inputs come by seat as a rule, so each search ends where it starts.
        let mut from = 0;
        for (id, value) in &input.inputs {
            let count = state.players.len();
            if let Some(at) =
                (from..count).chain(0..from).find(|&at| state.players[at].who.id == *id)
            {
                state.players[at].input = value.clone();
                from = at + 1;
            }
        }
        joined
    }

    /// Empties the match. No `destroy` handler runs, since nothing is left for it to act on.
    fn clear(&self) -> mlua::Result<()> {
        let (world, lua) = (&self.world, self.vm.lua());
        world.bridge.settle(lua)?;
        let all: Vec<_> = world.state.borrow().entities.iter().map(|entity| entity.id).collect();
        for id in all {
            world.condemn(id);
        }
        world.sweep(lua)?;
        let (mut state, mut ledger) = (world.state.borrow_mut(), world.ledger.borrow_mut());
        ledger.timers.clear();
        (ledger.attic, ledger.level) = Default::default();
        state.fields = self.schema.state.default.clone();
        state
            .players
            .iter_mut()
            .for_each(|player| player.fields = self.schema.player.default.clone());
        drop((state, ledger));
        world.bridge.show(lua)
    }

    fn rpc(&self, player: PlayerId, name: &str, args: &[Value]) -> mlua::Result<()> {
        let (Some(player), Ok(args)) = (self.player(player)?, self.schema.check_call(name, args))
        else {
            return Ok(());
        };
        let args = self.world.bridge.to_lua(self.vm.lua(), &args, &self.schema.rpcs[name].args)?;
        self.call(&self.rules.rpcs.get(name).cloned(), (player, args));
        Ok(())
    }

    fn control(&self, only: Option<&[PlayerId]>) -> mlua::Result<()> {
        let world = &self.world;
        let all: Vec<_> = world.state.borrow().players.iter().map(|player| player.who.id).collect();
        for id in all
            .into_iter()
            .filter(|id| self.rules.control.is_some() && only.is_none_or(|only| only.contains(id)))
        {
            let player = self.player(id)?;
            world.actor.set(Some(id));
            world.predictable(id.0, || self.call(&self.rules.control, (player, world.dt)));
            world.actor.set(None);
        }
        Ok(())
    }

    fn timers(&self) -> mlua::Result<()> {
        let world = &self.world;
        let due = world.ledger.borrow().timers.due_by(world.state.borrow().time);
        for id in due {
            let Some((name, args)) = world.ledger.borrow_mut().timers.cancel(id) else { continue };
            match timer_handler(&self.rules.table, &name) {
                Ok(handler) => {
                    self.call(&Some(handler), world.bridge.to_lua(self.vm.lua(), &args, &[])?)
                }
                Err(cause) => self.vm.report(Problem::new(RULES, cause)),
            }
        }
        Ok(())
    }

    fn physics(&self) -> Vec<Touch> {
        let (world, dt) = (&self.world, self.world.dt as f32);
        let (mut physics, entities) =
            (world.physics.borrow_mut(), &mut world.state.borrow_mut().entities);
        physics.flush(entities);
        physics.drive(entities, dt);
        physics.flush(entities);
        physics.join(entities, &world.library);
        physics.step(entities, dt)
    }

    fn touch(&self, Touch { pair: [first, second], kind }: Touch) -> mlua::Result<()> {
        let (world, lua) = (&self.world, self.vm.lua());
        let alive =
            |id: EntityId| world.state.borrow().entities.get(id).is_some_and(|entity| entity.alive);
        // Both hear of it even if the first one's handler destroys itself, as a shot does.
        let both_alive = alive(first) && alive(second);
        for (own, other, sign) in [(first, second, -1.0), (second, first, 1.0)] {
            let handler = match kind {
                TouchKind::Contact { .. } => Handler::Contact,
                TouchKind::Enter => Handler::Trigger,
                TouchKind::Exit => Handler::TriggerEnd,
            };
            if !both_alive || !alive(own) || world.handler(own, handler).is_none() {
                continue;
            }
            let other = world.bridge.one_to_lua(lua, &Value::Entity(other))?;
            match kind {
                TouchKind::Contact { position, normal } => {
                    world.notify(
                        lua,
                        own,
                        handler,
                        (other, contact(lua, position, normal * sign)?),
                    )?;
                }
                _ => world.notify(lua, own, handler, other)?,
            }
        }
        Ok(())
    }
}

//! One tick, in the order that the docs promise. Host and guest run the same steps; a guest
//! leaves out those that are not predicted.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kumpu_pack::Problem;
use mlua::{Function, IntoLuaMulti};

use super::{RULES, Sim, TickInput, named_handler};
use crate::api::args::arg;
use crate::bridge::Fault;
use crate::physics::{Touch, TouchKind};
use crate::schema::check_line;
use crate::vm::problem;
use crate::world::Handler;
use crate::{EntityId, PlayerId, Tick, Value, fail, limits};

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
        let faults =
            self.vm.guard.round(&Cell::default(), || self.phases(input, predicted, &mut took));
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
        self.seat(input)?;
        // Nothing later in the tick may meet a player who has left.
        let mut faults =
            if input.leaves.is_empty() { Vec::new() } else { world.settle(lua, true)? };
        if host {
            self.take_replies(&input.replies)?;
        }
        input.chat.iter().try_for_each(|(player, text)| self.screen(*player, text))?;
        for call in &input.calls {
            self.rpc(call.player, &call.name, &call.args)?;
        }
        self.control(predicted);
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

        if host {
            self.judge_visibility()?;
        }
        if host && self.rules.looks_back {
            world.state.borrow_mut().remember(self.version().manifest().tick_rate);
        }
        let swept = world.sweep(lua)?;
        faults.extend(world.settle(lua, swept)?);
        took("physics", physics);
        took(RULES, began.elapsed() - physics);
        Ok(faults)
    }

    pub(super) fn call(&self, handler: &Option<Function>, args: impl IntoLuaMulti) {
        if let Some(handler) = handler {
            self.vm.call::<()>(handler, (self.world.game(), args));
        }
    }

    pub(super) fn player(&self, id: PlayerId) -> mlua::Result<Option<mlua::Value>> {
        Ok(Some(self.world.bridge.one_to_lua(self.vm.lua(), &Value::Player(id))?)
            .filter(|p| !p.is_nil()))
    }

    fn advance_clock(&self) {
        let mut state = self.world.state.borrow_mut();
        let next = Tick(state.tick.0 + 1);
        state.set_tick(next, self.version().manifest().tick_rate);
    }

    fn rpc(&self, player: PlayerId, name: &str, args: &[Value]) -> mlua::Result<()> {
        let (Some(player), Ok(args)) = (self.player(player)?, self.schema.check_call(name, args))
        else {
            return Ok(());
        };
        let args = self.world.bridge.to_lua(self.vm.lua(), &args, &self.schema.rpcs[name].args)?;
        self.call(&self.rules.hooks.rpcs.get(name).cloned(), (player, args));
        Ok(())
    }

    /// A hook that fails lets nothing through.
    fn screen(&self, id: PlayerId, text: &str) -> mlua::Result<()> {
        let (Some(hook), Some(player)) = (&self.rules.hooks.chat, self.player(id)?) else {
            return Ok(());
        };
        let (lua, what) = (self.vm.lua(), "what rules.chat.run returned");
        let shown = self.vm.guard.handle(lua, hook, || {
            let shown: mlua::Value = hook.call((self.world.game(), player, text))?;
            if shown == mlua::Value::Boolean(false) {
                return Ok(None);
            }
            let Some(shown) = arg::<Option<Arc<str>>>(shown, what)? else { return Ok(None) };
            check_line(&shown, limits::CHAT).or_else(|cause| fail(format!("{what}: {cause}")))?;
            Ok(Some((id, shown.to_string())))
        });
        self.world.chat.borrow_mut().extend(shown.flatten());
        Ok(())
    }

    fn timers(&self) -> mlua::Result<()> {
        let world = &self.world;
        let due = world.ledger.borrow().timers.due_by(world.state.borrow().time);
        for id in due {
            let Some((name, args)) = world.ledger.borrow_mut().timers.cancel(id) else { continue };
            match named_handler(&self.rules.table, &name) {
                Ok(handler) => {
                    self.call(&Some(handler), world.bridge.to_lua(self.vm.lua(), &args, &[])?)
                }
                Err(cause) => self.vm.report(Problem::new(RULES, cause)),
            }
        }
        Ok(())
    }

    fn physics(&self) -> Vec<Touch> {
        let (world, mut physics) = (&self.world, self.world.physics.borrow_mut());
        let touches = physics.advance(
            &mut world.state.borrow_mut().entities,
            &world.library,
            world.dt as f32,
        );
        if let Some(cause) = physics.take_trouble() {
            self.vm.report(Problem::new(RULES, cause));
        }
        touches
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
            world.as_behaviour(own, || match kind {
                TouchKind::Contact { position, normal } => {
                    let hit = [(c"position", position), (c"normal", normal * sign)];
                    let hit = hit.map(|(name, vector)| (name, Value::Vector(vector)));
                    world.notify(lua, own, handler, (other, world.bridge.fields_to_lua(lua, &hit)?))
                }
                _ => world.notify(lua, own, handler, other),
            })?;
        }
        Ok(())
    }
}

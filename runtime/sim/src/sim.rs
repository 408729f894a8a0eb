//! A match under one version's rules.

mod bequest;
mod checkpoint;
mod control;
mod inherit;
mod replies;
mod rewind;
mod seats;
mod step;
mod visible;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use checkpoint::{Checkpoint, PREDICTED_IDS};
pub(crate) use kumpu_pack::RULES;
use kumpu_pack::{Problem, Version};
use mlua::{Function, Lua, Table};
use rand::SeedableRng;
use rand_pcg::Pcg64;
pub(crate) use visible::Verdicts;
use visible::Visible;

use crate::api::args::{arg, came, key_name};
use crate::api::random::Dice;
use crate::bridge::Bridge;
use crate::library::Library;
use crate::saved::Reply;
use crate::schema::{Hooks, declare_rules};
use crate::vm::{own_chunk, problem};
use crate::world::World;
use crate::{
    Entity, EntityId, Event, Motion, Options, Output, PlayerId, Schema, Script, Shared, State,
    Traits, Value, Vm, Who, api, fail, limits,
};

/// Everything that enters a tick.
#[derive(Clone, Debug, Default)]
pub struct TickInput {
    /// Players who are new, or whose built-in fields have changed.
    pub seated: Vec<Who>,
    pub leaves: Vec<PlayerId>,
    pub calls: Vec<Call>,
    /// From a [`crate::Latch`]. A player who is not named keeps their last input.
    pub inputs: Vec<(PlayerId, Value)>,
    /// New values of [`crate::Player::delay`].
    pub delays: Vec<(PlayerId, f32)>,
    /// To what [`Sim::take_asks`] gave.
    pub replies: Vec<Reply>,
    /// Free text for the hook of `rules.chat`. See [`Sim::take_chat`].
    pub chat: Vec<(PlayerId, String)>,
}

/// An RPC, with loose arguments. One that breaks its declaration is dropped.
#[derive(Clone, Debug)]
pub struct Call {
    pub player: PlayerId,
    pub name: Arc<str>,
    pub args: Vec<Value>,
}

pub struct Sim {
    world: Rc<World>,
    rules: Rules,
    schema: Arc<Schema>,
    options: Options,
    times: BTreeMap<String, Duration>,
    /// Last, since the rest holds values of its.
    vm: Vm,
}

struct Rules {
    table: Table,
    start: Option<Function>,
    join: Option<Function>,
    leave: Option<Function>,
    control: Option<control::Control>,
    tick: Option<Function>,
    reload: Option<Function>,
    visible: Option<Visible>,
    /// Whether any script may ask for the world as a player saw it.
    looks_back: bool,
    hooks: Hooks,
}

impl Sim {
    /// Loads the rules. None of them runs until [`Sim::step`] or [`Sim::predict`].
    pub fn new(version: &Arc<Version>, options: &Options) -> Result<Self, Problem> {
        let dice = Dice::new();
        let vm = Vm::with(version, options, |lua| dice.install(lua))?;
        let blame = |error| problem(&error, (RULES.into(), None));
        // It binds its libraries now, before a global of the game's can hide one.
        let ask_all = own_chunk(vm.lua(), include_str!("sim/visible.lua")).map_err(blame)?;
        let script = vm.run(RULES)?;
        let (world, rules, schema) =
            assemble(vm.lua(), version, script, dice, ask_all).map_err(blame)?;
        Ok(Self { world, rules, schema, options: options.clone(), times: BTreeMap::new(), vm })
    }

    /// Makes the next tick begin a match, as `game:restart` does, with a new random state.
    pub fn start(&mut self, seed: [u8; 32]) {
        // The salt is public, so it comes from a hash that does not give the seed away.
        let [a, b, c, d, ..] = kumpu_pack::Hash::of(&seed).0;
        self.world.state.borrow_mut().salt = u32::from_le_bytes([a, b, c, d]);
        *self.world.dice.secret.borrow_mut() = Pcg64::from_seed(seed);
        let scene = self.version().manifest().scene.as_deref().map(Arc::from);
        self.world.ledger.borrow_mut().restart = Some(scene);
    }

    pub fn version(&self) -> &Arc<Version> {
        &self.world.library.version
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub fn state(&self) -> &Shared {
        &self.world.state
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.world.events.take()
    }

    /// What the hook of `rules.chat` has let through.
    pub fn take_chat(&mut self) -> Vec<(PlayerId, String)> {
        self.world.chat.take()
    }

    pub fn take_output(&mut self) -> Vec<Output> {
        self.vm.take_output()
    }

    /// The time that each script and the physics have taken since the last call.
    pub fn take_times(&mut self) -> Vec<(String, Duration)> {
        std::mem::take(&mut self.times).into_iter().collect()
    }

    /// The entity that a host describes, with the body and behaviour that this version gives it.
    pub fn entity(&self, id: EntityId, traits: Arc<Traits>) -> Result<Entity, Problem> {
        let mut entity = Entity::new(id, traits, Motion::default());
        entity.solid =
            self.world.library.solid(&entity.traits).map_err(|cause| Problem::new(RULES, cause))?;
        if let Some(path) = &entity.traits.behaviour {
            let load = || self.world.behaviour(self.vm.lua(), path);
            let behaviour = self
                .vm
                .guard
                .attempt(self.vm.lua(), load)
                .map_err(|e| e.at((path.to_string(), None)))?;
            let (props, state) = (behaviour.props.default.clone(), behaviour.state.default.clone());
            entity.script = Some(Script { behaviour, props, state });
        }
        Ok(entity)
    }
}

fn assemble(
    lua: &Lua,
    version: &Arc<Version>,
    script: mlua::Value,
    dice: Rc<Dice>,
    ask_all: Function,
) -> mlua::Result<(Rc<World>, Rules, Arc<Schema>)> {
    let Some(table) = script.as_table().cloned() else {
        let came = came(&script);
        return fail(format!(
            "expected it to return the table of rules, got {came}. End it with `return rules`."
        ));
    };
    let (schema, hooks) = declare_rules(lua, &table)?;
    let seats = version.manifest().max_players as usize;
    if schema.state.default.weight() + schema.player.default.weight() * seats > limits::STATE {
        let limit = limits::STATE >> 20;
        return fail(format!(
            "the defaults for {seats} players (max_players) are over the limit of {limit} MiB"
        ));
    }
    let schema = Arc::new(schema);
    let bridge = Bridge::new(lua, Rc::new(RefCell::new(State::new(&schema))), true)?;
    let world = Rc::new(World::new(lua, bridge.clone(), Library::new(version), dice)?);
    let game = api::install(lua, &bridge, Some(&world))?;
    world.game.get_or_init(|| game);
    api::install_rules(lua, &world, &table)?;
    bridge.show(lua)?;

    let handler = |name: &str| arg(table.raw_get(name)?, format_args!("rules.{name}"));
    let rules = Rules {
        start: handler("start")?,
        join: handler("join")?,
        leave: handler("leave")?,
        control: handler("control")?
            .map(|rule| control::Control::new(lua, &world, rule))
            .transpose()?,
        tick: handler("tick")?,
        reload: handler("reload")?,
        visible: handler("visible")?.map(|rule| Visible { rule, ask_all }),
        looks_back: version.files().iter().any(|(path, file)| {
            path.ends_with(".lua")
                && str::from_utf8(&file.bytes).is_ok_and(|s| s.contains("seen_by"))
        }),
        hooks,
        table,
    };
    Ok((world, rules, schema))
}

pub(crate) fn named_handler(rules: &Table, name: &str) -> Result<Function, String> {
    rules.raw_get(name).map_err(|_| {
        let entries = rules.pairs::<mlua::Value, mlua::Value>().flatten();
        let functions = entries.filter(|(_, value)| value.is_function());
        let functions: Vec<_> = functions.map(|(name, _)| key_name(&name)).collect();
        let hint = kumpu_pack::suggest(name, functions.iter().map(String::as_str));
        format!("there is no function rules.{name} to call.{hint}")
    })
}

//! What rules can do to a match: spawn, destroy, emit, and change the level.

mod behaviours;
mod edit;
mod spawn;
mod timers;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use behaviours::{Handler, declare, has_handlers, resolve_props};
use mlua::{Lua, Table};
pub(crate) use spawn::Plan;

use crate::api::random::{Dice, Stream};
use crate::bridge::{Bridge, Fault};
use crate::library::Library;
use crate::physics::{GRAVITY, Physics};
use crate::saved::Desk;
use crate::schema::Attic;
use crate::vm::Guard;
use crate::{Entity, EntityId, PlayerId, Shared, Tick, Value, fail, limits};

/// Something that happened, for views and bots.
#[derive(Clone, Debug)]
pub struct Event {
    /// The [`crate::State::beat`] that it happened in.
    pub tick: Tick,
    pub name: Arc<str>,
    pub args: Vec<Value>,
    /// The one player who gets it, if not all do.
    pub to: Option<PlayerId>,
    /// The player whose `control` sent it, and who may have predicted it.
    pub by: Option<PlayerId>,
    /// The entities in `args`, as they were at the end of its tick.
    pub named: Vec<Entity>,
}

pub(crate) struct World {
    pub state: Shared,
    pub bridge: Rc<Bridge>,
    pub guard: Rc<Guard>,
    pub library: Library,
    pub dice: Rc<Dice>,
    pub physics: RefCell<Physics>,
    pub ledger: RefCell<Ledger>,
    pub events: RefCell<Vec<Event>>,
    pub chat: RefCell<Vec<(PlayerId, String)>>,
    /// `game`, as scripts get it.
    pub game: OnceCell<Table>,
    /// The player whose `control` is running.
    pub actor: Cell<Option<PlayerId>>,
    /// Whether this is a guest running ahead, with only predicted code.
    pub predicting: Cell<bool>,
    pub dt: f64,
    behaviours: behaviours::Behaviours,
    destroyed: Cell<bool>,
    /// Bytes in the arguments of `events`.
    emitted: Cell<usize>,
}

/// The part of a match that only the host has.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub last_entity: u32,
    pub timers: timers::Timers,
    pub saved: Desk,
    pub attic: Attic,
    /// The root of the level.
    pub level: Option<EntityId>,
    /// The next tick begins the match anew, in this scene.
    pub restart: Option<Option<Arc<str>>>,
    /// The next tick is the first of a version.
    pub reloaded: bool,
}

impl World {
    pub fn new(
        lua: &Lua,
        bridge: Rc<Bridge>,
        library: Library,
        dice: Rc<Dice>,
    ) -> mlua::Result<Self> {
        Ok(Self {
            behaviours: behaviours::Behaviours::new(lua, bridge.state(), dice.clone())?,
            state: bridge.state(),
            bridge,
            guard: Guard::of(lua),
            dt: f64::from(library.version.manifest().tick_rate).recip(),
            library,
            dice,
            physics: RefCell::default(),
            ledger: RefCell::default(),
            events: RefCell::default(),
            chat: RefCell::default(),
            game: OnceCell::new(),
            actor: Cell::new(None),
            predicting: Cell::new(false),
            destroyed: Cell::new(false),
            emitted: Cell::new(0),
        })
    }

    pub fn game(&self) -> &Table {
        self.game.get().expect("set when the VM is made")
    }

    pub fn emit(&self, name: Arc<str>, args: Vec<Value>, to: Option<PlayerId>) -> mlua::Result<()> {
        let mut events = self.events.borrow_mut();
        let before = if events.is_empty() { 0 } else { self.emitted.get() };
        let bytes = before + args.iter().map(Value::weight).sum::<usize>();
        if events.len() >= limits::EVENTS || bytes > limits::EVENT_BYTES {
            let (count, size) = (limits::EVENTS, limits::EVENT_BYTES >> 20);
            return fail(format!("over the limit of {count} events or {size} MiB in one tick"));
        }
        self.emitted.set(bytes);
        let (tick, by) = (self.state.borrow().beat(), self.actor.get());
        events.push(Event { tick, name, args, to, by, named: Vec::new() });
        Ok(())
    }

    pub fn restart(&self, scene: Option<Arc<str>>) -> mlua::Result<()> {
        if let Some(scene) = &scene {
            self.library.scene(scene).or_else(|cause| fail(format!("game:restart: {cause}")))?;
        }
        if !self.predicting.get() {
            let scene = scene.or_else(|| self.state.borrow().scene.clone());
            self.ledger.borrow_mut().restart = Some(scene);
        }
        Ok(())
    }

    pub fn change_level(&self, lua: &Lua, path: Option<&str>) -> mlua::Result<()> {
        let scene = path.map(|path| self.library.scene(path)).transpose().or_else(fail)?;
        if self.predicting.get() {
            return Ok(());
        }
        let before = self.ledger.borrow_mut().level.take();
        before.map_or(Ok(()), |root| self.destroy(lua, root))?;
        self.state.borrow_mut().scene = scene.as_ref().map(|scene| scene.path.clone());
        self.fit_gravity();
        if let Some(scene) = scene {
            let root = EntityId(self.ledger.borrow().last_entity + 1);
            self.ledger.borrow_mut().level = Some(root);
            let spawned = self.spawn(lua, Plan::of_node(&scene, scene.root()), Some(&scene));
            // Some other entity will get that id.
            spawned.inspect_err(|_| self.ledger.borrow_mut().level = None)?;
        }
        Ok(())
    }

    pub fn fit_gravity(&self) {
        let scene =
            self.state.borrow().scene.as_ref().and_then(|path| self.library.scene(path).ok());
        self.physics.borrow_mut().set_gravity(scene.map_or(GRAVITY, |scene| scene.level.gravity));
    }

    /// Destroys an entity and all inside it. They stay in the state until [`World::sweep`].
    pub fn destroy(&self, lua: &Lua, id: EntityId) -> mlua::Result<()> {
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            if self.condemn(id) {
                // Its handler may still let a child go.
                self.as_behaviour(id, || self.retire(lua, id))?;
                waiting.extend(self.state.borrow().entities.children(id));
            }
        }
        Ok(())
    }

    /// Runs a handler of an entity's behaviour. One that guests do not run must leave no mark on the
    /// `control` that set it off, or they would roll other numbers and count other spawns.
    pub fn as_behaviour<R>(&self, id: EntityId, handler: impl FnOnce() -> R) -> R {
        let key =
            self.state.borrow().entities.get(id).filter(|it| it.is_predicted()).map(Entity::key);
        match key {
            None => {
                let actor = self.actor.take();
                let result = self.dice.apart(handler);
                self.actor.set(actor);
                result
            }
            Some(_) if self.dice.is_predictable() => handler(),
            Some(key) => self.dice.apart(|| {
                self.dice.turn_to(&self.state.borrow(), Stream::Handler(key));
                handler()
            }),
        }
    }

    /// Reads back what scripts wrote, and clears what refers to an entity or a player that is gone.
    pub fn settle(&self, lua: &Lua, is_anything_gone: bool) -> mlua::Result<Vec<Fault>> {
        let faults = self.bridge.settle(lua, is_anything_gone)?;
        if is_anything_gone {
            self.prune_behaviours(lua)?;
        }
        Ok(faults)
    }

    /// Marks an entity as destroyed, and says whether it was alive.
    pub fn condemn(&self, id: EntityId) -> bool {
        let entities = &mut self.state.borrow_mut().entities;
        self.destroyed.set(true);
        entities.position(id).is_some_and(|at| entities.condemn(at))
    }

    /// Gives this tick's events their entities, and takes out those that were destroyed.
    pub fn sweep(&self, lua: &Lua) -> mlua::Result<bool> {
        let mut state = self.state.borrow_mut();
        for event in self.events.borrow_mut().iter_mut().filter(|event| event.named.is_empty()) {
            let mut ids = Vec::new();
            let mut note = |value: &Value| {
                ids.extend(if let Value::Entity(id) = value { Some(*id) } else { None })
            };
            event.args.iter().for_each(|arg| arg.walk(&mut note));
            ids.sort_unstable();
            ids.dedup();
            event.named.extend(ids.into_iter().filter_map(|id| state.entities.get(id).cloned()));
        }
        if !self.destroyed.take() {
            return Ok(false);
        }
        self.physics.borrow_mut().flush(&mut state.entities);
        let gone: Vec<_> = state.entities.sweep().iter().map(|entity| entity.id).collect();
        drop(state);

        self.bridge.release_entities(lua, &gone).map(|()| true)
    }
}

//! Loads behaviour scripts, and calls their handlers.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kumpu_level::{Node, Prop};
use kumpu_pack::Problem;
use mlua::{Function, IntoLuaMulti, Lua, Table};

use super::World;
use super::spawn::Cast;
use crate::api::args::{arg, came};
use crate::api::random::{Dice, Stream};
use crate::library::Scene;
use crate::schema::{Range, declare_behaviour};
use crate::vm::{own_chunk, problem, run};
use crate::{Behaviour, Entity, EntityId, Kind, Shared, Value, fail};

#[derive(Clone, Copy)]
pub(crate) enum Handler {
    Spawn,
    Tick,
    Contact,
    Trigger,
    TriggerEnd,
    Destroy,
}

const HANDLERS: [&str; 6] = ["spawn", "tick", "contact", "trigger", "trigger_end", "destroy"];

type Handlers = Vec<Option<Function>>;

struct Loaded {
    behaviour: Arc<Behaviour>,
    handlers: Handlers,
    /// Its entities, if it has any and a `tick`.
    entities: Option<Listed>,
}

struct Listed {
    table: Table,
    ids: Vec<EntityId>,
    /// How many at the start of `table` are known to be those of `ids`.
    sound: Cell<usize>,
}

pub(super) struct Behaviours {
    loaded: RefCell<BTreeMap<Arc<str>, Loaded>>,
    /// The census for which the lists of entities hold.
    listed: Cell<Option<u64>>,
    each: Function,
    /// Gives an entity random numbers of its own, since a guest may not know of the others.
    enter: Function,
    /// Says where an error stopped `each`.
    reached: Function,
}

impl Behaviours {
    pub fn new(lua: &Lua, state: Shared, dice: Rc<Dice>) -> mlua::Result<Self> {
        let (each, reached) = own_chunk(lua, include_str!("each.lua"))?;
        let enter = lua.create_function(move |_, id: EntityId| {
            let state = state.borrow();
            dice.turn_to(&state, Stream::Tick(state.entities.get(id).map_or(0, Entity::key)));
            Ok(())
        })?;
        Ok(Self { loaded: RefCell::default(), listed: Cell::default(), each, enter, reached })
    }
}

/// Runs the script at `path`, and reads it as a behaviour.
pub(crate) fn declare(lua: &Lua, path: &str) -> mlua::Result<(Behaviour, Handlers)> {
    let script = run(lua, path)?;
    let read = || {
        let Some(script) = script.as_table() else {
            return fail(format!("a behaviour must return a table, got {}", came(&script)));
        };
        let handlers = HANDLERS.iter().map(|name| arg(script.raw_get(*name)?, name));
        Ok((declare_behaviour(lua, script, path)?, handlers.collect::<mlua::Result<_>>()?))
    };
    read().map_err(|error| mlua::Error::external(problem(&error, (path.into(), None))))
}

/// The props that the author gave a node, over the defaults. One that does not fit is a problem.
pub(crate) fn resolve_props(
    behaviour: &Behaviour,
    scene: &Scene,
    node: &Node,
    cast: &Cast,
    report: &mut dyn FnMut(Problem),
) -> Value {
    let (ty, mut values) = (&behaviour.props, behaviour.props.default.items().to_vec());
    for (name, prop) in node.behaviour.iter().flat_map(|authored| &authored.props) {
        let loose = match prop {
            Prop::Boolean(flag) => Value::Boolean(*flag),
            Prop::Number(number) => Value::Number(*number),
            Prop::Text(text) => text.as_str().into(),
            Prop::Vector(vector) => Value::Vector(*vector),
            Prop::Node(id) => cast.get(id).map_or(Value::Nil, |&id| Value::Entity(id)),
        };
        let cause = match (ty.field(name), &ty.kind) {
            (Some(at), _) => match ty.fields()[at].ty.conform(&loose, Range::Clamp) {
                Ok(value) => {
                    values[at] = value;
                    continue;
                }
                Err(bad) => bad.describe(&format!("prop '{name}' of {}", behaviour.path)),
            },
            (None, Kind::Record(record)) => record.no_field(name),
            (None, _) => continue,
        };
        report(Problem::new(&*scene.path, format!("node '{}': {cause}", node.name)));
    }
    Value::Record(Arc::new(values))
}

impl World {
    pub fn behaviour(&self, lua: &Lua, path: &str) -> mlua::Result<Arc<Behaviour>> {
        if let Some(loaded) = self.behaviours.loaded.borrow().get(path) {
            return Ok(loaded.behaviour.clone());
        }
        let (behaviour, handlers) = self.dice.while_loading(|| declare(lua, path))?;
        let behaviour = Arc::new(behaviour);
        let loaded = Loaded { behaviour: behaviour.clone(), handlers, entities: None };
        self.behaviours.loaded.borrow_mut().insert(behaviour.path.clone(), loaded);
        Ok(behaviour)
    }

    /// Whether no behaviour that has been loaded declares a hidden field.
    pub fn are_behaviours_public(&self) -> bool {
        let is_public = |it: &Behaviour| it.props.is_public() && it.state.is_public();
        self.behaviours.loaded.borrow().values().all(|loaded| is_public(&loaded.behaviour))
    }

    /// The handler that an entity has here and now, if any.
    pub fn handler(&self, id: EntityId, handler: Handler) -> Option<Function> {
        let state = self.state.borrow();
        let behaviour = &state.entities.get(id)?.script.as_ref()?.behaviour;
        let runs = behaviour.predicted || !self.predicting.get();
        self.behaviours.loaded.borrow().get(&behaviour.path).filter(|_| runs)?.handlers
            [handler as usize]
            .clone()
    }

    /// Calls `handler(game, self, args…)` of an entity's behaviour.
    pub fn notify(
        &self,
        lua: &Lua,
        id: EntityId,
        handler: Handler,
        args: impl IntoLuaMulti,
    ) -> mlua::Result<()> {
        if let Some(handler) = self.handler(id, handler) {
            let entity = self.bridge.one_to_lua(lua, &Value::Entity(id))?;
            self.guard.handle::<()>(lua, &handler, || handler.call((self.game(), entity, args)));
        }
        Ok(())
    }

    /// Takes a destroyed entity out of this tick's round, and tells its behaviour.
    pub(super) fn retire(&self, lua: &Lua, id: EntityId) -> mlua::Result<()> {
        let (state, loaded) = (self.state.borrow(), self.behaviours.loaded.borrow());
        let script = state.entities.get(id).and_then(|entity| entity.script.as_ref());
        if let Some(listed) =
            script.and_then(|it| loaded.get(&it.behaviour.path)?.entities.as_ref())
            && let Ok(at) = listed.ids.binary_search(&id)
        {
            listed.table.raw_set(at + 1, mlua::Nil)?;
            listed.sound.set(listed.sound.get().min(at));
            self.behaviours.listed.set(None);
        }
        drop((state, loaded));
        self.notify(lua, id, Handler::Destroy, ())
    }

    /// Runs every `tick`: a behaviour at a time in the order of their paths, oldest entity first.
    pub fn tick_behaviours(
        &self,
        lua: &Lua,
        took: &mut dyn FnMut(&str, Duration),
    ) -> mlua::Result<()> {
        let Behaviours { loaded, each, enter, reached, .. } = &self.behaviours;
        self.list_entities(lua)?;
        let round = |loaded: &Loaded| {
            let runs = loaded.behaviour.predicted || !self.predicting.get();
            let tick = loaded.handlers[Handler::Tick as usize].clone().filter(|_| runs)?;
            let Listed { table, ids, .. } = loaded.entities.as_ref()?;
            Some((loaded.behaviour.clone(), tick, table.clone(), ids.len()))
        };
        let rounds: Vec<_> = loaded.borrow().values().filter_map(round).collect();
        for (behaviour, tick, entities, last) in rounds {
            let (began, mut first) = (Instant::now(), 1);
            let enter = behaviour.predicted.then_some(enter);
            // An error ends one entity's turn, and the rest still have theirs.
            while first <= last && !self.guard.is_off(&tick) {
                let args = (&tick, enter, self.game(), &entities, first, last, self.dt);
                let rest = || self.guard.handle(lua, &tick, || each.call::<()>(args));
                if self.dice.apart(rest).is_some() {
                    break;
                }
                first = reached.call(()).map_or(usize::MAX, |at: usize| at.max(first + 1));
            }
            took(&behaviour.path, began.elapsed());
        }
        Ok(())
    }

    /// For when entities have been swapped for others, which may have the same ids.
    pub fn relist_behaviours(&self) {
        let Behaviours { listed, loaded, .. } = &self.behaviours;
        listed.set(None);
        loaded.borrow().values().flat_map(|it| &it.entities).for_each(|it| it.sound.set(0));
    }

    fn list_entities(&self, lua: &Lua) -> mlua::Result<()> {
        let (state, mut loaded) = (self.state.borrow(), self.behaviours.loaded.borrow_mut());
        let census = Some(state.entities.census());
        if loaded.is_empty() || self.behaviours.listed.replace(census) == census {
            return Ok(());
        }
        let mut lists = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        for entity in state.entities.iter().filter(|entity| entity.alive) {
            if let Some(script) = &entity.script {
                lists.entry(Arc::as_ptr(&script.behaviour)).or_default().push(entity.id);
            }
        }
        for loaded in
            loaded.values_mut().filter(|loaded| loaded.handlers[Handler::Tick as usize].is_some())
        {
            let before = loaded.entities.take();
            let Some(ids) = lists.remove(&Arc::as_ptr(&loaded.behaviour)) else { continue };
            let (table, known) = match before {
                Some(Listed { table, ids: old, sound }) => {
                    let same = old.iter().zip(&ids).take(sound.get()).take_while(|(a, b)| a == b);
                    (table, [same.count(), old.len()])
                }
                None => (lua.create_table_with_capacity(ids.len(), 0)?, [0; 2]),
            };
            self.bridge.amend_entities(lua, &table, known, &ids)?;
            loaded.entities = Some(Listed { table, sound: Cell::new(ids.len()), ids });
        }
        Ok(())
    }

    /// Clears what behaviours hold of entities and players that are gone.
    pub fn prune_behaviours(&self, lua: &Lua) -> mlua::Result<()> {
        let (mut state, mut changed) = (self.state.borrow_mut(), Vec::new());
        for at in 0..state.entities.len() {
            let entity = &state.entities.as_slice()[at];
            let Some(script) = &entity.script else { continue };
            let (behaviour, exists) =
                (&script.behaviour, |it: &Value| self.bridge.exists(&state, it));
            let props = behaviour.props.pruned(&script.props, &exists);
            let fields = behaviour.state.pruned(&script.state, &exists);
            if props.is_some() || fields.is_some() {
                changed.push(entity.id);
                let script = Some(crate::Script {
                    behaviour: behaviour.clone(),
                    props: props.unwrap_or_else(|| script.props.clone()),
                    state: fields.unwrap_or_else(|| script.state.clone()),
                });
                state.entities.slot(at).script = script;
            }
        }
        drop(state);
        self.bridge.refresh_entities(lua, &changed)
    }
}

/// Whether a script's table looks like a behaviour.
pub(crate) fn has_handlers(script: &Table) -> bool {
    HANDLERS.iter().any(|name| script.raw_get::<Function>(*name).is_ok())
}

//! A VM that reads the match from one seat: the base of `view.lua` and `bot.lua`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::{Problem, Version};
use mlua::{Function, IntoLua, Lua, Table};

use crate::api::args::{Arg, Name, arg, came};
use crate::api::{self, game_method, message};
use crate::bridge::{Bridge, Root, loose};
use crate::schema::declare_record;
use crate::vm::{Guard, problem};
use crate::{
    EntityId, Event, Input, Options, PlayerId, Say, Schema, Shared, State, Type, Value, Vm, caller,
    fail, limits, place,
};

/// RPCs from one handler. The host drops what is over an RPC's rate long before this.
const MAX_REQUESTS: usize = 1_024;

/// What a seat sees. Hidden fields may still be in `state`: an observer leaves them out.
#[derive(Clone)]
pub struct Sight {
    pub state: Shared,
    /// None for a spectator.
    pub me: Option<PlayerId>,
}

/// What `game:call`, `game:say` and `game:leave` asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Call { name: Arc<str>, args: Vec<Value> },
    Say(Say),
    Leave,
}

pub struct Observer {
    path: String,
    schema: Arc<Schema>,
    bridge: Rc<Bridge>,
    script: Table,
    game: Table,
    on: Option<Table>,
    memory: (Type, Root),
    requests: Rc<RefCell<Vec<Request>>>,
    /// The time that events have taken since the last look.
    round: Cell<u32>,
    vm: Vm,
}

impl Observer {
    /// Loads `path`, which counts as empty if the version lacks it. `game.memory` carries over from
    /// the observer `before`.
    pub fn new(
        version: &Arc<Version>,
        schema: &Arc<Schema>,
        path: &str,
        options: &Options,
        before: Option<&Observer>,
    ) -> Result<Self, Problem> {
        let vm = Vm::new(version, options)?;
        let script = version.get(path).map(|_| vm.run(path)).transpose()?;
        Self::assemble(vm, schema, path, script, before)
            .map_err(|error| problem(&error, (path.into(), None)))
    }

    fn assemble(
        vm: Vm,
        schema: &Arc<Schema>,
        path: &str,
        script: Option<mlua::Value>,
        before: Option<&Observer>,
    ) -> mlua::Result<Self> {
        let lua = vm.lua();
        let script = match script {
            None => lua.create_table()?,
            Some(mlua::Value::Table(script)) => script,
            Some(other) => {
                return fail(format!("expected it to return a table, got {}", came(&other)));
            }
        };
        let bridge = Bridge::new(lua, Rc::new(RefCell::new(State::new(schema))), false)?;
        let game = api::install(lua, &bridge, None)?;
        let requests = Rc::default();
        install_requests(lua, &bridge, schema, &requests)?;

        let ty =
            declare_record(lua, &script, "state", "game.memory", &format!("`state` of {path}"))?;
        let mut value = ty.default.clone();
        if let Some(before) = before {
            before.settle_memory();
            value = ty.adopt(&before.memory.0, &before.memory.1.shown.borrow());
            // References in it need something to lead to.
            let state = before.bridge.read(|state| state.adopted_by(schema));
            bridge.watch(&Rc::new(RefCell::new(state)), None);
        }
        bridge.show(lua)?;
        let (root, table) = bridge.keep(lua, &ty, &value)?;
        bridge.game().raw_set("memory", table)?;
        let on = arg(script.raw_get("on")?, "on")?;
        let memory = (ty, root);
        Ok(Self {
            path: path.into(),
            schema: schema.clone(),
            bridge,
            script,
            game,
            on,
            memory,
            requests,
            round: Cell::default(),
            vm,
        })
    }

    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    pub fn script(&self) -> &Table {
        &self.script
    }

    pub fn game(&self) -> &Table {
        &self.game
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Adds a field or a method to `game`.
    pub fn extend(&self, name: &str, value: impl IntoLua) -> mlua::Result<()> {
        self.bridge.game().raw_set(name, value)
    }

    /// Gives `math.random` a stream of this seat's own.
    pub fn reseed(&self, seed: i32) {
        let math = self.vm.lua().globals().get::<Table>("math");
        self.check(math.and_then(|math| math.get::<Function>("randomseed")?.call::<()>(seed)));
    }

    /// Makes `game` show this. Its state must be of the schema that this observer was made for.
    pub fn look(&self, sight: &Sight) {
        self.round.take();
        self.bridge.watch(&sight.state, sight.me);
        self.check(self.bridge.show(self.vm.lua()));
        self.settle_memory();
    }

    fn settle_memory(&self) {
        let (ty, root) = &self.memory;
        if !ty.fields().is_empty() {
            let undone = self.check(self.bridge.settle_kept(self.vm.lua(), ty, root));
            undone
                .into_iter()
                .flatten()
                .for_each(|message| self.vm.report(Problem::new(&self.path, message)));
        }
    }

    /// Runs the script's handler for an event, if it has one.
    pub fn deliver(&self, event: &Event) {
        let Some(on) = &self.on else { return };
        let what = format_args!("on.{}", event.name);
        let handler = on.raw_get(&*event.name).and_then(|f| arg::<Option<Function>>(f, what));
        let Some(handler) = self.check(handler).flatten() else { return };
        let state = self.bridge.state();
        state.borrow_mut().entities.extras.clone_from(&event.named);
        if let Some(args) = self.check(self.bridge.to_lua(self.vm.lua(), &event.args, &[])) {
            self.vm.guard.round(&self.round, || self.vm.call::<()>(&handler, (&self.game, args)));
        }
        state.borrow_mut().entities.extras.clear();
        let gone = event.named.iter().map(|entity| entity.id);
        let gone: Vec<_> = gone.filter(|&id| state.borrow().entities.get(id).is_none()).collect();
        if !gone.is_empty() {
            self.check(self.bridge.release_entities(self.vm.lua(), &gone));
        }
    }

    pub fn entity(&self, value: &mlua::Value) -> Option<EntityId> {
        EntityId::read(value)
    }

    pub fn to_lua(&self, value: &Value) -> mlua::Value {
        self.check(self.bridge.one_to_lua(self.vm.lua(), value)).unwrap_or_default()
    }

    /// Checks the table that the function `from` returned. A bad one is reported.
    pub fn input(&self, table: mlua::Value, from: &Function) -> Option<Input> {
        let table = loose(self.vm.lua(), table, "input", limits::INPUT);
        let input =
            table.and_then(|table| Input::from_table(&self.schema.input, &table).or_else(fail));
        input.map_err(|error| self.vm.report(problem(&error, place(from)))).ok()
    }

    pub fn take_requests(&self) -> Vec<Request> {
        self.requests.take()
    }

    fn check<T>(&self, result: mlua::Result<T>) -> Option<T> {
        result.map_err(|error| self.vm.report(problem(&error, (self.path.clone(), None)))).ok()
    }
}

fn install_requests(
    lua: &Lua,
    bridge: &Bridge,
    schema: &Arc<Schema>,
    requests: &Rc<RefCell<Vec<Request>>>,
) -> mlua::Result<()> {
    let waiting = requests.clone();
    let ask = move |request| {
        if waiting.borrow().len() >= MAX_REQUESTS {
            return fail(format!("over the limit of {MAX_REQUESTS} calls at once"));
        }
        waiting.borrow_mut().push(request);
        Ok(())
    };
    let (chat, say) = (schema.chat.clone(), ask.clone());
    game_method(lua, bridge, "game:say", move |_, mut args| {
        let text: Arc<str> = args.next("text")?;
        let Some(chat) = &chat else { return fail("game:say: rules.chat is false") };
        say(Request::Say(chat.parse(&text).or_else(|cause| fail(format!("game:say: {cause}")))?))
    })?;
    let (schema, leave) = (schema.clone(), ask.clone());
    game_method(lua, bridge, "game:leave", move |_, _| leave(Request::Leave))?;
    game_method(lua, bridge, "game:call", move |lua, mut args| {
        let Name(name) = args.next("name")?;
        let args = message(args)?;
        // The host would drop it without a word, and the script would go on. So it does here,
        // but the author is told.
        if let Err(cause) = schema.check_call(&name, &args) {
            let (file, line) = caller(lua);
            Guard::of(lua).report(Problem { file, line, message: format!("game:call: {cause}") });
            return Ok(());
        }
        ask(Request::Call { name, args })
    })
}

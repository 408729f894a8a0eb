//! The `shell` that a screen gets. It only converts: `types/shell.lua` is the reference.

use std::cell::{Cell, RefCell};
use std::mem::discriminant;
use std::rc::Rc;
use std::time::Duration;

use kumpu_pack::Problem;
use mlua::{IntoLuaMulti, Lua, LuaSerdeExt, Table, Value, serde::SerializeOptions};
use serde::Serialize;

use super::Scene;
use super::status::{Command, Status};
use crate::overlay::{Inspector, Report};
use crate::read::{Field, Read, raise};
use crate::talk::Talk;
use crate::ui::list;

/// Commands that wait for the program. A screen that sends more in one frame is in a loop.
const MAX_COMMANDS: usize = 64;

type ReadCommand = fn(Field, Field) -> Read<Command>;

/// Each method that sends a command, with the names of its arguments.
const COMMANDS: &[(&str, [&str; 2], ReadCommand)] = &[
    ("host", ["", ""], |_, _| Ok(Command::Host)),
    ("join", ["icons", ""], |icons, _| list(icons, 16, |icon| icon.text(32)).map(Command::Join)),
    ("find", ["on", ""], |on, _| on.get::<bool>().map(Command::Find)),
    ("join_found", ["address", ""], |address, _| address.text(256).map(Command::JoinFound)),
    ("browse", ["on", ""], |on, _| on.get::<bool>().map(Command::Browse)),
    ("quick_join", ["", ""], |_, _| Ok(Command::QuickJoin)),
    ("new_room", ["", ""], |_, _| Ok(Command::NewRoom)),
    ("set_server", ["address", ""], |address, _| address.text(1024).map(Command::SetServer)),
    ("set_relay", ["address", ""], |address, _| address.text(1024).map(Command::SetRelay)),
    ("go_online", ["on", ""], |on, _| on.get::<bool>().map(Command::GoOnline)),
    ("let_in", ["knock", "yes"], |knock, yes| {
        Ok(Command::LetIn(knock.index()?, yes.get::<bool>()?))
    }),
    ("carry_on", ["", ""], |_, _| Ok(Command::CarryOn)),
    ("say", ["text", ""], |text, _| text.text(4096).map(Command::Say)),
    ("mute", ["player", "on"], |player, on| Ok(Command::Mute(player.index()?, on.get::<bool>()?))),
    ("rename", ["name", ""], |name, _| name.text(1024).map(Command::Rename)),
    ("agree", ["", ""], |_, _| Ok(Command::Agree)),
    ("start", ["", ""], |_, _| Ok(Command::Start)),
    ("add_bot", ["", ""], |_, _| Ok(Command::AddBot)),
    ("remove", ["player", ""], |player, _| player.index().map(Command::Remove)),
    ("lock", ["on", ""], |on, _| on.get::<bool>().map(Command::Lock)),
    ("leave", ["", ""], |_, _| Ok(Command::Leave)),
    ("restart", ["", ""], |_, _| Ok(Command::Restart)),
    ("dismiss", ["", ""], |_, _| Ok(Command::Dismiss)),
    ("pause", ["on", ""], |on, _| on.get::<bool>().map(Command::Pause)),
    ("seek", ["seconds", ""], |time, _| seconds(time).map(Command::Seek)),
    ("rewind", ["seconds", ""], |time, _| seconds(time).map(Command::Rewind)),
    ("quit", ["", ""], |_, _| Ok(Command::Quit)),
    ("link", ["lag_ms", "loss_percent"], |lag, loss| {
        Ok(Command::Link {
            lag_ms: lag.within(0.0..=5e3)?,
            loss_percent: loss.within(0.0..=100.0)?,
        })
    }),
];

fn seconds(field: Field) -> Read<Duration> {
    Ok(Duration::from_secs_f32(field.number()?.max(0.0)))
}

/// The fields of `shell`.
#[derive(Serialize)]
pub struct Shown<'a> {
    #[serde(flatten)]
    status: &'a Status,
    #[serde(flatten)]
    talk: &'a Talk,
    chat_button: bool,
    chat_length: usize,
    screen: Size,
    error: Option<&'a Problem>,
    overlay: Option<Report<'a>>,
}

#[derive(Serialize)]
struct Size {
    width: f32,
    height: f32,
    portrait: bool,
}

impl<'a> Shown<'a> {
    pub fn new(scene: &Scene<'a>) -> Self {
        let [width, height] = scene.screen.to_array();
        let screen = Size { width, height, portrait: height > width };
        let Scene { status, talk, chat_button, error, .. } = *scene;
        let (overlay, chat_length) = (scene.overlay.report(), kumpu_sim::limits::CHAT);
        Self { status, talk, chat_button, chat_length, screen, error, overlay }
    }

    pub fn to_lua(&self, lua: &Lua, methods: &Table, memory: &Table) -> mlua::Result<Table> {
        let shell: Table = lua.convert(to_lua(lua, self)?)?;
        shell.raw_set("memory", memory)?;
        shell.set_metatable(Some(methods.clone()))?;
        Ok(shell)
    }
}

pub fn to_lua(lua: &Lua, data: &impl Serialize) -> mlua::Result<Value> {
    let plain = SerializeOptions::new()
        .set_array_metatable(false)
        .serialize_none_to_null(false)
        .serialize_unit_to_null(false);
    lua.to_value_with(data, plain)
}

/// Where the methods of `shell` leave what they were asked.
#[derive(Clone)]
pub struct Requests {
    pub commands: Rc<RefCell<Vec<Command>>>,
    pub now: Rc<Cell<Duration>>,
    pub moving: Rc<Cell<bool>>,
    pub error_closed: Rc<Cell<bool>>,
    inspector: Rc<Inspector>,
}

impl Requests {
    pub fn new(inspector: Rc<Inspector>) -> Self {
        let (commands, now, moving, error_closed) = Default::default();
        Self { commands, now, moving, error_closed, inspector }
    }

    /// The metatable of `shell`.
    pub fn methods(&self, lua: &Lua) -> mlua::Result<Table> {
        let methods = lua.create_table()?;
        for (name, [first, second], read) in COMMANDS {
            let owner = format!("shell:{name}");
            self.define(lua, &methods, name, move |_, requests, [a, b]| {
                let command = read(Field::new(&owner, first, &a), Field::new(&owner, second, &b));
                raise(command.and_then(|command| requests.send(command)))
            })?;
        }
        self.define(lua, &methods, "clock", |_, requests, _| {
            requests.moving.set(true);
            Ok(requests.now.get().as_secs_f64())
        })?;
        self.define(lua, &methods, "close_error", |_, requests, _| {
            requests.error_closed.set(true);
            Ok(())
        })?;
        self.define(lua, &methods, "draw_outlines", |_, requests, _| {
            requests.inspector.outlines.set(true);
            Ok(())
        })?;
        self.define(lua, &methods, "inspect", |lua, requests, [path, first]| {
            let path = raise(Field::new("shell:inspect", "path", &path).text(4096))?;
            let first = raise(Field::new("shell:inspect", "skip", &first).optional(Field::index))?;
            to_lua(lua, &requests.inspector.children(&path, first.unwrap_or(0) as usize))
        })?;
        lua.create_table_from([("__index", methods)])
    }

    fn define<R: IntoLuaMulti>(
        &self,
        lua: &Lua,
        methods: &Table,
        name: &str,
        run: impl Fn(&Lua, &Self, [Value; 2]) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let requests = self.clone();
        let call = move |lua: &Lua, (_, a, b): (Value, Value, Value)| run(lua, &requests, [a, b]);
        methods.raw_set(name, lua.create_function(call)?)
    }

    fn send(&self, command: Command) -> Read<()> {
        let mut commands = self.commands.borrow_mut();
        // A drag or typing gives many in a slow frame, and only the last counts.
        if matches!(command, Command::Seek(_) | Command::Link { .. } | Command::Rename(_)) {
            commands.pop_if(|last| discriminant(last) == discriminant(&command));
        }
        if commands.len() == MAX_COMMANDS {
            return Err(format!("the shell may send at most {MAX_COMMANDS} commands in a frame."));
        }
        commands.push(command);
        Ok(())
    }
}

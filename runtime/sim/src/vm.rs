//! One sandboxed Luau VM over a version's scripts.

mod bytecode;
mod errors;
mod guard;
mod require;
mod stops;
mod watchdog;

use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use errors::{contain, problem, script_of};
pub(crate) use guard::Guard;
pub use guard::restart_clock;
use kumpu_pack::{Problem, Version};
use mlua::chunk::Compiler;
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, MultiValue, StdLib, Table};
pub(crate) use require::{compile, loaded_scripts, resolve, run};

use crate::bridge::MATHS;

/// What would let a script load bytecode, reach another's environment or a function that is only
/// for Luau to call, or stall the match.
const REMOVED: [(&str, &[&str]); 3] = [
    ("_G", &["loadstring", "getfenv", "setfenv", "collectgarbage", "newproxy"]),
    ("debug", &["info"]),
    ("table", &["foreach", "foreachi"]),
];
/// Bytes of one print that are kept.
const MAX_PRINT: usize = 16 * 1024;

#[derive(Clone, Default)]
pub struct Options {
    pub modules: Vec<Module>,
    /// Finds the line of every bad write, at the price of a checkpoint each tick.
    pub strict: bool,
}

/// What `require(name)` gives, from the program that embeds Kumpu.
#[derive(Clone)]
pub struct Module {
    pub name: String,
    pub open: Arc<OpenModule>,
}

pub type OpenModule = dyn Fn(&Lua) -> mlua::Result<mlua::Value> + Send + Sync;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Print { text: String, file: String, line: Option<u32> },
    Error(Problem),
}

pub struct Vm {
    lua: Lua,
    pub(crate) guard: Rc<Guard>,
}

impl Vm {
    pub fn new(version: &Arc<Version>, options: &Options) -> Result<Self, Problem> {
        Self::with(version, options, |_| Ok(()))
    }

    /// `prepare` may change the libraries before they are sealed.
    pub(crate) fn with(
        version: &Arc<Version>,
        options: &Options,
        prepare: impl FnOnce(&Lua) -> mlua::Result<()>,
    ) -> Result<Self, Problem> {
        let build = || {
            let lua = Lua::new_with(StdLib::ALL_SAFE, LuaOptions::default())?;

            crate::bridge::prepare(&lua)?;
            let (guard, globals) = (Guard::install(&lua), lua.globals());
            let info: Function = globals.get::<Table>("debug")?.get("info")?;
            lua.set_named_registry_value("debug.info", info)?;
            for (library, names) in REMOVED {
                let library: Table = globals.get(library)?;
                names.iter().try_for_each(|name| library.raw_remove(*name))?;
            }
            globals.set("print", lua.create_function(print)?)?;
            globals.set("require", require::install(&lua, version, options)?)?;
            let vector: Table = globals.get("vector")?;
            globals.set("vec", vector.get::<Function>("create")?)?;
            let (normalize, angle): (Function, Function) =
                own_chunk(&lua, include_str!("vm/vector.lua"))?;
            vector.set("normalize", normalize)?;
            vector.set("angle", angle)?;
            // Luau seeds itself from the clock. Every peer must load a script to the same result.
            globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(0)?;
            prepare(&lua)?;
            lua.sandbox(true)?;
            Ok(Self { lua, guard })
        };
        build().map_err(|error| problem(&error, ("scripts".into(), None)))
    }

    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    /// What `require` gives for the script at `path`.
    pub fn run(&self, path: &str) -> Result<mlua::Value, Problem> {
        self.guard
            .attempt(&self.lua, || run(&self.lua, path))
            .map_err(|failure| failure.at((path.into(), None)))
    }

    pub fn try_call<R: FromLuaMulti>(
        &self,
        f: &Function,
        args: impl IntoLuaMulti,
    ) -> Result<R, Problem> {
        self.guard.attempt(&self.lua, || f.call(args)).map_err(|failure| failure.at(place(f)))
    }

    /// Calls a handler. An error goes to the output, and a handler that has run out of time or
    /// memory is not called again.
    pub fn call<R: FromLuaMulti>(&self, f: &Function, args: impl IntoLuaMulti) -> Option<R> {
        self.guard.handle(&self.lua, f, || f.call(args))
    }

    /// Puts an error in the output, unless it has been there before.
    pub fn report(&self, problem: Problem) {
        self.guard.report(problem);
    }

    pub fn take_output(&self) -> Vec<Output> {
        self.guard.take_output()
    }
}

fn compiler() -> Compiler {
    let maths = MATHS.iter().map(|(name, _)| format!("math.{}", name.to_string_lossy()));
    // Level 2 would inline functions, and errors would lose their lines.
    Compiler::new()
        .set_optimization_level(1)
        .set_vector_ctor("vec")
        .set_disabled_builtins(maths.chain(["vector.normalize".into()]))
}

/// Runs Lua of our own. Its name is no script's, so errors point past it to the game's line.
pub(crate) fn own_chunk<R: FromLuaMulti>(lua: &Lua, source: &str) -> mlua::Result<R> {
    lua.load(source).set_name("=kumpu").set_compiler(compiler()).call(())
}

fn print(lua: &Lua, args: MultiValue) -> mlua::Result<()> {
    let tostring: Function = lua.globals().get("tostring")?;
    let mut text = String::new();
    for (at, arg) in args.into_iter().enumerate() {
        let part = tostring.call::<mlua::LuaString>(arg)?;
        let part = part.as_bytes();
        text += if at > 0 { "\t" } else { "" };
        text +=
            &String::from_utf8_lossy(&part[..part.len().min(MAX_PRINT.saturating_sub(text.len()))]);
    }
    Guard::of(lua).print(text, caller(lua));
    Ok(())
}

/// An API misuse. The error gets the file and line of the script that called.
pub fn fail<T>(message: impl Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(message))
}

/// Luau's `debug.info`, which scripts do not get.
pub fn debug_info(lua: &Lua) -> mlua::Result<Function> {
    lua.named_registry_value("debug.info")
}

/// Where a function is defined.
pub fn place(f: &Function) -> (String, Option<u32>) {
    let info = f.info();
    let file = info.source.as_deref().and_then(errors::script_of).unwrap_or("scripts");
    (file.into(), info.line_defined.map(|line| line as u32))
}

/// The innermost line of a script that is running.
pub fn caller(lua: &Lua) -> (String, Option<u32>) {
    let frame = |level| {
        lua.inspect_stack(level, |frame| {
            let file = errors::script_of(&frame.source().source?)?.to_owned();
            Some((file, frame.current_line().map(|line| line as u32)))
        })
    };
    (0..).map_while(frame).flatten().next().unwrap_or_else(|| ("scripts".into(), None))
}

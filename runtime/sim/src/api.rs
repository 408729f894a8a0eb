//! The functions that scripts call. They only convert: the work is in `world` and `state`.

pub(crate) mod args;
mod entity;
mod queries;
pub(crate) mod random;
mod rules;
mod saved;
mod spawn;

use std::rc::Rc;

use mlua::{IntoLuaMulti, Lua, MultiValue, Table};
pub(crate) use rules::install as install_rules;

use crate::bridge::{Bridge, loose};
use crate::world::World;
use crate::{Value, fail, limits};
use args::Args;

/// Gives `game` what every script has, and returns the read-only table that scripts get. Only
/// rules have a `world`.
pub(crate) fn install(
    lua: &Lua,
    bridge: &Rc<Bridge>,
    world: Option<&Rc<World>>,
) -> mlua::Result<Table> {
    entity::install(lua, bridge, world)?;
    queries::install(lua, bridge)?;
    if world.is_none() {
        let refuse = |_: &Lua, _: Args| fail::<()>("only rules can call player:emit.");
        method(lua, bridge.player_methods(), "player:emit", refuse)?;
    }

    let seen = bridge.clone();
    let absent = lua.create_function(move |lua, (_, key): (mlua::Value, mlua::Value)| {
        let key = key.to_string()?;
        match key.as_str() {
            "entities" => seen.entity_list(lua).map(mlua::Value::Table),
            "scene" => lua.pack(seen.read(|state| state.scene.clone()).as_deref()),
            "me" | "memory" => Ok(mlua::Nil),
            "saved" => fail("only rules have game.saved. They can put what it holds in a field."),
            "say" | "call" | "leave" => fail(format!("only a view or a bot can call game:{key}.")),
            "spawn" | "emit" | "after" | "cancel" | "restart" | "load" => {
                fail(format!("only rules can call game:{key}. A view or bot asks with game:call."))
            }
            _ => {
                let names = seen.game().pairs::<String, mlua::Value>().map(|pair| Ok(pair?.0));
                let names = names.collect::<mlua::Result<Vec<_>>>()?;
                let names = names.iter().map(String::as_str).chain(["entities", "scene"]);
                fail(format!("game has no '{key}'.{}", kumpu_pack::suggest(&key, names)))
            }
        }
    })?;
    bridge.game().set_metatable(Some(lua.create_table_from([("__index", absent)])?))?;

    let refuse = lua.create_function(|_, (_, key): (mlua::Value, mlua::Value)| {
        fail::<()>(format!(
            "game.{} cannot be set. Data goes in declared fields.",
            key.to_string()?
        ))
    })?;
    let (front, metatable) = (lua.create_table()?, lua.create_table()?);
    metatable.set("__index", bridge.game())?;
    metatable.set("__newindex", refuse)?;
    metatable.set("__metatable", "game")?;
    front.set_metatable(Some(metatable))?;
    front.set_readonly(true);
    Ok(front)
}

/// Adds a method of `game`, named like `game:spawn`. `body` gets the arguments after `game`.
pub(crate) fn game_method<R: IntoLuaMulti>(
    lua: &Lua,
    bridge: &Bridge,
    name: &'static str,
    body: impl Fn(&Lua, Args) -> mlua::Result<R> + 'static,
) -> mlua::Result<()> {
    method(lua, bridge.game(), name, move |lua, mut args| match args.rest.pop_front() {
        Some(mlua::Value::Table(game)) if game.is_readonly() => body(lua, args),
        _ => fail(format!("call it with a colon: {name}(…)")),
    })
}

/// Adds a method named like `entity:push`. `body` gets all arguments.
fn method<R: IntoLuaMulti>(
    lua: &Lua,
    methods: &Table,
    name: &'static str,
    body: impl Fn(&Lua, Args) -> mlua::Result<R> + 'static,
) -> mlua::Result<()> {
    let function =
        lua.create_function(move |lua, rest: MultiValue| body(lua, Args { lua, name, rest }))?;
    methods.raw_set(name.split_once(':').map_or(name, |(_, key)| key), function)
}

/// The rest of the arguments, as plain values within the limit of a message.
pub(crate) fn message(args: Args) -> mlua::Result<Vec<Value>> {
    let (mut values, mut weight) = (Vec::with_capacity(args.rest.len()), 0);
    for (at, value) in args.rest.into_iter().enumerate() {
        let what = format_args!("{}: argument {}", args.name, at + 1);
        values.push(loose(args.lua, value, what, limits::MESSAGE)?);
        weight += values[at].weight();
        if weight > limits::MESSAGE {
            return fail(format!("{}: the arguments are over the limit of 64 KiB", args.name));
        }
    }
    Ok(values)
}

//! `game.saved` and `player.saved`.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Table};

use super::args::{Args, Name};
use super::{message, method};
use crate::bridge::loose;
use crate::saved::{Callback, Change, Errand, Verb, check_key, to_json};
use crate::sim::named_handler;
use crate::world::World;
use crate::{PlayerId, Value, caller, fail, limits};

/// Reads the arguments between the key and the handler. It gives their weight too.
type Read = fn(&Table, &mut Args) -> mlua::Result<(Verb, usize)>;

const METHODS: [(&str, Read); 8] = [
    ("saved:get", |_, _| Ok((Verb::Get, 0))),
    ("saved:set", |_, args| {
        let what = format!("{}: the value", args.name);
        let value = loose(args.lua, args.next("value")?, &what, limits::FIELD)?;
        Ok((Verb::Change(Change::Set(to_json(&value, &what).or_else(fail)?)), value.weight()))
    }),
    ("saved:add", |_, args| Ok((Verb::Change(Change::Add(args.next("amount")?)), 0))),
    ("saved:max", |_, args| Ok((Verb::Change(Change::Max(args.next("number")?)), 0))),
    ("saved:min", |_, args| Ok((Verb::Change(Change::Min(args.next("number")?)), 0))),
    ("saved:update", |rules, args| {
        let by = callback(rules, args)?;
        let weight = by.args.iter().map(Value::weight).sum();
        Ok((Verb::Update { by, swap: None }, weight))
    }),
    ("saved:top", |_, args| top(args, false)),
    ("saved:bottom", |_, args| top(args, true)),
];

pub(super) fn install(lua: &Lua, world: &Rc<World>, rules: &Table) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    for (name, read) in METHODS {
        let (world, rules) = (world.clone(), rules.clone());
        method(lua, &methods, name, move |_, args| ask(&world, &rules, read, args))?;
    }
    methods.set_readonly(true);
    let (metatable, of_game) = (world.bridge.saved_metatable(), lua.create_table()?);
    metatable.set("__index", methods)?;
    metatable.set_readonly(true);
    of_game.set_metatable(Some(metatable.clone()))?;
    of_game.set_readonly(true);
    world.bridge.game().raw_set("saved", of_game)
}

fn ask(world: &World, rules: &Table, read: Read, mut args: Args) -> mlua::Result<()> {
    let (lua, name) = (args.lua, args.name);
    let of: Option<PlayerId> =
        args.next::<Table>("self (call it with a colon)")?.raw_get("player")?;
    let key: Arc<str> = args.next("key")?;
    check_key(&key).or_else(|cause| fail(format!("{name}: {cause}")))?;
    let (verb, weight) = read(rules, &mut args)?;
    let is_read = matches!(verb, Verb::Get | Verb::Top { .. });
    if of.is_some() && matches!(verb, Verb::Top { .. }) {
        return fail(format!("{name} ranks all players. Call it on game.saved."));
    }
    let then =
        (is_read || !args.rest.is_empty()).then(|| callback(rules, &mut args)).transpose()?;
    let weight = weight + then.iter().flat_map(|then| &then.args).map(Value::weight).sum::<usize>();
    if world.predicting.get() {
        return Ok(());
    }
    let state = world.state.borrow();
    let is_bot = match of.map(|id| state.player(id)) {
        Some(None) => return fail(format!("{name}: that player has left")),
        player => player.flatten().is_some_and(|player| player.who.is_bot),
    };
    let errand = Errand { of, is_bot, key, verb, then, place: caller(lua) };
    let asked = world.ledger.borrow_mut().saved.ask(errand, weight, state.time);
    asked.or_else(|cause| fail(format!("{name}: {cause}")))
}

/// Takes all the arguments that are left.
fn callback(rules: &Table, args: &mut Args) -> mlua::Result<Callback> {
    let Name(name) = args.next("the name of a function in rules")?;
    named_handler(rules, &name).or_else(|cause| fail(format!("{}: {cause}", args.name)))?;
    Ok(Callback { name, args: message(Args { rest: std::mem::take(&mut args.rest), ..*args })? })
}

fn top(args: &mut Args, lowest_first: bool) -> mlua::Result<(Verb, usize)> {
    let (count, most): (f64, _) = (args.next("count")?, limits::TOP);
    if !(1.0..=most.into()).contains(&count) {
        return fail(format!("{}: count: expected 1 to {most}, got {count}", args.name));
    }
    Ok((Verb::Top { count: count as u32, lowest_first }, 0))
}

//! The `kumpu` module, and the reading of what scripts declare with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glamx::Vec3;
use mlua::{Function, Lua, MultiValue, Table, UserData};

use super::{Audience, Behaviour, Field, Kind, Range, Record, Rpc, Schema, Type, too_large};
use crate::api::args::{Given, arg, came};
use crate::bridge::loose;
use crate::{Value, fail, limits};

const DEFAULT_RATE: f64 = 20.0;
/// Fields in one declaration, counted with those of the records in it.
const MAX_PARTS: usize = 4_096;
pub(crate) const PLAYER_BUILT_INS: [&str; 9] =
    ["id", "name", "seat", "input", "is_host", "is_bot", "connected", "emit", "saved"];

struct Declared(Type);

impl UserData for Declared {}

pub(crate) fn kumpu_module(lua: &Lua) -> mlua::Result<Table> {
    type Make = fn(&Lua, &mut dyn FnMut() -> mlua::Value) -> mlua::Result<Kind>;
    let makers: [(&str, Make); 12] = [
        ("number", |_, _| Ok(Kind::Number)),
        ("string", |_, _| Ok(Kind::Text)),
        ("boolean", |_, _| Ok(Kind::Boolean)),
        ("vector", |_, _| Ok(Kind::Vector)),
        ("color", |_, _| Ok(Kind::Color)),
        ("prefab", |_, _| Ok(Kind::Prefab)),
        ("entity", |_, _| Ok(Kind::Entity)),
        ("player", |_, _| Ok(Kind::Player)),
        ("enum", |_, next| choices(next())),
        ("list", |lua, next| Ok(Kind::List(element(lua, next(), "the items of kumpu.list")?))),
        ("map", |lua, next| {
            let key = element(lua, next(), "the keys of kumpu.map")?;
            if !key.parts().is_empty() || matches!(key.kind, Kind::Vector | Kind::Color) {
                return fail(format!("{} cannot be the key of a map", key.expected()));
            }
            Ok(Kind::Map(key, element(lua, next(), "the values of kumpu.map")?))
        }),
        ("record", |lua, next| match &element(lua, next(), "kumpu.record")?.kind {
            record @ Kind::Record(_) => Ok(record.clone()),
            _ => fail("kumpu.record: expected a table of fields, such as { x = 0 }"),
        }),
    ];
    let module = lua.create_table()?;
    for (name, make) in makers {
        let declare = move |lua: &Lua, mut args: MultiValue| {
            let mut next = || args.pop_front().unwrap_or_default();
            let kind = make(lua, &mut next)?;
            with_options(lua, kind, next(), &format!("kumpu.{name}")).map(Declared)
        };
        module.set(name, lua.create_function(declare)?)?;
    }
    module.set_readonly(true);
    Ok(module)
}

fn choices(list: mlua::Value) -> mlua::Result<Kind> {
    let list: Table = arg(list, "kumpu.enum")?;
    let choice = |choice: mlua::Result<_>| arg(choice?, "a choice of kumpu.enum");
    let choices: Arc<[Arc<str>]> = list.sequence_values().map(choice).collect::<Result<_, _>>()?;
    if choices.is_empty() {
        return fail("kumpu.enum: expected a list of strings, got an empty one");
    }
    Ok(Kind::Enum(choices))
}

fn element(lua: &Lua, declaration: mlua::Value, what: &str) -> mlua::Result<Arc<Type>> {
    let ty = declared(lua, declaration, what, 0, &mut 0)?;
    if ty.to != Audience::All {
        return fail(format!("{what} cannot be hidden one by one. Put `to` on the whole."));
    }
    Ok(Arc::new(ty))
}

fn new_type(kind: Kind) -> Type {
    let default = match &kind {
        Kind::Number => Value::Number(0.0),
        Kind::Text | Kind::Prefab => "".into(),
        Kind::Boolean => Value::Boolean(false),
        Kind::Vector => Value::Vector(Vec3::ZERO),
        Kind::Color => Value::Vector(Vec3::ONE),
        Kind::Entity | Kind::Player => Value::Nil,
        Kind::Enum(choices) => Value::Text(choices[0].clone()),
        Kind::List(_) => Value::List(Arc::default()),
        Kind::Map(..) => Value::Map(Arc::default()),
        Kind::Record(record) => {
            Value::Record(Arc::new(record.fields.iter().map(|f| f.ty.default.clone()).collect()))
        }
    };
    let (min, max, step, to) = (None, None, None, Audience::All);
    let (pulse, hides, rounds, refers) = (false, false, false, false);
    let mut ty = Type { kind, default, min, max, step, to, pulse, hides, rounds, refers };
    let any = |test: fn(&Type) -> bool| ty.parts().into_iter().any(test);
    let (hides, rounds) = (any(|part| part.hides), any(|part| part.rounds));
    let refers = any(|part| part.refers) || matches!(ty.kind, Kind::Entity | Kind::Player);
    (ty.hides, ty.rounds, ty.refers) = (hides, rounds, refers);
    ty
}

fn with_options(lua: &Lua, kind: Kind, options: mlua::Value, what: &str) -> mlua::Result<Type> {
    let given = Given::new(options, what, &["default", "min", "max", "step", "to", "pulse"])?;
    let mut ty = new_type(kind);
    (ty.min, ty.max, ty.step) = (given.get("min")?, given.get("max")?, given.get("step")?);
    ty.pulse = given.get("pulse")?.unwrap_or(false);
    ty.to = given.get("to")?.unwrap_or(Audience::All);
    if ty.min.zip(ty.max).is_some_and(|(min, max)| min > max) {
        return fail(format!("{what}: `min` is greater than `max`"));
    }
    if ty.max.is_some_and(|max| max < 0.0) && !matches!(ty.kind, Kind::Number) {
        return fail(format!("{what}: `max` is a length, and cannot be below 0"));
    }
    if ty.step.is_some_and(|step| step <= 0.0) {
        return fail(format!("{what}: `step` must be above 0"));
    }
    ty.hides |= ty.to != Audience::All;
    ty.rounds |= ty.step.is_some();
    ty.default = match (given.get::<mlua::Value>("default")?, &ty.default) {
        (Some(default), _) => {
            let root = format!("the default of {what}");
            let default = loose(lua, default, &root, limits::FIELD)?;
            ty.conform(&default, Range::Clamp).or_else(|bad| fail(bad.describe(&root)))?
        }
        (None, &Value::Number(zero)) => Value::Number(ty.clamp(zero)),
        (None, default) => default.clone(),
    };
    measure(&ty, what, 0, &mut 0)?;
    if ty.default.weight() > limits::FIELD {
        return fail(too_large(limits::FIELD).describe(&format!("the default of {what}")));
    }
    Ok(ty)
}

/// Counts a finished type against the limits. Shared parts count each time they are used.
fn measure(ty: &Type, what: &str, depth: usize, parts: &mut usize) -> mlua::Result<()> {
    spend(what, depth, parts)?;
    ty.parts().into_iter().try_for_each(|part| measure(part, what, depth + 1, parts))
}

fn spend(what: &str, depth: usize, parts: &mut usize) -> mlua::Result<()> {
    *parts += 1;
    if depth >= limits::DEPTH || *parts > MAX_PARTS {
        let depth = limits::DEPTH;
        return fail(format!("{what} is over the limit of {MAX_PARTS} fields or {depth} levels"));
    }
    Ok(())
}

fn declared(
    lua: &Lua,
    declaration: mlua::Value,
    path: &str,
    depth: usize,
    parts: &mut usize,
) -> mlua::Result<Type> {
    spend(path, depth, parts)?;
    let kind = match &declaration {
        mlua::Value::UserData(data) if data.is::<Declared>() => {
            let ty = data.borrow::<Declared>()?.0.clone();
            return measure(&ty, path, depth, parts).map(|()| ty);
        }
        mlua::Value::Table(table) if table.is_empty() => {
            return fail(format!("{path}: {{}} declares nothing. Use kumpu.list or kumpu.map."));
        }
        mlua::Value::Table(table) => {
            let fields = fields(lua, table, path, depth, parts)?;
            let record = Record { label: "the record".into(), home: None, fields };
            return Ok(new_type(Kind::Record(Arc::new(record))));
        }
        mlua::Value::Boolean(_) => Kind::Boolean,
        mlua::Value::Integer(_) | mlua::Value::Number(_) => Kind::Number,
        mlua::Value::String(_) => Kind::Text,
        mlua::Value::Vector(_) => Kind::Vector,
        other => {
            let came = came(other);
            return fail(format!(
                "{path}: expected a value or a type like kumpu.number(), got {came}"
            ));
        }
    };
    Ok(Type { default: loose(lua, declaration, path, limits::FIELD)?, ..new_type(kind) })
}

fn fields(
    lua: &Lua,
    table: &Table,
    path: &str,
    depth: usize,
    parts: &mut usize,
) -> mlua::Result<Vec<Field>> {
    let (mut fields, mut weight) = (Vec::new(), 0);
    for pair in table.pairs::<mlua::Value, mlua::Value>() {
        let (name, declaration) = pair?;
        if !name.is_string() {
            return fail(format!("{path}: expected named fields. For a list, use kumpu.list."));
        }
        let name: Arc<str> = arg(name, path)?;
        let ty = declared(lua, declaration, &format!("{path}.{name}"), depth + 1, parts)?;
        weight += ty.default.weight();
        if weight > limits::STATE {
            return fail(format!(
                "{path}: the defaults are over the limit of {} MiB",
                limits::STATE >> 20
            ));
        }
        fields.push(Field { name, ty });
    }
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(fields)
}

/// The record that a script declares under `key`. Scripts know it as `label`.
pub(crate) fn declare_record(
    lua: &Lua,
    script: &Table,
    key: &str,
    label: &str,
    home: &str,
) -> mlua::Result<Type> {
    let fields = match arg::<Option<Table>>(script.raw_get(key)?, home)? {
        Some(table) => fields(lua, &table, home, 0, &mut 0)?,
        None => Vec::new(),
    };
    let record = Record { label: label.into(), home: Some(home.into()), fields };
    Ok(new_type(Kind::Record(Arc::new(record))))
}

/// The functions that are part of a declaration.
pub(crate) struct Hooks {
    pub rpcs: BTreeMap<Arc<str>, Function>,
    pub chat: Option<Function>,
}

pub(crate) fn declare_rules(lua: &Lua, rules: &Table) -> mlua::Result<(Schema, Hooks)> {
    let state = declare_record(lua, rules, "state", "game.state", "rules.state")?;
    let player = declare_record(lua, rules, "player", "player", "rules.player")?;
    let input = declare_record(lua, rules, "input", "input", "rules.input")?;
    if let Some(name) = PLAYER_BUILT_INS.iter().find(|name| player.field(name).is_some()) {
        return fail(format!("rules.player.{name}: every player has '{name}' already. Rename it."));
    }
    if player.field("team").is_none() && player.any(&|ty| ty.to == Audience::Team) {
        return fail("to = \"team\" needs a field named 'team' in rules.player");
    }
    let (mut rpcs, mut handlers) = (BTreeMap::new(), BTreeMap::new());
    let table = arg::<Option<Table>>(rules.raw_get("rpc")?, "rules.rpc")?;
    for pair in table.iter().flat_map(Table::pairs) {
        let (name, entry) = pair?;
        let name: Arc<str> = arg(name, "a name in rules.rpc")?;
        let path = format!("rules.rpc.{name}");
        let given = Given::new(entry, &path, &["args", "rate", "run"])?;
        let declare = |arg| declared(lua, arg, &format!("{path}.args"), 0, &mut 0);
        let args = match given.get::<Table>("args")?.filter(|args| !args.is_empty()) {
            None => Vec::new(),
            Some(named) if named.raw_len() == 0 => vec![declare(mlua::Value::Table(named))?],
            Some(mixed) if mixed.pairs::<u32, mlua::Value>().any(|pair| pair.is_err()) => {
                return fail(format!("{path}.args: they are either a list or named, not both"));
            }
            Some(list) => list.sequence_values().map(|a| declare(a?)).collect::<Result<_, _>>()?,
        };
        let rate = rate(&given, &path, DEFAULT_RATE)?;
        handlers.insert(name.clone(), given.need("run")?);
        rpcs.insert(name, Rpc { args, rate });
    }
    let (chat, hook) = super::chat::declare_chat(rules.raw_get("chat")?)?;
    Ok((Schema { state, player, input, rpcs, chat }, Hooks { rpcs: handlers, chat: hook }))
}

pub(super) fn rate(given: &Given, path: &str, default: f64) -> mlua::Result<f64> {
    match given.get("rate")?.unwrap_or(default) {
        rate if rate > 0.0 => Ok(rate),
        rate => fail(format!("{path}.rate: expected a number above 0, got {rate}")),
    }
}

pub(crate) fn declare_behaviour(lua: &Lua, script: &Table, path: &str) -> mlua::Result<Behaviour> {
    let record = |key| {
        declare_record(lua, script, key, &format!("self.{key}"), &format!("`{key}` of {path}"))
    };
    let predicted: Option<bool> = arg(script.raw_get("predicted")?, "predicted")?;
    let (props, state) = (record("props")?, record("state")?);
    Ok(Behaviour { path: path.into(), props, state, predicted: predicted.unwrap_or(false) })
}

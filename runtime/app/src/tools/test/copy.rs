//! What a seat sees as plain Lua tables, and a case's tables as values again.
//!
//! A view's `game` always shows the present of one seat. A case compares seats and moments, so it
//! gets copies.

use std::collections::HashMap;
use std::sync::Arc;

use kumpu_sim::{
    Entity, EntityId, Kind, Player, PlayerId, State, Type, Value, fail, limits, rotation_to_lua,
};
use mlua::{IntoLua, Lua, Result, Table, Vector};

pub struct Copier<'a> {
    lua: &'a Lua,
    state: &'a State,
    me: Option<PlayerId>,
    players: HashMap<PlayerId, Table>,
    entities: HashMap<EntityId, Table>,
}

impl<'a> Copier<'a> {
    pub fn new(lua: &'a Lua, state: &'a State, me: Option<PlayerId>) -> Result<Self> {
        let (mut players, mut entities) = (HashMap::new(), HashMap::new());
        // They refer to each other, so all exist before any is filled.
        for id in state.players.iter().map(|player| player.who.id) {
            players.insert(id, reference(lua, "player", id.0)?);
        }
        for id in state.entities.iter().map(|entity| entity.id) {
            entities.insert(id, reference(lua, "entity", id.0)?);
        }
        let copier = Self { lua, state, me, players, entities };
        state.players.iter().try_for_each(|player| copier.fill_player(player))?;
        state.entities.iter().try_for_each(|entity| copier.fill_entity(entity))?;
        Ok(copier)
    }

    pub fn game(&self) -> Result<Table> {
        let (lua, state) = (self.lua, self.state);
        let game = lua.create_table()?;
        let players = state.players.iter().map(|player| &self.players[&player.who.id]);
        let entities = state.entities.iter().map(|entity| &self.entities[&entity.id]);
        game.set("state", self.share(&state.schema.state, &state.fields, None)?)?;
        game.set("players", lua.create_sequence_from(players)?)?;
        game.set("entities", lua.create_sequence_from(entities)?)?;
        game.set("me", self.me.and_then(|me| self.players.get(&me)))?;
        game.set("tick", state.tick.0)?;
        game.set("time", state.time)?;
        game.set("scene", state.scene.as_deref())?;
        Ok(game)
    }

    /// Only a record needs its type, for the names of its fields.
    pub fn value(&self, ty: Option<&Type>, value: &Value) -> Result<mlua::Value> {
        let (lua, kind) = (self.lua, ty.map(|ty| &ty.kind));
        let of = match kind {
            Some(Kind::List(of) | Kind::Map(_, of)) => Some(of.as_ref()),
            _ => None,
        };
        match value {
            Value::Nil => Ok(mlua::Nil),
            Value::Boolean(flag) => flag.into_lua(lua),
            Value::Number(number) => number.into_lua(lua),
            Value::Text(text) => text.as_ref().into_lua(lua),
            Value::Vector(it) => Vector::new(it.x, it.y, it.z).into_lua(lua),
            // An event may outlive what it names.
            Value::Entity(id) => self.known(self.entities.get(id), "entity", id.0),
            Value::Player(id) => self.known(self.players.get(id), "player", id.0),
            Value::List(_) | Value::Map(_) | Value::Record(_) => {
                let table = lua.create_table()?;
                for (key, item) in value.entries() {
                    table.set(self.value(None, key)?, self.value(of, item)?)?;
                }
                for (at, item) in value.items().iter().enumerate() {
                    match ty.and_then(|ty| ty.fields().get(at)) {
                        Some(field) => {
                            table.set(&*field.name, self.value(Some(&field.ty), item)?)?
                        }
                        None => table.set(at + 1, self.value(of, item)?)?,
                    }
                }
                table.into_lua(lua)
            }
        }
    }

    fn known(&self, table: Option<&Table>, kind: &str, id: u32) -> Result<mlua::Value> {
        table.cloned().map_or_else(|| reference(self.lua, kind, id), Ok).map(mlua::Value::Table)
    }

    /// A declared value, less what is hidden from this seat.
    fn share(&self, ty: &Type, value: &Value, owner: Option<PlayerId>) -> Result<mlua::Value> {
        self.value(Some(ty), &ty.hide(value, self.state.viewer(self.me, owner)))
    }

    fn fill_player(&self, Player { who, fields, .. }: &Player) -> Result<()> {
        let table = &self.players[&who.id];
        if let Some(fields) =
            self.share(&self.state.schema.player, fields, Some(who.id))?.as_table()
        {
            fields.for_each(|name: mlua::Value, value: mlua::Value| table.set(name, value))?;
        }
        table.set("name", who.name.as_str())?;
        table.set("seat", who.seat)?;
        table.set("is_host", who.is_host)?;
        table.set("is_bot", who.is_bot)?;
        table.set("connected", who.connected)
    }

    fn fill_entity(
        &self,
        Entity { id, motion, traits, script, grounded, .. }: &Entity,
    ) -> Result<()> {
        let table = &self.entities[id];
        let text = |text: &Option<Arc<str>>| text.clone().map_or(Value::Nil, Value::Text);
        for (name, value) in [
            ("name", Value::Text(traits.name.clone())),
            ("tag", Value::Text(traits.tag.clone())),
            ("position", Value::Vector(motion.position)),
            ("rotation", Value::Vector(rotation_to_lua(motion.rotation))),
            ("velocity", Value::Vector(motion.velocity)),
            ("owner", traits.owner.map_or(Value::Nil, Value::Player)),
            ("parent", traits.parent.map_or(Value::Nil, Value::Entity)),
            ("visible", Value::Boolean(traits.visible)),
            ("grounded", Value::Boolean(*grounded)),
            ("label", text(&traits.label)),
            ("animation", text(&traits.animation)),
        ] {
            table.set(name, self.value(None, &value)?)?;
        }
        let Some(script) = script else { return Ok(()) };
        table.set("props", self.share(&script.behaviour.props, &script.props, traits.owner)?)?;
        table.set("state", self.share(&script.behaviour.state, &script.state, traits.owner)?)
    }
}

/// In Lua, `getmetatable` of it gives `kind`.
fn reference(lua: &Lua, kind: &str, id: u32) -> Result<Table> {
    let table = lua.create_table_from([("id", id)])?;
    table.set_metatable(Some(lua.create_table_from([("__metatable", kind)])?))?;
    Ok(table)
}

/// An input table or an argument, to be checked against its declaration afterwards.
pub fn from_lua(value: &mlua::Value, depth: usize) -> Result<Value> {
    let table = match value {
        mlua::Value::Nil => return Ok(Value::Nil),
        mlua::Value::Boolean(flag) => return Ok(Value::Boolean(*flag)),
        mlua::Value::Integer(number) => return Ok(Value::Number(*number as f64)),
        mlua::Value::Number(number) => return Ok(Value::Number(*number)),
        mlua::Value::String(text) => return Ok(Value::from(&*text.to_str()?)),
        mlua::Value::Vector(it) => return Ok(Value::Vector([it.x(), it.y(), it.z()].into())),
        mlua::Value::Table(table) if depth < limits::DEPTH => table,
        mlua::Value::Table(_) => return fail(format!("tables may be {} deep", limits::DEPTH)),
        other => return fail(format!("a {} cannot be sent to the host", other.type_name())),
    };
    let kind = table.metatable().and_then(|meta| meta.raw_get::<String>("__metatable").ok());
    match kind.as_deref() {
        Some("player") => return Ok(Value::Player(PlayerId(table.get("id")?))),
        Some("entity") => return Ok(Value::Entity(EntityId(table.get("id")?))),
        _ => {}
    }
    let entry = |pair: Result<_>| {
        pair.and_then(|(key, item)| Ok((from_lua(&key, depth + 1)?, from_lua(&item, depth + 1)?)))
    };
    let map = Value::map(table.pairs().map(entry).collect::<Result<_>>()?);
    let counts = |(at, (key, _)): (u32, &(Value, Value))| *key == Value::Number(at.into());
    if !(1..).zip(map.entries()).all(counts) {
        return Ok(map);
    }
    Ok(Value::List(Arc::new(map.entries().iter().map(|(_, item)| item.clone()).collect())))
}

//! Values out of Lua that no declaration has typed.

use std::sync::Arc;

use mlua::Lua;

use super::raw::{RawTable, Slot};
use super::stack::peek;
use crate::schema::{Bad, too_large};
use crate::{Value, fail, limits};

/// Any plain Lua value, of at most `limit` bytes. Errors call it `what`.
pub fn loose(
    lua: &Lua,
    value: mlua::Value,
    what: impl std::fmt::Display,
    limit: usize,
) -> mlua::Result<Value> {
    let read = peek(lua, &value, |slot| Budget::new(limit.saturating_sub(8)).loose(slot, 0))?;
    read.or_else(|bad| fail(bad.describe(&what.to_string())))
}

/// Bounds the work of one read, since tables may hold one another many times over. A table pays
/// the 8 bytes of each value in it, so the limit leaves out those of the outermost.
pub(super) struct Budget {
    limit: usize,
    pub spent: usize,
    /// Places in tables, empty ones too. `table.create` makes millions in a moment.
    pub passed: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: 0, passed: 0 }
    }

    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<(), Bad> {
        self.spent += bytes;
        if self.spent > self.limit { Err(too_large(self.limit + 8)) } else { Ok(()) }
    }

    pub fn loose(&mut self, slot: Slot, depth: usize) -> Result<Value, Bad> {
        Ok(match slot {
            Slot::Nil => Value::Nil,
            Slot::Boolean(flag) => Value::Boolean(flag),
            Slot::Number(number) if number.is_finite() => Value::Number(number),
            Slot::Number(number) => {
                return Err(Bad::new(format!("expected a finite number, got {number}")));
            }
            Slot::Vector(vector) if vector.is_finite() => Value::Vector(vector),
            Slot::Vector(vector) => {
                let came = Value::Vector(vector);
                return Err(Bad::new(format!("expected a finite vector, got {came}")));
            }
            Slot::Text(text) => {
                self.spend(text.len())?;
                str::from_utf8(text).map_err(|_| Bad::new("the string is not UTF-8"))?.into()
            }
            Slot::Entity(handle) => Value::Entity(handle.id),
            Slot::Table(table) => match table.player() {
                Some(id) => Value::Player(id),
                None => self.table(table, depth)?,
            },
            Slot::Other(what) => return Err(Bad::new(format!("expected plain data, got {what}"))),
        })
    }

    pub fn key(&mut self, slot: Slot) -> Result<Value, Bad> {
        let key =
            self.loose(slot, limits::DEPTH).ok().filter(|key| !matches!(key, Value::Vector(_)));
        self.spend(0)?;
        key.ok_or_else(|| Bad::new("a key must be a string, number, boolean, entity or player"))
    }

    fn table(&mut self, table: RawTable, depth: usize) -> Result<Value, Bad> {
        if depth >= limits::DEPTH {
            let depth = limits::DEPTH;
            return Err(Bad::new(format!(
                "tables are nested past the limit of {depth}, or hold themselves"
            )));
        }
        self.passed += table.capacity();
        if self.passed > limits::FIELD {
            return Err(too_large(self.limit + 8));
        }
        let mut entries = Vec::new();
        for (_, key, value) in table.entries() {
            // The keys of a list are not stored.
            self.spend(if matches!(key, Slot::Number(_)) { 8 } else { 16 })?;
            let key = self.key(key)?;
            let value = self.loose(value.slot(), depth + 1).map_err(|bad| match &key {
                Value::Text(name) => bad.in_field(name),
                key => bad.at_key(key),
            })?;
            entries.push((key, value));
        }
        entries.sort_by(|a, b| a.0.key_order(&b.0));
        if entries.iter().zip(1u32..).all(|((key, _), at)| *key == Value::Number(at.into())) {
            return Ok(Value::List(Arc::new(entries.into_iter().map(|(_, item)| item).collect())));
        }
        Ok(Value::Map(Arc::new(entries)))
    }
}

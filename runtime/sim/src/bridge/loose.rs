//! Values out of Lua that no declaration has typed.

use std::sync::Arc;

use mlua::Lua;

use super::stack::{Slot, Stack, with_stack};
use crate::schema::Bad;
use crate::{Value, fail, limits};

/// Any plain Lua value, of at most `limit` bytes. Errors call it `what`.
pub fn loose(
    lua: &Lua,
    value: mlua::Value,
    what: impl std::fmt::Display,
    limit: usize,
) -> mlua::Result<Value> {
    let mut read = Ok(Value::Nil);
    with_stack::<()>(lua, value, |stack| read = Budget::new(limit).loose(stack, 0))?;
    read.or_else(|bad| fail(bad.describe(&what.to_string())))
}

/// Bounds the work of one read, since tables may hold one another many times over.
pub(super) struct Budget {
    limit: usize,
    pub spent: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: 0 }
    }

    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<(), Bad> {
        self.spent += bytes;
        if self.spent > self.limit {
            return Err(Bad::new(format!(
                "the size is over the limit of {} KiB",
                self.limit / 1024
            )));
        }
        Ok(())
    }

    /// Reads the value on top of the stack. After an error there may be more on the stack.
    pub fn loose(&mut self, stack: Stack, depth: usize) -> Result<Value, Bad> {
        self.spend(8)?;
        Ok(match stack.slot(-1) {
            Slot::Nil => Value::Nil,
            Slot::Boolean(flag) => Value::Boolean(flag),
            Slot::Number(number) if number.is_finite() => Value::Number(number),
            Slot::Number(number) => {
                return Err(Bad::new(format!("expected a finite number, got {number}")));
            }
            Slot::Vector(vector) if vector.is_finite() => Value::Vector(vector),
            Slot::Vector(vector) => {
                return Err(Bad::new(format!(
                    "expected a finite vector, got {}",
                    Value::Vector(vector)
                )));
            }
            Slot::Text(text) => {
                self.spend(text.len())?;
                let text = str::from_utf8(text).map_err(|_| Bad::new("the string is not UTF-8"))?;
                text.into()
            }
            Slot::Entity(id) => Value::Entity(id),
            Slot::Table => match stack.player(-1) {
                Some(id) => Value::Player(id),
                None => self.table(stack, depth)?,
            },
            Slot::Other(what) => return Err(Bad::new(format!("expected plain data, got {what}"))),
        })
    }

    fn table(&mut self, stack: Stack, depth: usize) -> Result<Value, Bad> {
        if depth >= limits::DEPTH {
            let depth = limits::DEPTH;
            return Err(Bad::new(format!(
                "tables are nested past the limit of {depth}, or hold themselves"
            )));
        }
        stack.reserve();
        let (table, mut cursor, mut entries) = (stack.top(), 0, Vec::new());
        while stack.next(table, &mut cursor) {
            stack.push_copy(-2);
            let key = self
                .loose(stack, limits::DEPTH)
                .ok()
                .filter(|key| !matches!(key, Value::Vector(_)));
            self.spend(0)?;
            let key = key.ok_or_else(|| {
                Bad::new("a key must be a string, number, boolean, entity or player")
            })?;
            // The keys of a list are not stored.
            self.spent -= if matches!(key, Value::Number(_)) { 8 } else { 0 };
            stack.pop(1);
            let value = self.loose(stack, depth + 1).map_err(|bad| match &key {
                Value::Text(name) => bad.in_field(name),
                key => bad.at_key(key),
            })?;
            stack.pop(2);
            entries.push((key, value));
        }
        entries.sort_by(|a, b| a.0.key_order(&b.0));
        if entries.iter().zip(1u32..).all(|((key, _), at)| *key == Value::Number(at.into())) {
            return Ok(Value::List(Arc::new(entries.into_iter().map(|(_, item)| item).collect())));
        }
        Ok(Value::Map(Arc::new(entries)))
    }
}

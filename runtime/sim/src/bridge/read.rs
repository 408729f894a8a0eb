//! Declared fields out of Lua, compared with what they held so that only changes cost memory.

use std::ffi::c_void;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Bridge;
use super::loose::Budget;
use super::stack::{Pinned, Slot, Stack};
use crate::schema::{Bad, Range};
use crate::{Kind, State, Type, Value, limits};

/// Compares one declared field with what it held before.
pub(super) struct Reader<'a> {
    bridge: &'a Bridge,
    stack: Stack,
    state: &'a State,
    budget: Budget,
    /// Whether Lua's tables differ from the value that was read, and must be written anew.
    untidy: bool,
}

/// The tables met in one pass. A table that two fields share becomes two, as it would on reload.
pub(super) type Seen = FxHashSet<*const c_void>;

impl<'a> Reader<'a> {
    pub fn new(bridge: &'a Bridge, stack: Stack, state: &'a State) -> Self {
        Self { bridge, stack, state, budget: Budget::new(limits::FIELD), untidy: false }
    }

    /// The value on top of the stack, unless it is still `old`.
    #[inline]
    pub fn read(&mut self, ty: &Type, old: &Value) -> Result<Option<Value>, Bad> {
        self.budget.spend(8)?;
        match (self.stack.slot(-1), old) {
            (Slot::Number(is), &Value::Number(was)) if is == was => Ok(None),
            (Slot::Number(is), Value::Number(_)) if is.is_finite() && ty.clamp(is) == is => {
                Ok(Some(Value::Number(is)))
            }
            (Slot::Boolean(is), &Value::Boolean(was)) => {
                Ok((is != was).then_some(Value::Boolean(is)))
            }
            (Slot::Vector(is), &Value::Vector(was)) if is == was => Ok(None),
            (Slot::Vector(is), Value::Vector(_)) if is.is_finite() && ty.max.is_none() => {
                Ok(Some(Value::Vector(is)))
            }
            (Slot::Text(is), Value::Text(was)) if is == was.as_bytes() => {
                self.budget.spend(is.len()).map(|()| None)
            }
            (Slot::Nil, Value::Nil) => Ok(None),
            (Slot::Entity(is), &Value::Entity(was))
                if is == was && self.state.entities.get(is).is_some() =>
            {
                Ok(None)
            }
            (Slot::Table, Value::List(_) | Value::Map(_) | Value::Record(_)) => {
                self.read_table(ty, old)
            }
            _ => self.read_anew(ty, old),
        }
    }

    fn read_anew(&mut self, ty: &Type, old: &Value) -> Result<Option<Value>, Bad> {
        self.budget.spent -= 8;
        let loose = self.budget.loose(self.stack, 0)?;
        let value =
            ty.prune(&ty.conform(&loose, Range::Clamp)?, &|v| self.bridge.exists(self.state, v));
        self.untidy |= value != loose || matches!(loose, Value::List(_) | Value::Map(_));
        Ok((value != *old).then_some(value))
    }

    fn read_table(&mut self, ty: &Type, old: &Value) -> Result<Option<Value>, Bad> {
        let (stack, bridge) = (self.stack, self.bridge);
        stack.reserve();
        let ours = bridge.metatables.is_ours(stack, bridge, ty) && !stack.is_frozen(-1);
        if !ours || !bridge.seen.borrow_mut().insert(stack.pointer(-1)) {
            return self.read_anew(ty, old);
        }
        let table = stack.top();
        match &ty.kind {
            Kind::Record(record) => {
                let mut changed = None;
                for (at, (field, was)) in record.fields.iter().zip(old.items()).enumerate() {
                    stack.get_field(table, &field.key);
                    if let Some(is) =
                        self.read(&field.ty, was).map_err(|bad| bad.in_field(&field.name))?
                    {
                        changed.get_or_insert_with(|| old.items().to_vec())[at] = is;
                    }
                    stack.pop(1);
                }
                Ok(changed.map(|values| Value::Record(Arc::new(values))))
            }
            Kind::List(of) if stack.count(table) == stack.length(table) => {
                self.read_list(ty, of, old)
            }
            Kind::Map(keys, of) => self.read_map(ty, keys, of, old),
            _ => self.read_anew(ty, old),
        }
    }

    fn read_list(&mut self, ty: &Type, of: &Type, old: &Value) -> Result<Option<Value>, Bad> {
        let (stack, old) = (self.stack, old.items());
        let length = stack.length(-1);
        let mut changed = (length != old.len()).then(|| Vec::with_capacity(length));
        for at in 0..length {
            stack.get_index(-1, at + 1);
            if matches!(stack.slot(-1), Slot::Nil) {
                return Err(Bad::new("a list has no holes and no named keys"));
            }
            let was = old.get(at).unwrap_or(&Value::Nil);
            let is = self.read(of, was).map_err(|bad| bad.at_key(at + 1))?;
            stack.pop(1);
            if is.is_some() || changed.is_some() {
                let items: &mut Vec<_> = changed.get_or_insert_with(|| old[..at].to_vec());
                items.extend(
                    Some(is.unwrap_or_else(|| was.clone())).filter(|item| *item != Value::Nil),
                );
            }
        }
        let Some(items) = changed else { return Ok(None) };
        if length != old.len() {
            ty.check_length(length, "items")?;
        }
        Ok(Some(Value::List(Arc::new(items))))
    }

    fn read_map(
        &mut self,
        ty: &Type,
        keys: &Type,
        of: &Type,
        old: &Value,
    ) -> Result<Option<Value>, Bad> {
        let (stack, old) = (self.stack, old.entries());
        let (table, mut found, mut changed) = (stack.top(), 0, None::<Vec<_>>);
        for (at, (key, was)) in old.iter().enumerate() {
            self.bridge.push(stack, self.state, Some(keys), key, false);
            let is = if stack.get(table) {
                found += 1;
                self.read(of, was).map_err(|bad| bad.at_key(key))?
            } else {
                Some(Value::Nil)
            };
            stack.pop(1);
            if is.is_some() || changed.is_some() {
                let entry = (key.clone(), is.unwrap_or_else(|| was.clone()));
                changed.get_or_insert_with(|| old[..at].to_vec()).push(entry);
            }
        }
        let mut cursor = if stack.count(table) == found { -1 } else { 0 };
        while cursor >= 0 && stack.next(table, &mut cursor) {
            stack.push_copy(-2);
            let key = self.budget.loose(stack, limits::DEPTH)?;
            stack.pop(1);
            let exists = self.bridge.exists(self.state, &key);
            self.untidy |= !exists;
            if exists && old.binary_search_by(|(known, _)| known.key_order(&key)).is_err() {
                keys.conform(&key, Range::Refuse).map_err(|bad| bad.at_key(&key))?;
                let value = self.read(of, &Value::Nil).map_err(|bad| bad.at_key(&key))?;
                changed.get_or_insert_with(|| old.to_vec()).push((key, value.unwrap_or_default()));
            }
            stack.pop(2);
        }
        let Some(mut entries) = changed else { return Ok(None) };
        entries.retain(|(_, value)| *value != Value::Nil);
        ty.check_length(entries.len(), "entries")?;
        Ok(Some(Value::map(entries)))
    }
}

/// The quick way through a record whose fields are good numbers or unchanged booleans and vectors,
/// as most behaviours' are. False if it met any other, and [`Bridge::settle_record`] must go on.
#[inline]
pub(super) fn settle_numbers(
    stack: Stack,
    ty: &Type,
    keys: &[Pinned],
    table: Pinned,
    value: &mut Value,
) -> bool {
    let Value::Record(values) = value else { return false };
    stack.push_pinned(table);
    for (at, (field, &key)) in ty.fields().iter().zip(keys).enumerate() {
        let is_settled = match (stack.get_pinned(-2, key), &values[at]) {
            (Some(is), &Value::Number(was)) if is == was => true,
            (Some(is), Value::Number(_)) if is.is_finite() && field.ty.clamp(is) == is => {
                if let Value::Number(number) = field_of(values, at) {
                    *number = is;
                }
                true
            }
            (_, &Value::Boolean(was)) => matches!(stack.slot(-1), Slot::Boolean(is) if is == was),
            (_, &Value::Vector(was)) => stack.vector(-1) == Some(was),
            _ => false,
        };
        if !is_settled || at + 1 == keys.len() {
            stack.pop(2);
            return is_settled;
        }
        stack.pop(1);
    }
    stack.pop(1);
    true
}

/// `Arc::make_mut` without its atomic exchange, which costs as much as the rest of the work.
#[inline]
fn field_of(values: &mut Arc<Vec<Value>>, at: usize) -> &mut Value {
    if Arc::strong_count(values) > 1 || Arc::weak_count(values) > 0 {
        return &mut Arc::make_mut(values)[at];
    }
    std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
    // SAFETY: we hold the only reference, exclusively, and no value is ever pointed at weakly.
    unsafe { &mut (&mut *Arc::as_ptr(values).cast_mut())[at] }
}

impl Bridge {
    /// Reads the fields of `table` into `value`. `blame` gets the place of each that is undone.
    #[inline]
    pub(super) fn settle_record(
        &self,
        stack: Stack,
        state: &State,
        ty: &Type,
        table: Pinned,
        value: &mut Value,
        blame: &mut dyn FnMut(usize, String),
    ) {
        let (Kind::Record(record), Value::Record(values)) = (&ty.kind, value) else { return };
        stack.push_pinned(table);
        let top = stack.top();
        for (at, field) in record.fields.iter().enumerate() {
            let mut reader = Reader::new(self, stack, state);
            stack.get_field(top, &field.key);
            match reader.read(&field.ty, &values[at]) {
                Ok(None) => {}
                Ok(Some(value)) => Arc::make_mut(values)[at] = value,
                Err(bad) => {
                    reader.untidy = true;
                    blame(
                        at,
                        bad.in_field(&field.name).describe(&record.label)
                            + ". The write was undone.",
                    );
                }
            }
            stack.set_top(top);
            if reader.untidy {
                self.push(stack, state, Some(&field.ty), &values[at], false);
                stack.freeze(top, false);
                stack.set_field(top, &field.key);
            }
        }
        stack.pop(1);
    }
}

//! Takes what scripts wrote to a record into the state, and undoes what is bad.

use std::sync::Arc;

use super::Bridge;
use super::raw::{Key, RawTable, Slot};
use super::read::{Reader, Repair};
use super::record::Shape;
use super::stack::Stack;
use crate::{Kind, State, Type, Value};

impl Slot<'_> {
    /// Whether it is this value, for those that are no tables of data.
    #[inline(always)]
    pub(super) fn is(self, value: &Value) -> bool {
        match (self, value) {
            (Slot::Nil, Value::Nil) => true,
            (Slot::Boolean(is), &Value::Boolean(was)) => is == was,
            (Slot::Number(is), &Value::Number(was)) => is == was,
            (Slot::Vector(is), &Value::Vector(was)) => is == was,
            (Slot::Text(is), Value::Text(was)) => is == was.as_bytes(),
            (Slot::Entity(is), &Value::Entity(was)) => is.id == was,
            (Slot::Table(is), &Value::Player(was)) => is.player() == Some(was),
            _ => false,
        }
    }
}

impl Type {
    /// The number, boolean or vector that takes the place of `old`, if it fits as it is.
    #[inline(always)]
    pub(super) fn replace(&self, old: &Value, new: Slot) -> Option<Value> {
        match (old, new) {
            (Value::Number(_), Slot::Number(is)) if is.is_finite() && self.clamp(is) == is => {
                Some(Value::Number(is))
            }
            (Value::Boolean(_), Slot::Boolean(is)) => Some(Value::Boolean(is)),
            (Value::Vector(_), Slot::Vector(is)) if is.is_finite() && self.max.is_none() => {
                Some(Value::Vector(is))
            }
            _ => None,
        }
    }
}

/// The quick way through a record that holds no tables, as most of those of players and behaviours.
/// It gives whether any field changed, or nothing if [`Bridge::settle_record`] must go on. It does
/// not notice that what a reference leads to is gone.
#[inline(always)]
pub(super) fn settle_flat(
    ty: &Type,
    shape: &Shape,
    table: RawTable,
    value: &mut Value,
) -> Option<bool> {
    let (Value::Record(values), mut has_changed) = (value, false) else { return None };
    if Arc::strong_count(values) > 1 {
        // Others tell by its address that it has not changed, so only a change may copy it.
        let Some(at) = first_difference(&shape.keys, table, values) else { return Some(false) };
        ty.fields()[at].ty.replace(&values[at], table.get(shape.keys[at]).slot())?;
    }
    let fields = shape.keys.iter().zip(&shape.ranges).zip(own(values));
    for (at, ((&key, &[least, most]), old)) in fields.enumerate() {
        let raw = table.get(key);
        if let (Some(is), Value::Number(was)) = (raw.number(), &mut *old) {
            (least <= is && is <= most).then_some(())?;
            if is != *was {
                (*was, has_changed) = (is, true);
            }
        } else if !raw.slot().is(old) {
            (*old, has_changed) = (ty.fields()[at].ty.replace(old, raw.slot())?, true);
        }
    }
    Some(has_changed)
}

#[inline(always)]
fn first_difference(keys: &[Key], table: RawTable, values: &[Value]) -> Option<usize> {
    keys.iter().zip(values).position(|(&key, value)| !table.get(key).slot().is(value))
}

/// `Arc::make_mut` without its atomic exchange, which costs as much as the rest of the work.
#[inline(always)]
fn own(values: &mut Arc<Vec<Value>>) -> &mut [Value] {
    if Arc::strong_count(values) > 1 {
        return Arc::make_mut(values).as_mut_slice();
    }
    std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
    // SAFETY: we hold the only reference, exclusively, and no value is ever pointed at weakly.
    unsafe { &mut *Arc::as_ptr(values).cast_mut() }
}

impl Bridge {
    /// Reads the fields of `table` into `value`. `blame` gets the place of each that is undone.
    pub(super) fn settle_record(
        &self,
        stack: Stack,
        state: &State,
        ty: &Type,
        table: RawTable,
        value: &mut Value,
        blame: &mut dyn FnMut(usize, String),
    ) {
        let (Kind::Record(record), Value::Record(values)) = (&ty.kind, value) else { return };
        let (shape, mut notes) = (self.metatables.of(stack, self, ty), self.notes.borrow_mut());
        for (at, (field, &key)) in record.fields.iter().zip(&shape.keys).enumerate() {
            let mut reader = Reader::new(self, state, &mut notes);
            let read = reader.read(&field.ty, table.get(key), &values[at]);
            let admit = |new: Value| {
                let gain = || new.weight() as isize - values[at].weight() as isize;
                self.tally.admit(reader.grown, gain).map(|()| new)
            };
            match read.and_then(|new| new.map(admit).transpose()) {
                Ok(None) => {}
                Ok(Some(value)) => own(values)[at] = value,
                Err(bad) => {
                    reader.is_untidy = true;
                    let cause = bad.in_field(&field.name).describe(&record.label);
                    blame(at, cause + ". The write was undone.");
                }
            }
            if reader.is_untidy {
                let value = values[at].clone();
                reader.repairs = vec![Repair { table, key: Ok(key), ty: &field.ty, value }];
            }
            reader.repairs.into_iter().for_each(|repair| self.repair(stack, state, repair));
        }
    }

    fn repair(&self, stack: Stack, state: &State, Repair { table, key, ty, value }: Repair) {
        stack.push_raw(table);
        stack.freeze(-1, false);
        match key {
            Ok(name) => stack.push_raw(name),
            Err(key) => self.push(stack, state, None, &key, false),
        }
        self.push(stack, state, Some(ty), &value, false);
        stack.set(-3);
        stack.pop(1);
    }
}

//! Carries values from one version's declarations to the next, by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Audience, Kind, Range, Type};
use crate::Value;

/// Where removed fields sleep, in case they return.
#[derive(Clone, Default)]
pub(crate) struct Attic {
    /// By path, each as [`Type::spell_out`] gives it.
    pub sleeping: BTreeMap<String, Value>,
    /// Whether any may have been hidden from someone.
    pub hides: bool,
}

impl Attic {
    /// The value of type `new` that takes over from `value`. `path` names its place for good.
    pub fn migrate(
        &mut self,
        path: impl std::fmt::Display,
        old: &Type,
        value: &Value,
        new: &Type,
    ) -> Value {
        if std::ptr::eq(old, new) {
            return value.clone();
        }
        let carried = self.carry(Some(&path.to_string()), &old.spell_out(value), new);
        self.hides |= old.hides && !self.sleeping.is_empty();
        carried.unwrap_or_else(|| new.default.clone())
    }

    /// Nothing when the type changed. An item of a list has no `path`, since it may move.
    fn carry(&mut self, path: Option<&str>, value: &Value, new: &Type) -> Option<Value> {
        match (value, &new.kind) {
            // A guest has nil for what is hidden from it.
            (Value::Nil, _) => (new.to != Audience::All).then_some(Value::Nil),
            (Value::Record(named), Kind::Record(_)) => Some(self.carry_record(path, named, new)),
            (Value::List(items), Kind::List(of)) => {
                let items = items.iter().map(|item| self.carry(None, item, of));
                let items: Vec<_> = items.collect::<Option<_>>()?;
                new.check_length(items.len(), "items").ok()?;
                Some(Value::List(Arc::new(items)))
            }
            (Value::Map(entries), Kind::Map(keys, of)) => {
                let entries = entries.iter().map(|(key, value)| {
                    let path = path.filter(|_| !of.parts().is_empty());
                    let path = path.map(|path| format!("{path}[{key:?}]"));
                    Some((self.carry(None, key, keys)?, self.carry(path.as_deref(), value, of)?))
                });
                let entries: Vec<_> = entries.collect::<Option<_>>()?;
                new.check_length(entries.len(), "entries").ok()?;
                Some(Value::map(entries))
            }
            (Value::Record(_) | Value::List(_) | Value::Map(_), _) => None,
            _ => new.conform(value, Range::Clamp).ok(),
        }
    }

    fn carry_record(&mut self, path: Option<&str>, named: &[Value], new: &Type) -> Value {
        let path_of = |name: &str| path.map(|path| format!("{path}.{name}"));
        let mut awake = vec![None; new.fields().len()];
        for pair in named.chunks(2) {
            let [Value::Text(name), value] = pair else { continue };
            match new.field(name) {
                Some(at) => awake[at] = Some(value.clone()),
                None => self.sleeping.extend(path_of(name).map(|path| (path, value.clone()))),
            }
        }
        let values = new.fields().iter().zip(awake).map(|(field, awake)| {
            let path = path_of(&field.name);
            awake
                .or_else(|| self.sleeping.remove(path.as_ref()?))
                .and_then(|value| self.carry(path.as_deref(), &value, &field.ty))
                .unwrap_or_else(|| field.ty.default.clone())
        });
        Value::Record(Arc::new(values.collect()))
    }
}

impl Type {
    /// A value of type `old` as one of this type, by the rules of a reload. Whatever it is given,
    /// the result fits this type.
    pub fn adopt(&self, old: &Type, value: &Value) -> Value {
        let carried = Attic::default().carry(None, &old.spell_out(value), self);
        carried.unwrap_or_else(|| self.default.clone())
    }

    /// A value that needs no type to be understood: a record holds names and values in turn. It
    /// leaves out the fields that have their defaults, so that they take new ones.
    fn spell_out(&self, value: &Value) -> Value {
        let (Kind::Record(record), Value::Record(values)) = (&self.kind, value) else {
            return self.rebuild(value, Type::spell_out);
        };
        let fields = record.fields.iter().zip(values.iter());
        // A record goes on field by field, so that what sleeps in it can wake.
        let named = fields
            .filter(|(field, value)| **value != field.ty.default || !field.ty.fields().is_empty())
            .flat_map(|(field, value)| {
                [Value::Text(field.name.clone()), field.ty.spell_out(value)]
            });
        Value::Record(Arc::new(named.collect()))
    }
}

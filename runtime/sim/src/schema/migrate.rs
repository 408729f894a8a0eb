//! Carries values from one version's declarations to the next, by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Kind, Range, Type};
use crate::Value;

/// Where removed fields sleep, by path, in case they return.
#[derive(Clone, Default)]
pub(crate) struct Attic(BTreeMap<String, (Type, Value)>);

impl Attic {
    /// The value of type `new` that takes over from `value`. `path` names its place for good.
    pub fn migrate(&mut self, path: &str, old: &Type, value: &Value, new: &Type) -> Value {
        self.carry(Some(path), old, value, new).unwrap_or_else(|| new.default.clone())
    }

    /// Nothing when the type changed. An item of a list has no `path`, since it may move.
    fn carry(
        &mut self,
        path: Option<&str>,
        old: &Type,
        value: &Value,
        new: &Type,
    ) -> Option<Value> {
        match (&old.kind, &new.kind) {
            _ if *value == Value::Nil && old.to != super::Audience::All => Some(Value::Nil),
            (Kind::Record(_), Kind::Record(_)) => Some(self.carry_record(path, old, value, new)),
            (Kind::List(was), Kind::List(is)) => {
                let items = value.items().iter().map(|item| self.carry(None, was, item, is));
                let items: Vec<_> = items.collect::<Option<_>>()?;
                new.check_length(items.len(), "items").ok()?;
                Some(Value::List(Arc::new(items)))
            }
            (Kind::Map(old_key, was), Kind::Map(new_key, is)) => {
                let entries = value.entries().iter().map(|(key, value)| {
                    let path = path.map(|path| format!("{path}[{key:?}]"));
                    let key = self.carry(None, old_key, key, new_key)?;
                    Some((key, self.carry(path.as_deref(), was, value, is)?))
                });
                let entries: Vec<_> = entries.collect::<Option<_>>()?;
                new.check_length(entries.len(), "entries").ok()?;
                Some(Value::map(entries))
            }
            (Kind::Record(_) | Kind::List(_) | Kind::Map(..), _) => None,
            _ => new.conform(value, Range::Clamp).ok(),
        }
    }

    fn carry_record(&mut self, path: Option<&str>, old: &Type, value: &Value, new: &Type) -> Value {
        let path_of = |name: &str| path.map(|path| format!("{path}.{name}"));
        for (field, value) in old.fields().iter().zip(value.items()) {
            if let (None, Some(path)) = (new.field(&field.name), path_of(&field.name)) {
                self.0.insert(path, (field.ty.clone(), value.clone()));
            }
        }
        let values = new.fields().iter().map(|field| {
            let path = path_of(&field.name);
            let awake = old
                .field(&field.name)
                .and_then(|at| Some((old.fields()[at].ty.clone(), value.items().get(at)?.clone())));
            let before = awake.or_else(|| self.0.remove(path.as_ref()?));
            // A record goes on field by field, so that what it loses can sleep.
            let changed =
                before.filter(|(ty, value)| *value != ty.default || !ty.fields().is_empty());
            changed
                .and_then(|(ty, value)| self.carry(path.as_deref(), &ty, &value, &field.ty))
                .unwrap_or_else(|| field.ty.default.clone())
        });
        Value::Record(Arc::new(values.collect()))
    }
}

impl Type {
    /// A value of type `old` as one of this type, by the rules of a reload.
    pub fn adopt(&self, old: &Type, value: &Value) -> Value {
        Attic::default().carry(None, old, value, self).unwrap_or_else(|| self.default.clone())
    }
}

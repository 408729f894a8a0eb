//! Checks a loose value, from a script or from the network, against a declared type.

use std::sync::Arc;

use super::{Kind, Record, Type};
use crate::api::args::{color_from_text, color_to_vector};
use crate::{Value, limits};

/// What to do with a number or vector outside `min` and `max`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Range {
    Clamp,
    /// Also refuses a record that leaves a field out.
    Refuse,
}

/// Why a value does not fit, and where in it.
#[derive(Debug)]
pub(crate) struct Bad(Box<(String, String)>);

impl Bad {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new((String::new(), cause.into())))
    }

    pub fn in_field(mut self, name: &str) -> Self {
        self.0.0.insert_str(0, &format!(".{name}"));
        self
    }

    pub fn at_key(mut self, key: impl std::fmt::Display) -> Self {
        self.0.0.insert_str(0, &format!("[{key}]"));
        self
    }

    pub fn cause(self) -> String {
        self.0.1
    }

    pub fn describe(&self, root: &str) -> String {
        format!("{root}{}: {}", self.0.0, self.0.1)
    }
}

#[cold]
pub(crate) fn too_large(limit: usize) -> Bad {
    let limit =
        if limit < 1024 { format!("{limit} bytes") } else { format!("{} KiB", limit >> 10) };
    Bad::new(format!("the size is over the limit of {limit}"))
}

impl Type {
    pub(crate) fn conform(&self, value: &Value, range: Range) -> Result<Value, Bad> {
        self.conform_within(value, range, &mut { limits::FIELD })
    }

    /// `room` is the weight of the defaults that it may still fill in.
    pub(crate) fn conform_within(
        &self,
        value: &Value,
        range: Range,
        room: &mut usize,
    ) -> Result<Value, Bad> {
        let unfit = || Bad::new(format!("expected {}, got {value}", self.expected()));
        let within = |clamped: Value| match range {
            Range::Refuse if clamped != *value => Err(unfit()),
            _ => Ok(clamped),
        };
        match (&self.kind, value) {
            (Kind::Number, &Value::Number(number)) if number.is_finite() => {
                within(Value::Number(self.clamp(number)))
            }
            (Kind::Vector, &Value::Vector(vector)) if vector.is_finite() => {
                // A normalised vector may be a rounding error longer than 1.
                let length = vector.as_dvec3().length();
                match self.max.filter(|max| length > max * (1.0 + 1e-6)) {
                    Some(max) => within(Value::Vector(vector * (max / length) as f32)),
                    None => Ok(value.clone()),
                }
            }
            (Kind::Color, Value::Vector(color)) if color.is_finite() => Ok(value.clone()),
            (Kind::Color, Value::Text(text)) => {
                Ok(Value::Vector(color_to_vector(color_from_text(text).ok_or_else(unfit)?)))
            }
            (Kind::Text | Kind::Prefab, Value::Text(text)) => {
                if text.len() > limits::MESSAGE {
                    return Err(Bad::new("the string is over the limit of 64 KiB"));
                }
                self.check_length(text.chars().count(), "characters").map(|()| value.clone())
            }
            (Kind::Enum(choices), Value::Text(text)) if choices.contains(text) => Ok(value.clone()),
            (Kind::Boolean, Value::Boolean(_))
            | (Kind::Entity, Value::Entity(_) | Value::Nil)
            | (Kind::Player, Value::Player(_) | Value::Nil) => Ok(value.clone()),
            (Kind::List(_), Value::Map(_)) => {
                Err(Bad::new("a list has no holes and no named keys"))
            }
            (Kind::List(of), Value::List(items)) => {
                self.check_length(items.len(), "items")?;
                let item = |(at, item)| {
                    of.conform_within(item, range, room).map_err(|bad| bad.at_key(at + 1))
                };
                let items = items.iter().enumerate().map(item);
                Ok(Value::List(Arc::new(items.collect::<Result<_, _>>()?)))
            }
            (Kind::Map(key, of), Value::Map(_) | Value::List(_)) => {
                let entry = |(k, v): (Value, &Value)| {
                    let mut entry = || {
                        Ok((key.conform(&k, Range::Refuse)?, of.conform_within(v, range, room)?))
                    };
                    entry().map_err(|bad: Bad| bad.at_key(&k))
                };
                let entries: Vec<_> = pairs(value).map(entry).collect::<Result<_, _>>()?;
                self.check_length(entries.len(), "entries")?;
                Ok(Value::map(entries))
            }
            (Kind::Record(record), Value::Map(_) | Value::List(_)) => {
                self.conform_record(record, value, range, room)
            }
            _ => Err(unfit()),
        }
    }

    fn conform_record(
        &self,
        record: &Record,
        value: &Value,
        range: Range,
        room: &mut usize,
    ) -> Result<Value, Bad> {
        let mut given = vec![None; record.fields.len()];
        for (key, value) in pairs(value) {
            let Value::Text(name) = &key else {
                return Err(Bad::new(record.no_field(&key.to_string())));
            };
            given[self.field(name).ok_or_else(|| Bad::new(record.no_field(name)))?] = Some(value);
        }
        let values = record.fields.iter().zip(given).map(|(field, given)| match given {
            None if range == Range::Clamp => {
                *room = room.saturating_sub(field.ty.default.weight());
                if *room == 0 {
                    Err(too_large(limits::FIELD))
                } else {
                    Ok(field.ty.default.clone())
                }
            }
            _ => (field.ty.conform_within(given.unwrap_or(&Value::Nil), range, room))
                .map_err(|bad| bad.in_field(&field.name)),
        });
        Ok(Value::Record(Arc::new(values.collect::<Result<_, _>>()?)))
    }

    /// Undoes [`Type::conform`]: records become tables with named keys again.
    pub(crate) fn loosen(&self, value: &Value) -> Value {
        if !matches!(value, Value::Record(_)) {
            return self.rebuild(value, Type::loosen);
        }
        let fields = self.fields().iter().zip(value.items()).filter(|(_, v)| **v != Value::Nil);
        Value::map(fields.map(|(f, v)| (Value::Text(f.name.clone()), f.ty.loosen(v))).collect())
    }

    #[inline]
    pub(crate) fn clamp(&self, number: f64) -> f64 {
        let number = self.min.map_or(number, |min| number.max(min));
        self.max.map_or(number, |max| number.min(max))
    }

    pub(crate) fn check_length(&self, length: usize, unit: &str) -> Result<(), Bad> {
        let allowed = self.clamp(length as f64);
        if allowed == length as f64 {
            return Ok(());
        }
        let bound = if allowed < length as f64 { "most" } else { "least" };
        Err(Bad::new(format!("expected at {bound} {allowed} {unit}, got {length}")))
    }

    pub(crate) fn expected(&self) -> String {
        match (&self.kind, self.min, self.max) {
            (Kind::Number, Some(min), Some(max)) => format!("a number from {min} to {max}"),
            (Kind::Number, Some(min), None) => format!("a number of at least {min}"),
            (Kind::Number, None, Some(max)) => format!("a number of at most {max}"),
            (Kind::Number, ..) => "a number".into(),
            (Kind::Vector, _, Some(max)) => format!("a vector no longer than {max}"),
            (Kind::Vector, ..) => "a vector".into(),
            (Kind::Text | Kind::Prefab, ..) => "a string".into(),
            (Kind::Boolean, ..) => "true or false".into(),
            (Kind::Color, ..) => "a colour".into(),
            (Kind::Entity, ..) => "an entity or nil".into(),
            (Kind::Player, ..) => "a player or nil".into(),
            (Kind::Enum(choices), ..) => format!("one of \"{}\"", choices.join("\", \"")),
            (Kind::List(_), ..) => "a list".into(),
            (Kind::Map(..) | Kind::Record(_), ..) => "a table".into(),
        }
    }
}

/// The entries of a loose table, which is a list when its keys happen to count from 1.
fn pairs(table: &Value) -> impl Iterator<Item = (Value, &Value)> {
    let numbered = (1..).map(|key: u32| Value::Number(key.into())).zip(table.items());
    numbered.chain(table.entries().iter().map(|(key, value)| (key.clone(), value)))
}

//! One seat's share of a value: hidden parts left out, and stepped ones rounded.

use glamx::DVec3;

use super::{Audience, Kind, Range, Type};
use crate::Value;

/// How the one who looks stands to the owner of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    Owner,
    Teammate,
    Other,
}

impl Type {
    pub fn hide(&self, value: &Value, viewer: Viewer) -> Value {
        match (self.to, viewer) {
            _ if !self.hides => value.clone(),
            (Audience::Host, _) | (Audience::Team, Viewer::Other) => Value::Nil,
            (Audience::Owner, Viewer::Teammate | Viewer::Other) => Value::Nil,
            _ => self.rebuild(value, |ty, part| ty.hide(part, viewer)),
        }
    }

    /// Whether every seat gets the same share of it.
    pub fn is_public(&self) -> bool {
        !self.hides
    }

    /// The value as it travels: hidden, and with stepped numbers as whole counts of their step.
    pub fn pack(&self, value: &Value, viewer: Viewer) -> Value {
        self.count_steps(&self.hide(value, viewer))
    }

    fn count_steps(&self, value: &Value) -> Value {
        let count = |number: f64, step: f64, most: f64| (number / step).round().clamp(-most, most);
        match (value, self.step) {
            _ if !self.rounds => value.clone(),
            (&Value::Number(number), Some(step)) => Value::Number(count(number, step, f64::MAX)),
            (Value::Vector(vector), Some(step)) => {
                let counts = vector.as_dvec3().map(|part| count(part, step, f32::MAX.into()));
                Value::Vector(counts.as_vec3())
            }
            _ => self.rebuild(value, Type::count_steps),
        }
    }

    /// Undoes [`Type::pack`]. Any part that a faulty host got wrong reads as its default.
    pub fn unpack(&self, value: &Value) -> Value {
        let scale = |count: f64| match self.step.unwrap_or(1.0) {
            // Dividing gives 0.3 for three steps of 0.1, where multiplying gives 0.30000000000000004.
            step if step.recip().fract() == 0.0 => count / step.recip(),
            step => count * step,
        };
        match (&self.kind, value) {
            (_, Value::Nil) if self.to != Audience::All => Value::Nil,
            (Kind::Number, &Value::Number(count)) if scale(count).is_finite() => {
                Value::Number(self.clamp(scale(count)))
            }
            (Kind::Vector | Kind::Color, Value::Vector(counts)) => {
                let vector = DVec3::from(*counts).map(scale).as_vec3();
                self.conform(&Value::Vector(vector), Range::Clamp)
                    .unwrap_or_else(|_| self.default.clone())
            }
            (Kind::Record(record), Value::Record(values))
                if values.len() == record.fields.len() =>
            {
                self.rebuild(value, Type::unpack)
            }
            (Kind::List(_), Value::List(_)) | (Kind::Map(..), Value::Map(_)) => {
                self.rebuild(value, Type::unpack)
            }
            (Kind::Enum(choices), Value::Text(text)) if choices.contains(text) => value.clone(),
            (Kind::Text | Kind::Prefab, Value::Text(_))
            | (Kind::Boolean, Value::Boolean(_))
            | (Kind::Entity, Value::Entity(_))
            | (Kind::Player, Value::Player(_)) => value.clone(),
            _ => self.default.clone(),
        }
    }
}

//! Values as a store keeps them.

use std::sync::Arc;

use glamx::Vec3;
use serde_json::{Value as Json, json};

use crate::schema::Bad;
use crate::state::json::vector;
use crate::{Value, limits};

/// The only key of an object that stands for a vector.
const VECTOR: &str = "$vector";

/// Errors call the value `what`.
pub(crate) fn to_json(value: &Value, what: &str) -> Result<Json, String> {
    let json = convert(value).map_err(|bad| bad.describe(what))?;
    if json.to_string().len() > limits::SAVED_VALUE {
        return Err(format!("{what} is over the limit of {} KiB", limits::SAVED_VALUE >> 10));
    }
    Ok(json)
}

fn convert(value: &Value) -> Result<Json, Bad> {
    match value {
        Value::Nil => Ok(Json::Null),
        Value::Boolean(flag) => Ok(json!(flag)),
        Value::Number(n) => Ok(kumpu_saved::json_number(*n)),
        Value::Text(text) => Ok(json!(text)),
        Value::Vector(v) => Ok(json!({ VECTOR: vector(*v) })),
        Value::Entity(_) | Value::Player(_) => {
            Err(Bad::new(format!("{value} lasts for one match, and cannot be saved")))
        }
        Value::List(items) | Value::Record(items) => {
            let item = |(item, at): (_, u32)| convert(item).map_err(|bad| bad.at_key(at));
            items.iter().zip(1..).map(item).collect()
        }
        Value::Map(entries) => {
            let entry = |(key, value): &(Value, Value)| match key {
                Value::Text(name) if **name == *VECTOR => {
                    Err(Bad::new(format!("the key {key} is reserved")))
                }
                Value::Text(name) => {
                    Ok((name.to_string(), convert(value).map_err(|bad| bad.in_field(name))?))
                }
                _ => Err(Bad::new(format!(
                    "a saved table is a list with no holes or has strings as keys, got the key {key}"
                ))),
            };
            entries.iter().map(entry).collect::<Result<_, _>>().map(Json::Object)
        }
    }
}

/// An operator may have edited it, so it can be any JSON. What is nested too deep reads nil.
pub(crate) fn from_json(json: &Json, depth: usize) -> Value {
    if let Some(vector) = as_vector(json) {
        return Value::Vector(vector);
    }
    match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => Value::Boolean(*flag),
        Json::Number(number) => number.as_f64().map_or(Value::Nil, Value::Number),
        Json::String(text) => text.as_str().into(),
        _ if depth >= limits::DEPTH => Value::Nil,
        Json::Array(items) => {
            Value::List(Arc::new(items.iter().map(|item| from_json(item, depth + 1)).collect()))
        }
        Json::Object(entries) => Value::map(
            entries.iter().map(|(k, v)| (k.as_str().into(), from_json(v, depth + 1))).collect(),
        ),
    }
}

fn as_vector(json: &Json) -> Option<Vec3> {
    let parts: [f32; 3] = serde::Deserialize::deserialize(json.get(VECTOR)?).ok()?;
    Some(Vec3::from(parts)).filter(|vector| vector.is_finite())
}

//! Values as they are stored.

use std::fmt;

use kumpu_saved::{MAX_DEPTH, MAX_VALUE_BYTES, Value};
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::{Error, Result};

/// Reads a value exactly, if it is no larger than the limit. serde_json's own reading can be off in
/// a number's last digit, and gives some names of fields a meaning.
pub fn parse(text: &str) -> Result<Value> {
    check_size(text)?;
    let mut json = serde_json::Deserializer::from_str(text);
    let value = Exact { rest: text }.deserialize(&mut json);
    let value = value.and_then(|value| json.end().map(|()| value));
    value.map_err(|error| Error::Refused(format!("this value is not JSON: {error}")))
}

pub(crate) fn write(value: &Value) -> Result<String> {
    if !fits(value, MAX_DEPTH) {
        let why = format!("a saved value may nest {MAX_DEPTH} tables deep. Flatten it.");
        return Err(Error::Refused(why));
    }
    let text = value.to_string();
    check_size(&text)?;
    Ok(text)
}

/// Rust reads every JSON number, and nothing else in JSON, as a number.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.parse().ok()
}

fn fits(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth > 0 && items.iter().all(|item| fits(item, depth - 1)),
        Value::Object(fields) => depth > 0 && fields.values().all(|field| fits(field, depth - 1)),
        _ => true,
    }
}

fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_VALUE_BYTES {
        return Err(Error::Refused(format!(
            "a saved value may take {MAX_VALUE_BYTES} bytes, and this takes {}. \
             Split it over several keys.",
            text.len()
        )));
    }
    Ok(())
}

/// Builds a value from serde_json's reading, and follows along in the text to read numbers itself.
struct Exact<'a> {
    rest: &'a str,
}

impl Exact<'_> {
    fn next_number(&mut self) -> Option<f64> {
        let (mut quoted, mut escaped) = (false, false);
        let start = self.rest.bytes().position(|byte| {
            quoted ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            !quoted && (byte == b'-' || byte.is_ascii_digit())
        })?;
        let from = &self.rest[start..];
        self.rest =
            from.trim_start_matches(|it| matches!(it, '0'..='9' | '-' | '+' | '.' | 'e' | 'E'));
        number(&from[..from.len() - self.rest.len()])
    }
}

type Read<E> = std::result::Result<Value, E>;

impl<'de> DeserializeSeed<'de> for &mut Exact<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Read<D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Exact<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Read<E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Read<E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Read<E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Read<E> {
        self.next_number();
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Read<E> {
        self.next_number();
        Ok(value.into())
    }

    fn visit_f64<E>(self, _: f64) -> Read<E> {
        Ok(self.next_number().into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Read<A::Error> {
        std::iter::from_fn(|| items.next_element_seed(&mut *self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Read<A::Error> {
        let mut map = serde_json::Map::new();
        while let Some(name) = fields.next_key()? {
            map.insert(name, fields.next_value_seed(&mut *self)?);
        }
        Ok(map.into())
    }
}

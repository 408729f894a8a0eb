//! Saved data, from the side of the rules.
//!
//! Rules ask, and go on. The host takes the [`Ask`]s after a tick, and a [`Reply`] to each enters
//! a later one.

mod desk;
mod journal;
mod json;

pub(crate) use desk::{Callback, Desk, Errand, Verb};
pub(crate) use json::{from_json, to_json};
pub use kumpu_saved::{Answer, Ask, Change, Memory, Op, Owner, Reply};

use crate::{Value, limits};

pub(crate) fn check_key(key: &str) -> Result<(), String> {
    if (1..=limits::SAVED_KEY).contains(&key.len()) && !key.contains(char::is_control) {
        return Ok(());
    }
    let (most, key) = (limits::SAVED_KEY, Value::from(key));
    Err(format!("key: expected 1 to {most} bytes with no control characters, got {key}"))
}

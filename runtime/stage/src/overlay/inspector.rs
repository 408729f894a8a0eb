//! The state as a tree that the overlay opens a branch at a time.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use kumpu_sim::Sight;
use serde::Serialize;
use serde_json::Value as Json;

use crate::read::shorten;

/// Children of one branch that are given at a time.
const PAGE: usize = 50;
const REFRESH: Duration = Duration::from_millis(100);
/// Reading a large state takes long, so it is read less often.
const REFRESH_PER_ENTITY: Duration = Duration::from_micros(200);

#[derive(Default)]
pub struct Inspector {
    /// The match in this frame, and the time.
    watched: RefCell<Option<(Sight, Duration)>>,
    state: RefCell<Json>,
    next_refresh: Cell<Duration>,
    /// Whether the overlay asked for collider outlines in this frame.
    pub outlines: Cell<bool>,
}

#[derive(Serialize)]
pub struct Branch {
    key: String,
    /// A JSON pointer.
    path: String,
    text: String,
    /// How many children it has.
    size: usize,
}

impl Inspector {
    pub fn watch(&self, now: Duration, sight: Option<&Sight>) {
        self.watched.replace(sight.map(|sight| (sight.clone(), now)));
        if sight.is_none() {
            self.state.take();
            self.next_refresh.take();
        }
    }

    pub fn children(&self, path: &str, skip: usize) -> Vec<Branch> {
        if let Some((sight, now)) = &*self.watched.borrow()
            && *now >= self.next_refresh.get()
        {
            let state = sight.state.borrow();
            self.state.replace(state.json_for(sight.me));
            let wait = REFRESH.max(REFRESH_PER_ENTITY * state.entities.len() as u32);
            self.next_refresh.set(*now + wait);
        }
        let branch = |key: String, step: String, value| {
            let (text, size) = summary(value);
            Branch { key: shorten(&key), path: format!("{path}/{step}"), text, size }
        };
        match self.state.borrow().pointer(path) {
            Some(Json::Object(fields)) => (fields.iter().skip(skip).take(PAGE))
                .map(|(key, value)| {
                    branch(key.clone(), key.replace('~', "~0").replace('/', "~1"), value)
                })
                .collect(),
            Some(Json::Array(items)) => (items.iter().enumerate().skip(skip).take(PAGE))
                .map(|(index, value)| branch((index + 1).to_string(), index.to_string(), value))
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn summary(value: &Json) -> (String, usize) {
    match value {
        Json::Null => ("nil".into(), 0),
        Json::Number(number) if number.is_f64() => {
            (format!("{:.3}", number.as_f64().unwrap_or_default()), 0)
        }
        Json::Array(items) if items.len() == 3 && items.iter().all(Json::is_number) => {
            let parts: Vec<_> = items.iter().map(|item| summary(item).0).collect();
            (format!("({})", parts.join(", ")), 0)
        }
        Json::Array(items) => (format!("[{}]", items.len()), items.len()),
        Json::Object(fields) => {
            let name = fields.get("name").and_then(Json::as_str).unwrap_or_default();
            (shorten(name), fields.len())
        }
        other => (shorten(&other.to_string()), 0),
    }
}

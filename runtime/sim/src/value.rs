//! What a field, an input or an argument can hold, apart from any VM.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use glamx::Vec3;
use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub struct $name(pub $inner);
    };
}

id!(
    /// The number of ticks that have run since Start.
    Tick(u64)
);
id!(PlayerId(u32));
id!(EntityId(u32));

/// Cheap to clone, and quick to compare with a clone. Its numbers are always finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Nil,
    Boolean(bool),
    Number(f64),
    Text(Arc<str>),
    Vector(Vec3),
    Entity(EntityId),
    Player(PlayerId),
    List(Arc<Vec<Value>>),
    /// Sorted by key. A table that no declaration has typed yet is a map too.
    Map(Arc<Vec<(Value, Value)>>),
    /// In the order of its declared fields.
    Record(Arc<Vec<Value>>),
}

// With no NaN this holds, and it lets `Arc` answer by comparing pointers.
impl Eq for Value {}

impl Value {
    pub fn map(mut entries: Vec<(Value, Value)>) -> Self {
        entries.sort_by(|a, b| a.0.key_order(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Self::Map(Arc::new(entries))
    }

    /// The items of a list or the fields of a record.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) | Self::Record(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[(Value, Value)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn key_order(&self, other: &Self) -> Ordering {
        let rank = |value: &Self| match *value {
            Self::Boolean(flag) => (0, f64::from(u8::from(flag))),
            Self::Number(number) => (1, number + 0.0),
            Self::Entity(id) => (2, f64::from(id.0)),
            Self::Player(id) => (3, f64::from(id.0)),
            Self::Text(_) => (4, 0.0),
            _ => (5, 0.0),
        };
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => {
                let (a, b) = (rank(self), rank(other));
                a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
            }
        }
    }

    /// Calls `visit` with this value and all that it holds.
    pub fn walk(&self, visit: &mut impl FnMut(&Value)) {
        visit(self);
        self.items().iter().for_each(|item| item.walk(visit));
        for (key, value) in self.entries() {
            key.walk(visit);
            value.walk(visit);
        }
    }

    /// Its size as the limits count it.
    pub fn weight(&self) -> usize {
        self.weight_within(usize::MAX).unwrap_or(usize::MAX)
    }

    /// Its weight, unless that is over `limit`. A value may hold one part any number of times, so
    /// counting stops there.
    pub fn weight_within(&self, limit: usize) -> Option<usize> {
        let add = |sum: usize, part: &Self| Some(sum + part.weight_within(limit - sum)?);
        let own = 8 + if let Self::Text(text) = self { text.len() } else { 0 };
        let sum = self.items().iter().try_fold((own <= limit).then_some(own)?, add)?;
        self.entries().iter().try_fold(sum, |sum, (key, value)| add(add(sum, key)?, value))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// As an error message names it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => write!(f, "nil"),
            Self::Boolean(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) if text.len() > 40 => write!(f, "\"{text:.40}…\""),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Vector(v) => write!(f, "vec({}, {}, {})", v.x, v.y, v.z),
            Self::Entity(_) => write!(f, "an entity"),
            Self::Player(_) => write!(f, "a player"),
            Self::List(_) | Self::Map(_) | Self::Record(_) => write!(f, "a table"),
        }
    }
}

//! What passes between a game's rules and the store of saved data, and the limits on it.
//!
//! It knows nothing of Lua or of databases, so that each side builds without the other.

mod memory;

pub use memory::Memory;
pub use serde_json::Value;

/// The longest key, in bytes.
pub const MAX_KEY_BYTES: usize = 128;
/// The largest value, in bytes of JSON.
pub const MAX_VALUE_BYTES: usize = 64 << 10;
/// How many tables may lie within each other in a value.
pub const MAX_DEPTH: usize = 32;
/// The longest leaderboard.
pub const MAX_TOP: u32 = 100;

/// A player, as they are known from one match to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// Their device's public key, in hex.
    pub key: String,
    pub name: String,
}

/// `P` names a player: by their id in a match, and as an [`Owner`] in the store.
#[derive(Clone, Debug, PartialEq)]
pub struct Ask<P> {
    pub id: u64,
    pub op: Op<P>,
}

/// Where `of` is `None`, the record is the game's own.
#[derive(Clone, Debug, PartialEq)]
pub enum Op<P> {
    Get {
        of: Option<P>,
        key: String,
    },
    Change {
        of: Option<P>,
        key: String,
        change: Change,
    },
    /// The players who have a number under `key`, best first. Of equals, the first to get there
    /// leads.
    Top {
        key: String,
        count: u32,
        lowest_first: bool,
    },
}

/// Each is atomic, and is answered with the value that it left.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Null deletes the record.
    Set(Value),
    Add(f64),
    Max(f64),
    Min(f64),
    /// Sets the value if the record still has this revision, and is [`Answer::Stale`] otherwise.
    Swap {
        revision: i64,
        value: Value,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub id: u64,
    /// After an error, nothing was changed.
    pub result: Result<Answer, String>,
}

/// A record that does not exist is null, at revision 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Value { value: Value, revision: i64 },
    Stale { value: Value, revision: i64 },
    Top(Vec<(Owner, f64)>),
}

impl<P> Ask<P> {
    /// The same ask with its player named another way, or the reply to give if `rename` refuses.
    pub fn rename<Q>(self, rename: impl FnOnce(P) -> Result<Q, String>) -> Result<Ask<Q>, Reply> {
        let id = self.id;
        let rename = |of: Option<P>| {
            of.map(rename).transpose().map_err(|why| Reply { id, result: Err(why) })
        };
        let op = match self.op {
            Op::Get { of, key } => Op::Get { of: rename(of)?, key },
            Op::Change { of, key, change } => Op::Change { of: rename(of)?, key, change },
            Op::Top { key, count, lowest_first } => Op::Top { key, count, lowest_first },
        };
        Ok(Ask { id, op })
    }
}

impl Change {
    /// What a record that holds `old` at `revision` holds next, or `None` for a stale swap.
    pub fn apply(&self, old: &Value, revision: i64) -> Result<Option<Value>, String> {
        let combine = |given: f64, by: fn(f64, f64) -> f64| {
            let number = match old {
                Value::Null => given,
                old => by(old.as_f64().ok_or("what is saved there is not a number")?, given),
            };
            if !number.is_finite() {
                return Err("the sum is too large for a number".to_owned());
            }
            Ok(Some(json_number(number)))
        };
        match *self {
            Self::Set(ref value) => Ok(Some(value.clone())),
            Self::Add(amount) => combine(amount, |old, amount| old + amount),
            Self::Max(number) => combine(number, f64::max),
            Self::Min(number) => combine(number, f64::min),
            Self::Swap { revision: seen, ref value } => {
                Ok((seen == revision).then(|| value.clone()))
            }
        }
    }
}

/// A whole number is written with no fraction.
pub fn json_number(number: f64) -> Value {
    let whole = number as i64;
    if whole as f64 == number && whole != i64::MAX { whole.into() } else { number.into() }
}

//! An ask and its answer, as they wait in a queue: checked, and with values as JSON text, which
//! takes a fraction of the memory.

use std::sync::Arc;

use kumpu_saved::{Answer, Change, MAX_KEY_BYTES, MAX_TOP, Op, Owner, Value};

use crate::{Error, Result, json};

/// For a game's name, and a player's key and name. It keeps a row within PostgreSQL's index.
const MAX_NAME_BYTES: usize = 512;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RecordId {
    pub key: String,
    /// Empty for the game's own.
    pub owner: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Board {
    pub key: String,
    pub count: u32,
    pub lowest_first: bool,
}

pub(crate) enum Task {
    Get(RecordId),
    Edit { id: RecordId, name: String, edit: Edit },
    Top(Board),
}

pub(crate) enum Edit {
    /// `None` deletes.
    Put { json: Option<Arc<str>>, if_revision: Option<i64> },
    /// Add, max or min.
    Count(Change),
}

#[derive(Clone)]
pub(crate) enum Outcome {
    Record { json: Option<Arc<str>>, revision: i64, stale: bool },
    Top(Arc<[(Owner, f64)]>),
}

impl Task {
    pub fn new(game: &str, op: Op<Owner>) -> Result<Self> {
        check("a game's name", game, MAX_NAME_BYTES)?;
        Ok(match op {
            Op::Get { of, key } => Self::Get(identify(of, key)?.0),
            Op::Change { of, key, change } => {
                let (id, name) = identify(of, key)?;
                let edit = match change {
                    Change::Set(value) => put(&value, None)?,
                    Change::Swap { revision, value } => put(&value, Some(revision))?,
                    change => Edit::Count(change),
                };
                Self::Edit { id, name, edit }
            }
            Op::Top { count, .. } if count > MAX_TOP => {
                return Err(Error::Refused(format!(
                    "a leaderboard lists at most {MAX_TOP} players, not {count}."
                )));
            }
            Op::Top { key, count, lowest_first } => {
                check("a key", &key, MAX_KEY_BYTES)?;
                Self::Top(Board { key, count, lowest_first })
            }
        })
    }

    pub fn record(&self) -> Option<&RecordId> {
        match self {
            Self::Get(id) | Self::Edit { id, .. } => Some(id),
            Self::Top(_) => None,
        }
    }

    pub fn is_edit(&self) -> bool {
        matches!(self, Self::Edit { .. })
    }

    /// How many places it takes in a queue: one, and another for each kB of its value.
    pub fn weight(&self) -> u32 {
        match self {
            Self::Edit { edit: Edit::Put { json: Some(json), .. }, .. } => {
                1 + (json.len() >> 10) as u32
            }
            _ => 1,
        }
    }
}

impl Outcome {
    pub fn into_answer(self) -> Result<Answer> {
        Ok(match self {
            Self::Record { json, revision, stale } => {
                let value = json.map_or(Ok(Value::Null), |json| json::parse(&json))?;
                match stale {
                    true => Answer::Stale { value, revision },
                    false => Answer::Value { value, revision },
                }
            }
            Self::Top(players) => Answer::Top(players.to_vec()),
        })
    }
}

fn put(value: &Value, if_revision: Option<i64>) -> Result<Edit> {
    let json = if value.is_null() { None } else { Some(json::write(value)?.into()) };
    Ok(Edit::Put { json, if_revision })
}

/// Gives the player's name too.
fn identify(of: Option<Owner>, key: String) -> Result<(RecordId, String)> {
    check("a key", &key, MAX_KEY_BYTES)?;
    let Some(Owner { key: owner, mut name }) = of else {
        return Ok((RecordId { key, owner: String::new() }, String::new()));
    };
    check("a player's key", &owner, MAX_NAME_BYTES)?;
    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
    Ok((RecordId { key, owner }, name))
}

pub(crate) fn check(what: &str, text: &str, most: usize) -> Result<()> {
    match text.len() {
        length if (1..=most).contains(&length) => Ok(()),
        length => Err(Error::Refused(format!("{what} takes 1 to {most} bytes, not {length}."))),
    }
}

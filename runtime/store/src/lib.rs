//! Saved data, and what servers share: bans, filter words, deployed packs and the directory.
//!
//! The logic is written once, for SQLite and, with the feature `postgres`, PostgreSQL. It runs on a
//! thread of its own, so no tick waits for a disk. It knows nothing of Lua, matches or the network.

mod batch;
mod browse;
mod database;
mod deployments;
mod desk;
mod directory;
mod error;
mod json;
mod moderation;
mod place;
mod records;
mod schema;
#[cfg(feature = "scratch")]
pub mod scratch;
mod store;
mod task;
mod writer;

pub use browse::{Filter, Page, Record, Usage};
pub use deployments::{Deployment, KEPT_DEPLOYMENTS};
pub use desk::{Desk, MAX_WAITING};
pub use directory::{RoomEntry, SILENCE, ServerEntry, Stamps};
pub use error::{Error, Result};
pub use json::parse as parse_json;
pub use moderation::{Ban, MAX_WORD_BYTES, MAX_WORDS};
pub use store::{DEFAULT_QUOTA, Store};
pub use writer::Health;

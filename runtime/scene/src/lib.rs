//! Fyrox scenes: loading one from a game's files once `kumpu-vet` has passed it, baking it to a
//! level, and cutting it into the parts that are drawn.
//!
//! This crate opens no window and touches no disk. It knows nothing of Lua or of a match.

mod bake;
mod convert;
mod entities;
mod io;
mod library;
mod loader;
mod mend;
mod models;
mod parts;
mod problems;
mod script;
mod sound;

pub use bake::Baker;
pub use convert::{Converter, Finding, LOCK_POSITION};
pub use entities::is_marker;
pub use kumpu_vet::validate;
pub use library::{Library, loaded, texture_loader};
pub use models::EditorModelLoader;
pub use parts::Parts;
pub use problems::problems;
pub use script::{LuaScript, PropValue, Settings, register, settings};
pub use sound::decode_sound;

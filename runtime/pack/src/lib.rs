//! A game's code as a value: the [`Version`], which is its files and their baked levels, named by
//! their hash. This crate reads one from a folder or a `.kumpu` pack, checks one that a stranger
//! lists, and watches a folder for the next.
//!
//! It must not know what is inside a script, a scene or a level, nor how files travel.

mod archive;
mod atomic;
mod cores;
mod file;
mod folder;
mod kind;
mod listing;
mod manifest;
mod problem;
mod version;
mod watch;

pub use atomic::{Access, Draft, Scratch, write_atomically};
pub use cores::on_all_cores;
pub use file::{File, Files, Hash};
pub use kind::{EXPORTED_PACK, FOLDERS, ICON, MANIFEST, RULES, is_game_file};
pub use listing::{
    Entry, Listing, MAX_FILE_BYTES, MAX_FILES, MAX_GAME_BYTES, MAX_PATH_BYTES, MAX_SCRIPT_BYTES,
};
pub use manifest::Manifest;
pub use problem::{Problem, suggest};
pub use version::{Bake, NoScenes, Version};
pub use watch::Watcher;

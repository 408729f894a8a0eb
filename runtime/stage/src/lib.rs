//! Everything between a match and a [`kumpu_frame::Frame`]: a game's `view.lua`, the widgets of
//! `kumpu.ui`, the shell around a match, and the overlay.
//!
//! [`Screen`] is all that a window shows, and [`Stage`] is the game's own part of it. This crate has
//! no window, socket or clock, and knows nothing of how a match is hosted or joined.

mod overlay;
mod read;
mod screen;
mod shell;
mod stage;
mod talk;
mod ui;

use std::sync::Arc;

use kumpu_pack::Version;
use kumpu_sim::{Event, Input, Request, Schema, Sight};
pub use screen::Screen;
pub use shell::SHELL_FOLDER;
pub use shell::status::*;
pub use stage::{Stage, check_view};
pub use ui::{press, texts, type_in};

/// A running match, as one seat sees it in one frame.
#[derive(Clone, Copy)]
pub struct Play<'a> {
    /// When this or the schema changes, the view is reloaded.
    pub version: &'a Arc<Version>,
    pub schema: &'a Arc<Schema>,
    pub sight: &'a Sight,
    /// Those that came since the last frame.
    pub events: &'a [Event],
}

/// What the player asked for in one frame.
#[derive(Default)]
pub struct Wishes {
    pub input: Option<Input>,
    pub requests: Vec<Request>,
    pub commands: Vec<Command>,
}

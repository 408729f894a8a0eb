//! The window: draws [`kumpu_frame::Frame`]s with Fyrox, plays their sounds, and returns input.
//!
//! It knows no Lua, no network and no game. [`run`] is all that a program needs. Its two halves,
//! [`Ui`] and [`Scenery`], work without a screen.

mod cache;
mod convert;
mod picture;
mod problems;
mod ui;
mod window;
mod world;

use std::path::PathBuf;

pub use ui::{Area, Insets, Rect, Shown, Ui};
pub use window::{Driver, Quality, Signal, WindowOptions, run, run_in};
pub use world::Scenery;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no display to open a window on ({0}). Use --headless to run without one.")]
    NoDisplay(String),
    #[error(
        "the window cannot be drawn ({0}). Kumpu needs OpenGL 3.3 or OpenGL ES 3: install or \
         update the graphics driver, or use --headless to run without a window."
    )]
    Graphics(String),
    #[error("the connection to the display was lost ({0}).")]
    Lost(String),
    #[error(
        "{0}: the list of widgets cannot be written ({1}). Name a file in a folder that exists."
    )]
    WidgetsFile(PathBuf, String),
}

impl Error {
    fn graphics(cause: impl ToString) -> Self {
        Self::Graphics(cause.to_string())
    }
}

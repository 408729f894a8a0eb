//! What passes between a player's program and its window: [`Input`] one way, a [`Frame`] back.
//!
//! It is all plain data. This crate knows neither Lua nor Fyrox, so each side is tested alone.

mod input;
mod ui;
mod world;

use std::sync::Arc;
use std::time::Duration;

pub use glamx::{Quat, Vec2, Vec3};
pub use input::*;
use kumpu_pack::Version;
pub use ui::*;
pub use world::*;

/// The program behind a window.
pub trait Source {
    /// Takes what the player did since the last call, and returns what to show now.
    fn frame(&mut self, input: Input) -> Frame;

    /// The window calls this once. A source whose frames may rest for long calls `wake`, from any
    /// thread, when it has something new to show.
    fn wake_with(&mut self, _wake: Box<dyn Fn() + Send + Sync>) {}
}

/// All that is on the screen, whole. The window finds what changed.
#[derive(Clone, Default)]
pub struct Frame {
    pub title: String,
    pub world: Option<World>,
    /// From the bottom up: the game's UI, the shell, the overlay.
    pub layers: Vec<Layer>,
    /// Sounds that start with this frame.
    pub sounds: Vec<Sound>,
    /// Loops for as long as frames name it.
    pub music: Option<Sound>,
    pub capture_mouse: bool,
    /// How long the window may wait for input or a wake before it asks again.
    /// Zero while anything moves.
    pub rest: Duration,
    pub quit: bool,
}

#[derive(Clone)]
pub struct Sound {
    pub files: Arc<Version>,
    pub path: Arc<str>,
    /// Where it is in the world, or nothing for the same volume everywhere.
    pub position: Option<Vec3>,
    pub volume: f32,
    pub pitch: f32,
}

/// sRGB and opacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

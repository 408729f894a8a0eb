//! What the player did.

use std::sync::Arc;

use crate::{Vec2, WidgetId};

/// Positions and sizes are in UI units (see [`crate::SHORT_SIDE`]), from the top left.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub screen: Vec2,
    /// In order. A touch, click or key that a widget took comes only as [`Event::Widget`].
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A finger, or the mouse with its left button as `id` 0.
    Pointer {
        id: u64,
        phase: Phase,
        position: Vec2,
    },
    /// Where the mouse is, with or without a button down.
    Hover(Vec2),
    /// The mouse's own motion, also while it is captured.
    MouseMotion(Vec2),
    Wheel(f32),
    /// A key by its place on the keyboard (`a`, `1`, `space`, `left`, `shift`, `enter`, `escape`,
    /// `backspace`, `f1`), a mouse button (`mouse_left`, `mouse_right`, `mouse_middle`) or a pad
    /// button (`pad_a`, `pad_b`, `pad_x`, `pad_y`, `pad_l1`, `pad_r2`, `pad_start`, `pad_up`).
    Button {
        name: Arc<str>,
        down: bool,
    },
    /// A pad's stick, with x to the right and y up, less its dead zone.
    Stick {
        right: bool,
        value: Vec2,
    },
    /// The window lost the keyboard: nothing is held any more.
    Blur,
    Widget {
        id: WidgetId,
        action: Action,
    },
    /// A file that could not be drawn or played, in words for the author.
    Problem {
        file: String,
        message: String,
    },
    /// The player closed the window.
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Down,
    Move,
    Up,
    Cancel,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// A button went down or up, wherever the finger is by then.
    Hold(bool),
    /// A button was tapped, or a text entry was confirmed.
    Press,
    Slide(f32),
    Toggle(bool),
    Edit(String),
    /// An on-screen stick, with x to the right and y up.
    Stick(Vec2),
}

/// Every name that [`Event::Button`] may have.
#[rustfmt::skip]
pub const BUTTONS: &[&str] = &[
    "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r", "s",
    "t", "u", "v", "w", "x", "y", "z", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
    "left", "right", "up", "down", "space", "enter", "escape", "backspace", "tab", "delete",
    "shift", "ctrl", "alt", "home", "end", "page_up", "page_down", "minus", "equal", "comma",
    "period", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
    "mouse_left", "mouse_right", "mouse_middle",
    "pad_a", "pad_b", "pad_x", "pad_y", "pad_l1", "pad_l2", "pad_l3", "pad_r1", "pad_r2", "pad_r3",
    "pad_start", "pad_select", "pad_up", "pad_down", "pad_left", "pad_right",
];

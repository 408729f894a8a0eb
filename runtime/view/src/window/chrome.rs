//! What the system shows for a window: its title, the mouse cursor and the keyboard.

use fyrox::window::{CursorGrabMode, CursorIcon, Window};

#[derive(Default, PartialEq)]
pub struct Chrome {
    pub title: String,
    pub captured: bool,
    pub hovering: bool,
    pub typing: Option<u64>,
}

impl Chrome {
    /// Tells the system only of changes, since each is a round trip to it.
    pub fn change_to(&mut self, new: Self, window: &Window) {
        if new.title != self.title {
            // X11 cannot take a zero byte in a title, and a game's name may come from a stranger.
            window.set_title(&new.title.replace(char::is_control, " "));
        }
        if new.hovering != self.hovering {
            window.set_cursor(if new.hovering { CursorIcon::Pointer } else { CursorIcon::Default });
        }
        if new.typing != self.typing {
            window.set_ime_allowed(new.typing.is_some());
        }
        if new.captured != self.captured {
            window.set_cursor_visible(!new.captured);
            // Each system has only one of the two ways to hold the mouse.
            let grab = |mode| {
                window.set_cursor_grab(if new.captured { mode } else { CursorGrabMode::None })
            };
            if let Err(error) =
                grab(CursorGrabMode::Locked).or_else(|_| grab(CursorGrabMode::Confined))
            {
                tracing::debug!("the mouse cannot be captured: {error}");
            }
        }
        *self = new;
    }
}

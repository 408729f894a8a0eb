//! Where in the window the UI lies.

use kumpu_frame::{SHORT_SIDE, Vec2};

use super::Rect;

/// The pixels at each edge of a window that a cut-out or a bar of the system covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Insets {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
    /// The height of the on-screen keyboard, or 0.
    pub keyboard: u32,
}

/// To a game, the screen is the part of the window that nothing covers. That part is kept in the
/// middle, so that the world can fill the window and still be where the game expects it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    /// In UI units.
    pub screen: Vec2,
    /// Pixels in a UI unit.
    pub scale: f32,
    /// The pixel at which the screen starts.
    pub(super) origin: Vec2,
    /// These are in pixels too.
    pub(super) window: Vec2,
    margin: Vec2,
    keyboard: f32,
}

impl Area {
    pub(super) fn new(pixels: [u32; 2], insets: Insets) -> Self {
        let window = Vec2::from(pixels.map(|length| length.max(1) as f32));
        let margin = [insets.left.max(insets.right), insets.top.max(insets.bottom)];
        let margin = Vec2::from(margin.map(|length| length as f32)).min((window / 4.0).floor());
        let free = window - 2.0 * margin;
        let (scale, keyboard) = (free.min_element() / SHORT_SIDE, insets.keyboard as f32);
        Self { screen: free / scale, scale, origin: margin, window, margin, keyboard }
    }

    pub fn to_units(&self, pixel: Vec2) -> Vec2 {
        (pixel - self.origin) / self.scale
    }

    pub fn to_pixels(&self, point: Vec2) -> Vec2 {
        point * self.scale + self.origin
    }

    /// How many times as high as the screen the window is.
    pub fn overscan(&self) -> f32 {
        self.window.y / (self.screen.y * self.scale)
    }

    /// The whole window, in UI units.
    pub(super) fn window(&self) -> Rect {
        Rect { min: self.to_units(Vec2::ZERO), max: self.to_units(self.window) }
    }

    /// A background that covers the screen goes on to the edges of the window.
    pub(super) fn bleed(&self, rect: Rect) -> Rect {
        let covers = rect.min.cmplt(Vec2::ONE).all() && rect.max.cmpgt(self.screen - 1.0).all();
        if covers { self.window() } else { rect }
    }

    /// Slides the screen up as far as it takes to keep `entry` above the keyboard.
    pub(super) fn reveal(&mut self, entry: Option<Rect>) {
        let bottom = |entry: Rect| self.margin.y + entry.inset(-12.0).max.y * self.scale;
        let hidden = entry.map_or(0.0, |entry| bottom(entry) - (self.window.y - self.keyboard));
        self.origin.y = self.margin.y - hidden.round().min(self.keyboard).max(0.0);
    }
}

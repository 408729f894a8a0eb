//! The looks that widgets have unless they say otherwise.

use std::sync::Arc;

use kumpu_frame::{Align, Color, Text};
use kumpu_pack::Version;

use crate::read::{FONTS, Field, Read};

pub const TEXT_SIZES: std::ops::RangeInclusive<f32> = 1.0..=600.0;
pub const LENGTHS: std::ops::RangeInclusive<f32> = 0.0..=10_000.0;

const KEYS: [&str; 9] =
    ["color", "size", "font", "shadow", "accent", "on_accent", "track", "radius", "gap"];

#[derive(Clone)]
pub struct Theme {
    pub color: Color,
    pub size: f32,
    pub font: Option<Arc<str>>,
    pub shadow: bool,
    pub accent: Color,
    pub on_accent: Color,
    pub track: Color,
    pub radius: f32,
    pub gap: f32,
}

impl Default for Theme {
    fn default() -> Self {
        Self {
            color: Color([255; 4]),
            size: 28.0,
            font: None,
            shadow: true,
            accent: Color([255, 184, 48, 255]),
            on_accent: Color([74, 42, 10, 255]),
            track: Color([20, 34, 66, 150]),
            radius: 20.0,
            gap: 12.0,
        }
    }
}

impl Theme {
    /// This theme with what a script's table changes.
    pub fn with(&self, changes: Field, files: &Version) -> Read<Self> {
        let mut theme = self.clone();
        changes.properties("a theme", |field| {
            match field.key {
                "color" => theme.color = field.color()?,
                "size" => theme.size = field.within(TEXT_SIZES)?,
                "font" => theme.font = Some(field.file(files, FONTS)?),
                "shadow" => theme.shadow = field.get::<bool>()?,
                "accent" => theme.accent = field.color()?,
                "on_accent" => theme.on_accent = field.color()?,
                "track" => theme.track = field.color()?,
                "radius" => theme.radius = field.within(LENGTHS)?,
                "gap" => theme.gap = field.within(LENGTHS)?,
                _ => return field.unknown(KEYS),
            }
            Ok(())
        })?;
        Ok(theme)
    }

    pub fn text(&self, text: String, align: Align) -> Text {
        let Self { size, color, shadow, .. } = *self;
        Text { text, size, color, font: self.font.clone(), align, shadow, one_line: false }
    }
}

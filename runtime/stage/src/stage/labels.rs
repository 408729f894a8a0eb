//! Text that floats in the world, drawn as widgets so that it stays sharp and upright.

use std::sync::Arc;

use kumpu_frame::{Align, Kind, Text, Vec3, Widget};

use super::camera::Camera;
use crate::ui::{GAME_ROOT, Theme, centre_on, id_within};

const MAX_LABELS: usize = 200;
/// A label is this much of the theme's text size.
const SIZE: f32 = 0.75;

struct Label {
    key: u64,
    text: Arc<str>,
    position: Vec3,
    /// How far what it names reaches from `position`.
    reach: Vec3,
}

#[derive(Default)]
pub struct Labels(Vec<Label>);

impl Labels {
    pub fn add(&mut self, key: u64, text: Option<&Arc<str>>, position: Vec3, reach: Vec3) {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            self.0.push(Label { key, text: text.clone(), position, reach });
        }
    }

    /// The nearest that are on the screen, from far to near.
    pub fn widgets(self, camera: &Camera, theme: &Theme) -> Vec<Widget> {
        // Up the screen, and not up the world, so that it works from above too.
        let up = camera.rotation() * Vec3::Y;
        let size = theme.size * SIZE;
        let place = |label: Label| {
            let mut offset = camera.offset_of(label.position + up * (up * label.reach).length())?;
            offset.y -= size * 0.75;
            let distance = label.position.distance_squared(camera.position);
            offset.abs().cmplt(camera.screen * 0.6).all().then_some((distance, offset, label))
        };
        let mut seen: Vec<_> = self.0.into_iter().filter_map(place).collect();
        seen.sort_by(|a, b| a.0.total_cmp(&b.0));
        seen.truncate(MAX_LABELS);
        let widget = |(_, offset, label): (f32, _, Label)| {
            let text = Text { size, ..theme.text(label.text.to_string(), Align::Center) };
            let id = id_within(GAME_ROOT, ("label", label.key));
            let mut widget = Widget { id, kind: Kind::Text(text), ..Widget::default() };
            centre_on(&mut widget.layout, offset);
            widget
        };
        seen.into_iter().rev().map(widget).collect()
    }
}

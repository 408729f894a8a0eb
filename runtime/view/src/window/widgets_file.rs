//! The file in which a window tells what is on its screen.

use std::path::PathBuf;

use serde_json::json;

use crate::{Rect, Ui};

pub struct WidgetsFile {
    path: PathBuf,
    written: String,
}

impl WidgetsFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, written: String::new() }
    }

    pub fn update(&mut self, ui: &Ui) -> Result<(), crate::Error> {
        let widgets = ui.shown().into_iter().map(|shown| {
            let Rect { min, max } = shown.rect;
            let [corner, end] = [min, max].map(|it| ui.area().to_pixels(it).round().as_ivec2());
            let size = end.saturating_sub(corner);
            json!({
                "kind": shown.kind, "name": shown.name.as_deref(), "label": shown.label,
                "enabled": shown.enabled, "focused": shown.focused,
                "x": corner.x, "y": corner.y, "width": size.x, "height": size.y,
            })
        });
        let text = json!({ "version": 1, "widgets": widgets.collect::<Vec<_>>() }).to_string();
        if text != self.written {
            kumpu_pack::write_atomically(&self.path, text.as_bytes())
                .map_err(|cause| crate::Error::WidgetsFile(self.path.clone(), cause.to_string()))?;
            self.written = text;
        }
        Ok(())
    }
}

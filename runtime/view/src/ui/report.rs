//! What is on the screen, for programs that click on it.

use std::sync::Arc;

use kumpu_frame::{Kind, WidgetId};

use super::{Rect, Ui};

/// A widget that can be seen and is not under a modal layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub id: WidgetId,
    pub name: Option<Arc<str>>,
    /// Such as `button` or `text`.
    pub kind: &'static str,
    /// Its text or the path of its image. A button has those of all that is on it, a line each.
    pub label: String,
    /// In UI units.
    pub rect: Rect,
    pub enabled: bool,
    pub focused: bool,
}

fn describe(kind: &Kind) -> (&'static str, &str) {
    match kind {
        Kind::Text(text) => ("text", &text.text),
        Kind::Entry { text, .. } => ("entry", &text.text),
        Kind::Image { path, .. } => ("image", path),
        Kind::Stack => ("stack", ""),
        Kind::Row => ("row", ""),
        Kind::Column => ("column", ""),
        Kind::Grid { .. } => ("grid", ""),
        Kind::List => ("list", ""),
        Kind::Button => ("button", ""),
        Kind::Bar { .. } => ("bar", ""),
        Kind::Slider { .. } => ("slider", ""),
        Kind::Toggle { .. } => ("toggle", ""),
        Kind::Stick { .. } => ("stick", ""),
        Kind::Graph { .. } => ("graph", ""),
    }
}

impl Ui {
    pub fn shown(&self) -> Vec<Shown> {
        let nodes = &self.tree.nodes;
        let on_screen = |index: usize| nodes[index].seen().overlap(self.area.window());
        let seen = self.tree.reachable().filter(|&index| !on_screen(index).is_empty());
        seen.map(|index| {
            let node = &nodes[index];
            let end = if node.widget.kind == Kind::Button { node.end } else { index + 1 };
            let labels = nodes[index..end].iter().map(|node| describe(&node.widget.kind).1);
            Shown {
                id: node.widget.id,
                name: node.widget.name.clone(),
                kind: describe(&node.widget.kind).0,
                label: labels.filter(|label| !label.is_empty()).collect::<Vec<_>>().join("\n"),
                rect: node.rect,
                enabled: !node.disabled,
                focused: self.focus == Some(node.widget.id),
            }
        })
        .collect()
    }
}

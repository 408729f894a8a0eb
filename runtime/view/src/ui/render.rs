//! From the tree to triangles: shapes its text, reads its pictures, and paints it.

use fyrox::gui::draw::DrawingContext;
use kumpu_frame::{Kind, Vec2};

use super::canvas::{Canvas, MOST_COATS};
use super::paint::{self, Mood};
use super::patience::Patience;
use super::text::fonts::FontId;
use super::tree::{Content, Node};
use super::{Ui, pointer};
use crate::problems::VIEW;

impl Ui {
    pub fn paint(&mut self, target: &mut DrawingContext) {
        let entry = self.draft.as_ref().and_then(|draft| self.tree.live(draft.id));
        self.area.reveal(entry.map(|index| self.tree.nodes[index].rect));
        let mood = |node: &Node| {
            let id = node.widget.id;
            let grip = self.grips.iter().find(|grip| grip.control == Some(id));
            Mood {
                hovered: self.hovered == Some(id),
                pressed: grip.is_some_and(|grip| pointer::is_on(node.rect, grip.position))
                    || self.key_grip.as_ref().is_some_and(|(_, held)| *held == id),
                focused: self.focus == Some(id),
                stick: grip
                    .map_or(Vec2::ZERO, |grip| pointer::stick_value(node.rect, grip.position)),
                caret: self.draft.as_ref().filter(|draft| draft.id == id).map(|draft| draft.caret),
            }
        };
        target.clear();
        self.needs_paint = false;
        let (fonts, tree) = (&self.typesetter.fonts, &self.tree);
        for (of_game, range) in [(true, 0..tree.shell), (false, tree.shell..tree.nodes.len())] {
            let supplies = &mut self.supplies[usize::from(of_game)];
            let mut canvas = Canvas::new(
                &mut target.render_data,
                supplies,
                fonts,
                self.area,
                Patience::new(of_game),
            );
            if let Some(backdrop) = self.backdrop.as_ref().filter(|_| of_game) {
                canvas.backdrop(backdrop.clone());
            }
            paint::paint(&mut canvas, tree, range.clone(), &self.scrolls, mood);
            self.needs_paint |= canvas.patience.ran_out;
            if let Some(message) = excess(&canvas).filter(|_| of_game && !range.is_empty()) {
                self.problems.report(&self.files[0], VIEW, message);
            }
            canvas.finish();
        }
        self.events.extend(self.problems.take());
    }

    pub(super) fn load_content(&mut self) {
        let mut patience = Patience::new(true);
        self.is_unfinished = false;
        for (index, node) in self.tree.nodes.iter_mut().enumerate() {
            let (files, of_game) = (&self.files[node.layer], index < self.tree.shell);
            let mut may_start = || !of_game || patience.lasts();
            let (text, string) = match &node.widget.kind {
                Kind::Entry { text, hint, .. } if text.text.is_empty() => (text, hint),
                Kind::Text(text) | Kind::Entry { text, .. } => (text, &text.text),
                Kind::Image { path, .. } if may_start() => {
                    let picture = self.supplies[usize::from(of_game)].pictures.load(files, path);
                    let picture = self.problems.check(files, path, picture);
                    node.content = picture.map_or(Content::None, Content::Picture);
                    continue;
                }
                _ => continue,
            };
            let font = text.font.as_ref().and_then(|path| {
                let font =
                    if may_start() { self.typesetter.fonts.load(files, path) } else { Ok(None) };
                self.is_unfinished |= matches!(font, Ok(None));
                self.problems.check(files, path, font)?
            });
            let font = font.unwrap_or(FontId::BuiltIn);
            let shaped = self.typesetter.shape(font, string, text.one_line, may_start);
            node.content = shaped.map_or(Content::None, Content::Text);
        }
        self.is_unfinished |= patience.ran_out;
        self.typesetter.shaped.sweep();
        self.supplies.iter_mut().for_each(|it| it.pictures.forget_unused_files());
        self.events.extend(self.problems.take());
    }
}

fn excess(canvas: &Canvas) -> Option<String> {
    if canvas.is_soaked() {
        Some(format!(
            "the widgets paint the screen over {MOST_COATS} times, so the rest are left out. \
             Show fewer large ones."
        ))
    } else {
        let message = "the screen has too many large letters or pictures, so some are left out. \
                       Use fewer sizes.";
        canvas.is_full().then(|| message.into())
    }
}

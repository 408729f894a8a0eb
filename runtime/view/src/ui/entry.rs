//! Typing into a text entry.

use kumpu_frame::{Action, Kind, Vec2, WidgetId};
use unicode_segmentation::UnicodeSegmentation;

use super::tree::{Content, Tree};
use super::{Ui, paint};

/// The text of the entry that is being typed in. It is ahead of the frames, which may be slow.
pub struct Draft {
    pub id: WidgetId,
    text: String,
    pub caret: usize,
    /// The entry's text in the latest frame.
    given: String,
}

impl Draft {
    /// Shows the draft in a new tree, unless that has new text of its own for the entry.
    pub fn carry_into(mut self, tree: &mut Tree) -> Option<Self> {
        let index = tree.live(self.id)?;
        let Kind::Entry { text, .. } = &mut tree.nodes[index].widget.kind else {
            return None;
        };
        if text.text != self.given && text.text != self.text {
            self.text.clone_from(&text.text);
            self.caret = self.text.len();
        }
        self.given = std::mem::replace(&mut text.text, self.text.clone());
        Some(self)
    }

    fn before_caret(&self) -> usize {
        self.text[..self.caret].grapheme_indices(true).next_back().map_or(0, |(byte, _)| byte)
    }

    fn after_caret(&self) -> usize {
        self.caret + self.text[self.caret..].graphemes(true).next().map_or(0, str::len)
    }
}

impl Ui {
    /// While an entry is being typed in, the system should offer its keyboard. The number is new
    /// with each tap on an entry, because the player may have put the keyboard away.
    pub fn typing(&self) -> Option<u64> {
        self.draft.as_ref().map(|_| self.drafts)
    }

    /// What a key or an input method wrote.
    pub fn type_text(&mut self, typed: &str) {
        let Some(draft) = &self.draft else { return };
        let kind = self.tree.live(draft.id).map(|index| &self.tree.nodes[index].widget.kind);
        let Some(&Kind::Entry { max_chars, .. }) = kind else {
            return;
        };
        let room = (max_chars as usize).saturating_sub(draft.text.chars().count());
        let typed: String =
            typed.chars().filter(|letter| !letter.is_control()).take(room).collect();
        self.replace(draft.caret..draft.caret, &typed);
    }

    pub(super) fn start_typing(&mut self, index: usize, tap: Option<Vec2>) {
        let node = &self.tree.nodes[index];
        let (Kind::Entry { text, .. }, Content::Text(shaped)) = (&node.widget.kind, &node.content)
        else {
            return;
        };
        let start = paint::entry_start(text, shaped, node.inner(), 0);
        let past = |byte, tap: Vec2| start + (shaped.distance_to(byte) + 0.25) * text.size > tap.x;
        let mut places = text.text.grapheme_indices(true).map(|(byte, _)| byte);
        let caret = tap.and_then(|tap| places.find(|&byte| past(byte, tap)));
        self.drafts += 1;
        self.draft = Some(Draft {
            id: node.widget.id,
            caret: caret.unwrap_or(text.text.len()),
            text: text.text.clone(),
            given: text.text.clone(),
        });
    }

    /// Whether an entry takes the key.
    pub(super) fn edit_key(&mut self, key: &str) -> bool {
        let Some(draft) = &mut self.draft else {
            return false;
        };
        let (id, caret) = (draft.id, draft.caret);
        let (before, after) = (draft.before_caret(), draft.after_caret());
        self.needs_paint = true;
        match key {
            "left" => draft.caret = before,
            "right" => draft.caret = after,
            "home" => draft.caret = 0,
            "end" => draft.caret = draft.text.len(),
            "backspace" => self.replace(before..caret, ""),
            "delete" => self.replace(caret..after, ""),
            "enter" | "pad_a" => {
                self.draft = None;
                self.act(id, Action::Press);
            }
            "escape" | "pad_b" => self.draft = None,
            "tab" | "up" | "down" | "pad_up" | "pad_down" => {
                self.focus = Some(id);
                return false;
            }
            // Letters come as text. Function keys, the mouse and a pad go on working.
            _ => {
                let is_function = key.strip_prefix('f').is_some_and(|n| n.parse::<u8>().is_ok());
                return !(is_function || key.starts_with("pad_") || key.starts_with("mouse_"));
            }
        }
        true
    }

    fn replace(&mut self, range: std::ops::Range<usize>, with: &str) {
        if let Some(draft) = &mut self.draft
            && !(range.is_empty() && with.is_empty())
        {
            draft.caret = range.start + with.len();
            draft.text.replace_range(range, with);
            let action = Action::Edit(draft.text.clone());
            let id = draft.id;
            self.act(id, action);
        }
    }
}

//! Keys and gamepads: moving the focus and working the control that has it.
//!
//! In a modal layer the first arrow takes the focus. A game needs its arrows for play, so there
//! the player steps into the UI with a button of its own, and out again.

use std::sync::Arc;

use kumpu_frame::{Action, Event, Kind, Vec2};

use super::Ui;
use super::tree::Node;

/// How far a stick is pushed to move the focus, and how far back it comes before it can again.
const PUSHED: f32 = 0.6;
const RETURNED: f32 = 0.3;
const SLIDER_STEPS: f32 = 20.0;

fn direction(key: &str) -> Option<Vec2> {
    match key.trim_start_matches("pad_") {
        "left" => Some(Vec2::NEG_X),
        "right" => Some(Vec2::X),
        "up" => Some(Vec2::NEG_Y),
        "down" => Some(Vec2::Y),
        _ => None,
    }
}

fn takes_focus(node: &Node) -> bool {
    let shown = node.opacity > 0.0 && !node.disabled;
    shown && node.is_control() && !matches!(node.widget.kind, Kind::Stick { .. })
}

impl Ui {
    /// A key that is held down repeats. The program behind the window never hears of that.
    pub fn repeat(&mut self, key: &str) {
        if self.taken_keys.contains(key)
            && !self.edit_key(key)
            && let Some(way) = direction(key)
        {
            self.push_focus(way);
        }
    }

    pub(super) fn button(&mut self, name: Arc<str>, down: bool) {
        let taken = if down { self.key_down(&name) } else { self.taken_keys.remove(&name) };
        self.needs_paint |= taken;
        if !taken {
            self.events.push(Event::Button { name, down });
        } else if down {
            self.taken_keys.insert(name);
        } else if let Some((_, id)) = self.key_grip.take_if(|(key, _)| *key == name) {
            self.let_go(id);
            if let Some(index) = self.tree.live(id) {
                self.activate(index, None);
            }
        }
    }

    pub(super) fn stick(&mut self, right: bool, value: Vec2) {
        let steers_focus = !right && (self.focus.is_some() || self.tree.modal.is_some());
        if steers_focus && !self.stick_pushed && value.length() > PUSHED {
            let sideways = value.x.abs() > value.y.abs();
            self.push_focus(
                if sideways { Vec2::X * value.x } else { Vec2::Y * -value.y }.normalize(),
            );
        }
        if !right {
            self.stick_pushed = value.length() > if self.stick_pushed { RETURNED } else { PUSHED };
        }
        let value = if steers_focus { Vec2::ZERO } else { value };
        self.events.push(Event::Stick { right, value });
    }

    /// Whether the UI takes the key.
    fn key_down(&mut self, key: &Arc<str>) -> bool {
        if self.edit_key(key) {
            return true;
        }
        let is_modal = self.tree.modal.is_some();
        let focused = self.focus.and_then(|id| self.tree.live(id));
        match (&**key, focused) {
            ("pad_select" | "f6" | "pad_b" | "escape", Some(_)) if !is_modal => {
                (self.focus, self.draft) = (None, None);
                true
            }
            ("pad_select" | "f6", None) => self.step_focus(true),
            (_, None) if !is_modal => false,
            ("tab", _) => self.step_focus(!self.shift),
            ("pad_a", None) => self.step_focus(true),
            ("enter" | "space" | "pad_a", Some(index)) => {
                let widget = &self.tree.nodes[index].widget;
                if self.key_grip.is_none() {
                    self.key_grip = Some((key.clone(), widget.id));
                    if widget.kind == Kind::Button {
                        self.act(widget.id, Action::Hold(true));
                    }
                }
                true
            }
            _ => direction(key).is_some_and(|way| self.push_focus(way)),
        }
    }

    fn candidates(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.tree.reachable().filter(|&index| takes_focus(&self.tree.nodes[index]))
    }

    /// Moves to the next or the previous control in the tree, and round at its ends.
    pub(super) fn step_focus(&mut self, forward: bool) -> bool {
        let now = self.focus.and_then(|id| self.tree.live(id));
        let next = if forward {
            self.candidates().find(|&index| Some(index) > now).or(self.candidates().next())
        } else {
            self.candidates().rfind(|&index| Some(index) < now).or(self.candidates().next_back())
        };
        next.map(|index| self.focus_on(index)).is_some()
    }

    /// Moves to the nearest control in a direction, or moves the slider that has the focus.
    fn push_focus(&mut self, way: Vec2) -> bool {
        let Some(now) = self.focus.and_then(|id| self.tree.live(id)) else {
            return self.step_focus(true);
        };
        let node = &self.tree.nodes[now];
        if let Kind::Slider { value, min, max, .. } = node.widget.kind
            && way.x != 0.0
        {
            let part = (value - min) / (max - min) + way.x / SLIDER_STEPS;
            self.slide(now, if part > 0.0 { min + (max - min) * part.min(1.0) } else { min });
            return true;
        }
        let distance = |index: usize| {
            let other = self.tree.nodes[index].rect;
            let between = other.center() - node.rect.center();
            let gap = (between.abs() - (other.size() + node.rect.size()) / 2.0).max(Vec2::ZERO);
            let (ahead, aside) = (way.abs(), way.perp().abs());
            let cost = gap.dot(ahead) + 4.0 * gap.dot(aside) + 0.1 * between.abs().dot(aside);
            // Sideways, whatever is in the same row comes first.
            let same_row = between.y.abs() < (other.size().y + node.rect.size().y) / 2.0;
            let cost = if way.x == 0.0 || same_row { cost } else { cost + self.area.screen.x };
            (between.dot(way) > node.rect.size().dot(ahead) / 2.0).then_some((index, cost))
        };
        match self.candidates().filter_map(distance).min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, _)) => self.focus_on(index),
            None if way.y != 0.0 => self.scroll_lists(now, way.y),
            None => {}
        }
        true
    }

    /// Past the last control, arrows scroll: the list around the focus, or else any list.
    fn scroll_lists(&mut self, from: usize, way: f32) {
        let mut lists = self.tree.lineage(from).chain(self.tree.reachable());
        let list = lists.find(|&index| self.tree.nodes[index].overflow > 0.0);
        drop(lists);
        if let Some(list) = list.map(|index| &self.tree.nodes[index]) {
            self.scroll(list.widget.id, way * list.rect.size().y / 2.0);
        }
    }

    fn focus_on(&mut self, index: usize) {
        self.focus = Some(self.tree.nodes[index].widget.id);
        self.draft = None;
        self.needs_paint = true;
        for list in self.tree.lineage(index).collect::<Vec<_>>() {
            let (rect, list) = (self.tree.nodes[index].rect.inset(-8.0), &self.tree.nodes[list]);
            if list.overflow > 0.0 {
                let below = (rect.max.y - list.rect.max.y).max(0.0);
                self.scroll(list.widget.id, below.min(rect.min.y - list.rect.min.y));
            }
        }
    }
}

//! The mouse and fingers. Each holds on to what it came down on, until it lifts.

use kumpu_frame::{Action, Event, Kind, Phase, Vec2, WidgetId};

use super::{Rect, Ui};

/// How far a finger moves on a button in a list before it is scrolling and not pressing.
const DRAG: f32 = 12.0;
/// How far outside a button a finger may slip and still press it.
const SLIP: f32 = 16.0;
/// How far a list scrolls for one click of the wheel.
const WHEEL_STEP: f32 = 60.0;

pub struct Grip {
    pointer: u64,
    pub control: Option<WidgetId>,
    /// The list that it scrolls once it has let go of the control.
    list: Option<WidgetId>,
    start: Vec2,
    pub position: Vec2,
}

/// How far the knob of a stick moves from its middle.
pub fn stick_reach(rect: Rect) -> f32 {
    (rect.size().min_element() * 0.35).max(1.0)
}

pub fn stick_value(rect: Rect, position: Vec2) -> Vec2 {
    ((position - rect.center()) * Vec2::new(1.0, -1.0) / stick_reach(rect)).clamp_length_max(1.0)
}

/// Where the knob of a slider starts, and how far it goes.
pub fn slider_travel(room: Rect) -> (f32, f32) {
    (room.min.x + room.size().y / 2.0, (room.size().x - room.size().y).max(1.0))
}

pub fn is_on(button: Rect, position: Vec2) -> bool {
    button.inset(-SLIP).contains(position)
}

impl Ui {
    pub(super) fn pointer(&mut self, pointer: u64, phase: Phase, position: Vec2) {
        let held = self.grips.iter().position(|grip| grip.pointer == pointer);
        let taken = match held.map(|index| self.grips.swap_remove(index)) {
            Some(grip) => {
                self.follow(grip, phase, position);
                true
            }
            None => phase == Phase::Down && self.grab(pointer, position),
        };
        self.needs_paint |= taken;
        if !taken {
            self.events.push(Event::Pointer { id: pointer, phase, position });
            if pointer == 0 && phase != Phase::Move {
                let down = phase == Phase::Down;
                self.events.push(Event::Button { name: "mouse_left".into(), down });
            }
        }
    }

    pub(super) fn hover(&mut self, position: Vec2) {
        self.mouse = Some(position);
        self.find_hovered();
        self.events.push(Event::Hover(position));
    }

    pub(super) fn find_hovered(&mut self) {
        let control = self.mouse.and_then(|mouse| self.tree.control_at(mouse));
        let node = control.map(|index| &self.tree.nodes[index]).filter(|node| !node.disabled);
        let hovered = node.map(|node| node.widget.id);
        self.needs_paint |= std::mem::replace(&mut self.hovered, hovered) != hovered;
    }

    pub(super) fn wheel(&mut self, clicks: f32) {
        match self.mouse.and_then(|mouse| self.tree.list_at(mouse)) {
            Some(list) => self.scroll(self.tree.nodes[list].widget.id, -clicks * WHEEL_STEP),
            None => self.events.push(Event::Wheel(clicks)),
        }
    }

    /// Lets go of the controls that `lost` names. Their pointers do nothing until they lift.
    pub(super) fn release(&mut self, lost: impl Fn(&Self, WidgetId) -> bool) {
        for index in 0..self.grips.len() {
            if let Some(id) = self.grips[index].control.filter(|&id| lost(self, id)) {
                (self.grips[index].control, self.grips[index].list) = (None, None);
                self.let_go(id);
            }
        }
    }

    fn grab(&mut self, pointer: u64, position: Vec2) -> bool {
        let (under, list) = (self.tree.control_at(position), self.tree.list_at(position));
        self.needs_paint |= self.focus.take().is_some() | self.draft.take().is_some();
        if under.is_none() && list.is_none() {
            return false;
        }
        let id = |index: usize| self.tree.nodes[index].widget.id;
        let mut grip =
            Grip { pointer, control: None, list: list.map(id), start: position, position };
        // A second finger on the same control does nothing.
        let free = |&index: &usize| self.grips.iter().all(|grip| grip.control != Some(id(index)));
        if let Some(index) = under.filter(free).filter(|&index| !self.tree.nodes[index].disabled) {
            grip.control = Some(id(index));
            match self.tree.nodes[index].widget.kind {
                Kind::Button => self.act(id(index), Action::Hold(true)),
                Kind::Slider { .. } | Kind::Stick { .. } => grip.list = None,
                _ => {}
            }
            self.steer(index, position);
        }
        self.grips.push(grip);
        true
    }

    fn follow(&mut self, mut grip: Grip, phase: Phase, position: Vec2) {
        if grip.list.is_some()
            && (position.y - grip.start.y).abs() > DRAG
            && let Some(id) = grip.control.take()
        {
            self.let_go(id);
        }
        let control = grip.control.and_then(|id| self.tree.live(id));
        match (control, grip.list) {
            _ if phase == Phase::Cancel => {}
            (Some(index), _) => self.steer(index, position),
            (None, Some(list)) => self.scroll(list, grip.position.y - position.y),
            (None, None) => {}
        }
        grip.position = position;
        if matches!(phase, Phase::Down | Phase::Move) {
            self.grips.push(grip);
        } else if let Some((id, index)) = grip.control.zip(control) {
            self.let_go(id);
            if phase == Phase::Up && is_on(self.tree.nodes[index].rect, position) {
                self.activate(index, Some(position));
            }
        }
    }

    /// Moves a slider or a stick to where a pointer is.
    fn steer(&mut self, index: usize, position: Vec2) {
        let node = &self.tree.nodes[index];
        match node.widget.kind {
            Kind::Slider { min, max, .. } => {
                let (start, length) = slider_travel(node.inner());
                let part = ((position.x - start) / length).clamp(0.0, 1.0);
                self.slide(index, min + (max - min) * part);
            }
            Kind::Stick { .. } => {
                self.act(node.widget.id, Action::Stick(stick_value(node.rect, position)));
            }
            _ => {}
        }
    }
}

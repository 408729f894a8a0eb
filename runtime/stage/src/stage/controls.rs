//! From a window's events to what `controls` tells a view.

use std::collections::VecDeque;
use std::sync::Arc;

use kumpu_frame::{Event, Phase, SHORT_SIDE, Vec2};

/// A swipe this long or longer has length 1.
const FULL_SWIPE: f32 = SHORT_SIDE / 3.0;
/// A finger that stays this near to where it went down is tapping.
const TAP_REACH: f32 = 14.0;
const MAX_WAITING_GESTURES: usize = 8;
const RADIANS_PER_COUNT: f32 = 0.0025;
const RADIANS_PER_UNIT: f32 = 0.005;
const RADIANS_PER_SECOND: f32 = 3.0;

const DIRECTIONS: [(Vec2, [&str; 3]); 4] = [
    (Vec2::Y, ["w", "up", "pad_up"]),
    (Vec2::NEG_Y, ["s", "down", "pad_down"]),
    (Vec2::NEG_X, ["a", "left", "pad_left"]),
    (Vec2::X, ["d", "right", "pad_right"]),
];

#[derive(Clone, Copy, Default)]
pub enum Device {
    #[default]
    Mouse,
    Touch,
    Pad,
}

pub struct Touch {
    pub id: u64,
    pub start: Vec2,
    pub position: Vec2,
}

impl Touch {
    /// On the screen, and at most 1 long.
    pub fn stroke(&self) -> Option<Vec2> {
        let moved = self.position - self.start;
        (moved.length() > TAP_REACH).then(|| (moved / FULL_SWIPE).clamp_length_max(1.0))
    }
}

#[derive(Default)]
pub struct Controls {
    down: Vec<Arc<str>>,
    pressed: Vec<Arc<str>>,
    released: Vec<Arc<str>>,
    /// The left and the right one of a pad.
    sticks: [Vec2; 2],
    on_screen_stick: Vec2,
    /// The first of each is this frame's. A slow frame may bring several, and none may be lost.
    swipes: VecDeque<Vec2>,
    taps: VecDeque<Vec2>,
    pub touches: Vec<Touch>,
    pub pointer: Vec2,
    pub look: Vec2,
    pub wheel: f32,
    pub device: Device,
}

impl Controls {
    /// Starts a frame.
    pub fn take(&mut self, events: &[Event], on_screen_stick: Vec2, captured: bool, dt: f32) {
        self.pressed.clear();
        self.released.clear();
        self.swipes.pop_front();
        self.taps.pop_front();
        (self.look, self.wheel, self.on_screen_stick) = (Vec2::ZERO, 0.0, on_screen_stick);
        for event in events {
            match event {
                Event::Pointer { id: 0, .. } if captured => {}
                Event::Pointer { id, phase, position } => self.touch(*id, *phase, *position),
                Event::Hover(position) => self.pointer = *position,
                Event::MouseMotion(by) if captured => self.look += upward(*by) * RADIANS_PER_COUNT,
                Event::Wheel(notches) => self.wheel += notches,
                Event::Button { name, down } => self.button(name, *down),
                Event::Stick { right, value } => {
                    self.sticks[usize::from(*right)] = *value;
                    self.device = Device::Pad;
                }
                Event::Blur => {
                    self.released.append(&mut self.down);
                    self.touches.clear();
                    self.sticks = Default::default();
                }
                _ => {}
            }
        }
        self.look += self.sticks[1] * RADIANS_PER_SECOND * dt;
    }

    /// As if the player were doing nothing.
    pub fn release(&mut self) {
        *self = Self { pointer: self.pointer, device: self.device, ..Self::default() };
    }

    pub fn held(&self, name: &str) -> bool {
        has(&self.down, name) || self.pressed(name)
    }

    pub fn pressed(&self, name: &str) -> bool {
        has(&self.pressed, name)
    }

    pub fn released(&self, name: &str) -> bool {
        has(&self.released, name)
    }

    /// Keys and sticks together, with y away from the player.
    pub fn tilt(&self) -> Vec2 {
        let held = DIRECTIONS.iter().filter(|(_, keys)| keys.iter().any(|key| self.held(key)));
        let keys: Vec2 = held.map(|(direction, _)| direction).sum();
        (keys + self.sticks[0] + self.on_screen_stick).clamp_length_max(1.0)
    }

    pub fn swipe(&self) -> Option<Vec2> {
        self.swipes.front().copied()
    }

    pub fn tap(&self) -> Option<Vec2> {
        self.taps.front().copied()
    }

    fn button(&mut self, name: &Arc<str>, down: bool) {
        self.device = if name.starts_with("pad_") { Device::Pad } else { Device::Mouse };
        match (down, has(&self.down, name)) {
            (true, false) => {
                self.down.push(name.clone());
                self.pressed.push(name.clone());
            }
            (false, true) => {
                self.down.retain(|held| held != name);
                self.released.push(name.clone());
            }
            _ => {}
        }
    }

    fn touch(&mut self, id: u64, phase: Phase, position: Vec2) {
        self.pointer = position;
        self.device = if id == 0 { Device::Mouse } else { Device::Touch };
        if phase == Phase::Down {
            self.touches.retain(|touch| touch.id != id);
            self.touches.push(Touch { id, start: position, position });
        }
        let Some(index) = self.touches.iter().position(|touch| touch.id == id) else { return };
        let before = std::mem::replace(&mut self.touches[index].position, position);
        if index == 0 {
            self.look += upward(position - before) * RADIANS_PER_UNIT;
        }
        match phase {
            Phase::Down | Phase::Move => {}
            Phase::Cancel => _ = self.touches.remove(index),
            Phase::Up => {
                let (gestures, gesture) = match self.touches.remove(index).stroke() {
                    Some(stroke) => (&mut self.swipes, stroke),
                    None => (&mut self.taps, position),
                };
                if gestures.len() < MAX_WAITING_GESTURES {
                    gestures.push_back(gesture);
                }
            }
        }
    }
}

fn has(names: &[Arc<str>], name: &str) -> bool {
    names.iter().any(|other| **other == *name)
}

fn upward(on_screen: Vec2) -> Vec2 {
    Vec2::new(on_screen.x, -on_screen.y)
}

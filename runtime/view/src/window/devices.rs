//! The keyboard, the mouse and the touch screen, from winit's events to the UI's.

use fyrox::dpi::PhysicalPosition;
use fyrox::event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use fyrox::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};
use kumpu_frame::{BUTTONS, Event, Phase, Vec2};

use crate::Ui;

/// How many UI units of scrolling on a touchpad make one click of a wheel.
const UNITS_IN_A_CLICK: f32 = 60.0;

#[derive(Default)]
pub struct Devices {
    /// In UI units.
    mouse: Vec2,
    mouse_is_down: bool,
    /// A captured mouse has no place, so it cannot point at anything.
    pub captured: bool,
}

impl Devices {
    pub fn handle(&mut self, event: WindowEvent, ui: &mut Ui) {
        let area = ui.area();
        let units = |at: PhysicalPosition<f64>| area.to_units(Vec2::new(at.x as f32, at.y as f32));
        match event {
            WindowEvent::CursorMoved { position, .. } if !self.captured => {
                self.mouse = units(position);
                ui.handle(Event::Hover(self.mouse));
                if self.mouse_is_down {
                    self.point(Phase::Move, ui);
                }
            }
            WindowEvent::CursorLeft { .. } => ui.lose_mouse(),
            WindowEvent::MouseInput { state, button, .. } => {
                self.click(button, state.is_pressed(), ui)
            }
            WindowEvent::MouseWheel { delta, .. } => ui.handle(Event::Wheel(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => {
                    pixels.y as f32 / area.scale / UNITS_IN_A_CLICK
                }
            })),
            WindowEvent::Touch(touch) => {
                let phase = match touch.phase {
                    TouchPhase::Started => Phase::Down,
                    TouchPhase::Moved => Phase::Move,
                    TouchPhase::Ended => Phase::Up,
                    TouchPhase::Cancelled => Phase::Cancel,
                };
                let id = touch.id.saturating_add(1);
                ui.handle(Event::Pointer { id, phase, position: units(touch.location) });
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => key(event, ui),
            WindowEvent::Ime(Ime::Commit(text)) => ui.type_text(&text),
            WindowEvent::Focused(false) => {
                if self.mouse_is_down {
                    self.point(Phase::Cancel, ui);
                }
                ui.handle(Event::Blur);
            }
            _ => {}
        }
    }

    fn click(&mut self, button: MouseButton, down: bool, ui: &mut Ui) {
        let name = match button {
            MouseButton::Left if down && !self.captured => return self.point(Phase::Down, ui),
            MouseButton::Left if self.mouse_is_down => return self.point(Phase::Up, ui),
            MouseButton::Left => "mouse_left",
            MouseButton::Right => "mouse_right",
            MouseButton::Middle => "mouse_middle",
            _ => return,
        };
        ui.handle(Event::Button { name: name.into(), down });
    }

    fn point(&mut self, phase: Phase, ui: &mut Ui) {
        self.mouse_is_down = matches!(phase, Phase::Down | Phase::Move);
        ui.handle(Event::Pointer { id: 0, phase, position: self.mouse });
    }
}

fn key(event: KeyEvent, ui: &mut Ui) {
    // The text comes first, or the space that opens an entry would be typed into it.
    if let Some(text) = event.text.as_ref().filter(|_| event.state.is_pressed()) {
        ui.type_text(text);
    }
    let name = match (event.physical_key, event.logical_key) {
        // A phone's Back.
        (_, Key::Named(NamedKey::BrowserBack)) => Some("escape"),
        (PhysicalKey::Code(code), _) => key_name(code),
        _ => None,
    };
    match name {
        Some(name) if event.repeat => ui.repeat(name),
        Some(name) => {
            ui.handle(Event::Button { name: name.into(), down: event.state.is_pressed() })
        }
        None => {}
    }
}

/// Our names are winit's, less the words that say which of several such keys it is.
fn key_name(code: KeyCode) -> Option<&'static str> {
    let name = match code {
        KeyCode::ShiftLeft | KeyCode::ShiftRight => "shift".into(),
        KeyCode::ControlLeft | KeyCode::ControlRight => "ctrl".into(),
        KeyCode::AltLeft | KeyCode::AltRight => "alt".into(),
        _ => format!("{code:?}").to_lowercase().replace("page", "page_"),
    };
    let short = ["key", "digit", "arrow", "numpad"].iter().find_map(|kind| name.strip_prefix(kind));
    BUTTONS.iter().copied().find(|&known| known == short.unwrap_or(&name))
}

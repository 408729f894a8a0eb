//! Gamepads, read on a thread of their own so that they wake a window at rest. All act as one.

use fyrox::event_loop::EventLoopProxy;
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};
use kumpu_frame::{Event, Vec2};

use super::Signal;

const NAMES: [(Button, &str); 16] = [
    (Button::South, "pad_a"),
    (Button::East, "pad_b"),
    (Button::West, "pad_x"),
    (Button::North, "pad_y"),
    (Button::LeftTrigger, "pad_l1"),
    (Button::LeftTrigger2, "pad_l2"),
    (Button::LeftThumb, "pad_l3"),
    (Button::RightTrigger, "pad_r1"),
    (Button::RightTrigger2, "pad_r2"),
    (Button::RightThumb, "pad_r3"),
    (Button::Start, "pad_start"),
    (Button::Select, "pad_select"),
    (Button::DPadUp, "pad_up"),
    (Button::DPadDown, "pad_down"),
    (Button::DPadLeft, "pad_left"),
    (Button::DPadRight, "pad_right"),
];

pub fn listen(window: EventLoopProxy<Signal>) {
    std::thread::spawn(move || {
        // Rumble has a thread that wakes twenty times a second.
        let mut pads = match GilrsBuilder::new().with_force_feedback(false).build() {
            Ok(pads) => pads,
            Err(error) => return tracing::debug!("no gamepads: {error}"),
        };
        loop {
            let event = pads.next_event_blocking(None).and_then(|event| translate(&pads, event));
            if event.is_some_and(|event| window.send_event(Signal::Pad(event)).is_err()) {
                return;
            }
        }
    });
}

fn translate(pads: &Gilrs, event: gilrs::Event) -> Option<Event> {
    let button = |button, down| {
        let (_, name) = NAMES.iter().find(|(known, _)| *known == button)?;
        Some(Event::Button { name: (*name).into(), down })
    };
    let stick = |right, axes: [Axis; 2]| {
        let value = Vec2::from(axes.map(|axis| pads.gamepad(event.id).value(axis)));
        Some(Event::Stick { right, value: value.clamp_length_max(1.0) })
    };
    match event.event {
        EventType::ButtonPressed(which, _) => button(which, true),
        EventType::ButtonReleased(which, _) => button(which, false),
        EventType::AxisChanged(Axis::LeftStickX | Axis::LeftStickY, ..) => {
            stick(false, [Axis::LeftStickX, Axis::LeftStickY])
        }
        EventType::AxisChanged(Axis::RightStickX | Axis::RightStickY, ..) => {
            stick(true, [Axis::RightStickX, Axis::RightStickY])
        }
        // What it held when its cable came out must not stay held.
        EventType::Disconnected => Some(Event::Blur),
        _ => None,
    }
}

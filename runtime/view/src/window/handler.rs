//! What winit calls.

use std::time::{Duration, Instant};

use fyrox::application::ApplicationHandler;
use fyrox::engine::GraphicsContext;
use fyrox::event::{DeviceEvent, DeviceId, WindowEvent};
use fyrox::event_loop::{ActiveEventLoop, ControlFlow};
use fyrox::window::WindowId;
use kumpu_frame::{Event, Vec2};

use super::{Signal, Window, graphics};
use crate::Error;

impl ApplicationHandler<Signal> for Window<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if matches!(self.scenery.engine.graphics_context, GraphicsContext::Uninitialized(_)) {
            let outcome = self.open(event_loop);
            self.end_on_error(event_loop, outcome);
        }
    }

    /// A phone takes the surface away from an app in the background.
    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.devices.handle(WindowEvent::Focused(false), &mut self.ui);
        self.is_hidden = true;
        let outcome = graphics::close(&mut self.scenery.engine, event_loop);
        self.end_on_error(event_loop, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        graphics::end(&mut self.scenery.engine);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        // The window from before a suspension may still have events on their way.
        let context = &self.scenery.engine.graphics_context;
        if matches!(context, GraphicsContext::Initialized(graphics) if graphics.window.id() != id) {
            return;
        }
        let outcome = self.handle(event);
        self.end_on_error(event_loop, outcome);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && self.has_focus
        {
            self.ui.handle(Event::MouseMotion(Vec2::new(x as f32, y as f32)));
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, signal: Signal) {
        let mut outcome = Ok(());
        match signal {
            Signal::Insets(insets) if insets != self.insets => {
                self.insets = insets;
                outcome = self.fit();
            }
            // Every window on the machine hears a gamepad, and only the one in front is meant.
            Signal::Pad(event) if self.has_focus => self.ui.handle(event),
            Signal::Insets(_) | Signal::Pad(_) => {}
            Signal::Wake => self.rest = Duration::ZERO,
            Signal::Window(event) => outcome = self.handle(event),
            Signal::Suspend => self.suspended(event_loop),
            Signal::Resume => self.resumed(event_loop),
        }
        self.end_on_error(event_loop, outcome);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !event_loop.exiting() && Instant::now() >= self.next_frame() && !self.step() {
            event_loop.exit();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame()));
    }
}

impl Window<'_> {
    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Error>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

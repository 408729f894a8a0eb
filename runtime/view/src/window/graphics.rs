//! Making and dropping the system's window, the renderer and the sound device.

use std::time::Duration;

use fyrox::dpi::{LogicalSize, PhysicalSize};
use fyrox::engine::{Engine, GraphicsContext, GraphicsContextParams, InitializedGraphicsContext};
use fyrox::event_loop::ActiveEventLoop;
use fyrox::window::{Icon, WindowAttributes};

use super::quality::Driver;
use super::{Quality, SLOW_PACE, WindowOptions};
use crate::{Error, picture};

const ICON_SIZE: u32 = 128;

pub fn parameters(options: &WindowOptions) -> GraphicsContextParams {
    let icon = options.icon.as_deref().and_then(|png| {
        let icon =
            picture::read_plain(png).inspect_err(|cause| tracing::warn!("the icon: {cause}"));
        Icon::from_rgba(picture::resized(&icon.ok()?.into(), [ICON_SIZE; 2]), ICON_SIZE, ICON_SIZE)
            .ok()
    });
    let attributes = WindowAttributes::default().with_title("Kumpu").with_window_icon(icon);
    let window_attributes = match options.size {
        Some([width, height]) => attributes.with_inner_size(PhysicalSize::new(width, height)),
        None => attributes.with_inner_size(LogicalSize::new(1024, 640)),
    };
    GraphicsContextParams { window_attributes, vsync: true, ..Default::default() }
}

/// Returns the quality, and the least time between frames.
pub fn open(
    engine: &mut Engine,
    event_loop: &ActiveEventLoop,
    quality: Option<Quality>,
) -> Result<(Quality, Duration), Error> {
    engine.initialize_graphics_context(event_loop).map_err(Error::graphics)?;
    let graphics = engine.graphics_context.as_initialized_mut();
    let driver = Driver::of(&graphics.renderer);
    let quality = quality.unwrap_or(driver.quality());
    tracing::debug!("drawing with {driver:?} at {quality:?} quality");
    graphics.renderer.set_quality_settings(&quality.settings()).map_err(Error::graphics)?;
    let monitor = graphics.window.current_monitor();
    let millihertz = monitor.and_then(|it| it.refresh_rate_millihertz()).unwrap_or(0).max(60_000);
    // A little faster than the screen, so that it is the screen that paces us where it can.
    let pace = if driver.is_software() { SLOW_PACE } else { Duration::from_secs(900) / millihertz };
    Ok((quality, pace))
}

/// Drops all three, so that [`open`] can make them again.
pub fn close(engine: &mut Engine, event_loop: &ActiveEventLoop) -> Result<(), Error> {
    let GraphicsContext::Initialized(graphics) = &mut engine.graphics_context else {
        return Ok(());
    };
    // Fyrox drops the window before the surface that is on it, so it is handed another to drop.
    let attributes = WindowAttributes::default().with_inner_size(graphics.window.inner_size());
    let stand_in = event_loop.create_window(attributes.with_visible(false));
    let window = std::mem::replace(&mut graphics.window, stand_in.map_err(Error::graphics)?);
    engine.destroy_graphics_context().map_err(Error::graphics)?;
    drop(window);
    if let GraphicsContext::Uninitialized(parameters) = &mut engine.graphics_context {
        parameters.window_attributes.visible = true;
    }
    Ok(())
}

/// Drops the renderer and then the window, for good.
pub fn end(engine: &mut Engine) {
    let none = GraphicsContext::Uninitialized(Default::default());
    if let GraphicsContext::Initialized(graphics) =
        std::mem::replace(&mut engine.graphics_context, none)
    {
        let InitializedGraphicsContext { window, renderer, .. } = graphics;
        drop(renderer);
        drop(window);
    }
}

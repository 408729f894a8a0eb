//! The event loop: gathers input, asks the source for a frame when one is due, and draws it.

#[cfg(target_os = "linux")]
mod alsa;
mod chrome;
mod devices;
mod graphics;
mod handler;
mod pads;
mod quality;
mod widgets_file;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fyrox::engine::GraphicsContext;
use fyrox::event::WindowEvent;
use fyrox::event_loop::{ActiveEventLoop, EventLoop};
use fyrox::gui::UserInterface;
use fyrox::resource::texture::TextureResource;

use kumpu_frame::{Event, Source};

use crate::{Error, Insets, Scenery, Ui};
use chrome::Chrome;
use devices::Devices;
pub use quality::{Driver, Quality};
use widgets_file::WidgetsFile;

/// Between frames where the processor draws them, and while nobody sees the window.
const SLOW_PACE: Duration = Duration::from_micros(33_333);
/// Once slow frames in a row have taken this long, the world is not drawn behind the shell's menu.
const LONGEST_CRAWL: Duration = Duration::from_secs(3);
/// From then on it also waits this long after each, so that a key can open the menu before the next.
const BREATHER: Duration = Duration::from_millis(250);
const SLOW_FRAME: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    /// In pixels.
    pub size: Option<[u32; 2]>,
    /// By default high, or low on OpenGL ES and where there is no graphics card.
    pub quality: Option<Quality>,
    /// Where to keep a JSON list of the widgets on the screen, for programs that click on them.
    pub widgets_file: Option<PathBuf>,
    /// A PNG file.
    pub icon: Option<Arc<[u8]>>,
}

/// What can be sent to a window through its event loop.
#[derive(Debug)]
pub enum Signal {
    /// winit does not report these, so the platform does.
    Insets(Insets),
    Pad(Event),
    /// The source has something new to show.
    Wake,
    /// These three act as if winit had sent them, so that a desktop can play the part of a phone.
    Window(WindowEvent),
    Suspend,
    Resume,
}

/// Opens a window and shows the frames of `source` until one says `quit`. Call it on the main thread.
pub fn run(source: impl Source, options: WindowOptions) -> Result<(), Error> {
    let event_loop = EventLoop::with_user_event().build().map_err(|error| {
        // winit puts a line of its own source before the cause.
        let error = error.to_string();
        let cause = error.split_once(": ").map_or(&*error, |(_, cause)| cause);
        Error::NoDisplay(cause.trim_end_matches('.').into())
    })?;
    run_in(event_loop, source, options)
}

/// The same, in an event loop that the platform has made.
pub fn run_in(
    event_loop: EventLoop<Signal>,
    mut source: impl Source,
    options: WindowOptions,
) -> Result<(), Error> {
    #[cfg(target_os = "linux")]
    alsa::silence();
    pads::listen(event_loop.create_proxy());
    let proxy = Mutex::new(event_loop.create_proxy());
    // A window that has closed needs no waking.
    source.wake_with(Box::new(move || _ = proxy.lock().map(|it| it.send_event(Signal::Wake).ok())));
    let mut window = Window::new(&mut source, options)?;
    event_loop.run_app(&mut window).map_err(|error| Error::Lost(error.to_string()))?;
    window.outcome
}

struct Window<'a> {
    source: &'a mut dyn Source,
    scenery: Scenery,
    ui: Ui,
    devices: Devices,
    chrome: Chrome,
    quality: Option<Quality>,
    insets: Insets,
    /// Where the world is drawn when that is smaller than the window.
    small_world: Option<TextureResource>,
    widgets_file: Option<WidgetsFile>,
    has_focus: bool,
    is_hidden: bool,
    /// Whether the source has yet to make a frame for the present size.
    is_resized: bool,
    crawl: Duration,
    breather_ends: Instant,
    last_frame: Instant,
    /// The least time between frames, and the most that the source allows.
    pace: Duration,
    rest: Duration,
    outcome: Result<(), Error>,
}

impl<'a> Window<'a> {
    fn new(source: &'a mut dyn Source, options: WindowOptions) -> Result<Self, Error> {
        let mut scenery = Scenery::new(graphics::parameters(&options))?;
        scenery.engine.user_interfaces.add(UserInterface::new(Default::default()));
        Ok(Self {
            source,
            scenery,
            ui: Ui::new([1, 1]),
            devices: Devices::default(),
            chrome: Chrome::default(),
            quality: options.quality,
            insets: Insets::default(),
            small_world: None,
            widgets_file: options.widgets_file.map(WidgetsFile::new),
            has_focus: true,
            is_hidden: false,
            is_resized: true,
            crawl: Duration::ZERO,
            breather_ends: Instant::now(),
            last_frame: Instant::now(),
            pace: SLOW_PACE,
            rest: Duration::ZERO,
            outcome: Ok(()),
        })
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let (quality, pace) = graphics::open(&mut self.scenery.engine, event_loop, self.quality)?;
        (self.quality, self.pace, self.chrome) = (Some(quality), pace, Chrome::default());
        self.fit()
    }

    /// Follows the size and the insets that the window has now.
    fn fit(&mut self) -> Result<(), Error> {
        let GraphicsContext::Initialized(graphics) = &self.scenery.engine.graphics_context else {
            return Ok(());
        };
        let size = graphics.window.inner_size();
        // A minimised window has no size on Windows.
        self.is_hidden = size.width == 0 || size.height == 0;
        if !self.is_hidden {
            self.scenery.engine.set_frame_size(size.into()).map_err(Error::graphics)?;
            self.ui.resize(size.into(), self.insets);
            self.scenery.overscan = self.ui.area().overscan();
            self.small_world = self.quality.and_then(|quality| quality.small_world(size.into()));
            self.is_resized = true;
        }
        Ok(())
    }

    fn handle(&mut self, event: WindowEvent) -> Result<(), Error> {
        match event {
            WindowEvent::RedrawRequested if self.is_resized => {}
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::Resized(_) => self.fit()?,
            // Android does not tell of a change of size while the app was paused.
            WindowEvent::Focused(true) => {
                self.has_focus = true;
                self.fit()?;
            }
            WindowEvent::Occluded(hidden) => self.is_hidden = hidden,
            WindowEvent::CloseRequested => self.ui.handle(Event::Close),
            event => {
                self.has_focus &= event != WindowEvent::Focused(false);
                self.devices.handle(event, &mut self.ui);
            }
        }
        Ok(())
    }

    fn next_frame(&self) -> Instant {
        let pace = if self.is_hidden { SLOW_PACE } else { self.pace };
        let is_stale = self.ui.needs_paint() && !self.is_hidden;
        let is_stirred = self.last_frame < self.breather_ends
            || is_stale
            || self.ui.is_busy()
            || self.scenery.is_loading();
        self.last_frame + if is_stirred { pace } else { self.rest.clamp(pace, LONGEST_REST) }
    }

    /// Asks the source for a frame. Returns whether to go on.
    fn step(&mut self) -> bool {
        let now = Instant::now();
        let dt = now - std::mem::replace(&mut self.last_frame, now);
        let mut frame = self.source.frame(self.ui.take_input());
        self.is_resized = false;
        self.ui.show(std::mem::take(&mut frame.layers));
        frame.world.take_if(|_| self.crawl > LONGEST_CRAWL && self.ui.is_in_menu());
        let had_world = *self.scenery.scene().enabled;
        self.scenery.show(&frame, dt.as_secs_f32());
        for problem in self.scenery.take_problems() {
            self.ui.handle(problem);
        }

        self.rest = frame.rest;
        self.devices.captured = frame.capture_mouse && self.has_focus;
        if self.devices.captured {
            self.ui.lose_mouse();
        }
        if let GraphicsContext::Initialized(graphics) = &self.scenery.engine.graphics_context {
            let (captured, hovering) = (self.devices.captured, self.ui.is_hovering());
            let chrome =
                Chrome { title: frame.title, captured, hovering, typing: self.ui.typing() };
            self.chrome.change_to(chrome, &graphics.window);
            let is_due = match frame.world {
                Some(_) => now >= self.breather_ends,
                None => had_world || self.ui.needs_paint(),
            };
            if is_due && !self.is_hidden {
                graphics.window.request_redraw();
            }
        }
        !frame.quit
    }

    fn draw(&mut self) -> Result<(), Error> {
        let backdrop = self.small_world.clone().filter(|_| *self.scenery.scene().enabled);
        self.scenery.draw_into(backdrop.clone());
        self.ui.set_backdrop(backdrop);
        let is_new = self.ui.needs_paint();
        if is_new {
            self.ui.paint(&mut self.scenery.engine.user_interfaces.first_mut().drawing_context);
        }
        let (mut drawn, began) = (Ok(()), Instant::now());
        self.scenery.guard(|scenery| drawn = scenery.engine.render());
        if *self.scenery.scene().enabled {
            let took = began.elapsed();
            self.crawl = if took > SLOW_FRAME { self.crawl + took } else { Duration::ZERO };
            if self.crawl > LONGEST_CRAWL {
                self.breather_ends = Instant::now() + BREATHER;
            }
        }
        // A surface that is being resized or lost fails for a frame, and the match must go on.
        if let Err(error) = drawn {
            tracing::debug!("a frame was not drawn: {error}");
        }
        self.widgets_file.as_mut().filter(|_| is_new).map_or(Ok(()), |file| file.update(&self.ui))
    }
}

//! A real window under Xvfb, which a test drives from another thread.

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fyrox::event_loop::{EventLoop, EventLoopProxy};
use fyrox::platform::x11::EventLoopBuilderExtX11;
use image::RgbImage;
use kumpu_frame::*;
use kumpu_view::{Quality, Signal, WindowOptions};

pub const SIZE: [u32; 2] = [400, 240];
/// Set in the process that has the display.
const INSIDE: &str = "KUMPU_TEST_HAS_DISPLAY";

#[derive(Default)]
pub struct Shared {
    pub frame: Frame,
    pub screen: Vec2,
    pub events: Vec<Event>,
    pub frames: u64,
}

#[derive(Clone)]
pub struct Live {
    shared: Arc<Mutex<Shared>>,
    window: EventLoopProxy<Signal>,
}

impl Source for Live {
    fn frame(&mut self, input: Input) -> Frame {
        self.with(|shared| {
            shared.events.extend(input.events);
            (shared.screen, shared.frames) = (input.screen, shared.frames + 1);
            shared.frame.clone()
        })
    }
}

impl Live {
    /// A process has one event loop and one display, so this runs the calling test again in a new
    /// one, with `variables` set.
    pub fn run(
        variables: &[(&str, &str)],
        quality: Option<Quality>,
        test: impl FnOnce(&Self) + Send,
    ) {
        if std::env::var_os(INSIDE).is_none() {
            let mut again = Command::new("xvfb-run");
            // Without GLX the context comes from EGL, as on a phone.
            let server = "-screen 0 400x240x24 -nolisten tcp -noreset -extension GLX";
            again.args(["--auto-servernum", "-s", server]);
            again.arg(std::env::current_exe().unwrap());
            again.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
            again.env(INSIDE, "1").envs(variables.iter().copied());
            let output = again.output().expect("this test needs xvfb-run");
            let said =
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            return assert!(output.status.success() && said.contains("1 passed"), "{said}");
        }
        let event_loop =
            EventLoop::with_user_event().with_x11().with_any_thread(true).build().unwrap();
        let live = Self { shared: Arc::default(), window: event_loop.create_proxy() };
        let options = WindowOptions { size: Some(SIZE), quality, ..WindowOptions::default() };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let outcome = scope.spawn(|| test(&live)).join();
                live.with(|shared| shared.frame.quit = true);
                outcome.unwrap();
            });
            if let Err(error) = kumpu_view::run_in(event_loop, live.clone(), options) {
                eprintln!("{error}");
                std::process::exit(1);
            }
        });
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Shared) -> T) -> T {
        work(&mut self.shared.lock().unwrap())
    }

    pub fn send(&self, signal: Signal) {
        self.window.send_event(signal).unwrap();
    }

    #[track_caller]
    pub fn wait(&self, mut is_so: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(90);
        while !is_so() {
            assert!(Instant::now() < deadline, "it never came about");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits until the present frame has been drawn, and returns the screen.
    pub fn picture(&self) -> RgbImage {
        let first = self.with(|shared| shared.frames);
        self.wait(|| self.with(|shared| shared.frames) > first + 3);
        let png = Command::new("import").args(["-silent", "-window", "root", "png24:-"]).output();
        image::load_from_memory(&png.expect("this test needs ImageMagick").stdout)
            .unwrap()
            .into_rgb8()
    }
}

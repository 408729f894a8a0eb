//! A program on the loopback interface, worked through its frames as a person would.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use kumpu_app::{App, Config, Event, Game, Remote};
use kumpu_frame::{Frame, Input, Source};
use kumpu_stage::{press, texts};

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Player {
    app: App,
    events: Receiver<Event>,
}

/// A device whose game is `folder/game`, and whose data is beside it.
pub fn config(folder: &Path) -> Config {
    Config {
        game: Game { path: Some(folder.join("game")), ..Game::default() },
        data_dir: Some(folder.join("data")),
        bind: Some(Ipv4Addr::LOCALHOST.into()),
        state_every: Some(10),
        ..Config::default()
    }
}

impl Player {
    pub fn start(config: Config) -> Self {
        let (report, events) = mpsc::channel();
        Self { app: App::start(config, move |event| drop(report.send(event))).unwrap(), events }
    }

    pub fn remote(&self) -> Remote {
        self.app.remote()
    }

    pub fn skip_events(&self) {
        self.events.try_iter().for_each(drop);
    }

    pub fn frame(&self, input: Input) -> Frame {
        self.remote().frame(input)
    }

    /// Asks for frames, as a window does, until `look` finds something in one.
    #[track_caller]
    pub fn watch<T>(&self, look: impl Fn(&Frame) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let frame = self.frame(Input::default());
            if let Some(found) = look(&frame) {
                return found;
            }
            assert!(Instant::now() < deadline, "the screen stays at {:?}", texts(&frame));
            std::thread::sleep(Duration::from_millis(15));
        }
    }

    #[track_caller]
    pub fn sees(&self, wanted: &str) {
        self.watch(|frame| shows(frame, wanted).then_some(()));
    }

    #[track_caller]
    pub fn press(&self, button: &str) -> Frame {
        self.frame(self.watch(|frame| press(frame, button).ok()))
    }

    /// Waits for an event that `pick` makes something of, and asks for no frame meanwhile.
    #[track_caller]
    pub fn hears<T>(&self, pick: impl Fn(Event) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let wait = deadline.checked_duration_since(Instant::now()).expect("no such event came");
            if let Some(found) = pick(self.events.recv_timeout(wait).unwrap()) {
                return found;
            }
        }
    }

    pub fn listening(&self) -> (Vec<String>, SocketAddr) {
        self.hears(|event| match event {
            Event::Listening { code, address, .. } => Some((code, address)),
            _ => None,
        })
    }
}

pub fn shows(frame: &Frame, wanted: &str) -> bool {
    texts(frame).iter().any(|text| text.contains(wanted))
}

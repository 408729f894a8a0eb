//! A player's real program, with no window, on a thread of the test.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use kumpu_app::{App, Config, Error, Place, Start};
use kumpu_sync::Ending;
use serde_json::Value;
use tempfile::TempDir;

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// A name and a key.
pub struct Device {
    name: String,
    data: TempDir,
}

/// Dropping it says goodbye.
pub struct Player {
    app: App,
    name: String,
    events: Receiver<Value>,
    _device: Option<Device>,
}

impl Device {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), data: tempfile::tempdir().unwrap() }
    }

    /// Has the same key, as this device would after a crash that the server has not noticed.
    pub fn twin(&self) -> Self {
        let twin = Self::new(&self.name);
        let [from, to] = [self, &twin].map(|device| device.data.path().join("identities"));
        fs::create_dir(&to).unwrap();
        fs::copy(from.join("1.key"), to.join("1.key")).unwrap();
        twin
    }

    /// An empty `room` is quick-join.
    pub fn join(&self, server: SocketAddr, room: &str) -> Player {
        let config = Config {
            start: Start::Join(Place::Room(vec![server], room.into())),
            headless: true,
            download: true,
            name: Some(self.name.clone()),
            bind: Some(Ipv4Addr::LOCALHOST.into()),
            data_dir: Some(self.data.path().into()),
            state_every: Some(6),
            ..Config::default()
        };
        let (app, events) = start(config);
        Player { app, name: self.name.clone(), events, _device: None }
    }
}

pub fn start(config: Config) -> (App, Receiver<Value>) {
    let (report, events) = channel();
    let report = move |event| drop(report.send(serde_json::to_value(event).unwrap()));
    (App::start(config, report).unwrap(), events)
}

/// From a new device.
pub fn join(name: &str, server: SocketAddr, room: &str) -> Player {
    let device = Device::new(name);
    let player = device.join(server, room);
    Player { _device: Some(device), ..player }
}

impl Player {
    /// Waits for a `state` event like this.
    #[track_caller]
    pub fn sees(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        next_where(&self.events, "state", wanted)
    }

    /// Waits until its own entry among the players is like this.
    #[track_caller]
    pub fn is(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let own = |state: &Value| {
            let players = state["players"].as_array().unwrap();
            players.iter().find(|player| player["name"] == self.name && wanted(player)).cloned()
        };
        own(&self.sees(|state| own(state).is_some())).unwrap()
    }

    /// Waits until the match has gone on from where it is now.
    #[track_caller]
    pub fn plays_on(&self) {
        self.events.try_iter().for_each(drop);
        let tick = self.sees(|_| true)["tick"].as_u64().unwrap();
        self.sees(|state| state["tick"].as_u64().unwrap() > tick + 12);
    }

    /// Waits until it is out, and gives what it was told.
    #[track_caller]
    pub fn ending(self) -> String {
        let deadline = Instant::now() + PATIENCE;
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut events = std::iter::from_fn(|| self.events.recv_timeout(left()).ok());
        let told = events.find(|event| event["event"] == "ended" || left().is_zero());
        assert!(!left().is_zero(), "{} is still in the match", self.name);
        match (told, self.app.wait().result) {
            (_, Err(Error::Ended(ending))) => ending.to_string(),
            (Some(told), Ok(())) => told["reason"].as_str().unwrap().to_owned(),
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    pub fn hears(self, ending: Ending) {
        assert_eq!(self.ending(), ending.to_string());
    }
}

#[track_caller]
pub fn next_where(events: &Receiver<Value>, kind: &str, wanted: impl Fn(&Value) -> bool) -> Value {
    let (deadline, mut last) = (Instant::now() + PATIENCE, Value::Null);
    while let Ok(event) = events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        if event["event"] == kind && wanted(&event) {
            return event;
        }
        assert!(Instant::now() < deadline, "no such `{kind}` came. The last event: {event}");
        last = event;
    }
    panic!("it ended with no such `{kind}`. The last event: {last}");
}

/// Polls for what has no event.
#[track_caller]
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match found() {
            Some(it) => return it,
            None => assert!(Instant::now() < deadline, "it never came about"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

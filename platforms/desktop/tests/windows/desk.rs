//! A player's window on a display of its own, worked with the mouse and the keyboard.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::KUMPU;
use crate::display::Display;
use crate::namespace::Namespace;
use crate::process::Process;

/// A phone upright, a desktop, and the phone on its side, which is where a window is left.
const SIZES: [[i64; 2]; 3] = [[390, 844], [1280, 720], [844, 390]];
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Desk {
    pub kumpu: Process,
    display: Display,
    folder: TempDir,
    who: &'static str,
    window: String,
}

impl Desk {
    /// Opens the menu of `game`, or of the built-in game.
    pub fn open(who: &'static str, machine: &Namespace, game: Option<&Path>) -> Self {
        let (display, folder) = (Display::new(), tempfile::tempdir().unwrap());
        let mut command = machine.command(KUMPU);
        command
            .env("DISPLAY", &display.name)
            .env_remove("WAYLAND_DISPLAY")
            .current_dir(folder.path());
        command.arg("play").args(game).args(["--size", "844x390", "--state-every", "6"]);
        command.args(["--data-dir", "data", "--widgets", "widgets.json", "--end-with-stdin"]);
        let kumpu = Process::spawn(&mut command);
        let mut desk = Self { kumpu, display, folder, who, window: String::new() };
        desk.see("Host Game");
        desk.window = desk.display.run("xdotool", &["search", "--onlyvisible", "--name", "."]);
        desk.xdotool(&format!("windowfocus --sync {}", desk.window));
        desk
    }

    /// Waits for a widget that has `label` as its name or as a line of its label.
    #[track_caller]
    pub fn see(&self, label: &str) -> Value {
        self.wait_for(label, |widget| is_called(widget, label))
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        self.wait_until(what, |widgets| widgets.iter().find(|widget| wanted(widget)).cloned())
    }

    #[track_caller]
    pub fn wait_until<T>(&self, what: &str, found: impl Fn(&[Value]) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let widgets = self.widgets();
            if let Some(found) = found(&widgets) {
                return found;
            }
            if Instant::now() > deadline {
                let labels: Vec<_> =
                    widgets.iter().map(label).filter(|it| !it.is_empty()).collect();
                panic!("the {} never saw {what}, only {labels:?}", self.who);
            }
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// Waits for a button or an entry to be enabled, and clicks in its middle.
    #[track_caller]
    pub fn click(&self, label: &str) {
        let widget = self
            .wait_for(label, |it| is_control(it) && it["enabled"] == true && is_called(it, label));
        let [x, y, width, height] = rect(&widget);
        self.xdotool(&format!("mousemove {} {} click 1", x + width / 2, y + height / 2));
    }

    #[track_caller]
    pub fn xdotool(&self, commands: &str) {
        self.display.run("xdotool", &commands.split(' ').collect::<Vec<_>>());
    }

    /// Saves a picture of the screen at each size, and checks that every control is on it.
    #[track_caller]
    pub fn look(&self, screen: &str) {
        std::fs::create_dir_all(screenshots()).unwrap();
        for [width, height] in SIZES {
            self.xdotool(&format!("windowsize {} {width} {height}", self.window));
            // The list is written after its frame is drawn, and starts with the root of a layer.
            let is_resized =
                |widgets: &[Value]| widgets.first().map(rect) == Some([0, 0, width, height]);
            let widgets =
                self.wait_until("its new size", |all| is_resized(all).then(|| all.to_vec()));
            let file = screenshots().join(format!("{screen}-{}-{width}x{height}.png", self.who));
            self.display.run("import", &["-window", &self.window, file.to_str().unwrap()]);
            for control in widgets.iter().filter(|widget| is_control(widget)) {
                let [x, y, w, h] = rect(control);
                let fits = x >= 0 && y >= 0 && x + w <= width && y + h <= height;
                assert!(fits, "{control} is off the screen in {}", file.display());
            }
        }
    }

    fn widgets(&self) -> Vec<Value> {
        let Ok(text) = std::fs::read(self.folder.path().join("widgets.json")) else {
            return Vec::new();
        };
        serde_json::from_slice::<Value>(&text).unwrap()["widgets"].as_array().unwrap().clone()
    }
}

fn screenshots() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots")
}

pub fn label(widget: &Value) -> &str {
    widget["label"].as_str().unwrap()
}

fn is_called(widget: &Value, wanted: &str) -> bool {
    widget["name"] == wanted
        || widget["kind"] == wanted
        || label(widget).lines().any(|line| line == wanted)
}

fn is_control(widget: &Value) -> bool {
    widget["kind"] == "button" || widget["kind"] == "entry"
}

fn rect(widget: &Value) -> [i64; 4] {
    ["x", "y", "width", "height"].map(|part| widget[part].as_i64().unwrap())
}

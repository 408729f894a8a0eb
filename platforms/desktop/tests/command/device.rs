//! One player's folders, and a game small enough to see through.

use std::path::{Path, PathBuf};
use std::process::Command;

use kumpu_pack::Hash;
use serde_json::Value;
use tempfile::TempDir;

use crate::KUMPU;
use crate::process::Process;

pub const RULES: &str = r#"local kumpu = require("kumpu")
local STEP = 1
local rules = {
  state = { step = 0, ticks = 0, wind = vec(1, 2, 3), leader = kumpu.player() },
  player = { presses = 0, ball = kumpu.entity() },
  input = { press = kumpu.boolean({ pulse = true }) },
}
function rules.start() print("ready", 1) end
function rules.join(game, player)
  player.ball = game:spawn({ shape = "sphere", owner = player, gravity = 0, position = vec(player.id * 2, 0, 0) })
end
function rules.control(game, player)
  if player.input.press then player.presses = player.presses + 1 end
end
function rules.tick(game)
  game.state.step = STEP
  game.state.ticks = game.state.ticks + 1
end
return rules
"#;

const BOT: &str = "return { input = function() return { press = true } end }\n";

pub struct Device {
    root: TempDir,
}

impl Device {
    /// Its game folder is empty.
    pub fn bare() -> Self {
        let device = Self { root: tempfile::tempdir().unwrap() };
        std::fs::create_dir(device.folder()).unwrap();
        device
    }

    pub fn with_counter() -> Self {
        let device = Self::bare();
        device.write("game.toml", "name = \"Counter\"\nmax_players = 4\n");
        device.write("scripts/rules.lua", RULES);
        device.write("scripts/bot.lua", BOT);
        device
    }

    pub fn folder(&self) -> PathBuf {
        self.root.path().join("game")
    }

    pub fn data(&self) -> PathBuf {
        self.root.path().join("data")
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        let place = self.folder().join(path);
        std::fs::create_dir_all(place.parent().unwrap()).unwrap();
        std::fs::write(place, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.folder().join(path)).unwrap()
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, text.replace(old, new));
    }

    /// Adds to `command` this device's folders and the words of `arguments`.
    pub fn prepare(&self, mut command: Command, arguments: &str) -> Command {
        command.current_dir(self.folder()).args(arguments.split_whitespace());
        command.arg("--headless").arg("--data-dir").arg(self.data());
        command
    }

    /// On the loopback interface alone.
    pub fn command(&self, arguments: &str) -> Command {
        self.prepare(Command::new(KUMPU), &format!("{arguments} --bind 127.0.0.1"))
    }

    pub fn run(&self, arguments: &str) -> Process {
        Process::spawn(&mut self.command(arguments))
    }

    /// Returns the host and its address.
    pub fn host(&self, options: &str) -> (Process, String) {
        let mut host = self.run(&format!("host --port 0 --state-every 10 {options}"));
        let address = format!("127.0.0.1:{}", host.next("listening")["port"]);
        (host, address)
    }

    pub fn join(&self, address: &str, options: &str) -> Process {
        self.run(&format!("join {address} --state-every 10 {options}"))
    }
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub fn step_is(step: u32) -> impl Fn(&Value) -> bool {
    move |state| state["state"]["step"] == step
}

pub fn players_are(count: usize) -> impl Fn(&Value) -> bool {
    move |state| state["players"].as_array().unwrap().len() == count
}

/// Null if nobody has that name.
pub fn player<'a>(state: &'a Value, name: &str) -> &'a Value {
    let mut players = state["players"].as_array().unwrap().iter();
    players.find(|player| player["name"] == name).unwrap_or(&Value::Null)
}

pub fn presses(state: &Value, name: &str) -> u64 {
    player(state, name)["fields"]["presses"].as_u64().unwrap_or(0)
}

/// As it is typed, from an event that has a `code`.
pub fn icon_code(event: &Value) -> String {
    let icons = event["code"].as_array().unwrap().iter().map(|icon| icon.as_str().unwrap());
    icons.collect::<Vec<_>>().join("-")
}

/// Bytes that do not compress.
pub fn noise(seed: u8, length: usize) -> Vec<u8> {
    let next = |hash: &Hash| Some(Hash::of(&hash.0));
    std::iter::successors(Some(Hash::of(&[seed])), next).flat_map(|it| it.0).take(length).collect()
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

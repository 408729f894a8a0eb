//! `settings.toml`, and the name that a new player starts with.

use std::io;
use std::path::{Path, PathBuf};

use kumpu_pack::suggest;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const KEYS: [&str; 4] = ["version", "name", "server", "relay"];

const MOODS: [&str; 16] = [
    "Brave", "Bouncy", "Clever", "Cosy", "Daring", "Fluffy", "Gentle", "Happy", "Jolly", "Lucky",
    "Merry", "Mighty", "Sleepy", "Speedy", "Sunny", "Zippy",
];
const ANIMALS: [&str; 16] = [
    "Badger", "Bear", "Bunny", "Duck", "Fox", "Frog", "Koala", "Lynx", "Moose", "Otter", "Owl",
    "Panda", "Puffin", "Seal", "Tiger", "Turtle",
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub name: String,
    /// Empty for none.
    pub server: String,
    pub relay: String,
    /// What a newer Kumpu wrote here is written back as it was.
    #[serde(flatten)]
    rest: toml::Table,
    #[serde(skip)]
    path: PathBuf,
}

impl Settings {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let mut settings = Self::read(folder.join("settings.toml"))?;
        for key in settings.rest.keys().filter(|_| settings.version <= FORMAT) {
            let (path, hint) = (settings.path.display(), suggest(key, KEYS));
            tracing::warn!("{path}: there is no setting '{}'.{hint}", key.escape_debug());
        }
        if settings.name.trim().is_empty() {
            settings.change(|_| {})?;
        }
        Ok(settings)
    }

    /// Reads the file again first, so that what another process or a person wrote is kept.
    pub fn change(&mut self, change: impl FnOnce(&mut Self)) -> io::Result<()> {
        *self = Self::read(self.path.clone())?;
        change(self);
        if self.name.trim().is_empty() {
            self.name = friendly_name();
        }
        self.version = self.version.max(FORMAT);
        super::replace(&self.path, toml::to_string(self).map_err(io::Error::other)?.as_bytes())
    }

    fn read(path: PathBuf) -> io::Result<Self> {
        let parse = |text: &str| {
            toml::from_str(text).map_err(|error| {
                let before = &text.as_bytes()[..error.span().unwrap_or_default().start];
                format!("line {}: {}", before.split(|&it| it == b'\n').count(), error.message())
            })
        };
        let settings = super::read(&path, parse)?.unwrap_or_default();
        Ok(Self { path, ..settings })
    }
}

/// Strangers on the network see it, so it is never taken from the account or the device.
fn friendly_name() -> String {
    let any = |words: [&'static str; 16]| words[rand::random_range(..words.len())];
    format!("{} {}", any(MOODS), any(ANIMALS))
}

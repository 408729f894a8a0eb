//! `settings.toml`, and the name that a new player starts with.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

const MOODS: [&str; 16] = [
    "Brave", "Bouncy", "Clever", "Cosy", "Daring", "Fluffy", "Gentle", "Happy", "Jolly", "Lucky",
    "Merry", "Mighty", "Sleepy", "Speedy", "Sunny", "Zippy",
];
const ANIMALS: [&str; 16] = [
    "Badger", "Bear", "Bunny", "Duck", "Fox", "Frog", "Koala", "Lynx", "Moose", "Otter", "Owl",
    "Panda", "Puffin", "Seal", "Tiger", "Turtle",
];

pub struct Settings {
    path: PathBuf,
    stored: Stored,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u32,
    name: String,
    /// What a newer Kumpu wrote here is written back as it was.
    #[serde(flatten)]
    rest: toml::Table,
}

impl Settings {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = folder.join("settings.toml");
        let parse = |text: &str| toml::from_str(text).map_err(|error| error.message().to_owned());
        let stored = super::read(&path, parse)?.unwrap_or_default();
        let mut settings = Self { path, stored };
        if settings.name().trim().is_empty() {
            settings.set_name("")?;
        }
        Ok(settings)
    }

    pub fn name(&self) -> &str {
        &self.stored.name
    }

    /// A blank name draws a new friendly one. Strangers on the network see it, so it is never taken
    /// from the account or the device.
    pub fn set_name(&mut self, name: &str) -> io::Result<()> {
        let any = |words: [&'static str; 16]| words[rand::random_range(..words.len())];
        self.stored.name = match name.trim() {
            "" => format!("{} {}", any(MOODS), any(ANIMALS)),
            name => name.to_owned(),
        };
        self.stored.version = self.stored.version.max(FORMAT);
        let text = toml::to_string(&self.stored).map_err(io::Error::other)?;
        super::replace(&self.path, text.as_bytes())
    }
}

//! Joins a game's pack with a ready-built runtime, into something that a player installs.
//!
//! It compiles nothing. It must not know what is inside a pack, or how a runtime plays one.

mod android;
mod desktop;
mod error;
mod icon;
mod names;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs};

pub use android::{Key, Signing};
pub use error::Error;
use kumpu_pack::{Version, suggest};
pub use names::AppId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    Linux,
    Windows,
    Macos,
    Android,
}

/// One game for one platform.
pub struct Export<'a> {
    pub version: &'a Version,
    pub platform: Platform,
    /// Holds a folder for each platform, as `./dev runtime` makes them.
    pub runtimes: PathBuf,
    /// A folder, or for Android the APK.
    pub out: &'a Path,
    /// By default it is made from the game's name.
    pub id: Option<AppId>,
    /// The release's number. Android installs nothing over a higher one.
    pub release: u32,
    pub signing: Signing,
}

pub struct Exported {
    /// What a player opens: the program, the bundle or the APK.
    pub path: PathBuf,
    /// The signing key, if this export made it.
    pub new_key: Option<PathBuf>,
}

impl Export<'_> {
    /// Replaces an earlier export, and nothing else.
    pub fn run(&self) -> Result<Exported, Error> {
        let icon = icon::Icon::of(self.version)?;
        let path = match self.platform {
            Platform::Linux => desktop::linux(self, &icon)?,
            Platform::Windows => desktop::windows(self, &icon)?,
            Platform::Macos => desktop::macos(self, &icon)?,
            Platform::Android => return android::apk(self, &icon),
        };
        Ok(Exported { path, new_key: None })
    }

    fn name(&self) -> &str {
        &self.version.manifest().name
    }

    fn id(&self) -> AppId {
        self.id.clone().unwrap_or_else(|| AppId::for_name(self.name()))
    }

    fn runtime_path(&self, file: &str) -> PathBuf {
        self.runtimes.join(self.platform.to_string()).join(file)
    }

    fn runtime(&self, file: &str) -> Result<Vec<u8>, Error> {
        let (platform, path) = (self.platform, self.runtime_path(file));
        let refuse = |cause| Error::Runtime { platform, path: path.clone(), cause };
        let bytes = fs::read(&path).map_err(|error| refuse(error.to_string()))?;
        if !platform.beginnings().iter().any(|start| bytes.starts_with(start)) {
            return Err(refuse("it is not a program for that platform".into()));
        }
        Ok(bytes)
    }
}

impl Platform {
    const NAMES: [(Self, &str); 4] = [
        (Self::Linux, "linux"),
        (Self::Windows, "windows"),
        (Self::Macos, "macos"),
        (Self::Android, "android"),
    ];

    /// How its programs begin. A Mac's holds code for one processor or for several.
    fn beginnings(self) -> &'static [&'static [u8]] {
        match self {
            Self::Linux | Self::Android => &[b"\x7fELF"],
            Self::Windows => &[b"MZ"],
            Self::Macos => &[b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"],
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for Platform {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names = Self::NAMES.map(|(_, name)| name);
        let found = Self::NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        let help = || format!("the platforms are {}.{}", names.join(", "), suggest(text, names));
        found.map(|&(platform, _)| platform).ok_or_else(help)
    }
}

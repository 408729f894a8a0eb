//! The data folder: all that a player's device remembers.
//!
//! ```text
//! settings.toml      the player's name, server and relay
//! identities/N.key   the device's secret key; N is above 1 for a second process
//! saved.sqlite       what hosted games have saved
//! downloads/1/HASH   files of other people's games
//! ```

mod downloads;
mod identity;
mod settings;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use downloads::Downloads;
pub use identity::StoredIdentity;
use kumpu_pack::{Access, Draft};
pub use settings::Settings;

use crate::Error;

/// In the settings or a key.
const MAX_BYTES: usize = 64 << 10;

pub(crate) struct Data {
    pub settings: Settings,
    pub identity: StoredIdentity,
    pub downloads: Downloads,
    pub saved: PathBuf,
}

impl Data {
    pub fn open(chosen: Option<&Path>) -> Result<Self, Error> {
        let folder = data_folder(chosen)?;
        let open = || {
            Ok(Self {
                identity: StoredIdentity::claim(&folder)?,
                settings: Settings::open(&folder)?,
                downloads: Downloads::new(&folder, Downloads::USUAL_LIMIT),
                saved: folder.join("saved.sqlite"),
            })
        };
        open().map_err(|cause| Error::Data { folder: folder.clone(), cause })
    }
}

/// The one that was `chosen`, or else the user's own.
pub fn data_folder(chosen: Option<&Path>) -> Result<PathBuf, Error> {
    let usual = || Some(directories::ProjectDirs::from("", "", "Kumpu")?.data_local_dir().into());
    chosen.map(PathBuf::from).or_else(usual).ok_or(Error::NoHome)
}

/// Writes a file that only this user can read.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    Draft::new(path, bytes, Access::Private)?.commit()
}

/// Reads a file that need not exist. One that `parse` cannot read is kept under another name, for
/// its owner to mend.
fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> io::Result<Option<T>> {
    let mut bytes = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?,
    };
    let text = match bytes.len() {
        ..=MAX_BYTES => str::from_utf8(&bytes).map_err(|_| "it is not UTF-8 text".to_owned()),
        _ => Err(format!("it has over {MAX_BYTES} bytes")),
    };
    match text.and_then(parse) {
        Ok(value) => Ok(Some(value)),
        Err(cause) => {
            let aside = (1..)
                .map(|number| PathBuf::from(format!("{}.damaged-{number}", path.display())))
                .find(|aside| !aside.exists())
                .expect("numbers do not run out");
            std::fs::rename(path, &aside)?;
            let (path, aside) = (path.display(), aside.display());
            tracing::warn!("{path} is damaged ({cause}). It was moved to {aside} and made anew.");
            Ok(None)
        }
    }
}

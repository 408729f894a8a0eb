//! The data folder: all that a player's device remembers.
//!
//! ```text
//! settings.toml      the player's name
//! identities/N.key   the device's secret key; N is above 1 for a second process
//! downloads/1/HASH   files of other people's games
//! ```

mod downloads;
mod identity;
mod settings;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use downloads::Downloads;
pub use identity::StoredIdentity;
pub use settings::Settings;
use tempfile::NamedTempFile;

use crate::Error;

pub(crate) struct Data {
    pub settings: Settings,
    pub identity: StoredIdentity,
    pub downloads: Downloads,
}

impl Data {
    pub fn open(chosen: Option<&Path>) -> Result<Self, Error> {
        let folder = data_folder(chosen)?;
        let open = || {
            Ok(Self {
                identity: StoredIdentity::claim(&folder)?,
                settings: Settings::open(&folder)?,
                downloads: Downloads::new(&folder, Downloads::USUAL_LIMIT),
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

/// Writes a file that only this user can read beside `path`, to be renamed onto it. A reader then
/// finds the old file or the new one and never a part.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Replaces a file so that it survives a power cut too.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = draft(path, bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Reads a file that need not exist. One that `parse` cannot read is kept under another name, for
/// its owner to mend.
fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> io::Result<Option<T>> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes?,
    };
    match str::from_utf8(&bytes).map_err(|error| error.to_string()).and_then(parse) {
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

//! `--record`: a file for each match, written as it is played.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Error;

pub struct Recorder {
    /// The file of the first match. Later ones get a number after its name.
    first: PathBuf,
    /// The file being written, and whether it is still empty.
    open: Option<(PathBuf, File, bool)>,
    /// A full disk ends the recording and not the match, so it is told at the end.
    failure: Option<Error>,
}

impl Recorder {
    /// The file is made at once, so that nobody plays a match and only then learns of a bad path.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let failed = |cause| Error::Recording { path: path.into(), cause };
        let exists = || Error::RecordingExists(path.into());
        // An empty file that nobody holds is from a run that was killed before its match began.
        if path.metadata().is_ok_and(|facts| facts.len() > 0 || !facts.is_file()) {
            return Err(exists());
        }
        let file = File::options().append(true).create(true).open(path).map_err(failed)?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(exists());
        }
        Ok(Self { first: path.into(), open: Some((path.into(), file, true)), failure: None })
    }

    pub fn append(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() && self.failure.is_none() {
            let failed = |cause| Error::Recording { path: self.first.clone(), cause };
            let result = Self::write(&mut self.open, &self.first, bytes).map_err(failed);
            self.failure = result.inspect_err(|error| tracing::warn!("{error}")).err();
        }
    }

    pub fn next_match(&mut self) {
        self.open.take_if(|(.., empty)| !*empty);
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn write(
        open: &mut Option<(PathBuf, File, bool)>,
        first: &Path,
        bytes: &[u8],
    ) -> io::Result<()> {
        let (_, file, empty) = match open {
            Some(open) => open,
            None => {
                let free = (2..).map(|number| numbered(first, number)).find(|path| !path.exists());
                let path = free.expect("numbers do not run out");
                open.insert((path.clone(), File::create_new(path)?, true))
            }
        };
        *empty = false;
        file.write_all(bytes)
    }
}

impl Drop for Recorder {
    /// An empty file would only stand in the way of the next try.
    fn drop(&mut self) {
        if let Some((path, file, true)) = self.open.take() {
            drop(file);
            let _ = std::fs::remove_file(path);
        }
    }
}

/// `match-2.replay` for `match.replay`.
fn numbered(first: &Path, number: u32) -> PathBuf {
    let mut name = first.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    first.with_file_name(name).with_added_extension(first.extension().unwrap_or_default())
}

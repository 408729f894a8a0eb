//! `--record`: a file for each match, written as it is played.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::Error;

pub struct Recorder {
    /// The file of the first match. Later ones get a number after its name.
    first: PathBuf,
    open: Option<Tape>,
    /// A full disk ends the recording and not the match, so it is told at the end.
    failure: Option<Error>,
}

/// The file of one match.
struct Tape {
    path: PathBuf,
    file: File,
    is_empty: bool,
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
        let open = Some(Tape { path: path.into(), file, is_empty: true });
        Ok(Self { first: path.into(), open, failure: None })
    }

    pub fn append(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() && self.failure.is_none() {
            self.failure = self.write(bytes).inspect_err(|error| tracing::warn!("{error}")).err();
        }
    }

    pub fn next_match(&mut self) {
        self.open.take_if(|tape| !tape.is_empty);
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let failed = |path: &Path, cause| Error::Recording { path: path.into(), cause };
        let tape = match &mut self.open {
            Some(tape) => tape,
            None => {
                let free =
                    (2..).map(|number| numbered(&self.first, number)).find(|path| !path.exists());
                let path = free.expect("numbers do not run out");
                let file = File::create_new(&path).map_err(|cause| failed(&path, cause))?;
                self.open.insert(Tape { path, file, is_empty: true })
            }
        };
        tape.is_empty = false;
        tape.file.write_all(bytes).map_err(|cause| failed(&tape.path, cause))
    }
}

impl Drop for Recorder {
    /// An empty file would only stand in the way of the next try.
    fn drop(&mut self) {
        if let Some(Tape { path, file, is_empty: true }) = self.open.take() {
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

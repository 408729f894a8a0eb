//! Writing a file so that a crash leaves either the old contents or the new, and no litter for long.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, NamedTempFile, TempDir};

/// How the name of every draft begins. The dot keeps it out of a game's files.
const PREFIX: &str = ".kumpu-draft-";
/// The file in a [`Scratch`] that its owner holds.
const LOCK: &str = "lock";
/// No write takes this long, so where there are no file locks a draft of this age is litter.
const STALE: Duration = Duration::from_secs(3600);

/// Replaces the file at `path` in one step. Its folder must exist.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::new(path, bytes, Access::Shared)?.commit()
}

/// Who may use a file, on systems that have modes.
#[derive(Clone, Copy)]
pub enum Access {
    Private = 0o600,
    Shared = 0o666,
    Program = 0o777,
}

/// A whole file beside the one that it is to become. It is removed if it is dropped.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// Also clears the folder of drafts whose writers were killed.
    pub fn new(path: &Path, bytes: &[u8], access: Access) -> io::Result<Self> {
        Self::sweep(folder_of(path));
        Self::without_sweeping(path, bytes, access)
    }

    /// For a folder of many files, which is too slow to list for each.
    pub fn without_sweeping(path: &Path, bytes: &[u8], access: Access) -> io::Result<Self> {
        let mut file =
            Builder::new().prefix(PREFIX).make_in(folder_of(path), |it| claim(it, access))?;
        file.write_all(bytes)?;
        Ok(Self { file, path: path.into() })
    }

    /// For contents that are too large to have in memory.
    pub(crate) fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Takes the file's place, so that it survives a power cut too.
    pub fn commit(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.commit_hastily()
    }

    /// As [`Draft::commit`], but fails with `AlreadyExists` rather than replace a file.
    pub fn commit_if_new(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        Ok(self.file.persist_noclobber(&self.path).map(drop)?)
    }

    /// Does not wait for the disk, so a power cut may leave the file cut short.
    pub fn commit_hastily(self) -> io::Result<()> {
        Ok(self.file.persist(&self.path).map(drop)?)
    }

    /// Removes the drafts and scratch folders in `folder` whose writers are gone.
    pub fn sweep(folder: &Path) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX)) {
            let (Ok(facts), path) = (entry.metadata(), entry.path()) else { continue };
            let is_stale = facts.modified().is_ok_and(|at| at.elapsed().is_ok_and(|it| it > STALE));
            let lock = if facts.is_dir() { path.join(LOCK) } else { path.clone() };
            let held = lock.is_file().then(|| File::open(lock)).and_then(Result::ok);
            // The lock goes before the age, since the clock may have been changed.
            let is_litter = match held.as_ref().map(File::try_lock) {
                Some(Ok(())) => true,
                Some(Err(TryLockError::WouldBlock)) => false,
                Some(Err(TryLockError::Error(_))) | None => is_stale,
            };
            // What cannot be removed is another user's, or has just been committed.
            if is_litter {
                let _ =
                    if facts.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            }
        }
    }

    pub fn is_draft(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
    }
}

/// A private temporary folder, which the next one clears away if this process is killed.
pub struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Draft::sweep(&std::env::temp_dir());
        let mut builder = Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir()?;
        match claim(&folder.path().join(LOCK), Access::Private) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Self::new(),
            lock => Ok(Self { _lock: lock?, folder }),
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Makes a file and locks it. The system lets go however the process ends, so one with no lock has
/// no writer. If a sweep takes it before it is locked, `AlreadyExists` asks for another name.
#[cfg_attr(not(unix), expect(unused_variables))]
fn claim(path: &Path, access: Access) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, access as u32);
    let file = options.write(true).create_new(true).open(path)?;
    let _ = file.lock();
    if path.try_exists()? { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

//! The only files that Fyrox can reach: a game's, read-only, and checked.

use std::ffi::OsStr;
use std::future::ready;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use fyrox::asset::io::{ResourceIo, ResourceIoFuture as Later};
use fyrox::core::{io::FileError, parking_lot::Mutex};

use kumpu_vet::Catalog;

#[derive(Default)]
pub struct GameIo {
    pub catalog: Mutex<Arc<Catalog>>,
    /// Only in the editor: where to read what the catalog does not have.
    pub disk: Option<Arc<dyn ResourceIo>>,
}

impl GameIo {
    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.lock().clone()
    }
}

/// Never fails, since Fyrox would panic. A path that leaves the game stops at its top.
pub fn normal(path: &Path) -> String {
    let mut parts = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(part) => parts.push(part.to_string_lossy()),
            Component::ParentDir => drop(parts.pop()),
            _ => {}
        }
    }
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

fn read_only() -> Result<(), FileError> {
    Err(FileError::Io(ErrorKind::ReadOnlyFilesystem.into()))
}

fn now<'a, T: Send + 'a>(value: T) -> Later<'a, T> {
    Box::pin(ready(value))
}

type Done<'a> = Later<'a, Result<(), FileError>>;

impl ResourceIo for GameIo {
    fn load_file<'a>(&'a self, path: &'a Path) -> Later<'a, Result<Vec<u8>, FileError>> {
        match (self.catalog().read(&normal(path)), &self.disk) {
            (Some(read), _) => now(read.map_err(|problem| FileError::Custom(problem.to_string()))),
            (None, Some(disk)) => disk.load_file(path),
            (None, None) => now(Err(FileError::Io(ErrorKind::NotFound.into()))),
        }
    }

    fn canonicalize_path<'a>(&'a self, path: &'a Path) -> Result<PathBuf, FileError> {
        Ok(normal(path).into())
    }

    fn exists_sync(&self, path: &Path) -> bool {
        self.catalog().id(&normal(path)).is_some()
    }

    fn exists<'a>(&'a self, path: &'a Path) -> Later<'a, bool> {
        now(self.exists_sync(path))
    }

    fn is_file<'a>(&'a self, path: &'a Path) -> Later<'a, bool> {
        self.exists(path)
    }

    fn is_dir<'a>(&'a self, _: &'a Path) -> Later<'a, bool> {
        now(false)
    }

    fn can_read_directories(&self) -> bool {
        false
    }

    fn can_write(&self) -> bool {
        false
    }

    fn is_valid_file_name(&self, _: &OsStr) -> bool {
        false
    }

    fn write_file<'a>(&'a self, _: &'a Path, _: Vec<u8>) -> Done<'a> {
        now(read_only())
    }

    fn write_file_sync(&self, _: &Path, _: &[u8]) -> Result<(), FileError> {
        read_only()
    }

    fn create_dir_all_sync(&self, _: &Path) -> Result<(), FileError> {
        read_only()
    }

    fn move_file<'a>(&'a self, _: &'a Path, _: &'a Path) -> Done<'a> {
        now(read_only())
    }

    fn copy_file<'a>(&'a self, _: &'a Path, _: &'a Path) -> Done<'a> {
        now(read_only())
    }

    fn delete_file<'a>(&'a self, _: &'a Path) -> Done<'a> {
        now(read_only())
    }

    fn delete_file_sync(&self, _: &Path) -> Result<(), FileError> {
        read_only()
    }
}

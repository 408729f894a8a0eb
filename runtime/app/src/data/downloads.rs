//! Files of other people's games. They are named by hash alone, so no host chooses a path here.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kumpu_pack::{Access, Draft, File, Hash};
use kumpu_sync::Shelf;

/// What a file is taken to cost at least, so that the limit bounds their number too.
const BLOCK: u64 = 4096;

/// A cache that forgets the files that were used longest ago.
#[derive(Clone)]
pub struct Downloads {
    folder: PathBuf,
    limit: u64,
    /// Bytes that may be added before the folder has to be measured again.
    room: u64,
}

impl Downloads {
    pub const USUAL_LIMIT: u64 = 1 << 30;

    /// `limit` is in bytes.
    pub fn new(data_folder: &Path, limit: u64) -> Self {
        Self { folder: data_folder.join("downloads").join("1"), limit, room: 0 }
    }

    fn store(&mut self, file: &File) -> io::Result<()> {
        let cost = (file.bytes.len() as u64).max(BLOCK);
        if cost > self.limit {
            return Ok(());
        }
        let path = self.folder.join(file.hash.to_string());
        if cost > self.room {
            // More than is needed now, or a full cache would be measured for every file.
            self.make_room(cost.max(self.limit / 8))?;
        }
        self.room -= cost;
        // There is no waiting for the disk during a match: `find` notices a file that was cut short.
        Draft::without_sweeping(&path, &file.bytes, Access::Private)?.commit_hastily()
    }

    fn make_room(&mut self, wanted: u64) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        Draft::sweep(&self.folder);
        // Another process may be removing the same files.
        let mut files: Vec<_> = std::fs::read_dir(&self.folder)?
            .filter_map(|entry| {
                let path = entry.ok()?.path();
                let facts = path.metadata().ok()?;
                Some((facts.modified().ok()?, facts.len().max(BLOCK), path))
            })
            .collect();
        files.sort();
        let mut used: u64 = files.iter().map(|(_, cost, _)| cost).sum();
        for (_, cost, path) in files {
            if used + wanted <= self.limit {
                break;
            }
            match std::fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => used -= cost,
            }
        }
        self.room = self.limit - used;
        Ok(())
    }
}

impl Shelf for Downloads {
    fn find(&mut self, hash: &Hash) -> Option<File> {
        let path = self.folder.join(hash.to_string());
        let file = File::new(std::fs::read(&path).ok()?);
        if file.hash != *hash {
            return None;
        }
        // If this fails, the file is only forgotten sooner.
        let handle = std::fs::File::options().write(true).open(path);
        let _ = handle.and_then(|handle| handle.set_modified(SystemTime::now()));
        Some(file)
    }

    fn keep(&mut self, file: &File) {
        if let Err(error) = self.store(file) {
            let folder = self.folder.display();
            tracing::warn!("A download could not be kept in {folder} for next time: {error}");
        }
    }
}

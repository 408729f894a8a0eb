//! Reading a game's sources from its folder, and nothing else that lies there.

use std::{
    collections::HashMap,
    fmt::Display,
    fs,
    io::{self, ErrorKind, Read},
    path::Path,
    time::SystemTime,
};

use crate::{
    FOLDERS, File, Files, MANIFEST, MAX_FILE_BYTES, Problem,
    kind::{Kind, is_in_game_folder},
    listing::Budget,
};

/// What tells, without reading a file, that it has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

#[derive(Default)]
pub(crate) struct Sources {
    pub files: Files,
    pub stamps: HashMap<String, Stamp>,
}

/// `unchanged` may supply a file that was read before, which is then not read again.
pub(crate) fn read(
    root: &Path,
    unchanged: impl Fn(&str, Stamp) -> Option<File>,
) -> Result<Sources, Problem> {
    let mut sources = Sources::default();
    for (path, kind, stamp) in list(root)? {
        let file = match unchanged(&path, stamp) {
            Some(file) => file,
            None => match unless_gone(&path, read_bounded(&root.join(&path)))? {
                Some(bytes) => kind.normalise(bytes),
                None => continue,
            },
        };
        sources.stamps.insert(path.clone(), stamp);
        sources.files.insert(path, file);
    }
    Ok(sources)
}

fn list(root: &Path) -> Result<Vec<(String, Kind, Stamp)>, Problem> {
    let mut budget = Budget::default();
    let mut found = Vec::new();
    let mut pending: Vec<String> = FOLDERS.into_iter().chain([MANIFEST]).map(Into::into).collect();
    while let Some(path) = pending.pop() {
        let place = root.join(&path);
        // Links are not followed: one could lead a guest to any file on the host's machine.
        let Some(metadata) = unless_gone(&path, fs::symlink_metadata(&place))? else { continue };
        if metadata.is_dir() {
            for entry in unless_gone(&path, fs::read_dir(&place))?.into_iter().flatten() {
                let name = entry.map_err(|error| unreadable(&path, error))?.file_name();
                let child = format!("{path}/{}", name.to_string_lossy());
                if name.to_str().is_none() && Kind::of(&child).is_some() {
                    return Err(Problem::new(child, "this name is not Unicode. Rename the file."));
                }
                if is_in_game_folder(&child) {
                    pending.push(child);
                }
            }
        } else if let Some(kind) = Kind::of(&path).filter(|_| metadata.is_file()) {
            let stamp = Stamp { size: metadata.len(), modified: metadata.modified().ok() };
            budget.admit(&path, stamp.size)?;
            found.push((path, kind, stamp));
        }
    }
    Ok(found)
}

/// The file may have grown since it was measured. One byte too many is enough to refuse it later.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_FILE_BYTES) as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Editors make and remove files while we look.
fn unless_gone<T>(path: &str, result: io::Result<T>) -> Result<Option<T>, Problem> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable(path, error)),
    }
}

pub(crate) fn unreadable(path: impl Display, error: io::Error) -> Problem {
    Problem::new(path, format!("cannot be read: {error}."))
}

//! The table of contents of a version, and the limits that every version keeps to.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{
    Files, Hash, MANIFEST, Problem,
    kind::{Kind, scene_of_level},
};

const MIB: u64 = 1 << 20;

/// Baked levels count too, here and in [`MAX_GAME_BYTES`].
pub const MAX_FILES: usize = 4096;
pub const MAX_PATH_BYTES: usize = 200;
pub const MAX_SCRIPT_BYTES: u64 = 4 * MIB;
pub const MAX_FILE_BYTES: u64 = 64 * MIB;
pub const MAX_GAME_BYTES: u64 = 512 * MIB;
const MAX_MANIFEST_BYTES: u64 = MIB / 16;

/// What a host tells a guest about a version. It comes from a stranger: [`Listing::check`] it
/// before fetching anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// In the order of their paths.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub size: u64,
    pub hash: Hash,
}

impl Listing {
    pub(crate) fn of(files: &Files) -> Self {
        let entries = files.iter().map(|(path, file)| Entry {
            path: path.clone(),
            size: file.bytes.len() as u64,
            hash: file.hash,
        });
        Self { entries: entries.collect() }
    }

    /// The name of the version.
    pub fn hash(&self) -> Hash {
        let mut hasher = blake3::Hasher::new_derive_key("kumpu version 1");
        for entry in &self.entries {
            hasher.update(&(entry.path.len() as u64).to_le_bytes());
            hasher.update(entry.path.as_bytes());
            hasher.update(&entry.size.to_le_bytes());
            hasher.update(&entry.hash.0);
        }
        Hash(hasher.finalize().into())
    }

    /// Passes only game files with paths that are safe on every platform, within the limits.
    pub fn check(&self) -> Result<(), Problem> {
        let mut budget = Budget::default();
        let mut by_folded_path = HashMap::new();
        let mut previous = "";
        for Entry { path, size, .. } in &self.entries {
            budget.admit(path, *size)?;
            if path.as_str() <= previous {
                return Err(Problem::new(path, "this file is listed twice or out of order."));
            }
            previous = path;
            if let Some(twin) = by_folded_path.insert(path.to_lowercase(), path) {
                let message = format!(
                    "Windows and macOS cannot tell this name from '{twin}'. Rename one of them."
                );
                return Err(Problem::new(path, message));
            }
        }
        Ok(())
    }
}

/// Admits files one at a time, so that an oversized game is refused before it is read.
#[derive(Default)]
pub(crate) struct Budget {
    files: usize,
    bytes: u64,
}

impl Budget {
    pub(crate) fn admit(&mut self, path: &str, size: u64) -> Result<(), Problem> {
        self.try_admit(path, size).map_err(|message| Problem::new(printable(path), message))
    }

    fn try_admit(&mut self, path: &str, size: u64) -> Result<(), String> {
        // A level's path is its scene's with something added, and the scene answers for it.
        check_path(scene_of_level(path).unwrap_or(path))?;
        let limit = match Kind::of(path) {
            _ if path == MANIFEST => MAX_MANIFEST_BYTES,
            Some(Kind::Source) => MAX_SCRIPT_BYTES,
            _ => MAX_FILE_BYTES,
        };
        if size > limit {
            return Err(format!(
                "this file has {size} bytes, and the limit for its kind is {limit}. \
                 Make it smaller."
            ));
        }
        self.files += 1;
        self.bytes += size;
        let exceeded = if self.files > MAX_FILES {
            format!("{MAX_FILES} files")
        } else if self.bytes > MAX_GAME_BYTES {
            format!("{} MiB", MAX_GAME_BYTES / MIB)
        } else {
            return Ok(());
        };
        Err(format!(
            "with this file the game is over its limit of {exceeded}. \
             Move what it does not use out of scripts/, scenes/ and assets/."
        ))
    }
}

fn check_path(path: &str) -> Result<(), String> {
    if path.len() > MAX_PATH_BYTES {
        return Err(format!("this path is longer than {MAX_PATH_BYTES} bytes. Shorten it."));
    }
    if let Some(bad) = path.chars().find(|&c| c.is_control() || r#"\:*?"<>|"#.contains(c)) {
        return Err(format!("not every system allows {bad:?} in a file's name. Rename it."));
    }
    if Kind::of(path).is_none() {
        return Err("this is not a kind of file, or a place, that a game may have.".into());
    }
    match path.split('/').find(|part| !is_portable(part)) {
        Some(part) => Err(format!("not every system allows the name '{part}'. Rename it.")),
        None => Ok(()),
    }
}

fn is_portable(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_windows_device = matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    );
    !name.is_empty() && !name.ends_with(['.', ' ']) && !is_windows_device
}

/// A refused path may be a stranger's, of any length and with terminal escapes in it.
fn printable(path: &str) -> String {
    path.chars().take(MAX_PATH_BYTES).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect()
}

//! What an author sees of a game's folder, and a guest of a host's listing.

mod archives;
mod drafts;
mod folders;
mod listings;
mod manifests;
mod watching;

use std::{fs, path::PathBuf};

use kumpu_pack::{Bake, Files, Problem, Version};
use tempfile::TempDir;

const MANIFEST: &str = "name = \"Test\"\n";
const RULES: &str = "local STEP = 1\nreturn {}\n";

/// Bakes a scene to its own bytes, backwards.
struct Mirror;

impl Bake for Mirror {
    fn bake(&mut self, files: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        let scenes = files.iter().filter(|(path, _)| path.ends_with(".rgs"));
        Ok(scenes
            .map(|(path, f)| (path.clone(), f.bytes.iter().rev().copied().collect()))
            .collect())
    }
}

/// The smallest game, with `files` added or put in place of its own.
fn version(files: &[(&str, &[u8])]) -> Result<Version, Problem> {
    let base = [("game.toml", MANIFEST.as_bytes()), ("scripts/rules.lua", RULES.as_bytes())];
    let all = base.iter().chain(files).map(|(path, bytes)| (path.to_string(), bytes.to_vec()));
    Version::from_sources(all, &mut Mirror)
}

/// The smallest game, on disk.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("game.toml", MANIFEST);
        folder.write("scripts/rules.lua", RULES);
        folder
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    fn load(&self) -> Result<Version, Problem> {
        Version::load(self.0.path(), &mut Mirror)
    }
}

fn paths(version: &Version) -> Vec<&str> {
    version.files().keys().map(String::as_str).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Problem>, start: &str, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.starts_with(start) && message.contains(words), "{message}");
}

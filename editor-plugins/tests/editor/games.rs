//! Copies of the repository's games, and a process to edit each in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use kumpu_editor::Launcher;
use kumpu_pack::Version;
use kumpu_scene::Baker;
use tempfile::TempDir;

const FOLDER: &str = "KUMPU_EDITOR_TEST_GAME";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn load(game: &Path) -> Version {
    Version::load(game, &mut Baker::default()).unwrap()
}

pub fn copy(game: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for path in load(game).files().keys().filter(|path| game.join(path).exists()) {
        fs::create_dir_all(copy.path().join(path).parent().unwrap()).unwrap();
        fs::copy(game.join(path), copy.path().join(path)).unwrap();
    }
    copy
}

pub fn launcher() -> Launcher {
    let program = env::current_exe().unwrap().ancestors().nth(2).unwrap().join("kumpu");
    Launcher { program, bind: Some([127, 0, 0, 1].into()) }
}

/// The game to edit, if this is the process that [`in_own_process`] started.
pub fn given() -> Option<PathBuf> {
    env::var_os(FOLDER).map(PathBuf::from)
}

/// Runs the current test again with `game` as [`given`]. An editor takes over its process's working
/// directory and event loop.
pub fn in_own_process(game: &Path, display: &str) {
    let data = TempDir::new().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env(FOLDER, game)
        .env("XDG_DATA_HOME", data.path())
        .env("DISPLAY", display)
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success() && out.contains("1 passed"), "{out}{errors}");
}

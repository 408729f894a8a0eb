//! Which game a command means.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use kumpu_app::Game;
use kumpu_pack::{ICON, MANIFEST, RULES};
use kumpu_scene::Baker;

/// King of the Hill.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The game to play. The built-in one stands in for an empty current folder, and never for a path
/// that was mistyped or a game that has lost its manifest.
pub fn to_play(path: Option<PathBuf>) -> Result<Game> {
    let path = existing(path)?;
    let is_empty_here = path == Path::new(".") && !holds_game(&path);
    Ok(at((!is_empty_here).then_some(path)))
}

/// The game to check, test, pack or edit.
pub fn to_work_on(path: Option<PathBuf>) -> Result<(PathBuf, Game)> {
    let path = existing(path)?;
    ensure!(
        holds_game(&path),
        "There is no game in '{}': it has no {MANIFEST}. `kumpu new DIR` makes one.",
        path.display()
    );
    Ok((path.clone(), at(Some(path))))
}

/// The picture for the window of a folder or of the built-in game, if it has one.
pub fn icon(game: &Game) -> Option<Vec<u8>> {
    match &game.path {
        Some(folder) => std::fs::read(folder.join(ICON)).ok(),
        None => game.built_in.iter().find(|(path, _)| *path == ICON).map(|(_, png)| png.to_vec()),
    }
}

fn at(path: Option<PathBuf>) -> Game {
    Game { path, built_in: BUILT_IN, baker: || Box::new(Baker::default()), ..Game::default() }
}

fn existing(path: Option<PathBuf>) -> Result<PathBuf> {
    let path = path.unwrap_or_else(|| ".".into());
    ensure!(
        path.exists(),
        "There is no folder or .kumpu file '{}'. `kumpu --help` lists the commands.",
        path.display()
    );
    Ok(path)
}

fn holds_game(path: &Path) -> bool {
    path.is_file() || [MANIFEST, RULES].iter().any(|file| path.join(file).exists())
}

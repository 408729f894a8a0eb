//! `new`, `check`, `test`, `pack`, `export` and `edit`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use kumpu_app::{Event, Game, Options, Problem, Version, data_folder, tools};
use kumpu_cli::Console;
use kumpu_export::{Export, Key, Signing};
use kumpu_pack::{NoScenes, on_all_cores};

use crate::arguments;
use crate::game::to_work_on;

pub fn new(folder: &Path, console: Console) -> Result<()> {
    tools::new_game(folder)?;
    console.say(&format!("Made a game. To play it, run `kumpu` in {}", folder.display()));
    Ok(())
}

pub fn check(path: Option<PathBuf>, console: Console) -> Result<()> {
    let version = load(&to_work_on(path)?.1, console)?;
    let of_scenes = |version: &Arc<Version>| kumpu_scene::problems(version.files());
    let of_scripts = |version: &Arc<Version>| tools::check(version, &Options::default());
    let checks: Vec<fn(_) -> _> = vec![of_scenes, of_scripts];
    refuse(
        on_all_cores(checks, |check| check(&version), |found| found.flatten().collect()),
        console,
    )?;
    console.say(&format!("{} has no problems.", version.manifest().name));
    Ok(())
}

pub fn test(path: Option<PathBuf>, only: Option<String>, console: Console) -> Result<()> {
    let (folder, game) = to_work_on(path)?;
    ensure!(folder.is_dir(), "A .kumpu file holds no tests. Name the game's folder.");
    let suite = tools::Suite {
        version: load(&game, console)?,
        folder,
        baker: game.baker,
        scripts: Options::default(),
        only,
    };
    let tools::Tally { passed, failed } = suite.run(&mut |event| drop(console.print(&event)))?;
    ensure!(failed == 0, "{failed} failed and {passed} passed.");
    console.say(&format!("All {passed} passed."));
    Ok(())
}

pub fn pack(path: Option<PathBuf>, out: &Path, console: Console) -> Result<()> {
    let version = load_to_ship(&to_work_on(path)?.1, console)?;
    // A slip such as `--out game.toml` must not cost the author a file.
    let is_pack = out.extension().is_some_and(|extension| extension == "kumpu");
    let holds_work = out.metadata().is_ok_and(|facts| facts.len() > 0);
    if holds_work && !is_pack && Version::load(out, &mut NoScenes).is_err() {
        bail!("'{}' exists and is no pack. Give --out a name that ends in .kumpu.", out.display());
    }
    version.save(out)?;
    console.say(&format!("Wrote version {} to {}", version.hash().short(), out.display()));
    Ok(())
}

pub fn export(wish: arguments::Export, data_dir: Option<PathBuf>, console: Console) -> Result<()> {
    let arguments::Export { platform, game, out, runtimes, id, release, key } = wish;
    let (game_folder, game) = to_work_on(game)?;
    let version = &load_to_ship(&game, console)?;
    let runtimes = runtimes.unwrap_or(std::env::current_exe()?.with_file_name("runtimes"));
    let key = match key {
        Some(file) => Key::Named(file),
        None => Key::InDataFolder(data_folder(data_dir.as_deref())?),
    };
    let signing = Signing { key, game_folder };
    let exported = Export { version, platform, runtimes, out: &out, id, release, signing }.run()?;
    if let Some(key) = exported.new_key {
        let key = key.display();
        console.say(&format!("Made the signing key {key}. Back it up: every update needs it."));
    }
    let (version, path) = (version.hash().short(), exported.path.display());
    console.say(&format!("Wrote version {version} to {path}"));
    Ok(())
}

pub fn edit(path: Option<PathBuf>, bind: Option<IpAddr>) -> Result<()> {
    Ok(kumpu_editor::run(&to_work_on(path)?.0, bind)?)
}

fn load(game: &Game, console: Console) -> Result<Arc<Version>> {
    game.load().map_err(|problem| report(vec![problem], console))
}

/// Refuses a game whose scripts do not load.
fn load_to_ship(game: &Game, console: Console) -> Result<Arc<Version>> {
    let version = load(game, console)?;
    let problem = tools::load_scripts(&version, &Options::default()).err();
    refuse(problem.into_iter().collect(), console).map(|()| version)
}

fn refuse(problems: Vec<Problem>, console: Console) -> Result<()> {
    if problems.is_empty() { Ok(()) } else { Err(report(problems, console)) }
}

fn report(problems: Vec<Problem>, console: Console) -> anyhow::Error {
    let error = match problems.len() {
        1 => anyhow!("The game has a problem."),
        count => anyhow!("The game has {count} problems."),
    };
    for problem in problems {
        let _ = console.print(&Event::ScriptError(problem));
    }
    error
}

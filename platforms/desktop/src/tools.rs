//! `new`, `check`, `test`, `pack` and `edit`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use kumpu_app::{Event, Game, Options, Problem, Version, tools};

use crate::console::Console;
use crate::game::to_work_on;

pub fn new(folder: &Path, console: Console) -> Result<()> {
    tools::new_game(folder)?;
    console.say(&format!("Made a game. To play it, run `kumpu` in {}", folder.display()));
    Ok(())
}

pub fn check(path: Option<PathBuf>, console: Console) -> Result<()> {
    let version = load(&to_work_on(path)?.1, console)?;
    let mut problems = kumpu_scene::problems(version.files());
    problems.extend(tools::check(&version, &Options::default()));
    refuse(problems, console)?;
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
    let version = load(&to_work_on(path)?.1, console)?;
    // A slip such as `--out game.toml` must not cost the author a file.
    let is_pack = out.extension().is_some_and(|extension| extension == "kumpu");
    let holds_work = out.metadata().is_ok_and(|facts| facts.len() > 0);
    if holds_work && !is_pack && Version::load(out, &mut kumpu_pack::NoScenes).is_err() {
        bail!("'{}' exists and is no pack. Give --out a name that ends in .kumpu.", out.display());
    }
    refuse(
        tools::load_scripts(&version, &Options::default()).err().into_iter().collect(),
        console,
    )?;
    version.save(out)?;
    console.say(&format!("Wrote version {} to {}", version.hash().short(), out.display()));
    Ok(())
}

pub fn edit(path: Option<PathBuf>, bind: Option<IpAddr>) -> Result<()> {
    Ok(kumpu_editor::run(&to_work_on(path)?.0, bind)?)
}

fn load(game: &Game, console: Console) -> Result<Arc<Version>> {
    game.load().map_err(|problem| report(vec![problem], console))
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

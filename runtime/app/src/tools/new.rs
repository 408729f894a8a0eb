//! `kumpu new`: a small game that runs, with what an editor needs to complete and check its Lua.

use std::path::Path;
use std::{fs, io};

use kumpu_pack::{Access, Draft, MANIFEST, Problem};

macro_rules! files {
    ($folder:literal: $($path:literal),*) => { [$(($path, include_str!(concat!($folder, $path)))),*] };
}

const TEMPLATE: &[(&str, &str)] = &files!("../../template/":
    ".luarc.json", "scripts/bot.lua", "scripts/rules.lua", "scripts/view.lua", "tests/coins.lua");
const TYPES: &[(&str, &str)] = &files!("../../../../":
    "types/kumpu.lua", "types/luau.lua", "types/shell.lua", "types/test.lua", "types/ui.lua",
    "types/view.lua");

/// What the editor and `kumpu pack` leave in a game's folder.
const IGNORED: &str = "settings.ron\nresources.registry\n*.kumpu\n";

/// Writes nothing if any of its files is already there, unless a run that was killed wrote it. The
/// game is named after its folder.
pub fn new_game(folder: &Path) -> Result<(), Problem> {
    let manifest = manifest(folder);
    // A repository that was made for the game may have a list of its own.
    let ignored = (!folder.join(".gitignore").exists()).then_some((".gitignore", IGNORED));
    // The manifest goes last, so that a folder is a game only once it is whole.
    let files =
        TEMPLATE.iter().chain(TYPES).copied().chain(ignored).chain([(MANIFEST, &*manifest)]);
    let mut missing = Vec::new();
    for (path, text) in files {
        let place = folder.join(path);
        if place.symlink_metadata().is_err() {
            missing.push((place, text));
        } else if path == MANIFEST || !fs::read(&place).is_ok_and(|it| it == text.as_bytes()) {
            let message = "this file exists, so nothing was written. Name a new or empty folder.";
            return Err(Problem::new(place.display(), message));
        }
    }
    missing.into_iter().try_for_each(|(place, text)| {
        create(&place, text)
            .map_err(|error| Problem::new(place.display(), format!("cannot be written: {error}.")))
    })
}

fn manifest(folder: &Path) -> String {
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(|letter| !letter.is_control()).take(40).collect();
    let name = if name.trim().is_empty() { "My game" } else { name.trim() };
    format!("name = {}\nmax_players = 8\n", toml::Value::from(name))
}

fn create(place: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    Draft::new(place, text.as_bytes(), Access::Shared)?.commit_if_new()
}

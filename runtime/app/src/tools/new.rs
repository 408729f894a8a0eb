//! `kumpu new`: a small game that runs, with what an editor needs to complete and check its Lua.

use std::io::{self, Write};
use std::path::Path;

use kumpu_pack::{MANIFEST, Problem};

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

/// Writes nothing if any of its files is already there. The game is named after its folder.
pub fn new_game(folder: &Path) -> Result<(), Problem> {
    let manifest = manifest(folder);
    let made = [(MANIFEST, manifest.as_str()), (".gitignore", IGNORED)];
    // A repository that was made for the game may have a list of its own.
    let made = &made[..if folder.join(".gitignore").exists() { 1 } else { 2 }];
    let files = || TEMPLATE.iter().chain(TYPES).chain(made).copied();
    let mut places = files().map(|(path, _)| folder.join(path));
    if let Some(taken) = places.find(|place| place.symlink_metadata().is_ok()) {
        let message = "this file exists, so nothing was written. Name a new or empty folder.";
        return Err(Problem::new(taken.display(), message));
    }
    files().try_for_each(|(path, text)| {
        let place = folder.join(path);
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
    std::fs::create_dir_all(place.parent().unwrap_or(place))?;
    std::fs::File::create_new(place)?.write_all(text.as_bytes())
}

//! Lists the files of the game at the repository's root, for `src/game.rs` to compile in.

// Depending on `kumpu-pack` here would compile it and all that it needs a second time.
#[allow(dead_code)]
#[path = "../../runtime/pack/src/kind/paths.rs"]
mod paths;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use paths::{FOLDERS, MANIFEST, is_game_file};

fn main() -> io::Result<()> {
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("Cargo sets it"));
    let root = folder("CARGO_MANIFEST_DIR").join("../..");
    let mut paths = Vec::new();
    for path in FOLDERS.into_iter().chain([MANIFEST]).filter(|path| root.join(path).exists()) {
        // Relative, so that checkouts which share a build folder each watch their own files.
        println!("cargo::rerun-if-changed=../../{path}");
        collect(&root, path.to_owned(), &mut paths)?;
    }
    paths.sort();
    let entry = |path: &String| {
        let place = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../\", {path:?})");
        format!("({path:?}, include_bytes!({place})),\n")
    };
    let list: String = paths.iter().map(entry).collect();
    fs::write(folder("OUT_DIR").join("built_in.rs"), format!("&[\n{list}]"))
}

/// Links are not followed, as when a game's folder is read to be played.
fn collect(root: &Path, path: String, paths: &mut Vec<String>) -> io::Result<()> {
    let facts = root.join(&path).symlink_metadata()?;
    if facts.is_dir() {
        for entry in root.join(&path).read_dir()? {
            collect(root, format!("{path}/{}", entry?.file_name().display()), paths)?;
        }
    } else if facts.is_file() && is_game_file(&path) {
        paths.push(path);
    }
    Ok(())
}

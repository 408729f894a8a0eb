//! The shell's files: those built in or being edited, with a local game's own laid over them.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use kumpu_pack::{File, NoScenes, Problem, Version};

/// Where the shell's sources were when this was built. It is laid out as a game.
pub const SHELL_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shell");

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/shell");

pub struct Sources {
    shell: Arc<Version>,
    /// Set only for a game that replaces a part of the shell.
    game: Option<Arc<Version>>,
}

impl Sources {
    pub fn built_in() -> Self {
        let mut files = Vec::new();
        list(&BUILT_IN, &mut files);
        let shell = Version::from_sources(files, &mut NoScenes).expect("the tests load the shell");
        Self { shell: Arc::new(shell), game: None }
    }

    /// Takes whichever is given, and returns whether the result differs.
    pub fn set(&mut self, shell: Option<Arc<Version>>, game: Option<&Arc<Version>>) -> bool {
        let hashes = |it: &Self| (it.shell.hash(), it.game.as_ref().map(|game| game.hash()));
        let before = hashes(self);
        if let Some(shell) = shell {
            self.shell = shell;
        }
        if let Some(game) = game {
            self.game = replaces_shell(game).then(|| game.clone());
        }
        hashes(self) != before
    }

    /// A game's screens may use its modules and assets, so those come along.
    pub fn merged(&self) -> Result<Arc<Version>, Problem> {
        let Some(game) = &self.game else { return Ok(self.shell.clone()) };
        let is_usable = |(path, _): &(&String, &File)| {
            let in_folder = path.starts_with("scripts/") || path.starts_with("assets/");
            in_folder && !path.to_ascii_lowercase().ends_with(".rgs")
        };
        let files = self.shell.files().iter().chain(game.files().iter().filter(is_usable));
        let sources = files.map(|(path, file)| (path.clone(), file.clone()));
        Version::bake(sources.collect(), &mut NoScenes).map(Arc::new)
    }
}

fn replaces_shell(game: &Version) -> bool {
    ["scripts/shell/", "assets/shell/"].into_iter().any(|folder| {
        let first = game.files().range(folder.to_owned()..).next();
        first.is_some_and(|(path, _)| path.starts_with(folder))
    })
}

fn list(folder: &Dir, into: &mut Vec<(String, Vec<u8>)>) {
    let files = folder.files();
    into.extend(files.map(|file| (file.path().to_string_lossy().into(), file.contents().to_vec())));
    folder.dirs().for_each(|folder| list(folder, into));
}

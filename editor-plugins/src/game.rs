//! The game's files as they are on disk, and the props that its scripts declare.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use fyrox::core::log::Log;
use kumpu_pack::{Bake, Files, Problem, RULES, Version, Watcher};
use kumpu_sim::Type;

pub struct Game {
    version: Arc<Version>,
    saves: Receiver<Result<Arc<Version>, Problem>>,
    declared: BTreeMap<String, Declared>,
    _watcher: Watcher,
}

/// While a script is broken, the props are the last that it did declare.
#[derive(Default)]
pub struct Declared {
    pub props: Vec<(String, Type)>,
    pub problem: Option<Problem>,
    is_fresh: bool,
}

/// The editor has the scenes in memory, and must open those that do not bake.
struct SkipScenes;

impl Bake for SkipScenes {
    fn bake(&mut self, _: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        Ok(Vec::new())
    }
}

impl Game {
    pub fn watch(folder: &Path) -> Result<Self, Problem> {
        let (sender, saves) = channel();
        let on_save = move |save| drop(sender.send(save));
        let (_watcher, version) = Watcher::start(folder, Box::new(SkipScenes), on_save)?;
        Ok(Self { version, saves, declared: BTreeMap::new(), _watcher })
    }

    /// Whether the files have changed.
    pub fn refresh(&mut self) -> bool {
        match self.saves.try_iter().last() {
            Some(Ok(version)) => self.version = version,
            Some(Err(problem)) => Log::err(problem.to_string()),
            None => return false,
        }
        self.declared.values_mut().for_each(|declared| declared.is_fresh = false);
        true
    }

    pub fn version(&self) -> &Arc<Version> {
        &self.version
    }

    /// The scene that the game starts in, or else any.
    pub fn first_scene(&self) -> Result<Option<&str>, Problem> {
        let path = self.version.manifest().scene.as_deref().or_else(|| self.scenes().next());
        if let Some((path, file)) = path.and_then(|path| Some((path, self.version.get(path)?))) {
            kumpu_scene::validate(path, &file.bytes)?;
        }
        Ok(path)
    }

    pub fn scenes(&self) -> impl Iterator<Item = &str> {
        self.paths().filter(|path| path.ends_with(".rgs"))
    }

    /// The scripts that could be behaviours. A module cannot be told from one without running it.
    pub fn scripts(&self) -> impl Iterator<Item = &str> {
        let has_a_role = |path: &str| {
            [RULES, "scripts/view.lua", "scripts/bot.lua"].contains(&path)
                || path.starts_with("scripts/shell/")
        };
        self.paths().filter(move |path| path.ends_with(".lua") && !has_a_role(path))
    }

    pub fn declared(&mut self, script: &str) -> &Declared {
        let declared = self.declared.entry(script.into()).or_default();
        if !std::mem::replace(&mut declared.is_fresh, true) {
            let props = kumpu_sim::describe_props(&self.version, script);
            declared.problem = props.map(|props| declared.props = props).err();
        }
        declared
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.version.files().keys().map(String::as_str)
    }
}

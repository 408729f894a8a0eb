//! Scenes to levels, for a version of a game.

use std::collections::BTreeMap;

use fyrox::resource::model::{Model, ModelResource};
use kumpu_pack::{Bake, Files, Problem};

use kumpu_vet::has_extension;

use crate::{Converter, Library, library::settled};

/// Bakes each scene once, until it or a file that it depends on changes.
#[derive(Default)]
pub struct Baker {
    /// A game with no scenes never starts Fyrox.
    library: Option<Library>,
    converter: Converter,
    levels: BTreeMap<String, Vec<u8>>,
}

impl Bake for Baker {
    fn bake(&mut self, files: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        if scenes(files).next().is_none() {
            return Ok(Vec::new());
        }
        let library = self.library.get_or_insert_with(|| Library::headless(true));
        for path in library.switch(files) {
            self.levels.remove(&path);
        }
        let stale = scenes(files).filter(|path| !self.levels.contains_key(*path));
        let loading = stale.map(|path| Ok((path, library.request::<Model>(path)?)));
        for (path, model) in loading.collect::<Result<Vec<_>, Problem>>()? {
            wait_with_prefabs(library, path, &model)?;
            let data = settled(&model);
            let graph = &data.get_scene().graph;
            let (level, _) = self.converter.convert(graph, graph.get_root());
            level.check().map_err(|why| Problem::new(path, why))?;
            self.levels.insert(path.into(), level.to_bytes());
        }
        Ok(self.levels.clone().into_iter().collect())
    }
}

pub fn scenes(files: &Files) -> impl Iterator<Item = &str> {
    files.keys().map(String::as_str).filter(|path| has_extension(path, &["rgs"]))
}

/// Fyrox loads a scene whose prefab does not, and leaves blank nodes for the instances.
pub fn wait_with_prefabs(
    library: &Library,
    path: &str,
    model: &ModelResource,
) -> Result<(), Problem> {
    library.wait(path, model)?;
    let catalog = library.catalog();
    catalog.prefabs(path).try_for_each(|path| library.wait(path, &library.request::<Model>(path)?))
}

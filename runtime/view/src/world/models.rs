//! Scenes, prefabs and glTF files. One that was edited stays as it was until its successor loads.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::resource::model::{Model, ModelResource};
use fyrox::scene::graph::Graph;
use fyrox::scene::node::Node;
use kumpu_level::NodeId;
use kumpu_pack::{Hash, Problem, Version};
use kumpu_scene::{Library, Parts};
use rustc_hash::FxHashMap;

use super::load::Load;
use super::pieces::{self, Pieces};
use crate::problems::{Problems, guarded};

pub struct Loaded {
    pub model: ModelResource,
    pub copy_weight: u64,
    parts: Parts,
    forms: RefCell<FxHashMap<Option<NodeId>, Form>>,
}

/// The file that a model comes from, and which node of it.
pub fn source(model: &kumpu_frame::Model) -> Option<(&Arc<str>, Option<NodeId>)> {
    match model {
        kumpu_frame::Model::Node { scene, node } => Some((scene, Some(*node))),
        kumpu_frame::Model::File(path) => Some((path, None)),
        _ => None,
    }
}

/// What one copy is, as pieces if it is rigid, and what it asks of the window.
pub type Form = (Option<Pieces>, Load);

impl Loaded {
    /// Copies a node of the level, or the whole file.
    pub fn copy(&self, part: Option<NodeId>, graph: &mut Graph) -> Option<Handle<Node>> {
        match part {
            Some(node) => self.parts.copy(node, graph),
            None => Some(self.parts.copy_all(graph)),
        }
    }

    /// `graph` is left as it was.
    pub fn form(&self, part: Option<NodeId>, graph: &mut Graph) -> Form {
        let try_out = || {
            let Some(root) = self.copy(part, graph) else { return Form::default() };
            let (pieces, load) = (pieces::flatten(graph, root), Load::of_nodes(graph, root));
            graph.remove_node(root);
            let nodes = if pieces.is_some() { 0 } else { load.nodes };
            (pieces, Load { nodes, ..load })
        };
        self.forms.borrow_mut().entry(part).or_insert_with(try_out).clone()
    }
}

#[derive(Default)]
struct Entry {
    loaded: Option<Rc<Loaded>>,
    loading: Option<ModelResource>,
    problem: Option<Problem>,
    is_current: bool,
}

pub struct Models {
    library: Library,
    entries: FxHashMap<Arc<str>, Entry>,
    version: Option<Hash>,
    /// Rises whenever [`Self::get`] may have a new answer.
    pub revision: u64,
}

impl Models {
    pub fn new(library: Library) -> Self {
        Self { library, entries: FxHashMap::default(), version: None, revision: 0 }
    }

    /// Follows the game to a new version, and takes in what has finished loading.
    pub fn update(&mut self, files: &Version) {
        if self.version.replace(files.hash()) != Some(files.hash()) {
            let changed = self.library.switch(files.files());
            self.entries.retain(|path, _| files.get(path).is_some());
            for (_, entry) in self.entries.iter_mut().filter(|(path, _)| changed.contains(&***path))
            {
                *entry = Entry { loaded: entry.loaded.take(), ..Entry::default() };
            }
            self.revision += 1;
        }
        for (path, entry) in &mut self.entries {
            let Some(model) = entry.loading.clone() else {
                continue;
            };
            let Some(outcome) = kumpu_scene::loaded(path, &model) else {
                continue;
            };
            let parts = outcome.and_then(|()| {
                guarded(|| Ok(Parts::new(model.clone()))).map_err(|why| Problem::new(&**path, why))
            });
            match parts {
                Ok(parts) => {
                    let (copy_weight, forms) = (self.library.copy_weight(path), RefCell::default());
                    entry.loaded = Some(Rc::new(Loaded { model, copy_weight, parts, forms }))
                }
                Err(problem) => entry.problem = Some(problem),
            }
            entry.loading = None;
            self.revision += 1;
        }
    }

    pub fn get(
        &mut self,
        files: &Version,
        path: &Arc<str>,
        problems: &mut Problems,
    ) -> Option<Rc<Loaded>> {
        problems.check(files, path, files.need(path))?;
        let entry = self.entries.entry(path.clone()).or_default();
        if !std::mem::replace(&mut entry.is_current, true) {
            match self.library.request::<Model>(path) {
                Ok(model) => entry.loading = Some(model),
                Err(problem) => entry.problem = Some(problem),
            }
        }
        if let Some(problem) = &entry.problem {
            problems.report(files, &problem.file, problem.message.clone());
        }
        entry.loaded.clone()
    }

    pub fn is_loading(&self) -> bool {
        self.entries.values().any(|entry| entry.loading.is_some())
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.revision += 1;
    }
}

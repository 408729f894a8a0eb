//! A game's files as Fyrox sees them: the id of each, what it depends on, and whether it may be
//! loaded.

mod resolve;
mod scene_file;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kumpu_pack::{File, Files, Problem};
use uuid::Uuid;

use self::resolve::Resolved;
pub use self::scene_file::{NodeFile, SceneFile};
use crate::outline::{MODELS, Outline, has_extension, outline};
use crate::{gltf, scene::id_from};

#[derive(Default)]
pub struct Catalog {
    entries: BTreeMap<String, Entry>,
    paths: BTreeMap<Uuid, String>,
    problems: Vec<Problem>,
    resolved: BTreeMap<String, Result<Resolved, Problem>>,
}

struct Entry {
    file: File,
    id: Uuid,
    outline: Arc<Result<Outline, Problem>>,
}

type Passed<'a> = (&'a [u8], &'a Outline, &'a Resolved);

impl Catalog {
    /// Only files that `before` does not know are read.
    pub fn new(files: &Files, before: &Self) -> Self {
        let mut catalog = Self::default();
        for (path, file) in files {
            let outline = match before.entries.get(path) {
                Some(entry) if entry.file.hash == file.hash => entry.outline.clone(),
                _ => Arc::new(outline(path, &file.bytes)),
            };
            let id = catalog.choose_id(path, files);
            catalog.paths.insert(id, path.clone());
            catalog.entries.insert(path.clone(), Entry { file: file.clone(), id, outline });
        }
        catalog.resolved = resolve::all(&catalog);
        catalog
    }

    /// The path of each file, by its id.
    pub fn paths(&self) -> &BTreeMap<Uuid, String> {
        &self.paths
    }

    pub fn id(&self, path: &str) -> Option<Uuid> {
        Some(self.entries.get(path)?.id)
    }

    /// Faults in `.meta` files.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The paths that load to something else than they did in `before`.
    pub fn changes_from(&self, before: &Self) -> BTreeSet<String> {
        let paths = self.resolved.keys().chain(before.resolved.keys());
        paths
            .filter(|path| self.resolved.get(*path) != before.resolved.get(*path))
            .cloned()
            .collect()
    }

    /// Whether a file may be loaded, if there is such a file.
    pub fn verdict(&self, path: &str) -> Option<Result<(), Problem>> {
        Some(self.passed(path)?.map(drop))
    }

    /// About how many bytes each copy of a scene or a model takes.
    pub fn copy_weight(&self, path: &str) -> u64 {
        self.passed(path).and_then(Result::ok).map_or(0, |(.., resolved)| resolved.copy_weight)
    }

    /// The paths of the prefabs and models that a scene has nodes of.
    pub fn prefabs(&self, path: &str) -> impl Iterator<Item = &str> {
        let ids = self.outline(path).into_iter().flat_map(|outline| &outline.prefabs);
        ids.filter_map(|(id, _)| self.paths.get(id)).map(String::as_str)
    }

    /// The types of the scripts on a scene's nodes.
    pub fn scripts(&self, path: &str) -> &[Uuid] {
        self.outline(path).map_or(&[], |outline| &outline.scripts)
    }

    /// The bytes for Fyrox to read, if there is such a file.
    pub fn read(&self, path: &str) -> Option<Result<Vec<u8>, Problem>> {
        Some(self.passed(path)?.map(|(bytes, outline, resolved)| {
            if has_extension(path, MODELS) {
                return gltf::mend(bytes);
            }
            outline.layout.mend(bytes, &resolved.uses, &resolved.fingerprint)
        }))
    }

    /// The same for a scene, a node at a time.
    pub fn scene(&self, path: &str) -> Option<Result<SceneFile<'_>, Problem>> {
        Some(self.passed(path)?.map(SceneFile::new))
    }

    fn outline(&self, path: &str) -> Option<&Outline> {
        (*self.entries.get(path)?.outline).as_ref().ok()
    }

    fn passed(&self, path: &str) -> Option<Result<Passed<'_>, Problem>> {
        match self.resolved.get(path)? {
            Ok(resolved) => {
                Some(Ok((&self.entries[path].file.bytes, self.outline(path)?, resolved)))
            }
            Err(problem) => Some(Err(problem.clone())),
        }
    }

    /// A file that the editor has not seen has no `.meta`, and so no scene can name it by id.
    fn choose_id(&mut self, path: &str, files: &Files) -> Uuid {
        let meta_path = format!("{path}.meta");
        if let Some(meta) = files.get(&meta_path) {
            let quoted = meta.bytes.split(|&byte| byte == b'"').nth(1);
            let why = match quoted.and_then(|id| Uuid::try_parse_ascii(id).ok()) {
                None => "holds no id".into(),
                Some(id) => match self.paths.get(&id) {
                    Some(other) => format!("has the same id as {other}.meta"),
                    None => return id,
                },
            };
            let message = format!("this {why}. Delete it, and `kumpu edit` makes a new one.");
            self.problems.push(Problem::new(meta_path, message));
        }
        id_from(blake3::hash(path.as_bytes()))
    }
}

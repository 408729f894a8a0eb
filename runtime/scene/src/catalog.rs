//! A game's files as Fyrox sees them: the id of each, what it depends on, and whether it may be
//! loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fyrox::core::Uuid;
use fyrox::core::visitor::{Format, Visitor};
use kumpu_pack::{File, Files, Problem};

use crate::validate::{MAX_DEPTH, Outline, has_extension, outline};

/// In one scene, with every instance of a prefab counted in full.
const MAX_NODES: usize = 200_000;

#[derive(Default)]
pub struct Catalog {
    pub entries: BTreeMap<String, Entry>,
    pub paths: BTreeMap<Uuid, String>,
    /// Faults in `.meta` files.
    pub problems: Vec<Problem>,
    resolved: BTreeMap<String, Result<Resolved, Problem>>,
}

pub struct Entry {
    file: File,
    pub id: Uuid,
    pub outline: Arc<Result<Outline, Problem>>,
}

/// A file together with all that it depends on.
#[derive(Clone, Copy, PartialEq)]
struct Resolved {
    fingerprint: blake3::Hash,
    nodes: usize,
    depth: usize,
}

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
        let mut resolver = Resolver::new(&catalog);
        for path in files.keys() {
            resolver.resolve(path).ok();
        }
        catalog.resolved = resolver.resolved;
        catalog
    }

    /// The paths that load to something else than they did in `before`.
    pub fn changes_from(&self, before: &Self) -> BTreeSet<String> {
        let paths = self.resolved.keys().chain(before.resolved.keys());
        paths
            .filter(|path| self.resolved.get(*path) != before.resolved.get(*path))
            .cloned()
            .collect()
    }

    pub fn verdict(&self, path: &str) -> Option<Result<(), Problem>> {
        Some(self.resolved.get(path)?.clone().map(drop))
    }

    /// The bytes for Fyrox to read, if there is such a file.
    ///
    /// Fyrox shares embedded resources by id across all that it has ever loaded. An edited scene,
    /// or a copy of one, would get the old meshes and materials, so each gets ids of its own here.
    pub fn read(&self, path: &str) -> Option<Result<Vec<u8>, Problem>> {
        let entry = self.entries.get(path)?;
        Some(self.resolved[path].clone().map(|resolved| {
            let mut bytes = entry.file.bytes.to_vec();
            let is_text = Visitor::detect_format_from_slice(&bytes) == Format::Ascii;
            for &(id, at) in entry.outline.iter().flat_map(|outline| &outline.embedded) {
                let id = id_from(&[resolved.fingerprint.as_bytes(), &id.as_bytes()[..]].concat());
                let written = if is_text { id.to_string().into() } else { id.as_bytes().to_vec() };
                bytes[at..at + written.len()].copy_from_slice(&written);
            }
            if has_extension(path, &["gltf"]) { respell_data(&bytes) } else { bytes }
        }))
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
        id_from(path.as_bytes())
    }
}

/// Fyrox reads the data in a glTF file as base64 of another alphabet, with no padding.
fn respell_data(json: &[u8]) -> Vec<u8> {
    let respell = |byte: &u8| match byte {
        b'+' => Some(b'-'),
        b'/' => Some(b'_'),
        b'=' => None,
        other => Some(*other),
    };
    let pieces = json.split(|&byte| byte == b'"').map(|piece| {
        let comma =
            piece.starts_with(b"data:").then(|| piece.iter().position(|&byte| byte == b','));
        let (head, data) = piece.split_at(comma.flatten().unwrap_or(piece.len()));
        head.iter().copied().chain(data.iter().filter_map(respell)).collect()
    });
    pieces.collect::<Vec<Vec<u8>>>().join(&b'"')
}

fn id_from(bytes: &[u8]) -> Uuid {
    Uuid::from_bytes(*blake3::hash(bytes).as_bytes().first_chunk().expect("a hash is 32 bytes"))
}

struct Resolver<'a> {
    catalog: &'a Catalog,
    by_name: BTreeMap<&'a str, Vec<&'a str>>,
    open: Vec<&'a str>,
    resolved: BTreeMap<String, Result<Resolved, Problem>>,
}

impl<'a> Resolver<'a> {
    fn new(catalog: &'a Catalog) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for path in catalog.entries.keys() {
            by_name.entry(path.rsplit('/').next().unwrap_or(path)).or_default().push(&**path);
        }
        Self { catalog, by_name, open: Vec::new(), resolved: BTreeMap::new() }
    }

    fn resolve(&mut self, path: &'a str) -> Result<Resolved, Problem> {
        if let Some(known) = self.resolved.get(path) {
            return known.clone();
        }
        if let Some(start) = self.open.iter().position(|open| *open == path) {
            let chain = self.open[start..].join(" holds ");
            return Err(Problem::new(
                path,
                format!("this file holds itself: {chain} holds {path}"),
            ));
        }
        self.open.push(path);
        let resolved = self.combine(path);
        self.open.pop();
        self.resolved.insert(path.into(), resolved.clone());
        resolved
    }

    fn combine(&mut self, path: &'a str) -> Result<Resolved, Problem> {
        let too_deep =
            || Problem::new(path, format!("prefabs and nodes nest over {MAX_DEPTH} deep"));
        if self.open.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        let Catalog { entries, paths, .. } = self.catalog;
        let entry = &entries[path];
        let outline = (*entry.outline).as_ref().map_err(Problem::clone)?;

        let mut hasher = blake3::Hasher::new();
        hasher.update(&entry.file.hash.0).update(entry.id.as_bytes());
        if let Some(options) = entries.get(&format!("{path}.options")) {
            hasher.update(&options.file.hash.0);
        }
        let by_id = outline.uses.iter().filter_map(|id| paths.get(id)).map(String::as_str);
        let by_name = outline.uses_names.iter().filter_map(|name| self.by_name.get(&**name));
        for used in by_id.chain(by_name.flatten().copied()).collect::<BTreeSet<_>>() {
            hasher.update(self.resolve(used)?.fingerprint.as_bytes());
        }

        let (mut nodes, mut depth) = (outline.nodes, outline.depth);
        for id in &outline.instances {
            let prefab = self.resolve(paths.get(id).ok_or_else(|| {
                let message = format!(
                    "a prefab or model in this scene is missing: no .meta file has the id {id}. \
                     Bring it back together with its .meta file."
                );
                Problem::new(path, message)
            })?)?;
            nodes += prefab.nodes;
            depth = depth.max(outline.depth + prefab.depth);
            if nodes > MAX_NODES {
                let message = format!("with its prefabs, this scene has over {MAX_NODES} nodes");
                return Err(Problem::new(path, message));
            }
        }
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        Ok(Resolved { fingerprint: hasher.finalize(), nodes, depth })
    }
}

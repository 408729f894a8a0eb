//! Files together: prefabs that nest or multiply, and many small files that each unpack.

use std::collections::{BTreeMap, BTreeSet};

use kumpu_pack::Problem;

use super::Catalog;
use crate::limits::{DEPTH, GAME_WEIGHT, NODES};
use crate::outline::{MODELS, Outline, SCENES, has_extension};

/// A file together with all that it depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Resolved {
    pub fingerprint: blake3::Hash,
    /// The fingerprint of what it depends on, without itself.
    pub uses: blake3::Hash,
    pub copy_weight: u64,
    /// Of the file once it is loaded, without those that it uses.
    weight: u64,
    nodes: u64,
    depth: usize,
}

type Verdicts = BTreeMap<String, Result<Resolved, Problem>>;

pub(super) fn all(catalog: &Catalog) -> Verdicts {
    let mut resolver = Resolver::new(catalog);
    let paths = catalog.entries.keys();
    // A script can show any scene or model. Other files are loaded only for one of those.
    let (shown, others): (Vec<_>, Vec<_>) =
        paths.partition(|path| has_extension(path, SCENES) || has_extension(path, MODELS));
    shown.iter().for_each(|path| drop(resolver.resolve(path)));
    let overweight = check_weight(&resolver.resolved).err();
    others.iter().for_each(|path| drop(resolver.resolve(path)));
    if let Some(problem) = overweight {
        resolver
            .resolved
            .extend(shown.into_iter().map(|path| (path.clone(), Err(problem.clone()))));
    }
    resolver.resolved
}

fn check_weight(files: &Verdicts) -> Result<(), Problem> {
    let weights = files.iter().filter_map(|(path, file)| Some((file.as_ref().ok()?.weight, path)));
    let total = weights.clone().fold(0u64, |total, (weight, _)| total.saturating_add(weight));
    let Some((heaviest, path)) = weights.max().filter(|_| total > GAME_WEIGHT) else {
        return Ok(());
    };
    let message = format!(
        "the game's scenes and models would take {} MiB of memory with what they use, and the limit \
         is {} MiB. This file takes the most, {} MiB. Use fewer or smaller pictures, sounds, meshes, \
         terrains, probes or particles.",
        total >> 20,
        GAME_WEIGHT >> 20,
        heaviest >> 20
    );
    Err(Problem::new(path, message))
}

struct Resolver<'a> {
    catalog: &'a Catalog,
    by_name: BTreeMap<&'a str, Vec<&'a str>>,
    open: Vec<&'a str>,
    resolved: Verdicts,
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
            let message = format!("this file holds itself: {chain} holds {path}");
            return Err(Problem::new(path, message));
        }
        self.open.push(path);
        let resolved = self.combine(path);
        self.open.pop();
        self.resolved.insert(path.into(), resolved.clone());
        resolved
    }

    fn combine(&mut self, path: &'a str) -> Result<Resolved, Problem> {
        if self.open.len() > DEPTH {
            return Err(too_deep(path));
        }
        let Catalog { entries, paths, .. } = self.catalog;
        let entry = &entries[path];
        let outline = (*entry.outline).as_ref().map_err(Problem::clone)?;

        let mut reads = BTreeMap::<&str, u64>::new();
        outline.uses_names.iter().for_each(|name| *reads.entry(name).or_default() += 1);
        let named = |name: &str| self.by_name.get(name).into_iter().flatten().copied();
        let by_id = outline.uses.iter().filter_map(|id| paths.get(id)).map(String::as_str);
        let used: BTreeSet<_> = by_id.chain(reads.keys().flat_map(|name| named(name))).collect();
        let read_weight: u64 = (reads.iter())
            .filter_map(|(name, n)| {
                named(name).map(|at| n * entries[at].file.bytes.len() as u64).max()
            })
            .sum();

        let mut uses = blake3::Hasher::new();
        for used in used {
            uses.update(self.resolve(used)?.fingerprint.as_bytes());
        }
        let mut whole = uses.clone();
        whole.update(&entry.file.hash.0).update(entry.id.as_bytes());
        if let Some(options) = entries.get(&format!("{path}.options")) {
            whole.update(&options.file.hash.0);
        }

        let faces = outline.sky.iter().filter_map(|id| self.catalog.outline(paths.get(id)?));
        let sky_weight = faces.map(|face| face.shared_weight.saturating_mul(6)).max().unwrap_or(0);
        let (nodes, depth, copy_weight) = self.with_prefabs(path, outline)?;
        let weights = [outline.shared_weight, copy_weight, read_weight, sky_weight];
        let weight = weights.into_iter().fold(0, u64::saturating_add);
        let (fingerprint, uses) = (whole.finalize(), uses.finalize());
        Ok(Resolved { fingerprint, uses, copy_weight, weight, nodes, depth })
    }

    /// Gives the nodes, the depth and the weight of one copy.
    fn with_prefabs(
        &mut self,
        path: &str,
        outline: &Outline,
    ) -> Result<(u64, usize, u64), Problem> {
        let (mut nodes, mut depth, mut weight) =
            (outline.nodes, outline.depth, outline.copy_weight);
        for (id, copies) in &outline.prefabs {
            let prefab_path = self.catalog.paths.get(id).ok_or_else(|| {
                let message = format!(
                    "a prefab or model in this scene is missing: no .meta file has the id {id}. \
                     Bring it back together with its .meta file."
                );
                Problem::new(path, message)
            })?;
            let prefab = self.resolve(prefab_path)?;
            let alike =
                if has_extension(prefab_path, MODELS) { copies.by_name } else { copies.by_handle };
            nodes += copies.instances * prefab.nodes;
            depth = depth.max(outline.depth + prefab.depth);
            weight = weight
                .saturating_add(prefab.copy_weight.saturating_mul(alike.max(copies.instances)));
        }
        if nodes > NODES {
            let message = format!("with its prefabs, this scene has over {NODES} nodes");
            return Err(Problem::new(path, message));
        }
        if depth > DEPTH { Err(too_deep(path)) } else { Ok((nodes, depth, weight)) }
    }
}

fn too_deep(path: &str) -> Problem {
    Problem::new(path, format!("prefabs and nodes nest over {DEPTH} deep"))
}

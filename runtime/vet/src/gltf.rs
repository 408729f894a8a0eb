//! The glTF reader checks its indices, but not that the nodes form a tree or that the sizes are
//! sane. And Fyrox reads an array anew for each thing that names it.

mod mend;
mod pictures;

use serde_json::Value;

pub use self::mend::mend;
use crate::limits::{MODEL_KEYS, MODEL_NAME, MODEL_NODES, MODEL_VALUES};
use crate::outline::Outline;
use crate::scene::{NODE_WEIGHT, descend};

/// Of the binary form.
const MAGIC: &[u8] = b"glTF";

type Checked<T> = Result<T, String>;

pub fn outline(bytes: &[u8]) -> Checked<Outline> {
    let (json, rest) = match bytes.starts_with(MAGIC) {
        true => bytes.get(12..).and_then(chunk).ok_or("it ends too early")?,
        false => (bytes, &[][..]),
    };
    let count = |marks: &[u8]| json.iter().filter(|byte| marks.contains(byte)).count() as u64;
    let values = count(b"{[,");
    if values > MODEL_VALUES {
        return Err(format!("it holds over {MODEL_VALUES} values"));
    }
    let document: Value = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    check_names(object(&document)?, false)?;
    let nodes = list(&document, "nodes")?;
    let depth = depth(nodes)?;

    let counts = list(&document, "accessors")?.iter().map(|accessor| {
        let count = accessor["count"].as_u64().filter(|count| (1..1 << 32).contains(count));
        count.ok_or("an array of it is empty or endless")
    });
    let counts = Counts(counts.collect::<Result<_, _>>()?);
    let meshes = Meshes::weigh(&document, &counts)?;
    let (tracks, keys_weight) = weigh_animations(&document, &counts, meshes.most_targets)?;
    let skins = list(&document, "skins")?.iter().map(|skin| items(&skin["joints"]).len() as u64);
    let (joints, most_joints) = (skins.clone().sum::<u64>(), skins.max().unwrap_or(0));
    let surfaces = (nodes.iter().filter(|node| node.get("mesh").is_some()).count() as u64)
        .saturating_mul(meshes.most_surfaces * (256 + 8 * most_joints) + meshes.most_targets * 256);

    let binary = chunk(rest).map_or(&[][..], |(binary, _)| binary);
    let pictures = pictures::weight(&document, binary)?;
    let parsed = 2 * bytes.len() as u64 + 100 * values + 2048 * count(b"{");
    Ok(Outline {
        nodes: nodes.len() as u64 + 1,
        depth: depth + 1,
        shared_weight: sum([parsed, pictures, meshes.weight, keys_weight]),
        copy_weight: sum([(nodes.len() as u64 + joints) * NODE_WEIGHT, surfaces, tracks * 256]),
        uses_names: file_names(&document)?,
        ..Outline::default()
    })
}

/// The contents of a GLB chunk, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_le_bytes(*bytes.first_chunk()?);
    bytes.get(8..)?.split_at_checked(length as usize)
}

fn sum(weights: impl IntoIterator<Item = u64>) -> u64 {
    weights.into_iter().fold(0, u64::saturating_add)
}

/// The glTF reader would also take a list for an object, and so see fields that we do not.
fn object(value: &Value) -> Checked<&Value> {
    if value.is_object() {
        Ok(value)
    } else {
        Err("it has a list where an object should be".into())
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn list<'a>(owner: &'a Value, name: &str) -> Checked<&'a [Value]> {
    let objects = items(&owner[name]);
    objects.iter().try_for_each(|item| object(item).map(drop)).map(|()| objects)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// Fyrox copies a name to each node under it, and to each user of a mesh.
fn check_names(value: &Value, is_name: bool) -> Checked<()> {
    match value {
        Value::String(name) if is_name && name.len() > MODEL_NAME => {
            Err(format!("a name in it is longer than {MODEL_NAME} bytes"))
        }
        Value::Array(items) => items.iter().try_for_each(|item| check_names(item, is_name)),
        Value::Object(fields) => (fields.iter())
            .try_for_each(|(key, field)| check_names(field, key == "name" || key == "targetNames")),
        _ => Ok(()),
    }
}

fn depth(nodes: &[Value]) -> Checked<usize> {
    if nodes.len() > MODEL_NODES {
        return Err(format!("it has over {MODEL_NODES} nodes"));
    }
    let node = |child| index(child).filter(|&child| child < nodes.len());
    let children = nodes.iter().map(|parent| items(&parent["children"]).iter().map(node).collect());
    let children: Vec<Vec<usize>> =
        children.collect::<Option<_>>().ok_or("a node has a child that does not exist")?;
    let mut is_top = vec![true; nodes.len()];
    children.iter().flatten().for_each(|&child| is_top[child] = false);
    let (found_under, depth) = descend(&children, (0..nodes.len()).filter(|&n| is_top[n]))?;
    if found_under.contains(&None) { Err("a node is its own ancestor".into()) } else { Ok(depth) }
}

fn file_names(document: &Value) -> Checked<Vec<String>> {
    let files = list(document, "buffers")?.iter().chain(list(document, "images")?);
    let uris =
        files.filter_map(|file| file["uri"].as_str().filter(|uri| !uri.starts_with("data:")));
    let name = |uri: &str| match uri.rsplit(['/', '\\']).next() {
        None | Some("" | "." | "..") => Err("it names a folder where a file should be".into()),
        Some(name) => Ok(name.into()),
    };
    uris.map(name).collect()
}

/// How many elements each accessor has. A sparse one may have any number, in no bytes at all.
struct Counts(Vec<u64>);

impl Counts {
    fn of(&self, accessor: &Value) -> u64 {
        index(accessor).and_then(|at| self.0.get(at)).copied().unwrap_or(0)
    }
}

#[derive(Default)]
struct Meshes {
    weight: u64,
    most_surfaces: u64,
    most_targets: u64,
}

impl Meshes {
    fn weigh(document: &Value, counts: &Counts) -> Checked<Self> {
        let (mut all, mut weights) = (Self::default(), Vec::new());
        for mesh in list(document, "meshes")? {
            let (surfaces, mut weight) = (list(mesh, "primitives")?, 0);
            for surface in surfaces {
                let vertices = counts.of(&surface["attributes"]["POSITION"]);
                let targets = list(surface, "targets")?;
                let parts = targets.iter().flat_map(|target| {
                    let moved = ["POSITION", "NORMAL", "TANGENT"].map(|of| counts.of(&target[of]));
                    [MODEL_NAME as u64, 20 * vertices, 24 * sum(moved)]
                });
                let indices = counts.of(&surface["indices"]);
                weight = sum(parts.chain([weight, 2048, 160 * vertices, 16 * indices]));
                all.most_targets = all.most_targets.max(targets.len() as u64);
            }
            all.most_surfaces = all.most_surfaces.max(surfaces.len() as u64);
            all.most_targets = all.most_targets.max(items(&mesh["weights"]).len() as u64);
            weights.push(weight);
        }
        let shown = list(document, "nodes")?.iter().filter_map(|node| index(&node["mesh"]));
        Ok(Self { weight: sum(shown.filter_map(|mesh| weights.get(mesh).copied())), ..all })
    }
}

/// Gives the number of tracks, and the weight of their keys.
fn weigh_animations(document: &Value, counts: &Counts, most_targets: u64) -> Checked<(u64, u64)> {
    let (mut tracks, mut weight) = (0, 0);
    for animation in list(document, "animations")? {
        let samplers = list(animation, "samplers")?;
        for channel in list(animation, "channels")? {
            let sampler = index(&channel["sampler"]).and_then(|at| samplers.get(at));
            let [keys, values] =
                ["input", "output"].map(|part| sampler.map_or(0, |of| counts.of(&of[part])));
            if keys > MODEL_KEYS {
                return Err(format!("an animation has over {MODEL_KEYS} keys in one track"));
            }
            let is_morph = object(&channel["target"])?["path"] == "weights";
            let (own, curves) = if is_morph { (most_targets, most_targets) } else { (1, 4) };
            tracks += own;
            weight = sum([weight, 64 * curves * (keys + 8), 16 * values]);
        }
    }
    Ok((tracks, weight))
}

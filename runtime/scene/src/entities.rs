//! Which nodes of a scene become entities, and their ids. Baking and drawing both go by this.

use std::collections::{HashMap, HashSet};

use fyrox::core::{algebra::Matrix4, pool::Handle};
use fyrox::graph::{NodeMapping, PrefabData, SceneGraph};
use fyrox::scene::{graph::Graph, node::Node};
use glamx::Mat4;
use kumpu_level::{NodeId, Pose, Quat};

use crate::script::{PropValue, Settings, settings};

pub struct Entity {
    pub id: NodeId,
    pub handle: Handle<Node>,
    pub parent: Option<u32>,
    pub pose: Pose,
    pub behaviour: Option<Settings>,
}

/// The nodes from `root` down, parents first. A disabled node is not part of the game.
pub fn enabled_nodes(graph: &Graph, root: Handle<Node>) -> Vec<Handle<Node>> {
    let (mut found, mut open) = (Vec::new(), vec![root]);
    while let Some(handle) = open.pop() {
        found.push(handle);
        open.extend(graph[handle].children().iter().rev().filter(|&&c| graph[c].is_enabled()));
    }
    found
}

/// A pivot with no children marks a place, unless it is the tip of a model's skeleton.
pub fn is_marker(node: &Node) -> bool {
    let is_from_model = || {
        node.root_resource().is_some_and(|file| file.data_ref().mapping() == NodeMapping::UseNames)
    };
    node.is_pivot() && node.children().is_empty() && !is_from_model()
}

/// In the order of `Level::nodes`.
pub fn entities(graph: &Graph, root: Handle<Node>) -> Vec<Entity> {
    let nodes = enabled_nodes(graph, root);
    let mut behaviours: HashMap<_, _> =
        nodes.iter().filter_map(|&node| Some((node, settings(graph, node)?))).collect();
    let named_by_props: HashSet<_> = (behaviours.values().flat_map(|b| b.props.values()))
        .filter_map(|value| if let PropValue::Node(node) = value { Some(*node) } else { None })
        .collect();
    let is_bare = graph[root].is_pivot()
        && graph[root].tag().is_empty()
        && !behaviours.contains_key(&root)
        && !named_by_props.contains(&root);
    let skipped = match graph[root].children() {
        &[only] if is_bare && nodes.len() > 1 && graph[only].is_rigid_body() => 1,
        _ => 0,
    };

    let mut entities = Vec::new();
    let mut owners = HashMap::new();
    let mut ids = HashSet::from([NodeId::ROOT]);
    for &handle in &nodes[skipped..] {
        let node = &graph[handle];
        let parent = owners.get(&node.parent()).copied();
        let behaviour = behaviours.remove(&handle);
        let (id, pose) = if node.is_rigid_body()
            || parent.is_some()
                && (behaviour.is_some()
                    || !node.tag().is_empty()
                    || named_by_props.contains(&handle)
                    || is_marker(node))
        {
            (fresh_id(graph, handle, &mut ids), pose_of(&node.global_transform()))
        } else if let Some(parent) = parent {
            owners.insert(handle, parent);
            continue;
        } else {
            (NodeId::ROOT, Pose::IDENTITY)
        };
        owners.insert(handle, entities.len() as u32);
        entities.push(Entity { id, handle, parent, pose, behaviour });
    }
    entities
}

/// A node keeps its handle when its file is saved. Fyrox's own instance id will not do, since all
/// instances of a prefab share it. A node that a prefab gained later has no handle in the file, so
/// the nodes of an instance go by its top and their handle in the prefab.
fn fresh_id(graph: &Graph, handle: Handle<Node>, taken: &mut HashSet<NodeId>) -> NodeId {
    let node = &graph[handle];
    let prefab = node.resource();
    let top = prefab.is_some().then(|| {
        graph.find_handle_up(handle, &mut |up| {
            up.is_resource_instance_root() && up.resource() == prefab
        })
    });
    let mut hasher = blake3::Hasher::new();
    let mut mix = |part: Handle<Node>| {
        hasher.update(&part.index().to_le_bytes()).update(&part.generation().to_le_bytes());
        NodeId(u64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("32 bytes")))
    };
    let mut id = match top {
        Some(top) => [top, node.original_handle_in_resource()].map(&mut mix)[1],
        None => mix(handle),
    };
    // An author can duplicate a node inside an instance.
    while !taken.insert(id) {
        id = mix(handle);
    }
    id
}

pub fn matrix(transform: &Matrix4<f32>) -> Mat4 {
    Mat4::from_cols_slice(transform.as_slice())
}

/// A transform without its scale.
pub fn pose_of(transform: &Matrix4<f32>) -> Pose {
    let transform = matrix(transform);
    let rotation = Some(transform)
        .filter(|transform| transform.determinant() != 0.0)
        .map(|transform| transform.to_scale_rotation_translation().1.normalize())
        .filter(|rotation| rotation.is_finite());
    Pose::from_parts(transform.w_axis.truncate(), rotation.unwrap_or(Quat::IDENTITY))
}

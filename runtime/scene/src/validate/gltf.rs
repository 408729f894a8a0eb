//! The glTF reader checks its indices, but not that the nodes form a tree or that the sizes are
//! sane.

use serde::Deserialize;

use super::{Outline, graph::descend};

const MAX_NODES: usize = 10_000;
const MAX_ELEMENTS: u64 = 32_000_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    nodes: Vec<Item>,
    accessors: Vec<Item>,
    buffers: Vec<Item>,
    images: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    children: Vec<usize>,
    count: u32,
    uri: Option<String>,
}

pub fn outline(bytes: &[u8]) -> Result<Outline, String> {
    read(bytes).map_err(|why| format!("this model cannot be loaded: {why}"))
}

fn read(bytes: &[u8]) -> Result<Outline, String> {
    let json = match bytes.starts_with(b"glTF") {
        true => first_chunk(bytes).ok_or("it ends too early")?,
        false => bytes,
    };
    let document: Document = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    let nodes = document.nodes.len();
    if nodes > MAX_NODES {
        return Err(format!("it has over {MAX_NODES} nodes"));
    }
    if document.accessors.iter().map(|array| u64::from(array.count)).sum::<u64>() > MAX_ELEMENTS {
        return Err(format!("its arrays hold over {MAX_ELEMENTS} elements"));
    }

    let children: Vec<_> = document.nodes.into_iter().map(|node| node.children).collect();
    let mut is_top = vec![true; nodes];
    for &child in children.iter().flatten() {
        *is_top.get_mut(child).ok_or("a node has a child that does not exist")? = false;
    }
    let (found_under, depth) = descend(&children, (0..nodes).filter(|&n| is_top[n]).collect())?;
    if found_under.contains(&None) {
        return Err("a node is its own ancestor".into());
    }
    let uses_names = (document.buffers.iter().chain(&document.images))
        .filter_map(|item| item.uri.as_deref().filter(|uri| !uri.starts_with("data:")))
        .filter_map(|uri| uri.rsplit('/').next().map(String::from))
        .collect();
    Ok(Outline { nodes: nodes + 1, depth: depth + 1, uses_names, ..Outline::default() })
}

fn first_chunk(bytes: &[u8]) -> Option<&[u8]> {
    let length = u32::from_le_bytes(*bytes.get(12..)?.first_chunk()?);
    bytes.get(20..)?.get(..length as usize)
}

//! Rewrites a model that has passed, so that Fyrox reads what it means.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{MAGIC, chunk, index};

pub fn mend(bytes: &[u8]) -> Vec<u8> {
    let Some((json, rest)) = bytes.get(12..).filter(|_| bytes.starts_with(MAGIC)).and_then(chunk)
    else {
        return mend_json(bytes);
    };
    let mut json = mend_json(json);
    json.resize(json.len().next_multiple_of(4), b' ');
    let [whole, own] = [20 + json.len() + rest.len(), json.len()].map(|n| (n as u32).to_le_bytes());
    [&bytes[..8], &whole, &own, &bytes[16..20], &json, rest].concat()
}

fn mend_json(json: &[u8]) -> Vec<u8> {
    let mut document: Value = serde_json::from_slice(json).expect("it has been read once");
    for list in ["buffers", "images"] {
        items(&mut document, list).filter_map(|file| file.get_mut("uri")).for_each(respell);
    }
    renumber_meshes(&mut document);
    document.to_string().into()
}

fn items<'a>(document: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> {
    document.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Fyrox reads inline data as base64 of another alphabet, with no padding.
fn respell(uri: &mut Value) {
    let inline = uri.as_str().filter(|uri| uri.starts_with("data:"));
    if let Some((head, data)) = inline.and_then(|uri| uri.split_once(',')) {
        let data = data.trim_end_matches('=').replace('+', "-").replace('/', "_");
        *uri = format!("{head},{data}").into();
    }
}

/// Fyrox lists the mesh of each node that has one, and then looks a node's mesh up in that list by
/// its number. So each mesh is given the place of the first node that shows it.
fn renumber_meshes(document: &mut Value) {
    let mut old: Vec<_> = items(document, "meshes").map(Value::take).collect();
    let (mut meshes, mut places) = (Vec::new(), HashMap::new());
    for number in items(document, "nodes").filter_map(|node| node.get_mut("mesh")) {
        let Some(at) = index(number).filter(|&at| at < old.len()) else {
            // One that does not exist must not come to.
            *number = if number.is_null() { Value::Null } else { u32::MAX.into() };
            continue;
        };
        *number = (*places.entry(at).or_insert(meshes.len())).into();
        meshes.push(std::mem::replace(&mut old[at], json!({ "primitives": [] })));
    }
    document["meshes"] = meshes.into();
}

//! The glTF reader checks its indices, but not that the nodes form a tree or that the sizes are
//! sane.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::Deserialize;

use super::{Outline, graph::descend, picture};

const MAX_NODES: usize = 10_000;
const MAX_ELEMENTS: u64 = 32_000_000;
const MAX_PIXELS: u64 = 128_000_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    nodes: Vec<Item>,
    accessors: Vec<Item>,
    buffers: Vec<Item>,
    buffer_views: Vec<Item>,
    images: Vec<Item>,
    textures: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    children: Vec<usize>,
    count: u32,
    uri: Option<String>,
    source: usize,
    buffer_view: Option<usize>,
    buffer: usize,
    byte_offset: usize,
    byte_length: usize,
}

pub fn outline(bytes: &[u8]) -> Result<Outline, String> {
    read(bytes).map_err(|why| format!("this model cannot be loaded: {why}"))
}

fn read(bytes: &[u8]) -> Result<Outline, String> {
    let (json, rest) = match bytes.starts_with(b"glTF") {
        true => bytes.get(12..).and_then(chunk).ok_or("it ends too early")?,
        false => (bytes, &[][..]),
    };
    let document: Document = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    let nodes = document.nodes.len();
    if nodes > MAX_NODES {
        return Err(format!("it has over {MAX_NODES} nodes"));
    }
    if document.accessors.iter().map(|array| u64::from(array.count)).sum::<u64>() > MAX_ELEMENTS {
        return Err(format!("its arrays hold over {MAX_ELEMENTS} elements"));
    }

    check_pictures(&document, chunk(rest).map_or(&[], |(binary, _)| binary))?;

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

/// The contents of a GLB chunk, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_le_bytes(*bytes.first_chunk()?);
    bytes.get(8..)?.split_at_checked(length as usize)
}

/// Pictures in files of their own are checked as those files.
fn check_pictures(document: &Document, binary: &[u8]) -> Result<(), String> {
    let inline = |item: &Item| {
        let (_, data) = item.uri.as_ref()?.strip_prefix("data:")?.split_once(',')?;
        Some(STANDARD_NO_PAD.decode(data.trim_end_matches('=')).map_err(|_| "it has bad base64"))
    };
    let buffers: Vec<_> = (document.buffers.iter())
        .map(|buffer| match buffer.uri {
            None => Ok(Some(Cow::from(binary))),
            Some(_) => inline(buffer).transpose().map(|bytes| bytes.map(Cow::from)),
        })
        .collect::<Result<_, _>>()?;
    let in_buffer = |view: usize| {
        let view = document.buffer_views.get(view)?;
        buffers.get(view.buffer)?.as_ref()?.get(view.byte_offset..)?.get(..view.byte_length)
    };
    let sizes = document.images.iter().map(|image| match image.buffer_view {
        Some(view) => {
            picture::pixels(in_buffer(view).ok_or("a picture lies outside it. Export it as .glb")?)
        }
        None => inline(image).map_or(Ok(0), |bytes| picture::pixels(&bytes?)),
    });
    let sizes = sizes.collect::<Result<Vec<_>, _>>()?;
    // Fyrox decodes a picture anew for each texture that names it.
    let decoded = document.textures.iter().filter_map(|texture| sizes.get(texture.source));
    if decoded.sum::<u64>() > MAX_PIXELS {
        return Err(format!("its textures hold over {MAX_PIXELS} pixels"));
    }
    Ok(())
}

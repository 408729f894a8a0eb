//! The pictures inside a model. Those in files of their own are checked as those files.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde_json::Value;

use super::{Checked, index, list, sum};
use crate::picture;

pub fn weight(document: &Value, binary: &[u8]) -> Checked<u64> {
    let buffers = list(document, "buffers")?.iter().map(|buffer| match buffer["uri"] {
        Value::Null => Ok(Some(Cow::from(binary))),
        _ => Ok(inline(buffer)?.map(Cow::from)),
    });
    let buffers: Vec<_> = buffers.collect::<Checked<_>>()?;
    let views = list(document, "bufferViews")?;
    let in_buffer = |view: &Value| {
        let view = views.get(index(view)?)?;
        let buffer = buffers.get(index(&view["buffer"])?)?.as_ref()?;
        buffer.get(index(&view["byteOffset"]).unwrap_or(0)..)?.get(..index(&view["byteLength"])?)
    };
    let weights = list(document, "images")?.iter().map(|image| match &image["bufferView"] {
        Value::Null => inline(image)?.map_or(Ok(0), |bytes| picture::weight(&bytes)),
        view => {
            picture::weight(in_buffer(view).ok_or("a picture lies outside it. Export it as .glb")?)
        }
    });
    let weights: Vec<_> = weights.collect::<Checked<_>>()?;
    // Fyrox decodes a picture anew for each texture that names it.
    let textures = list(document, "textures")?.iter();
    Ok(sum(textures.filter_map(|texture| weights.get(index(&texture["source"])?).copied())))
}

fn inline(file: &Value) -> Checked<Option<Vec<u8>>> {
    let data = file["uri"].as_str().and_then(|uri| uri.strip_prefix("data:")?.split_once(','));
    let decoded = data.map(|(_, data)| STANDARD_NO_PAD.decode(data.trim_end_matches('=')));
    decoded.transpose().map_err(|_| "it has bad base64".into())
}

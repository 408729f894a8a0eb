//! Fyrox's own files: scenes, materials and meshes.

mod binary;
mod graph;
mod layout;
mod survey;
mod text;
mod tree;
mod values;

use kumpu_pack::Problem;

pub(crate) use self::graph::descend;
pub(crate) use self::layout::{Layout, any_within, id_from};
pub(crate) use self::survey::NODE_WEIGHT;
use self::tree::{Cursor, Fault, Region};
use self::{graph::Links, survey::Survey};
use crate::outline::{Outline, SCENES, has_extension};

pub(crate) const NO_SHADERS: &str = "a game cannot have shaders of its own, since one could hang a \
                                     guest's graphics card. Use a built-in shader";
/// The only version of the format that Fyrox 1.0 writes.
const VERSION: u32 = 0;

pub(crate) fn outline(path: &str, bytes: &[u8]) -> Result<Outline, Problem> {
    let is_text = bytes.starts_with(text::MAGIC);
    read(bytes, is_text, has_extension(path, SCENES)).map_err(|Fault { at, why }| {
        let problem = Problem::new(path, format!("this file cannot be loaded: {why}"));
        let line = || bytes[..at].iter().filter(|&&byte| byte == b'\n').count() as u32 + 1;
        if is_text { problem.at(line()) } else { problem }
    })
}

fn read(bytes: &[u8], is_text: bool, is_scene: bool) -> Result<Outline, Fault> {
    if !is_text && !bytes.starts_with(binary::MAGIC) {
        return Err(Fault::new(0, "it is not in a format of Fyrox 1.0"));
    }
    let (mut survey, mut links) = (Survey::default(), Links::default());
    let mut take_node = |record: &Region| {
        links.add(record);
        survey.node(record)
    };
    let cursor = &mut Cursor::new(bytes, &mut take_node);
    if VERSION < if is_text { text::version(cursor) } else { binary::version(cursor) }? {
        return Err(Fault::new(0, "a newer Fyrox saved it. Save it with `kumpu edit`"));
    }
    let file = if is_text { text::region(cursor) } else { binary::region(cursor) }?;
    let mut outline = survey.finish(&file)?;
    outline.shared_weight = outline.shared_weight.saturating_add(2 * bytes.len() as u64);
    outline.layout.is_text = is_text;
    if is_scene {
        links.finish(&file, &mut outline)?;
        outline.layout.find_settings(&file);
    }
    Ok(outline)
}

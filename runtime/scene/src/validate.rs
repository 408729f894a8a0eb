//! Fyrox's reader trusts its file: it allocates what a length claims, recurses as deep as the file
//! nests, and copies arrays without checking their size. None of that can be caught afterwards, so
//! we read the file first.

mod binary;
mod gltf;
mod graph;
mod picture;
mod text;
mod tree;

use fyrox::core::visitor::{CURRENT_VERSION, Format, Visitor};
use fyrox::core::{TypeUuidProvider, Uuid};
use fyrox::{gui::UserInterface, resource::model::Model};
use kumpu_pack::Problem;

use self::tree::{Fault, Region, Value};
use crate::LuaScript;

/// Of a hierarchy of nodes, with those of its prefabs.
pub(crate) const MAX_DEPTH: usize = 200;

/// What checking a file tells about it.
#[derive(Default)]
pub(crate) struct Outline {
    pub nodes: usize,
    pub depth: usize,
    /// The resources that it uses, and the names of the files that a glTF model does.
    pub uses: Vec<Uuid>,
    pub uses_names: Vec<String>,
    /// The prefab of each instance.
    pub instances: Vec<Uuid>,
    /// The id of each embedded resource, and where in the file it is written.
    pub embedded: Vec<(Uuid, usize)>,
    /// How many scripts are not ours. Fyrox drops them without a word.
    pub foreign_scripts: usize,
}

/// Checks that a file is safe to hand to Fyrox: a scene, material or mesh in its text or binary
/// form, a glTF model, or a picture. Any other kind of file passes.
pub fn validate(path: &str, bytes: &[u8]) -> Result<(), Problem> {
    outline(path, bytes).map(drop)
}

pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

pub(crate) fn outline(path: &str, bytes: &[u8]) -> Result<Outline, Problem> {
    if has_extension(path, &["glb", "gltf"]) {
        return gltf::outline(bytes).map_err(|why| Problem::new(path, why));
    }
    if has_extension(path, picture::EXTENSIONS) {
        picture::pixels(bytes).map_err(|why| Problem::new(path, why))?;
    }
    if !has_extension(path, &["rgs", "material", "surface"]) {
        return Ok(Outline::default());
    }
    let format = Visitor::detect_format_from_slice(bytes);
    let read = match format {
        Format::Ascii => text::read(bytes),
        Format::Binary => binary::read(bytes),
        Format::Unknown => Err(Fault::new(0, "it is not in a format of Fyrox 1.0")),
    };
    read.and_then(|(version, root)| inspect(version, &root, has_extension(path, &["rgs"]))).map_err(
        |Fault { at, why }| {
            let problem = Problem::new(path, format!("this file cannot be loaded: {why}"));
            let line = || bytes[..at].iter().filter(|&&byte| byte == b'\n').count() as u32 + 1;
            if format == Format::Ascii { problem.at(line()) } else { problem }
        },
    )
}

fn inspect(version: u32, root: &Region, is_scene: bool) -> Result<Outline, Fault> {
    if version > CURRENT_VERSION {
        return Err(Fault::new(0, "a newer Fyrox saved it. Save it with `kumpu edit`"));
    }
    let mut outline = Outline::default();
    check_region(root, &mut Vec::new(), &mut outline)?;
    if is_scene {
        (outline.nodes, outline.depth) = graph::check(root)?;
    }
    outline.uses.sort();
    outline.uses.dedup();
    Ok(outline)
}

/// `open` holds the ids of the shared values that this region is inside of.
fn check_region(region: &Region, open: &mut Vec<u64>, outline: &mut Outline) -> Result<(), Fault> {
    for field in &region.fields {
        check_field(region.name, field.name, &field.value).map_err(|why| region.fault(why))?;
    }
    if let Some(&Value::Uuid(uuid, at)) = region.field("Uuid") {
        match region.child("Embedded") {
            Some(_) => outline.embedded.push((uuid, at)),
            None => outline.uses.push(uuid),
        }
    }
    if region.whole("IsResourceInstance") == Some(1) {
        let prefab = region.find(&["Resource", "Data"]).and_then(|data| data.uuid("Uuid"));
        outline.instances.push(prefab.ok_or_else(|| region.fault("an instance has no prefab"))?);
    }
    if let Some(vertices) = region.child("VertexBuffer") {
        check_mesh(region, vertices).ok_or_else(|| region.fault("a mesh is damaged"))?;
    }
    match (region.name, region.uuid("TypeUuid")) {
        ("ArcData", Some(kind))
            if [Model::type_uuid(), UserInterface::type_uuid()].contains(&kind) =>
        {
            return Err(region.fault("a scene or a user interface is embedded in it"));
        }
        ("Scripts", _) => {
            let kinds = region.children.iter().filter_map(|script| script.uuid("TypeUuid"));
            outline.foreign_scripts +=
                kinds.filter(|kind| !kind.is_nil() && *kind != LuaScript::type_uuid()).count();
        }
        _ => {}
    }

    let outside = open.len();
    if let (Some(id), "Embedded") = (region.whole("Id"), region.name) {
        if open.contains(&id) {
            return Err(region.fault("a resource holds itself"));
        }
        open.push(id);
    }
    region.children.iter().try_for_each(|child| check_region(child, open, outline))?;
    open.truncate(outside);
    Ok(())
}

fn check_field(region: &str, field: &str, value: &Value) -> Result<(), String> {
    // A property that a prefab can pass on is a region of that name around a field "Value".
    let name = if field == "Value" { region } else { field };
    let within =
        |values: &[u64], least, most| match values.iter().all(|v| (least..=most).contains(v)) {
            true => Ok(()),
            false => Err(format!("{name} must be from {least} to {most}")),
        };
    let whole_elements = |length: usize, size| match length.is_multiple_of(size) {
        true => Ok(()),
        false => Err(format!("the array {field} ends in the middle of an element")),
    };
    match (value, name) {
        (Value::Array { kind, element, length }, _) => {
            let size = [1, 1, 2, 2, 4, 4, 8, 8, 4, 8].get(*kind as usize);
            if size != Some(element) {
                return Err(format!("the array {field} has the wrong size of element"));
            }
            whole_elements(*length, *element as usize)
        }
        // A blob does not say what it holds: these are all the places where it is not bytes.
        (Value::Blob(bytes), _) => whole_elements(
            bytes.len(),
            match (region, field) {
                ("GeometryBuffer", _) | (_, "Triangles") => 12,
                (_, "SecondTexCoords" | "Value") => 8,
                (_, "AdditionalVertices") => 4,
                _ => 1,
            },
        ),
        (Value::Pair(size), "BlockSize") => within(size, 4, 1024),
        (Value::Pair(size), "HeightMapSize") => within(size, 4, 4099),
        (Value::Pair(size), "MaskSize") => within(size, 1, 4096),
        (Value::Whole(rate), "SpawnRate") => within(&[*rate], 0, 100_000),
        (Value::Whole(size), "Resolution") => within(&[*size], 1, 2048),
        _ => Ok(()),
    }
}

/// The graphics driver reads a mesh by the counts and offsets that it is given.
fn check_mesh(mesh: &Region, vertices: &Region) -> Option<()> {
    let (size, count) = (vertices.whole("VertexSize")?, vertices.whole("VertexCount")?);
    let Value::Array { length, .. } = vertices.field("Data")? else { return None };
    let Value::Blob(triangles) = mesh.child("GeometryBuffer")?.field("Data")? else { return None };
    let mut sound = size.checked_mul(count)? == *length as u64 && (size > 0 || count == 0);
    sound &= triangles.as_chunks().0.iter().all(|&at| u64::from(u32::from_le_bytes(at)) < count);
    vertices.each(&mut |attribute| {
        if let (Some(offset), Some(parts)) = (attribute.whole("Offset"), attribute.whole("Size")) {
            let kind = attribute.child("DataType").and_then(|kind| kind.whole("Id"));
            let part = kind.and_then(|kind| [4, 4, 2, 1].get(kind as usize)).unwrap_or(&4);
            sound &= (1..=4).contains(&parts) && offset.saturating_add(parts * part) <= size;
        }
    });
    sound.then_some(())
}

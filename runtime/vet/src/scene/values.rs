//! The values that Fyrox, or the graphics driver, would take on trust.

use super::tree::{Region, Value};
use crate::limits::PICTURE_SIDE;

/// Each way. A height map has a margin.
const HEIGHT_MAP: u64 = 4099;
const BLOCK: u64 = 1024;
const PROBE: u64 = 2048;
/// Particles a second.
const SPAWN_RATE: u64 = 100_000;

pub fn check_field(region: &str, field: &str, value: &Value) -> Result<(), String> {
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
        (Value::Pair(size), "BlockSize") => within(size, 4, BLOCK),
        (Value::Pair(size), "HeightMapSize") => within(size, 4, HEIGHT_MAP),
        (Value::Pair(size), "MaskSize") => within(size, 1, PICTURE_SIDE.into()),
        (Value::Whole(side), "Width" | "Height" | "Depth") if region == "Kind" => {
            within(&[*side], 0, HEIGHT_MAP)
        }
        (Value::Whole(rate), "SpawnRate") => within(&[*rate], 0, SPAWN_RATE),
        (Value::Whole(size), "Resolution") => within(&[*size], 1, PROBE),
        _ => Ok(()),
    }
}

/// The graphics driver reads a mesh by the counts and offsets that it is given.
pub fn check_mesh(mesh: &Region, vertices: &Region) -> Option<()> {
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

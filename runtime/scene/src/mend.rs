//! Makes up for what Fyrox's glTF loader leaves undone, before a mesh is drawn.

use fyrox::core::{algebra::Vector3, math::TriangleDefinition};
use fyrox::material::{Material, MaterialResourceBinding};
use fyrox::scene::mesh::buffer::VertexAttributeUsage::{Normal, Tangent};
use fyrox::scene::mesh::buffer::{VertexReadTrait, VertexWriteTrait};
use fyrox::scene::mesh::{Mesh, surface::SurfaceData};

pub fn mend(mesh: &Mesh) {
    for surface in mesh.surfaces() {
        surface.material().state().data_ref().into_iter().for_each(filter_plainly);
        if let Some(data) = surface.data_ref().state().data() {
            drop_stray_triangles(data);
            give_tangents(data);
        }
    }
}

/// The loader takes no options, so the pictures inside a model escape the library's default.
fn filter_plainly(material: &Material) {
    let textures = material.bindings().values().filter_map(MaterialResourceBinding::as_texture);
    for inside in textures.filter(|texture| texture.kind().is_embedded()) {
        if let Some(texture) = inside.state().data() {
            texture.set_anisotropy_level(1.0);
        }
    }
}

/// The graphics driver would read past the end of the vertices.
fn drop_stray_triangles(data: &mut SurfaceData) {
    let count = data.vertex_buffer.vertex_count();
    let is_sound = |triangle: &TriangleDefinition| triangle.0.iter().all(|&corner| corner < count);
    if !data.geometry_buffer.iter().all(is_sound) {
        let sound = data.geometry_buffer.iter().copied().filter(is_sound).collect();
        data.geometry_buffer.set_triangles(sound);
    }
}

/// A mesh with no texture coordinates gets no tangents, and without them no light falls on it.
fn give_tangents(data: &mut SurfaceData) {
    if data.vertex_buffer.iter().all(|vertex| missing_tangent(&vertex).is_none()) {
        return;
    }
    for mut vertex in data.vertex_buffer.modify().iter_mut() {
        if let Some(tangent) = missing_tangent(&vertex) {
            vertex.write_4_f32(Tangent, tangent.push(1.0)).expect("it was just read");
        }
    }
}

/// A tangent for the vertex, if its own does not lie across its normal.
fn missing_tangent(vertex: &impl VertexReadTrait) -> Option<Vector3<f32>> {
    let (normal, tangent) = (vertex.read_3_f32(Normal).ok()?, vertex.read_4_f32(Tangent).ok()?);
    if normal.cross(&tangent.xyz()).norm() * tangent.w.abs() > 1e-3 {
        return None;
    }
    normal.cross(&Vector3::ith(normal.iamin(), 1.0)).try_normalize(1e-6)
}

//! Colouring the surfaces of an instance.

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::material::{Material, MaterialResource};
use fyrox::scene::graph::Graph;
use fyrox::scene::mesh::{Mesh, RenderPath};
use fyrox::scene::node::Node;
use kumpu_frame::Color;

use crate::cache::Cache;
use crate::convert;

/// The name that both Fyrox's standard shader and its glTF shader give to a surface's colour.
const COLOR: &str = "diffuseColor";

/// Tinted copies of materials. Surfaces that share one are drawn together.
pub struct Tints {
    /// The original is kept with its copy, because its address is the key.
    copies: Cache<(u64, Color), [MaterialResource; 2]>,
}

impl Default for Tints {
    fn default() -> Self {
        Self { copies: Cache::new(4096) }
    }
}

impl Tints {
    pub fn forget_unused(&mut self) {
        self.copies.sweep();
    }

    pub fn apply(&mut self, original: &MaterialResource, tint: Option<Color>) -> MaterialResource {
        let Some(tint) = tint else { return original.clone() };
        let key = (original.key(), tint);
        if let Some([_, copy]) = self.copies.get(&key) {
            return copy;
        }
        let Some(mut material) = original.state().data_ref().cloned() else {
            return original.clone();
        };
        let color = convert::color(product(own_color(&material), tint));
        // Fyrox's forward pass, which alone can blend, takes the colour as linear.
        material.set_property(COLOR, if tint.0[3] < 255 { color.srgb_to_linear() } else { color });
        let copy = MaterialResource::new_embedded(material);
        self.copies.insert(key, [original.clone(), copy.clone()], 1);
        copy
    }
}

pub fn own_color(material: &Material) -> Color {
    let own = material.property_group_ref("properties").and_then(|all| all.property_ref(COLOR));
    Color(own.and_then(|color| color.as_color()).map_or([255; 4], |c| [c.r, c.g, c.b, c.a]))
}

#[inline]
pub fn product(Color(own): Color, Color(tint): Color) -> Color {
    Color(std::array::from_fn(|part| (u16::from(own[part]) * u16::from(tint[part]) / 255) as u8))
}

/// The pass that draws a surface with this tint.
pub fn path(own: RenderPath, tint: Option<Color>) -> RenderPath {
    if tint.is_some_and(|tint| tint.0[3] < 255) { RenderPath::Forward } else { own }
}

/// The meshes of an instance as they were authored.
pub struct Untinted(Vec<(Handle<Node>, RenderPath, Vec<MaterialResource>)>);

impl Untinted {
    pub fn new(graph: &Graph, root: Handle<Node>) -> Self {
        let meshes = graph.traverse_iter(root).filter_map(|(handle, node)| {
            let mesh = node.cast::<Mesh>()?;
            let materials = mesh.surfaces().iter().map(|surface| surface.material().clone());
            Some((handle, mesh.render_path(), materials.collect()))
        });
        Self(meshes.collect())
    }

    pub fn tint(&self, graph: &mut Graph, tints: &mut Tints, tint: Option<Color>) {
        for (handle, own_path, materials) in &self.0 {
            let Ok(mesh) = graph.try_get_mut_of_type::<Mesh>(*handle) else {
                continue;
            };
            mesh.set_render_path(path(*own_path, tint));
            for (surface, own) in mesh.surfaces_mut().iter_mut().zip(materials) {
                surface.set_material(tints.apply(own, tint));
            }
        }
    }
}

//! What a world asks of the window. A stranger's game could ask for any amount, by showing a heavy
//! model many times, so each frame has only so much room.

use fyrox::core::pool::Handle;
use fyrox::graph::{SceneGraph, SceneGraphNode};
use fyrox::scene::graph::Graph;
use fyrox::scene::light::BaseLight;
use fyrox::scene::mesh::Mesh;
use fyrox::scene::mesh::surface::SurfaceResource;
use fyrox::scene::node::Node;
use fyrox::scene::particle_system::ParticleSystem;
use fyrox::scene::sound::Sound;
use kumpu_level::NodeId;
use rustc_hash::FxHashMap;

use super::models::Loaded;

#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub surfaces: usize,
    pub triangles: usize,
    /// Shapes and rigid models have none.
    pub nodes: usize,
    pub lights: usize,
    /// Particle systems and sounds.
    pub emitters: usize,
    /// Of the memory that copies have for themselves. See [`Copies`].
    pub kilobytes: usize,
}

const MOST: Load = Load {
    surfaces: 200_000,
    triangles: 50_000_000,
    nodes: 50_000,
    lights: 1_000,
    emitters: 2_000,
    kilobytes: 1 << 20,
};
const NAMES: [&str; 6] = [
    "surfaces",
    "triangles",
    "nodes in models that are not rigid",
    "lights",
    "sources of particles and sound",
    "KiB in copies of models that are not rigid",
];

impl Load {
    pub fn of_mesh(mesh: &SurfaceResource) -> Self {
        let triangles = mesh.state().data_ref().map_or(0, |mesh| mesh.geometry_buffer.len());
        Self { surfaces: 1, triangles, ..Self::default() }
    }

    pub fn of_nodes(graph: &Graph, root: Handle<Node>) -> Self {
        let mut load = Self::default();
        for (_, node) in graph.traverse_iter(root) {
            let emits =
                node.component_ref::<ParticleSystem>().is_some() || node.cast::<Sound>().is_some();
            load.nodes += 1;
            load.lights += usize::from(node.component_ref::<BaseLight>().is_some());
            load.emitters += usize::from(emits);
            for surface in node.cast::<Mesh>().into_iter().flat_map(Mesh::surfaces) {
                load = load.plus(Self::of_mesh(&surface.data()));
            }
        }
        load
    }

    /// Adds `more` if there is room for it, or else says of what there is too much.
    #[inline]
    pub fn admit(&mut self, more: Self) -> Result<(), Excess> {
        let sum = self.plus(more);
        match sum.parts().iter().zip(MOST.parts()).position(|(part, most)| *part > most) {
            Some(part) => return Err(Excess(part)),
            None => *self = sum,
        }
        Ok(())
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self {
            surfaces: self.surfaces + other.surfaces,
            triangles: self.triangles + other.triangles,
            nodes: self.nodes + other.nodes,
            lights: self.lights + other.lights,
            emitters: self.emitters + other.emitters,
            kilobytes: self.kilobytes + other.kilobytes,
        }
    }

    #[inline]
    fn parts(self) -> [usize; 6] {
        [self.surfaces, self.triangles, self.nodes, self.lights, self.emitters, self.kilobytes]
    }
}

/// A terrain or a probe is one node of many megabytes. Only a whole file's weight is known, so a
/// file counts as many times as its most shown part is shown.
#[derive(Default)]
pub struct Copies {
    files: FxHashMap<*const Loaded, usize>,
    parts: FxHashMap<(*const Loaded, Option<NodeId>), usize>,
}

impl Copies {
    pub fn admit(
        &mut self,
        file: &Loaded,
        part: Option<NodeId>,
        load: &mut Load,
    ) -> Result<(), Excess> {
        let counted = self.files.entry(file).or_default();
        let shown = self.parts.entry((file, part)).or_default();
        if shown == counted {
            load.admit(Load { kilobytes: (file.copy_weight >> 10) as usize, ..Load::default() })?;
            *counted += 1;
        }
        *shown += 1;
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Excess(usize);

impl Excess {
    pub fn message(self) -> String {
        let (most, what) = (MOST.parts()[self.0], NAMES[self.0]);
        format!(
            "the world has over {most} {what}, so some things are left out. Show fewer at a time."
        )
    }
}

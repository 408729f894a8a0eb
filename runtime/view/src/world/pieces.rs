//! A rigid model as a plain list of surfaces, which can be drawn with no nodes of its own.

use std::cell::OnceCell;
use std::rc::Rc;

use fyrox::core::pool::Handle;
use fyrox::material::MaterialResource;
use fyrox::scene::graph::Graph;
use fyrox::scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait};
use fyrox::scene::mesh::surface::SurfaceResource;
use fyrox::scene::mesh::{Mesh, RenderPath};
use fyrox::scene::node::Node;
use fyrox::scene::pivot::Pivot;
use glamx::{Affine3A, Mat4, Vec3, Vec3A};

use super::crowd::StandIns;
use super::load::Load;

pub type Pieces = Rc<[Piece]>;

pub struct Piece {
    pub mesh: SurfaceResource,
    pub material: MaterialResource,
    /// The crowd makes them when it first draws the piece.
    pub stand_ins: OnceCell<Option<StandIns>>,
    pub path: RenderPath,
    pub casts_shadows: bool,
    /// From the mesh to the model.
    pub transform: Affine3A,
    /// A box around the mesh.
    pub center: Vec3A,
    pub half_size: Vec3A,
    pub load: Load,
}

impl Piece {
    pub fn new(mesh: SurfaceResource, material: MaterialResource, transform: Mat4) -> Option<Self> {
        let points: Vec<Vec3> = (mesh.state().data_ref()?.vertex_buffer.iter())
            .filter_map(|vertex| vertex.read_3_f32(VertexAttributeUsage::Position).ok())
            .map(|point| Vec3::new(point.x, point.y, point.z))
            .collect();
        let [low, high] = [Vec3::min, Vec3::max].map(|end| points.iter().copied().reduce(end));
        let [center, half_size] = [high? + low?, high? - low?].map(|it| Vec3A::from(it / 2.0));
        Some(Self {
            load: Load::of_mesh(&mesh),
            mesh,
            material,
            stand_ins: OnceCell::new(),
            path: RenderPath::Deferred,
            casts_shadows: true,
            transform: Affine3A::from_mat4(transform),
            center,
            half_size,
        })
    }
}

/// The pieces of the nodes under `root`, or nothing if any of them does more than stand there.
pub fn flatten(graph: &Graph, root: Handle<Node>) -> Option<Pieces> {
    let (mut pieces, mut waiting) = (Vec::new(), vec![(root, Mat4::IDENTITY)]);
    while let Some((handle, above)) = waiting.pop() {
        let node = &graph[handle];
        if node.lifetime().is_some() || node.lod_group().is_some() || !node.frustum_culling() {
            return None;
        }
        if !node.visibility() {
            continue;
        }
        let transform = above * Mat4::from_cols_slice(node.local_transform().matrix().as_slice());
        waiting.extend(node.children().iter().map(|&child| (child, transform)));
        if node.cast::<Pivot>().is_some() {
            continue;
        }
        let mesh = node.cast::<Mesh>().filter(|mesh| mesh.blend_shapes().is_empty())?;
        for surface in mesh.surfaces() {
            let piece = Piece::new(surface.data(), surface.material().clone(), transform)?;
            let piece = surface.bones().is_empty().then_some(piece)?;
            pieces.push(Piece {
                path: mesh.render_path(),
                casts_shadows: mesh.cast_shadows(),
                ..piece
            });
        }
    }
    Some(pieces.into())
}

//! One mesh in one material, wherever it is in this frame, and the draw calls that show it.

use fyrox::core::algebra::Matrix4;
use fyrox::core::pool::Handle;
use fyrox::graphics::ElementRange;
use fyrox::material::MaterialResource;
use fyrox::material::shader::ShaderDefinition;
use fyrox::renderer::bundle::{RenderContext, SurfaceInstanceData};
use fyrox::scene::mesh::RenderPath;
use fyrox::scene::mesh::surface::SurfaceResource;
use fyrox::scene::node::Node;
use glamx::{Mat4, Vec3A};

use super::herd::Herd;
use super::node::Sight;
use crate::convert;

/// Fyrox copies 16 kB for a call with any bones, but always sends the weights of blend shapes. So
/// our own shader gets up to this many poses as weights.
const POSES_AS_WEIGHTS: usize = ShaderDefinition::MAX_BLEND_SHAPE_WEIGHT_GROUPS / 4;

#[derive(Clone, Debug)]
pub struct Batch {
    pub mesh: SurfaceResource,
    pub material: MaterialResource,
    /// Whether the material is a stand-in, which finds a copy's colour in the last row of its pose.
    pub is_plain: bool,
    /// Kept because its address is in the batch's key.
    pub _original: MaterialResource,
    pub path: RenderPath,
    pub casts_shadows: bool,
    /// The stand-in for its shadow.
    pub shadow: Option<MaterialResource>,
    pub may_herd: bool,
    pub herd: Option<Herd>,
    pub poses: Vec<Mat4>,
    /// The centre and the half size of a box around each, along the axes of the world.
    pub boxes: Vec<[Vec3A; 2]>,
}

impl Batch {
    pub fn draw(
        &self,
        context: &mut RenderContext,
        sight: &Sight,
        is_shadow: bool,
        node_handle: Handle<Node>,
    ) {
        let (material, is_plain) = match &self.shadow {
            _ if is_shadow && !self.casts_shadows => return,
            Some(shadow) if is_shadow => (shadow, true),
            _ => (&self.material, self.is_plain),
        };
        let mut seen = (self.poses.iter().zip(&self.boxes))
            .filter(|(_, around)| sight.reaches(**around))
            .map(|(pose, _)| Matrix4::from(pose.to_cols_array_2d()));
        let order =
            context.calculate_sorting_index(convert::vector(self.poses[0].w_axis.truncate()));
        let (mesh, most) = self.herd.as_ref().map_or((&self.mesh, 1), |it| (&it.mesh, it.copies));
        while let Some(first) = seen.next() {
            let mut call = SurfaceInstanceData { node_handle, ..Default::default() };
            if !is_plain && most == 1 {
                call.world_transform = first;
            } else {
                let mut poses = Vec::with_capacity(most.min(self.poses.len()));
                poses.push(first);
                seen.by_ref().take(most - 1).for_each(|pose| poses.push(pose));
                if let Some(herd) = &self.herd {
                    let count = poses.len() * herd.triangles;
                    call.element_range = ElementRange::Specific { offset: 0, count };
                }
                if is_plain && poses.len() <= POSES_AS_WEIGHTS {
                    let poses: Vec<_> = poses.iter().map(Matrix4::as_slice).collect();
                    call.blend_shapes_weights = poses.concat();
                } else {
                    call.bone_matrices = poses;
                }
            }
            context.storage.push(mesh, material, self.path, order, call);
        }
    }
}

//! The one Fyrox node that hands all rigid instances to the renderer, in each of its passes.

use std::ops::{Deref, DerefMut};

use fyrox::core::algebra::Matrix4;
use fyrox::core::math::aabb::AxisAlignedBoundingBox;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use fyrox::graphics::ElementRange;
use fyrox::renderer::bundle::{RenderContext, SurfaceInstanceData};
use fyrox::renderer::is_shadow_pass;
use fyrox::scene::base::Base;
use fyrox::scene::node::{Node, NodeTrait, RdcControlFlow};
use glamx::{Affine3A, Mat4, Vec4};

use super::herd::Herd;
use crate::convert;
use crate::world::pieces::Piece;

/// One piece, wherever it is in this frame.
#[derive(Clone, Debug)]
pub struct Batch {
    pub piece: Piece,
    pub herd: Option<Herd>,
    pub places: Vec<Affine3A>,
    /// The centre and the radius of each.
    pub spheres: Vec<Vec4>,
}

#[derive(Clone, Debug, Default, Reflect, Visit, ComponentProvider)]
#[reflect(derived_type = "Node")]
pub struct CrowdNode {
    base: Base,
    #[reflect(hidden)]
    #[visit(skip)]
    pub batches: Vec<Batch>,
}

impl Deref for CrowdNode {
    type Target = Base;

    fn deref(&self) -> &Base {
        &self.base
    }
}

impl DerefMut for CrowdNode {
    fn deref_mut(&mut self) -> &mut Base {
        &mut self.base
    }
}

impl NodeTrait for CrowdNode {
    fn local_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.local_bounding_box()
    }

    fn world_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.world_bounding_box()
    }

    fn id(&self) -> Uuid {
        uuid!("6f0c1f4e-52b7-4d0a-9c57-0b8d6a3e91c2")
    }

    fn collect_render_data(&self, context: &mut RenderContext) -> RdcControlFlow {
        let planes = context.frustum.iter().flat_map(|frustum| frustum.planes());
        let planes: Vec<_> =
            planes.map(|it| Vec4::new(it.normal.x, it.normal.y, it.normal.z, it.d)).collect();
        let is_shadow = is_shadow_pass(context.render_pass_name);
        for batch in self.batches.iter().filter(|batch| batch.piece.casts_shadows || !is_shadow) {
            let is_seen = |sphere: Vec4| {
                planes.iter().all(|plane| plane.dot(sphere.with_w(1.0)) >= -sphere.w)
            };
            let mut seen = (batch.places.iter().zip(&batch.spheres))
                .filter(|(_, sphere)| is_seen(**sphere))
                .map(|(place, _)| Matrix4::from(Mat4::from(*place).to_cols_array_2d()));
            let Piece { mesh, material, path, .. } = &batch.piece;
            let order = context
                .calculate_sorting_index(convert::vector(batch.places[0].translation.into()));
            let plain = || SurfaceInstanceData { node_handle: self.handle(), ..Default::default() };
            let Some(herd) = &batch.herd else {
                for world_transform in seen {
                    let one = SurfaceInstanceData { world_transform, ..plain() };
                    context.storage.push(mesh, material, *path, order, one);
                }
                continue;
            };
            while let Some(first) = seen.next() {
                let mut bone_matrices = Vec::with_capacity(herd.copies);
                bone_matrices.push(first);
                bone_matrices.extend(seen.by_ref().take(herd.copies - 1));
                let element_range = ElementRange::Specific {
                    offset: 0,
                    count: bone_matrices.len() * herd.triangles,
                };
                let many = SurfaceInstanceData { bone_matrices, element_range, ..plain() };
                context.storage.push(&herd.mesh, material, *path, order, many);
            }
        }
        RdcControlFlow::Continue
    }
}

//! The one Fyrox node that hands all rigid instances to the renderer, in each of its passes.

use std::ops::{Deref, DerefMut};

use fyrox::core::algebra::Matrix4;
use fyrox::core::math::aabb::AxisAlignedBoundingBox;
use fyrox::core::math::frustum::Frustum;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use fyrox::graphics::ElementRange;
use fyrox::renderer::bundle::{RenderContext, SurfaceInstanceData};
use fyrox::renderer::is_shadow_pass;
use fyrox::scene::base::Base;
use fyrox::scene::node::{Node, NodeTrait, RdcControlFlow};
use glamx::{Affine3A, Mat4, Vec3A, Vec4};

use super::herd::Herd;
use crate::convert;
use crate::world::cover::Cover;
use crate::world::pieces::Piece;

/// One mesh in one material, wherever it is in this frame.
#[derive(Clone, Debug)]
pub struct Batch {
    pub piece: Piece,
    pub herd: Option<Herd>,
    places: Vec<Affine3A>,
    /// The centre and the half size of a box around each, along the axes of the world.
    boxes: Vec<[Vec3A; 2]>,
}

impl Batch {
    pub fn new(piece: Piece) -> Self {
        Self { piece, herd: None, places: Vec::new(), boxes: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// Adds it at `transform` within each of `models`, for as long as `cover` has room.
    pub fn add(&mut self, transform: Affine3A, models: &[Affine3A], cover: &mut Cover) {
        self.places.reserve(models.len());
        self.boxes.reserve(models.len());
        for place in models.iter().map(|model| *model * transform) {
            let center = place.transform_point3a(self.piece.center);
            let half = place.matrix3.abs() * self.piece.half_size;
            if !cover.admits(center, half.length_squared()) {
                return;
            }
            self.places.push(place);
            self.boxes.push([center, half]);
        }
    }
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
        let sight = Sight::new(context.frustum);
        let is_shadow = is_shadow_pass(context.render_pass_name);
        for batch in self.batches.iter().filter(|batch| batch.piece.casts_shadows || !is_shadow) {
            let mut seen = (batch.places.iter().zip(&batch.boxes))
                .filter(|(_, around)| sight.reaches(**around))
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

/// The planes of a frustum, four at a time: the x of their normals, the y, the z, and their offsets.
struct Sight([[Vec4; 4]; 2]);

impl Sight {
    fn new(frustum: Option<&Frustum>) -> Self {
        let mut fours = [[Vec4::ZERO; 4]; 2];
        for (at, plane) in frustum.iter().flat_map(|frustum| frustum.planes()).enumerate() {
            let parts = [plane.normal.x, plane.normal.y, plane.normal.z, plane.d];
            fours[at / 4].iter_mut().zip(parts).for_each(|(four, part)| four[at % 4] = part);
        }
        Self(fours)
    }

    #[inline]
    fn reaches(&self, [center, half]: [Vec3A; 2]) -> bool {
        self.0.iter().all(|&[x, y, z, offset]| {
            let distance = x * center.x + y * center.y + z * center.z + offset;
            let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
            (distance + reach).cmpge(Vec4::ZERO).all()
        })
    }
}

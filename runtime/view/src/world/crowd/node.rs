//! The one Fyrox node that hands all rigid instances to the renderer, in each of its passes.

use std::ops::{Deref, DerefMut};

use fyrox::core::math::aabb::AxisAlignedBoundingBox;
use fyrox::core::math::frustum::Frustum;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use fyrox::renderer::bundle::RenderContext;
use fyrox::renderer::is_shadow_pass;
use fyrox::scene::base::Base;
use fyrox::scene::node::{Node, NodeTrait, RdcControlFlow};
use glamx::{Vec3A, Vec4};

use super::batch::Batch;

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
        for batch in &self.batches {
            batch.draw(context, &sight, is_shadow, self.handle());
        }
        RdcControlFlow::Continue
    }
}

/// The planes of a frustum, four at a time: the x of their normals, the y, the z, and their offsets.
pub struct Sight([[Vec4; 4]; 2]);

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
    pub fn reaches(&self, [center, half]: [Vec3A; 2]) -> bool {
        self.0.iter().all(|&[x, y, z, offset]| {
            let distance = x * center.x + y * center.y + z * center.z + offset;
            let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
            (distance + reach).cmpge(Vec4::ZERO).all()
        })
    }
}

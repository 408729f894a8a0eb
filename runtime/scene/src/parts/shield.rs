//! Fyrox takes a node out of its graph to update it, and ends the whole program if it panics
//! meanwhile. This holds such a panic back until the window can catch it.

use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fyrox::core::math::aabb::AxisAlignedBoundingBox;
use fyrox::core::{pool::Handle, reflect::prelude::*};
use fyrox::core::{type_traits::prelude::*, visitor::prelude::*};
use fyrox::renderer::bundle::RenderContext;
use fyrox::scene::base::Base;
use fyrox::scene::node::{Node, NodeTrait, RdcControlFlow, SyncContext, UpdateContext};

/// Find what is inside with `component_ref`, and not with `cast`.
#[derive(Clone, Debug, Reflect, Visit, ComponentProvider)]
#[reflect(derived_type = "Node")]
pub struct Shield<T: NodeTrait + Clone> {
    #[component(include)]
    node: T,
    has_panicked: bool,
}

/// Puts a shield around `node`, if it is a `T`.
pub fn shield<T: NodeTrait + Clone>(node: &mut Node) {
    if let Some(inner) = node.cast::<T>() {
        *node = Node::new(Shield { node: inner.clone(), has_panicked: false });
    }
}

impl<T: NodeTrait + Clone> Deref for Shield<T> {
    type Target = Base;

    fn deref(&self) -> &Base {
        &self.node
    }
}

impl<T: NodeTrait + Clone> DerefMut for Shield<T> {
    fn deref_mut(&mut self) -> &mut Base {
        &mut self.node
    }
}

impl<T: NodeTrait + Clone> NodeTrait for Shield<T> {
    fn local_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.node.local_bounding_box()
    }

    fn world_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.node.world_bounding_box()
    }

    fn id(&self) -> Uuid {
        self.node.id()
    }

    fn update(&mut self, context: &mut UpdateContext) {
        self.has_panicked |= catch_unwind(AssertUnwindSafe(|| self.node.update(context))).is_err();
    }

    fn sync_native(&self, _: Handle<Node>, _: &mut SyncContext) {
        assert!(!self.has_panicked, "a node of a scene has values that Fyrox cannot run");
    }

    fn collect_render_data(&self, context: &mut RenderContext) -> RdcControlFlow {
        self.node.collect_render_data(context)
    }
}

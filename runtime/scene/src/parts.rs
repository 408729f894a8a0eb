//! What is drawn for each node of a level.

mod shield;
mod tame;

use std::collections::{HashMap, HashSet};

use fyrox::core::algebra::{Quaternion, UnitQuaternion};
use fyrox::core::pool::Handle;
use fyrox::resource::model::ModelResource;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::pivot::PivotBuilder;
use fyrox::scene::transform::TransformBuilder;
use fyrox::scene::{graph::Graph, node::Node};
use kumpu_level::{NodeId, Pose};

pub(crate) use self::tame::refused_tracks;
use self::tame::{tame, tame_clips};
use crate::entities::{entities, matrix};
use crate::{library::settled, mend::mend};

/// A loaded scene or model, cut up by entity.
///
/// Each copy hangs from a fresh pivot at the origin, for the caller to move and scale. It shares
/// its materials with the model, and has no physics, cameras or listeners.
pub struct Parts {
    model: ModelResource,
    places: HashMap<NodeId, (Handle<Node>, Pose)>,
    entities: HashSet<Handle<Node>>,
}

impl Parts {
    /// Panics unless `model` has loaded.
    pub fn new(model: ModelResource) -> Self {
        let data = settled(&model);
        let graph = &data.get_scene().graph;
        let found = entities(graph, graph.get_root());
        graph.linear_iter().filter_map(|node| node.cast()).for_each(mend);
        drop(data);
        Self {
            places: found.iter().map(|entity| (entity.id, (entity.handle, entity.pose))).collect(),
            entities: found.iter().map(|entity| entity.handle).collect(),
            model,
        }
    }

    /// Copies a node of the level, with all beneath it that is not an entity of its own.
    pub fn copy(&self, node: NodeId, into: &mut Graph) -> Option<Handle<Node>> {
        let &(handle, pose) = self.places.get(&node)?;
        Some(self.copy_from(Some(handle), pose, &self.entities, into))
    }

    /// Copies the whole file.
    pub fn copy_all(&self, into: &mut Graph) -> Handle<Node> {
        self.copy_from(None, Pose::IDENTITY, &HashSet::new(), into)
    }

    fn copy_from(
        &self,
        top: Option<Handle<Node>>,
        origin: Pose,
        apart: &HashSet<Handle<Node>>,
        into: &mut Graph,
    ) -> Handle<Node> {
        let data = self.model.data_ref();
        let graph = &data.get_scene().graph;
        let top = top.unwrap_or(graph.get_root());
        let (copy, copies) = graph.copy_node(
            top,
            into,
            false,
            &mut |handle, node| node.is_enabled() && !apart.contains(&handle),
            &mut |_, node| tame(node),
            &mut |_, _, _| {},
        );

        copies.inner().values().for_each(|&node| tame_clips(into, node));

        let relative = origin.inverse().to_mat4() * matrix(&graph[top].global_transform());
        let (scale, rotation, position) = relative.to_scale_rotation_translation();
        let rotation = Quaternion::new(rotation.w, rotation.x, rotation.y, rotation.z);
        into[copy].set_local_transform(
            TransformBuilder::new()
                .with_local_position(position.to_array().into())
                .with_local_rotation(UnitQuaternion::new_normalize(rotation))
                .with_local_scale(scale.to_array().into())
                .build(),
        );
        // Whether an entity shows is the match's to say, and it may end only with its pivot.
        into[copy].set_visibility(true);
        into[copy].set_lifetime(None);
        PivotBuilder::new(BaseBuilder::new().with_child(copy)).build(into).to_base()
    }
}

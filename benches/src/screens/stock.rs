//! A world as stock Fyrox has it: nodes for each shape and model, made once and moved when it moves.
//!
//! It gets every advantage: meshes and materials are shared, a ball has as few triangles as Kumpu
//! gives it, and making and removing nodes is not timed.

use std::collections::HashMap;
use std::time::Duration;

use fyrox::core::algebra::{Quaternion, UnitQuaternion};
use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::node::Node;
use kumpu_frame::{Instance, Vec3, World};
use kumpu_view::Scenery;

use crate::support::thread_time;

struct Thing {
    root: Handle<Node>,
    scale: Vec3,
    shown: Instance,
}

#[derive(Default)]
pub struct Stock(HashMap<u64, Thing>);

impl Stock {
    /// Takes out of `world` all that Kumpu would draw without nodes, and gives it nodes. Returns
    /// the time that moving them took.
    pub fn take_over(&mut self, scenery: &mut Scenery, world: &mut World) -> Duration {
        let (mut before, mut moves) = (std::mem::take(&mut self.0), Vec::new());
        let mut gone = Vec::new();
        for new in std::mem::take(&mut world.instances) {
            let mut known = before.remove(&new.key);
            gone.extend(
                known.take_if(|it| it.shown.model != new.model || it.shown.color != new.color),
            );
            let has_moved = known.as_ref().is_none_or(|it| it.shown != new);
            let nodes = known.map(|it| (it.root, it.scale));
            let Some((root, scale)) = nodes.or_else(|| scenery.nodes_for(world, &new)) else {
                world.instances.push(new);
                continue;
            };
            moves.extend(has_moved.then_some((
                root,
                new.position,
                new.rotation,
                new.scale * scale,
            )));
            self.0.insert(new.key, Thing { root, scale, shown: new });
        }
        let graph = &mut scenery.engine.scenes.iter_mut().next().expect("it has one").graph;
        before.into_values().chain(gone).for_each(|thing| graph.remove_node(thing.root));
        let began = thread_time();
        for (root, position, turn, scale) in moves {
            let turn = Quaternion::new(turn.w, turn.x, turn.y, turn.z);
            graph[root]
                .local_transform_mut()
                .set_position(position.to_array().into())
                .set_rotation(UnitQuaternion::new_unchecked(turn))
                .set_scale(scale.to_array().into());
        }
        thread_time() - began
    }
}

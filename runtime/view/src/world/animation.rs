//! Playing a model's clips by name.

use std::sync::Arc;

use fyrox::core::algebra::{UnitQuaternion, Vector3};
use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::animation::{Animation as Clip, AnimationPlayer, AnimationPoseExt};
use fyrox::scene::graph::Graph;
use fyrox::scene::node::Node;
use kumpu_frame::Animation;

/// How long one clip takes to turn into the next, in seconds.
const BLEND: f32 = 0.2;

#[derive(Clone, Copy)]
struct Joint {
    position: Vector3<f32>,
    rotation: UnitQuaternion<f32>,
    scale: Vector3<f32>,
}

impl Joint {
    fn read(graph: &Graph, node: Handle<Node>) -> Option<Self> {
        let local = graph.try_get_node(node).ok()?.local_transform();
        Some(Self {
            position: **local.position(),
            rotation: **local.rotation(),
            scale: **local.scale(),
        })
    }

    fn write(self, graph: &mut Graph, node: Handle<Node>) {
        if let Ok(node) = graph.try_get_node_mut(node) {
            let local = node.local_transform_mut();
            local.set_position(self.position).set_rotation(self.rotation).set_scale(self.scale);
        }
    }

    fn toward(self, other: Self, part: f32) -> Self {
        Self {
            position: self.position.lerp(&other.position, part),
            rotation: self
                .rotation
                .try_slerp(&other.rotation, part, 1e-6)
                .unwrap_or(other.rotation),
            scale: self.scale.lerp(&other.scale, part),
        }
    }
}

/// Takes all the clips of an instance over from Fyrox.
pub struct Animator {
    clips: Vec<Clip>,
    wanted: Option<Arc<str>>,
    playing: Option<usize>,
    /// Each node that a clip moves, at rest and as it was when the clip last changed. Blending from
    /// there, and not from the old clip, is smooth also when a blend is cut short.
    joints: Vec<(Handle<Node>, Joint, Joint)>,
    blended: f32,
}

/// Stops the clips under `root` from playing by themselves, and returns copies of them.
pub fn take_clips(graph: &mut Graph, root: Handle<Node>) -> Vec<Clip> {
    let mut clips = Vec::new();
    for handle in graph.traverse_handle_iter(root).collect::<Vec<_>>() {
        if let Ok(player) = graph.try_get_mut_of_type::<AnimationPlayer>(handle) {
            player.set_auto_apply(false);
            clips.extend(player.animations().iter().cloned());
        }
    }
    clips
}

impl Animator {
    pub fn new(graph: &mut Graph, root: Handle<Node>) -> Self {
        let clips = take_clips(graph, root);
        let bindings = clips.iter().flat_map(|clip| clip.track_bindings().values());
        let mut nodes: Vec<_> = bindings.map(|binding| binding.target).collect();
        nodes.sort();
        nodes.dedup();
        let joint = |node| Joint::read(graph, node).map(|rest| (node, rest, rest));
        let joints = nodes.into_iter().filter_map(joint).collect();
        Self { clips, wanted: None, playing: None, joints, blended: 1.0 }
    }

    /// `is_new` says that the instance has not been seen yet, so there is nothing to blend from.
    pub fn advance(
        &mut self,
        graph: &mut Graph,
        wanted: Option<&Animation>,
        is_new: bool,
        dt: f32,
    ) -> Result<(), String> {
        let name = wanted.map(|animation| &animation.name);
        let changed = name != self.wanted.as_ref();
        if changed {
            self.wanted = name.cloned();
            self.playing =
                self.clips.iter().position(|clip| name.is_some_and(|name| **name == *clip.name()));
            self.blended = if is_new { 1.0 } else { 0.0 };
            for (node, _, from) in &mut self.joints {
                *from = Joint::read(graph, *node).unwrap_or(*from);
            }
        }
        let is_blending = self.blended < 1.0;
        if is_blending {
            self.blended = (self.blended + dt / BLEND).min(1.0);
            self.joints.iter().for_each(|&(node, rest, _)| rest.write(graph, node));
        }
        if let Some((clip, wanted)) = self.playing.map(|index| &mut self.clips[index]).zip(wanted) {
            clip.set_speed(wanted.speed).set_loop(wanted.looped);
            let slice = clip.time_slice();
            let start = if wanted.speed < 0.0 { slice.end } else { slice.start };
            clip.set_time_position(if changed {
                start
            } else {
                clip.time_position() + dt * wanted.speed
            });
            clip.tick(0.0);
            clip.pose().apply(graph);
        }
        for &(node, _, from) in self.joints.iter().filter(|_| is_blending) {
            if let Some(to) = Joint::read(graph, node) {
                from.toward(to, self.blended).write(graph, node);
            }
        }
        match name.filter(|_| changed && self.playing.is_none()) {
            Some(name) => Err(no_such_clip(name, &self.clips)),
            None => Ok(()),
        }
    }
}

pub fn no_such_clip(name: &str, clips: &[Clip]) -> String {
    let names: Vec<_> = clips.iter().map(|clip| clip.name()).collect();
    let known = if names.is_empty() { "none".into() } else { names.join(", ") };
    format!("there is no animation '{name}' in this model. It has: {known}.")
}

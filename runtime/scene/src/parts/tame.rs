//! What is done to a copy of a stranger's node before it runs.

use std::collections::HashSet;

use fyrox::core::{ImmutableString, Uuid, pool::Handle};
use fyrox::graph::{SceneGraph, SceneGraphNode};
use fyrox::scene::animation::prelude::{Animation, AnimationPlayer, ValueBinding};
use fyrox::scene::particle_system::ParticleSystem;
use fyrox::scene::sound::{Sound, listener::Listener};
use fyrox::scene::{graph::Graph, node::Node, pivot::Pivot};

use super::shield::shield;
use crate::convert::{is_2d_physics, is_ragdoll};

/// A track can set any property of any node, and so undo every check of the file. Beside a node's
/// place and visibility, these are the ones that it may.
const PLAYED: [&str; 9] = ["intensity", "radius", "distance", "size", "weight", "r", "g", "b", "a"];

pub fn tame(node: &mut Node) {
    let is_physics = node.is_rigid_body() || node.is_collider() || node.is_joint();
    let is_sense = node.is_camera() || node.cast::<Listener>().is_some();
    if is_physics || is_sense || is_2d_physics(node) || is_ragdoll(node) {
        // It would act on its own. A pivot still carries its children.
        let mut pivot = Node::new(Pivot::default());
        pivot.set_base(node.base().clone());
        *node = pivot;
    }
    node.cast_mut().into_iter().for_each(tame_sound);
    shield::<ParticleSystem>(node);
    shield::<AnimationPlayer>(node);
}

/// A game does not get to be deafening, nor to make the mixer panic.
fn tame_sound(sound: &mut Sound) {
    let within = |value: f32, least, most| value.max(least).min(most);
    sound.set_gain(within(sound.gain(), 0.0, 2.0));
    sound.set_pitch(within(sound.pitch() as f32, 0.1, 10.0).into());
    sound.set_panning(within(sound.panning(), -1.0, 1.0));
    sound.set_spatial_blend(within(sound.spatial_blend(), 0.0, 1.0));
    sound.set_radius(within(sound.radius(), 0.01, 1e6));
    sound.set_max_distance(within(sound.max_distance(), sound.radius(), f32::MAX));
    sound.set_rolloff_factor(within(sound.rolloff_factor(), 0.0, 1e3));
    sound.set_playback_time(0.0);
}

/// Call it once the copy is whole, since it looks at the nodes that the clips move.
pub fn tame_clips(graph: &mut Graph, node: Handle<Node>) {
    let Some(player) = graph[node].component_ref::<AnimationPlayer>() else { return };
    let refused: Vec<_> = player.animations().iter().map(|it| refused_tracks(graph, it)).collect();
    let player = graph[node].component_mut::<AnimationPlayer>().expect("it was just now");
    for (clip, refused) in player.animations_mut().get_value_mut_silent().iter_mut().zip(refused) {
        refused.iter().for_each(|(track, _)| _ = clip.track_bindings_mut().remove(track));
        // Nobody takes them.
        clip.set_max_event_capacity(0);
    }
}

/// The tracks of `clip` that are not played, with the property that each would set.
pub fn refused_tracks(graph: &Graph, clip: &Animation) -> Vec<(Uuid, ImmutableString)> {
    let (mut seen, data) = (HashSet::new(), clip.tracks_data().state());
    let tracks = data.data_ref().into_iter().flat_map(|data| &data.tracks);
    let refused = tracks.filter_map(|track| {
        let target = graph.try_get_node(clip.track_bindings().get(&track.id())?.target).ok()?;
        let (name, is_played) = match track.value_binding() {
            ValueBinding::Property { name, .. } => (name.clone(), is_played(target, name)),
            _ => (ImmutableString::new("transform"), true),
        };
        (!seen.insert(track.id()) || !is_played).then_some((track.id(), name))
    });
    refused.collect()
}

fn is_played(target: &Node, property: &str) -> bool {
    let last = property.rsplit('.').next().unwrap_or(property);
    let is_delicate = target.is_sound() || target.component_ref::<ParticleSystem>().is_some();
    last == "visibility" || PLAYED.contains(&last) && !is_delicate
}

//! The 3D picture: the match's entities with a view's visuals and things laid over them.

use kumpu_frame::{Color, Instance, Model, Quat, Shape, Vec3, World};
use kumpu_sim::{EntityId, Primitive, Sight, Source, State};
use rustc_hash::FxHashMap;

use super::camera::Camera;
use super::labels::Labels;
use super::look::Visual;
use super::set::Set;
use crate::Play;

/// Parents further up than this no longer carry a child along.
const MAX_ANCESTORS: usize = 32;

/// How the way that an entity is drawn differs from the match, which its children share.
struct Shift {
    hidden: bool,
    pivot: Vec3,
    offset: Vec3,
    turn: Quat,
}

pub fn compose(set: &Set, play: Play) -> (World, Labels) {
    let state = play.sight.state.borrow();
    let mut instances = Vec::with_capacity(state.entities.len());
    let mut labels = Labels::default();
    add_entities(&state, &mut set.visuals.borrow_mut(), &mut instances, &mut labels);

    let (drawn, effects) = (set.drawn.take(), set.effects.borrow());
    set.forget_drawn();
    let drawn = drawn.iter().map(|(key, thing)| (*key, thing, 0.0));
    let effects = effects.iter().map(|effect| (effect.key, &effect.thing, effect.age));
    for (key, thing, age) in drawn.chain(effects).filter(|it| it.1.look.visible != Some(false)) {
        let instance = thing.instance(key, age);
        labels.add(
            key,
            thing.look.label.as_ref(),
            thing.position_at(age),
            reach(instance.as_ref()),
        );
        instances.extend(instance);
    }
    let world = World {
        files: play.version.clone(),
        scene: state.scene.clone(),
        camera: set.camera.borrow().to_frame(),
        sky: set.sky.get(),
        instances,
        lines: Vec::new(),
    };
    (world, labels)
}

fn add_entities(
    state: &State,
    visuals: &mut FxHashMap<u64, Visual>,
    instances: &mut Vec<Instance>,
    labels: &mut Labels,
) {
    let plain = Visual::default();
    let mut parents = FxHashMap::default();
    let mut visuals_in_use = 0;
    for entity in state.entities.iter() {
        let (key, traits) = (entity.key(), &*entity.traits);
        let visual = visuals.get(&key).inspect(|_| visuals_in_use += 1).unwrap_or(&plain);
        let look = &visual.look;
        let mut hidden = !look.visible.unwrap_or(traits.visible);
        let mut position = entity.motion.position + visual.offset.unwrap_or_default();
        let mut rotation = look.rotation.unwrap_or(entity.motion.rotation);
        let mut ancestor = traits.parent;
        for _ in 0..MAX_ANCESTORS {
            let Some(id) = ancestor else { break };
            let (next, shift) = parents.entry(id).or_insert_with(|| as_parent(id, state, visuals));
            ancestor = *next;
            if let Some(shift) = shift {
                hidden |= shift.hidden;
                position = shift.pivot + shift.offset + shift.turn * (position - shift.pivot);
                rotation = shift.turn * rotation;
            }
        }
        if hidden {
            continue;
        }
        let scale = look.scale.unwrap_or(traits.scale);
        if let Some(label) = look.label.as_ref().or(traits.label.as_ref()) {
            labels.add(key, Some(label), position, half_size(&traits.source) * scale);
        }
        let model = match (look.model.as_ref().or(traits.model.as_ref()), &traits.source) {
            (Some(file), _) => Model::File(file.clone()),
            (None, Source::Node { scene, node }) => {
                Model::Node { scene: scene.clone(), node: *node }
            }
            (None, Source::Shape { shape, size }) => {
                Model::Shape { shape: drawn(*shape), size: *size }
            }
            (None, Source::Nothing) => continue,
        };
        let color = look.color.or(traits.color.map(Color));
        let animation = look.animation(traits.animation.as_ref());
        instances.push(Instance { key, model, position, rotation, scale, color, animation });
    }
    if visuals_in_use < visuals.len() {
        let live = state.entities.iter().filter_map(|entity| visuals.remove_entry(&entity.key()));
        *visuals = live.collect();
    }
}

/// An entity's own parent, and its shift if it has one.
fn as_parent(
    id: EntityId,
    state: &State,
    visuals: &FxHashMap<u64, Visual>,
) -> (Option<EntityId>, Option<Shift>) {
    let Some(parent) = state.entities.get(id) else { return (None, None) };
    let visual = visuals.get(&parent.key());
    let hidden = !visual.and_then(|it| it.look.visible).unwrap_or(parent.traits.visible);
    let rotation = visual.and_then(|it| it.look.rotation);
    let shift = (hidden || visual.is_some()).then(|| Shift {
        hidden,
        pivot: parent.motion.position,
        offset: visual.and_then(|it| it.offset).unwrap_or_default(),
        turn: rotation.map_or(Quat::IDENTITY, |to| to * parent.motion.rotation.inverse()),
    });
    (parent.traits.parent, shift)
}

fn drawn(shape: Primitive) -> Shape {
    match shape {
        Primitive::Sphere => Shape::Sphere,
        Primitive::Box => Shape::Box,
        Primitive::Capsule => Shape::Capsule,
        Primitive::Cylinder => Shape::Cylinder,
        Primitive::Cone => Shape::Cone,
    }
}

/// A node's size is in its meshes, which only the window reads, so it counts as a metre.
fn half_size(source: &Source) -> Vec3 {
    match source {
        Source::Nothing => Vec3::ZERO,
        Source::Shape { size, .. } => size / 2.0,
        Source::Node { .. } => Vec3::splat(0.5),
    }
}

fn reach(instance: Option<&Instance>) -> Vec3 {
    match instance {
        Some(Instance { model: Model::Shape { size, .. }, scale, .. }) => size * scale / 2.0,
        Some(Instance { model: Model::File(_), scale, .. }) => scale / 2.0,
        _ => Vec3::ZERO,
    }
}

/// Follows what the player owns, or else takes in all that there is. It leaves `yaw` alone, so that
/// `controls.move` keeps its meaning.
pub fn place_camera(camera: &mut Camera, sight: &Sight) {
    const SLANT: Vec3 = Vec3::new(0.0, 0.6, -0.8);
    const NEAREST: f32 = 16.0;
    let state = sight.state.borrow();
    let own = state.entities.iter().find(|it| sight.me.is_some() && it.traits.owner == sight.me);
    let (centre, distance) = match own {
        Some(own) => (own.motion.position, NEAREST),
        None => {
            let corners = state.entities.iter().map(|entity| {
                // One body that falls off the level must not pull the camera after it.
                let centre =
                    entity.motion.position.clamp(Vec3::new(-1e3, 0.0, -1e3), Vec3::splat(1e3));
                let half = half_size(&entity.traits.source);
                (centre - half, centre + half)
            });
            let (low, high) =
                corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
            let radius = low.distance(high) / 2.0;
            ((low + high) / 2.0, (radius / (camera.fov / 2.0).sin()).max(NEAREST))
        }
    };
    camera.look_at(centre, centre + SLANT * distance);
}

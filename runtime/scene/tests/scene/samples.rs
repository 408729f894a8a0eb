//! Small scenes that between them have every kind of node and of value.

use fyrox::asset::untyped::ResourceKind;
use fyrox::core::math::curve::{Curve, CurveKey, CurveKeyKind};
use fyrox::core::{Uuid, algebra::Vector2, pool::Handle};
use fyrox::fxhash::FxHashMap;
use fyrox::generic_animation::track::TrackBinding;
use fyrox::graph::{SceneGraph, constructor::VariantResult};
use fyrox::resource::texture::{
    TextureKind, TexturePixelKind, TextureResource, TextureResourceExtension,
};
use fyrox::scene::animation::prelude::*;
use fyrox::scene::base::{BaseBuilder, LevelOfDetail, LodGroup};
use fyrox::scene::node::constructor::new_node_constructor_container;
use fyrox::scene::sound::{AudioBus, Effect, reverb::Reverb};
use fyrox::scene::terrain::{Layer, TerrainBuilder};
use fyrox::scene::{Scene, skybox::SkyBoxBuilder};
use fyrox::utils::lightmap::{Lightmap, LightmapEntry};

use crate::fixture::*;

pub fn each() -> Vec<Scene> {
    let mut scenes = vec![everything_else()];
    for kind in new_node_constructor_container().map().values() {
        for variant in &kind.variants {
            let mut scene = empty();
            if let VariantResult::Owned(node) = (variant.constructor)(&mut scene.graph)
                && !node.is_terrain()
            {
                scene.graph.add_node(node);
                scenes.push(scene);
            }
        }
    }
    scenes
}

pub fn texture(shade: u8) -> TextureResource {
    let (kind, pixels) = (TextureKind::Rectangle { width: 1, height: 1 }, TexturePixelKind::RGBA8);
    TextureResource::from_bytes(
        Uuid::new_v4(),
        kind,
        pixels,
        vec![shade; 4],
        ResourceKind::Embedded,
    )
    .unwrap()
}

/// With a clip that moves a node, and has a signal.
pub fn player(scene: &mut Scene) -> Handle<AnimationPlayer> {
    let moved = pivot(scene, at("moved", [0.0; 3]));
    let mut track = Track::new_position();
    let keys = [0.0, 1.0].map(|at| CurveKey::new(at, at, CurveKeyKind::Linear));
    track.data_container_mut().curves_mut()[0] = Curve::from(keys.to_vec());
    let (mut clip, mut clips) = (Animation::default(), AnimationContainer::new());
    clip.add_track_with_binding(TrackBinding::new(moved), track);
    clip.add_signal(AnimationSignal::new(Uuid::nil(), "step", 0.01));
    clip.set_time_slice(0.0..1.0);
    clips.add(clip);
    AnimationPlayerBuilder::new(BaseBuilder::new())
        .with_animations(clips)
        .build(&mut scene.graph)
        .to_variant()
}

pub fn everything_else() -> Scene {
    let mut scene = empty();
    player(&mut scene);
    TerrainBuilder::new(BaseBuilder::new())
        .with_height_map_size(Vector2::repeat(7))
        .with_block_size(Vector2::repeat(5))
        .with_mask_size(Vector2::repeat(2))
        .with_width_chunks(0..1)
        .with_length_chunks(0..1)
        .with_layers(vec![Layer::default()])
        .build(&mut scene.graph);

    let lit = mesh(&mut scene, at("lit", [0.0; 3]), cube(1.0));
    let levels = vec![LevelOfDetail::new(0.0, 1.0, vec![lit])];
    pivot(&mut scene, BaseBuilder::new().with_lod_group(LodGroup { levels }));
    let entry = LightmapEntry { texture: Some(texture(1)), lights: Vec::new() };
    let map = FxHashMap::from_iter([(lit, vec![entry])]);
    scene.graph.set_lightmap(Some(Lightmap { map, ..Lightmap::default() })).unwrap();

    let mut bus = AudioBus::new("hall".into());
    bus.add_effect(Effect::Reverb(Reverb::new()));
    let primary = scene.graph.sound_context.state().bus_graph_ref().primary_bus_handle();
    scene.graph.sound_context.state().bus_graph_mut().add_bus(bus, primary);
    let sky = SkyBoxBuilder {
        front: Some(texture(2)),
        back: None,
        left: None,
        right: None,
        top: None,
        bottom: None,
    };
    scene.set_skybox(Some(sky.build().unwrap()));
    scene
}

//! Rigid models are drawn with no nodes and by other shaders, and must look as Fyrox draws them.

use std::sync::Arc;

use fyrox::core::algebra::{Vector2, Vector3};
use fyrox::core::color::Color as Rgba;
use fyrox::material::{Material, MaterialResource};
use fyrox::resource::gltf::material::GLTF_SHADER;
use fyrox::resource::texture::{Texture, TextureKind, TexturePixelKind, TextureResource};
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::light::{BaseLightBuilder, point::PointLightBuilder, spot::SpotLightBuilder};
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{CONE, SurfaceBuilder};
use kumpu_frame::*;
use kumpu_pack::Version;
use kumpu_view::Quality;

use crate::files::game;
use crate::live::Live;
use crate::phone::ES_3;
use crate::strangers::scene_of;
use crate::world::{Viewer, instance, world};

fn materials() -> [Material; 5] {
    let holed = || {
        let pixels = [[255, 255, 255, 255], [0; 4], [255, 90, 90, 255], [90, 255, 90, 255]];
        let kind = TextureKind::Rectangle { width: 2, height: 2 };
        let texture = Texture::from_bytes(kind, TexturePixelKind::RGBA8, pixels.concat());
        TextureResource::new_embedded(texture.unwrap())
    };
    let [mut plain, mut pictured, mut glowing] = [(); 3].map(|()| Material::standard());
    let (mut thin, mut metal) =
        (Material::standard_two_sides(), Material::from_shader(GLTF_SHADER.resource()));
    plain.set_property("diffuseColor", Rgba::opaque(250, 120, 40));
    pictured.bind("diffuseTexture", holed());
    pictured.set_property("texCoordScale", Vector2::new(2.0, 3.0));
    glowing.bind("emissionTexture", holed());
    thin.bind("diffuseTexture", holed());
    metal.set_property("metallicFactor", 0.6f32);
    metal.set_property("roughnessFactor", 0.4f32);
    metal.set_property("emissionStrength", Vector3::new(0.0, 0.1, 0.3));
    [plain, pictured, glowing, thin, metal]
}

/// With rigid cones, and with cones that keep their nodes because they are never culled.
fn worlds() -> [World; 2] {
    let cone = |is_rigid, material| {
        let surface = SurfaceBuilder::new(CONE.resource())
            .with_material(MaterialResource::new_embedded(material));
        let base = BaseBuilder::new().with_frustum_culling(is_rigid);
        MeshBuilder::new(base).with_surfaces(vec![surface.build()]).build_node()
    };
    let light = || BaseLightBuilder::new(BaseBuilder::new()).with_scatter_enabled(false);
    let lights = [
        PointLightBuilder::new(light()).with_radius(9.0).build_node(),
        SpotLightBuilder::new(light()).with_distance(9.0).build_node(),
    ];
    let both = [true, false].map(|is_rigid| materials().map(|material| cone(is_rigid, material)));
    let scenes = both.into_iter().flatten().chain(lights).map(scene_of);

    let files: Vec<_> = (0..).map(path).zip(scenes).collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (&**path, text.as_bytes())).collect();

    let files = game(&files);
    [0, 5].map(|first| arrange(&files, first))
}

fn path(number: u64) -> String {
    format!("scenes/{number}.rgs")
}

fn arrange(files: &Arc<Version>, first: u64) -> World {
    // One, a few and many of a kind are each drawn in a way of their own.
    let kinds =
        [12, 3, 5, 1, 9].into_iter().zip(first..).flat_map(|(count, kind)| vec![kind; count]);
    let cones = kinds.zip(0..).map(|(kind, key): (u64, u64)| Instance {
        position: Vec3::new((key % 6) as f32 * 1.2 - 3.0, -1.5, 4.0 + (key / 6) as f32),
        rotation: Quat::from_rotation_z(key as f32),
        scale: Vec3::new(0.5, 0.9, 0.6),
        color: (key % 5 == 1).then_some(Color([90, 160, 255, 255])),
        ..instance(key, Model::File(path(kind).into()))
    });
    let light = |kind, x| Instance {
        position: Vec3::new(x, 1.0, 6.0),
        ..instance(80 + kind, Model::File(path(kind).into()))
    };
    let floor = instance(99, Model::Shape { shape: Shape::Box, size: Vec3::new(30.0, 1.0, 30.0) });
    let rest = [light(10, -2.0), light(11, 2.0), Instance { position: Vec3::Y * -3.0, ..floor }];
    let camera = Camera {
        position: Vec3::new(0.0, 4.0, 1.0),
        rotation: Quat::from_rotation_x(0.85),
        fov: 0.9,
    };
    World { camera, ..world(files.clone(), cones.chain(rest)) }
}

#[test]
fn models_that_are_drawn_together_look_as_they_do_one_by_one_with_their_shadows() {
    compare(&[]);
}

#[test]
fn so_they_do_on_a_phone() {
    compare(&ES_3);
}

fn compare(variables: &[(&str, &str)]) {
    Live::run(variables, Some(Quality::High), |live| {
        let worlds = worlds();
        for (world, is_rigid) in worlds.iter().zip([true, false]) {
            let viewer = Viewer::new(world.files.clone(), world.instances.clone());
            assert_eq!(viewer.scenery.node(0).is_none(), is_rigid);
        }
        // Nothing tells when the window has loaded all its models.
        live.wait(|| {
            let [together, apart] = worlds.clone().map(|world| {
                live.with(|shared| shared.frame.world = Some(world));
                live.picture()
            });
            let different = together.iter().zip(apart.iter()).filter(|(a, b)| a.abs_diff(**b) > 6);
            orange(&together) > 500 && different.count() < 300
        });
    });
}

fn orange(picture: &image::RgbImage) -> usize {
    picture.pixels().filter(|pixel| pixel[0] > 120 && pixel[2] < 70).count()
}

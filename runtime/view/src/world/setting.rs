//! What a world has apart from its instances: the camera, the sky and the light that fills it.

use fyrox::core::color::Color as Rgba;
use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::camera::{Camera, CameraBuilder, PerspectiveProjection, Projection};
use fyrox::scene::debug::Line;
use fyrox::scene::light::BaseLightBuilder;
use fyrox::scene::light::directional::DirectionalLightBuilder;
use fyrox::scene::node::Node;
use fyrox::scene::sound::listener::ListenerBuilder;
use fyrox::scene::{EnvironmentLightingSource, Scene};
use kumpu_frame::{Color, Quat, Vec3, World};

use super::models::Loaded;
use crate::convert;

const PLAIN_SKY: Color = Color([140, 200, 245, 255]);
const PLAIN_AMBIENT: Rgba = Rgba::opaque(130, 135, 145);
const TO_THE_SUN: Vec3 = Vec3::new(0.35, 0.85, -0.4);

pub struct Setting {
    camera: Handle<Camera>,
    sun: Handle<Node>,
}

impl Setting {
    pub fn new(scene: &mut Scene) -> Self {
        let graph = &mut scene.graph;
        let ears = ListenerBuilder::new(BaseBuilder::new()).build(graph);
        let camera = CameraBuilder::new(BaseBuilder::new().with_child(ears)).build(graph);
        let light = BaseLightBuilder::new(BaseBuilder::new()).with_scatter_enabled(false);
        let light = light.with_color(Rgba::opaque(255, 248, 235)).with_intensity(1.3);
        let sun = graph.add_node(DirectionalLightBuilder::new(light).build_node());
        let rotation = Quat::from_rotation_arc(Vec3::Y, TO_THE_SUN.normalize());
        graph[sun].local_transform_mut().set_rotation(convert::rotation(rotation));
        Self { camera, sun }
    }

    /// `authored` is the scene of the world, once that has loaded.
    pub fn update(
        &self,
        scene: &mut Scene,
        world: &World,
        authored: Option<&Loaded>,
        overscan: f32,
    ) {
        let camera = &mut scene.graph[self.camera];
        camera
            .local_transform_mut()
            .set_position(convert::vector(world.camera.position))
            .set_rotation(convert::rotation(world.camera.rotation));
        let fov = 2.0 * ((world.camera.fov / 2.0).tan() * overscan).atan();
        let lens = PerspectiveProjection { fov, z_near: 0.1, z_far: 1000.0 };
        camera.set_projection(Projection::Perspective(lens));
        scene.graph[self.sun].set_visibility(authored.is_none());

        let model = authored.map(|loaded| loaded.model.data_ref());
        let authored = model.as_ref().map(|model| model.get_scene());
        let skybox = authored.and_then(Scene::skybox_ref).filter(|_| world.sky.is_none());
        if skybox != scene.skybox_ref() {
            // Software OpenGL spends most of a frame on filtering a sky that needs none.
            if let Some(cubemap) = skybox.and_then(|skybox| skybox.cubemap_ref())
                && let Some(cubemap) = cubemap.state().data()
            {
                cubemap.set_anisotropy_level(1.0);
            }
            scene.set_skybox(skybox.cloned());
        }

        let own = authored.map(|scene| &*scene.rendering_options);
        let options = scene.rendering_options.get_value_mut_silent();
        let plain = || before_tone_mapping(PLAIN_SKY);
        let sky = world.sky.map(before_tone_mapping).or(own.and_then(|own| own.clear_color));
        options.clear_color = Some(sky.unwrap_or_else(plain));
        options.ambient_lighting_color =
            own.map_or(PLAIN_AMBIENT, |own| own.ambient_lighting_color);
        options.environment_lighting_brightness =
            own.map_or(1.0, |own| own.environment_lighting_brightness);
        options.environment_lighting_source = own
            .filter(|_| skybox.is_some())
            .map_or(EnvironmentLightingSource::AmbientColor, |own| own.environment_lighting_source);

        scene.drawing_context.lines.clear();
        scene.drawing_context.lines.extend(world.lines.iter().map(|line| Line {
            begin: convert::vector(line.ends[0]),
            end: convert::vector(line.ends[1]),
            color: convert::color(line.color),
        }));
    }
}

/// The colour to clear with for `color` to reach the screen. Fyrox takes the clear colour as linear
/// light, and puts its luminance through the curve x(2.51x + 0.03) / (x(2.43x + 0.59) + 0.14).
fn before_tone_mapping(color: Color) -> Rgba {
    let linear = convert::color(color).srgb_to_linear_f32();
    let linear = Vec3::new(linear.x, linear.y, linear.z);
    let shown = linear.dot(Vec3::new(0.2126, 0.7152, 0.0722)).max(1e-4);
    let (a, b, c) = (2.51 - 2.43 * shown, 0.03 - 0.59 * shown, -0.14 * shown);
    let luminance = (-b + (b * b - 4.0 * a * c).sqrt()) / (2.0 * a);
    // Too bright a sky is dimmed as a whole, which keeps its hue.
    let light = linear * (luminance / shown).min(1.0 / linear.max_element().max(1e-4));
    let [red, green, blue] = (light * 255.0).round().to_array().map(|part| part as u8);
    Rgba::opaque(red, green, blue)
}

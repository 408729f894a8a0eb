//! The 3D picture and the sound of a frame, as one Fyrox scene.

mod animation;
mod cover;
mod crowd;
mod instances;
mod load;
mod models;
mod particles;
mod pieces;
mod setting;
mod shapes;
mod sounds;
mod tint;

use std::sync::Arc;

use fyrox::core::pool::Handle;
use fyrox::engine::{Engine, GraphicsContext, GraphicsContextParams};
use fyrox::resource::texture::TextureResource;
use fyrox::scene::Scene;
use fyrox::scene::graph::GraphUpdateSwitches;
use fyrox::scene::node::Node;
use kumpu_frame::{Event, Frame, Instance, Vec2, Vec3, World};
use kumpu_pack::{Hash, Version};
use kumpu_scene::Library;

use crate::Error;
use crate::problems::{Problems, guarded};
use instances::{Instances, Sources};
use models::Models;
use setting::Setting;
use shapes::Eye;
use sounds::Sounds;

/// After a longer pause, in seconds, particles and clips go on from where they were.
const LONGEST_STEP: f32 = 0.25;

/// What lives in one Fyrox scene.
struct Cast {
    scene: Handle<Scene>,
    setting: Setting,
    instances: Instances,
    sounds: Sounds,
}

impl Cast {
    fn new(engine: &mut Engine) -> Self {
        let mut scene = Scene::new();
        scene.set_skybox(None);
        scene.enabled.set_value_silent(false);
        let setting = Setting::new(&mut scene);
        let instances = Instances::new(&mut scene.graph);
        let scene = engine.scenes.add(scene);
        Self { scene, setting, instances, sounds: Sounds::default() }
    }
}

/// The world and the sounds of one window. It needs no graphics context and no sound card, and
/// holds nothing of either, so both can be dropped and made again.
pub struct Scenery {
    pub engine: Engine,
    /// See [`crate::Area::overscan`].
    pub overscan: f32,
    cast: Cast,
    models: Models,
    problems: Problems,
    files: Option<Arc<Version>>,
    /// A version whose world made Fyrox panic.
    refused: Option<Hash>,
}

impl Scenery {
    pub fn new(graphics: GraphicsContextParams) -> Result<Self, Error> {
        let (library, mut engine) = Library::with_engine(graphics).map_err(Error::graphics)?;
        let (cast, models) = (Cast::new(&mut engine), Models::new(library));
        Ok(Self {
            engine,
            overscan: 1.0,
            cast,
            models,
            problems: Problems::default(),
            files: None,
            refused: None,
        })
    }

    /// Follows a new frame, `dt` seconds after the one before.
    pub fn show(&mut self, frame: &Frame, dt: f32) {
        let world = frame.world.as_ref().filter(|world| Some(world.files.hash()) != self.refused);
        self.files = world.map(|world| world.files.clone());
        self.guard(|this| {
            this.engine.resource_manager.state().update(dt);
            let graph = &mut this.engine.scenes[this.cast.scene].graph;
            this.cast.sounds.play(graph, &frame.sounds, &mut this.problems, dt);
            this.cast.sounds.play_music(graph, frame.music.as_ref(), &mut this.problems);
            this.show_world(world, dt.min(LONGEST_STEP));
        });
    }

    pub fn scene(&self) -> &Scene {
        &self.engine.scenes[self.cast.scene]
    }

    /// The node that stands for an instance. A shape or a rigid model has none.
    pub fn node(&self, key: u64) -> Option<Handle<Node>> {
        self.cast.instances.node(key)
    }

    /// Adds plain Fyrox nodes for a shape or a rigid model, to compare with how it is drawn without
    /// them. Returns their root, and the scale that it needs for an instance's scale of one.
    pub fn nodes_for(
        &mut self,
        world: &World,
        instance: &Instance,
    ) -> Option<(Handle<Node>, Vec3)> {
        let (files, eye) = (&*world.files, Eye::new(world.camera, self.frame_size()));
        let mut sources =
            Sources { files, models: &mut self.models, problems: &mut self.problems, eye };
        let graph = &mut self.engine.scenes[self.cast.scene].graph;
        self.cast.instances.nodes_for(graph, instance, &mut sources)
    }

    /// Whether it should be given another frame soon, even if the program is at rest.
    pub fn is_loading(&self) -> bool {
        self.models.is_loading() || self.cast.sounds.is_loading()
    }

    pub fn take_problems(&mut self) -> Vec<Event> {
        self.problems.take()
    }

    /// Has the world drawn into a texture, and not on the screen.
    pub(crate) fn draw_into(&mut self, target: Option<TextureResource>) {
        if let GraphicsContext::Initialized(graphics) = &mut self.engine.graphics_context
            && let Some(target) = &target
        {
            // Fyrox would go on showing the old buffer after it has made a new one.
            graphics.renderer.unload_texture(target);
        }
        let options = &mut self.engine.scenes[self.cast.scene].rendering_options;
        options.get_value_mut_silent().render_target = target;
    }

    /// Fyrox trusts the values in a scene. If one makes it panic, the match goes on without its
    /// world until the next version, and the author is told.
    pub(crate) fn guard(&mut self, work: impl FnOnce(&mut Self)) {
        let work = || {
            work(self);
            Ok(())
        };
        if guarded(work).is_ok() {
            return;
        }
        self.engine.scenes.remove(self.cast.scene);
        self.cast = Cast::new(&mut self.engine);
        self.models.clear();
        if let Some(files) = self.files.take() {
            self.refused = Some(files.hash());
            let scene = files.manifest().scene.as_deref().unwrap_or("game.toml");
            let message = "a scene or a model of this game holds something that cannot be drawn. \
                           Open them in the editor to find it.";
            self.problems.report(&files, scene, message.into());
        }
    }

    fn frame_size(&self) -> Vec2 {
        match &self.engine.graphics_context {
            GraphicsContext::Initialized(graphics) => {
                <[f32; 2]>::from(graphics.renderer.get_frame_bounds()).into()
            }
            GraphicsContext::Uninitialized(_) => Vec2::new(1280.0, 720.0),
        }
    }

    fn show_world(&mut self, world: Option<&World>, dt: f32) {
        let size = self.frame_size();
        let scene = &mut self.engine.scenes[self.cast.scene];
        let was_shown = scene.enabled.set_value_silent(world.is_some());
        let sky = |scene: &Scene| scene.skybox_ref().and_then(|skybox| skybox.cubemap());
        let sky_before = sky(scene);
        if let Some(world) = world {
            let (files, problems) = (&*world.files, &mut self.problems);
            self.models.update(files);
            let authored =
                world.scene.as_ref().and_then(|path| self.models.get(files, path, problems));
            self.cast.setting.update(scene, world, authored.as_deref(), self.overscan);
            let eye = Eye::new(world.camera, size);
            let mut sources = Sources { files, models: &mut self.models, problems, eye };
            self.cast.instances.update(&mut scene.graph, world, &mut sources, dt);
        } else if was_shown {
            self.cast.instances.clear(&mut scene.graph);
            self.models.clear();
        }

        if let GraphicsContext::Initialized(graphics) = &mut self.engine.graphics_context {
            graphics.renderer.update_caches(&self.engine.resource_manager, dt);
            if sky(scene) != sky_before {
                // Fyrox works out the light of a sky only when it makes its buffers for a scene.
                graphics.renderer.scene_data_map.clear();
            }
        }
        let switches =
            GraphUpdateSwitches { physics: false, physics2d: false, ..Default::default() };
        scene.update(size.to_array().into(), dt, switches.clone());
        self.cast.instances.authored.advance(&mut scene.graph, size, dt, &switches);
    }
}

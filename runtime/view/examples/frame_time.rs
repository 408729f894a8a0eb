//! Times frames of moving balls, drawn as Kumpu draws them and as a Fyrox node each.
//!
//! It needs a graphics card to say anything. Both ways have the same camera, sun, material and
//! quality, and the nodes have the mesh that Kumpu gives to a ball that is close.

use std::sync::Arc;
use std::time::Instant;

use fyrox::application::ApplicationHandler;
use fyrox::core::algebra::Matrix4;
use fyrox::dpi::PhysicalSize;
use fyrox::engine::GraphicsContextParams;
use fyrox::event::WindowEvent;
use fyrox::event_loop::{ActiveEventLoop, EventLoop};
use fyrox::graph::SceneGraph;
use fyrox::renderer::bundle::{RenderDataBundleStorage, RenderDataBundleStorageOptions};
use fyrox::renderer::observer::ObserverPosition;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::collider::BitMask;
use fyrox::scene::graph::Graph;
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{Surface, SurfaceBuilder};
use fyrox::window::{WindowAttributes, WindowId};
use kumpu_frame::{Camera, Frame, Instance, Model, Quat, Shape, Vec3, World};
use kumpu_pack::{NoScenes, Version};
use kumpu_view::Scenery;

const FRAMES: usize = 100;

struct Bench {
    scenery: Scenery,
    files: Arc<Version>,
}

impl Bench {
    fn graph(&mut self) -> &mut Graph {
        &mut self.scenery.engine.scenes.iter_mut().next().expect("there is one scene").graph
    }

    /// Balls at `places`, seen from above.
    fn frame(&self, height: f32, places: &[Vec3]) -> Frame {
        let ball = |(key, &position)| Instance {
            key,
            model: Model::Shape { shape: Shape::Sphere, size: Vec3::ONE },
            position,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            color: None,
            animation: None,
        };
        let rotation = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let camera = Camera { position: Vec3::Y * height, rotation, fov: 1.3 };
        let (files, instances) = (self.files.clone(), (0..).zip(places).map(ball).collect());
        let world = World { files, scene: None, camera, sky: None, instances, lines: Vec::new() };
        Frame { world: Some(world), ..Frame::default() }
    }

    fn close_ball(&mut self) -> Surface {
        self.scenery.show(&self.frame(2.0, &[Vec3::ZERO]), 0.0);
        let (view_matrix, projection_matrix) = (Matrix4::identity(), Matrix4::identity());
        let eye = ObserverPosition { view_matrix, projection_matrix, ..Default::default() };
        let (pass, cache) = ("GBuffer".into(), &mut Default::default());
        let options = RenderDataBundleStorageOptions { collect_lights: false };
        let mut drawn = RenderDataBundleStorage::from_graph(
            self.graph(),
            BitMask::all(),
            0.0,
            &eye,
            pass,
            options,
            cache,
        );
        let ball = drawn.bundles.remove(0);
        SurfaceBuilder::new(ball.data).with_material(ball.material).build()
    }

    fn time(&mut self, count: usize, as_nodes: bool) {
        let ball = self.close_ball();
        let node = || MeshBuilder::new(BaseBuilder::new()).with_surfaces(vec![ball.clone()]);
        let nodes: Vec<_> =
            (0..count).filter(|_| as_nodes).map(|_| node().build(self.graph())).collect();
        let side = count.isqrt();
        let mut times = Vec::new();
        for step in 0..FRAMES {
            let place = |ball: usize| {
                let sway = (step as f32 / 10.0 + ball as f32).sin() / 20.0;
                let [x, z] = [ball % side, ball / side].map(|at| at as f32 - side as f32 / 2.0);
                Vec3::new(x + sway, 0.0, z) * 1.15
            };
            let places: Vec<_> = (0..count).map(place).collect();
            let frame = self.frame((side as f32 * 0.8).max(8.0), &places[nodes.len()..]);
            let start = Instant::now();
            let graph = self.graph();
            for (&node, place) in nodes.iter().zip(&places) {
                graph[node].local_transform_mut().set_position(place.to_array().into());
            }
            self.scenery.show(&frame, 1.0 / 60.0);
            self.scenery.engine.render().expect("the frame is drawn");
            times.push(start.elapsed());
        }
        nodes.into_iter().for_each(|node| self.graph().remove_node(node));
        times.sort();
        let renderer = &self.scenery.engine.graphics_context.as_initialized_ref().renderer;
        let work = renderer.get_statistics().geometry;
        let (way, median) = (if as_nodes { "Fyrox nodes" } else { "Kumpu" }, times[FRAMES / 2]);
        let (calls, triangles) = (work.draw_calls, work.triangles_rendered);
        println!("{count} balls, {way}: {median:.1?}, {calls} draw calls, {triangles} triangles");
    }
}

impl ApplicationHandler for Bench {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.scenery.engine.initialize_graphics_context(event_loop).expect("there is OpenGL");
        for count in [8, 1000, 10_000] {
            self.time(count, true);
            self.time(count, false);
        }
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sources = [("game.toml", "name = 'Balls'"), ("scripts/rules.lua", "return {}")];
    let files = Version::from_sources(
        sources.map(|(path, text)| (path.into(), text.into())),
        &mut NoScenes,
    )?;
    let window_attributes =
        WindowAttributes::default().with_inner_size(PhysicalSize::new(800, 600));
    let scenery = Scenery::new(GraphicsContextParams {
        window_attributes,
        vsync: false,
        ..Default::default()
    })?;
    Ok(EventLoop::new()?.run_app(&mut Bench { scenery, files: Arc::new(files) })?)
}

//! Draws each scene as Kumpu does and as stock Fyrox does, in turn, in one window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use fyrox::application::ApplicationHandler;
use fyrox::dpi::PhysicalSize;
use fyrox::engine::{GraphicsContext, GraphicsContextParams};
use fyrox::event::WindowEvent;
use fyrox::event_loop::{ActiveEventLoop, EventLoop};
use fyrox::graphics::framebuffer::ReadTarget;
use fyrox::gui::UserInterface;
use fyrox::renderer::Renderer;
use fyrox::window::{WindowAttributes, WindowId};
use kumpu_frame::{Frame, Model};
use kumpu_pack::Version;
use kumpu_view::{Driver, Quality, Scenery, Ui};
use serde::{Deserialize, Serialize};

use super::stock::Stock;
use super::{FRAMES, PIXELS, Player, counted, middle};
use crate::support::{FRAME, game, thread_time};

/// The two ways take turns, so that a change in the machine's load falls on both.
const ROUNDS: usize = 8;
/// Of 255. Less than this is rounding.
const SEEN_DIFFERENCE: u8 = 4;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Task {
    ProcessorTime,
    /// Until the graphics card has finished the frame and the window shows it.
    WholeTime,
    Pictures,
}

#[derive(Serialize, Deserialize)]
pub struct Scene {
    pub name: String,
    /// How many times as fast Kumpu is to be.
    pub target: Option<f64>,
    pub driver: String,
    /// Kumpu's, and then stock Fyrox's.
    pub works: [Work; 2],
    /// The share of the pixels that differ between the two, if the task is to compare them.
    pub unlike: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Work {
    pub time: Duration,
    pub calls: usize,
    pub triangles: usize,
}

/// One way to show a match. Each has a scene of its own, since Fyrox goes on visiting the places
/// that nodes have had.
struct Way {
    player: Player,
    scenery: Scenery,
    ui: Ui,
    stock: Option<Stock>,
}

impl Way {
    /// A game with bots needs its view's scripts and widgets whoever draws it, so they count for
    /// both. For the balls, stock Fyrox pays only for moving its nodes and drawing them.
    fn play(&mut self, task: Task, has_bots: bool) -> Result<Work> {
        let (frame, time) = self.player.frame(&self.ui.take_input())?;
        let work = self.draw(frame, task, FRAME)?;
        let before = time * u32::from(has_bots || self.stock.is_none());
        Ok(Work { time: before + work.time, ..work })
    }

    fn draw(&mut self, mut frame: Frame, task: Task, dt: Duration) -> Result<Work> {
        let scenery = &mut self.scenery;
        let world = frame.world.as_mut().context("there is no world")?;
        let moving = self.stock.as_mut().map(|stock| stock.take_over(scenery, world));
        let began = (thread_time(), Instant::now());
        self.ui.show(std::mem::take(&mut frame.layers));
        scenery.show(&frame, dt.as_secs_f32());
        drop(frame);
        if self.ui.needs_paint() {
            self.ui.paint(&mut scenery.engine.user_interfaces.first_mut().drawing_context);
        }
        scenery.engine.render().map_err(|error| anyhow!("{error}"))?;
        let time = if task == Task::WholeTime {
            self.renderer().graphics_server().finish();
            began.1.elapsed()
        } else {
            thread_time() - began.0
        };
        let drawn = self.renderer().get_statistics().geometry;
        let time = time + moving.unwrap_or_default();
        Ok(Work { time, calls: drawn.draw_calls, triangles: drawn.triangles_rendered })
    }

    /// The world without its particles, which fly at random.
    fn picture(&mut self) -> Result<Vec<u8>> {
        let (mut frame, _) = self.player.frame(&self.ui.take_input())?;
        let world = frame.world.as_mut().context("there is no world")?;
        world.instances.retain(|instance| !matches!(instance.model, Model::Particles(_)));
        self.draw(frame, Task::Pictures, Duration::ZERO)?;
        let buffers =
            self.renderer().scene_data_map.values().next().context("nothing was drawn")?;
        let pixels = buffers.scene_data.ldr_scene_framebuffer.read_pixels(ReadTarget::Color(0));
        pixels.context("the picture cannot be read")
    }

    fn renderer(&self) -> &Renderer {
        &self.scenery.engine.graphics_context.as_initialized_ref().renderer
    }
}

struct Window {
    task: Task,
    /// It is lent to one way at a time.
    graphics: GraphicsContext,
    scenes: Result<Vec<Scene>>,
}

pub fn measure(task: Task) -> Result<Vec<Scene>> {
    let graphics = GraphicsContext::Uninitialized(Default::default());
    let mut window = Window { task, graphics, scenes: Ok(Vec::new()) };
    EventLoop::new()?.run_app(&mut window)?;
    // Fyrox would drop the window before the surface that is on it.
    std::mem::forget(window.graphics);
    window.scenes
}

impl Window {
    fn all(&mut self, event_loop: &ActiveEventLoop) -> Result<Vec<Scene>> {
        let window_attributes =
            WindowAttributes::default().with_inner_size(PhysicalSize::<u32>::from(PIXELS));
        let mut opener = Scenery::new(GraphicsContextParams {
            window_attributes,
            vsync: false,
            ..Default::default()
        })?;
        opener
            .engine
            .initialize_graphics_context(event_loop)
            .map_err(|error| anyhow!("{error}"))?;
        std::mem::swap(&mut self.graphics, &mut opener.engine.graphics_context);
        let renderer = &mut self.graphics.as_initialized_mut().renderer;
        renderer
            .set_quality_settings(&Quality::High.settings())
            .map_err(|error| anyhow!("{error}"))?;

        let mut scenes = Vec::new();
        for (count, target) in [(8, None), (1000, None), (10_000, Some(3.0))] {
            let balls = counted("benches/games/balls", 10_000, count)?;
            scenes.push(self.compare(format!("{count} moving balls"), target, &balls, 0)?);
        }
        for path in [".", "examples/football", "examples/arena"] {
            let version = game(path)?;
            let name = version.manifest().name.clone();
            scenes.push(self.compare(name, Some(1.0), &version, 5)?);
        }
        Ok(scenes)
    }

    fn compare(
        &mut self,
        name: String,
        target: Option<f64>,
        version: &Arc<Version>,
        bots: usize,
    ) -> Result<Scene> {
        let mut ways =
            [self.way(version, bots, None)?, self.way(version, bots, Some(Stock::default()))?];
        let driver = Driver::of(&self.graphics.as_initialized_ref().renderer).renderer;
        let mut scene = Scene { name, target, driver, works: Default::default(), unlike: 0.0 };
        let task = self.task;
        if task == Task::Pictures {
            let [ours, theirs] = ways.each_mut().map(|way| self.lend(way, Way::picture));
            scene.unlike = unlike(&ours?, &theirs?)?;
        } else {
            let mut works = [Vec::new(), Vec::new()];
            for turn in (0..2 * ROUNDS).map(|round| round % 2) {
                for _ in 0..2 * FRAMES / ROUNDS {
                    works[turn].push(self.lend(&mut ways[turn], |way| way.play(task, bots > 0))?);
                }
            }
            scene.works = works.map(|works| Work {
                time: middle(works.iter().map(|work| work.time)),
                calls: works.iter().map(|work| work.calls).sum::<usize>() / works.len(),
                triangles: works.iter().map(|work| work.triangles).sum::<usize>() / works.len(),
            });
        }
        let problems = ways.map(|mut way| way.scenery.take_problems()).concat();
        ensure!(problems.is_empty(), "{problems:?}");
        Ok(scene)
    }

    /// One seed gives both ways the same match.
    fn way(&mut self, version: &Arc<Version>, bots: usize, stock: Option<Stock>) -> Result<Way> {
        let (player, scenery) = (Player::new(version, bots)?, Scenery::new(Default::default())?);
        let mut way = Way { player, scenery, ui: Ui::new(PIXELS), stock };
        way.scenery.engine.user_interfaces.add(UserInterface::new(Default::default()));
        let (first, _) = way.player.frame(&way.ui.take_input())?;
        self.graphics.as_initialized_mut().renderer.scene_data_map.clear();
        self.lend(&mut way, |way| {
            way.scenery.show(&first, 0.0);
            while way.scenery.is_loading() {
                std::thread::sleep(FRAME);
                way.scenery.show(&first, 0.0);
            }
        });
        Ok(way)
    }

    fn lend<T>(&mut self, way: &mut Way, work: impl FnOnce(&mut Way) -> T) -> T {
        std::mem::swap(&mut self.graphics, &mut way.scenery.engine.graphics_context);
        let result = work(way);
        std::mem::swap(&mut self.graphics, &mut way.scenery.engine.graphics_context);
        result
    }
}

fn unlike(ours: &[u8], theirs: &[u8]) -> Result<f64> {
    ensure!(ours.chunks(4).any(|pixel| *pixel != ours[..4]), "the picture is blank");
    let differs =
        |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > SEEN_DIFFERENCE);
    Ok(ours.chunks(4).zip(theirs.chunks(4)).filter(differs).count() as f64
        / (ours.len() / 4) as f64)
}

impl ApplicationHandler for Window {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.scenes = self.all(event_loop);
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

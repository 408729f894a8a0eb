//! Draws each scene as Kumpu does and as stock Fyrox does, in turn, in one window.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use fyrox::application::ApplicationHandler;
use fyrox::dpi::PhysicalSize;
use fyrox::engine::GraphicsContextParams;
use fyrox::event::WindowEvent;
use fyrox::event_loop::{ActiveEventLoop, EventLoop};
use fyrox::gui::UserInterface;
use fyrox::window::{WindowAttributes, WindowId};
use kumpu_frame::Frame;
use kumpu_pack::Version;
use kumpu_view::{Scenery, Ui};
use serde::{Deserialize, Serialize};

use super::stock::Stock;
use super::{FRAMES, PIXELS, Player, counted, middle};
use crate::support::{FRAME, game, thread_time};

/// The two ways take turns, so that a change in the machine's load falls on both.
const ROUNDS: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Scene {
    pub name: String,
    /// How many times as fast Kumpu is to be.
    pub target: Option<f64>,
    pub kumpu: Work,
    pub stock: Work,
}

#[derive(Serialize, Deserialize)]
pub struct Work {
    pub time: Duration,
    pub calls: usize,
    pub triangles: usize,
}

struct Window {
    scenery: Scenery,
    ui: Ui,
    scenes: Result<Vec<Scene>>,
}

pub fn measure() -> Result<Vec<Scene>> {
    let window_attributes =
        WindowAttributes::default().with_inner_size(PhysicalSize::<u32>::from(PIXELS));
    let graphics = GraphicsContextParams { window_attributes, vsync: false, ..Default::default() };
    let mut scenery = Scenery::new(graphics)?;
    scenery.engine.user_interfaces.add(UserInterface::new(Default::default()));
    let mut window = Window { scenery, ui: Ui::new(PIXELS), scenes: Ok(Vec::new()) };
    EventLoop::new()?.run_app(&mut window)?;
    // Fyrox would drop the window before the surface that is on it.
    std::mem::forget(window.scenery);
    window.scenes
}

impl Window {
    fn all(&mut self) -> Result<Vec<Scene>> {
        let mut scenes = Vec::new();
        for (count, target) in [(1000, None), (10_000, Some(3.0))] {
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

    /// A game with bots needs its view's scripts and widgets whoever draws it, so they count for
    /// both. For the balls, stock Fyrox pays only for moving its nodes and drawing them.
    fn compare(
        &mut self,
        name: String,
        target: Option<f64>,
        version: &Arc<Version>,
        bots: usize,
    ) -> Result<Scene> {
        // One seed gives both the same match.
        let mut players = [Player::new(version, bots)?, Player::new(version, bots)?];
        let (first, _) = players[0].frame(&self.ui.take_input())?;
        players[1].frame(&self.ui.take_input())?;
        self.draw(first.clone(), Duration::ZERO)?;
        while self.scenery.is_loading() {
            self.draw(first.clone(), Duration::ZERO)?;
        }
        let (mut stock, mut works) = (Stock::new(), [Vec::new(), Vec::new()]);
        for way in (0..2 * ROUNDS).map(|round| round % 2) {
            for _ in 0..FRAMES / ROUNDS {
                let (mut frame, mut time) = players[way].frame(&self.ui.take_input())?;
                if way == 1 {
                    let world = frame.world.as_mut().context("there is no world")?;
                    time = stock.take_over(&mut self.scenery, world)? + time * u32::from(bots > 0);
                }
                works[way].push(self.draw(frame, time)?);
            }
            stock.clear(&mut self.scenery);
        }
        let problems = self.scenery.take_problems();
        ensure!(problems.is_empty(), "{problems:?}");
        let [kumpu, stock] = works.map(|works| Work {
            time: middle(works.iter().map(|work| work.time)),
            calls: works.iter().map(|work| work.calls).sum::<usize>() / works.len(),
            triangles: works.iter().map(|work| work.triangles).sum::<usize>() / works.len(),
        });
        Ok(Scene { name, target, kumpu, stock })
    }

    fn draw(&mut self, mut frame: Frame, before: Duration) -> Result<Work> {
        let (scenery, began) = (&mut self.scenery, thread_time());
        self.ui.show(std::mem::take(&mut frame.layers));
        scenery.show(&frame, FRAME.as_secs_f32());
        drop(frame);
        if self.ui.needs_paint() {
            self.ui.paint(&mut scenery.engine.user_interfaces.first_mut().drawing_context);
        }
        scenery.engine.render().map_err(|error| anyhow!("{error}"))?;
        let time = before + thread_time() - began;
        let drawn = scenery.engine.graphics_context.as_initialized_ref().renderer.get_statistics();
        Ok(Work {
            time,
            calls: drawn.geometry.draw_calls,
            triangles: drawn.geometry.triangles_rendered,
        })
    }
}

impl ApplicationHandler for Window {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = self.scenery.engine.initialize_graphics_context(event_loop);
        self.scenes = opened.map_err(|error| anyhow!("{error}")).and_then(|()| self.all());
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

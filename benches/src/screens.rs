//! What a player's screen costs: widgets, and whole frames against stock Fyrox.

mod stock;
mod window;

use std::process::Command;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fyrox::gui::draw::DrawingContext;
use kumpu_frame::{Frame, Input};
use kumpu_pack::Version;
use kumpu_sim::{Shared, Sight, State};
use kumpu_stage::{Lobby, Play, Screen, Status, Step};
use kumpu_sync::table::Table;
use kumpu_sync::{Driver, Peer};
use kumpu_view::Ui;

use crate::support::{FRAME, edited, game, ms, percentile, running, thread_time};
use crate::table::{feature, figure};
use window::Task;

const PIXELS: [u32; 2] = [800, 600];
const FRAMES: usize = 120;
/// Set for the copy of this program that opens a window.
const TASK: &str = "KUMPU_BENCH_WINDOW_TASK";

/// A host's screen over a running match.
struct Player {
    table: Table,
    screen: Screen,
    status: Status,
    shown: Option<Shared>,
}

impl Player {
    fn new(version: &Arc<Version>, bots: usize) -> Result<Self> {
        let warm_up = if bots > 0 { 8 } else { 0 };
        let table = running(version, Driver::Person, &[], bots, warm_up)?;
        let lobby = Some(Lobby::default());
        let status = Status { step: Step::Playing, lobby, ..Status::default() };
        Ok(Self { table, screen: Screen::new(&Default::default()), status, shown: None })
    }

    /// The next frame, and the time from the input to it. The match's own tick is not counted.
    fn frame(&mut self, input: &Input) -> Result<(Frame, Duration)> {
        self.table.run(FRAME);
        let (now, host, began) = (self.table.now, &mut self.table.host, thread_time());
        self.screen.input(now, input);
        let (sight, events) = (host.sight(now).context("the match is over")?, host.take_events());
        let (version, schema) = host.game().context("there is no game")?;
        // The program hands a copy to the thread of its screen.
        let seen = sight.state.borrow();
        let state = self.shown.get_or_insert_with(|| Rc::new(State::new(schema).into())).clone();
        state.borrow_mut().follow(&seen, seen.entities.as_slice().to_vec());
        let play = Play { version, schema, sight: &Sight { state, me: sight.me }, events: &events };
        let frame = self.screen.draw(now, &self.status, Some(play));
        let time = thread_time() - began;
        let output = self.screen.take_output();
        ensure!(output.is_empty(), "{output:?}");
        Ok((frame, time))
    }
}

fn middle(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.into_iter().map(|time| time.as_secs_f64()).collect();
    Duration::from_secs_f64(percentile(&mut times, 50))
}

fn counted(path: &str, usual: usize, count: usize) -> Result<Arc<Version>> {
    edited(&*game(path)?, &format!("COUNT = {usual}"), &format!("COUNT = {count}"))
}

/// The time of a frame in `stage` and in `view`.
fn widget_times(count: usize) -> Result<[Duration; 2]> {
    let mut player = Player::new(&counted("benches/games/widgets", 1000, count)?, 0)?;
    let (mut ui, mut drawing) = (Ui::new(PIXELS), DrawingContext::new(Default::default()));
    let mut once = |_| {
        let (frame, stage) = player.frame(&ui.take_input())?;
        let began = thread_time();
        ui.show(frame.layers);
        ui.paint(&mut drawing);
        Ok([stage, thread_time() - began])
    };
    let times = (0..4 * FRAMES).map(&mut once).collect::<Result<Vec<_>>>()?;
    Ok([0, 1].map(|part| middle(times.iter().map(|times| times[part]))))
}

pub fn widgets() -> Result<()> {
    let sizes = [10, 1000];
    let times = [widget_times(sizes[0])?, widget_times(sizes[1])?];
    for (part, what) in ["UI: view.lua to a tree", "UI: layout and paint"].into_iter().enumerate() {
        feature(what, sizes, "widgets", |size| Ok(times[usize::from(size == sizes[1])][part]))?;
    }
    Ok(())
}

/// Takes processor time under Xvfb. With `KUMPU_BENCH_CARD` set, it takes the time of whole frames
/// on the present display and its graphics card.
pub fn frames() -> Result<()> {
    if let Ok(task) = std::env::var(TASK) {
        println!("{}", serde_json::to_string(&window::measure(serde_json::from_str(&task)?)?)?);
        return Ok(());
    }
    let has_card = std::env::var_os("KUMPU_BENCH_CARD").is_some();
    let (task, what) = match has_card {
        true => (Task::WholeTime, "A whole frame"),
        false => (Task::ProcessorTime, "Processor time of a frame"),
    };
    let pictures = in_window(Task::Pictures, has_card)?;
    eprintln!("  drawn by {}", pictures[0].driver);
    for (scene, picture) in in_window(task, has_card)?.into_iter().zip(pictures) {
        let (what, [ours, theirs]) = (format!("{what}, {}", scene.name), scene.works);
        let time = figure(&what, ms(ours.time), "ms");
        match scene.target {
            Some(times) => time.beats("stock Fyrox", ms(theirs.time), times),
            None => time.beside("stock Fyrox", ms(theirs.time)),
        }
        figure("Its draw calls", ours.calls as f64, "").beside("stock", theirs.calls as f64);
        figure("Its triangles", ours.triangles as f64, "").beside("stock", theirs.triangles as f64);
        figure("Its pixels that differ from stock's", 100.0 * picture.unlike, "%").show();
    }
    Ok(())
}

/// Runs the task in a copy of this program, since a driver reads its settings once.
fn in_window(task: Task, has_card: bool) -> Result<Vec<window::Scene>> {
    let program = std::env::current_exe()?;
    let mut command;
    if has_card {
        command = Command::new(program);
        // So that neither Mesa nor NVIDIA's driver waits for the screen.
        command.envs([("vblank_mode", "0"), ("__GL_SYNC_TO_VBLANK", "0")]);
    } else {
        command = Command::new("xvfb-run");
        command.arg("-a").arg(program).env_remove("WAYLAND_DISPLAY");
        command.env("LIBGL_ALWAYS_SOFTWARE", "1");
    }
    if task == Task::ProcessorTime {
        // Mesa's `noop` driver takes every OpenGL call, checks it and copies its data, here on the
        // thread that is timed, and then draws nothing. That leaves the processor's share of a frame.
        command.envs([("GALLIUM_THREAD", "0"), ("GALLIUM_NOOP", "1")]);
    }
    command.arg("frames").env(TASK, serde_json::to_string(&task)?);
    let output = command.output().with_context(|| command.get_program().display().to_string())?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

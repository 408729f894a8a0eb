//! Works the real editor from a test: it looks through a plugin, and acts with mouse and keys.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};
use std::{fs, thread};

use fyrox::core::log::{Log, LogMessage};
use fyrox::core::pool::Handle;
use fyrox::engine::{ApplicationLoopController, GraphicsContext};
use fyrox::event_loop::EventLoop;
use fyrox::graph::SceneGraph;
use fyrox::gui::{UiNode, UserInterface, text::Text};
use fyrox::platform::x11::EventLoopBuilderExtX11;
use fyrox::renderer::QualitySettings;
use fyroxed_base::{Editor, plugin::EditorPlugin, scene::GameScene};

use crate::games::launcher;

const PATIENCE: Duration = Duration::from_secs(120);

type Job = Box<dyn FnOnce(&mut Editor) + Send>;

struct Remote(Receiver<Job>);

impl EditorPlugin for Remote {
    /// One job for each update, and no updates without one: drawing is slow with no GPU.
    fn on_post_update(&mut self, editor: &mut Editor, controller: ApplicationLoopController) {
        show_scene(editor, false);
        match self.0.recv() {
            Ok(job) => job(editor),
            Err(_) => controller.exit(),
        }
    }
}

/// Most of a frame's time goes to the viewport, so it is drawn only for screenshots.
fn show_scene(editor: &mut Editor, is_shown: bool) {
    if let Some(open) = editor.scenes.current_scene_controller_ref().downcast_ref::<GameScene>() {
        editor.engine.scenes[open.scene].graph[open.camera_controller.camera].set_enabled(is_shown);
    }
}

pub struct Driver {
    jobs: Sender<Job>,
    log: Receiver<LogMessage>,
    lines: Vec<String>,
}

impl Driver {
    pub fn start(game: &Path, with_window: bool) -> Self {
        let ((jobs, inbox), (listener, log)) = (channel(), channel());
        Log::add_listener(listener);
        let game = game.to_owned();
        let run = move || {
            let mut editor = kumpu_editor::editor(&game, launcher()).unwrap();
            editor.add_editor_plugin(Remote(inbox));
            editor.settings.general.keep_editor_active = true;
            editor.settings.general.generate_previews = false;
            editor.settings.graphics.quality = QualitySettings::low();
            editor.settings.graphics.quality.csm_settings.enabled = false;
            if let GraphicsContext::Uninitialized(window) = &mut editor.engine.graphics_context {
                window.msaa_sample_count = None;
            }
            match with_window {
                true => editor.run(EventLoop::builder().with_any_thread(true).build().unwrap()),
                false => editor.run_headless(),
            }
        };
        thread::Builder::new().stack_size(8 << 20).spawn(run).unwrap();
        Self { jobs, log, lines: Vec::new() }
    }

    pub fn ask<T: Send + 'static>(&self, job: impl FnOnce(&mut Editor) -> T + Send + 'static) -> T {
        let (answer, answers) = channel();
        self.jobs.send(Box::new(move |editor| answer.send(job(editor)).unwrap())).unwrap();
        answers.recv_timeout(PATIENCE).expect("the editor has stopped")
    }

    pub fn updates(&self, count: u32) {
        (0..count).for_each(|_| self.ask(|_| ()));
    }

    #[track_caller]
    pub fn until<T: Send + 'static>(
        &self,
        found: impl Fn(&mut Editor) -> Option<T> + Send + Clone + 'static,
    ) -> T {
        eprintln!("Waiting at {}", std::panic::Location::caller());
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(value) = self.ask(found.clone()) {
                return value;
            }
            thread::sleep(Duration::from_millis(50));
        }
        self.screenshot("stuck");
        panic!("the editor never came to it");
    }

    /// Waits for a line with `text` in the editor's log, since the last [`Self::forget_log`].
    #[track_caller]
    pub fn until_logged(&mut self, text: &str) {
        let deadline = Instant::now() + PATIENCE;
        while !self.lines.iter().any(|line| line.contains(text)) {
            let line = self.log.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let Ok(line) = line else {
                self.screenshot("stuck");
                panic!("no '{text}' in the log");
            };
            self.lines.push(line.content);
        }
    }

    pub fn forget_log(&mut self) {
        self.log.try_iter().for_each(drop);
        self.lines.clear();
    }

    /// The middle of a widget, once it is on the screen.
    #[track_caller]
    pub fn see(&self, widget: impl Finder) -> [i32; 2] {
        self.until(move |editor| {
            let ui = editor.engine.user_interfaces.first();
            let middle = ui[widget(ui)?].screen_bounds().center();
            let GraphicsContext::Initialized(graphics) = &editor.engine.graphics_context else {
                return None;
            };
            let corner = graphics.window.inner_position().ok()?;
            Some([corner.x + middle.x as i32, corner.y + middle.y as i32])
        })
    }

    #[track_caller]
    pub fn click(&self, widget: impl Finder) {
        let [x, y] = self.see(widget).map(|at| at.to_string());
        self.xdotool(&["mousemove", &x, &y]);
        self.xdotool(&["click", "1"]);
    }

    #[track_caller]
    pub fn fill(&self, widget: impl Finder, text: &str) {
        self.click(widget);
        self.control("a");
        self.xdotool(&["type", "--", text]);
        self.xdotool(&["key", "Return"]);
    }

    /// Holds the modifier across an update, since the editor asks for it only then.
    pub fn control(&self, key: &str) {
        self.xdotool(&["keydown", "ctrl", "key", key]);
        self.xdotool(&["keyup", "ctrl"]);
    }

    pub fn xdotool(&self, args: &[&str]) {
        assert!(Command::new("xdotool").args(args).status().unwrap().success());
        self.updates(3);
    }

    /// Into `tmp/editor` under Cargo's target folder.
    pub fn screenshot(&self, name: &str) {
        (0..3).for_each(|_| self.ask(|editor| show_scene(editor, true)));
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("editor");
        fs::create_dir_all(&folder).unwrap();
        let file = folder.join(name).with_extension("png");
        Command::new("import").args(["-window", "root"]).arg(file).status().unwrap();
    }
}

pub trait Finder: Fn(&UserInterface) -> Option<Handle<UiNode>> + Send + Clone + 'static {}
impl<F: Fn(&UserInterface) -> Option<Handle<UiNode>> + Send + Clone + 'static> Finder for F {}

fn shown(
    ui: &UserInterface,
    under: Handle<UiNode>,
    test: impl Fn(&UiNode) -> bool,
) -> Option<Handle<UiNode>> {
    let mut is_it =
        |node: &UiNode| node.is_globally_visible() && node.screen_bounds().h() > 0.0 && test(node);
    ui.find(under, &mut is_it).map(|(handle, _)| handle)
}

pub fn named(name: &'static str) -> impl Finder {
    move |ui: &UserInterface| shown(ui, ui.root(), |node| node.name() == name)
}

/// A text that starts so.
pub fn text(start: &'static str) -> impl Finder {
    text_in(|ui: &UserInterface| Some(ui.root()), start)
}

pub fn text_in(parent: impl Finder, start: &'static str) -> impl Finder {
    let says = move |text: &Text| text.text().starts_with(start);
    move |ui: &UserInterface| shown(ui, parent(ui)?, |node| node.cast().is_some_and(says))
}

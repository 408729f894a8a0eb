//! The shell: the screens around a match. They are Lua, in `shell/`, and run in a VM of their own.

mod api;
mod files;
pub mod status;

use std::sync::Arc;
use std::time::Duration;

use api::{Requests, Shown};
pub use files::SHELL_FOLDER;
use files::Sources;
use kumpu_frame::{Event, Layer, Sound, Vec2, WidgetId};
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Options, Output, Vm};
use mlua::{Function, LuaSerdeExt, Table, Value};
use status::{Command, Status};

use crate::overlay::Overlay;
use crate::read::Field;
use crate::talk::Talk;
use crate::ui::{Context, Panel, Theme, with_ui};

/// From the bottom up. Each is a script that returns a function, so that a fault in one leaves the
/// others working: a broken screen still gets its banner.
const PARTS: [&str; 3] = ["main", "banner", "overlay"];
const TAP: &str = "assets/shell/tap.wav";

pub struct Shell {
    options: Options,
    sources: Sources,
    running: Running,
    requests: Requests,
    /// What the last tree was built from, unless something has happened to the screens since.
    built: Option<Basis>,
    tapped: bool,
    output: Vec<Output>,
}

struct Running {
    vm: Vm,
    files: Arc<Version>,
    /// The metatable of `shell`.
    methods: Table,
    memory: Table,
    parts: Vec<(Function, Panel)>,
}

/// Screens are a function of this and of their memory, so they need not run while both stay.
#[derive(PartialEq)]
struct Basis {
    status: Status,
    screen: Vec2,
    chat_button: bool,
    error: Option<Problem>,
}

/// All that the shell shows in one frame.
pub struct Scene<'a> {
    pub now: Duration,
    pub screen: Vec2,
    pub status: &'a Status,
    pub talk: &'a Talk,
    pub chat_button: bool,
    /// The newest script error that the player has not closed.
    pub error: Option<&'a Problem>,
    pub overlay: &'a Overlay,
}

impl Shell {
    pub fn new(options: &Options, overlay: &Overlay) -> Self {
        let (options, sources) = (with_ui(options), Sources::built_in());
        let requests = Requests::new(overlay.inspector());
        let running = sources
            .merged()
            .and_then(|files| Running::load(files, &options, &requests, None))
            .expect("the tests load the built-in shell");
        Self { options, sources, running, requests, built: None, tapped: false, output: Vec::new() }
    }

    /// Returns whether that changed anything.
    pub fn set_sources(
        &mut self,
        shell: Option<Arc<Version>>,
        game: Option<&Arc<Version>>,
    ) -> bool {
        if !self.sources.set(shell, game) {
            return false;
        }
        self.refresh();
        self.output.extend(self.running.vm.take_output());
        let load = |files| Running::load(files, &self.options, &self.requests, Some(&self.running));
        match self.sources.merged().and_then(load) {
            Ok(running) => self.running = running,
            Err(problem) => self.output.push(Output::Error(problem)),
        }
        true
    }

    /// Whether it keeps input from the game.
    pub fn is_modal(&self) -> bool {
        self.running.parts.iter().any(|(_, panel)| panel.is_modal())
    }

    pub fn input(&mut self, now: Duration, events: &[Event]) -> Vec<Command> {
        self.requests.now.set(now);
        for (_, panel) in &mut self.running.parts {
            let acted = panel.act(&self.running.vm, events);
            self.tapped |= acted.pressed;
            self.built.take_if(|_| acted.any);
        }
        self.requests.commands.take()
    }

    /// Has the screens run in the next frame, for a change that is not in their [`Basis`].
    pub fn refresh(&mut self) {
        self.built = None;
    }

    /// Whether the next frame would be as the last, if nothing happens.
    pub fn is_at_rest(&self) -> bool {
        self.built.is_some()
    }

    pub fn draw(&mut self, scene: Scene) -> Vec<Layer> {
        let Scene { status, screen, chat_button, .. } = scene;
        // Only the overlay shows this, and it grows with each tick.
        let status = Status { rewindable: 0.0, ..status.clone() };
        let basis = Basis { status, screen, chat_button, error: scene.error.cloned() };
        if self.built.as_ref() != Some(&basis) {
            self.build(&scene);
            let is_moving = self.requests.moving.take() || scene.overlay.is_open();
            let has_asked = !self.requests.commands.borrow().is_empty();
            self.built = (!is_moving && !has_asked).then_some(basis);
        }
        let layers = self.running.parts.iter().map(|(_, panel)| panel.layer(&self.running.files));
        layers.filter(|layer| !layer.root.children.is_empty()).collect()
    }

    fn build(&mut self, scene: &Scene) {
        let Running { vm, files, methods, memory, parts } = &mut self.running;
        self.requests.now.set(scene.now);
        let context = Context { files, theme: &Theme::default(), schema: None, project: &|_| None };
        match Shown::new(scene).to_lua(vm.lua(), methods, memory) {
            Ok(shell) => {
                parts.iter_mut().for_each(|(ui, panel)| panel.build(vm, ui, &shell, &context))
            }
            Err(error) => vm.report(Problem::new(path_of(PARTS[0]), error.to_string())),
        }
    }

    pub fn take_error_closed(&self) -> bool {
        self.requests.error_closed.take()
    }

    pub fn take_sound(&mut self) -> Option<Sound> {
        let files = self.running.files.clone();
        let sound = || Sound { files, path: TAP.into(), position: None, volume: 0.5, pitch: 1.0 };
        std::mem::take(&mut self.tapped).then(sound)
    }

    pub fn take_output(&mut self) -> Vec<Output> {
        self.output.extend(self.running.vm.take_output());
        std::mem::take(&mut self.output)
    }
}

impl Running {
    fn load(
        files: Arc<Version>,
        options: &Options,
        requests: &Requests,
        before: Option<&Self>,
    ) -> Result<Self, Problem> {
        let vm = Vm::new(&files, options)?;
        let part = |(name, layer): (&str, u64)| {
            let path = path_of(name);
            let ui = Field::new(&path, "return", &vm.run(&path)?).get();
            Ok((ui.map_err(|message| Problem::new(&path, message))?, Panel::new(WidgetId(layer))))
        };
        let parts = PARTS.into_iter().zip(1..).map(part).collect::<Result<_, Problem>>()?;
        let memory = before.and_then(Self::memory).unwrap_or_else(|| serde_json::json!({}));
        let tables = requests
            .methods(vm.lua())
            .and_then(|methods| Ok((methods, vm.lua().convert(api::to_lua(vm.lua(), &memory)?)?)));
        let (methods, memory) =
            tables.map_err(|e| Problem::new(path_of(PARTS[0]), e.to_string()))?;
        Ok(Self { vm, files, methods, memory, parts })
    }

    /// Nothing if a screen has put more than plain data there.
    fn memory(&self) -> Option<serde_json::Value> {
        self.vm.lua().from_value(Value::Table(self.memory.clone())).ok()
    }
}

fn path_of(part: &str) -> String {
    format!("scripts/shell/{part}.lua")
}

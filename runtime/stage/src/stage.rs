//! Runs a game's `view.lua`: input one way, a frame the other.

mod api;
mod camera;
mod controls;
mod labels;
mod look;
mod script;
mod set;
mod thing;
mod world;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use kumpu_frame::{self as frame, Frame};
use kumpu_pack::Hash;
use kumpu_sim::{Options, Output, Schema};
use mlua::{Function, Table, Value};
use script::Script;
pub use script::check_view;
use set::Set;

use crate::read::vector;
use crate::ui::{Context, Feed, GAME_ROOT, Panel, with_ui};
use crate::{Play, Said, Wishes};

/// After a stall or a sleep, what a view animates goes on from where it was.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// In seconds. A guest's clock may step back by less as it finds its place.
const SHORTEST_REWIND: f64 = 1.0;
/// Enough for each of a new view's handlers to have run once.
const TRIAL_FRAMES: u8 = 2;

/// A game's own part of one screen, for one match. Call [`Stage::input`] and [`Stage::draw`] in turn.
pub struct Stage {
    options: Options,
    set: Rc<Set>,
    panel: Panel,
    script: Option<Script>,
    /// The view before a reload, and for how many more frames a fault in the new one brings it back.
    spare: Option<(Script, u8)>,
    /// What the last load was for, even if it failed.
    loaded: Option<(Hash, Arc<Schema>)>,
    last_draw: Option<Duration>,
    dt: f32,
    match_time: f64,
    output: Vec<Output>,
}

impl Stage {
    pub fn new(options: &Options) -> Self {
        Self {
            options: with_ui(options),
            set: Rc::default(),
            panel: Panel::new(GAME_ROOT),
            script: None,
            spare: None,
            loaded: None,
            last_draw: None,
            dt: 0.0,
            match_time: 0.0,
            output: Vec::new(),
        }
    }

    /// Runs the handlers of widgets and then `view.input`, on the match as it was last drawn.
    pub fn input(&mut self, input: &frame::Input) -> Wishes {
        self.resize(input.screen);
        let Some(script) = &self.script else { return Wishes::default() };
        self.panel.act(script.observer.vm(), &input.events);
        let feeds: Vec<_> = self.panel.feeds().collect();
        self.set.take_input(&input.events, &feeds, self.panel.is_modal(), self.dt);

        let (game, vm) = (script.observer.game(), script.observer.vm());
        let returned = script.input.as_ref().and_then(|f| vm.call(f, (game, &script.controls)));
        let from = script.input.as_ref().or(script.ui.as_ref());
        let input = from.and_then(|from| self.match_input(script, returned, feeds, from));
        Wishes { input, requests: script.observer.take_requests(), commands: Vec::new() }
    }

    pub fn draw(&mut self, now: Duration, play: Play) -> Frame {
        let step = now.saturating_sub(self.last_draw.replace(now).unwrap_or(now));
        self.dt = step.min(LONGEST_STEP).as_secs_f32();
        self.set.begin(play, self.dt);
        self.follow(play);
        let time = play.sight.state.borrow().time;
        if std::mem::replace(&mut self.match_time, time) > time + SHORTEST_REWIND {
            self.forget_the_future(play);
        }
        self.run(play);
        self.settle_trial(play);

        let (world, labels) = world::compose(&self.set, play);
        let mut layer = self.panel.layer(play.version);
        let theme = self.script.as_ref().map(|script| script.theme.clone()).unwrap_or_default();
        layer.root.children.splice(..0, labels.widgets(&self.set.camera.borrow(), &theme));
        Frame {
            title: play.version.manifest().name.clone(),
            world: Some(world),
            capture_mouse: self.set.capture_mouse.get() && !layer.modal,
            layers: vec![layer],
            sounds: self.set.sounds.take(),
            music: self.set.music(),
            ..Frame::default()
        }
    }

    /// Runs `view.chat`, and returns whether the view shows the line itself.
    pub fn hear(&self, said: &Said) -> bool {
        let Some(Script { observer, chat: Some(chat), .. }) = &self.script else { return false };
        let line = api::chat_line(observer, said).ok();
        observer.vm().call(chat, (observer.game(), line)).unwrap_or(false)
    }

    pub(crate) fn wants_chat_button(&self) -> bool {
        !self.set.hide_chat_button.get()
    }

    pub(crate) fn resize(&mut self, screen: frame::Vec2) {
        if screen.min_element() > 0.0 {
            self.set.camera.borrow_mut().screen = screen;
        }
    }

    /// Prints and errors of the view. An error comes once for each version.
    pub fn take_output(&mut self) -> Vec<Output> {
        self.collect_output();
        std::mem::take(&mut self.output)
    }

    /// What `view.input` returned, with what buttons and sticks feed laid over it.
    fn match_input(
        &self,
        script: &Script,
        returned: Option<Value>,
        feeds: Vec<Feed>,
        from: &Function,
    ) -> Option<kumpu_sim::Input> {
        let lay_over = |values: Option<&Table>| -> mlua::Result<Value> {
            let merged = script.observer.vm().lua().create_table()?;
            if let Some(values) = values {
                values.for_each(|key: Value, value: Value| merged.raw_set(key, value))?;
            }
            for feed in feeds {
                match feed {
                    Feed::Button { input, value } => merged.raw_set(&*input, value)?,
                    Feed::Stick { input: Some(input), tilt } => {
                        merged.raw_set(&*input, vector(self.set.camera.borrow().on_ground(tilt)))?
                    }
                    Feed::Stick { input: None, .. } => {}
                }
            }
            Ok(Value::Table(merged))
        };
        let values = match returned.unwrap_or_default() {
            Value::Nil => lay_over(None).ok()?,
            Value::Table(values) => lay_over(Some(&values)).ok()?,
            wrong => wrong,
        };
        script.observer.input(values, from)
    }

    fn follow(&mut self, play: Play) {
        let hash = play.version.hash();
        if matches!(&self.loaded, Some((h, schema)) if *h == hash && Arc::ptr_eq(schema, play.schema))
        {
            return;
        }
        self.loaded = Some((hash, play.schema.clone()));
        self.collect_output();
        let old = self.script.take();
        // Its handlers belong to the old VM.
        self.panel.clear();
        match Script::load(play.version, play.schema, &self.options, &self.set, old.as_ref()) {
            Ok(new) => {
                self.script = Some(new);
                self.spare = old.filter(|old| !old.faulty).map(|old| (old, TRIAL_FRAMES));
            }
            Err(problem) => {
                self.output.push(Output::Error(problem));
                self.go_back(old, play);
            }
        }
    }

    fn run(&mut self, play: Play) {
        if !self.set.camera.borrow().placed {
            world::place_camera(&mut self.set.camera.borrow_mut(), play.sight);
        }
        let Some(script) = &self.script else { return };
        let (observer, vm) = (&script.observer, script.observer.vm());
        observer.look(play.sight);
        play.events.iter().for_each(|event| observer.deliver(event));
        if let Some(update) = &script.update {
            vm.call::<()>(update, (observer.game(), self.dt));
        }
        if let Some(ui) = &script.ui {
            let project = |point| self.set.camera.borrow().offset_of(point);
            let (files, schema) = (&**play.version, Some(&**play.schema));
            let context = Context { files, theme: &script.theme, schema, project: &project };
            self.panel.build(vm, ui, observer.game(), &context);
        }
    }

    fn settle_trial(&mut self, play: Play) {
        self.collect_output();
        let Some((old, frames)) = self.spare.take() else { return };
        if self.script.as_ref().is_some_and(|new| new.faulty) {
            self.go_back(Some(old), play);
            self.set.forget_drawn();
            self.run(Play { events: &[], ..play });
        } else if frames > 1 {
            self.spare = Some((old, frames - 1));
        }
    }

    /// Goes on with an earlier view, loaded afresh because the state's layout may have changed.
    fn go_back(&mut self, old: Option<Script>, play: Play) {
        self.panel.clear();
        self.script = old.and_then(|old| {
            Script::load(&old.version, play.schema, &self.options, &self.set, Some(&old)).ok()
        });
    }

    /// After a rewind or a seek, what the view remembers has not happened yet: a time to wait for in
    /// its memory would be far off.
    fn forget_the_future(&mut self, play: Play) {
        self.collect_output();
        self.panel.clear();
        self.set.effects.take();
        self.set.visuals.take();
        self.spare = None;
        self.script = self.script.take().and_then(|old| {
            Script::load(&old.version, play.schema, &self.options, &self.set, None).ok()
        });
    }

    fn collect_output(&mut self) {
        let Some(script) = &mut self.script else { return };
        let output = script.observer.vm().take_output();
        script.faulty |= output.iter().any(|line| matches!(line, Output::Error(_)));
        self.output.extend(output);
    }
}

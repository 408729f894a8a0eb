//! All that one window shows: the game's view, with the shell and the overlay over it.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use kumpu_frame::{Color, Event, Frame, Input, Line, SHORT_SIDE, Vec2};
use kumpu_pack::{Hash, Problem, Version};
use kumpu_sim::{Options, Output};

use crate::overlay::{Inspector, Overlay};
use crate::shell::{Scene, Shell};
use crate::talk::Talk;
use crate::{Command, Measures, Play, Said, Stage, Status, Step, Wishes};

/// The size of the screen until a window tells another: 16 by 9.
pub const USUAL_SIZE: Vec2 = Vec2::new(1067.0, SHORT_SIDE);
/// How long a menu waits between frames while something on it moves.
const MOVING_REST: Duration = Duration::from_millis(25);
const OUTLINE: Color = Color([255, 0, 220, 255]);

/// One lives as long as its window. Call [`Screen::input`] and [`Screen::draw`] in turn.
pub struct Screen {
    options: Options,
    size: Vec2,
    shell: Shell,
    overlay: Overlay,
    talk: Talk,
    inspector: Rc<Inspector>,
    /// While a match runs, with the version that it last drew.
    stage: Option<(Stage, Hash)>,
    /// The error on the banner, and whether it came after the last frame.
    error: Option<(Problem, bool)>,
    /// The refused save that the log was last told of.
    refused: Option<Problem>,
    output: Vec<Output>,
}

impl Screen {
    pub fn new(options: &Options) -> Self {
        let overlay = Overlay::default();
        Self {
            options: options.clone(),
            size: USUAL_SIZE,
            shell: Shell::new(options, &overlay),
            inspector: overlay.inspector(),
            overlay,
            talk: Talk::default(),
            stage: None,
            error: None,
            refused: None,
            output: Vec::new(),
        }
    }

    /// Takes an edited shell in place of the built-in one. If it does not load, the last goes on.
    pub fn set_shell(&mut self, shell: Arc<Version>) {
        if self.shell.set_sources(Some(shell), None) {
            self.forget_old_error();
        }
    }

    /// Lets a game's `scripts/shell/` replace screens. They can host and join without asking, so
    /// this must never be a downloaded game.
    pub fn set_local_game(&mut self, game: &Arc<Version>) {
        if self.shell.set_sources(None, Some(game)) {
            self.forget_old_error();
        }
    }

    pub fn input(&mut self, now: Duration, input: &Input) -> Wishes {
        if input.screen.min_element() > 0.0 {
            self.size = input.screen;
        }
        // Under a menu the game sees hands that are still.
        let still = Input { screen: self.size, events: vec![Event::Blur] };
        let for_game = if self.shell.is_modal() { &still } else { input };
        let mut wishes = self.stage.as_mut().map(|it| it.0.input(for_game)).unwrap_or_default();
        wishes.commands = self.shell.input(now, &input.events);
        for command in &wishes.commands {
            if let Command::Mute(player, on) = *command {
                self.talk.mute(player, on);
            }
        }
        if self.shell.take_error_closed() {
            self.error = None;
        }
        for event in &input.events {
            match event {
                Event::Button { name, down: true } if &**name == "f1" => {
                    self.overlay.toggle();
                    self.shell.refresh();
                }
                Event::Problem { file, message } => {
                    self.tell(Output::Error(Problem::new(file, message)));
                }
                Event::Close => wishes.commands.push(Command::Quit),
                _ => {}
            }
        }
        wishes
    }

    /// `play` is nothing outside a running match, and the view ends with it.
    pub fn draw(&mut self, now: Duration, status: &Status, play: Option<Play>) -> Frame {
        let mut frame = self.draw_game(now, play);
        self.follow_chat(now, status);
        if self.refused != status.problem {
            self.refused.clone_from(&status.problem);
            self.refused
                .iter()
                .for_each(|problem| self.overlay.log(&Output::Error(problem.clone())));
        }
        self.collect_output();
        self.inspector.watch(now, play.map(|play| play.sight));
        frame.layers.extend(self.shell.draw(Scene {
            now,
            screen: self.size,
            status,
            talk: &self.talk,
            chat_button: self.stage.as_ref().is_none_or(|(stage, _)| stage.wants_chat_button()),
            error: self.error.as_ref().map(|(problem, _)| problem),
            overlay: &self.overlay,
        }));
        if let Some((_, fresh)) = &mut self.error {
            *fresh = false;
        }
        frame.sounds.extend(self.shell.take_sound());
        // A screen that has just failed gets its banner in the next frame.
        self.collect_output();

        let outlines = self.inspector.outlines.take();
        if let (Some(world), Some(play), true) = (&mut frame.world, play, outlines) {
            let edges = play.sight.state.borrow().outlines();
            world.lines = edges.into_iter().map(|ends| Line { ends, color: OUTLINE }).collect();
        }
        let needs_mouse = self.shell.is_modal() || self.overlay.is_open() || status.can_restart;
        frame.capture_mouse &= !needs_mouse;

        if play.is_none() {
            frame.rest = if self.shell.is_at_rest() { Duration::MAX } else { MOVING_REST };
            frame.title = status.lobby.as_ref().map_or(&status.game, |lobby| &lobby.game).clone();
        }
        frame
    }

    /// Prints and errors of the view, the shell and the window.
    pub fn take_output(&mut self) -> Vec<Output> {
        self.collect_output();
        std::mem::take(&mut self.output)
    }

    /// Shows a print or an error of the rules or of a bot.
    pub fn log(&mut self, output: &Output) {
        self.overlay.log(output);
        if let Output::Error(problem) = output {
            self.error = Some((problem.clone(), true));
            self.shell.refresh();
        }
    }

    /// Shows a line of chat, unless this screen has muted its player.
    pub fn hear(&mut self, now: Duration, said: Said) {
        self.talk.hear(now, said);
        self.shell.refresh();
    }

    /// True ten times a second while the overlay is open.
    pub fn wants_measures(&self, now: Duration) -> bool {
        self.overlay.wants_measures(now)
    }

    pub fn measure(&mut self, now: Duration, measures: Measures) {
        self.overlay.measure(now, measures);
    }

    fn draw_game(&mut self, now: Duration, play: Option<Play>) -> Frame {
        let hash = play.map(|play| play.version.hash());
        if self.stage.as_ref().is_some_and(|(_, drawn)| Some(*drawn) != hash) {
            self.forget_old_error();
        }
        let (Some(play), Some(hash)) = (play, hash) else {
            self.collect_output();
            self.stage = None;
            return Frame::default();
        };
        let (stage, drawn) = self.stage.get_or_insert_with(|| (Stage::new(&self.options), hash));
        *drawn = hash;
        stage.resize(self.size);
        stage.draw(now, play)
    }

    fn follow_chat(&mut self, now: Duration, status: &Status) {
        if status.step == Step::Idle {
            self.talk = Talk::default();
        }
        if self.talk.follow(now, |said| self.stage.as_ref().is_some_and(|it| it.0.hear(said))) {
            self.shell.refresh();
        }
    }

    /// New code may have mended it. One that came since the last frame may be the new code's own.
    fn forget_old_error(&mut self) {
        self.error.take_if(|(_, fresh)| !*fresh);
    }

    fn collect_output(&mut self) {
        let mut output = self.shell.take_output();
        output.extend(self.stage.iter_mut().flat_map(|(stage, _)| stage.take_output()));
        output.into_iter().for_each(|line| self.tell(line));
    }

    fn tell(&mut self, output: Output) {
        self.log(&output);
        self.output.push(output);
    }
}

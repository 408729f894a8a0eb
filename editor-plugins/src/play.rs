//! The Play and Stop buttons, and how the match is set up.

use fyrox::core::{log::Log, replace_slashes};
use fyrox::gui::button::ButtonMessage;
use fyrox::gui::numeric::NumericUpDownMessage;
use fyrox::gui::stack_panel::StackPanelBuilder;
use fyrox::gui::widget::{WidgetBuilder, WidgetMessage};
use fyrox::gui::{BuildContext, grid::Column, message::UiMessage};
use fyroxed_base::{Editor, Message};

use crate::menu::Choice;
use crate::processes::{Launcher, Match, Setup};
use crate::widgets::{self, Widget, button, label, named, row};

/// A name, the most that it may be, and a step.
const DIALS: [(&str, f64, f64); 4] =
    [("Guests", 7.0, 1.0), ("Bots", 64.0, 1.0), ("Delay ms", 2000.0, 10.0), ("Loss %", 90.0, 1.0)];

pub struct Play {
    pub panel: Widget,
    buttons: [Widget; 2],
    dials: [(Widget, u32); 4],
    launcher: Launcher,
    /// The scene to play as soon as it has been saved.
    wanted: Option<String>,
    running: Option<Match>,
}

impl Play {
    pub fn new(ctx: &mut BuildContext, launcher: Launcher) -> Self {
        let buttons = [
            button(ctx, named("play"), "Play"),
            button(ctx, named("stop").with_enabled(false), "Stop"),
        ];
        let dials = DIALS.map(|(name, most, step)| {
            let dial = widgets::number(named(name), 0.0, [0.0, most]).with_step(step);
            (dial.with_precision(0).build(ctx).to_base(), 0)
        });
        let lines = [0, 1].map(|line| {
            let mut cells = vec![(buttons[line], Column::strict(70.0))];
            for dial in [2 * line, 2 * line + 1] {
                cells.push((label(ctx, DIALS[dial].0), Column::strict(66.0)));
                cells.push((dials[dial].0, Column::stretch()));
            }
            row(ctx, cells)
        });
        let panel = StackPanelBuilder::new(WidgetBuilder::new().with_children(lines)).build(ctx);
        Self { panel: panel.to_base(), buttons, dials, launcher, wanted: None, running: None }
    }

    pub fn handle(&mut self, message: &UiMessage) -> Option<Choice> {
        for (dial, value) in &mut self.dials {
            if let Some(NumericUpDownMessage::<f64>::Value(new)) = message.data_from(*dial) {
                *value = new.round() as u32;
            }
        }
        let button = self.buttons.iter().position(|&button| message.destination() == button)?;
        let choice = [Choice::Play, Choice::Stop][button];
        matches!(message.data(), Some(ButtonMessage::Click)).then_some(choice)
    }

    /// Saves what has changed, and then starts afresh.
    pub fn play(&mut self, editor: &Editor) {
        let path = editor.scenes.current_scene_entry_ref().path.as_ref().map(replace_slashes);
        let path = path.as_ref().and_then(|path| path.to_str());
        let Some(scene) = path.filter(|path| kumpu_pack::is_game_file(path)) else {
            return Log::err("To play a scene, save it in the game's scenes folder first.");
        };
        for entry in editor.scenes.iter().filter(|entry| entry.need_save()) {
            if let Some(path) = entry.path.clone() {
                editor.message_sender.send(Message::SaveScene { id: entry.id, path });
            }
        }
        self.wanted = Some(scene.into());
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn stop(&mut self, editor: &Editor) {
        self.show(editor, None);
    }

    /// Call this after the editor has handled its messages, the saves among them.
    pub fn update(&mut self, editor: &Editor) {
        if let Some(scene) = self.wanted.take() {
            self.stop(editor);
            let [guests, bots, lag, loss] = self.dials.map(|(_, value)| value);
            match Match::start(&self.launcher, Setup { scene, guests, bots, lag, loss }) {
                Ok(running) => self.show(editor, Some(running)),
                Err(error) => Log::err(format!("The game cannot be started: {error}")),
            }
        } else if self.running.as_ref().is_some_and(Match::is_over) {
            self.stop(editor);
        }
    }

    fn show(&mut self, editor: &Editor, running: Option<Match>) {
        let ui = editor.engine.user_interfaces.first();
        ui.send(self.buttons[1], WidgetMessage::Enabled(running.is_some()));
        self.running = running;
    }
}

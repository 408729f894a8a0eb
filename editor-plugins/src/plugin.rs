//! Joins the parts to the editor's loop.

use fyrox::engine::ApplicationLoopController;
use fyrox::gui::{key::HotKey, message::UiMessage, widget::WidgetMessage};
use fyroxed_base::{Editor, plugin::EditorPlugin};

use crate::behaviour::Panel;
use crate::menu::{Choice, Menu};
use crate::{Launcher, create, game::Game, gizmos, layout, play::Play, problems::Problems};

/// A node's place in the scene follows its command one update later.
const UPDATES_TO_SETTLE: u8 = 2;

pub struct Kumpu {
    game: Game,
    menu: Menu,
    behaviour: Panel,
    play: Play,
    problems: Problems,
    /// Updates until the problems are looked for again, or 0 if they are current.
    settling: u8,
}

impl Kumpu {
    pub fn new(editor: &mut Editor, game: Game, launcher: Launcher) -> Self {
        let ctx = &mut editor.engine.user_interfaces.first_mut().build_ctx();
        let (play, problems) = (Play::new(ctx, launcher), Problems::new(ctx));
        layout::add_panel(editor, play.panel, problems.list);
        layout::hide_build_buttons(editor);
        let (menu, behaviour) = (Menu::new(editor), Panel::new(editor));
        Self { game, menu, behaviour, play, problems, settling: 0 }
    }
}

/// Takes the key that would start Fyrox's own Play.
fn play_key(message: &UiMessage, editor: &Editor) -> Option<Choice> {
    let &WidgetMessage::KeyDown(code) = message.data()? else { return None };
    let modifiers = editor.engine.user_interfaces.first().keyboard_modifiers();
    let is_play = editor.settings.key_bindings.run_game == HotKey::Some { code, modifiers };
    is_play.then(|| message.set_handled(true)).map(|()| Choice::Play)
}

impl EditorPlugin for Kumpu {
    fn on_sync_to_model(&mut self, editor: &mut Editor) {
        self.behaviour.refresh(editor, &mut self.game);
        self.settling = UPDATES_TO_SETTLE;
    }

    fn on_ui_message(&mut self, message: &mut UiMessage, editor: &mut Editor) {
        self.behaviour.handle(message, editor);
        self.problems.handle(message, editor);
        let choice = self.play.handle(message).or_else(|| self.menu.chosen(message));
        match choice.or_else(|| play_key(message, editor)) {
            Some(Choice::Create(template)) => create::node(editor, template),
            Some(Choice::NewScript) => create::script(editor),
            Some(Choice::Play) => self.play.play(editor),
            Some(Choice::Stop) => self.play.stop(editor),
            None => {}
        }
    }

    fn on_post_update(&mut self, editor: &mut Editor, _: ApplicationLoopController) {
        if self.game.refresh() {
            self.on_sync_to_model(editor);
        }
        if self.settling == 1 {
            self.problems.refresh(editor, &self.game);
        }
        self.settling = self.settling.saturating_sub(1);
        self.play.update(editor);
        gizmos::draw(editor);
    }

    /// The editor sleeps between the author's actions unless a plugin says this.
    fn is_in_preview_mode(&self, _: &Editor) -> bool {
        self.settling > 0 || self.play.is_running()
    }

    fn on_exit(&mut self, editor: &mut Editor) {
        self.play.stop(editor);
    }
}

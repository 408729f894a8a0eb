//! The Kumpu menu.

use fyrox::core::{Uuid, pool::Handle};
use fyrox::gui::menu::{MenuItem, MenuItemMessage, MenuItemPlacement};
use fyrox::gui::{message::UiMessage, widget::WidgetMessage};
use fyroxed_base::Editor;
use fyroxed_base::menu::{create_menu_item, create_root_menu_item};

use crate::create::Template;

#[derive(Clone, Copy)]
pub enum Choice {
    Create(Template),
    NewScript,
    Play,
    Stop,
}

const ITEMS: [(&str, Choice); 8] = [
    ("Spawn Point", Choice::Create(Template::SpawnPoint)),
    ("Trigger Zone", Choice::Create(Template::TriggerZone)),
    ("Static Body", Choice::Create(Template::StaticBody)),
    ("Dynamic Body", Choice::Create(Template::DynamicBody)),
    ("Kinematic Body", Choice::Create(Template::KinematicBody)),
    ("New Behaviour Script", Choice::NewScript),
    ("Play", Choice::Play),
    ("Stop", Choice::Stop),
];

pub struct Menu([(Handle<MenuItem>, Choice); ITEMS.len()]);

impl Menu {
    pub fn new(editor: &mut Editor) -> Self {
        let ui = editor.engine.user_interfaces.first_mut();
        let ctx = &mut ui.build_ctx();
        let items = ITEMS.map(|(text, choice)| {
            (create_menu_item(text, Uuid::new_v4(), Vec::new(), ctx), choice)
        });
        let top = create_root_menu_item("Kumpu", Uuid::new_v4(), items.map(|i| i.0).into(), ctx);
        ui[top].placement.set_value_and_mark_modified(MenuItemPlacement::Bottom);
        ui.send(top, WidgetMessage::LinkWith(ui[editor.menu.file_menu.menu].parent()));
        Self(items)
    }

    pub fn chosen(&self, message: &UiMessage) -> Option<Choice> {
        let item = self.0.iter().find(|(item, _)| message.destination() == *item)?;
        matches!(message.data(), Some(MenuItemMessage::Click)).then_some(item.1)
    }
}

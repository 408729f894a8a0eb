//! A UI on a screen of 800 by 600, where a pixel is a UI unit, and short ways to write widgets.

use std::sync::Arc;

use kumpu_frame::*;
use kumpu_pack::Version;
use kumpu_view::{Shown, Ui};

use crate::files::game;

pub const WHITE: Color = Color([255; 4]);

pub fn widget(id: u64, kind: Kind, children: impl IntoIterator<Item = Widget>) -> Widget {
    Widget { id: WidgetId(id), kind, children: children.into_iter().collect(), ..Widget::default() }
}

pub fn sized(id: u64, kind: Kind, width: f32, height: f32) -> Widget {
    widget(id, kind, []).size(Size::Units(width), Size::Units(height))
}

pub fn block(id: u64, width: f32, height: f32) -> Widget {
    sized(id, Kind::Stack, width, height)
}

pub fn button(id: u64) -> Widget {
    sized(id, Kind::Button, 100.0, 50.0)
}

pub fn string(text: &str) -> Text {
    Text { text: text.into(), size: 20.0, color: WHITE, ..Text::default() }
}

pub fn text(id: u64, text: &str) -> Widget {
    widget(id, Kind::Text(string(text)), [])
}

pub fn image(id: u64, path: &str) -> Widget {
    widget(id, Kind::Image { path: path.into(), tint: WHITE, angle: 0.0 }, [])
}

/// It shows three of its ten buttons, which are numbered from 10.
pub fn list(id: u64) -> Widget {
    widget(id, Kind::List, (10..20).map(button)).size(Size::Fit, Size::Units(150.0))
}

pub trait Styled: Sized {
    fn with(self, change: impl FnOnce(&mut Widget)) -> Widget;

    fn size(self, width: Size, height: Size) -> Widget {
        self.with(|it| (it.layout.width, it.layout.height) = (width, height))
    }

    fn top_left(self) -> Widget {
        self.with(|it| it.layout.anchor = [Align::Start; 2])
    }
}

impl Styled for Widget {
    fn with(mut self, change: impl FnOnce(&mut Widget)) -> Widget {
        change(&mut self);
        self
    }
}

pub struct Screen {
    pub ui: Ui,
    pub files: Arc<Version>,
}

impl Screen {
    pub fn with_files(files: &[(&str, &[u8])]) -> Self {
        Self { ui: Ui::new([800, 600]), files: game(files) }
    }

    pub fn of(content: Widget) -> Self {
        let mut screen = Self::with_files(&[]);
        screen.show(content);
        screen
    }

    pub fn modal(content: Widget) -> Self {
        let mut screen = Self::with_files(&[]);
        screen.show_layers([(content, true)]);
        screen
    }

    pub fn show(&mut self, content: Widget) {
        self.show_layers([(content, false)]);
    }

    /// The first is a game's, and the rest are the shell's.
    pub fn show_layers(&mut self, layers: impl IntoIterator<Item = (Widget, bool)>) {
        let layers = layers.into_iter().zip(1_000_000..).map(|((content, modal), id)| Layer {
            of_game: id == 1_000_000,
            files: self.files.clone(),
            root: widget(id, Kind::Stack, [content]),
            modal,
        });
        self.ui.show(layers.collect());
    }

    pub fn find(&self, id: u64) -> Option<Shown> {
        self.ui.shown().into_iter().find(|shown| shown.id == WidgetId(id))
    }

    /// Left, top, width and height.
    #[track_caller]
    pub fn place(&self, id: u64) -> [i32; 4] {
        let rect = self.find(id).expect("it is on the screen").rect;
        [rect.min.x, rect.min.y, rect.size().x, rect.size().y].map(|length| length.round() as i32)
    }

    #[track_caller]
    pub fn center(&self, id: u64) -> Vec2 {
        self.find(id).expect("it is on the screen").rect.center()
    }

    pub fn focused(&self) -> Option<u64> {
        self.ui.shown().iter().find(|shown| shown.focused).map(|shown| shown.id.0)
    }

    pub fn finger(&mut self, id: u64, phase: Phase, position: Vec2) {
        self.ui.handle(Event::Pointer { id, phase, position });
    }

    pub fn tap_at(&mut self, position: Vec2) {
        self.finger(1, Phase::Down, position);
        self.finger(1, Phase::Up, position);
    }

    pub fn tap(&mut self, id: u64) {
        self.tap_at(self.center(id));
    }

    /// Presses and releases each of the keys, which are parted by spaces.
    pub fn keys(&mut self, keys: &str) {
        for (name, down) in keys.split(' ').flat_map(|name| [(name, true), (name, false)]) {
            self.ui.handle(Event::Button { name: name.into(), down });
        }
    }

    pub fn events(&mut self) -> Vec<Event> {
        self.ui.take_input().events
    }
}

pub fn act(id: u64, action: Action) -> Event {
    Event::Widget { id: WidgetId(id), action }
}

pub fn press(id: u64) -> [Event; 3] {
    [Action::Hold(true), Action::Hold(false), Action::Press].map(|action| act(id, action))
}

pub fn stroke(name: &str) -> [Event; 2] {
    [true, false].map(|down| Event::Button { name: name.into(), down })
}

//! The UI tree, with every theme value filled in.

use std::sync::Arc;

use kumpu_pack::Version;

use crate::{Color, Vec2};

/// The shorter side of the screen is this many UI units, on a phone and at 4K alike.
pub const SHORT_SIDE: f32 = 600.0;

/// A tree that covers the screen, and the files that its images and fonts come from.
#[derive(Clone)]
pub struct Layer {
    pub files: Arc<Version>,
    /// Always a stack.
    pub root: Widget,
    /// Whether it keeps all input from the layers below, and lets keys and pads move the focus.
    pub modal: bool,
    /// A game's layer may come from a stranger, and must not use up what the shell's need.
    pub of_game: bool,
}

/// The same from frame to frame for the same widget, and unique across layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WidgetId(pub u64);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Widget {
    pub id: WidgetId,
    /// What its author calls it, so that a test can find it. It is not drawn.
    pub name: Option<Arc<str>>,
    pub kind: Kind,
    pub layout: Layout,
    pub paint: Paint,
    /// Greyed out and deaf.
    pub disabled: bool,
    pub children: Vec<Widget>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    /// Children on top of each other, each placed by its anchor.
    #[default]
    Stack,
    Row,
    Column,
    Grid {
        columns: u16,
    },
    /// A column that scrolls by wheel, drag and focus.
    List,
    /// Never markup. It wraps at its width.
    Text(Text),
    /// An SVG, PNG or JPEG that keeps its proportions, turned clockwise by `angle`.
    Image {
        path: Arc<str>,
        tint: Color,
        angle: f32,
    },
    /// Lays its children out as a row.
    Button,
    /// `value` runs from 0 to 1. Children lie on top, as in a stack.
    Bar {
        value: f32,
        color: Color,
    },
    Slider {
        value: f32,
        min: f32,
        max: f32,
        color: Color,
    },
    Toggle {
        on: bool,
        color: Color,
    },
    Entry {
        text: Text,
        hint: String,
        max_chars: u32,
    },
    Stick {
        color: Color,
    },
    /// A line through `values`, each from 0 to 1.
    Graph {
        values: Vec<f32>,
        color: Color,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub text: String,
    pub size: f32,
    pub color: Color,
    /// A font file of the layer, or the built-in font.
    pub font: Option<Arc<str>>,
    pub align: Align,
    pub shadow: bool,
    /// Keeps it to one line, which ends in an ellipsis where it does not fit.
    pub one_line: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub width: Size,
    pub height: Size,
    /// Where it stands in a stack, across and down.
    pub anchor: [Align; 2],
    /// Moves it after layout, and nothing else with it.
    pub offset: Vec2,
    pub margin: f32,
    pub padding: f32,
    /// Between children.
    pub gap: f32,
    /// Where children stand across a row or column.
    pub align: Align,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Size {
    /// As large as its content, and no larger than the room there is.
    #[default]
    Fit,
    /// All the room there is, shared evenly with siblings that fill too.
    Fill,
    Units(f32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    Start,
    #[default]
    Center,
    End,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Paint {
    pub background: Color,
    pub radius: f32,
    pub border: f32,
    pub border_color: Color,
    /// 0 is solid and 1 is unseen, for its children too.
    pub fade: f32,
}

//! The classes of widget, and the properties that each takes.

use std::sync::Arc;

use kumpu_frame::{Align, Color, Size, Vec2, Vec3};
use mlua::{Function, Table, Value};

use super::Context;
use super::theme::{LENGTHS, TEXT_SIZES};
use crate::read::{Entry, FONTS, Field, Read, entries};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Class {
    Text,
    Image,
    Button,
    Bar,
    Slider,
    Toggle,
    Entry,
    Stick,
    Graph,
    Row,
    Column,
    List,
    Grid,
    Stack,
}

pub const CLASSES: [Class; 14] = {
    use Class::*;
    [Text, Image, Button, Bar, Slider, Toggle, Entry, Stick, Graph, Row, Column, List, Grid, Stack]
};

#[rustfmt::skip]
const COMMON: &[&str] = &[
    "id", "width", "height", "anchor", "at", "x", "y", "margin", "padding", "background", "radius",
    "border", "border_color", "opacity", "enabled", "modal", "theme",
];

impl Class {
    /// Its name, and the properties that it has besides the common ones.
    #[rustfmt::skip]
    fn definition(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Text => ("ui.text", &["size", "color", "font", "shadow", "align", "wrap"]),
            Self::Image => ("ui.image", &["size", "color", "angle"]),
            Self::Button => ("ui.button", &[
                "press", "input", "value", "key", "size", "color", "font", "shadow", "gap", "align",
            ]),
            Self::Bar => ("ui.bar", &["value", "max", "color"]),
            Self::Slider => ("ui.slider", &["value", "min", "max", "step", "color", "change"]),
            Self::Toggle => ("ui.toggle", &["value", "color", "change"]),
            Self::Entry => ("ui.entry", &[
                "value", "hint", "max", "change", "press", "size", "color", "font", "shadow", "align",
            ]),
            Self::Stick => ("ui.stick", &["size", "color", "input"]),
            Self::Graph => ("ui.graph", &["values", "max", "color"]),
            Self::Row => ("ui.row", &["gap", "align"]),
            Self::Column => ("ui.column", &["gap", "align"]),
            Self::List => ("ui.list", &["gap", "align"]),
            Self::Grid => ("ui.grid", &["columns", "gap", "align"]),
            Self::Stack => ("ui.stack", &["gap", "align"]),
        }
    }

    pub fn name(self) -> &'static str {
        self.definition().0
    }

    pub fn short_name(self) -> &'static str {
        &self.name()["ui.".len()..]
    }

    /// Whether its first item is a text or a path.
    pub fn has_content(self) -> bool {
        matches!(self, Self::Text | Self::Image)
    }

    pub fn has_children(self) -> bool {
        use Class::*;
        matches!(self, Button | Bar | Row | Column | List | Grid | Stack)
    }

    pub fn has_letters(self) -> bool {
        matches!(self, Self::Text | Self::Button | Self::Entry)
    }
}

const ALIGNS: &[(&str, Align)] =
    &[("start", Align::Start), ("center", Align::Center), ("end", Align::End)];

const ANCHORS: &[(&str, [Align; 2])] = {
    use Align::*;
    &[
        ("top-left", [Start, Start]),
        ("top", [Center, Start]),
        ("top-right", [End, Start]),
        ("left", [Start, Center]),
        ("center", [Center, Center]),
        ("right", [End, Center]),
        ("bottom-left", [Start, End]),
        ("bottom", [Center, End]),
        ("bottom-right", [End, End]),
    ]
};

/// What a script wrote in one widget's table. A property whose type depends on the class is still a
/// Lua value.
#[derive(Default)]
pub struct Props {
    /// In order, each with its index.
    pub items: Vec<(i64, Value)>,
    pub id: Option<Arc<str>>,
    pub width: Option<Size>,
    pub height: Option<Size>,
    pub anchor: Option<[Align; 2]>,
    pub at: Option<Vec3>,
    pub offset: Vec2,
    pub margin: Option<f32>,
    pub padding: Option<f32>,
    pub gap: Option<f32>,
    pub align: Align,
    pub background: Option<Color>,
    pub radius: Option<f32>,
    pub border: f32,
    pub border_color: Option<Color>,
    pub fade: f32,
    pub disabled: bool,
    pub modal: bool,
    pub theme: Value,
    pub size: Option<f32>,
    pub color: Option<Color>,
    pub font: Option<Arc<str>>,
    pub shadow: Option<bool>,
    pub one_line: bool,
    pub angle: f32,
    pub value: Value,
    pub values: Value,
    pub columns: Value,
    pub min: f32,
    pub max: Option<f32>,
    pub step: Option<f32>,
    pub hint: Option<Arc<str>>,
    pub press: Option<Function>,
    pub change: Option<Function>,
    pub input: Value,
    pub keys: Vec<&'static str>,
}

impl Props {
    /// It fills `self` in, since this is too large to move about for every widget.
    pub fn read(&mut self, class: Class, table: &Table, context: &Context) -> Read<()> {
        let (name, own) = class.definition();
        entries(table, name, |entry| match entry {
            Entry::Item(index, value) => super::build::gather(&mut self.items, index, value),
            Entry::Named(field) if own.contains(&field.key) || COMMON.contains(&field.key) => {
                self.set(class, field, context)
            }
            Entry::Named(field) => field.unknown(own.iter().chain(COMMON).copied()),
        })?;
        self.items.sort_unstable_by_key(|(index, _)| *index);
        Ok(())
    }

    fn set(&mut self, class: Class, field: Field, context: &Context) -> Read<()> {
        match field.key {
            "id" => self.id = Some(field.name()?),
            "width" => self.width = Some(length(field)?),
            "height" => self.height = Some(length(field)?),
            "anchor" => self.anchor = Some(field.choice(ANCHORS)?),
            "at" => self.at = Some(field.vector()?),
            "x" => self.offset.x = field.number()?,
            "y" => self.offset.y = field.number()?,
            "margin" => self.margin = Some(field.within(LENGTHS)?),
            "padding" => self.padding = Some(field.within(LENGTHS)?),
            "gap" => self.gap = Some(field.within(LENGTHS)?),
            "align" => self.align = field.choice(ALIGNS)?,
            "background" => self.background = Some(field.color()?),
            "radius" => self.radius = Some(field.within(LENGTHS)?),
            "border" => self.border = field.within(LENGTHS)?,
            "border_color" => self.border_color = Some(field.color()?),
            "opacity" => self.fade = 1.0 - field.number()?.clamp(0.0, 1.0),
            "enabled" => self.disabled = !field.get::<bool>()?,
            "modal" => self.modal = field.get::<bool>()?,
            "theme" => self.theme = field.value.clone(),
            "size" if class.has_letters() => self.size = Some(field.within(TEXT_SIZES)?),
            "size" => self.size = Some(field.within(LENGTHS)?),
            "color" => self.color = Some(field.color()?),
            "font" => self.font = Some(field.file(context.files, FONTS)?),
            "shadow" => self.shadow = Some(field.get::<bool>()?),
            "wrap" => self.one_line = !field.get::<bool>()?,
            "angle" => self.angle = field.number()?,
            "value" => self.value = field.value.clone(),
            "values" => self.values = field.value.clone(),
            "columns" => self.columns = field.value.clone(),
            "min" => self.min = field.number()?,
            "max" => self.max = Some(field.number()?),
            "step" => self.step = Some(field.within(1e-6..=1e9)?),
            "hint" => self.hint = Some(field.name()?),
            "press" => self.press = Some(field.get()?),
            "change" => self.change = Some(field.get()?),
            "input" => self.input = field.value.clone(),
            "key" => self.keys = keys(field)?,
            key => unreachable!("{} lists '{key}', which nothing reads", class.name()),
        }
        Ok(())
    }
}

fn length(field: Field) -> Read<Size> {
    let size = match field.value {
        Value::String(_) => field.choice(&[("fit", Size::Fit), ("fill", Size::Fill)]),
        _ => field.within(LENGTHS).map(Size::Units),
    };
    size.or_else(|_| field.expected(r#"a number from 0 to 10000, "fit" or "fill""#))
}

fn keys(field: Field) -> Read<Vec<&'static str>> {
    match field.value {
        Value::Table(_) => list(field, 16, |key| key.button()),
        _ => Ok(vec![field.button()?]),
    }
}

pub fn list<T>(field: Field, limit: usize, read: impl Fn(Field) -> Read<T>) -> Read<Vec<T>> {
    let table = field.table()?;
    if table.raw_len() > limit {
        return Err(field.because(&format!("it has {} items, over {limit}.", table.raw_len())));
    }
    let item = |index| read(Field { value: &table.raw_get(index).unwrap_or_default(), ..field });
    (1..=table.raw_len()).map(item).collect()
}

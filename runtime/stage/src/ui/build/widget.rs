//! One widget from its properties, with the theme and its class's defaults filled in.

use std::borrow::Cow;

use kumpu_frame::{Color, Kind, Layout, Paint, Size, Text};
use mlua::Value;

use super::{Builder, Context};
use crate::read::{Field, IMAGES, Read};
use crate::ui::Theme;
use crate::ui::props::{Class, Props, list};

const MAX_GRAPH_VALUES: usize = 1_000;
/// No button is smaller than a child's fingertip unless its author says so.
const BUTTON_PADDING: f32 = 16.0;

/// The theme of a widget and its children. What it says about letters goes for their text too.
pub fn theme<'a>(
    class: Class,
    props: &Props,
    outer: &'a Theme,
    context: &Context,
) -> Read<Cow<'a, Theme>> {
    let changes = Field::new(class.name(), "theme", &props.theme);
    let mut theme = changes
        .optional(|changes| outer.with(changes, context.files))?
        .map_or(Cow::Borrowed(outer), Cow::Owned);
    if class.has_letters() {
        let theme = theme.to_mut();
        if class == Class::Button {
            (theme.color, theme.shadow) = (theme.on_accent, false);
        }
        theme.color = props.color.unwrap_or(theme.color);
        theme.size = props.size.unwrap_or(theme.size);
        theme.shadow = props.shadow.unwrap_or(theme.shadow);
        theme.font = props.font.clone().or(theme.font.take());
    }
    Ok(theme)
}

pub fn layout(class: Class, props: &Props, theme: &Theme) -> Layout {
    let side = match class {
        Class::Image if props.width.is_some() || props.height.is_some() => props.size,
        Class::Image => props.size.or(Some(64.0)),
        Class::Stick => props.size.or(Some(180.0)),
        _ => None,
    };
    let side = side.map_or(Size::Fit, Size::Units);
    let padding = match class {
        Class::Button => BUTTON_PADDING,
        Class::Entry => 12.0,
        _ => 0.0,
    };
    Layout {
        width: props.width.unwrap_or(side),
        height: props.height.unwrap_or(side),
        anchor: props.anchor.unwrap_or_default(),
        offset: props.offset,
        margin: props.margin.unwrap_or(0.0),
        padding: props.padding.unwrap_or(padding),
        gap: props.gap.unwrap_or(theme.gap),
        align: props.align,
    }
}

pub fn paint(class: Class, props: &Props, theme: &Theme) -> Paint {
    use Class::*;
    let background = match class {
        Button => theme.accent,
        Bar | Slider | Toggle | Entry | Stick | Graph => theme.track,
        Text | Image | Row | Column | List | Grid | Stack => Color::default(),
    };
    Paint {
        background: props.background.unwrap_or(background),
        radius: props.radius.unwrap_or(theme.radius),
        border: props.border,
        border_color: props.border_color.unwrap_or(theme.color),
        fade: props.fade,
    }
}

impl Builder<'_> {
    pub(super) fn kind(&mut self, class: Class, props: &Props, theme: &Theme) -> Read<Kind> {
        let owner = class.name();
        let most = usize::from(class.has_content());
        if let Some((_, extra)) = props.items.get(most).filter(|_| !class.has_children()) {
            return Err(format!("{owner}: expected no children, got {}", kumpu_sim::came(extra)));
        }
        let nil = Value::Nil;
        let content = props.items.first().map_or(&nil, |(_, value)| value);
        let value = Field::new(owner, "value", &props.value);
        let color = props.color.unwrap_or(theme.accent);
        let (min, max) = (props.min, props.max.unwrap_or(1.0));
        let share = |value: f32| if max > 0.0 { (value / max).clamp(0.0, 1.0) } else { 0.0 };
        Ok(match class {
            Class::Stack => Kind::Stack,
            Class::Row => Kind::Row,
            Class::Column => Kind::Column,
            Class::List => Kind::List,
            Class::Button => Kind::Button,
            Class::Grid => {
                let columns = Field::new(owner, "columns", &props.columns).within(1.0..=1000.0)?;
                Kind::Grid { columns: columns as u16 }
            }
            Class::Text => {
                let text = theme.text(self.text(Field::new(owner, "text", content))?, props.align);
                Kind::Text(Text { one_line: props.one_line, ..text })
            }
            Class::Image => Kind::Image {
                path: Field::new(owner, "path", content).file(self.context.files, IMAGES)?,
                tint: props.color.unwrap_or(Color([255; 4])),
                angle: props.angle,
            },
            Class::Bar => Kind::Bar { value: share(value.number()?), color },
            Class::Slider if min >= max => {
                return Err(format!("{owner}: expected min under max, got {min} and {max}"));
            }
            Class::Slider => {
                Kind::Slider { value: value.number()?.clamp(min, max), min, max, color }
            }
            Class::Toggle => Kind::Toggle { on: value.get::<bool>()?, color },
            Class::Entry => Kind::Entry {
                text: theme.text(self.text(value)?, props.align),
                hint: props.hint.as_deref().unwrap_or_default().into(),
                max_chars: props.max.unwrap_or(100.0).clamp(1.0, 10_000.0) as u32,
            },
            Class::Stick => Kind::Stick { color },
            Class::Graph => {
                let values = Field::new(owner, "values", &props.values);
                let values = list(values, MAX_GRAPH_VALUES, |value| value.number().map(share))?;
                self.spend_text(size_of_val(values.as_slice()))?;
                Kind::Graph { values, color }
            }
        })
    }
}

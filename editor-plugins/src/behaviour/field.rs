//! The widget for each type of prop.

use fyrox::core::color::Color;
use fyrox::gui::check_box::{CheckBoxBuilder, CheckBoxMessage};
use fyrox::gui::color::{ColorFieldBuilder, ColorFieldMessage};
use fyrox::gui::dropdown_list::DropdownListMessage;
use fyrox::gui::numeric::NumericUpDownMessage;
use fyrox::gui::text::TextMessage;
use fyrox::gui::text_box::{TextBoxBuilder, TextCommitMode};
use fyrox::gui::vec::{Vec3EditorBuilder, Vec3EditorMessage};
use fyrox::gui::{BuildContext, HorizontalAlignment, VerticalAlignment, message::UiMessage};
use kumpu_scene::PropValue;

use crate::widgets::{Widget, button, choice, label, named, number};

#[derive(PartialEq)]
pub enum Field {
    Number {
        range: [f64; 2],
        step: f64,
    },
    Boolean,
    Text,
    Vector,
    Color,
    Choice(Vec<String>),
    /// A button with the node's name, which opens a picker.
    Node(String),
    /// Why the value cannot be edited.
    Note(&'static str),
}

impl Field {
    pub fn build(&self, ctx: &mut BuildContext, name: &str, value: &PropValue) -> Widget {
        let widget = named(name);
        match (self, value) {
            (Self::Choice(options), PropValue::Text(chosen)) => choice(ctx, name, options, chosen),
            (Self::Node(node), _) => button(ctx, widget, node),
            (Self::Number { range, step }, PropValue::Number(value)) => {
                number(widget, *value, *range).with_step(*step).build(ctx).to_base()
            }
            (Self::Boolean, PropValue::Boolean(flag)) => {
                let widget = widget.with_horizontal_alignment(HorizontalAlignment::Left);
                CheckBoxBuilder::new(widget).checked(Some(*flag)).build(ctx).to_base()
            }
            (Self::Text, PropValue::Text(text)) => TextBoxBuilder::new(widget)
                .with_text(text)
                .with_text_commit_mode(TextCommitMode::Changed)
                .with_vertical_text_alignment(VerticalAlignment::Center)
                .build(ctx)
                .to_base(),
            (Self::Vector, PropValue::Vector(vector)) => {
                Vec3EditorBuilder::new(widget).with_value(*vector).build(ctx).to_base()
            }
            (Self::Color, PropValue::Vector(parts)) => {
                let [r, g, b] = parts.map(|part| (part * 255.0).round() as u8).into();
                ColorFieldBuilder::new(widget)
                    .with_color(Color::opaque(r, g, b))
                    .build(ctx)
                    .to_base()
            }
            (Self::Note(why), PropValue::Number(value)) => label(ctx, &format!("{value} ({why})")),
            (Self::Note(why), PropValue::Text(value)) => label(ctx, &format!("{value} ({why})")),
            (Self::Note(why), _) => label(ctx, &format!("({why})")),
            _ => label(ctx, ""),
        }
    }

    /// The value that the author has given to `widget`, if `message` tells of one.
    pub fn read(&self, widget: Widget, message: &UiMessage) -> Option<PropValue> {
        if !message.is_from(widget) {
            return None;
        }
        if let Some(NumericUpDownMessage::<f64>::Value(number)) = message.data() {
            Some(PropValue::Number(*number))
        } else if let Some(CheckBoxMessage::Check(flag)) = message.data() {
            flag.map(PropValue::Boolean)
        } else if let Some(TextMessage::Text(text)) = message.data() {
            Some(PropValue::Text(text.clone()))
        } else if let Some(Vec3EditorMessage::<f32>::Value(vector)) = message.data() {
            Some(PropValue::Vector(*vector))
        } else if let Some(ColorFieldMessage::Color(color)) = message.data() {
            Some(PropValue::Vector(color.as_frgb()))
        } else if let (Self::Choice(options), Some(DropdownListMessage::Selection(Some(chosen)))) =
            (self, message.data())
        {
            options.get(*chosen).cloned().map(PropValue::Text)
        } else {
            None
        }
    }
}

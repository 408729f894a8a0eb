//! Small pieces of Fyrox's user interface.

use fyrox::core::pool::Handle;
use fyrox::gui::button::ButtonBuilder;
use fyrox::gui::dropdown_list::DropdownListBuilder;
use fyrox::gui::formatted_text::WrapMode;
use fyrox::gui::grid::{Column, GridBuilder, Row};
use fyrox::gui::numeric::NumericUpDownBuilder;
use fyrox::gui::text::TextBuilder;
use fyrox::gui::utils::make_dropdown_list_option;
use fyrox::gui::widget::WidgetBuilder;
use fyrox::gui::{BuildContext, Thickness, UiNode, VerticalAlignment};

pub type Widget = Handle<UiNode>;

pub const LINE: f32 = 24.0;

pub fn named(name: &str) -> WidgetBuilder {
    WidgetBuilder::new().with_name(name).with_margin(Thickness::uniform(1.0))
}

pub fn label(ctx: &mut BuildContext, text: &str) -> Widget {
    TextBuilder::new(WidgetBuilder::new().with_margin(Thickness::uniform(3.0)))
        .with_vertical_text_alignment(VerticalAlignment::Center)
        .with_text(text)
        .build(ctx)
        .to_base()
}

pub fn paragraph(ctx: &mut BuildContext, widget: WidgetBuilder, text: &str) -> Widget {
    let widget = widget.with_margin(Thickness::uniform(3.0));
    TextBuilder::new(widget).with_wrap(WrapMode::Word).with_text(text).build(ctx).to_base()
}

pub fn button(ctx: &mut BuildContext, widget: WidgetBuilder, text: &str) -> Widget {
    ButtonBuilder::new(widget).with_text(text).build(ctx).to_base()
}

pub fn number(
    widget: WidgetBuilder,
    value: f64,
    [min, max]: [f64; 2],
) -> NumericUpDownBuilder<f64> {
    NumericUpDownBuilder::new(widget).with_min_value(min).with_max_value(max).with_value(value)
}

/// The empty text is offered as "(none)".
pub fn choice(ctx: &mut BuildContext, name: &str, options: &[String], chosen: &str) -> Widget {
    let shown = options.iter().map(|option| if option.is_empty() { "(none)" } else { option });
    let items = shown.map(|option| make_dropdown_list_option(ctx, option)).collect();
    DropdownListBuilder::new(named(name))
        .with_items(items)
        .with_opt_selected(options.iter().position(|option| option == chosen))
        .with_close_on_selection(true)
        .build(ctx)
        .to_base()
}

/// One line of widgets, side by side.
pub fn row(ctx: &mut BuildContext, cells: impl IntoIterator<Item = (Widget, Column)>) -> Widget {
    let (widgets, columns): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
    for (column, &widget) in widgets.iter().enumerate() {
        ctx[widget].set_column(column);
    }
    GridBuilder::new(WidgetBuilder::new().with_children(widgets))
        .add_row(Row::strict(LINE))
        .add_columns(columns)
        .build(ctx)
        .to_base()
}

//! Where the Kumpu panel sits among Fyrox's.

use fyrox::graph::SceneGraph;
use fyrox::gui::dock::DockingManagerMessage;
use fyrox::gui::dock::config::{
    MultiWindowDescriptor, SplitTilesDescriptor, TileContentDescriptor as Content, TileDescriptor,
};
use fyrox::gui::grid::{Column, GridBuilder, Row};
use fyrox::gui::widget::{WidgetBuilder, WidgetMessage};
use fyrox::gui::window::{WindowBuilder, WindowTitle};
use fyrox::gui::{Orientation, text::Text};
use fyroxed_base::Editor;

use crate::widgets::Widget;

const PANEL: &str = "KumpuPanel";

/// Docks a panel of `top` over `rest`. A layout that the author has saved is left as it is.
pub fn add_panel(editor: &mut Editor, top: Widget, rest: Widget) {
    let ctx = &mut editor.engine.user_interfaces.first_mut().build_ctx();
    ctx[rest].set_row(1);
    let content = GridBuilder::new(WidgetBuilder::new().with_children([top, rest]))
        .add_rows(vec![Row::auto(), Row::stretch()])
        .add_column(Column::stretch())
        .build(ctx);
    WindowBuilder::new(WidgetBuilder::new().with_name(PANEL))
        .with_title(WindowTitle::text("Kumpu"))
        .with_tab_label("Kumpu")
        .can_close(false)
        .with_content(content)
        .build(ctx);

    let (beside, above) = (Orientation::Horizontal, Orientation::Vertical);
    let window = |name: &str| Content::Window(name.into());
    let names = ["AssetBrowser", "CommandStackPanel", "AudioPanel"].map(Into::into).into();
    let tabs = Content::MultiWindow(MultiWindowDescriptor { index: 0, names });
    let upper = split(beside, 0.25, window("WorldOutliner"), window("SceneViewer"));
    let lower = split(beside, 0.45, window(PANEL), window("LogPanel"));
    let right = split(above, 0.68, window("Inspector"), tabs);
    let content = split(beside, 0.68, split(above, 0.68, upper, lower), right);
    editor.default_layout.root_tile_descriptor = Some(TileDescriptor { content });
    if editor.settings.windows.layout.is_none() {
        let layout = DockingManagerMessage::Layout(editor.default_layout.clone());
        editor.engine.user_interfaces.first().send(editor.docking_manager, layout);
    }
}

fn split(orientation: Orientation, splitter: f32, first: Content, second: Content) -> Content {
    let children = [first, second].map(|content| Box::new(TileDescriptor { content }));
    Content::SplitTiles(SplitTilesDescriptor { splitter, orientation, children })
}

/// Fyrox's own Play runs Cargo, and locks the scene for as long as the game runs. Its buttons are
/// private, so they are found by the tooltip.
pub fn hide_build_buttons(editor: &Editor) {
    let ui = editor.engine.user_interfaces.first();
    let says_play = |tip: Widget| {
        ui.find(tip, &mut |node| node.cast::<Text>().is_some_and(|text| text.text() == "Play"))
    };
    let play = ui.find(editor.scene_viewer.window(), &mut |node| {
        node.tooltip().is_some_and(|tooltip| says_play(tooltip.handle()).is_some())
    });
    if let Some((_, play)) = play {
        ui.send(play.parent(), WidgetMessage::Visibility(false));
    }
}

//! The selected node's behaviour, at the top of the inspector.
//!
//! Fyrox's inspector builds its rows from Rust types and never rebuilds them, while props come from
//! a script that changes. So these rows are our own.

mod command;
mod field;
mod form;

use std::any::TypeId;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::gui::button::ButtonMessage;
use fyrox::gui::stack_panel::StackPanelBuilder;
use fyrox::gui::style::{Style, resource::StyleResourceExt};
use fyrox::gui::widget::{WidgetBuilder, WidgetMessage};
use fyrox::gui::window::{WindowAlignment, WindowBuilder, WindowMessage, WindowTitle};
use fyrox::gui::{BuildContext, grid::Column, message::UiMessage};
use fyrox::scene::node::Node;
use fyroxed_base::Editor;
use fyroxed_base::plugins::inspector::InspectorPlugin;
use fyroxed_base::scene::selector::{
    AllowedType, HierarchyNode, NodeSelectorMessage, NodeSelectorWindowBuilder,
};
use kumpu_scene::PropValue;

pub use self::command::attach;
use self::form::Form;
use crate::game::Game;
use crate::open::open;
use crate::widgets::{Widget, button, label, named, paragraph, row};

pub struct Panel {
    /// Fyrox's strip above the inspector's rows.
    head: Widget,
    shown: Option<Shown>,
    has_focus: bool,
    /// The open node picker, and the prop that it is for.
    picker: Option<(Widget, Handle<Node>, String)>,
}

struct Shown {
    form: Form,
    panel: Widget,
    script: Widget,
    /// Each prop's field and its Reset button.
    rows: Vec<[Widget; 2]>,
}

impl Panel {
    pub fn new(editor: &Editor) -> Self {
        let head = editor.plugins.get::<InspectorPlugin>().head.to_base();
        Self { head, shown: None, has_focus: false, picker: None }
    }

    pub fn refresh(&mut self, editor: &mut Editor, game: &mut Game) {
        let form = open(editor).and_then(|open| Some(Form::read(open.graph, open.selected?, game)));
        if form.as_ref() == self.shown.as_ref().map(|shown| &shown.form) {
            return;
        }
        let ui = editor.engine.user_interfaces.first_mut();
        if let Some(old) = self.shown.take() {
            // Keys such as Undo reach the editor only through a widget that has the focus.
            if std::mem::take(&mut self.has_focus) {
                ui.send(self.head, WidgetMessage::Focus);
            }
            ui.send(old.panel, WidgetMessage::Remove);
        }
        if let Some(form) = form {
            let shown = Shown::build(&mut ui.build_ctx(), form);
            ui.send(shown.panel, WidgetMessage::LinkWith(self.head));
            self.shown = Some(shown);
        }
    }

    pub fn handle(&mut self, message: &UiMessage, editor: &mut Editor) {
        if let Some((picker, node, prop)) = &self.picker
            && let Some(NodeSelectorMessage::Selection(chosen)) = message.data_from(*picker)
        {
            let chosen = chosen.first().map(|chosen| PropValue::Node(chosen.handle.into()));
            self.has_focus = true;
            return command::set_prop(editor, *node, prop, chosen);
        }
        let Some(Shown { form, panel, script, rows }) = &mut self.shown else { return };
        if let Some(WidgetMessage::Focus) = message.data() {
            let ui = editor.engine.user_interfaces.first();
            self.has_focus =
                ui.is_valid_handle(*panel) && ui.is_node_child_of(message.destination(), *panel);
        }
        if let Some(PropValue::Text(path)) = form.scripts.read(*script, message)
            && path != form.script
        {
            return attach(editor, form.node, &path);
        }
        let is_click = matches!(message.data(), Some(ButtonMessage::Click));
        for (prop, &[field, reset]) in form.props.iter_mut().zip(rows.iter()) {
            if is_click && message.destination() == reset {
                command::set_prop(editor, form.node, &prop.name, None);
            } else if is_click && message.destination() == field {
                self.picker =
                    pick_node(editor).map(|picker| (picker, form.node, prop.name.clone()));
            } else if let Some(value) = prop.field.read(field, message).filter(|v| *v != prop.value)
            {
                // The form now shows what the command will do, so the field is not rebuilt under
                // the author's hands.
                (prop.value, prop.is_own) = (value.clone(), true);
                editor.engine.user_interfaces.first().send(reset, WidgetMessage::Visibility(true));
                command::set_prop(editor, form.node, &prop.name, Some(value));
            }
        }
    }
}

impl Shown {
    fn build(ctx: &mut BuildContext, form: Form) -> Self {
        let name_column = Column::strict(110.0);
        let script = form.scripts.build(ctx, "behaviour", &PropValue::Text(form.script.clone()));
        let title = label(ctx, "Behaviour");
        let mut lines = vec![row(ctx, [(title, name_column), (script, Column::stretch())])];
        if let Some(problem) = &form.problem {
            let red = WidgetBuilder::new().with_foreground(ctx.style.property(Style::BRUSH_ERROR));
            lines.push(paragraph(ctx, red, problem));
        }
        let mut rows = Vec::new();
        for prop in &form.props {
            let field = prop.field.build(ctx, &format!("prop {}", prop.name), &prop.value);
            let reset = named(&format!("reset {}", prop.name)).with_visibility(prop.is_own);
            let reset = button(ctx, reset, "Reset");
            let name = label(ctx, &prop.name);
            let cells =
                [(name, name_column), (field, Column::stretch()), (reset, Column::strict(46.0))];
            lines.push(row(ctx, cells));
            rows.push([field, reset]);
        }
        let panel = StackPanelBuilder::new(WidgetBuilder::new().with_children(lines)).build(ctx);
        Self { form, panel: panel.to_base(), script, rows }
    }
}

fn pick_node(editor: &mut Editor) -> Option<Widget> {
    let open = open(editor)?;
    let nodes = HierarchyNode::from_scene_node(open.root, Handle::NONE, open.graph);
    let ui = editor.engine.user_interfaces.first_mut();
    let window = WindowBuilder::new(named("node picker").with_width(300.0).with_height(400.0))
        .with_title(WindowTitle::text("Choose a node"))
        .with_remove_on_close(true)
        .open(false);
    let any_node = AllowedType { id: TypeId::of::<Node>(), name: "Node".into() };
    let picker = NodeSelectorWindowBuilder::new(window)
        .with_hierarchy(nodes)
        .with_allowed_types([any_node].into_iter().collect())
        .build(&mut ui.build_ctx());
    let alignment = WindowAlignment::Center;
    ui.send(picker, WindowMessage::Open { alignment, modal: true, focus_content: true });
    Some(picker.to_base())
}

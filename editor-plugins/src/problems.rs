//! The list of what in the open scene would not work.

use std::sync::Arc;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::gui::border::BorderBuilder;
use fyrox::gui::decorator::DecoratorBuilder;
use fyrox::gui::list_view::{ListViewBuilder, ListViewMessage};
use fyrox::gui::{BuildContext, message::UiMessage, widget::WidgetBuilder};
use fyrox::scene::node::Node;
use fyroxed_base::{Editor, Message};
use kumpu_level::Level;
use kumpu_pack::{Bake, Files, Problem, Version};
use kumpu_scene::Converter;

use crate::game::Game;
use crate::open::{open, select};
use crate::widgets::{Widget, named, paragraph};

/// More than anyone reads, and each is a widget.
const SHOWN: usize = 100;

pub struct Problems {
    pub list: Widget,
    converter: Converter,
    shown: Vec<(Handle<Node>, String)>,
}

impl Problems {
    pub fn new(ctx: &mut BuildContext) -> Self {
        let list = ListViewBuilder::new(named("problems")).build(ctx).to_base();
        Self { list, converter: Converter::default(), shown: Vec::new() }
    }

    pub fn refresh(&mut self, editor: &mut Editor, game: &Game) {
        let mut found = self.find(editor, game);
        if found.is_empty() {
            found.push((Handle::NONE, "No problems in this scene.".into()));
        } else if found.len() > SHOWN {
            let more = found.drain(SHOWN..).count();
            found.push((Handle::NONE, format!("And {more} more.")));
        }
        if found == self.shown {
            return;
        }
        let ui = editor.engine.user_interfaces.first_mut();
        let ctx = &mut ui.build_ctx();
        let items = found.iter().map(|(_, text)| {
            let text = paragraph(ctx, WidgetBuilder::new(), text);
            let border = BorderBuilder::new(WidgetBuilder::new().with_child(text));
            DecoratorBuilder::new(border).build(ctx).to_base()
        });
        let items = ListViewMessage::Items(items.collect());
        ui.send(self.list, items);
        self.shown = found;
    }

    fn find(&mut self, editor: &Editor, game: &Game) -> Vec<(Handle<Node>, String)> {
        let Some(open) = open(editor) else { return Vec::new() };
        let resources = &editor.engine.resource_manager;
        let of_scripts = |level| {
            script_faults(game.version(), level).unwrap_or_else(|why| vec![(0, why.to_string())])
        };
        let findings = self.converter.findings(open.graph, open.root, resources, of_scripts);
        findings.iter().map(|finding| (finding.node, finding.describe(open.graph))).collect()
    }

    pub fn handle(&self, message: &UiMessage, editor: &Editor) {
        let Some(ListViewMessage::Selection(rows)) = message.data_from(self.list) else { return };
        let Some(&(node, _)) = rows.first().and_then(|&row| self.shown.get(row)) else { return };
        if open(editor).is_some_and(|open| open.graph.is_valid_handle(node)) {
            editor.message_sender.do_command(select(node));
            editor.message_sender.send(Message::LocateObject { handle: node.into() });
        }
        // Otherwise a second click on the same line would do nothing.
        editor
            .engine
            .user_interfaces
            .first()
            .send(self.list, ListViewMessage::Selection(Vec::new()));
    }
}

/// Runs the check that `kumpu check` makes of behaviours on a level that may not have been saved.
fn script_faults(saved: &Version, mut level: Level) -> Result<Vec<(usize, String)>, Problem> {
    // Names can repeat, so the check is made to tell of nodes by their index.
    level.nodes.iter_mut().enumerate().for_each(|(at, node)| node.name = at.to_string());
    let is_needed = |path: &str| path.ends_with(".lua") || path == kumpu_pack::MANIFEST;
    let files = saved.files().iter().map(|(path, file)| {
        (path.clone(), if is_needed(path) { file.bytes.to_vec() } else { Vec::new() })
    });
    let files = files.chain([(UNSAVED.into(), Vec::new())]);
    let version = Arc::new(Version::from_sources(files, &mut Unsaved(level.to_bytes()))?);

    let place = |problem: Problem| {
        let of_node =
            problem.message.strip_prefix("node '").and_then(|rest| rest.split_once("': "));
        if let Some((Ok(at), cause)) = of_node.map(|(at, cause)| (at.parse(), cause))
            && problem.file == UNSAVED
        {
            return (at, cause.to_owned());
        }
        let mut scripts = level.nodes.iter().map(|node| node.behaviour.as_ref().map(|b| &b.script));
        (scripts.position(|script| script == Some(&problem.file)).unwrap_or(0), problem.to_string())
    };
    Ok(kumpu_sim::check_props(&version, &Default::default()).into_iter().map(place).collect())
}

const UNSAVED: &str = "scenes/(open in the editor).rgs";

struct Unsaved(Vec<u8>);

impl Bake for Unsaved {
    fn bake(&mut self, _: &Files) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        Ok(vec![(UNSAVED.into(), std::mem::take(&mut self.0))])
    }
}

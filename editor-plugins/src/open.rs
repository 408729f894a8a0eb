//! The scene that is open in the editor.

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::{graph::Graph, node::Node};
use fyroxed_base::Editor;
use fyroxed_base::scene::{GameScene, Selection, commands::ChangeSelectionCommand};
use fyroxed_base::world::selection::GraphSelection;

pub struct Open<'a> {
    pub scene: &'a GameScene,
    /// It holds the editor's own camera and gizmos too. The author's nodes are under `root`.
    pub graph: &'a Graph,
    pub root: Handle<Node>,
    pub selected: Option<Handle<Node>>,
}

pub fn open(editor: &Editor) -> Option<Open<'_>> {
    let entry = editor.scenes.current_scene_entry_ref();
    let scene = entry.controller.downcast_ref::<GameScene>()?;
    let graph = &editor.engine.scenes[scene.scene].graph;
    let selected = entry.selection.as_graph().and_then(|selection| selection.nodes().first());
    let selected = selected.copied().filter(|&node| graph.is_valid_handle(node));
    Some(Open { scene, graph, root: scene.scene_content_root, selected })
}

pub fn select(node: Handle<Node>) -> ChangeSelectionCommand {
    ChangeSelectionCommand::new(Selection::new(GraphSelection::single_or_empty(node)))
}

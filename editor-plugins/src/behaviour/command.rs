//! Changes to a node's behaviour, which can be undone.

use fyrox::core::pool::Handle;
use fyrox::scene::node::Node;
use fyrox::script::Script;
use fyroxed_base::Editor;
use fyroxed_base::command::{CommandContext, CommandTrait};
use fyroxed_base::scene::commands::GameSceneContext;
use kumpu_scene::{LuaScript, PropValue, settings};

use crate::open::open;

/// Gives `node` the behaviour at `path`, or none if that is empty. Its props stay, so that a script
/// can be renamed.
pub fn attach(editor: &Editor, node: Handle<Node>, path: &str) {
    edit(editor, node, "Set Behaviour".into(), |script| {
        script.path.set_value_and_mark_modified(path.into());
    });
}

pub fn set_prop(editor: &Editor, node: Handle<Node>, name: &str, value: Option<PropValue>) {
    edit(editor, node, format!("Set Prop {name}"), |script| script.set_prop(name, value));
}

fn edit(editor: &Editor, node: Handle<Node>, name: String, change: impl FnOnce(&mut LuaScript)) {
    let Some(open) = open(editor).filter(|open| open.selected == Some(node)) else { return };
    let mut script = open.graph[node]
        .try_get_script()
        .cloned()
        .unwrap_or_else(|| LuaScript::new(&settings(open.graph, node).unwrap_or_default().path));
    change(&mut script);
    // An instance with no script at all would get its prefab's.
    let is_needed = !script.path.is_empty() || open.graph[node].resource().is_some();
    editor.message_sender.do_command(Swap { name, node, script: is_needed.then_some(script) });
}

#[derive(Debug)]
struct Swap {
    name: String,
    node: Handle<Node>,
    /// What the node does not have at the moment.
    script: Option<LuaScript>,
}

impl CommandTrait for Swap {
    fn name(&mut self, _: &dyn CommandContext) -> String {
        self.name.clone()
    }

    fn execute(&mut self, context: &mut dyn CommandContext) {
        let node = &mut context.get_mut::<GameSceneContext>().scene.graph[self.node];
        let old = node.try_get_script::<LuaScript>().cloned();
        // A script of another kind, which a plugin may have brought, keeps its slot.
        let mut slots = 0..node.script_count();
        let own = slots
            .clone()
            .find(|&slot| node.script(slot).is_some_and(|it| it.cast::<LuaScript>().is_some()));
        let slot = own.or_else(|| slots.find(|&slot| node.script(slot).is_none()));
        match (slot, std::mem::replace(&mut self.script, old)) {
            (Some(slot), script) => node.replace_script(slot, script.map(Script::new)),
            (None, Some(script)) => node.add_script(script),
            (None, None) => {}
        }
    }

    fn revert(&mut self, context: &mut dyn CommandContext) {
        self.execute(context);
    }
}

//! What the inspector shows of a behaviour, as plain data.

use fyrox::core::{algebra::Vector3, pool::Handle};
use fyrox::graph::SceneGraph;
use fyrox::scene::{graph::Graph, node::Node};
use kumpu_scene::{LuaScript, PropValue, settings};
use kumpu_sim::{Kind, Type, Value};

use super::field::Field;
use crate::game::Game;

#[derive(PartialEq)]
pub struct Form {
    pub node: Handle<Node>,
    pub script: String,
    pub scripts: Field,
    pub problem: Option<String>,
    pub props: Vec<Prop>,
}

#[derive(PartialEq)]
pub struct Prop {
    pub name: String,
    pub field: Field,
    pub value: PropValue,
    /// Set on this node, and not by its prefab or its script.
    pub is_own: bool,
}

impl Form {
    pub fn read(graph: &Graph, node: Handle<Node>, game: &mut Game) -> Self {
        let mut set = settings(graph, node).unwrap_or_default();
        let scripts = optional(game.scripts(), &set.path);
        let mut form = Self { node, script: set.path, scripts, problem: None, props: Vec::new() };
        if form.script.is_empty() {
            return form;
        }
        let scenes: Vec<_> = game.scenes().map(String::from).collect();
        let declared = game.declared(&form.script);
        form.problem = declared.problem.as_ref().map(ToString::to_string);

        let own = graph[node].try_get_script::<LuaScript>();
        let mut add = |name: &str, field, value| {
            let is_own = own.is_some_and(|own| own.own_props().any(|(own, _)| own == name));
            form.props.push(Prop { name: name.into(), field, value, is_own });
        };
        for (name, ty) in &declared.props {
            let default = default_of(ty);
            let value = set.props.remove(name).unwrap_or_else(|| default.clone());
            let field = match std::mem::discriminant(&value) == std::mem::discriminant(&default) {
                true => field_for(ty, &value, graph, &scenes),
                false => Field::Note("holds another type"),
            };
            add(name, field, value);
        }
        let why = if declared.problem.is_some() { "kept" } else { "kept, but not in the script" };
        set.props.into_iter().for_each(|(name, value)| add(&name, Field::Note(why), value));
        form
    }
}

/// A choice of files or none, which still shows a `chosen` one that is gone.
fn optional<'a>(paths: impl Iterator<Item = &'a str>, chosen: &'a str) -> Field {
    let mut options: Vec<_> = paths.chain(["", chosen]).map(String::from).collect();
    options.sort();
    options.dedup();
    Field::Choice(options)
}

fn default_of(ty: &Type) -> PropValue {
    match (&ty.default, &ty.kind) {
        (Value::Boolean(flag), _) => PropValue::Boolean(*flag),
        (Value::Number(number), _) => PropValue::Number(*number),
        (Value::Text(text), _) => PropValue::Text(text.to_string()),
        (Value::Vector(vector), _) => PropValue::Vector(Vector3::from(vector.to_array())),
        (_, Kind::Entity) => PropValue::Node(Handle::NONE),
        _ => PropValue::Text(String::new()),
    }
}

fn field_for(ty: &Type, value: &PropValue, graph: &Graph, scenes: &[String]) -> Field {
    match (&ty.kind, value) {
        (Kind::Number, _) => Field::Number {
            range: [ty.min.unwrap_or(f64::MIN), ty.max.unwrap_or(f64::MAX)],
            step: ty.step.unwrap_or(0.1),
        },
        (Kind::Boolean, _) => Field::Boolean,
        (Kind::Text, _) => Field::Text,
        (Kind::Vector, _) => Field::Vector,
        (Kind::Color, _) => Field::Color,
        (Kind::Enum(names), _) => Field::Choice(names.iter().map(ToString::to_string).collect()),
        (Kind::Prefab, PropValue::Text(chosen)) => optional(scenes.iter().map(|s| &**s), chosen),
        (Kind::Entity, PropValue::Node(node)) => {
            Field::Node(graph.try_get_node(*node).map_or("(none)", |node| node.name()).into())
        }
        _ => Field::Note("cannot be set here"),
    }
}

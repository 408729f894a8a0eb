//! The one Fyrox script, which stands for every Lua behaviour.

use std::collections::BTreeMap;

use fyrox::core::algebra::Vector3;
use fyrox::core::pool::Handle;
use fyrox::core::variable::InheritableVariable;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use fyrox::engine::SerializationContext;
use fyrox::graph::SceneGraph;
use fyrox::scene::{graph::Graph, node::Node};
use fyrox::script::ScriptTrait;

/// Gives a node a behaviour that is written in Lua.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "6b756d70-752d-4c75-a153-637269707401")]
pub struct LuaScript {
    /// The behaviour's file, such as scripts/door.lua.
    #[reflect(read_only)]
    pub path: InheritableVariable<String>,
    /// The props that are set on this node. Edit them at the top of the inspector.
    #[reflect(read_only)]
    props: InheritableVariable<Vec<Override>>,
}

/// Fyrox pairs a list with its prefab's by position, and must find the same fields in any two
/// items. It sees only the node, which it keeps right when nodes are copied.
#[derive(Clone, Debug, Default, PartialEq, Reflect, TypeUuidProvider)]
#[type_uuid(id = "6b756d70-752d-4c75-a153-637269707402")]
struct Override {
    name: String,
    node: Handle<Node>,
    /// `None` when the value is the node.
    #[reflect(hidden)]
    value: Option<PropValue>,
}

/// A choice and a prefab's path are text. A colour is a vector of sRGB parts from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub enum PropValue {
    Boolean(bool),
    Number(f64),
    Text(String),
    Vector(Vector3<f32>),
    Node(Handle<Node>),
}

/// What a node's behaviour comes to, with its prefab's values under its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub path: String,
    pub props: BTreeMap<String, PropValue>,
}

/// Lets Fyrox read and write [`LuaScript`].
pub fn register(context: &SerializationContext) {
    context.script_constructors.add::<LuaScript>("Lua Behaviour");
}

impl ScriptTrait for LuaScript {}

impl LuaScript {
    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned().into(), ..Self::default() }
    }

    /// The props that are set on this very node. Until one is, Fyrox keeps a copy of the prefab's
    /// here, which is not ours.
    pub fn own_props(&self) -> impl Iterator<Item = (&str, PropValue)> {
        let own = self.props.iter().filter(|_| self.props.is_modified());
        own.map(|prop| (&*prop.name, prop.value.clone().unwrap_or(PropValue::Node(prop.node))))
    }

    /// With `None` the prop goes back to the value of its prefab or its script.
    pub fn set_prop(&mut self, name: &str, value: Option<PropValue>) {
        if !self.props.is_modified() {
            self.props.set_value_and_mark_modified(Vec::new());
        }
        self.props.retain(|prop| prop.name != name);
        let name = name.to_owned();
        self.props.extend(value.map(|value| match value {
            PropValue::Node(node) => Override { name, node, value: None },
            value => Override { name, node: Handle::NONE, value: Some(value) },
        }));
        self.props.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

/// The behaviour of a node, if it or the node of its prefab has a [`LuaScript`].
pub fn settings(graph: &Graph, handle: Handle<Node>) -> Option<Settings> {
    let node = graph.try_get_node(handle).ok()?;
    let inherited = inherited(graph, handle);
    let Some(script) = node.try_get_script::<LuaScript>() else { return inherited };
    let path = match &inherited {
        Some(inherited) if !script.path.is_modified() => inherited.path.clone(),
        _ => (*script.path).clone(),
    };
    let mut props = inherited.filter(|from| from.path == path).unwrap_or_default().props;
    props.extend(script.own_props().map(|(name, value)| (name.to_owned(), value)));
    Some(Settings { path, props })
}

fn inherited(graph: &Graph, handle: Handle<Node>) -> Option<Settings> {
    let prefab = graph[handle].resource()?;
    let original = graph[handle].original_handle_in_resource();
    let mut inherited = settings(&prefab.state().data_ref()?.get_scene().graph, original)?;
    let is_from_prefab = |node: &Node| node.resource().as_ref() == Some(&prefab);
    let top = graph.find_handle_up(handle, &mut |node| {
        node.is_resource_instance_root() && is_from_prefab(node)
    });
    for value in inherited.props.values_mut() {
        if let PropValue::Node(target) = value {
            *target = graph.find_handle(top, &mut |node| {
                node.original_handle_in_resource() == *target && is_from_prefab(node)
            });
        }
    }
    Some(inherited)
}

/// The name of the value's field tells its kind.
impl Visit for Override {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        let region = &mut *visitor.enter_region(name)?;
        self.name.visit("Name", region)?;
        if region.is_reading() {
            let kinds = [
                ("Boolean", PropValue::Boolean(false)),
                ("Number", PropValue::Number(0.0)),
                ("Text", PropValue::Text(String::new())),
                ("Vector", PropValue::Vector(Vector3::zeros())),
            ];
            let found = kinds.into_iter().find(|(kind, _)| region.find_field(kind).is_some());
            self.value = found.map(|(_, value)| value);
        }
        match &mut self.value {
            Some(PropValue::Boolean(flag)) => flag.visit("Boolean", region),
            Some(PropValue::Number(number)) => number.visit("Number", region),
            Some(PropValue::Vector(vector)) => vector.visit("Vector", region),
            Some(PropValue::Text(text)) => {
                // Fyrox's text form cannot hold every backslash, and line ends get normalised.
                let mut safe = text.replace('%', "%25").replace('\\', "%5C").replace('\r', "%0D");
                safe.visit("Text", region)?;
                *text = safe.replace("%0D", "\r").replace("%5C", "\\").replace("%25", "%");
                Ok(())
            }
            Some(PropValue::Node(_)) | None => self.node.visit("Node", region),
        }
    }
}

//! What the Kumpu menu makes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};

use fyrox::core::algebra::Vector3;
use fyrox::core::{color::Color, log::Log, pool::Handle};
use fyrox::graph::SceneGraph;
use fyrox::material::{Material, MaterialResource};
use fyrox::scene::base::{Base, BaseBuilder};
use fyrox::scene::collider::{ColliderBuilder, ColliderShape};
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{CUBE, SurfaceBuilder};
use fyrox::scene::rigidbody::{RigidBodyBuilder, RigidBodyType};
use fyrox::scene::{graph::Graph, node::Node, pivot::PivotBuilder};
use fyroxed_base::scene::commands::graph::AddModelCommand;
use fyroxed_base::{Editor, command::Command};

use crate::behaviour;
use crate::open::{open, select};

const SCRIPT: &str = include_str!("new_behaviour.lua");

#[derive(Clone, Copy)]
pub enum Template {
    SpawnPoint,
    TriggerZone,
    StaticBody,
    DynamicBody,
    KinematicBody,
}

/// Adds a node in the middle of the view and selects it, as one step to undo.
pub fn node(editor: &mut Editor, template: Template) {
    let Some(open) = open(editor) else { return Log::err("Open or create a scene first.") };
    let place = in_view(&open.graph[open.scene.camera_controller.camera]);
    let (scene, root) = (open.scene.scene, open.root);
    let graph = &mut editor.engine.scenes[scene].graph;
    let (node, height) = template.build(graph);
    graph.link_nodes(node, root);
    graph.set_global_position(node, place + Vector3::y() * height);
    let add = AddModelCommand::new(graph.take_reserve_sub_graph(node));
    editor.message_sender.do_command_group(vec![Command::new(add), Command::new(select(node))]);
}

/// Where the camera looks at the plane y = 0, or else a little way ahead of it.
fn in_view(camera: &Base) -> Vector3<f32> {
    let (from, along) = (camera.global_position(), camera.look_vector().normalize());
    let to_ground = Some(-from.y / along.y).filter(|distance| (0.0..100.0).contains(distance));
    (from + along * to_ground.unwrap_or(8.0)).map(|part| (part * 2.0).round() / 2.0 + 0.0)
}

impl Template {
    /// Also gives how far above the ground the node belongs.
    fn build(self, graph: &mut Graph) -> (Handle<Node>, f32) {
        let (name, kind, [r, g, b]) = match self {
            Self::SpawnPoint => {
                let base = BaseBuilder::new().with_name("spawn point").with_tag("spawn".into());
                return (PivotBuilder::new(base).build(graph).to_base(), 0.5);
            }
            Self::TriggerZone => {
                let sensor = collider(1.0).with_sensor(true).build(graph);
                let base = BaseBuilder::new().with_name("trigger zone").with_child(sensor);
                return (body(base, RigidBodyType::Static, graph), 1.0);
            }
            Self::StaticBody => ("static body", RigidBodyType::Static, [150, 160, 175]),
            Self::DynamicBody => ("dynamic body", RigidBodyType::Dynamic, [240, 150, 60]),
            Self::KinematicBody => {
                ("kinematic body", RigidBodyType::KinematicPositionBased, [90, 160, 240])
            }
        };
        let mut material = Material::standard();
        material.set_property("diffuseColor", Color::opaque(r, g, b));
        let surface = SurfaceBuilder::new(CUBE.resource())
            .with_material(MaterialResource::new_embedded(material))
            .build();
        let mesh =
            MeshBuilder::new(BaseBuilder::new().with_name("mesh")).with_surfaces(vec![surface]);
        let base = BaseBuilder::new()
            .with_name(name)
            .with_child(mesh.build(graph))
            .with_child(collider(0.5).with_friction(0.5).build(graph));
        (body(base, kind, graph), 0.5)
    }
}

fn collider(half: f32) -> ColliderBuilder {
    ColliderBuilder::new(BaseBuilder::new().with_name("collider"))
        .with_shape(ColliderShape::cuboid(half, half, half))
}

fn body(base: BaseBuilder, kind: RigidBodyType, graph: &mut Graph) -> Handle<Node> {
    RigidBodyBuilder::new(base).with_body_type(kind).with_mass(0.0).build(graph).to_base()
}

/// Writes a behaviour that is named after the selected node, and attaches it.
pub fn script(editor: &Editor) {
    let selected = open(editor).and_then(|open| Some((open.selected?, open.graph)));
    let name = selected.map_or("", |(node, graph)| graph[node].name()).to_ascii_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = match &*words.take(4).collect::<Vec<_>>().join("_") {
        "" | "rules" | "view" | "bot" => "behaviour".to_owned(),
        stem => stem.to_owned(),
    };
    match write_new(&stem) {
        Ok(path) => {
            Log::info(format!("Created {path}. Open it in your text editor."));
            if let Some((node, _)) = selected {
                behaviour::attach(editor, node, &path);
            }
        }
        Err(error) => Log::err(format!("scripts/{stem}.lua cannot be written: {error}")),
    }
}

fn write_new(stem: &str) -> io::Result<String> {
    fs::create_dir_all("scripts")?;
    let mut path = format!("scripts/{stem}.lua");
    for number in 2.. {
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                path = format!("scripts/{stem}_{number}.lua");
            }
            file => return file?.write_all(SCRIPT.as_bytes()).map(|()| path),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

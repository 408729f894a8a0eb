//! A world as stock Fyrox has it: nodes for each shape and model, made once and moved when it moves.

use std::collections::HashMap;

use std::time::Duration;

use anyhow::{Context, Result};
use fyrox::core::algebra::{Matrix4, Quaternion, UnitQuaternion};
use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::material::{Material, MaterialResource};
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::graph::Graph;
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{Surface, SurfaceBuilder, SurfaceData, SurfaceResource};
use fyrox::scene::node::Node;
use kumpu_frame::{Instance, Model, Shape, World};
use kumpu_view::Scenery;

use crate::support::thread_time;

pub struct Stock {
    /// One mesh and one material for all, which is the best case for Fyrox.
    round: Surface,
    cube: Surface,
    nodes: HashMap<u64, (Handle<Node>, Instance)>,
}

impl Stock {
    pub fn new() -> Self {
        let material = MaterialResource::new_embedded(Material::standard());
        let surface = |mesh| {
            let mesh = SurfaceResource::new_embedded(mesh);
            SurfaceBuilder::new(mesh).with_material(material.clone()).build()
        };
        let round = surface(SurfaceData::make_sphere(16, 8, 0.5, &Matrix4::identity()));
        let cube = surface(SurfaceData::make_cube(Matrix4::identity()));
        Self { round, cube, nodes: HashMap::new() }
    }

    /// Takes out of `world` all that Kumpu would draw without nodes, and gives it nodes. Returns
    /// the time that moving them took.
    pub fn take_over(&mut self, scenery: &mut Scenery, world: &mut World) -> Result<Duration> {
        let (mut before, mut moves) = (std::mem::take(&mut self.nodes), Vec::new());
        for instance in std::mem::take(&mut world.instances) {
            let known = before.remove(&instance.key);
            let has_moved = known.as_ref().is_none_or(|(_, was)| *was != instance);
            let Some(node) = known.map(|it| it.0).or_else(|| self.build(scenery, world, &instance))
            else {
                world.instances.push(instance);
                continue;
            };
            let size = match instance.model {
                Model::Shape { size, .. } => size * instance.scale,
                _ => instance.scale,
            };
            moves.extend(has_moved.then_some((node, instance.position, instance.rotation, size)));
            self.nodes.insert(instance.key, (node, instance));
        }
        let graph = graph(scenery).context("there is no scene")?;
        before.into_values().for_each(|(node, _)| graph.remove_node(node));
        let began = thread_time();
        for (node, position, turn, size) in moves {
            let turn = Quaternion::new(turn.w, turn.x, turn.y, turn.z);
            graph[node]
                .local_transform_mut()
                .set_position(position.to_array().into())
                .set_rotation(UnitQuaternion::new_unchecked(turn))
                .set_scale(size.to_array().into());
        }
        Ok(thread_time() - began)
    }

    pub fn clear(&mut self, scenery: &mut Scenery) {
        let Some(graph) = graph(scenery) else { return };
        self.nodes.drain().for_each(|(_, (node, _))| graph.remove_node(node));
    }

    fn build(&self, scenery: &mut Scenery, world: &World, new: &Instance) -> Option<Handle<Node>> {
        let Model::Shape { shape, .. } = new.model else {
            return scenery.nodes_for_rigid(&world.files, &new.model);
        };
        let surface = if shape == Shape::Box { &self.cube } else { &self.round };
        let mesh = MeshBuilder::new(BaseBuilder::new()).with_surfaces(vec![surface.clone()]);
        Some(graph(scenery)?.add_node(mesh.build_node()))
    }
}

fn graph(scenery: &mut Scenery) -> Option<&mut Graph> {
    Some(&mut scenery.engine.scenes.iter_mut().next()?.graph)
}

//! From saving a scene to playing it.
//!
//! The watcher, the bake and each peer's work run in real time. The link to the guest is simulated,
//! and its virtual time is added.

use std::path::Path;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};
use std::{fs, io};

use fyrox::core::{pool::Handle, visitor::Visitor};
use fyrox::material::STANDARD;
use fyrox::resource::model::Model;
use fyrox::scene::collider::{ColliderBuilder, ColliderShape};
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{CUBE, SurfaceBuilder};
use fyrox::scene::rigidbody::{RigidBodyBuilder, RigidBodyType};
use fyrox::scene::{Scene, base::BaseBuilder, node::Node};

use kumpu_pack::{Version, Watcher};
use kumpu_scene::{Baker, Library, Parts};
use kumpu_sync::{Driver, Notice, table::Table};

use crate::support::{copy, link, seat};

const SAVES: usize = 5;
const PATIENCE: Duration = Duration::from_secs(120);

/// `hill` is King of the Hill's folder.
pub fn run(hill: &Path) -> io::Result<()> {
    println!("Scene save to live, median of {SAVES}, with a guest at 10 ms round trip");
    for nodes in [0, 5000] {
        let version = Version::load(hill, &mut Baker::default()).map_err(io::Error::other)?;
        let game = copy(&version)?;
        measure(game.path(), nodes).map_err(io::Error::other)?;
    }
    Ok(())
}

fn measure(game: &Path, nodes: u32) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let version = Version::load(game, &mut Baker::default())?;
    let path = version.manifest().scene.clone().ok_or("the game has no scene")?;
    let (mut window, _) = Library::with_engine(Default::default()).map_err(|e| e.to_string())?;
    let mut draw = |version: &Version| {
        window.switch(version.files());
        let model = window.request::<Model>(&path)?;
        window.wait(&path, &model).map(|()| (Parts::new(model.clone()), model))
    };
    let mut scene = draw(&version)?.1.data_ref().get_scene().clone();
    while scene.graph.node_count() < nodes {
        add_crate(&mut scene);
    }
    let moved = add_crate(&mut scene);
    fs::write(game.join(&path), text(&mut scene)?)?;

    let (sender, saves) = channel();
    let on_save = move |save| drop(sender.send(save));
    let (_watcher, version) = Watcher::start(game, Box::new(Baker::default()), on_save)?;

    let mut table = Table::new(version, Default::default(), seat(Driver::Person), 1)?;
    table.host.start_at(2);
    let guest = table.join(seat(Driver::Person), link(10, 0.0));
    table.run(Duration::from_secs(3));

    let (mut times, mut bytes) = ([const { Vec::new() }; 3], 0);
    for save in 1..=SAVES {
        scene.graph[moved].set_position_xyz(save as f32, 0.5, 0.0);
        let text = text(&mut scene)?;
        bytes = text.len();
        table.guests[guest].notices.clear();
        let (began, virtual_began) = (Instant::now(), table.now);
        fs::write(game.join(&path), text)?;
        let version = saves.recv_timeout(PATIENCE)??;
        table.host.reload(table.now, version.clone())?;
        times[0].push(began.elapsed());
        let has_it = |notice: &Notice| matches!(notice, Notice::Reloaded { .. });
        if !table.run_until(PATIENCE, |table| table.guests[guest].notices.iter().any(has_it)) {
            return Err("the guest never got the scene".into());
        }
        times[1].push(began.elapsed() + table.now - virtual_began);
        draw(&version)?;
        times[2].push(began.elapsed() + table.now - virtual_began);
        table.run(Duration::from_secs(1));
    }
    let [host, guest, drawn] = times.map(|mut times| {
        times.sort();
        times[SAVES / 2].as_millis()
    });
    let (nodes, kilobytes) = (scene.graph.node_count(), bytes / 1000);
    println!(
        "  {nodes} nodes, {kilobytes} kB: host {host} ms, guest {guest} ms, \
         ready to draw on the guest {drawn} ms"
    );
    Ok(())
}

/// A static body with its collider and mesh, outside the field.
fn add_crate(scene: &mut Scene) -> Handle<Node> {
    let graph = &mut scene.graph;
    let at = graph.node_count() / 3;
    let surface = SurfaceBuilder::new(CUBE.resource()).with_material(STANDARD.resource()).build();
    let mesh = MeshBuilder::new(BaseBuilder::new()).with_surfaces(vec![surface]).build(graph);
    let shape = ColliderShape::cuboid(0.5, 0.5, 0.5);
    let collider = ColliderBuilder::new(BaseBuilder::new()).with_shape(shape).build(graph);
    let body = RigidBodyBuilder::new(BaseBuilder::new().with_child(mesh).with_child(collider))
        .with_body_type(RigidBodyType::Static)
        .build(graph);
    graph[body].set_position_xyz(30.0 + (at % 40 * 2) as f32, 0.5, (at / 40 * 2) as f32);
    body.to_base()
}

fn text(scene: &mut Scene) -> io::Result<String> {
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(visitor.save_ascii_to_string())
}

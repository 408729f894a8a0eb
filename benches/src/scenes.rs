//! A game's files on their way to a match: scenes, packs and saves.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use fyrox::core::{futures::executor::block_on, pool::Handle, visitor::Visitor};
use fyrox::material::STANDARD;
use fyrox::resource::model::{Model, ModelResource};
use fyrox::scene::collider::{ColliderBuilder, ColliderShape};
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{CUBE, SurfaceBuilder};
use fyrox::scene::rigidbody::{RigidBodyBuilder, RigidBodyType};
use fyrox::scene::{Scene, SceneLoader, base::BaseBuilder, node::Node};
use kumpu_pack::{Bake, Hash, MANIFEST, NoScenes, Problem, RULES, Version, Watcher};
use kumpu_scene::{Baker, Library, Parts};
use kumpu_sync::{Driver, Notice, table::Table};
use tempfile::TempDir;

use crate::process::{PATIENCE, Process, program};
use crate::support::{copy, game, link, median, ms, seat};
use crate::table::{feature, figure};

const SCENE: &str = "scenes/hill.rgs";
const NODES: [usize; 2] = [1000, 10_000];

type Saves = Receiver<Result<Arc<Version>, Problem>>;

pub fn scenes() -> Result<()> {
    let fields = [Field::new(NODES[0])?, Field::new(NODES[1])?];
    let sized = |nodes| &fields[usize::from(nodes == NODES[1])];
    feature("Baking a scene", NODES, "nodes", |nodes| median(3, || sized(nodes).bake()))?;
    let mut ours = Duration::ZERO;
    feature("Checking and loading a scene", NODES, "nodes", |nodes| {
        let version = sized(nodes).bake()?;
        ours = median(3, || ready_to_draw(&mut window()?, &version))?;
        Ok(ours)
    })?;
    let theirs = median(1, || fields[1].load_in_fyrox())?;
    figure("Checking and loading 10,000 nodes", ms(ours), "ms").beside("Fyrox", ms(theirs));
    feature("The editor's Play to a guest in the match, no windows", NODES, "nodes", |nodes| {
        play(sized(nodes).folder.path())
    })
}

pub fn scene_saves() -> Result<()> {
    let what = "Saving a scene to a guest ready to draw it";
    figure(&format!("{what}: hill"), ms(Field::new(0)?.save()?), "ms").at_most(300.0);
    feature(what, NODES, "nodes", |nodes| Field::new(nodes)?.save())
}

pub fn packs() -> Result<()> {
    let mut noise = std::iter::successors(Some(Hash::of(&[])), |last| Some(Hash::of(&last.0)));
    // Half is compressed already. The other half deflates to about half, as meshes do.
    let mut asset = |at: usize| {
        let (extension, mask) = [("ogg", 255), ("bin", 15)][at % 2];
        let bytes = noise.by_ref().take(1_000_000 / 32).flat_map(|hash| hash.0);
        (format!("assets/{at}.{extension}"), bytes.map(|byte| byte & mask).collect())
    };
    let assets: Vec<_> = (0..100).map(&mut asset).collect();
    let folders = [bare_game(&assets[..10])?, bare_game(&assets)?];
    let folder = |megabytes| folders[usize::from(megabytes == 100)].path();
    feature("Packing a folder", [10, 100], "MB", |size| {
        let pack = folder(size).join("game.kumpu");
        median(1, || Ok(Version::load(folder(size), &mut NoScenes)?.save(&pack)?))
    })?;
    feature("Opening a pack", [10, 100], "MB", |size| {
        median(3, || Ok(Version::load(&folder(size).join("game.kumpu"), &mut NoScenes)?))
    })?;

    let script = |at| (format!("scripts/{}/{at}.lua", at / 25), "local x = 1\n".repeat(400).into());
    let with_scripts = |count| bare_game(&(0..count).map(script).collect::<Vec<_>>());
    feature("Starting to watch a folder", [50, 500], "scripts", |count| {
        let folder = with_scripts(count)?;
        median(5, || watch(folder.path(), NoScenes))
    })?;
    for (what, every) in [("one is saved", usize::MAX), ("all are saved", 1)] {
        feature(&format!("A new version after {what}"), [50, 500], "scripts", |count| {
            let (folder, mut round) = (with_scripts(count)?, 0);
            let (_watcher, _, saves) = watch(folder.path(), NoScenes)?;
            median(5, || {
                round += 1;
                for (path, mut text) in (0..count).step_by(every).map(script) {
                    text.extend(format!("return {round}").bytes());
                    fs::write(folder.path().join(path), text)?;
                }
                Ok(saves.recv_timeout(PATIENCE)??)
            })
        })?;
    }
    Ok(())
}

fn bare_game(more: &[(String, Vec<u8>)]) -> Result<TempDir> {
    let least = [(MANIFEST, "name = 'Bare'"), (RULES, "return {}")];
    let files = least.map(|(path, text)| (path.into(), text.into()));
    Ok(copy(&Version::from_sources(files.into_iter().chain(more.to_vec()), &mut NoScenes)?)?)
}

fn watch(folder: &Path, bake: impl Bake + 'static) -> Result<(Watcher, Arc<Version>, Saves)> {
    let (sender, saves) = channel();
    let (watcher, version) = Watcher::start(folder, Box::new(bake), move |it| _ = sender.send(it))?;
    Ok((watcher, version, saves))
}

fn window() -> Result<Library> {
    Ok(Library::with_engine(Default::default()).map_err(|error| anyhow!("{error}"))?.0)
}

fn ready_to_draw(window: &mut Library, version: &Version) -> Result<(Parts, ModelResource)> {
    window.switch(version.files());
    let model = window.request::<Model>(SCENE)?;
    window.wait(SCENE, &model)?;
    Ok((Parts::new(model.clone()), model))
}

/// Starts a host and a guest as the editor does.
fn play(folder: &Path) -> Result<Duration> {
    let start = |arguments: &str, data: &str| {
        let mut command = Command::new(program("kumpu")?);
        command.current_dir(folder).args(arguments.split(' '));
        command.args("--headless --json --state-every 1 --bind 127.0.0.1 --data-dir".split(' '));
        Process::start(command.arg(data))
    };
    let host = start(&format!("host . --port 0 --override-scene {SCENE} --start 2"), "host")?;
    let port = &host.event("listening")?.1["port"];
    let guest = start(&format!("join 127.0.0.1:{port} . --download"), "guest")?;
    Ok(guest.event("state")?.0 - host.began)
}

/// King of the Hill, with crates around its field.
struct Field {
    folder: TempDir,
    scene: Scene,
    last: Handle<Node>,
}

impl Field {
    fn new(nodes: usize) -> Result<Self> {
        let hill = game(".")?;
        let mut scene = ready_to_draw(&mut window()?, &hill)?.1.data_ref().get_scene().clone();
        let mut last = add_crate(&mut scene);
        while (scene.graph.node_count() as usize) < nodes {
            last = add_crate(&mut scene);
        }
        let folder = copy(&hill)?;
        fs::write(folder.path().join(SCENE), text(&mut scene)?)?;
        Ok(Self { folder, scene, last })
    }

    fn bake(&self) -> Result<Version> {
        Ok(Version::load(self.folder.path(), &mut Baker::default())?)
    }

    /// With no checks, and none of the files that it uses.
    fn load_in_fyrox(&self) -> Result<Scene> {
        let (_library, engine) =
            Library::with_engine(Default::default()).map_err(|error| anyhow!("{error}"))?;
        let (nodes, types) =
            (engine.serialization_context.clone(), engine.dyn_type_constructors.clone());
        let loader = Visitor::load_from_memory(&fs::read(self.folder.path().join(SCENE))?)
            .and_then(|mut file| {
                SceneLoader::load(
                    "Scene",
                    nodes,
                    types,
                    engine.resource_manager.clone(),
                    &mut file,
                    None,
                )
            });
        Ok(block_on(loader.map_err(|error| anyhow!("{error}"))?.finish()))
    }

    /// The watcher, the bake and each peer's work run in real time. The link to the guest is
    /// simulated at 10 ms round trip, and its virtual time is added.
    fn save(mut self) -> Result<Duration> {
        let (_watcher, version, saves) = watch(self.folder.path(), Baker::default())?;
        let mut window = window()?;
        let mut _shown = ready_to_draw(&mut window, &version)?;
        let mut table = Table::new(version, Default::default(), seat(Driver::Person), 1)?;
        table.host.start_at(2);
        let guest = table.join(seat(Driver::Person), link(10, 0.0));
        table.run(Duration::from_secs(3));

        let mut times = Vec::new();
        for save in 1..=5 {
            self.scene.graph[self.last].set_position_xyz(save as f32, 0.5, 0.0);
            let text = text(&mut self.scene)?;
            table.guests[guest].notices.clear();
            let (began, virtual_began) = (Instant::now(), table.now);
            fs::write(self.folder.path().join(SCENE), text)?;
            let version = saves.recv_timeout(PATIENCE).context("the save was not seen")??;
            table.host.reload(version.clone())?;
            let has_it = |notice: &Notice| matches!(notice, Notice::Reloaded { .. });
            let came = |table: &mut Table| table.guests[guest].notices.iter().any(has_it);
            ensure!(table.run_until(PATIENCE, came), "the guest never got the scene");
            _shown = ready_to_draw(&mut window, &version)?;
            times.push(began.elapsed() + table.now - virtual_began);
            table.run(Duration::from_millis(200));
        }
        times.sort();
        Ok(times[times.len() / 2])
    }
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

fn text(scene: &mut Scene) -> Result<String> {
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).map_err(|error| anyhow!("{error}"))?;
    Ok(visitor.save_ascii_to_string())
}

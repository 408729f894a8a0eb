//! Loads a scene a node at a time. Only what a match uses is read, and a node that a save has not
//! changed is not read again.

use std::collections::{BTreeSet, HashMap};
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use fyrox::asset::loader::{BoxedLoaderFuture, LoaderPayload, ResourceLoader};
use fyrox::asset::{io::ResourceIo, manager::ResourceManager, state::LoadError};
use fyrox::core::futures::future::join_all;
use fyrox::core::pool::{Handle, PayloadContainer};
use fyrox::core::visitor::{Visit, Visitor, error::VisitError};
use fyrox::core::{TypeUuidProvider, Uuid, dyntype::DynTypeConstructorContainer};
use fyrox::core::{parking_lot::Mutex, variable::InheritableVariable};
use fyrox::engine::{Engine, SerializationContext};
use fyrox::graph::{NodeMapping, SceneGraph};
use fyrox::resource::model::Model;
use fyrox::scene::node::{Node, container::NodeContainer};
use fyrox::scene::skybox::{SkyBox, SkyBoxKind};
use fyrox::scene::{Scene, pivot::Pivot};
use kumpu_vet::{NodeFile, SceneFile};

use crate::io::{GameIo, normal};

const FEWEST_FOR_A_THREAD: usize = 100;

type Slot<'a> = (&'a NodeFile<'a>, Option<Node>);

#[derive(Clone)]
pub(crate) struct SceneLoader {
    io: Arc<GameIo>,
    resources: Arc<ResourceManager>,
    nodes: Arc<SerializationContext>,
    types: Arc<DynTypeConstructorContainer>,
    known: Known,
}

/// The nodes of each scene as they were last read, by the scene's path.
#[derive(Clone, Default)]
pub(crate) struct Known(Arc<Mutex<HashMap<String, Read>>>);

#[derive(Default)]
struct Read {
    nodes: HashMap<blake3::Hash, Node>,
    uses: Vec<Uuid>,
}

impl Known {
    /// Forgets the scenes that are gone, or whose nodes may hold one of the `stale` files.
    pub fn forget(&self, stale: &BTreeSet<Uuid>, is_gone: impl Fn(&str) -> bool) {
        let is_stale = |read: &Read| read.uses.iter().any(|id| stale.contains(id));
        self.0.lock().retain(|path, read| !is_gone(path) && !is_stale(read));
    }
}

impl SceneLoader {
    pub fn new(engine: &Engine, io: Arc<GameIo>, known: Known) -> Self {
        Self {
            io,
            resources: Arc::new(engine.resource_manager.clone()),
            nodes: engine.serialization_context.clone(),
            types: engine.dyn_type_constructors.clone(),
            known,
        }
    }

    async fn scene(&self, path: String) -> Result<Scene, LoadError> {
        let catalog = self.io.catalog();
        let file = catalog.scene(&path).ok_or_else(|| LoadError::new("it is gone"))?;
        let file = file.map_err(LoadError::new)?;
        let before = self.known.0.lock().remove(&path).unwrap_or_default();
        let (mut scene, read) = self.read(&file, before).map_err(LoadError::new)?;
        if Arc::ptr_eq(&catalog, &self.io.catalog()) {
            self.known.0.lock().insert(path, read);
        }

        // One that fails to load is a problem of its own, and stops nothing.
        let used = file.uses().iter().filter(|id| catalog.paths().contains_key(id));
        let used: Vec<_> = used.map(|&id| self.resources.state().request_uuid(id)).collect();
        join_all(used).await;

        // Each scene would have its own copy of the usual sky, of 5 MB.
        let usual = SkyBoxKind::built_in_skybox();
        let has_usual = scene.skybox_ref().is_some_and(|sky| sky.textures() == usual.textures());
        if has_usual {
            scene.set_skybox(None);
        }
        scene.resolve();
        if has_usual {
            scene.set_skybox(Some(usual.clone()));
        }
        Ok(scene)
    }

    fn read(&self, file: &SceneFile, mut before: Read) -> Result<(Scene, Read), VisitError> {
        let files: Vec<_> = file.nodes().collect();
        let known = files.iter().map(|file| before.nodes.remove(&file.fingerprint));
        let mut slots: Vec<_> = files.iter().zip(known).collect();
        self.read_nodes(&mut slots)?;
        let mut read = Read { nodes: HashMap::new(), uses: file.uses().into() };
        let mut nodes = Vec::new();
        for (file, node) in slots {
            let node = node.ok_or_else(|| VisitError::User("a node is empty".into()))?;
            nodes.push((Handle::<Node>::new(file.index, file.generation), node.clone()));
            read.nodes.insert(file.fingerprint, node);
        }

        let mut scene = Scene::default();
        let [physics, lightmap_file, rendering, sky_file] = file.settings();
        let mut lightmap = None;
        let mut sky: InheritableVariable<Option<SkyBox>> = scene.skybox_ref().cloned().into();
        self.visit(&mut scene.graph.physics, "PhysicsWorld", &physics)?;
        self.visit(&mut lightmap, "Lightmap", &lightmap_file)?;
        self.visit(&mut scene.rendering_options, "RenderingOptions", &rendering)?;
        self.visit(&mut sky, "SkyBox", &sky_file)?;
        scene.set_skybox(sky.take());
        // An empty graph only keeps it. It is put on once the prefabs have given their meshes.
        scene.graph.set_lightmap(lightmap).map_err(|why| VisitError::User(why.into()))?;

        // Adding a node links it anew, and these have their links already.
        let blank = Node::new(Pivot::default());
        nodes.iter().for_each(|(handle, _)| scene.graph.add_node_at_handle(blank.clone(), *handle));
        nodes.into_iter().for_each(|(handle, node)| scene.graph[handle] = node);
        Ok((scene, read))
    }

    /// Fills the slots that are empty. Most of a large scene's time goes here, so all cores help.
    fn read_nodes(&self, slots: &mut [Slot]) -> Result<(), VisitError> {
        let fill = |(file, node): &mut &mut Slot| {
            let mut container = NodeContainer::default();
            let outcome = self.visit(&mut container, "Payload", &file.bytes());
            *node = container.take();
            outcome.map_err(|error| error.to_string())
        };
        let empty = slots.iter_mut().filter(|(_, node)| node.is_none());
        let (mut first, mut rest): (Vec<_>, Vec<_>) =
            empty.partition(|(file, _)| file.holds_resource);
        first.iter_mut().try_for_each(fill).map_err(VisitError::User)?;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share = rest.len().div_ceil(cores).max(FEWEST_FOR_A_THREAD);
        let mut shares =
            rest.chunks_mut(share).map(|share| move || share.iter_mut().try_for_each(fill));
        thread::scope(|scope| {
            let own = shares.next();
            let others: Vec<_> = shares.map(|share| scope.spawn(share)).collect();
            own.map_or(Ok(()), |mut own| own())?;
            others
                .into_iter()
                .try_for_each(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
        .map_err(VisitError::User)
    }

    fn visit(&self, value: &mut impl Visit, name: &str, file: &[u8]) -> Result<(), VisitError> {
        let mut visitor = Visitor::load_from_memory(file)?;
        visitor.blackboard.register(self.nodes.clone());
        visitor.blackboard.register(self.types.clone());
        visitor.blackboard.register(self.resources.clone());
        value.visit(name, &mut visitor)
    }
}

impl ResourceLoader for SceneLoader {
    fn extensions(&self) -> &[&str] {
        &["rgs"]
    }

    fn data_type_uuid(&self) -> Uuid {
        <Model as TypeUuidProvider>::type_uuid()
    }

    fn load(&self, path: PathBuf, _: Arc<dyn ResourceIo>) -> BoxedLoaderFuture {
        let loader = self.clone();
        Box::pin(async move {
            let scene = loader.scene(normal(&path)).await?;
            Ok(LoaderPayload::new(Model::new(NodeMapping::UseHandles, scene)))
        })
    }
}

//! Loading a game's scenes, models, pictures and sounds into Fyrox.

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fyrox::asset::io::ResourceIo;
use fyrox::asset::loader::{BoxedLoaderFuture, ResourceLoader, ResourceLoadersContainer};
use fyrox::asset::manager::{ResourceManager, ResourceManagerState};
use fyrox::asset::state::{LoadError, ResourceState};
use fyrox::asset::{Resource, ResourceDataRef, TypedResourceData};
use fyrox::core::futures::{FutureExt, executor::block_on};
use fyrox::core::{Uuid, log::Log, reflect::GetField, task::TaskPool};
use fyrox::engine::{Engine, EngineInitParams, GraphicsContextParams, error::EngineError};
use fyrox::gui::constructor::new_widget_constructor_container;
use fyrox::material::loader::MaterialLoader;
use fyrox::resource::model::{Model, ModelResource};
use fyrox::resource::texture::{TextureImportOptions, loader::TextureLoader};
use fyrox::scene::{Scene, mesh::surface::SurfaceDataLoader};
use kumpu_pack::{Files, Problem, suggest};

use kumpu_vet::Catalog;

use crate::loader::{Known, SceneLoader};
use crate::{io::GameIo, models::gltf_loader, sound::SoundLoader};

/// Fyrox's resources over the files of one version of a game.
pub struct Library {
    io: Arc<GameIo>,
    resources: ResourceManager,
    known: Known,
}

impl Library {
    /// Makes an engine that reads from the library alone. It has no files until
    /// [`switch`](Self::switch).
    pub fn with_engine(graphics: GraphicsContextParams) -> Result<(Self, Engine), EngineError> {
        Log::enable_writing_to_stdout(false);
        let io = Arc::new(GameIo::default());
        let task_pool = Arc::new(TaskPool::new());
        let resources = ResourceManager::new(io.clone(), task_pool.clone());
        let engine = Engine::new(EngineInitParams {
            graphics_context_params: graphics,
            serialization_context: Arc::default(),
            widget_constructors: Arc::new(new_widget_constructor_container()),
            dyn_type_constructors: Arc::default(),
            resource_manager: resources.clone(),
            task_pool,
        })?;
        crate::register(&engine.serialization_context);
        resources.state().resource_registry.lock().status_flag().mark_as_loaded();

        let library = Self { io, resources, known: Known::default() };
        // Only for the kinds of file that have been checked.
        let mut loaders = library.geometry_loaders(&engine);
        loaders.set(Guarded(texture_loader()));
        loaders.set(Guarded(SoundLoader));
        loaders.set(Guarded(MaterialLoader { resource_manager: library.resources.clone() }));
        library.set_loaders(loaders);
        Ok((library, engine))
    }

    /// A library with no window. With `only_geometry` it spends no time on pictures and sounds.
    pub(crate) fn headless(only_geometry: bool) -> Self {
        let (library, engine) =
            Self::with_engine(Default::default()).expect("an engine needs nothing until it draws");
        if only_geometry {
            library.set_loaders(library.geometry_loaders(&engine));
        }
        library
    }

    /// Changes to other files, and gives the paths that are new, changed or gone, or that depend on
    /// such a file. What was loaded from those stays as it is, and the next request loads afresh.
    pub fn switch(&mut self, files: &Files) -> BTreeSet<String> {
        let before = self.io.catalog();
        let catalog = Arc::new(Catalog::new(files, &before));
        let changed = catalog.changes_from(&before);

        let mut state = self.resources.state();
        let stale: BTreeSet<_> = (changed.iter())
            .flat_map(|path| [before.id(path), catalog.id(path)])
            .flatten()
            .collect();
        self.known.forget(&stale, |path| catalog.id(path).is_none());
        // Fyrox has no way to forget a resource that is in use, but it finds one only by its id.
        for resource in state.iter().filter(|resource| stale.contains(&resource.resource_uuid())) {
            resource.lock().uuid = Uuid::new_v4();
        }
        let paths = catalog.paths().iter().map(|(id, path)| (*id, path.into())).collect();
        state.resource_registry.lock().modify().set_container(paths);
        *self.io.catalog.lock() = catalog;
        drop_retired(&mut state, &self.io.catalog());
        changed
    }

    /// Starts to load a file. See [`loaded`] and [`wait`](Self::wait).
    pub fn request<T: TypedResourceData>(&self, path: &str) -> Result<Resource<T>, Problem> {
        let catalog = self.io.catalog();
        let id = catalog.id(path).ok_or_else(|| {
            let hint = suggest(path, catalog.paths().values().map(String::as_str));
            Problem::new(path, format!("there is no such file.{hint}"))
        })?;
        catalog.verdict(path).transpose()?;
        let loaders = self.resources.state().loaders.clone();
        if !loaders.lock().is_extension_matches_type::<T>(Path::new(path)) {
            let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
            return Err(Problem::new(
                path,
                format!("this kind of file cannot be used as a {kind}"),
            ));
        }
        Ok(self.resources.state().request_uuid(id).into())
    }

    /// Blocks until `resource` has loaded or failed to.
    pub fn wait<T: TypedResourceData>(
        &self,
        path: &str,
        resource: &Resource<T>,
    ) -> Result<(), Problem> {
        block_on(resource.clone()).map(drop).map_err(|error| load_problem(path, &error))
    }

    /// About how many bytes each copy of a scene or a model takes.
    pub fn copy_weight(&self, path: &str) -> u64 {
        self.catalog().copy_weight(path)
    }

    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        self.io.catalog()
    }

    pub(crate) fn resources(&self) -> &ResourceManager {
        &self.resources
    }

    fn geometry_loaders(&self, engine: &Engine) -> ResourceLoadersContainer {
        let mut loaders = ResourceLoadersContainer::new();
        loaders.set(Guarded(SceneLoader::new(engine, self.io.clone(), self.known.clone())));
        loaders.set(Guarded(gltf_loader(&self.resources)));
        loaders.set(Guarded(SurfaceDataLoader {}));
        loaders
    }

    fn set_loaders(&self, loaders: ResourceLoadersContainer) {
        let shared = self.resources.state().loaders.clone();
        *shared.lock() = loaders;
    }
}

impl Drop for Library {
    /// The loaders and the manager hold each other, and with that the threads that load.
    fn drop(&mut self) {
        self.set_loaders(ResourceLoadersContainer::new());
    }
}

/// Without anisotropic filtering: Fyrox's 16 makes software OpenGL six times as slow.
pub fn texture_loader() -> TextureLoader {
    TextureLoader { default_import_options: TextureImportOptions::default().with_anisotropy(1.0) }
}

/// How the loading of `resource` went, or `None` while it goes on.
pub fn loaded<T: TypedResourceData>(
    path: &str,
    resource: &Resource<T>,
) -> Option<Result<(), Problem>> {
    match &resource.header().state {
        ResourceState::Ok { .. } => Some(Ok(())),
        ResourceState::LoadError { error, .. } => Some(Err(load_problem(path, error))),
        ResourceState::Pending { .. } | ResourceState::Unloaded => None,
    }
}

/// A loaded model's data. Fyrox leaves the nodes that a prefab has gained at the origin, and only
/// reflection reaches the scene to put that right.
pub(crate) fn settled(model: &ModelResource) -> ResourceDataRef<'_, Model> {
    let mut data = model.data_ref();
    data.get_field_mut("scene", &mut |scene: Option<&mut Scene>| {
        scene.expect("a model has a scene").graph.update_hierarchical_data();
    });
    data
}

fn load_problem(path: &str, error: &LoadError) -> Problem {
    Problem::new(path, format!("this file cannot be loaded: {error}"))
}

/// Every save leaves a whole scene behind, and only a running engine would drop it in time.
fn drop_retired(state: &mut ResourceManagerState, catalog: &Catalog) {
    let current: Vec<_> = (state.iter())
        .filter(|resource| catalog.paths().contains_key(&resource.resource_uuid()))
        .cloned()
        .collect();
    state.destroy_unused_resources();
    drop(current);
}

/// A loader that panics would take a thread with it, and leave its resource loading for ever.
struct Guarded<L>(L);

impl<L: ResourceLoader> ResourceLoader for Guarded<L> {
    fn extensions(&self) -> &[&str] {
        self.0.extensions()
    }

    fn data_type_uuid(&self) -> Uuid {
        self.0.data_type_uuid()
    }

    fn load(&self, path: PathBuf, io: Arc<dyn ResourceIo>) -> BoxedLoaderFuture {
        let caught = AssertUnwindSafe(self.0.load(path, io)).catch_unwind();
        Box::pin(caught.map(|result| result.unwrap_or(Err(LoadError::new("it is damaged")))))
    }
}

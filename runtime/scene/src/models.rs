//! Loading glTF models.

use std::path::PathBuf;
use std::sync::Arc;

use fyrox::asset::loader::{BoxedImportOptionsLoaderFuture, BoxedLoaderFuture, ResourceLoader};
use fyrox::asset::options::BaseImportOptions;
use fyrox::asset::{io::ResourceIo, manager::ResourceManager, state::LoadError};
use fyrox::core::{Uuid, parking_lot::Mutex};
use fyrox::resource::gltf::GltfLoader;
use kumpu_pack::File;
use kumpu_vet::Catalog;

use crate::io::{GameIo, normal};

pub(crate) fn gltf_loader(resources: &ResourceManager) -> GltfLoader {
    GltfLoader { resource_manager: resources.clone(), default_import_options: Default::default() }
}

/// Checks and mends a model on disk as a match does, so that the editor shows the same.
pub struct EditorModelLoader(Arc<GltfLoader>);

impl EditorModelLoader {
    /// Takes the place of Fyrox's own loader.
    pub fn install(resources: &ResourceManager) {
        let loaders = resources.state().loaders.clone();
        loaders.lock().try_replace::<GltfLoader, _>(Self(Arc::new(gltf_loader(resources))));
    }
}

impl ResourceLoader for EditorModelLoader {
    fn extensions(&self) -> &[&str] {
        self.0.extensions()
    }

    fn data_type_uuid(&self) -> Uuid {
        self.0.data_type_uuid()
    }

    fn load(&self, path: PathBuf, disk: Arc<dyn ResourceIo>) -> BoxedLoaderFuture {
        let loader = self.0.clone();
        Box::pin(async move {
            let file = File::new(disk.load_file(&path).await.map_err(LoadError::new)?);
            let catalog = Catalog::new(&[(normal(&path), file)].into(), &Catalog::default());
            let io = GameIo { catalog: Mutex::new(Arc::new(catalog)), disk: Some(disk) };
            loader.load(path, Arc::new(io)).await
        })
    }

    fn try_load_import_settings(
        &self,
        path: PathBuf,
        disk: Arc<dyn ResourceIo>,
    ) -> BoxedImportOptionsLoaderFuture {
        self.0.try_load_import_settings(path, disk)
    }

    fn default_import_options(&self) -> Option<Box<dyn BaseImportOptions>> {
        self.0.default_import_options()
    }
}

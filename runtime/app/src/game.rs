//! The game on this device: where it comes from, and what a guest has without asking.

use std::cell::{Cell, LazyCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::{Bake, File, Hash, NoScenes, Problem, Version, Watcher};
use kumpu_sync::Shelf;

use crate::Downloads;

/// What a save gave.
pub type Saved = Result<Arc<Version>, Problem>;

#[derive(Clone)]
pub struct Game {
    /// A folder, which is watched for saves, or a `.kumpu` pack.
    pub path: Option<PathBuf>,
    /// Whether `path` came with this program, as an exported game's pack does. Such a game keeps its
    /// saved data wherever it is moved.
    pub installed: bool,
    /// A `.kumpu` pack in memory, for when there is no `path`. With neither, `built_in` is played.
    pub archive: Option<Arc<[u8]>>,
    /// The paths and contents of a game that is compiled into the program.
    pub built_in: &'static [(&'static str, &'static [u8])],
    /// Makes what bakes scenes. The default has no Fyrox, so it takes packs and sceneless folders.
    pub baker: fn() -> Box<dyn Bake>,
    /// A scene to start in, in place of the manifest's.
    pub scene: Option<String>,
}

impl Default for Game {
    fn default() -> Self {
        Self {
            path: None,
            installed: false,
            archive: None,
            built_in: &[],
            baker: || Box::new(NoScenes),
            scene: None,
        }
    }
}

impl Game {
    /// Reads the game once.
    pub fn load(&self) -> Result<Arc<Version>, Problem> {
        let version = match (&self.path, &self.archive) {
            (Some(path), _) => Version::load(path, (self.baker)().as_mut()),
            (None, Some(archive)) => Version::from_archive(archive),
            (None, None) => self.load_built_in(),
        };
        self.adjust(Arc::new(version?))
    }

    /// Reads the game, and if it is a folder, again after each save.
    pub fn watch(
        &self,
        mut on_save: impl FnMut(Saved) + Send + 'static,
    ) -> Result<(Option<Watcher>, Arc<Version>), Problem> {
        let Some(folder) = self.path.as_ref().filter(|path| path.is_dir()) else {
            return Ok((None, self.load()?));
        };
        let game = self.clone();
        let on_change = move |saved: Saved| on_save(saved.and_then(|new| game.adjust(new)));
        let (watcher, version) = Watcher::start(folder, (self.baker)(), on_change)?;
        Ok((Some(watcher), self.adjust(version)?))
    }

    /// The files that a guest has already: those of `own`, of the built-in game and of the cache.
    pub(crate) fn shelf(
        &self,
        own: Option<&Version>,
        downloads: Downloads,
        seated: Rc<Cell<bool>>,
    ) -> Box<dyn Shelf> {
        let game = self.clone();
        // Its scenes have to be baked, so it is read only when a file is missing elsewhere.
        let built_in = LazyCell::new(move || by_hash(game.load_built_in().ok().as_ref()));
        Box::new(Shelves { own: by_hash(own), built_in, downloads, seated })
    }

    /// What the saved data of the game goes by. A stranger's game may have taken the `name` of another,
    /// so its place counts too.
    pub(crate) fn filed_under(&self, name: &str) -> String {
        let Some(path) = self.path.as_ref().filter(|_| !self.installed) else { return name.into() };
        let whole = path.canonicalize().unwrap_or_else(|_| path.clone());
        format!("{name} (place {})", Hash::of(whole.as_os_str().as_encoded_bytes()))
    }

    fn load_built_in(&self) -> Result<Version, Problem> {
        let files = self.built_in.iter().map(|&(path, bytes)| (path.to_owned(), bytes.to_vec()));
        Version::from_sources(files, (self.baker)().as_mut())
    }

    fn adjust(&self, version: Arc<Version>) -> Saved {
        match &self.scene {
            Some(scene) => version.with_scene(scene).map(Arc::new),
            None => Ok(version),
        }
    }
}

type ByHash = HashMap<Hash, File>;

fn by_hash(version: Option<&Version>) -> ByHash {
    let files = version.into_iter().flat_map(|version| version.files().values());
    files.map(|file| (file.hash, file.clone())).collect()
}

struct Shelves<F> {
    own: ByHash,
    built_in: LazyCell<ByHash, F>,
    downloads: Downloads,
    /// From then on what is missing is the host's edit, which must not wait for a bake.
    seated: Rc<Cell<bool>>,
}

impl<F: FnOnce() -> ByHash> Shelf for Shelves<F> {
    fn find(&mut self, hash: &Hash) -> Option<File> {
        let own = self.own.get(hash).cloned();
        let built_in = || if self.seated.get() { None } else { self.built_in.get(hash).cloned() };
        own.or_else(|| self.downloads.find(hash)).or_else(built_in)
    }

    fn keep(&mut self, file: &File) {
        self.downloads.keep(file);
    }
}

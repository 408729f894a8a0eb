//! A version's levels and bodies, each built when it is first needed.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use kumpu_level::{Level, MAX_WEIGHT, Node, NodeId};
use kumpu_pack::Version;
use rustc_hash::FxHashMap;

use crate::vm::contain;
use crate::{BodyOptions, Solid, Source, Traits};

/// Bodies that are remembered, so that equal spawns share one.
const MAX_SOLIDS: usize = 4_096;

pub(crate) struct Library {
    pub version: Arc<Version>,
    scenes: RefCell<FxHashMap<Arc<str>, Arc<Scene>>>,
    /// That of all `scenes`.
    weight: Cell<u64>,
    solids: RefCell<FxHashMap<Vec<u8>, Arc<Solid>>>,
}

pub(crate) struct Scene {
    pub path: Arc<str>,
    pub level: Level,
    solids: Vec<Option<Arc<Solid>>>,
    places: FxHashMap<NodeId, usize>,
}

impl Scene {
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.places.get(&id).map(|&at| &self.level.nodes[at])
    }

    pub fn root(&self) -> &Node {
        &self.level.nodes[0]
    }

    pub fn parent(&self, node: &Node) -> Option<&Node> {
        node.parent.map(|at| &self.level.nodes[at as usize])
    }
}

impl Library {
    pub fn new(version: &Arc<Version>) -> Self {
        Self {
            version: version.clone(),
            scenes: RefCell::default(),
            weight: Cell::default(),
            solids: RefCell::default(),
        }
    }

    pub fn scene(&self, path: &str) -> Result<Arc<Scene>, String> {
        if let Some(scene) = self.scenes.borrow().get(path) {
            return Ok(scene.clone());
        }
        let level = Level::from_bytes(&self.version.level(path)?.bytes)
            .map_err(|cause| format!("{path} cannot be used: {cause}"))?;
        let weight = self.weight.get() + level.weight();
        if weight > MAX_WEIGHT {
            let limit = MAX_WEIGHT >> 20;
            return Err(format!(
                "{path} cannot be used: with it, the levels of this match would be over the limit of {limit} MiB"
            ));
        }
        let solid = |node: &Node| {
            let solid = node.body.clone().map(|body| contain(|| Solid::new(body))?).transpose();
            solid
                .map(|solid| solid.map(Arc::new))
                .map_err(|e| format!("{path}: {}: {e}", node.name))
        };
        let solids = level.nodes.iter().map(solid).collect::<Result<_, _>>()?;
        let places = level.nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect();
        let scene = Arc::new(Scene { path: path.into(), level, solids, places });
        self.weight.set(weight);
        self.scenes.borrow_mut().insert(scene.path.clone(), scene.clone());
        Ok(scene)
    }

    pub fn solid(&self, traits: &Traits) -> Result<Option<Arc<Solid>>, String> {
        let options = &traits.body;
        match traits.source {
            Source::Nothing => Ok(None),
            _ if options.kind == Some(None) => Ok(None),
            Source::Shape { shape, size } => {
                self.shared(traits, || Ok(Solid::primitive(shape, size)?.with(options))).map(Some)
            }
            Source::Node { ref scene, node } => {
                let scene = self.scene(scene)?;
                match scene.places.get(&node).and_then(|&at| scene.solids[at].as_ref()) {
                    Some(own) if *options != BodyOptions::default() => {
                        self.shared(traits, || Ok(own.with(options))).map(Some)
                    }
                    own => Ok(own.cloned()),
                }
            }
        }
    }

    fn shared(
        &self,
        traits: &Traits,
        build: impl FnOnce() -> Result<Solid, String>,
    ) -> Result<Arc<Solid>, String> {
        let key = postcard::to_extend(&(&traits.source, &traits.body), Vec::with_capacity(96));
        let key = key.map_err(|error| error.to_string())?;
        let mut solids = self.solids.borrow_mut();
        if let Some(solid) = solids.get(&key) {
            return Ok(solid.clone());
        }
        traits.body.check()?;
        if solids.len() >= MAX_SOLIDS {
            solids.clear();
        }
        let solid = Arc::new(build()?);
        solids.insert(key, solid.clone());
        Ok(solid)
    }
}

//! A scene cut into small files. Fyrox takes the square of the time over one large one, and would
//! have to read all of it again after each save.

use super::Passed;
use crate::outline::Outline;
use crate::scene::any_within;

pub struct SceneFile<'a> {
    bytes: Vec<u8>,
    outline: &'a Outline,
    salt: blake3::Hash,
}

pub struct NodeFile<'a> {
    pub index: u32,
    pub generation: u32,
    /// Two nodes with the same fingerprint load alike, in whatever version of the game.
    pub fingerprint: blake3::Hash,
    /// Whether a resource is embedded in it, which later nodes may use.
    pub holds_resource: bool,
    region: &'a [u8],
    outline: &'a Outline,
}

impl<'a> SceneFile<'a> {
    pub(super) fn new((original, outline, resolved): Passed<'a>) -> Self {
        // A lightmap changes the meshes that it is put on.
        let lightmap = &original[outline.layout.lightmap.clone()];
        let salt = blake3::keyed_hash(resolved.uses.as_bytes(), lightmap);
        Self { bytes: outline.layout.mend(original, &salt, &resolved.fingerprint), outline, salt }
    }

    /// The root first. Read those that hold a resource before the others, and in this order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeFile<'_>> {
        let embedded = self.outline.layout.embedded_starts();
        self.outline.layout.nodes.iter().map(move |node| {
            let region = &self.bytes[node.span.clone()];
            NodeFile {
                index: node.index,
                generation: node.generation,
                fingerprint: blake3::keyed_hash(self.salt.as_bytes(), region),
                holds_resource: any_within(&embedded, &node.span),
                region,
                outline: self.outline,
            }
        })
    }

    /// Files that hold "PhysicsWorld", "Lightmap", "RenderingOptions" and "SkyBox", if it has them.
    pub fn settings(&self) -> [Vec<u8>; 4] {
        let layout = &self.outline.layout;
        [&layout.physics, &layout.lightmap, &layout.rendering, &layout.sky]
            .map(|span| layout.wrap(&self.bytes[span.clone()]))
    }

    /// The ids of the files that it uses. Some may be missing, or built into Fyrox.
    pub fn uses(&self) -> &[uuid::Uuid] {
        &self.outline.uses
    }
}

impl NodeFile<'_> {
    /// A file that holds the node as "Payload".
    pub fn bytes(&self) -> Vec<u8> {
        self.outline.layout.wrap(self.region)
    }
}

//! A scene cut into small files. Fyrox takes the square of the time over one large one, and would
//! have to read all of it again after each save.

use super::Passed;
use crate::outline::Outline;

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

    /// The root first. Read them in this order: one may use a resource that an earlier one holds.
    pub fn nodes(&self) -> impl Iterator<Item = NodeFile<'_>> {
        self.outline.layout.nodes.iter().map(|node| {
            let region = &self.bytes[node.span.clone()];
            NodeFile {
                index: node.index,
                generation: node.generation,
                fingerprint: blake3::keyed_hash(self.salt.as_bytes(), region),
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

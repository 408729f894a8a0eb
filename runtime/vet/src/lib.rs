//! Reads a game's scenes, models, pictures and sounds before Fyrox does, and passes on only what
//! cannot crash it or use up the memory.
//!
//! Fyrox trusts its files: it allocates what a length claims, recurses as deep as a file nests, and
//! copies arrays without checking their size. None of that can be caught afterwards.
//!
//! This crate knows Fyrox's formats and must not link Fyrox, so that it is quick to build and fuzz.

mod catalog;
mod gltf;
mod outline;
mod picture;
mod scene;
mod sound;
mod svg;

pub use catalog::{Catalog, NodeFile, SceneFile};
pub use outline::{has_extension, validate};
pub use sound::Sound;
pub use svg::check_svg;

pub mod limits {
    /// About the bytes that all of a game's scenes and models take once loaded, with what they use.
    pub const GAME_WEIGHT: u64 = 2 << 30;
    /// Nodes in one scene, with every instance of a prefab counted in full.
    pub const NODES: u64 = 200_000;
    /// Nodes within nodes, those of prefabs included.
    pub const DEPTH: usize = 200;
    /// Regions within regions in a file of Fyrox's, and parts within parts in an SVG.
    pub const NESTING: usize = 64;
    /// Regions and fields in a file of Fyrox's.
    pub const VALUES: u64 = 4_000_000;
    /// Textures, properties and the elements of their arrays, in one material.
    pub const MATERIAL_VALUES: u64 = 128;
    pub const MODEL_NODES: usize = 10_000;
    /// Objects and list items in a glTF model's JSON.
    pub const MODEL_VALUES: u64 = 1_000_000;
    /// Bytes in a name in a model.
    pub const MODEL_NAME: usize = 1024;
    /// Keys in one track of a model's animation. Fyrox may recurse once for each.
    pub const MODEL_KEYS: u64 = 8192;
    /// Pixels each way.
    pub const PICTURE_SIDE: u32 = 4096;
    /// Bytes in an SVG, with each part written out wherever it is named or inherited.
    pub const SVG_BYTES: u64 = 16 << 20;
    /// Of a sound that a scene plays.
    pub const SOUND_SECONDS: u32 = 300;
}

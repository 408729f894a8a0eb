//! Where things are in a file that has passed, and the changes that make it fit for Fyrox.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::LazyLock;

use uuid::Uuid;

use super::tree::{Fault, Region};
use super::{binary, text};

/// Goes into the id of each embedded resource, so that no file can name one that is another file's.
static SECRET: LazyLock<[u8; 8]> = LazyLock::new(|| RandomState::new().hash_one(0).to_le_bytes());

#[derive(Default)]
pub struct Layout {
    pub is_text: bool,
    /// The root first.
    pub nodes: Vec<NodeSpan>,
    /// All that a match needs of a scene beside its nodes. What is missing is empty.
    pub physics: Range<usize>,
    pub lightmap: Range<usize>,
    pub rendering: Range<usize>,
    pub sky: Range<usize>,
    /// The names of the regions that Fyrox must not find.
    hidden: Vec<usize>,
    /// The contents of each embedded resource, by the number that it has in this file.
    embedded: HashMap<u64, Range<usize>>,
    /// Where the id of one is written, its number, and whether it is written out there.
    mentions: Vec<(usize, u64, bool)>,
}

pub struct NodeSpan {
    pub index: u32,
    pub generation: u32,
    pub span: Range<usize>,
}

impl Layout {
    pub(super) fn hide(&mut self, region: &Region) {
        self.hidden.push(region.name_at);
    }

    /// Only the first mention of a resource holds it. The others are left with just its id, so that
    /// each node can be read by itself.
    pub(super) fn embed(&mut self, embedded: &Region, id_at: usize) -> Result<(), Fault> {
        let number = embedded.whole("Id").unwrap_or(0);
        let data = embedded.child("ArcData");
        self.mentions.push((id_at, number, data.is_some()));
        match data {
            None => self.hide(embedded),
            Some(data) if self.embedded.insert(number, data.span.clone()).is_none() => {}
            Some(_) => return Err(embedded.fault("a resource holds itself, or is there twice")),
        }
        Ok(())
    }

    /// Where the contents of each embedded resource start, in order.
    pub fn embedded_starts(&self) -> Vec<usize> {
        let mut starts: Vec<_> = self.embedded.values().map(|span| span.start).collect();
        starts.sort();
        starts
    }

    pub(super) fn find_settings(&mut self, file: &Region) {
        let span = |path: &[&str]| file.find(path).map_or(0..0, |region| region.span.clone());
        self.physics = span(&["Scene", "Graph", "PhysicsWorld"]);
        self.lightmap = span(&["Scene", "Graph", "Lightmap"]);
        self.rendering = span(&["Scene", "RenderingOptions"]);
        self.sky = span(&["Scene", "SkyBox"]);
    }

    /// The file as Fyrox may read it.
    ///
    /// Fyrox shares embedded resources by id across all that it has ever loaded, so an edited one
    /// would come back as it was. Here each is named by its contents and by `salt`, which stands for
    /// the files that it may use. One that mentions another is named by `whole`, the whole file.
    pub fn mend(&self, original: &[u8], salt: &blake3::Hash, whole: &blake3::Hash) -> Vec<u8> {
        let mut bytes = original.to_vec();
        self.hidden.iter().for_each(|&name_at| bytes[name_at] = b'#');
        let mut borrowed: Vec<_> =
            self.mentions.iter().filter(|(.., holds)| !holds).map(|(at, ..)| *at).collect();
        borrowed.sort();
        let id_of = |span: &Range<usize>| {
            let salt = if any_within(&borrowed, span) { whole } else { salt };
            let mut hasher = blake3::Hasher::new_keyed(salt.as_bytes());
            id_from(hasher.update(&*SECRET).update(&original[span.clone()]).finalize())
        };
        let ids: HashMap<_, _> = self.embedded.iter().map(|(n, span)| (n, id_of(span))).collect();
        for (at, number, _) in &self.mentions {
            let id = ids.get(number).copied().unwrap_or(Uuid::max());
            let buffer = &mut Uuid::encode_buffer();
            let written = match self.is_text {
                true => id.hyphenated().encode_lower(buffer).as_bytes(),
                false => id.as_bytes(),
            };
            bytes[*at..at + written.len()].copy_from_slice(written);
        }
        bytes
    }

    /// A file that holds one region of this one.
    pub fn wrap(&self, region: &[u8]) -> Vec<u8> {
        if self.is_text { text::wrap(region) } else { binary::wrap(region) }
    }
}

pub fn id_from(hash: blake3::Hash) -> Uuid {
    Uuid::from_bytes(*hash.as_bytes().first_chunk().expect("a hash is 32 bytes"))
}

pub fn any_within(sorted: &[usize], span: &Range<usize>) -> bool {
    sorted.get(sorted.partition_point(|&at| at < span.start)).is_some_and(|at| span.contains(at))
}

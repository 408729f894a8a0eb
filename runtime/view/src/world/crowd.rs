//! Shapes and rigid models. They have no nodes, which Fyrox would visit in every pass, and those
//! that are alike share draw calls.

mod herd;
mod node;

use std::rc::Rc;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::graph::Graph;
use fyrox::scene::mesh::RenderPath;
use fyrox::scene::mesh::surface::SurfaceResource;
use fyrox::scene::node::Node;
use glamx::{Affine3A, Vec3};
use kumpu_frame::{Color, Instance};
use rustc_hash::FxHashMap;

use super::cover::Cover;
use super::pieces::{Piece, Pieces};
use super::tint::{self, Tints};
use crate::cache::Cache;
use herd::Herd;
use node::{Batch, CrowdNode};

/// Fewer of a kind than this are drawn one by one, since a herd's call costs about as much.
const FEW: usize = 4;
/// Up to this many make do with a small herd.
const SMALL_HERD: usize = 32;
/// In vertices, or pairs of triangles.
const HERD_BUDGET: usize = 1 << 20;

pub struct Crowd {
    node: Handle<Node>,
    /// What this frame has so far, in the order in which it came.
    kinds: Vec<(Pieces, Option<Color>, Vec<Affine3A>)>,
    index: FxHashMap<(*const Piece, Option<Color>), usize>,
    /// The kind that was last added to.
    last: usize,
    /// The mesh is kept with its herd, because its address is the key.
    herds: Cache<(u64, usize), (SurfaceResource, Option<Herd>)>,
}

impl Crowd {
    pub fn new(graph: &mut Graph) -> Self {
        let node = graph.add_node(Node::new(CrowdNode::default()));
        Self {
            node,
            kinds: Vec::new(),
            index: FxHashMap::default(),
            last: 0,
            herds: Cache::new(HERD_BUDGET),
        }
    }

    #[inline]
    pub fn add(&mut self, pieces: &Pieces, at: &Instance, scale: Vec3) {
        let last = self.kinds.get(self.last);
        if !last.is_some_and(|last| Rc::ptr_eq(&last.0, pieces) && last.1 == at.color) {
            self.last =
                *self.index.entry((Rc::as_ptr(pieces).cast(), at.color)).or_insert_with(|| {
                    self.kinds.push((pieces.clone(), at.color, Vec::new()));
                    self.kinds.len() - 1
                });
        }
        let place = Affine3A::from_scale_rotation_translation(scale, at.rotation, at.position);
        self.kinds[self.last].2.push(place);
    }

    /// Shows what was added since the last call, and nothing else.
    pub fn finish(&mut self, graph: &mut Graph, tints: &mut Tints, cover: &mut Cover) {
        // Different models may have pieces in common, as the copies of a prefab in a level do.
        let (mut batches, mut index) = (Vec::new(), FxHashMap::default());
        for (pieces, color, places) in std::mem::take(&mut self.kinds) {
            for piece in pieces.iter() {
                let is_forward = piece.path == RenderPath::Forward;
                let looks = (
                    piece.mesh.key(),
                    piece.material.key(),
                    color,
                    is_forward,
                    piece.casts_shadows,
                );
                let at = *index.entry(looks).or_insert_with(|| {
                    let material = tints.apply(&piece.material, color);
                    let path = tint::path(piece.path, color);
                    batches.push(Batch::new(Piece { material, path, ..piece.clone() }));
                    batches.len() - 1
                });
                batches[at].add(piece.transform, &places, cover);
            }
        }
        batches.retain(|batch| batch.count() > 0);
        for batch in &mut batches {
            batch.herd = self.herd(&batch.piece, batch.count());
        }
        self.index.clear();
        self.herds.sweep();
        graph[self.node].cast_mut::<CrowdNode>().expect("it is the crowd's").batches = batches;
    }

    fn herd(&mut self, piece: &Piece, count: usize) -> Option<Herd> {
        if count < FEW || piece.path != RenderPath::Deferred || !Herd::can_wear(&piece.material) {
            return None;
        }
        let most = if count <= SMALL_HERD { SMALL_HERD } else { usize::MAX };
        let key = (piece.mesh.key(), most);
        match self.herds.get(&key) {
            Some((_, herd)) => herd,
            None if self.herds.is_full() => None,
            None => {
                let herd = Herd::new(&piece.mesh, most);
                let weight = herd.as_ref().map_or(1, |herd| herd.weight);
                self.herds.insert(key, (piece.mesh.clone(), herd), weight).1
            }
        }
    }
}

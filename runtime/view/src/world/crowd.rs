//! Shapes and rigid models. They have no nodes, which Fyrox would visit in every pass, and those
//! that are alike share draw calls.

mod batch;
mod herd;
mod node;
mod plain;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::material::MaterialResource;
use fyrox::scene::graph::Graph;
use fyrox::scene::mesh::RenderPath;
use fyrox::scene::mesh::surface::SurfaceResource;
use fyrox::scene::node::Node;
use glamx::{Affine3A, Mat4, Vec3};
use kumpu_frame::{Color, Instance};
use rustc_hash::FxHashMap;

use super::cover::Cover;
use super::pieces::Piece;
use super::tint::{self, Tints};
use crate::cache::Cache;
use batch::Batch;
use herd::Herd;
use node::CrowdNode;
use plain::Plains;
pub use plain::StandIns;

/// With Fyrox's shader, fewer than this are drawn one by one, since a herd's call costs as much.
const FEW: usize = 4;
/// Up to this many make do with a small herd.
const SMALL_HERD: usize = 32;
/// In vertices, or pairs of triangles.
const HERD_BUDGET: usize = 1 << 20;

/// What the things in a batch have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    mesh: u64,
    material: u64,
    tint: Option<Color>,
    is_forward: bool,
    casts_shadows: bool,
}

pub struct Crowd {
    node: Handle<Node>,
    /// Taken from the node while a frame fills them.
    batches: Vec<Batch>,
    index: FxHashMap<Key, usize>,
    /// Things of one kind tend to come in a row.
    last: Option<(Key, usize)>,
    plains: Plains,
    /// The mesh is kept with its herd, because its address is the key.
    herds: Cache<(u64, usize), (SurfaceResource, Option<Herd>)>,
}

impl Crowd {
    pub fn new(graph: &mut Graph) -> Self {
        Self {
            node: graph.add_node(Node::new(CrowdNode::default())),
            batches: Vec::new(),
            index: FxHashMap::default(),
            last: None,
            plains: Plains::default(),
            herds: Cache::new(HERD_BUDGET),
        }
    }

    /// Starts a frame with nothing in it.
    pub fn start(&mut self, graph: &mut Graph) {
        self.swap(graph);
        for batch in &mut self.batches {
            batch.poses.clear();
            batch.boxes.clear();
        }
    }

    /// Adds the pieces for as long as `cover` has room.
    #[inline]
    pub fn add(
        &mut self,
        pieces: &[Piece],
        at: &Instance,
        scale: Vec3,
        tints: &mut Tints,
        cover: &mut Cover,
    ) {
        let model = Affine3A::from_scale_rotation_translation(scale, at.rotation, at.position);
        for piece in pieces {
            let place = model * piece.transform;
            let center = place.transform_point3a(piece.center);
            let half = place.matrix3.abs() * piece.half_size;
            if !cover.admits(center, half.length_squared()) {
                return;
            }
            let path = tint::path(piece.path, at.color);
            let stand_ins = piece.stand_ins.get_or_init(|| self.plains.stand_ins(&piece.material));
            let plain = stand_ins.as_ref().and_then(|it| it.plain.as_ref());
            let plain = plain.filter(|_| path == RenderPath::Deferred);
            let key = Key {
                mesh: piece.mesh.key(),
                material: plain.map_or(&piece.material, |plain| &plain.0).key(),
                tint: at.color.filter(|_| plain.is_none()),
                is_forward: path == RenderPath::Forward,
                casts_shadows: piece.casts_shadows,
            };
            let number = match self.last {
                Some((last, number)) if last == key => number,
                _ => self.batch(key, piece, plain.map(|plain| &plain.0), tints),
            };
            let mut pose = Mat4::from(place);
            if let Some(&(_, own)) = plain {
                let color = at.color.map_or(own, |tint| tint::product(own, tint));
                [pose.x_axis.w, pose.y_axis.w, pose.z_axis.w, pose.w_axis.w] =
                    color.0.map(|part| f32::from(part) / 255.0);
            }
            self.batches[number].poses.push(pose);
            self.batches[number].boxes.push([center, half]);
        }
    }

    /// Shows what was added since the start.
    pub fn finish(&mut self, graph: &mut Graph) {
        let mut batches = std::mem::take(&mut self.batches);
        if batches.iter().any(|batch| batch.poses.is_empty()) {
            let mut all: Vec<_> = batches.drain(..).map(Some).collect();
            self.index.retain(|_, number| {
                let used = all[*number].take().filter(|batch| !batch.poses.is_empty());
                *number = batches.len();
                batches.extend(used);
                batches.len() > *number
            });
        }
        for batch in &mut batches {
            batch.herd = self.herd(batch);
        }
        (self.batches, self.last) = (batches, None);
        self.herds.sweep();
        self.plains.forget_unused();
        self.swap(graph);
    }

    fn swap(&mut self, graph: &mut Graph) {
        let node = graph[self.node].cast_mut::<CrowdNode>().expect("it is the crowd's");
        std::mem::swap(&mut node.batches, &mut self.batches);
    }

    fn batch(
        &mut self,
        key: Key,
        piece: &Piece,
        plain: Option<&MaterialResource>,
        tints: &mut Tints,
    ) -> usize {
        let number = *self.index.entry(key).or_insert_with(|| {
            let stand_ins = piece.stand_ins.get().and_then(Option::as_ref);
            let original = plain.unwrap_or(&piece.material);
            self.batches.push(Batch {
                mesh: piece.mesh.clone(),
                material: tints.apply(original, key.tint),
                is_plain: plain.is_some(),
                _original: original.clone(),
                path: tint::path(piece.path, key.tint),
                casts_shadows: piece.casts_shadows,
                shadow: stand_ins.map(|it| it.shadow.clone()),
                may_herd: !key.is_forward && stand_ins.is_some_and(|it| !it.has_light_map),
                herd: None,
                poses: Vec::new(),
                boxes: Vec::new(),
            });
            self.batches.len() - 1
        });
        self.last = Some((key, number));
        number
    }

    fn herd(&mut self, batch: &Batch) -> Option<Herd> {
        let count = batch.poses.len();
        if !batch.may_herd || count < if batch.is_plain { 2 } else { FEW } {
            return None;
        }
        let most = if count <= SMALL_HERD { SMALL_HERD } else { usize::MAX };
        let key = (batch.mesh.key(), most);
        match self.herds.get(&key) {
            Some((_, herd)) => herd,
            None if self.herds.is_full() => None,
            None => {
                let herd = Herd::new(&batch.mesh, most);
                let weight = herd.as_ref().map_or(1, |herd| herd.weight);
                self.herds.insert(key, (batch.mesh.clone(), herd), weight).1
            }
        }
    }
}

//! The entities of a match, in the order of their ids, with what is derived from them.

use std::cell::{Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glamx::{Pose3, Vec3};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::query::Index;
use crate::{BodyKind, Entity, EntityId, Motion, Traits};

#[derive(Default)]
pub struct Entities {
    list: Vec<Entity>,
    census: u64,
    /// How many have been spawned or destroyed.
    pub(super) turnover: u64,
    /// Entities that an event names, though they are gone or have not arrived yet.
    pub extras: Vec<Entity>,
    /// The pose of each child in the space of its parent, by parent and child.
    family: BTreeMap<(EntityId, EntityId), Pose3>,
    /// Those that scripts have changed since the physics world last heard.
    dirty: Vec<EntityId>,
    pub(super) index: RefCell<Index>,
    labels: RefCell<Option<Labels>>,
}

/// Ids by name and by tag.
type Labels = [FxHashMap<Arc<str>, BTreeSet<EntityId>>; 2];

impl Clone for Entities {
    fn clone(&self) -> Self {
        let (list, family, dirty) = (self.list.clone(), self.family.clone(), self.dirty.clone());
        Self { list, census: self.census, family, dirty, ..Self::default() }
    }
}

impl Entities {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Entity> {
        self.list.iter()
    }

    pub fn as_slice(&self) -> &[Entity] {
        &self.list
    }

    /// Changes when an entity comes or goes.
    pub(crate) fn census(&self) -> u64 {
        self.census
    }

    #[inline]
    pub fn position(&self, id: EntityId) -> Option<usize> {
        // Ids rise by at least one, so an entity is no further in than its id says.
        let first = self.list.first()?.id;
        let furthest = (id.0.checked_sub(first.0)? as usize).min(self.list.len() - 1);
        if self.list[furthest].id == id {
            return Some(furthest);
        }
        self.list[..furthest].binary_search_by_key(&id, |entity| entity.id).ok()
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.position(id).map(|at| &self.list[at])
    }

    /// As [`Entities::get`], and also finds those that only an event names.
    pub fn get_named(&self, id: EntityId) -> Option<&Entity> {
        self.get(id).or_else(|| self.extras.iter().find(|entity| entity.id == id))
    }

    /// Swaps all entities for `list`, which is in the order of ids.
    pub fn replace(&mut self, list: impl IntoIterator<Item = Entity>) {
        let before = std::mem::replace(&mut self.list, list.into_iter().collect());
        let same = |(a, b): (&Entity, &Entity)| a.id == b.id && Arc::ptr_eq(&a.traits, &b.traits);
        self.index.get_mut().compare(&before, &self.list);
        self.dirty.clear();
        if before.len() != self.list.len() || !before.iter().zip(&self.list).all(same) {
            self.census = self.list.iter().fold(0, |sum, entity| sum ^ mark(entity));
            *self.labels.get_mut() = None;
            self.link_all();
        }
    }

    pub(crate) fn link_all(&mut self) {
        self.family.clear();
        (0..self.list.len()).for_each(|at| self.link(at));
    }

    /// Notes where an entity now stands in the space of its parent.
    pub(crate) fn link(&mut self, at: usize) {
        let child = &self.list[at];
        if let Some(parent) = child.traits.parent.and_then(|id| self.get(id)) {
            let offset = parent.motion.pose().inv_mul(&child.motion.pose());
            self.family.insert((parent.id, child.id), offset);
        }
    }

    pub(crate) fn push(&mut self, entity: Entity) {
        if let Some(labels) = self.labels.get_mut() {
            label(labels, &entity);
        }
        self.census ^= mark(&entity);
        self.turnover += 1;
        self.list.push(entity);
        self.link(self.list.len() - 1);
        self.edit(self.list.len() - 1);
    }

    /// Marks an entity as destroyed, and says whether it was alive.
    pub(crate) fn condemn(&mut self, at: usize) -> bool {
        self.turnover += 1;
        std::mem::take(&mut self.edit(at).alive)
    }

    /// Takes out the entities that were destroyed.
    pub(crate) fn sweep(&mut self) -> Vec<Entity> {
        let gone: Vec<_> = self.list.extract_if(.., |entity| !entity.alive).collect();
        for entity in &gone {
            self.census ^= mark(entity);
            if let Some(parent) = entity.traits.parent {
                self.family.remove(&(parent, entity.id));
            }
            self.labels.get_mut().iter_mut().for_each(|it| unlabel(it, entity.id, &entity.traits));
        }
        self.index.get_mut().forget(gone.iter().any(Entity::is_static));
        gone
    }

    /// For a change that the physics world must hear of.
    #[inline(always)]
    pub(crate) fn edit(&mut self, at: usize) -> &mut Entity {
        let entity = &mut self.list[at];
        if !entity.dirty && entity.solid.is_some() {
            entity.dirty = true;
            self.dirty.push(entity.id);
        }
        self.index.get_mut().moved(at, entity);
        entity
    }

    /// The physics world hears of it whether it gains a body or loses one.
    pub(crate) fn set_solid(&mut self, at: usize, solid: Option<Arc<crate::Solid>>) {
        self.edit(at).solid = solid;
        self.edit(at);
    }

    /// For a change that neither the physics world nor queries depend on.
    #[inline]
    pub(crate) fn slot(&mut self, at: usize) -> &mut Entity {
        &mut self.list[at]
    }

    /// For a change that comes from the physics world.
    #[inline]
    pub(crate) fn moved(&mut self, at: usize, motion: Motion) {
        let entity = &mut self.list[at];
        entity.motion = motion;
        self.index.get_mut().moved(at, entity);
    }

    pub(crate) fn set_traits(&mut self, at: usize, traits: Traits) {
        let entity = &mut self.list[at];
        let before = std::mem::replace(&mut entity.traits, Arc::new(traits));
        if let Some(labels) = self.labels.get_mut()
            && (before.name != entity.traits.name || before.tag != entity.traits.tag)
        {
            unlabel(labels, entity.id, &before);
            label(labels, entity);
        }
        if before.parent != entity.traits.parent {
            self.family.remove(&(before.parent.unwrap_or_default(), entity.id));
            self.link(at);
            self.edit(at);
        }
    }

    pub(crate) fn take_dirty(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.dirty)
    }

    pub fn children(&self, parent: EntityId) -> impl Iterator<Item = EntityId> {
        self.family
            .range((parent, EntityId(0))..=(parent, EntityId(u32::MAX)))
            .map(|(ids, _)| ids.1)
    }

    /// An entity, its parent, and so on up. It ends even if a faulty host has sent a ring.
    pub(crate) fn lineage<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = &'a Entity> {
        std::iter::successors(Some(entity), |below| self.get(below.traits.parent?)).take(self.len())
    }

    /// Whether a child moves with its parent. A faulty host may send a ring of parents, which
    /// leads back to the entity at the `top`.
    fn follows(&self, child: usize, top: usize) -> bool {
        child != top && !self.list[child].is_free()
    }

    /// Brings along the children of an entity that has moved, and theirs.
    #[inline]
    pub(crate) fn lead(&mut self, at: usize) {
        if self.family.is_empty() {
            return;
        }
        let (top, mut next, mut waiting) = (at, Some(at), Vec::new());
        while let Some(at) = next {
            let (parent, pose) = (self.list[at].id, self.list[at].motion.pose());
            for child in self.children(parent).collect::<Vec<_>>() {
                if let Some(at) = self.position(child).filter(|&at| self.follows(at, top)) {
                    let offset = self.family[&(parent, child)];
                    self.edit(at).motion.set_pose(pose * offset);
                    waiting.push(at);
                }
            }
            next = waiting.pop();
        }
    }

    /// Gives a dynamic body an impulse at a point, and a turning impulse.
    #[inline]
    pub(crate) fn shove(&mut self, at: usize, impulse: Vec3, point: Option<Vec3>, turn: Vec3) {
        // An idle player pushes by zero every tick, and must not keep their body awake.
        if self.list[at].kind() == Some(BodyKind::Dynamic)
            && (impulse, turn) != (Vec3::ZERO, Vec3::ZERO)
        {
            let Entity { solid, motion, .. } = self.edit(at);
            solid.iter().for_each(|solid| solid.push(motion, impulse, point, turn));
        }
    }

    /// Puts an entity where a script says, with its children.
    #[inline]
    pub(crate) fn place(&mut self, at: usize, pose: Pose3) {
        let motion = &mut self.edit(at).motion;
        (motion.position, motion.rotation) = (pose.translation, pose.rotation);
        if !self.family.is_empty() {
            self.link(at);
            self.lead(at);
        }
    }

    /// As [`Entities::place`], and no screen shows it or its children on the way there.
    pub(crate) fn teleport(&mut self, at: usize, pose: Pose3) {
        self.place(at, pose);
        let (top, mut waiting) = (at, vec![at]);
        while let Some(at) = waiting.pop() {
            self.list[at].jumps = self.list[at].jumps.wrapping_add(1);
            let children = self.children(self.list[at].id).filter_map(|id| self.position(id));
            waiting.extend(children.filter(|&at| self.follows(at, top)));
        }
    }

    pub(crate) fn named(&self, name: &str) -> Ref<'_, BTreeSet<EntityId>> {
        self.labelled(0, name)
    }

    pub(crate) fn tagged(&self, tag: &str) -> Ref<'_, BTreeSet<EntityId>> {
        self.labelled(1, tag)
    }

    fn labelled(&self, kind: usize, text: &str) -> Ref<'_, BTreeSet<EntityId>> {
        self.labels.borrow_mut().get_or_insert_with(|| {
            let mut labels = Labels::default();
            self.list.iter().for_each(|entity| label(&mut labels, entity));
            labels
        });
        static NONE: BTreeSet<EntityId> = BTreeSet::new();
        Ref::map(self.labels.borrow(), |labels| {
            labels.as_ref().and_then(|labels| labels[kind].get(text)).unwrap_or(&NONE)
        })
    }
}

/// 64 bits that look random, so that no two sets of entities have the same census.
fn mark(entity: &Entity) -> u64 {
    Pcg64Mcg::seed_from_u64(entity.id.0.into()).next_u64()
}

fn label(labels: &mut Labels, entity: &Entity) {
    for (map, text) in labels.iter_mut().zip([&entity.traits.name, &entity.traits.tag]) {
        if !text.is_empty() {
            map.entry(text.clone()).or_default().insert(entity.id);
        }
    }
}

fn unlabel(labels: &mut Labels, id: EntityId, traits: &Traits) {
    for (map, text) in labels.iter_mut().zip([&traits.name, &traits.tag]) {
        let Some(ids) = map.get_mut(text) else { continue };
        ids.remove(&id);
        if ids.is_empty() {
            map.remove(text);
        }
    }
}

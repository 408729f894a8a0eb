//! Carries what is touching from one host's world to the next, which starts with no contacts. A
//! player who stands in a sensor must not enter it a second time.

use std::collections::BTreeSet;

use super::build::entity_of;
use super::{Physics, Touch, TouchKind};
use crate::{Entities, EntityId};

impl Physics {
    /// The pairs whose touch a behaviour has heard of, in order.
    pub fn touching(&self) -> Vec<[EntityId; 2]> {
        let (narrow, colliders) = (&self.world.narrow_phase, &self.world.colliders);
        let solid = narrow.contact_pairs().filter(|pair| pair.has_any_active_contact());
        let sensed = narrow.intersection_pairs().filter(|(.., is_inside)| *is_inside);
        let pairs = solid
            .map(|pair| (pair.collider1, pair.collider2))
            .chain(sensed.map(|(first, second, _)| (first, second)))
            .filter_map(|(first, second)| Some([colliders.get(first)?, colliders.get(second)?]))
            .filter(|pair| pair.iter().any(|collider| !collider.active_events().is_empty()))
            .map(|pair| sorted(pair.map(entity_of)));
        let all: BTreeSet<_> = pairs.chain(self.books.inherited.iter().copied()).collect();
        all.into_iter().collect()
    }

    pub fn take_over(
        &mut self,
        entities: &Entities,
        touching: impl Iterator<Item = [EntityId; 2]>,
    ) {
        self.fit_all(entities, |_| true, true);
        self.books.inherited = touching.collect();
    }

    /// After the first step: drops the touches that only go on, and ends those that do not.
    pub(super) fn settle_inherited(&mut self, entities: &Entities, touches: &mut Vec<Touch>) {
        let mut ended = std::mem::take(&mut self.books.inherited);
        if ended.is_empty() {
            return;
        }
        touches.retain(|touch| !ended.remove(&sorted(touch.pair)));
        let is_sensor = |id: &EntityId| {
            let solid = entities.get(*id).and_then(|entity| entity.solid.as_ref());
            solid.is_some_and(|solid| solid.body.colliders.iter().any(|collider| collider.sensor))
        };
        let left = ended.into_iter().filter(|pair| pair.iter().any(is_sensor));
        touches.extend(left.map(|pair| Touch { pair, kind: TouchKind::Exit }));
    }
}

fn sorted([a, b]: [EntityId; 2]) -> [EntityId; 2] {
    [a.min(b), a.max(b)]
}

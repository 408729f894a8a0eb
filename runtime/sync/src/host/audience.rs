//! What one guest may see, and what it should predict.

use kumpu_pack::Manifest;
use kumpu_sim::{Event, PlayerId, State, Vec3, Viewer};

use super::share::{Item, Role, Share};
use crate::wire::{Key, Objects, Writer};

/// The guest's own bodies that distances are measured from, oldest first.
const MAX_FOCI: usize = 8;
/// Metres between two bodies at which one may be about to touch the other.
const NEAR: f32 = 1.0;
/// An entity that is in view or predicted stays so until it is this many times as far.
const SLACK: f32 = 1.2;

pub struct Audience<'a> {
    pub state: &'a State,
    players: &'a [Option<PlayerId>],
    /// The position, velocity and radius of each.
    foci: Vec<(Vec3, Vec3, f32)>,
    view_distance: Option<f32>,
}

impl<'a> Audience<'a> {
    pub fn new(
        state: &'a State,
        share: &Share,
        players: &'a [Option<PlayerId>],
        manifest: &Manifest,
    ) -> Self {
        let owned = players.iter().flatten().filter_map(|player| share.owned.get(player));
        let foci = owned
            .flat_map(|ids| ids.iter().filter_map(|&id| state.entities.get(id)).take(MAX_FOCI));
        let foci = foci.map(|e| {
            (
                e.motion.position,
                e.motion.velocity,
                e.solid.as_ref().map_or(0.0, |solid| solid.radius()),
            )
        });
        Self { state, players, foci: foci.collect(), view_distance: manifest.view_distance }
    }

    #[inline]
    pub fn owns(&self, item: &Item) -> bool {
        item.owner.is_some() && self.players.contains(&item.owner)
    }

    /// The closest that any of the guest's seats stands to the item's owner.
    #[inline]
    pub fn viewer(&self, item: &Item) -> Viewer {
        if item.is_public() {
            return Viewer::Other;
        }
        let viewers = self.players.iter().map(|&me| self.state.viewer(me, item.owner));
        viewers.min_by_key(|&viewer| viewer as u8).unwrap_or(Viewer::Other)
    }

    /// From the nearest of the guest's own bodies. One that has none is near to everything.
    pub fn distance(&self, item: &Item) -> f32 {
        let distances = self
            .foci
            .iter()
            .map(|(position, ..)| position.distance(item.motion.position) - item.radius);
        distances.reduce(f32::min).unwrap_or(0.0).max(0.0)
    }

    #[inline]
    pub fn sees(&self, item: &Item, did: bool) -> bool {
        let Some(limit) = self.view_distance else { return true };
        let always = matches!(item.role, Role::Fields | Role::Fixed) || self.owns(item);
        always || self.distance(item) <= limit * if did { SLACK } else { 1.0 }
    }

    /// Whether one of the guest's bodies may touch it within `seconds`.
    #[inline]
    pub fn may_touch(&self, item: &Item, seconds: f32, did: bool) -> bool {
        self.foci.iter().any(|&(position, velocity, radius)| {
            let (apart, closing) =
                (item.motion.position - position, velocity - item.motion.velocity);
            let nearest_at =
                (apart.dot(closing) / closing.length_squared().max(1e-6)).clamp(0.0, seconds);
            let reach = (radius + item.radius + NEAR) * if did { SLACK } else { 1.0 };
            (apart - closing * nearest_at).length_squared() < reach * reach
        })
    }

    /// The entities that an event names, so that the guest has them whatever snapshots it lost.
    pub fn describe(&self, event: &Event) -> Vec<u8> {
        let (mut out, mut objects) = (Writer::default(), Objects::new(event.tick));
        for entity in &event.named {
            let item = Item::new(Key::Entity(entity.id)).of_entity(entity);
            if self.sees(&item, false) {
                objects.write(
                    &mut out,
                    usize::MAX,
                    item.key,
                    Some(&mut item.sample(self.viewer(&item), false)),
                    None,
                );
            }
        }
        Objects::end(&mut out);
        out.finish()
    }
}

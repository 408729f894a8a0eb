//! Between two ticks: a screen seldom draws at just the moment that one ends.

use kumpu_sim::{Entity, Motion};

/// How far in metres a body may move in one step and still be drawn on its way there.
const MAX_SLIDE: f32 = 50.0;

/// `share` is 0 at `from` and 1 at `to`, and may go a little past that.
pub(crate) fn blend(from: &Motion, to: &Motion, share: f32) -> Motion {
    if from.position.distance_squared(to.position) > MAX_SLIDE * MAX_SLIDE {
        return *to;
    }
    let rotation = if from.rotation == to.rotation {
        to.rotation
    } else {
        from.rotation.lerp(to.rotation, share)
    };
    Motion { position: from.position + (to.position - from.position) * share, rotation, ..*to }
}

/// Where entities were a tick ago.
#[derive(Default)]
pub(crate) struct Before(rustc_hash::FxHashMap<u64, (Motion, u8)>);

impl Before {
    pub fn note<'a>(&mut self, entities: impl Iterator<Item = &'a Entity>) {
        self.0.clear();
        self.0.extend(entities.map(|entity| (entity.key(), (entity.motion, entity.jumps))));
    }

    /// Where `entity` is at this `share` of its last tick.
    pub fn motion(&self, entity: &Entity, share: f32) -> Motion {
        match self.0.get(&entity.key()) {
            Some((before, jumps)) if *jumps == entity.jumps => blend(before, &entity.motion, share),
            _ => entity.motion,
        }
    }
}

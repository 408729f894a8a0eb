//! What a guest shows: its own things as predicted, the rest between snapshots, and no jump when a
//! snapshot proves the prediction wrong.

use std::time::Duration;

use kumpu_sim::{Entity, Motion, PREDICTED_IDS, PlayerId, Quat, State, Vec3};
use rustc_hash::FxHashMap;

use super::prediction::Prediction;
use super::replica::{Replica, placed};
use super::track::Moment;

/// Seconds in which a correction shrinks to a third.
const EASE: f32 = 0.08;
/// Corrections that are kept for [`Quality`], in case nobody asks.
const MAX_CORRECTIONS: usize = 4_096;
/// Metres past which a correction is a jump.
const MAX_EASED: f32 = 4.0;

/// The two times that one picture is made of.
#[derive(Clone, Copy)]
pub struct Times {
    /// How far into the last predicted tick.
    pub share: f32,
    pub behind: Moment,
}

/// Where each predicted entity is to be drawn, by key.
pub type Poses = FxHashMap<u64, (Entity, Motion)>;

/// How smooth a guest's screen has been.
#[derive(Clone, Debug, Default)]
pub struct Quality {
    /// For each snapshot, the furthest in metres that it moved one of the guest's own bodies.
    pub corrections: Vec<f32>,
    pub frames: u64,
    /// Frames that lay past the newest snapshot, with nothing to interpolate.
    pub starved: u64,
}

#[derive(Default)]
pub struct Screen {
    pub quality: Quality,
    /// By key: what is added to where an entity really is.
    errors: FxHashMap<u64, (Vec3, Quat)>,
    faded_at: Duration,
}

pub fn predicted_poses(prediction: &Prediction, predicted: &State, times: Times) -> Poses {
    let entities = predicted.entities.iter().filter(|entity| prediction.includes(entity));
    entities
        .map(|entity| {
            (entity.key(), (entity.clone(), prediction.before.motion(entity, times.share)))
        })
        .collect()
}

impl Screen {
    /// Hides the step from the poses `before` a replay to those `after`. That includes the step
    /// between the two times, for an entity that starts or stops being predicted.
    pub fn ease(
        &mut self,
        now: Duration,
        before: &Poses,
        after: &Poses,
        replica: &Replica,
        times: Times,
    ) {
        self.fade(now);
        let interpolated = |entity: &Entity| {
            replica
                .track(entity.id)
                .map(|track| track.at(times.behind, |_, _| None))
                .map(|(motion, flags)| (motion, flags.jumps()))
        };
        let predicted = |(entity, motion): &(Entity, Motion)| {
            (*motion, entity.jumps & crate::wire::Flags::JUMPS)
        };
        let ended = before.iter().filter(|(key, _)| !after.contains_key(key));
        for (&key, (entity, _)) in after.iter().chain(ended) {
            let pose =
                |poses: &Poses| poses.get(&key).map(predicted).or_else(|| interpolated(entity));
            let Some(((was, jumps_were), (is, jumps_are))) = pose(before).zip(pose(after)) else {
                continue;
            };
            let (offset, turn) = self.errors.remove(&key).unwrap_or_default();
            let offset = offset + was.position - is.position;
            if jumps_were == jumps_are && offset.length() < MAX_EASED {
                self.errors.insert(
                    key,
                    (offset, (turn * was.rotation * is.rotation.inverse()).normalize()),
                );
            }
        }
    }

    /// Notes how wrong the prediction of what `me` owns has just proved to be. A teleport is the
    /// game's own doing.
    pub fn measure(&mut self, before: &Poses, after: &Poses, me: Option<PlayerId>) {
        let moved = after.iter().filter(|(_, (entity, _))| entity.traits.owner == me).filter_map(
            |(key, (is, _))| {
                let (was, _) = before.get(key).filter(|(was, _)| was.jumps == is.jumps)?;
                Some(was.motion.position.distance(is.motion.position))
            },
        );
        if self.quality.corrections.len() < MAX_CORRECTIONS {
            self.quality.corrections.extend(moved.reduce(f32::max));
        }
    }

    fn fade(&mut self, now: Duration) {
        let left = (-now.saturating_sub(self.faded_at).as_secs_f32() / EASE).exp();
        self.faded_at = self.faded_at.max(now);
        self.errors.retain(|_, (offset, turn)| {
            (*offset, *turn) = (*offset * left, Quat::IDENTITY.lerp(*turn, left));
            offset.length() > 1e-4 || turn.xyz().length() > 1e-4
        });
    }

    /// The entities to show, by id. Only what `mine` own has more than its motion predicted.
    pub fn entities(
        &mut self,
        now: Duration,
        replica: &Replica,
        prediction: &Prediction,
        predicted: &State,
        mine: &[PlayerId],
        times: Times,
    ) -> Vec<Entity> {
        self.fade(now);
        let drawn = |entity: &Entity| prediction.before.motion(entity, times.share);
        let mut entities = Vec::with_capacity(predicted.entities.len());
        let mut born = rustc_hash::FxHashSet::default();
        for (entity, track) in replica.entities() {
            let is_mine = entity.traits.owner.is_some_and(|owner| mine.contains(&owner));
            let ahead = prediction.includes(entity).then(|| predicted.entities.get(entity.id));
            match ahead {
                Some(Some(ahead)) if is_mine || ahead.is_predicted() => {
                    entities.push(ahead.at(drawn(ahead)))
                }
                Some(Some(ahead)) => entities.push(entity.at(drawn(ahead))),
                Some(None) if is_mine => {}
                _ => entities.push(placed(
                    entity,
                    track.at(times.behind, |from, delta| {
                        predicted.obstacle(entity, from.pose(), delta)
                    }),
                )),
            }
            born.extend(entity.traits.birth.filter(|(by, _)| mine.contains(by)));
        }
        let spawned =
            predicted.entities.as_slice().partition_point(|entity| entity.id.0 <= PREDICTED_IDS);
        let is_news =
            |entity: &&Entity| entity.traits.birth.is_some_and(|birth| !born.contains(&birth));
        entities.extend(
            predicted.entities.as_slice()[spawned..]
                .iter()
                .filter(is_news)
                .map(|entity| entity.at(drawn(entity))),
        );
        for entity in entities.iter_mut().filter(|_| !self.errors.is_empty()) {
            if let Some((offset, turn)) = self.errors.get(&entity.key()) {
                entity.motion.position += offset;
                entity.motion.rotation = *turn * entity.motion.rotation;
            }
        }
        entities
    }
}

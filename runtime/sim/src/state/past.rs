//! Where bodies were in the last half second, so that a query can see the world as a player did.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use glamx::Pose3;
use rustc_hash::FxHashMap;

use crate::{Entity, EntityId, Motion, PlayerId, State, Tick};

/// Seconds that a query may look back. A player on a slower link has to aim ahead.
const WINDOW: f32 = 0.5;

/// The pose and the count of teleports of each body that moves, by id.
type Poses = Arc<[(EntityId, Pose3, u8)]>;

/// The beat that a world was made in, and the turnover of entities by then.
type Made = (Tick, u64);

#[derive(Default)]
pub(crate) struct Past {
    /// The newest first: the end of the last tick, and of those before.
    ticks: VecDeque<Poses>,
    /// The world of each player who has been asked about.
    worlds: RefCell<FxHashMap<PlayerId, (Made, State)>>,
}

impl Clone for Past {
    fn clone(&self) -> Self {
        Self { ticks: self.ticks.clone(), worlds: RefCell::default() }
    }
}

/// What a player sees ahead of the host, or standing still, needs no looking back.
fn lags(entity: &Entity) -> bool {
    entity.solid.is_some() && !entity.is_static() && !entity.is_predicted()
}

impl State {
    /// Notes where bodies are at the end of a tick.
    pub(crate) fn remember(&mut self, tick_rate: u32) {
        let moving = self.entities.iter().filter(|entity| lags(entity));
        self.past.ticks.truncate((WINDOW * tick_rate as f32) as usize);
        self.past.ticks.push_front(moving.map(|e| (e.id, e.motion.pose(), e.jumps)).collect());
        let players = &self.players;
        self.past
            .worlds
            .get_mut()
            .retain(|id, _| players.iter().any(|player| player.who.id == *id));
    }

    /// Asks `query` of the world as it was on this player's screen when they gave the input of
    /// this tick. What they own stands where it stood when the tick first asked, or
    /// first asked after something was spawned or destroyed.
    pub(crate) fn as_seen_by<R>(
        &self,
        player: Option<PlayerId>,
        query: impl FnOnce(&State) -> R,
    ) -> R {
        let player = player.and_then(|id| self.player(id));
        let Some(player) =
            player.filter(|player| player.delay > 1.0 && !self.past.ticks.is_empty())
        else {
            return query(self);
        };
        let mut worlds = self.past.worlds.borrow_mut();
        let (made_in, world) = worlds
            .entry(player.who.id)
            .or_insert_with(|| (Made::default(), State::new(&self.schema)));
        let now = (self.beat(), self.entities.turnover);
        if std::mem::replace(made_in, now) != now {
            let last = self.past.ticks.len() - 1;
            let back = (player.delay - 1.0).min(last as f32);
            let (newer, older) =
                (&self.past.ticks[back as usize], &self.past.ticks[last.min(back as usize + 1)]);
            let seen = |entity: &Entity| {
                // One that has teleported since, as at a respawn, is not hit where it was.
                let then = |poses: &Poses| {
                    let at = poses.binary_search_by_key(&entity.id, |(id, ..)| *id).ok()?;
                    Some(poses[at].1).filter(|_| poses[at].2 == entity.jumps)
                };
                match then(newer)
                    .filter(|_| lags(entity) && entity.traits.owner != Some(player.who.id))
                {
                    Some(pose) => {
                        entity.at(Motion::at(pose.lerp(&then(older).unwrap_or(pose), back.fract())))
                    }
                    None => entity.clone(),
                }
            };
            world.entities.replace(self.entities.iter().map(seen));
        }
        query(world)
    }
}

//! Carries the rules' asks to a store and its replies back. The rules know a player by an id, and
//! the store by the key of their device.

use kumpu_sim::PlayerId;
use kumpu_sim::saved::{Ask, Owner, Reply};
use rustc_hash::FxHashMap;

use super::Host;
use super::rewind::History;
use crate::wire::Holder;

#[derive(Default)]
pub struct Traffic {
    asks: Vec<Ask<Owner>>,
    /// For the next tick.
    pub replies: Vec<Reply>,
    unanswered: usize,
    /// Those who have left and at what `game.time`, for as long as the rules may still ask for them.
    pub departed: FxHashMap<PlayerId, (Owner, f64)>,
}

impl Traffic {
    pub fn is_settled(&self) -> bool {
        self.unanswered == 0 && self.replies.is_empty()
    }
}

impl Host {
    /// What the rules have asked of the store, in order. Each needs a [`Host::reply`].
    pub fn take_asks(&mut self) -> Vec<Ask<Owner>> {
        std::mem::take(&mut self.saved.asks)
    }

    pub fn reply(&mut self, reply: Reply) {
        self.saved.unanswered = self.saved.unanswered.saturating_sub(1);
        self.saved.replies.push(reply);
    }

    fn owner(&mut self, player: PlayerId) -> Option<Owner> {
        let Some(chair) = self.seats.get(player) else {
            return self.saved.departed.get(&player).map(|(owner, _)| owner.clone());
        };
        let (key, at) = match chair.holder {
            Holder::Host => (self.device.key(), 0),
            Holder::Guest(key, at) => (key, at),
        };
        // Several people may sit at one device.
        let key = if at == 0 { key.to_string() } else { format!("{key}-{at}") };
        Some(Owner { key, name: chair.seat.name.clone() })
    }

    /// Before a seat is given up, since `rules.leave` is where many games save.
    pub(super) fn remember_owner(&mut self, player: PlayerId) {
        if self.seats.get(player).is_some_and(|chair| chair.has_played)
            && let Some(owner) = self.owner(player)
        {
            self.saved.departed.insert(player, (owner, self.sim.state().borrow().time));
        }
    }

    /// After each tick.
    pub(super) fn collect_asks(&mut self) {
        for ask in self.sim.take_asks() {
            match ask.rename(|player| self.owner(player).ok_or("that player has left".into())) {
                Ok(ask) => {
                    self.saved.unanswered += 1;
                    self.saved.asks.push(ask);
                }
                Err(refusal) => self.saved.replies.push(refusal),
            }
        }
        let (sim, state) = (&self.sim, self.sim.state().borrow());
        let may_ask = |player| sim.awaits_saved(player) || state.player(player).is_some();
        // A rewind brings a player back, who then leaves again.
        let reach = self.history.as_ref().and_then(History::oldest).unwrap_or(f64::INFINITY);
        self.saved
            .departed
            .retain(|&player, (_, left_at)| *left_at + 1.0 >= reach || may_ask(player));
    }
}

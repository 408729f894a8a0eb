//! Who sits where. Seats outlive connections, and nothing here looks through them but a tick.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use kumpu_pack::Manifest;
use kumpu_sim::{PlayerId, Schema, Tick, TickInput};
use rustc_hash::FxHashMap;

use super::chair::Chair;
use crate::Seat;
use crate::lobby::{LAST_SEAT, LobbyChange};
use crate::name::unique_name;
use crate::wire::Holder;

#[derive(Default)]
pub struct Seats {
    /// By seat, less one.
    chairs: Vec<Option<Chair>>,
    /// The places in `chairs` that are empty.
    vacant: BTreeSet<usize>,
    places: FxHashMap<PlayerId, usize>,
    /// Guests choose these keys, so the hash is the standard, keyed one.
    guests: HashMap<Holder, PlayerId>,
    names: HashSet<String>,
    spectators: usize,
    /// Those whose link is down, and since when.
    gone: BTreeSet<(Duration, PlayerId)>,
    /// The last player id.
    pub issued: u32,
    /// Those who have left, with the calls that they made first.
    leaving: Vec<Chair>,
    /// Those who are in a match that was loaded, though they have left.
    ghosts: Vec<PlayerId>,
    /// What the lobby has yet to hear.
    pub changes: Vec<LobbyChange>,
}

impl Seats {
    pub fn players(&self) -> usize {
        self.places.len() - self.spectators
    }

    /// By seat.
    pub fn iter(&self) -> impl Iterator<Item = &Chair> {
        self.chairs.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Chair> {
        self.chairs.iter_mut().flatten()
    }

    pub fn get(&mut self, player: PlayerId) -> Option<&mut Chair> {
        self.chairs[*self.places.get(&player)?].as_mut()
    }

    pub fn held_by(&self, guest: Holder) -> Option<PlayerId> {
        self.guests.get(&guest).copied()
    }

    /// Whether a newcomer would be a spectator, or nothing if there is no room at all.
    pub fn room(&self, manifest: &Manifest, is_bot: bool) -> Option<bool> {
        if self.players() < manifest.max_players as usize {
            return Some(false);
        }
        (!is_bot && self.spectators < manifest.max_spectators as usize).then_some(true)
    }

    pub fn add(
        &mut self,
        manifest: &Manifest,
        (name, is_bot): (&str, bool),
        holder: Holder,
    ) -> Option<PlayerId> {
        let spectator = self.room(manifest, is_bot)?;
        // Spectators sit after all players, so that players' seats stay within `max_players`.
        let first = if spectator { manifest.max_players as usize } else { 0 };
        let at = self.vacant.range(first..).next().map_or(self.chairs.len().max(first), |&at| at);
        self.issued = self.issued.checked_add(1).filter(|_| at < LAST_SEAT)?;
        let seat = Seat {
            player: PlayerId(self.issued),
            seat: at as u32 + 1,
            name: unique_name(name, is_bot, |name| self.names.contains(name)),
            is_host: holder == Holder::Host && !is_bot,
            is_bot,
            connected: true,
            spectator,
            muted: false,
        };
        self.place(seat, holder).then_some(PlayerId(self.issued))
    }

    /// False if the seat, its player or its holder is here already.
    pub fn place(&mut self, seat: Seat, holder: Holder) -> bool {
        let (at, player) = (seat.seat as usize - 1, seat.player);
        let is_taken = self.chairs.get(at).is_some_and(Option::is_some);
        if is_taken || self.places.contains_key(&player) || self.guests.contains_key(&holder) {
            return false;
        }
        self.vacant.extend(self.chairs.len()..at);
        self.vacant.remove(&at);
        self.chairs.resize_with(self.chairs.len().max(at + 1), || None);
        self.places.insert(player, at);
        self.guests.extend((holder != Holder::Host).then_some((holder, player)));
        self.names.insert(seat.name.clone());
        self.spectators += usize::from(seat.spectator);
        self.issued = self.issued.max(player.0);
        self.changes.push(LobbyChange::Seat(seat.clone()));
        self.chairs[at] = Some(Chair::new(seat, holder));
        true
    }

    pub fn remove(&mut self, player: PlayerId) {
        let Some(at) = self.places.remove(&player) else { return };
        let Some(chair) = self.chairs[at].take() else { return };
        self.vacant.insert(at);
        self.guests.remove(&chair.holder);
        self.names.remove(&chair.seat.name);
        self.spectators -= usize::from(chair.seat.spectator);
        chair.gone_since.map(|since| self.gone.remove(&(since, player)));
        self.changes.push(LobbyChange::Vacant(chair.seat.seat));
        // In the lobby no tick comes to take it, and none has heard of it.
        self.leaving.extend(Some(chair).filter(|chair| chair.has_played));
    }

    pub fn edit(&mut self, player: PlayerId, edit: impl FnOnce(&mut Seat)) {
        let Some(chair) = self.get(player) else { return };
        let mut seat = chair.seat.clone();
        edit(&mut seat);
        if seat != chair.seat {
            chair.seat.clone_from(&seat);
            chair.retell();
            self.changes.push(LobbyChange::Seat(seat));
        }
    }

    /// Starts a seat's grace period, or with nothing ends it.
    pub fn set_gone(&mut self, player: PlayerId, since: Option<Duration>) {
        let Some(chair) = self.get(player) else { return };
        chair.connection = chair.connection.filter(|_| since.is_none());
        if let Some(before) = std::mem::replace(&mut chair.gone_since, since) {
            self.gone.remove(&(before, player));
        }
        self.gone.extend(since.map(|since| (since, player)));
        self.edit(player, |seat| seat.connected = since.is_none());
    }

    /// A player whose grace period is over.
    pub fn expired(&self, now: Duration, grace: Duration) -> Option<PlayerId> {
        self.gone.first().filter(|(since, _)| now >= *since + grace).map(|&(_, player)| player)
    }

    /// After a rewind or a change of host, to a match that has these players.
    pub fn meet_again(&mut self, players: impl Iterator<Item = PlayerId>) {
        (self.ghosts, self.leaving) = Default::default();
        for player in players {
            match self.get(player) {
                Some(chair) => chair.has_played = true,
                None => self.ghosts.push(player),
            }
        }
        for chair in self.iter_mut() {
            chair.retell();
            chair.forget_calls();
        }
    }

    /// Whether a tick has yet to hear that somebody has left.
    pub fn has_leavers(&self) -> bool {
        !self.leaving.is_empty()
    }

    /// All that the seats bring to `tick`.
    pub fn gather(&mut self, now: Duration, tick: Tick, schema: &Schema) -> TickInput {
        let mut input =
            TickInput { leaves: std::mem::take(&mut self.ghosts), ..TickInput::default() };
        // One who leaves does so in the tick after their last calls have run.
        self.leaving.retain_mut(|chair| {
            let stays = chair.take_calls(Tick(u64::MAX), &mut input);
            input.leaves.extend((!stays).then_some(chair.seat.player));
            stays
        });
        for chair in self.iter_mut().filter(|chair| !chair.seat.spectator) {
            chair.play(now, tick, schema, &mut input);
        }
        input
    }
}

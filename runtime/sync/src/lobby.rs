//! Who is in a match. A guest is sent it whole once, and then each change.

use kumpu_pack::{Manifest, Problem};
use kumpu_sim::{PlayerId, Who};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Notice;
use crate::name::printable;
use crate::wire::{Malformed, at_most};

/// The highest seat: as many players and spectators as `game.toml` may ask for.
pub(crate) const LAST_SEAT: usize = 8_192;
/// Bytes that are kept of a name, and of a problem's message.
const MAX_NAME: usize = 256;
const MAX_PROBLEM: usize = 16 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lobby {
    pub game: String,
    /// The code of a server's room. It is empty at a player's own host.
    pub room: String,
    /// By seat.
    #[serde(deserialize_with = "at_most::<LAST_SEAT, _, _>")]
    pub seats: Vec<Seat>,
    pub min_players: u32,
    pub max_players: u32,
    pub locked: bool,
    pub started: bool,
    /// Why the host's last save was refused.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub player: PlayerId,
    pub seat: u32,
    pub name: String,
    pub is_host: bool,
    pub is_bot: bool,
    pub connected: bool,
    pub spectator: bool,
    /// The host passes on nothing that they say.
    pub muted: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum LobbyChange {
    /// It is new, or differs from what it was.
    Seat(Seat),
    Vacant(u32),
    /// All but the seats.
    Rest(Box<Lobby>),
}

impl Lobby {
    /// With nobody in it.
    pub(crate) fn of(manifest: &Manifest) -> Self {
        let Manifest { min_players, max_players, .. } = *manifest;
        Self { game: manifest.name.clone(), min_players, max_players, ..Self::default() }
    }

    pub fn players(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| !seat.spectator)
    }

    /// The player whose device runs the match. A server has none.
    pub fn host(&self) -> Option<PlayerId> {
        self.seats.iter().find(|seat| seat.is_host).map(|seat| seat.player)
    }

    /// Becomes `next`, and tells who has come and gone, and whether the match has started or
    /// changed hands.
    pub(crate) fn replace(&mut self, next: Lobby) -> Vec<Notice> {
        let only_in = |a: &Lobby, b: &Lobby| {
            let others: FxHashSet<_> = b.seats.iter().map(|seat| seat.player).collect();
            a.seats
                .iter()
                .filter(|seat| !others.contains(&seat.player))
                .cloned()
                .collect::<Vec<_>>()
        };
        let before = std::mem::replace(self, next);
        let heir = self.host().filter(|&host| before.host().is_some_and(|old| old != host));
        (heir.map(|player| Notice::HostChanged { player }).into_iter())
            .chain(only_in(&before, self).into_iter().map(Seat::left))
            .chain(only_in(self, &before).into_iter().map(Seat::joined))
            .chain((self.started && !before.started).then_some(Notice::Started))
            .collect()
    }

    pub(crate) fn apply(&mut self, change: &LobbyChange) -> Option<Notice> {
        let place = |seat: u32| self.seats.binary_search_by_key(&seat, |seat| seat.seat);
        match change {
            LobbyChange::Seat(seat) => match place(seat.seat) {
                Ok(at) => {
                    self.seats[at].clone_from(seat);
                    None
                }
                Err(at) => {
                    self.seats.insert(at, seat.clone());
                    Some(seat.clone().joined())
                }
            },
            LobbyChange::Vacant(seat) => place(*seat).ok().map(|at| self.seats.remove(at).left()),
            LobbyChange::Rest(rest) => {
                let starts = rest.started && !self.started;
                *self = Self { seats: std::mem::take(&mut self.seats), ..(**rest).clone() };
                starts.then_some(Notice::Started)
            }
        }
    }

    /// Makes what a host has sent fit to keep and to show.
    pub(crate) fn tidy(&mut self) -> Result<(), Malformed> {
        (self.game, self.room) = (printable(&self.game, MAX_NAME), printable(&self.room, MAX_NAME));
        if let Some(Problem { file, message, .. }) = &mut self.problem {
            message.truncate(message.floor_char_boundary(MAX_PROBLEM));
            message.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
            *file = printable(file, MAX_NAME);
        }
        self.seats.iter_mut().try_for_each(Seat::tidy)?;
        self.seats.is_sorted_by(|a, b| a.seat < b.seat).then_some(()).ok_or(Malformed)
    }
}

impl LobbyChange {
    pub fn tidy(&mut self) -> Result<(), Malformed> {
        match self {
            Self::Seat(seat) => seat.tidy(),
            Self::Vacant(_) => Ok(()),
            Self::Rest(rest) => rest.tidy(),
        }
    }
}

impl Seat {
    pub(crate) fn of(who: &Who) -> Self {
        let Who { id: player, seat, is_host, is_bot, connected, .. } = *who;
        let name = printable(&who.name, MAX_NAME);
        Self { player, seat, name, is_host, is_bot, connected, spectator: false, muted: false }
    }

    pub(crate) fn who(&self) -> Who {
        let Self { player: id, seat, is_host, is_bot, connected, .. } = *self;
        Who { id, name: self.name.clone(), seat, is_host, is_bot, connected }
    }

    pub(crate) fn tidy(&mut self) -> Result<(), Malformed> {
        self.name = printable(&self.name, MAX_NAME);
        (1..=LAST_SEAT).contains(&(self.seat as usize)).then_some(()).ok_or(Malformed)
    }

    fn joined(self) -> Notice {
        Notice::Joined { player: self.player, name: self.name }
    }

    fn left(self) -> Notice {
        Notice::Left { player: self.player, name: self.name }
    }
}

//! Where a newcomer goes: to a seat that they hold, a room with space, a new room, another server,
//! or away.

use std::cmp::Reverse;
use std::fmt::Display;
use std::net::IpAddr;

use kumpu_net::PublicKey;
use kumpu_net::code::RoomCode;
use kumpu_store::{RoomEntry, ServerEntry};
use kumpu_sync::Ending;
use kumpu_sync::rooms::{LIST, MAX_ROOMS, NEW, RoomInfo};

use super::floor::Place;
use super::others::{appeal, fingerprints};
use super::{Front, Phase};

/// Goes before what a guest asks of the server that another has sent it to, which then keeps it if
/// it can. Each server's picture of the rest is a little old, so two might else pass it to and fro.
const SENT: &str = "sent ";

pub(super) struct Newcomer {
    pub key: PublicKey,
    /// One subscriber's addresses count as one.
    pub from: IpAddr,
    pub wish: String,
}

pub(super) enum Verdict {
    Enter(RoomCode),
    NewRoom,
    List,
    Away(Ending),
}

impl Front {
    pub(super) fn place(&mut self, newcomer: &Newcomer) -> Verdict {
        if self.shared.settings.lock().bans.contains(&newcomer.key.to_string()) {
            return Verdict::Away(Ending::Banned);
        }
        let sent = newcomer.wish.strip_prefix(SENT);
        let was_sent = sent.is_some();
        match sent.unwrap_or(&newcomer.wish) {
            LIST => Verdict::List,
            NEW => self.new_room(newcomer, was_sent, NEW),
            "" => self.quick_join(newcomer, was_sent),
            text => match text.parse() {
                Ok(code) => self.by_code(newcomer, was_sent, &code),
                Err(_) => Verdict::Away(Ending::NoSuchRoom),
            },
        }
    }

    fn by_code(&self, newcomer: &Newcomer, was_sent: bool, code: &RoomCode) -> Verdict {
        match self.floor.places.get(code) {
            Some(place) if place.is_closing => Verdict::Away(Ending::NoSuchRoom),
            Some(place) => self.enter(newcomer, place),
            None => {
                let code = code.to_string();
                let there = self.others.with_room(&code).filter(|_| !was_sent);
                there.map_or(Verdict::Away(Ending::NoSuchRoom), |there| send(there, &code))
            }
        }
    }

    fn quick_join(&mut self, newcomer: &Newcomer, was_sent: bool) -> Verdict {
        let own = self.floor.open().find(|place| place.roster.keys.contains(&newcomer.key));
        if let Some(place) = own {
            return self.enter(newcomer, place);
        }
        // Not to the room's code: the seat may have been given up since, and the room closed.
        if let Some(there) = self.others.with_seat(&newcomer.key).filter(|_| !was_sent) {
            return send(there, "");
        }
        let is_open = self.refusal().is_none();
        let spacious =
            |place: &&Place| place.is_inviting() && place.taken < place.roster.max_players;
        let best = self.floor.open().filter(spacious).filter(|_| is_open);
        if let Some(place) = best.max_by_key(|place| appeal(place.roster.started, place.taken)) {
            return self.enter(newcomer, place);
        }
        match (!was_sent || !is_open).then(|| self.others.book_seat()).flatten() {
            Some(there) => send(&there, ""),
            None => self.new_room(newcomer, was_sent, ""),
        }
    }

    fn new_room(&mut self, newcomer: &Newcomer, was_sent: bool, wish: &str) -> Verdict {
        let limits = self.shared.config.limits;
        let refusal = self.refusal().or(self.has_most_rooms().then_some(Ending::Full));
        let ours = if refusal.is_some() { f64::INFINITY } else { self.entry().load() };
        let roster = self.first_roster(Some(newcomer.from));
        let (players, max_players) = (roster.players + 1, roster.max_players);
        let booking = RoomEntry { players, max_players, ..RoomEntry::default() };
        let may_send = !was_sent || refusal.is_some();
        if let Some(there) = may_send.then(|| self.others.book_room(ours, booking)).flatten() {
            return send(&there, wish);
        }
        let opened = self.floor.rooms_opened_for(Some(newcomer.from));
        let is_greedy = opened >= limits.rooms_from(newcomer.from) || self.is_greedy(newcomer);
        refusal.or(is_greedy.then_some(Ending::Full)).map_or(Verdict::NewRoom, Verdict::Away)
    }

    fn enter(&self, newcomer: &Newcomer, place: &Place) -> Verdict {
        // One who comes back is no new player, and may still have their old connection too.
        let refusal = match place.roster.keys.contains(&newcomer.key) {
            true => None,
            false => self.refusal().or(self.is_greedy(newcomer).then_some(Ending::Full)),
        };
        refusal.map_or_else(|| Verdict::Enter(place.room.code.clone()), Verdict::Away)
    }

    /// Why this server takes no new player at all.
    fn refusal(&self) -> Option<Ending> {
        match self.phase {
            Phase::Open if self.floor.players() < self.shared.config.limits.players => None,
            Phase::Open => Some(Ending::Full),
            _ => Some(Ending::Closing),
        }
    }

    fn has_most_rooms(&self) -> bool {
        self.floor.places.len() as u32 >= self.shared.config.limits.rooms
    }

    fn is_greedy(&self, Newcomer { from, .. }: &Newcomer) -> bool {
        self.floor.connections_from(*from) >= self.shared.config.limits.players_from(*from)
    }

    /// What the players of a room that closes under them are told.
    pub(super) fn farewell(&mut self, players: u32) -> Ending {
        let Some(there) = self.others.least_loaded() else { return Ending::Closing };
        there.players += players;
        moved(&there.address, "")
    }

    /// The rooms of every server, those with space first.
    pub(super) fn list(&self) -> Vec<RoomInfo> {
        let own = self.floor.open().filter(|_| self.phase == Phase::Open);
        let own = own.map(|place| (place.occupancy(), &place.room.code as &dyn Display));
        let others = self.others.listed();
        let others = others.map(|it| ((it.players, it.max_players, it.started), &it.code as _));
        let mut rooms: Vec<_> = own.chain(others).collect();
        rooms.sort_by_key(|&((players, max_players, started), _)| {
            (players >= max_players, Reverse(appeal(started, players)))
        });
        let info = |((players, max_players, started), code): (_, &dyn Display)| {
            let (code, game) = (code.to_string(), self.shared.game.clone());
            RoomInfo { code, game, players, max_players, started }
        };
        rooms.into_iter().take(MAX_ROOMS).map(info).collect()
    }

    /// This server as the directory should list it.
    pub(super) fn posting(&self) -> ServerEntry {
        let entry = |place: &Place| {
            let (code, seats) = (place.room.code.to_string(), fingerprints(&place.roster.keys));
            let (players, max_players, started) = place.occupancy();
            RoomEntry { code, players, max_players, started, seats }
        };
        ServerEntry { rooms: self.floor.open().map(entry).collect(), ..self.entry() }
    }

    fn entry(&self) -> ServerEntry {
        let (limits, players) = (self.shared.config.limits, self.floor.players());
        let has_seats = || self.floor.open().any(|place| place.taken < place.roster.max_players);
        ServerEntry {
            id: self.shared.id.clone(),
            address: self.advertised.clone(),
            players,
            capacity: if self.has_most_rooms() && !has_seats() { players } else { limits.players },
            draining: self.phase != Phase::Open,
            rooms: Vec::new(),
        }
    }
}

fn send(address: &str, wish: &str) -> Verdict {
    Verdict::Away(moved(address, wish))
}

fn moved(address: &str, wish: &str) -> Ending {
    Ending::Moved { address: address.to_owned(), room: format!("{SENT}{wish}") }
}

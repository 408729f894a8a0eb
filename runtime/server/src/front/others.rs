//! The other servers of this game, as the directory last listed them.

use std::fmt::Write;
use std::time::Duration;

use kumpu_net::PublicKey;
use kumpu_pack::Hash;
use kumpu_store::{RoomEntry, SILENCE, ServerEntry};

#[derive(Default)]
pub(super) struct Others {
    servers: Vec<ServerEntry>,
    as_of: Duration,
}

impl Others {
    pub fn new(servers: Vec<ServerEntry>, as_of: Duration) -> Self {
        Self { servers, as_of }
    }

    pub fn forget_if_stale(&mut self, now: Duration) {
        if now > self.as_of + SILENCE {
            self.servers.clear();
        }
    }

    /// The rooms that newcomers may enter.
    pub fn listed(&self) -> impl Iterator<Item = &RoomEntry> {
        let open = self.servers.iter().filter(|server| !server.draining);
        open.flat_map(|server| &server.rooms).filter(|room| !room.code.is_empty())
    }

    /// The address of the server that has this room.
    pub fn with_room(&self, code: &str) -> Option<&str> {
        self.with(|room| room.code == code)
    }

    /// The address of the server where a device holds a seat.
    pub fn with_seat(&self, key: &PublicKey) -> Option<&str> {
        let wanted = fingerprints([key]);
        self.with(|room| room.seats.contains(&wanted))
    }

    fn with(&self, is_it: impl Fn(&RoomEntry) -> bool) -> Option<&str> {
        let server = self.servers.iter().find(|server| server.rooms.iter().any(&is_it))?;
        Some(&server.address)
    }

    /// Books a seat in the best room that has one, and returns its server's address. The booking
    /// lasts until the next listing, so that a crowd is not all sent for the same seat.
    pub fn book_seat(&mut self) -> Option<String> {
        let best =
            self.servers.iter_mut().filter(|server| has_space(server)).filter_map(|server| {
                let spacious =
                    server.rooms.iter_mut().filter(|room| room.players < room.max_players);
                let room = spacious.max_by_key(|room| appeal(room.started, room.players))?;
                Some((room, &mut server.players, &server.address))
            });
        let (room, players, address) =
            best.max_by_key(|(it, ..)| appeal(it.started, it.players))?;
        room.players += 1;
        *players += 1;
        Some(address.clone())
    }

    /// The same for a new room, which has no code yet, on a server with less load than `ours`.
    pub fn book_room(&mut self, ours: f64, room: RoomEntry) -> Option<String> {
        let server = self.least_loaded().filter(|server| server.load() < ours)?;
        server.players += room.players;
        server.rooms.push(room);
        Some(server.address.clone())
    }

    pub fn least_loaded(&mut self) -> Option<&mut ServerEntry> {
        let able = self.servers.iter_mut().filter(|server| has_space(server));
        able.min_by(|a, b| a.load().total_cmp(&b.load()))
    }
}

/// Quick-join takes the greatest: a lobby that waits for players, and then the fullest.
pub(super) fn appeal(started: bool, players: u32) -> (bool, u32) {
    (!started, players)
}

fn has_space(server: &ServerEntry) -> bool {
    !server.draining && server.players < server.capacity
}

/// Devices as the directory names them. Hashed, so that nobody can pick a key to match another's.
pub(super) fn fingerprints<'a>(keys: impl IntoIterator<Item = &'a PublicKey>) -> String {
    keys.into_iter().fold(String::new(), |mut text, key| {
        let start = Hash::of(&key.0).0.first_chunk().copied().expect("a hash is longer");
        let _ = write!(text, "{:016x} ", u64::from_be_bytes(start));
        text
    })
}

//! The front's book of its rooms, and of which connection is in which.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::code::RoomCode;
use kumpu_net::{PublicKey, Route};
use kumpu_sync::Ending;
use rustc_hash::FxHashMap;

use crate::room::{Order, Room, Roster, Share};

/// A room that has stood still for this many sweeps is offered to nobody.
const SLUGGISH: u32 = 2;

#[derive(Default)]
pub(super) struct Floor {
    pub places: BTreeMap<RoomCode, Place>,
    leases: FxHashMap<Route, Lease>,
    /// Strangers choose these keys, so the hash is the standard, keyed one.
    connections_from: HashMap<IpAddr, u32>,
}

pub(super) struct Place {
    pub room: Arc<Room>,
    /// The address that it was opened for. A standing room has none.
    pub opener: Option<IpAddr>,
    pub roster: Roster,
    /// Seats that are taken, or promised to a connection that has not sat down yet.
    pub taken: u32,
    pub is_closing: bool,
    /// Sweeps in a row that found the room where the last one did.
    pub stalls: u32,
    batches_taken: u64,
    connections: FxHashMap<Route, PublicKey>,
}

struct Lease {
    room: Arc<Room>,
    from: IpAddr,
    share: Share,
}

impl Floor {
    pub fn add(&mut self, room: Arc<Room>, opener: Option<IpAddr>, roster: Roster) {
        let (is_closing, stalls, batches_taken, connections) = Default::default();
        let taken = roster.players;
        let place =
            Place { room, opener, roster, taken, is_closing, stalls, batches_taken, connections };
        self.places.insert(place.room.code.clone(), place);
    }

    /// Forgets a room, and returns the routes that it still had.
    pub fn remove(&mut self, code: &RoomCode) -> Option<Vec<Route>> {
        let routes: Vec<_> = self.places.remove(code)?.connections.into_keys().collect();
        routes.iter().for_each(|&route| self.end_lease(route));
        Some(routes)
    }

    pub fn connect(&mut self, code: &RoomCode, route: Route, key: PublicKey, from: IpAddr) {
        let Some(place) = self.places.get_mut(code) else { return };
        place.connections.insert(route, key);
        place.taken += u32::from(!place.roster.keys.contains(&key));
        self.leases
            .insert(route, Lease { room: place.room.clone(), from, share: Share::default() });
        *self.connections_from.entry(from).or_default() += 1;
    }

    /// Says whether the route was that room's.
    pub fn disconnect(&mut self, code: &RoomCode, route: Route) -> bool {
        let Some(place) = self.places.get_mut(code) else { return false };
        let Some(key) = place.connections.remove(&route) else { return false };
        place.taken -= u32::from(!place.roster.keys.contains(&key));
        self.end_lease(route);
        true
    }

    fn end_lease(&mut self, route: Route) {
        let Some(Lease { from, .. }) = self.leases.remove(&route) else { return };
        match self.connections_from.get_mut(&from) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.connections_from.remove(&from)),
        }
    }

    /// Queues a datagram for the room of `route`, if there is one, and says whether it had space.
    pub fn deliver(
        &mut self,
        route: Route,
        at: Duration,
        from: SocketAddr,
        datagram: &[u8],
    ) -> Option<bool> {
        let lease = self.leases.get_mut(&route)?;
        Some(lease.room.inbox.deliver(at, from, datagram, &mut lease.share))
    }

    pub fn players(&self) -> u32 {
        self.places.values().map(|place| place.taken).sum()
    }

    pub fn connections_from(&self, from: IpAddr) -> u32 {
        self.connections_from.get(&from).copied().unwrap_or(0)
    }

    /// `None` counts the standing rooms. One that is closing still has its thread, and counts.
    pub fn rooms_opened_for(&self, opener: Option<IpAddr>) -> u32 {
        self.places.values().filter(|place| place.opener == opener).count() as u32
    }

    pub fn open(&self) -> impl Iterator<Item = &Place> {
        self.places.values().filter(|place| !place.is_closing)
    }
}

impl Place {
    pub fn set_roster(&mut self, roster: Roster) {
        let waiting = self.connections.values().filter(|key| !roster.keys.contains(key));
        self.taken = roster.players + waiting.count() as u32;
        self.roster = roster;
    }

    /// Whether a player who asked for no room in particular should be sent here, space allowing.
    pub fn is_inviting(&self) -> bool {
        !self.is_closing && !self.roster.is_outdated && self.stalls < SLUGGISH
    }

    /// As a list shows it: its players, the most that it takes, and whether it has started.
    pub fn occupancy(&self) -> (u32, u32, bool) {
        (self.taken.min(self.roster.max_players), self.roster.max_players, self.roster.started)
    }

    pub fn has_connections(&self) -> bool {
        !self.connections.is_empty()
    }

    /// Counting sweeps, and not time, keeps a process that was paused from blaming its rooms.
    pub fn take_pulse(&mut self) {
        let taken = self.room.inbox.batches_taken();
        let has_moved = std::mem::replace(&mut self.batches_taken, taken) != taken;
        self.stalls = if has_moved { 0 } else { self.stalls + 1 };
    }

    pub fn close(&mut self, ending: &Ending) {
        if !std::mem::replace(&mut self.is_closing, true) {
            self.room.order(Order::Close(ending.clone()));
        }
    }
}

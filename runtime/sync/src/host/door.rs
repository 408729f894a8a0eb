//! The way from a new connection to a seat.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use kumpu_net::relay::is_online;
use kumpu_net::{Bucket, ConnectionId, PublicKey};

use super::Host;
use super::guests::Remote;
use crate::wire::{Hello, Holder, Malformed, ToGuest};
use crate::{Ending, Notice, clean_name};

/// Connections beyond a match's seats that may be downloading, or deciding whether to.
const SPARE_ROOM: usize = 64;
/// Online guests who may wait to be let in.
const MAX_KNOCKS: usize = 16;
/// Connections a second that one device may make, and at once.
const ARRIVALS: (f64, f64) = (2.0, 20.0);

/// An online guest who waits to be let in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Knock {
    pub id: u32,
    pub name: String,
}

#[derive(Default)]
pub struct Door {
    /// Guests choose these keys, so the hash is the standard, keyed one.
    pub connections: HashMap<PublicKey, ConnectionId>,
    arrivals: HashMap<PublicKey, Bucket>,
    /// How many `arrivals` there may be before the idle ones are forgotten.
    sweep_at: usize,
    /// The connections that have no seat yet, and where they came from.
    unseated: BTreeMap<ConnectionId, Option<IpAddr>>,
    knocks: Vec<(ConnectionId, Knock)>,
    /// When the guests of the host before this one should all have come.
    pub followers_due: Option<Duration>,
}

impl Door {
    fn counts_arrival(&mut self, now: Duration, key: PublicKey) -> bool {
        if self.arrivals.len() >= self.sweep_at {
            self.arrivals.retain(|_, bucket| bucket.level(now) < ARRIVALS.1);
            self.sweep_at = 2 * self.arrivals.len() + 64;
        }
        self.arrivals.entry(key).or_insert(Bucket::new(ARRIVALS.0, ARRIVALS.1)).take(now, 1.0)
    }

    /// The oldest connection of the address that has most waiting, if that is more than `ip` has.
    fn hog(&self, ip: Option<IpAddr>) -> Option<ConnectionId> {
        let mut waiting = BTreeMap::<_, (usize, ConnectionId)>::new();
        for (&id, &from) in &self.unseated {
            waiting.entry(from).or_insert((0, id)).0 += 1;
        }
        let own = waiting.get(&ip).map_or(0, |&(count, _)| count);
        waiting.into_values().max().filter(|&(count, _)| count > own + 1).map(|(_, id)| id)
    }

    pub fn forget(&mut self, id: ConnectionId, key: PublicKey) {
        self.connections.remove(&key);
        self.unseated.remove(&id);
        self.knocks.retain(|(knocker, _)| *knocker != id);
    }
}

impl Host {
    pub fn knocks(&self) -> Vec<Knock> {
        self.door.knocks.iter().map(|(_, knock)| knock.clone()).collect()
    }

    /// Answers a [`Knock`]. Until then its guest is sent nothing of the game.
    pub fn let_in(&mut self, now: Duration, knock: u32, is_welcome: bool) {
        let Some(at) = self.door.knocks.iter().position(|(_, it)| it.id == knock) else { return };
        let (id, _) = self.door.knocks.remove(at);
        if is_welcome {
            self.send_release(id)
        } else {
            self.dismiss(now, id, Some(Ending::NotLetIn))
        }
    }

    /// The addresses of the guests who have been told of the game, seated or not.
    pub fn welcomed(&self) -> impl Iterator<Item = SocketAddr> {
        let told = self.remotes.iter().filter(|(_, remote)| remote.version.is_some());
        told.filter_map(|(&id, _)| self.endpoint.address(id))
    }

    pub(crate) fn connection_of(&self, key: PublicKey) -> Option<ConnectionId> {
        self.door.connections.get(&key).copied()
    }

    pub(super) fn has_guests(&self) -> bool {
        self.remotes.len() > self.door.unseated.len()
    }

    pub(super) fn greet(
        &mut self,
        now: Duration,
        id: ConnectionId,
        key: PublicKey,
    ) -> Result<(), Ending> {
        if let Some(closing) = &self.closing {
            return Err(closing.ending.clone());
        }
        if !self.door.counts_arrival(now, key) {
            return Err(Ending::Misbehaved);
        }
        // The device is back before its old connection has timed out.
        if let Some(&old) = self.door.connections.get(&key) {
            self.endpoint.close(now, old, Ending::Removed.to_reason());
            self.lose(now, old);
        }
        let (manifest, ip) =
            (self.sim.version().manifest(), self.endpoint.address(id).map(|address| address.ip()));
        let room = (manifest.max_players + manifest.max_spectators) as usize + SPARE_ROOM;
        let has_seat = self.seats.held_by(Holder::Guest(key, 0)).is_some();
        if self.door.unseated.len() >= room && !has_seat {
            let hog = self.door.hog(ip).ok_or(Ending::Full)?;
            self.dismiss(now, hog, Some(Ending::Full));
        }
        self.door.connections.insert(key, id);
        self.door.unseated.insert(id, ip);
        self.remotes.insert(id, Remote::new(id, key, self.busy.clone()));
        Ok(())
    }

    pub(super) fn take_hello(&mut self, id: ConnectionId, mut hello: Hello) -> Result<(), Ending> {
        let Some(remote) = self.remotes.get_mut(&id) else { return Ok(()) };
        if remote.hello.is_some() || hello.seats.is_empty() {
            return Err(Malformed.into());
        }
        // This device hosts another match now.
        if hello.returning.is_some_and(|reign| reign.of_match != self.reign.of_match) {
            return Err(Ending::HostLeft);
        }
        hello.seats.iter_mut().for_each(|(name, _)| *name = clean_name(name));
        let knock = Knock { id: id.0 as u32, name: hello.seats[0].0.clone() };
        remote.hello = Some(hello);
        let is_back = self.admit(id)?;
        if is_back || !self.endpoint.address(id).is_some_and(is_online) {
            self.send_release(id);
        } else if self.door.knocks.len() < MAX_KNOCKS {
            self.remotes.entry(id).and_modify(|remote| remote.lane.send(&ToGuest::Wait));
            self.notices.push(Notice::Knock(knock.clone()));
            self.door.knocks.push((id, knock));
        } else {
            return Err(Ending::Full);
        }
        Ok(())
    }

    /// Says whether the guest has a seat already.
    fn admit(&self, id: ConnectionId) -> Result<bool, Ending> {
        let (remote, manifest) = (&self.remotes[&id], self.sim.version().manifest());
        match self.seats.held_by(Holder::Guest(remote.key, 0)) {
            Some(_) => Ok(true),
            None if self.lobby.locked => Err(Ending::Locked),
            None => {
                self.seats.room(manifest, remote.wishes()[0].1).map(|_| false).ok_or(Ending::Full)
            }
        }
    }

    pub(super) fn seat(&mut self, now: Duration, id: ConnectionId) -> Result<(), Ending> {
        self.admit(id)?;
        let Some(remote) = self.remotes.get_mut(&id) else { return Ok(()) };
        let (manifest, muted) =
            (self.sim.version().manifest(), self.chat.muted.contains(&remote.key));
        let take_seat = |(at, (name, is_bot)): (usize, &(String, bool))| {
            let holder = Holder::Guest(remote.key, at);
            let player = match self.seats.held_by(holder) {
                None if !self.lobby.locked => self.seats.add(manifest, (name, *is_bot), holder)?,
                known => known?,
            };
            self.seats.get(player)?.connect(id);
            self.seats.set_gone(player, None);
            self.seats.edit(player, |seat| seat.muted = muted);
            Some(player)
        };
        remote.players = remote.wishes().iter().enumerate().map(take_seat).collect();
        remote.heard_at = now;
        self.rivals.forget(now, &mut self.endpoint, remote.key);
        self.door.unseated.remove(&id);
        self.news.newcomers.push(id);
        self.announce();
        Ok(())
    }
}

//! The host's side of each connection: who it is, and what it says.

use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Channel, Closed, ConnectionId, Event, PublicKey};
use kumpu_pack::Version;
use kumpu_sim::{PlayerId, Tick};

use super::Host;
use super::feed::Feed;
use super::files::{MAX_PUSH, Upload, release};
use super::seats::Holder;
use crate::Ending;
use crate::lane::{Lane, encode};
use crate::wire::{MAX_SEATS, Malformed, Report, Stamp, ToGuest, ToHost};

/// The largest message from a guest: a wish for every file of a game.
const MAX_MESSAGE: usize = 256 << 10;
/// Connections that have no seat yet, because they are downloading or deciding whether to.
const MAX_UNSEATED: usize = 256;
/// How far ahead of the host an input or a call may be stamped, and a call behind it, in seconds.
const MAX_LEAD: u64 = 2;
const MAX_LATE: u64 = 3;

pub struct Remote {
    pub lane: Lane,
    key: PublicKey,
    wishes: Vec<(String, bool)>,
    /// The player in each of its seats. It is empty until the guest is seated.
    pub players: Vec<Option<PlayerId>>,
    /// The last version that it was told of.
    pub version: Option<Arc<Version>>,
    upload: Upload,
    pub feed: Feed,
}

impl Remote {
    pub fn is_seated(&self) -> bool {
        !self.players.is_empty()
    }
}

impl Host {
    pub(super) fn take_net_events(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            let (id, outcome) = match event {
                Event::Connected { id, key, .. } => (id, self.greet(now, id, key)),
                Event::Message { id, channel: Channel::Messages, message } => {
                    (id, self.hear(now, id, &message))
                }
                Event::Message { id, .. } => (id, Err(Malformed.into())),
                Event::Unreliable { id, payload } => {
                    (id, self.report(now, id, &payload).map_err(Ending::from))
                }
                Event::Closed { id, why: Closed::TimedOut } => {
                    self.lose(now, id);
                    continue;
                }
                Event::Closed { id, .. } => (id, Err(Ending::Lost)),
            };
            if let Err(ending) = outcome {
                self.dismiss(now, id, Some(&ending));
                self.announce();
            }
        }
    }

    fn greet(&mut self, now: Duration, id: ConnectionId, key: PublicKey) -> Result<(), Ending> {
        if self.has_left {
            return Err(Ending::HostLeft);
        }
        // The device is back before its old connection has timed out.
        if let Some(old) =
            self.remotes.values().find(|remote| remote.key == key).map(|remote| remote.lane.id)
        {
            self.endpoint.close(now, old, encode(&Ending::Removed).into());
            self.lose(now, old);
        }
        if self.remotes.values().filter(|remote| !remote.is_seated()).count() >= MAX_UNSEATED {
            return Err(Ending::Full);
        }
        let (wishes, players, version, upload, feed) = Default::default();
        self.remotes.insert(
            id,
            Remote {
                lane: Lane::new(id, MAX_MESSAGE),
                key,
                wishes,
                players,
                version,
                upload,
                feed,
            },
        );
        Ok(())
    }

    /// Ends a connection, and gives up its seats.
    pub(super) fn dismiss(&mut self, now: Duration, id: ConnectionId, why: Option<&Ending>) {
        self.endpoint.close(now, id, why.map(encode).unwrap_or_default().into());
        let players = self.remotes.remove(&id).map(|remote| remote.players).unwrap_or_default();
        players.into_iter().flatten().for_each(|player| self.seats.remove(player));
    }

    /// A link is down. In a match, its seats wait for it.
    fn lose(&mut self, now: Duration, id: ConnectionId) {
        if self.next_tick.is_none() {
            self.dismiss(now, id, None);
        }
        for player in
            self.remotes.remove(&id).into_iter().flat_map(|remote| remote.players).flatten()
        {
            self.seats.get(player).into_iter().for_each(|chair| chair.set_connected(now, false));
        }
        self.announce();
    }

    fn hear(&mut self, now: Duration, id: ConnectionId, piece: &[u8]) -> Result<(), Ending> {
        let (earliest, latest) = self.believable_ticks();
        let Some(remote) = self.remotes.get_mut(&id) else { return Ok(()) };
        let Some(message) = remote.lane.receive(piece)? else { return Ok(()) };
        let player = |seat: usize| remote.players.get(seat).copied().flatten();
        match message {
            ToHost::Hello(wishes)
                if remote.wishes.is_empty() && (1..=MAX_SEATS).contains(&wishes.len()) =>
            {
                remote.wishes = wishes;
                self.admit(id)?;
                self.send_release(id, false);
            }
            ToHost::Hello(_) => return Err(Malformed.into()),
            _ if remote.wishes.is_empty() => return Err(Malformed.into()),
            ToHost::Want(hashes) => remote.upload = Upload::new(self.sim.version(), &hashes),
            ToHost::Ready if remote.is_seated() => {}
            ToHost::Ready => self.seat(now, id)?,
            ToHost::Call { seat, tick, name, args } => {
                if let Some(chair) = player(seat)
                    .and_then(|player| self.seats.get(player))
                    .filter(|_| self.next_tick.is_some())
                {
                    chair.call(&self.sim, tick.clamp(earliest, latest), name, args.values()?);
                }
            }
            ToHost::Got(key, tick) => remote.feed.got_large(key, tick),
            ToHost::Quit { seat } => {
                player(seat).into_iter().for_each(|player| self.seats.remove(player));
                self.announce();
            }
            ToHost::Goodbye => {
                self.dismiss(now, id, None);
                self.announce();
            }
        }
        Ok(())
    }

    fn admit(&self, id: ConnectionId) -> Result<(), Ending> {
        let remote = &self.remotes[&id];
        match self.seats.held_by(Holder::Guest(remote.key, 0)) {
            Some(_) => Ok(()),
            None if self.locked => Err(Ending::Locked),
            None => self
                .seats
                .room(self.sim.version().manifest(), remote.wishes[0].1)
                .map(drop)
                .ok_or(Ending::Full),
        }
    }

    fn seat(&mut self, now: Duration, id: ConnectionId) -> Result<(), Ending> {
        self.admit(id)?;
        let (remote, mut players) = (&self.remotes[&id], Vec::new());
        for (at, (name, is_bot)) in remote.wishes.iter().enumerate() {
            let (holder, manifest) = (Holder::Guest(remote.key, at), self.sim.version().manifest());
            let known = self.seats.held_by(holder);
            let player = if known.is_some() || self.locked {
                known
            } else {
                self.seats.add(manifest, name, *is_bot, holder)
            };
            player
                .and_then(|player| self.seats.get(player))
                .into_iter()
                .for_each(|chair| chair.set_connected(now, true));
            players.push(player);
        }
        self.announce();
        if let Some(remote) = self.remotes.get_mut(&id) {
            remote.lane.send(&ToGuest::Seated(players.clone()));
            remote.lane.send(&ToGuest::Lobby(self.lobby.clone()));
            remote.players = players;
        }
        Ok(())
    }

    /// Tells a guest of the version that runs now.
    pub(super) fn send_release(&mut self, id: ConnectionId, only_if_greeted: bool) {
        let (version, tick) = (self.sim.version(), self.sim.state().borrow().tick);
        let Some(remote) =
            self.remotes.get_mut(&id).filter(|remote| !only_if_greeted || remote.version.is_some())
        else {
            return;
        };
        let before = remote.version.replace(version.clone());
        let push = if remote.is_seated() { MAX_PUSH } else { 0 };
        let release = release(before.as_deref(), version, push, self.epoch, tick);
        remote.lane.send(&ToGuest::Release(release));
    }

    fn believable_ticks(&self) -> (Tick, Tick) {
        let beat = self.sim.state().borrow().beat().0;
        let second = u64::from(self.sim.version().manifest().tick_rate);
        (Tick(beat.saturating_sub(MAX_LATE * second)), Tick(beat + MAX_LEAD * second))
    }

    fn report(&mut self, now: Duration, id: ConnectionId, payload: &[u8]) -> Result<(), Malformed> {
        let inputs = |epoch| {
            self.schemas.iter().find(|(of, _)| *of == epoch).map(|(_, schema)| &schema.input)
        };
        let report = Report::read(payload, inputs)?;
        let clock = Stamp::of(self.sim.state().borrow().beat().0 as f64 + self.share_of_tick(now));
        let (_, latest) = self.believable_ticks();
        let Some(remote) = self.remotes.get_mut(&id) else { return Ok(()) };
        let began = std::time::Instant::now();
        remote.feed.acknowledge(now, report.newest, report.received);
        self.replicating += began.elapsed();
        if report.epoch == self.epoch {
            remote.feed.note_lag(clock.minus(report.sent_at));
        }
        for &player in remote.players.iter().flatten() {
            if let Some(chair) = self.seats.get(player) {
                (chair.heard_at, chair.delay) = (now, report.delay.0 as f32 / 16.0);
            }
        }
        for (seat, entries) in report.seats {
            if let Some(chair) =
                remote.players.get(seat).and_then(|&player| self.seats.get(player?))
            {
                chair.receive(entries, latest);
            }
        }
        Ok(())
    }

    /// Hands the connections what they have room for.
    pub(super) fn pump(&mut self, now: Duration) {
        let mut hopeless = Vec::new();
        for (&id, remote) in &mut self.remotes {
            remote.upload.pump(&mut self.endpoint, id);
            hopeless.extend((!remote.lane.pump(&mut self.endpoint)).then_some(id));
        }
        for id in hopeless {
            self.endpoint.close(now, id, encode(&Ending::Lost).into());
            self.lose(now, id);
        }
    }
}

impl From<Malformed> for Ending {
    fn from(_: Malformed) -> Self {
        Self::Lost
    }
}

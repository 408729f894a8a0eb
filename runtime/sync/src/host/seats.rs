//! Who sits where, and what each seat has asked of the next ticks. Seats outlive connections.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::PublicKey;
use kumpu_pack::Manifest;
use kumpu_sim::{Call, Latch, PlayerId, Schema, Sim, Tick, TickInput, Value, Who};
use rustc_hash::FxHashMap;

use crate::name::unique_name;
use crate::wire::Entry;
use crate::{GRACE, Seat};

/// After this, what a seat holds returns to its defaults.
const SILENCE: Duration = Duration::from_millis(250);
/// Inputs and calls that wait for their tick, in each seat.
const MAX_WAITING: usize = 1_024;

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Host,
    /// A guest's device, and which of its seats this is.
    Guest(PublicKey, usize),
}

pub struct Chair {
    pub seat: Seat,
    pub holder: Holder,
    pub latch: Latch,
    pub heard_at: Duration,
    /// Ticks by which other bodies lag on its screen, and as the simulation last heard it.
    pub delay: f32,
    told_delay: f32,
    /// The last entry that came, and the last that went into the latch.
    received: u64,
    pub taken: u64,
    entries: VecDeque<Entry>,
    calls: VecDeque<(Tick, Call)>,
    /// For each RPC: how many calls it may make now, as of a tick.
    allowances: FxHashMap<Arc<str>, (f64, Tick)>,
    gone_since: Option<Duration>,
    /// Whether the simulation has yet to hear of this player, or of a change.
    is_news: bool,
    played: bool,
}

#[derive(Default)]
pub struct Seats {
    /// By seat.
    chairs: Vec<Chair>,
    places: FxHashMap<PlayerId, usize>,
    issued: u32,
    /// Those who have left, with the calls that they made first.
    leaving: Vec<Chair>,
    /// Those whom a rewind has brought back, though they have left.
    ghosts: Vec<PlayerId>,
}

impl Seats {
    pub fn issued(&self) -> u32 {
        self.issued
    }

    pub fn list(&self) -> Vec<Seat> {
        self.chairs.iter().map(|chair| chair.seat.clone()).collect()
    }

    pub fn get(&mut self, player: PlayerId) -> Option<&mut Chair> {
        self.places.get(&player).map(|&at| &mut self.chairs[at])
    }

    pub fn held_by(&self, holder: Holder) -> Option<PlayerId> {
        self.chairs.iter().find(|chair| chair.holder == holder).map(|chair| chair.seat.player)
    }

    /// Whether a newcomer would be a spectator, or nothing if there is no room at all.
    pub fn room(&self, manifest: &Manifest, is_bot: bool) -> Option<bool> {
        let watching = self.chairs.iter().filter(|chair| chair.seat.spectator).count();
        if self.chairs.len() - watching < manifest.max_players as usize {
            return Some(false);
        }
        (!is_bot && watching < manifest.max_spectators as usize).then_some(true)
    }

    pub fn add(
        &mut self,
        manifest: &Manifest,
        name: &str,
        is_bot: bool,
        holder: Holder,
    ) -> Option<PlayerId> {
        let spectator = self.room(manifest, is_bot)?;
        let name = unique_name(name, is_bot, |name| {
            self.chairs.iter().any(|chair| chair.seat.name == name)
        });
        // Spectators sit after all players, so that players' seats stay within `max_players`.
        let first = if spectator { manifest.max_players + 1 } else { 1 };
        let at = self.chairs.partition_point(|chair| chair.seat.seat < first);
        let taken = self.chairs[at..]
            .iter()
            .zip(first..)
            .take_while(|(chair, seat)| chair.seat.seat == *seat)
            .count();
        self.issued += 1;
        let (player, is_host) = (PlayerId(self.issued), holder == Holder::Host && !is_bot);
        let seat = Seat {
            player,
            seat: first + taken as u32,
            name,
            is_host,
            is_bot,
            connected: true,
            spectator,
        };
        let (latch, heard_at, received, entries, calls, allowances, gone_since) =
            Default::default();
        let chair = Chair {
            seat,
            holder,
            latch,
            heard_at,
            received,
            taken: 0,
            delay: 0.0,
            told_delay: 0.0,
            entries,
            calls,
            allowances,
            gone_since,
            is_news: true,
            played: false,
        };
        self.chairs.insert(at + taken, chair);
        self.reindex();
        Some(player)
    }

    pub fn remove(&mut self, player: PlayerId) {
        if let Some(&at) = self.places.get(&player) {
            let chair = self.chairs.remove(at);
            // In the lobby no tick comes to take it, and none has heard of it.
            self.leaving.extend(Some(chair).filter(|chair| chair.played));
            self.reindex();
        }
    }

    fn reindex(&mut self) {
        self.places =
            self.chairs.iter().enumerate().map(|(at, chair)| (chair.seat.player, at)).collect();
    }

    /// Gives up the seats whose grace period is over, and says whether there were any.
    pub fn expire(&mut self, now: Duration) -> bool {
        let over = self
            .chairs
            .iter()
            .filter(|chair| chair.gone_since.is_some_and(|since| now >= since + GRACE));
        let over: Vec<_> = over.map(|chair| chair.seat.player).collect();
        over.iter().for_each(|&player| self.remove(player));
        !over.is_empty()
    }

    /// After a rewind to a match that has these players.
    pub fn meet_again(&mut self, players: impl Iterator<Item = PlayerId>) {
        self.ghosts = players.filter(|player| !self.places.contains_key(player)).collect();
        self.leaving.clear();
        for chair in &mut self.chairs {
            (chair.is_news, chair.told_delay) = (true, -1.0);
            chair.calls.clear();
        }
    }

    /// All that the seats bring to `tick`.
    pub fn gather(&mut self, now: Duration, tick: Tick, schema: &Schema) -> TickInput {
        let mut input =
            TickInput { leaves: std::mem::take(&mut self.ghosts), ..TickInput::default() };
        // One who leaves does so in the tick after their last calls have run.
        self.leaving.retain_mut(|chair| {
            let stays = !chair.calls.is_empty();
            input.calls.extend(chair.calls.drain(..).map(|(_, call)| call));
            input.leaves.extend((!stays).then_some(chair.seat.player));
            stays
        });
        for chair in self.chairs.iter_mut().filter(|chair| !chair.seat.spectator) {
            let Seat { player: id, seat, is_host, is_bot, connected, .. } = chair.seat;
            if std::mem::take(&mut chair.is_news) {
                input.seated.push(Who {
                    id,
                    name: chair.seat.name.clone(),
                    seat,
                    is_host,
                    is_bot,
                    connected,
                });
            }
            chair.played = true;
            // An input that is late was given to a picture that is older by as much.
            let mut delay = chair.delay;
            while let Some(entry) = chair.entries.pop_front_if(|entry| entry.tick <= tick) {
                chair.latch.put(&entry.input);
                (chair.taken, delay) = (entry.id, chair.delay + (tick.0 - entry.tick.0) as f32);
            }
            if std::mem::replace(&mut chair.told_delay, delay) != delay {
                input.delays.push((id, delay));
            }
            while let Some((_, call)) = chair.calls.pop_front_if(|(due, _)| *due <= tick) {
                input.calls.push(call);
            }
            let silent = chair.holder != Holder::Host && now > chair.heard_at + SILENCE;
            input.inputs.push((id, chair.latch.take(&schema.input, silent)));
        }
        input
    }
}

impl Chair {
    pub fn set_connected(&mut self, now: Duration, connected: bool) {
        self.is_news |= self.seat.connected != connected;
        (self.seat.connected, self.gone_since) = (connected, (!connected).then_some(now));
        if connected {
            // The new connection counts its entries from 1, and says anew what it holds.
            self.entries.drain(..).for_each(|entry| self.latch.put(&entry.input));
            self.latch.put(&Default::default());
            (self.received, self.taken) = (0, 0);
        }
    }

    /// No entry waits past `latest`, whatever tick it names.
    pub fn receive(&mut self, entries: Vec<Entry>, latest: Tick) {
        for entry in entries {
            if entry.id > self.received && self.entries.len() < MAX_WAITING {
                self.received = entry.id;
                self.entries.push_back(Entry { tick: entry.tick.min(latest), ..entry });
            }
        }
    }

    /// Queues an RPC for the tick that it was `made` in, if it keeps to its declaration and its
    /// rate. The rate goes by that tick, so calls that a lost datagram has held up all count.
    pub fn call(&mut self, sim: &Sim, made: Tick, name: Arc<str>, args: Vec<Value>) {
        let schema = sim.schema();
        let Some(rpc) = schema.rpcs.get(&name).filter(|_| !self.seat.spectator) else { return };
        if self.calls.len() >= MAX_WAITING || schema.check_call(&name, &args).is_err() {
            return;
        }
        // A second's worth may come at once.
        let (most, tick_rate) = (rpc.rate.max(1.0), sim.version().manifest().tick_rate);
        let (allowed, since) = self.allowances.entry(name.clone()).or_insert((most, made));
        let seconds = made.0.saturating_sub(since.0) as f64 / f64::from(tick_rate);
        (*allowed, *since) = (most.min(*allowed + seconds * rpc.rate), made.max(*since));
        if *allowed >= 1.0 - 1e-9 {
            *allowed -= 1.0;
            self.calls.push_back((made, Call { player: self.seat.player, name, args }));
        }
    }
}

//! The host's clock, and all that happens around one tick.

use std::time::Duration;

use kumpu_sim::{Event, PlayerId, Request, Tick};

use super::Host;
use super::audience::Audience;
use crate::wire::{Head, Packed, ToGuest, WireEvent};
use crate::{Notice, Peer};

/// A host that is further behind than this has slept or been stopped. It goes on from now, with no
/// burst of ticks.
const MAX_BEHIND: Duration = Duration::from_millis(250);
/// Ticks in one update, so that a host that cannot keep up still reads its socket.
const MAX_AT_ONCE: usize = 4;

impl Host {
    pub(super) fn run_due_ticks(&mut self, now: Duration) {
        for _ in 0..MAX_AT_ONCE {
            let Some(due) = self.next_tick.filter(|&due| due <= now && !self.has_left) else {
                return;
            };
            self.next_tick = Some(if now - due > MAX_BEHIND { now } else { due } + self.period());
            self.tick(now);
        }
    }

    pub(super) fn tick(&mut self, now: Duration) {
        let mut requests = Vec::new();
        for local in &mut self.locals {
            local.think(self.sim.state());
            let Some(chair) = local.player.and_then(|player| self.seats.get(player)) else {
                continue;
            };
            chair.latch.put(&local.take_input());
            requests.extend(local.requests.drain(..).map(|request| (chair.seat.player, request)));
        }
        requests.into_iter().for_each(|(player, request)| self.grant(now, player, request));

        let tick = Tick(self.sim.state().borrow().tick.0 + 1);
        let input = self.seats.gather(now, tick, self.sim.schema());
        if let Some(before) = &mut self.before {
            before.note(
                self.sim.state().borrow().entities.iter().filter(|entity| !entity.is_static()),
            );
        }
        self.sim.step(&input);
        self.stats.ticks += 1;
        self.notices.output(self.sim.take_output());
        if self.state_every.is_some_and(|every| tick.0.is_multiple_of(every)) {
            self.notices.push(Notice::State(self.sim.state().borrow().to_json()));
        }
        self.sim.take_events().iter().for_each(|event| self.spread(event));

        let manifest = self.sim.version().manifest();
        let snapshots_by =
            |tick: u64| tick * u64::from(manifest.send_rate) / u64::from(manifest.tick_rate);
        if snapshots_by(tick.0) > snapshots_by(tick.0 - 1) {
            self.send_snapshots();
        }
    }

    /// Does what a seat at this device has asked for.
    pub(super) fn grant(&mut self, now: Duration, player: PlayerId, request: Request) {
        match request {
            Request::Call { name, args } => {
                if let Some(chair) = self.seats.get(player).filter(|_| self.next_tick.is_some()) {
                    chair.call(now, self.sim.schema(), Tick(0), name, args);
                }
            }
            Request::Leave if self.me() == Some(player) => self.leave(now),
            Request::Leave => self.remove(now, player),
        }
    }

    fn spread(&mut self, event: &Event) {
        self.locals.iter_mut().for_each(|local| local.tell(event));
        let (state, manifest, mut args) =
            (self.sim.state().borrow(), self.sim.version().manifest(), None);
        for remote in self.remotes.values_mut().filter(|remote| remote.is_seated()) {
            if event.to.is_some() && !remote.players.contains(&event.to) {
                continue;
            }
            let Event { tick, to, by, .. } = *event;
            let named = if event.named.is_empty() {
                Vec::new()
            } else {
                Audience::new(&state, &self.share, &remote.players, manifest).describe(event)
            };
            let args = args.get_or_insert_with(|| Packed::new(event.args.clone())).clone();
            remote.lane.send(&ToGuest::Event(WireEvent {
                tick,
                name: event.name.clone(),
                args,
                to,
                by,
                named,
            }));
        }
    }

    fn send_snapshots(&mut self) {
        if !self.remotes.values().any(|remote| remote.is_seated()) {
            return;
        }
        let (state, manifest) = (self.sim.state().borrow(), self.sim.version().manifest());
        self.share.refresh(&state);
        for (&id, remote) in self.remotes.iter_mut().filter(|(_, remote)| remote.is_seated()) {
            let taken = |player: &Option<PlayerId>| {
                player.and_then(|id| self.seats.get(id)).map_or(0, |chair| chair.taken)
            };
            let head =
                Head { taken: remote.players.iter().map(taken).collect(), ..Head::default() };
            let audience = Audience::new(&state, &self.share, &remote.players, manifest);
            let rtt = self.endpoint.rtt(id).unwrap_or_default();
            let sent = remote.feed.snapshot(&self.share, &audience, rtt, self.epoch, head);
            self.stats.snapshots += u64::from(!sent.datagrams.is_empty());
            sent.datagrams.iter().for_each(|datagram| self.endpoint.send_unreliable(id, datagram));
            sent.large.into_iter().for_each(|large| remote.lane.send(&ToGuest::Large(large)));
        }
    }
}

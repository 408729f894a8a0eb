//! One round of snapshots, to every seated guest.

use std::time::{Duration, Instant};

use kumpu_sim::{PlayerId, State};

use super::Host;
use super::audience::Audience;
use super::feed::Round;
use super::nearby::Nearby;
use crate::wire::{Head, Header, ToGuest, fall};

impl Host {
    pub(super) fn send_snapshots(&mut self, now: Duration, state: &State) {
        let (began, manifest) = (Instant::now(), self.sim.version().manifest());
        self.share.refresh(state);
        self.share.warm(state.beat());
        let nearby = &Nearby::of(&self.share, manifest.view_distance);
        let mut round = Round { now, share: &self.share, nearby, memos: &mut self.memos };
        let (mut outgoing, fall) = (Vec::new(), fall(manifest.tick_rate));
        for (&id, remote) in self.remotes.iter_mut().filter(|(_, remote)| remote.is_seated()) {
            let taken = |player: &Option<PlayerId>| {
                player.and_then(|id| self.seats.get(id)).map_or(0, |chair| chair.taken)
            };
            let head =
                Head { taken: remote.players.iter().map(taken).collect(), ..Head::default() };
            let audience = Audience::new(state, &self.foci, &remote.players, manifest);
            let rtt = self.endpoint.rtt(id).unwrap_or_default();
            let header = Header {
                sequence: 0,
                epoch: self.epoch,
                tick: state.beat(),
                fall,
                head: Some(head),
            };
            let sent = remote.feed.snapshot(&mut round, &audience, rtt, header);
            self.stats.snapshots += u64::from(!sent.datagrams.is_empty());
            sent.large.into_iter().for_each(|large| remote.lane.send(&ToGuest::Large(large)));
            outgoing.extend(sent.datagrams.into_iter().map(|datagram| (id, datagram)));
        }
        self.replicating += began.elapsed();
        outgoing.iter().for_each(|(id, datagram)| self.endpoint.send_unreliable(*id, datagram));
    }
}

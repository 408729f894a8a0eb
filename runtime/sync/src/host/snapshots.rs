//! One round of snapshots, to every seated guest.

use std::time::{Duration, Instant};

use kumpu_sim::{PlayerId, State};

use super::Host;
use super::audience::Audience;
use super::feed::Round;
use super::nearby::Nearby;
use crate::prefetch::prefetch;
use crate::wire::{Head, Header, ToGuest, fall};

impl Host {
    pub(super) fn send_snapshots(&mut self, now: Duration, state: &State) {
        let (began, manifest) = (Instant::now(), self.sim.version().manifest());
        self.share.refresh(state);
        self.workbench.memos.clear();
        let nearby = &Nearby::of(&self.share, manifest.view_distance);
        let mut round = Round { now, share: &self.share, nearby, bench: &mut self.workbench };
        let (epoch, tick, fall) = (self.epoch, state.beat(), fall(manifest.tick_rate));
        let mut seated: Vec<_> = self.remotes.iter_mut().filter(|(_, it)| it.is_seated()).collect();
        let (mut bytes, mut outgoing) = (Vec::new(), Vec::with_capacity(seated.len()));
        let mut taken = |player: &Option<PlayerId>| {
            player.and_then(|id| self.seats.get(id)).map_or(0, |chair| chair.taken)
        };
        let heads = seated.iter().map(|(_, it)| it.players.iter().map(&mut taken).collect());
        let heads: Vec<_> = heads.map(|taken| Head { taken, ..Head::default() }).collect();
        for (at, head) in heads.into_iter().enumerate() {
            let feed = |ahead: usize| seated.get(at + ahead).map(|(_, it)| &it.feed);
            feed(3).inspect(|&feed| prefetch(feed));
            feed(2).inspect(|feed| feed.prefetch_records());
            feed(1).inspect(|feed| feed.prefetch_samples());
            let (id, remote) = &mut seated[at];
            let audience = Audience::new(state, &self.foci, &remote.players, manifest);
            let header = Header { sequence: 0, epoch, tick, fall, head: Some(head) };
            let sent = remote.feed.snapshot(&mut round, &audience, header);
            self.stats.snapshots += u64::from(!sent.datagrams.is_empty());
            sent.large.into_iter().for_each(|large| remote.lane.send(&ToGuest::Large(large)));
            for datagram in sent.datagrams {
                outgoing.push((**id, bytes.len()..bytes.len() + datagram.len()));
                bytes.extend(datagram);
            }
        }
        self.replicating += began.elapsed();
        outgoing.into_iter().for_each(|(id, part)| self.endpoint.send_unreliable(id, &bytes[part]));
    }
}

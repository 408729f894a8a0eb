//! A host's way out: handing the match on or ending it, and letting the rules save first.

use std::time::Duration;

use kumpu_net::{Bytes, ConnectionId};

use super::Host;
use crate::lane::Lane;
use crate::wire::{Heirdom, Parting, Successor, ToGuest};
use crate::{Ending, Peer};

/// How long the heir has to take the last will.
const FAREWELL: Duration = Duration::from_secs(1);
/// How long ticks go on for `rules.leave`, and for the replies to what it saves.
const SETTLING: Duration = Duration::from_secs(5);

pub struct Closing {
    /// For whoever comes now.
    pub ending: Ending,
    since: Duration,
    heir: Option<(Lane, Successor)>,
    /// The connections that are told the ending once all is saved.
    untold: Vec<ConnectionId>,
}

impl Host {
    /// Ends the match for everyone. Keep driving the host, and answering what it asks of the store,
    /// until it [`Peer::is_done`]. Guests are told only once `rules.leave` has saved, since the room
    /// that they go to next may read that.
    pub fn close(&mut self, now: Duration, ending: Ending) {
        if self.closing.is_none() {
            let untold = self.forget_all(now);
            self.closing = Some(Closing { ending, since: now, heir: None, untold });
            self.unseat_all();
            self.go_on_closing(now);
            self.endpoint.flush(now);
        }
    }

    /// Tells every guest at once and runs no more rules, for a host that is not to be driven again.
    pub fn abort(&mut self, now: Duration, ending: Ending) {
        self.part_with_all(now, ending.to_reason(), ending);
    }

    fn unseat_all(&mut self) {
        let all: Vec<_> = self.seats.iter().map(|chair| chair.seat.player).collect();
        all.into_iter().for_each(|player| self.unseat(player));
    }

    /// This host's player quits. The match goes on under the heir if there is one.
    pub(super) fn abdicate(&mut self, now: Duration) {
        if self.closing.is_some() {
            return;
        }
        let Some((id, successor)) = self.send_last_will(now) else {
            let has_secrets = self.heirs.named == Heirdom::Secrets;
            let ending = if has_secrets { Ending::HostLeftSecrets } else { Ending::HostLeft };
            self.part_with_all(now, ending.to_reason(), ending);
            return self.unseat_all();
        };
        let mut lane = self.forget(id).map(|remote| remote.lane);
        lane.iter_mut().for_each(|lane| lane.send(&ToGuest::Farewell));
        self.part_with_all(now, Parting::Follow(successor).to_reason(), Ending::HostLeft);
        if let Some(closing) = &mut self.closing {
            closing.heir = lane.zip(Some(successor));
        }
        self.me().into_iter().for_each(|me| self.unseat(me));
        self.go_on_closing(now);
        self.endpoint.flush(now);
    }

    pub(super) fn part_with_all(&mut self, now: Duration, reason: Bytes, ending: Ending) {
        let closing = Closing { ending, since: now, heir: None, untold: Vec::new() };
        let untold = self.closing.replace(closing).into_iter().flat_map(|before| before.untold);
        for id in untold.chain(self.forget_all(now)) {
            self.endpoint.close(now, id, reason.clone());
        }
        self.endpoint.flush(now);
    }

    fn forget_all(&mut self, now: Duration) -> Vec<ConnectionId> {
        self.rivals.clear(now, &mut self.endpoint);
        let all: Vec<_> = self.remotes.keys().copied().collect();
        all.iter().for_each(|&id| drop(self.forget(id)));
        all
    }

    pub(super) fn go_on_closing(&mut self, now: Duration) {
        let is_saved = !self.wants_ticks();
        let Some(Closing { ending, since, heir, untold }) = &mut self.closing else { return };
        if is_saved {
            untold.drain(..).for_each(|id| self.endpoint.close(now, id, ending.to_reason()));
        }
        if let Some((lane, _)) = heir {
            lane.pump(now, &mut self.endpoint);
        }
        if let Some((lane, successor)) = heir.take_if(|_| now >= *since + FAREWELL) {
            self.endpoint.close(now, lane.id, Parting::Follow(successor).to_reason());
        }
    }

    pub(super) fn wants_ticks(&self) -> bool {
        self.closing.as_ref().is_none_or(|closing| {
            let has_work = self.seats.has_leavers() || !self.saved.is_settled();
            has_work && self.next_tick.is_some() && self.now < closing.since + SETTLING
        })
    }
}

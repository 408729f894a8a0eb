//! What a guest does when its host falls silent or quits: it calls the heir, votes and follows, or
//! if it is the heir takes over.

use std::mem::take;
use std::time::Duration;

use kumpu_net::relay::is_online;
use kumpu_net::{Bytes, Closed, ConnectionId, Endpoint, Event};

use super::link::PAUSE;
use super::{Guest, Phase};
use crate::device::Baggage;
use crate::host::Inheritance;
use crate::lane::Lane;
use crate::wire::{Heirdom, Parting, Successor};
use crate::{Ending, Host};

/// Silence after which the heir is called, and after which the host counts as gone. That is longer
/// than a script can hold a host up.
const SUSPECT: Duration = Duration::from_millis(750);
const GONE: Duration = Duration::from_millis(1_750);
/// Silence after which an heir whom the others have not joined may carry on without them.
const DESERTED: Duration = Duration::from_secs(4);
const VOTE_EVERY: Duration = Duration::from_millis(50);
/// A guest stands by a vote for this long, even if it hears the host again.
const BOUND: Duration = Duration::from_secs(2);
/// How long the heir of a host that has quit has to answer.
const HANDOVER: Duration = Duration::from_secs(10);
/// A guest with an heir looks up this often. After a gap of `SLEPT`, the silence was its own.
const LOOK_EVERY: Duration = Duration::from_millis(250);
const SLEPT: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Succession {
    None,
    /// The host is gone or out of reach, and the heir may be about to take over.
    Waiting,
    /// This guest is the heir, and has no others to agree with. See [`Guest::carry_on`].
    MayCarryOn,
}

#[derive(Default)]
pub struct Watch {
    pub heard_at: Duration,
    /// The host has pinged.
    pub owes_answer: bool,
    /// The host has said that it goes.
    has_quit: bool,
    heirdom: Heirdom,
    call: Option<Lane>,
    call_at: Duration,
    voted_at: Option<Duration>,
    carries_on: bool,
}

impl Watch {
    pub fn new(now: Duration) -> Self {
        Self { heard_at: now, ..Self::default() }
    }

    pub fn is_call(&self, id: ConnectionId) -> bool {
        self.call.as_ref().is_some_and(|lane| lane.id == id)
    }

    pub fn hang_up(&mut self, now: Duration, endpoint: &mut Endpoint) {
        self.call.take().into_iter().for_each(|lane| endpoint.close(now, lane.id, Bytes::new()));
        self.voted_at = None;
    }

    fn heir(&self) -> Option<Successor> {
        if let Heirdom::Heir(heir) = self.heirdom { Some(heir) } else { None }
    }

    fn is_silent_for(&self, now: Duration, time: Duration) -> bool {
        self.has_quit || now >= self.heard_at + time
    }
}

impl Guest {
    pub fn succession(&self) -> Succession {
        let is_silent_for = |time| self.watch.is_silent_for(self.now, time);
        let is_lone = self.estate.voters().len() < 2;
        match self.reachable_heir().filter(|_| self.is_in_match() && is_silent_for(GONE)) {
            None => Succession::None,
            Some(heir) if heir.key != self.device.key() => Succession::Waiting,
            Some(_) if is_lone || is_silent_for(DESERTED) => Succession::MayCarryOn,
            Some(_) => Succession::Waiting,
        }
    }

    /// Takes the offer of [`Succession::MayCarryOn`]. Should the old host turn out to be there
    /// still, this one steps down again.
    pub fn carry_on(&mut self) {
        self.watch.carries_on = self.succession() == Succession::MayCarryOn;
    }

    /// The host that this guest becomes, once its turn has come. Ask after each update. After that
    /// the guest is of no more use.
    pub fn take_throne(&mut self, now: Duration) -> Option<Host> {
        let is_agreed = || self.callers.have_majority(now, self.estate.voters(), self.device.key());
        let is_due = self.watch.carries_on
            || (self.watch.has_quit && self.is_named())
            || (self.watch.is_silent_for(now, GONE) && is_agreed());
        if !is_due || !self.is_in_match() {
            return None;
        }
        let old_host = Successor { key: self.host.key?, address: self.host_address()? };
        let (reign, newest) = (self.reign?, self.game.as_ref()?.0.version().clone());
        let device = self.device.next();
        let (sim, epoch, roll) = match self.estate.open(now, &device)? {
            Ok(opened) => opened,
            Err(problem) => {
                self.settle(now, Err(Ending::BadGame(problem)));
                return None;
            }
        };
        let (has_quit, callers) = (self.watch.has_quit, self.callers.take_all());
        self.endpoint.close(now, self.lane.id, Parting::Followed.to_reason());
        self.end(now);
        let baggage = Baggage {
            endpoint: std::mem::replace(&mut self.endpoint, device.endpoint()),
            locals: take(&mut self.locals),
            lobby: self.lobby.take(),
            notices: take(&mut self.notices),
            watch: self.play.watch,
            recorder: self.play.recorder.take(),
            stats: self.play.stats,
            device,
        };
        let inheritance =
            Inheritance { sim, epoch, roll, reign, old_host, has_quit, newest, callers };
        Some(Host::inherit(now, inheritance, baggage))
    }

    fn is_named(&self) -> bool {
        self.watch.heir().is_some_and(|heir| heir.key == self.device.key())
    }

    pub(super) fn is_in_match(&self) -> bool {
        matches!(self.phase, Phase::Seated | Phase::Returning(_))
    }

    /// Online guests and those on the LAN cannot reach each other.
    fn reachable_heir(&self) -> Option<Successor> {
        let (heir, host) = (self.watch.heir()?, self.host_address()?);
        (heir.key == self.device.key() || is_online(heir.address) == is_online(host))
            .then_some(heir)
    }

    pub(super) fn name_heir(&mut self, now: Duration, heirdom: Heirdom) {
        self.watch.hang_up(now, &mut self.endpoint);
        self.watch.heirdom = match (heirdom, self.host_address()) {
            (Heirdom::Heir(heir), Some(host)) => Heirdom::Heir(heir.seen_from(host)),
            _ => heirdom,
        };
    }

    /// The host has quit or stepped down, and said where the match goes on.
    pub(super) fn host_is_gone(&mut self, now: Duration, heir: Successor) -> Result<(), Ending> {
        self.name_heir(now, Heirdom::Heir(heir));
        (self.watch.has_quit, self.watch.call_at) = (true, now);
        self.phase = Phase::Returning(now + HANDOVER);
        self.reachable_heir().map(drop).ok_or(Ending::HostLeftOutOfReach)
    }

    /// To the heir, after the last will.
    pub(super) fn take_farewell(&mut self, now: Duration) -> Result<(), Ending> {
        let address = self.host_address().ok_or(Ending::HostLeft)?;
        self.host_is_gone(now, Successor { key: self.device.key(), address })
    }

    /// Why the match is over for a guest whom no host has taken back.
    pub(super) fn why_deserted(&self) -> Ending {
        match self.watch.heirdom {
            Heirdom::Secrets => Ending::HostLeftSecrets,
            Heirdom::Heir(_) if self.reachable_heir().is_none() => Ending::HostLeftOutOfReach,
            _ if self.watch.has_quit => Ending::HostLeft,
            _ => Ending::Lost,
        }
    }

    pub(super) fn set_time(&mut self, now: Duration) {
        let gap = now.saturating_sub(std::mem::replace(&mut self.now, now));
        if gap >= SLEPT && self.watch.heir().is_some() {
            self.watch.heard_at = now.min(self.watch.heard_at + gap);
        }
    }

    pub(super) fn watch_wake(&self) -> Option<Duration> {
        let is_urgent = self.watch.is_silent_for(self.now, SUSPECT);
        let every = if is_urgent { VOTE_EVERY } else { LOOK_EVERY };
        self.watch.heir().filter(|_| self.is_in_match()).map(|_| self.now + every)
    }

    pub(super) fn watch_host(&mut self, now: Duration) {
        if take(&mut self.watch.owes_answer) {
            self.endpoint.send_unreliable(self.lane.id, &[]);
        }
        let heir = self.reachable_heir().filter(|heir| heir.key != self.device.key());
        let is_bound = self.watch.voted_at.is_some_and(|at| now < at + BOUND);
        let is_suspect = self.watch.is_silent_for(now, SUSPECT);
        let Some(heir) = heir.filter(|_| self.is_in_match() && (is_suspect || is_bound)) else {
            return self.watch.hang_up(now, &mut self.endpoint);
        };
        if self.watch.call.is_none() && now >= self.watch.call_at {
            self.watch.call = Some(self.call(now, &heir.into()));
        }
        let is_due = self.watch.is_silent_for(now, GONE)
            && self.watch.voted_at.is_none_or(|at| now >= at + VOTE_EVERY);
        if let Some(lane) = &mut self.watch.call {
            lane.pump(now, &mut self.endpoint);
            if is_due {
                self.endpoint.send_unreliable(lane.id, &[]);
                self.watch.voted_at = Some(now);
            }
        }
    }

    /// Says whether the heir has become this guest's host, and the event is to be taken as such.
    pub(super) fn hear_heir(&mut self, now: Duration, event: &Event) -> bool {
        let Some(heir) = self.watch.heir() else { return false };
        let has_voted = self.watch.has_quit || self.watch.voted_at.is_some();
        match event {
            Event::Message { .. } if has_voted => return self.follow(now, heir),
            Event::Closed { why: Closed::ByPeer(reason), .. } if has_voted => {
                match Parting::from_reason(reason) {
                    // It has been the host, and is so no more.
                    Some(Parting::Follow(next)) => {
                        self.watch.heirdom = Heirdom::Heir(next.seen_from(heir.address));
                    }
                    Some(Parting::Ended(ending @ (Ending::Full | Ending::Locked))) => {
                        self.settle(now, Err(ending));
                    }
                    _ => {}
                }
            }
            Event::Connected { .. } | Event::Unreliable { .. } => return false,
            _ => {}
        }
        self.watch.hang_up(now, &mut self.endpoint);
        self.watch.call_at = now + PAUSE;
        false
    }

    fn follow(&mut self, now: Duration, heir: Successor) -> bool {
        let Some(lane) = self.watch.call.take() else { return false };
        self.endpoint.close(now, self.lane.id, Parting::Followed.to_reason());
        self.callers.send_away(now, &mut self.endpoint);
        (self.host, self.watch, self.estate) = (heir.into(), Watch::new(now), Default::default());
        self.phase = self.returning(now);
        self.use_lane(lane);
        true
    }
}

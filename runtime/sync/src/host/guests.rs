//! The host's side of each connection: what it says, and how it ends.

use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Bucket, Channel, Closed, ConnectionId, Event, PublicKey};
use kumpu_pack::Version;
use kumpu_sim::{PlayerId, Tick};

use super::Host;
use super::feed::Feed;
use super::files::Upload;
use crate::Ending;
use crate::lane::{Busy, Lane};
use crate::wire::{Hello, MAX_TO_HOST, Malformed, Parting, Report, Stamp, ToHost};

/// How far ahead of the host an input or a call may be stamped, and a call behind it, in seconds.
const MAX_LEAD: u64 = 2;
const MAX_LATE: u64 = 3;
/// Reports a second that are a flood: this many, and this many more for each tick and seat. One
/// counts once more for each `REPORT_BYTES` in it, and `REPORT_SECONDS` of them may come at once.
const REPORTS: (f64, f64) = (500.0, 6.0);
const REPORT_BYTES: usize = 300;
const REPORT_SECONDS: f64 = 4.0;

pub struct Remote {
    pub lane: Lane,
    pub key: PublicKey,
    pub hello: Option<Hello>,
    /// The player in each of its seats. It is empty until the guest is seated.
    pub players: Vec<Option<PlayerId>>,
    pub has_lobby: bool,
    /// When it was seated, or last reported or answered a ping.
    pub heard_at: Duration,
    /// The last version that it was told of.
    pub version: Option<Arc<Version>>,
    /// How many more times it may ask for files: once for each release.
    pub wants: u32,
    upload: Upload,
    /// In seconds' worth of [`REPORTS`].
    reports: Bucket,
    pub feed: Feed,
}

impl Remote {
    pub fn new(id: ConnectionId, key: PublicKey, busy: Busy) -> Self {
        let (hello, players, has_lobby, heard_at, version, wants, upload, feed) =
            Default::default();
        let (lane, reports) =
            (Lane::to_guest(id, MAX_TO_HOST, busy), Bucket::new(1.0, REPORT_SECONDS));
        Self {
            lane,
            key,
            hello,
            players,
            has_lobby,
            heard_at,
            version,
            wants,
            upload,
            reports,
            feed,
        }
    }

    pub fn is_seated(&self) -> bool {
        !self.players.is_empty()
    }

    pub fn wishes(&self) -> &[(String, bool)] {
        self.hello.as_ref().map_or(&[], |hello| &hello.seats)
    }
}

impl Host {
    pub(super) fn take_net_events(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            if self.rivals.take(now, &mut self.endpoint, &event) {
                continue;
            }
            let (id, outcome) = match event {
                Event::Connected { id, key, .. } => (id, self.greet(now, id, key)),
                Event::Message { id, channel: Channel::Messages, message } => {
                    (id, self.hear(now, id, &message))
                }
                Event::Message { id, .. } => (id, Err(Malformed.into())),
                Event::Unreliable { id, payload } => {
                    (id, self.report(now, id, &payload).map_err(Ending::from))
                }
                Event::Closed { id, why } if keeps_its_seats(&why) => {
                    self.lose(now, id);
                    continue;
                }
                Event::Closed { id, .. } => (id, Err(Ending::Lost)),
            };
            if let Err(ending) = outcome {
                self.dismiss(now, id, Some(ending));
            }
        }
    }

    /// Forgets a connection, and leaves its seats as they are.
    pub(super) fn forget(&mut self, id: ConnectionId) -> Option<Remote> {
        let remote = self.remotes.remove(&id)?;
        self.door.forget(id, remote.key);
        Some(remote)
    }

    /// Ends a connection, and gives up its seats.
    pub(super) fn dismiss(&mut self, now: Duration, id: ConnectionId, why: Option<Ending>) {
        self.endpoint.close(now, id, why.map(|why| why.to_reason()).unwrap_or_default());
        let Some(remote) = self.forget(id).filter(Remote::is_seated) else { return };
        self.disinherit(now, remote.key);
        remote.players.into_iter().flatten().for_each(|player| self.unseat(player));
        self.announce();
    }

    /// A link is down. Its seats wait for it.
    pub(super) fn lose(&mut self, now: Duration, id: ConnectionId) {
        for player in self.forget(id).into_iter().flat_map(|remote| remote.players).flatten() {
            self.seats.set_gone(player, Some(now));
        }
        self.announce();
    }

    pub(super) fn hear(
        &mut self,
        now: Duration,
        id: ConnectionId,
        piece: &[u8],
    ) -> Result<(), Ending> {
        let (earliest, latest) = self.believable_ticks();
        let Some(remote) = self.remotes.get_mut(&id) else { return Ok(()) };
        if remote.lane.is_flooded(now, piece) {
            return Err(Ending::Misbehaved);
        }
        let Some(message) = remote.lane.receive(piece)? else { return Ok(()) };
        let player = |seat: usize| remote.players.get(seat).copied().flatten();
        match message {
            ToHost::Hello(hello) => self.take_hello(id, hello)?,
            ToHost::Rival(reign) if remote.hello.is_none() => self.answer_rival(now, id, reign),
            ToHost::Goodbye => self.dismiss(now, id, None),
            ToHost::Rival(_) | ToHost::Quit { seat: 0 } => return Err(Malformed.into()),
            _ if remote.version.is_none() => return Err(Malformed.into()),
            ToHost::Want(hashes) => {
                remote.wants = remote.wants.checked_sub(1).ok_or(Malformed)?;
                remote.upload = Upload::new(self.sim.version(), &hashes);
                remote.lane.ask_for_pump();
            }
            ToHost::Ready if remote.is_seated() => {}
            ToHost::Ready => self.seat(now, id)?,
            ToHost::Call { seat, tick, name, args } => {
                let chair = player(seat).and_then(|player| self.seats.get(player));
                if let Some(chair) = chair.filter(|_| self.lobby.started) {
                    chair.call(&self.sim, tick.clamp(earliest, latest), name, || args.values())?;
                }
            }
            ToHost::Got(key, tick) => remote.feed.got_large(key, tick),
            ToHost::Quit { seat } => {
                player(seat).into_iter().for_each(|player| self.unseat(player));
                self.announce();
            }
            ToHost::Say { seat, say } => {
                if let Some(player) = player(seat) {
                    self.say(now, player, say);
                }
            }
            ToHost::Kept(is_ready) => self.will_was_kept(now, id, is_ready),
        }
        Ok(())
    }

    fn believable_ticks(&self) -> (Tick, Tick) {
        let beat = self.sim.state().borrow().beat().0;
        let second = u64::from(self.sim.version().manifest().tick_rate);
        (Tick(beat.saturating_sub(MAX_LATE * second)), Tick(beat + MAX_LEAD * second))
    }

    fn report(&mut self, now: Duration, id: ConnectionId, payload: &[u8]) -> Result<(), Malformed> {
        let clock = Stamp::of(self.sim.state().borrow().beat().0 as f64 + self.share_of_tick(now));
        let (_, latest) = self.believable_ticks();
        let Some(remote) = self.remotes.get_mut(&id) else { return Ok(()) };
        let ticks = self.sim.version().manifest().tick_rate as usize * remote.players.len();
        let cost =
            (1 + payload.len() / REPORT_BYTES) as f64 / (REPORTS.0 + REPORTS.1 * ticks as f64);
        if !remote.reports.take(now, cost) {
            return Err(Malformed);
        }
        remote.heard_at = now;
        // The answer to a ping, or a vote for a host that has taken over already.
        if payload.is_empty() {
            return Ok(());
        }
        let inputs = |epoch| {
            self.schemas.iter().find(|(of, _)| *of == epoch).map(|(_, schema)| &schema.input)
        };
        let report = Report::read(payload, inputs)?;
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

    /// Hands the connections that have something waiting what they have room for.
    pub(super) fn pump(&mut self, now: Duration) {
        for id in self.busy.take() {
            let Some(remote) = self.remotes.get_mut(&id) else { continue };
            if remote.upload.pump(&mut self.endpoint, id) {
                remote.lane.ask_for_pump();
            }
            if !remote.lane.pump(now, &mut self.endpoint) {
                self.endpoint.close(now, id, Ending::Lost.to_reason());
                self.lose(now, id);
            }
        }
    }
}

/// Whether a connection has ended with neither a goodbye nor a fault.
fn keeps_its_seats(why: &Closed) -> bool {
    match why {
        Closed::ByPeer(reason) => matches!(Parting::from_reason(reason), Some(Parting::Followed)),
        _ => *why == Closed::TimedOut,
    }
}

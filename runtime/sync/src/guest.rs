//! A peer in somebody else's match.

mod callers;
mod clock;
pub(crate) mod download;
mod estate;
pub(crate) mod events;
mod link;
mod peer;
mod play;
mod prediction;
pub(crate) mod replica;
mod screen;
mod succession;
pub(crate) mod track;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use download::Download;
pub use download::Shelf;
use kumpu_net::{ConnectionId, Endpoint, PublicKey};
use kumpu_pack::{Problem, RULES, Version};
use kumpu_sim::{Output, Request, Sim};
use play::Play;
pub use screen::Quality;
pub use succession::Succession;

use crate::device::{Baggage, Device};
use crate::lane::Lane;
use crate::local::Local;
use crate::notices::Notices;
use crate::wire::{Epoch, MAX_SEATS, MAX_TO_GUEST, Packed, Reign, Successor, ToHost};
use crate::{Ending, Lobby, Notice, Peer, Setup};

/// Bytes that may wait to go to the host before calls are refused.
const MAX_UNSENT: usize = 1 << 20;

/// Where a match is.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// Whichever answers first is joined.
    pub candidates: Vec<SocketAddr>,
    /// The code of a server's room. Empty for any room, and for a player's own host.
    pub room: String,
    /// The only host that will do. Without one, the first that answers is that from then on.
    pub key: Option<PublicKey>,
}

pub struct Guest {
    device: Device,
    pub(crate) endpoint: Endpoint,
    pub(crate) lane: Lane,
    host: Destination,
    /// When to dial the host again, while there is no connection.
    dial_at: Option<Duration>,
    /// That of the host who last seated this guest.
    reign: Option<Reign>,
    locals: Vec<Local>,
    download: Download,
    game: Option<(Sim, Epoch)>,
    lobby: Option<Lobby>,
    play: Play,
    phase: Phase,
    /// How far it has come on this connection.
    step: Step,
    watch: succession::Watch,
    estate: estate::Estate,
    callers: callers::Callers,
    now: Duration,
    notices: Notices,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Joining,
    Seated,
    /// The link is down, and the seat waits until then.
    Returning(Duration),
    /// The goodbye is on its way, until then at most.
    Leaving(Duration),
    Over,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Greeting,
    Knocking,
    Fetching,
    Ready,
}

impl Guest {
    pub fn new(now: Duration, to: Destination, setup: Setup, shelf: Box<dyn Shelf>) -> Self {
        let (mut baggage, wishes) = Baggage::new(setup);
        let local = |(at, wish)| Local::new(wish, at == 0, baggage.device.seed("seat", at as u64));
        baggage.locals = wishes.into_iter().take(MAX_SEATS).enumerate().map(local).collect();
        let mut guest = Self::with(now, to, baggage, shelf);
        guest.dial(now);
        guest
    }

    /// A host that has stepped down, on the way back to its seat.
    pub(crate) fn rejoin(
        now: Duration,
        host: Successor,
        reign: Reign,
        (version, epoch): (&Arc<Version>, Epoch),
        baggage: Baggage,
        shelf: Box<dyn Shelf>,
    ) -> Self {
        let mut guest = Self::with(now, host.into(), baggage, shelf);
        (guest.reign, guest.download.agreed) = (Some(reign), true);
        let switched = guest.switch(version, epoch).map_err(Ending::BadGame);
        guest.phase = guest.returning(now);
        guest.dial(now);
        guest.settle(now, switched);
        guest
    }

    fn with(now: Duration, host: Destination, baggage: Baggage, shelf: Box<dyn Shelf>) -> Self {
        let Baggage { device, endpoint, locals, lobby, notices, watch, recorder, stats } = baggage;
        let mut play = Play::new(locals.len());
        (play.watch, play.recorder, play.stats) = (watch, recorder, stats);
        Self {
            lane: Lane::new(ConnectionId(0), MAX_TO_GUEST),
            dial_at: None,
            reign: None,
            download: Download::new(shelf),
            game: None,
            phase: Phase::Joining,
            step: Step::Greeting,
            watch: succession::Watch::new(now),
            estate: Default::default(),
            callers: Default::default(),
            device,
            endpoint,
            host,
            locals,
            lobby,
            play,
            now,
            notices,
        }
    }

    pub fn add_candidate(&mut self, address: SocketAddr) {
        if !self.host.candidates.contains(&address) {
            self.host.candidates.push(address);
            self.endpoint.add_candidate(self.lane.id, address);
        }
    }

    /// Where the host is, or was last heard from.
    pub fn host_address(&self) -> Option<SocketAddr> {
        let last = self.host.key.and(self.host.candidates.first().copied());
        self.endpoint.address(self.lane.id).or(last)
    }

    /// Agrees to fetch the host's game. It may be called before the offer comes.
    pub fn agree(&mut self, now: Duration) {
        self.download.agreed = true;
        let fetched = self.fetch();
        self.settle(now, fetched);
    }

    /// Bytes done and in all, while files are on their way.
    pub fn download(&self) -> Option<(u64, u64)> {
        self.download.progress()
    }

    /// Whether the host of an online match has been asked to let this guest in.
    pub fn is_knocking(&self) -> bool {
        self.step == Step::Knocking && self.phase != Phase::Over
    }

    /// Whether the host has been silent for a while. The guest keeps trying through its grace period.
    pub fn is_reconnecting(&self) -> bool {
        matches!(self.phase, Phase::Returning(_))
            || (self.phase == Phase::Seated && self.play.is_starved(self.now))
            || self.succession() != Succession::None
    }

    /// How smooth the screen has been since the last call.
    pub fn take_quality(&mut self) -> Quality {
        std::mem::take(&mut self.play.screen.quality)
    }

    /// The match as the host last sent it, with nothing predicted.
    pub fn state(&mut self) -> Option<kumpu_sim::State> {
        let (sim, epoch) = self.game.as_ref()?;
        self.play.confirmed(sim, *epoch)
    }

    /// Takes the next step toward running the host's newest version.
    fn fetch(&mut self) -> Result<(), Ending> {
        match self.download.next_step().map_err(Ending::BadGame)? {
            download::Step::Wait => {}
            download::Step::Ask(offer) => self.notices.push(offer),
            download::Step::Want(hashes) => self.lane.send(&ToHost::Want(hashes)),
            download::Step::Run { version, epoch, tick } => {
                let before = self.game.as_ref().map(|(sim, epoch)| (sim.version().hash(), *epoch));
                if std::mem::replace(&mut self.step, Step::Ready) != Step::Ready {
                    self.play.start_over();
                    self.lane.send(&ToHost::Ready);
                }
                self.switch(&version, epoch).map_err(Ending::BadGame)?;
                if before.is_some_and(|before| before != (version.hash(), epoch)) {
                    self.notices.push(Notice::Reloaded { tick, version: version.hash() });
                }
            }
        }
        Ok(())
    }

    fn switch(&mut self, version: &Arc<Version>, epoch: Epoch) -> Result<(), Problem> {
        let mut sim = Sim::new(version, &self.device.options)?;
        for local in &mut self.locals {
            local.seat_bot(local.load_bot(version, sim.schema(), &self.device.options)?);
        }
        let old = self.game.take().map(|(old, _)| old);
        self.play.switch(self.now, &mut sim, old.as_ref(), epoch, &self.locals);
        self.game = Some((sim, epoch));
        Ok(())
    }

    fn grant(&mut self, now: Duration, seat: usize, request: Request) {
        match request {
            Request::Leave if seat == 0 => self.leave(now),
            _ if self.step != Step::Ready => {}
            Request::Leave => {
                self.locals[seat].player = None;
                self.lane.send(&ToHost::Quit { seat });
            }
            Request::Call { .. } | Request::Say(_) if self.lane.backlog() > MAX_UNSENT => {
                let cause = "a call was dropped, since 1 MB of them wait to be sent. A guest sends \
                             128 kB or 1,600 calls a second at most. Make fewer or smaller calls.";
                self.notices.output(vec![Output::Error(Problem::new(RULES, cause))]);
            }
            Request::Call { name, args } => {
                let (tick, args) = (self.play.next_tick(), Packed::new(args));
                self.lane.send(&ToHost::Call { seat, tick, name, args });
            }
            Request::Say(say) => {
                let chat = self.game.as_ref().and_then(|(sim, _)| sim.schema().chat.as_ref());
                if chat.is_some_and(|chat| chat.allows(&say)) {
                    self.lane.send(&ToHost::Say { seat, say });
                }
            }
        }
    }
}

impl From<Successor> for Destination {
    fn from(Successor { key, address }: Successor) -> Self {
        Self { candidates: vec![address], room: String::new(), key: Some(key) }
    }
}

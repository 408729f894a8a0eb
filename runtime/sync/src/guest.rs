//! A peer in somebody else's match.

mod clock;
pub(crate) mod download;
pub(crate) mod events;
mod play;
mod prediction;
pub(crate) mod replica;
mod screen;
pub(crate) mod track;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use download::Download;
pub use download::Shelf;
use kumpu_net::{Channel, Closed, Endpoint};
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Event, Input, Options, PlayerId, Request, Schema, Sight, Sim};
use play::Play;
pub use screen::Quality;

use crate::lane::{Lane, decode};
use crate::local::Local;
use crate::notices::{Notices, StateWatch};
use crate::peer::derive_seed;
use crate::replay::Recorder;
use crate::wire::{Epoch, MAX_SEATS, ToGuest, ToHost};
use crate::{Driver, Ending, GRACE, Lobby, Notice, Peer, Setup, Stats};

/// The largest message from a host: an object with several fields at their limit.
const MAX_MESSAGE: usize = 32 << 20;
/// How long a guest that leaves waits for the host to say that it has heard.
const FAREWELL: Duration = Duration::from_secs(1);
const IDLE: Duration = Duration::from_secs(1);

pub struct Guest {
    endpoint: Endpoint,
    lane: Lane,
    candidates: Vec<SocketAddr>,
    options: Options,
    locals: Vec<Local>,
    download: Download,
    game: Option<(Sim, Epoch)>,
    lobby: Option<Lobby>,
    play: Play,
    phase: Phase,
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

impl Guest {
    /// Joins whichever of `candidates` answers first.
    pub fn new(
        now: Duration,
        candidates: Vec<SocketAddr>,
        setup: Setup,
        shelf: Box<dyn Shelf>,
    ) -> Self {
        let Setup { identity, seed, options, seats } = setup;
        let mut endpoint = Endpoint::new(identity, derive_seed(&seed, "endpoint", 0));
        let local = |(at, wish)| Local::new(wish, at == 0, derive_seed(&seed, "seat", at as u64));
        let locals: Vec<_> = seats.into_iter().take(MAX_SEATS).enumerate().map(local).collect();
        Self {
            lane: connect(&mut endpoint, now, &candidates, &locals),
            play: Play::new(locals.len()),
            download: Download::new(shelf),
            game: None,
            lobby: None,
            phase: Phase::Joining,
            notices: Notices::default(),
            endpoint,
            candidates,
            options,
            locals,
            now,
        }
    }

    pub fn add_candidate(&mut self, address: SocketAddr) {
        if !self.candidates.contains(&address) {
            self.candidates.push(address);
            self.endpoint.add_candidate(self.lane.id, address);
        }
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

    /// Whether the host has been silent for a while. The guest keeps trying through its grace period.
    pub fn is_reconnecting(&self) -> bool {
        matches!(self.phase, Phase::Returning(_))
            || (self.phase == Phase::Seated && self.play.is_starved(self.now))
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

    fn take_net_events(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            use kumpu_net::Event::*;
            let outcome = match event {
                Connected { id, .. } => {
                    self.candidates = self.endpoint.address(id).into_iter().collect();
                    Ok(())
                }
                Closed { why, .. } => self.closed(now, why),
                _ if matches!(self.phase, Phase::Leaving(_) | Phase::Over) => Ok(()),
                Message { channel: Channel::Messages, message, .. } => self.hear(&message),
                Message { message, .. } => self.hear_chunk(&message),
                Unreliable { payload, .. } => {
                    self.play.receive(now, &payload, self.game.as_ref());
                    Ok(())
                }
            };
            self.settle(now, outcome);
        }
    }

    fn settle(&mut self, now: Duration, outcome: Result<(), Ending>) {
        if let Some(ending) = outcome.err().filter(|_| self.phase != Phase::Over) {
            self.endpoint.close(now, self.lane.id, Default::default());
            self.phase = Phase::Over;
            self.notices.push(Notice::Ended(ending));
        }
    }

    fn closed(&mut self, now: Duration, why: Closed) -> Result<(), Ending> {
        let started = self.lobby.as_ref().is_some_and(|lobby| lobby.started);
        self.phase = match (self.phase, why) {
            (Phase::Leaving(_) | Phase::Over, _) => Phase::Over,
            (_, Closed::ByPeer(reason)) => return Err(decode(&reason).unwrap_or(Ending::Lost)),
            (_, Closed::Incompatible) => return Err(Ending::Incompatible),
            (Phase::Joining, Closed::NoAnswer) => return Err(Ending::NoAnswer),
            (Phase::Seated, Closed::TimedOut) if started => Phase::Returning(now + GRACE),
            (Phase::Returning(until), Closed::NoAnswer | Closed::TimedOut) if now < until => {
                self.phase
            }
            _ => return Err(Ending::Lost),
        };
        if self.phase != Phase::Over {
            self.lane = connect(&mut self.endpoint, now, &self.candidates, &self.locals);
            self.download.forget_listing();
        }
        Ok(())
    }

    fn hear(&mut self, piece: &[u8]) -> Result<(), Ending> {
        match self.lane.receive(piece)? {
            None => {}
            Some(ToGuest::Release(release)) => {
                self.download.take(release, self.game.as_ref().map(|(sim, _)| &**sim.version()))?;
                self.fetch()?;
            }
            Some(ToGuest::Seated(players)) => {
                self.locals
                    .iter_mut()
                    .zip(players)
                    .for_each(|(local, player)| local.player = player);
                (self.phase, self.download.agreed) = (Phase::Seated, true);
            }
            Some(ToGuest::Lobby(lobby)) => {
                lobby
                    .news(&self.lobby.take().unwrap_or_default())
                    .into_iter()
                    .for_each(|notice| self.notices.push(notice));
                self.lobby = Some(lobby);
            }
            Some(ToGuest::Event(event)) => self.play.events.receive(&event)?,
            Some(ToGuest::Large(payload)) => {
                self.play.receive_large(&payload)?.iter().for_each(|got| self.lane.send(got))
            }
        }
        Ok(())
    }

    fn hear_chunk(&mut self, message: &[u8]) -> Result<(), Ending> {
        if self.download.add(&decode(message)?)? { self.fetch() } else { Ok(()) }
    }

    /// Takes the next step toward running the host's newest version.
    fn fetch(&mut self) -> Result<(), Ending> {
        match self.download.next_step().map_err(Ending::BadGame)? {
            download::Step::Wait => {}
            download::Step::Ask(offer) => self.notices.push(offer),
            download::Step::Want(hashes) => self.lane.send(&ToHost::Want(hashes)),
            download::Step::Run { version, epoch, tick } => {
                let before = self.game.as_ref().map(|(sim, epoch)| (sim.version().hash(), *epoch));
                if self.phase != Phase::Seated {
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
        let mut sim = Sim::new(version, &self.options)?;
        for local in &mut self.locals {
            local.seat_bot(local.load_bot(version, sim.schema(), &self.options)?);
        }
        let old = self.game.take().map(|(old, _)| old);
        self.play.switch(self.now, &mut sim, old.as_ref(), epoch, &self.locals);
        self.game = Some((sim, epoch));
        Ok(())
    }

    fn grant(&mut self, now: Duration, seat: usize, request: Request) {
        match request {
            Request::Call { name, args } => {
                let args = crate::wire::Packed::new(args);
                self.lane.send(&ToHost::Call { seat, tick: self.play.next_tick(), name, args });
            }
            Request::Leave if seat == 0 => self.leave(now),
            Request::Leave => {
                self.locals[seat].player = None;
                self.lane.send(&ToHost::Quit { seat });
            }
        }
    }
}

fn connect(
    endpoint: &mut Endpoint,
    now: Duration,
    candidates: &[SocketAddr],
    locals: &[Local],
) -> Lane {
    let mut lane = Lane::new(endpoint.connect(now, candidates.to_vec(), ""), MAX_MESSAGE);
    let wish =
        |local: &Local| (crate::clean_name(&local.wish.name), local.wish.driver == Driver::Bot);
    lane.send(&ToHost::Hello(locals.iter().map(wish).collect()));
    lane
}

impl Peer for Guest {
    fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.now = now;
        self.endpoint.handle(now, from, datagram);
        self.take_net_events(now);
    }

    fn update(&mut self, now: Duration) {
        self.now = now;
        if let (Some((sim, epoch)), Phase::Seated) = (&mut self.game, self.phase) {
            let rtt = self.endpoint.rtt(self.lane.id).unwrap_or_default();
            let reports =
                self.play.update(now, rtt, sim, *epoch, &mut self.locals, &mut self.notices);
            reports.iter().for_each(|report| self.endpoint.send_unreliable(self.lane.id, report));
            for seat in 0..self.locals.len() {
                self.notices.output(self.locals[seat].take_output());
                std::mem::take(&mut self.locals[seat].requests)
                    .into_iter()
                    .for_each(|request| self.grant(now, seat, request));
            }
        }
        if let Some((sim, _)) = &mut self.game {
            self.notices.output(sim.take_output());
        }
        if matches!(self.phase, Phase::Leaving(until) if now >= until) {
            self.endpoint.close(now, self.lane.id, Default::default());
            self.phase = Phase::Over;
        }
        if self.phase != Phase::Over && !self.lane.pump(&mut self.endpoint) {
            self.settle(now, Err(Ending::Lost));
        }
        self.endpoint.flush(now);
        self.take_net_events(now);
        self.download.shelve();
    }

    fn next_wake(&self) -> Duration {
        let own = match self.phase {
            Phase::Seated => self.play.next_wake(),
            Phase::Leaving(until) => Some(until),
            _ => None,
        };
        [self.endpoint.next_wake(), own].into_iter().flatten().fold(self.now + IDLE, Duration::min)
    }

    fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.endpoint.poll_transmit()
    }

    fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop()
    }

    fn lobby(&self) -> Option<&Lobby> {
        self.lobby.as_ref()
    }

    fn game(&self) -> Option<(&Arc<Version>, &Arc<Schema>)> {
        self.game.as_ref().map(|(sim, _)| (sim.version(), sim.schema()))
    }

    fn me(&self) -> Option<PlayerId> {
        self.locals.first()?.player
    }

    fn sight(&mut self, now: Duration) -> Option<Sight> {
        let (sim, epoch) = self.game.as_ref()?;
        let state = self.play.show(Some(now), sim, *epoch, &self.locals)?;
        let me = self.me().filter(|&me| state.borrow().player(me).is_some());
        let watches = self
            .lobby
            .iter()
            .flat_map(|lobby| &lobby.seats)
            .any(|seat| seat.spectator && Some(seat.player) == self.me());
        (me.is_some() || watches).then_some(Sight { state, me })
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.locals.first_mut().map(Local::take_events).unwrap_or_default()
    }

    fn input(&mut self, input: Input) {
        if let Some(local) = self.locals.first_mut() {
            local.input.merge(input);
        }
    }

    fn request(&mut self, now: Duration, request: Request) {
        self.grant(now, 0, request);
    }

    fn watch_state(&mut self, every: u64) {
        self.play.watch = StateWatch::every(every);
    }

    fn record(&mut self) {
        self.play.recorder.get_or_insert_default();
    }

    fn take_recording(&mut self) -> Vec<u8> {
        self.play.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    fn leave(&mut self, now: Duration) {
        match self.phase {
            Phase::Seated => {
                self.lane.send(&ToHost::Goodbye);
                self.phase = Phase::Leaving(now + FAREWELL);
            }
            Phase::Leaving(_) | Phase::Over => {}
            Phase::Joining | Phase::Returning(_) => self.phase = Phase::Leaving(now),
        }
    }

    fn is_done(&self) -> bool {
        self.phase == Phase::Over && self.endpoint.is_idle()
    }

    fn stats(&self) -> Stats {
        let (traffic, rtt) = (self.endpoint.traffic(), self.endpoint.rtt(self.lane.id));
        Stats { bytes_sent: traffic.sent, bytes_received: traffic.received, rtt, ..self.play.stats }
    }
}

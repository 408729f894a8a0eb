//! The peer that runs the match.

pub(crate) mod audience;
mod budget;
mod feed;
pub(crate) mod files;
mod guests;
mod knowledge;
mod known;
mod nearby;
mod reload;
mod rewind;
mod seats;
pub(crate) mod share;
mod snapshots;
mod tick;

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use audience::{Audience, Foci};
use guests::Remote;
use kumpu_net::{ConnectionId, Endpoint};
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Event, Input, Options, PlayerId, Request, Schema, Shared, Sight, Sim, State};
use seats::{Holder, Seats};

use crate::blend::Before;
use crate::local::{Bot, Local};
use crate::notices::{Notices, StateWatch};
use crate::peer::derive_seed;
use crate::replay::Recorder;
use crate::wire::{Epoch, ToGuest};
use crate::{Driver, Ending, Lobby, Notice, Peer, SeatWish, Setup, Stats};

/// The longest that a host with nothing to do asks to be left alone.
const IDLE: Duration = Duration::from_secs(1);

pub struct Host {
    endpoint: Endpoint,
    sim: Sim,
    options: Options,
    seed: [u8; 32],
    epoch: Epoch,
    /// The schemas of the last few epochs, for input that was sent under one of them.
    schemas: VecDeque<(Epoch, Arc<Schema>)>,
    seats: Seats,
    locals: Vec<Local>,
    remotes: BTreeMap<ConnectionId, Remote>,
    share: share::Share,
    memos: feed::Memos,
    /// As it was last announced.
    lobby: Lobby,
    problem: Option<Problem>,
    locked: bool,
    start_at: Option<u32>,
    /// When the next tick is due, once the match has started.
    next_tick: Option<Duration>,
    now: Duration,
    /// Kept only once a screen has asked for a sight.
    before: Option<Before>,
    shown: Shared,
    foci: Foci,
    history: Option<rewind::History>,
    recorder: Option<Recorder>,
    is_sync_test: bool,
    /// Spent on snapshots and their acknowledgements since `script_times` was last asked.
    replicating: Duration,
    watch: StateWatch,
    notices: Notices,
    stats: Stats,
    has_left: bool,
}

impl Host {
    pub fn new(now: Duration, version: Arc<Version>, setup: Setup) -> Result<Self, Problem> {
        let Setup { identity, seed, options, seats } = setup;
        let sim = Sim::new(&version, &options)?;
        let mut endpoint = Endpoint::new(identity, derive_seed(&seed, "endpoint", 0));
        endpoint.listen();
        let mut host = Self {
            endpoint,
            options,
            seed,
            epoch: 0,
            schemas: [(0, sim.schema().clone())].into(),
            seats: Seats::default(),
            locals: Vec::new(),
            remotes: BTreeMap::new(),
            share: share::Share::default(),
            memos: feed::Memos::default(),
            lobby: Lobby::default(),
            problem: None,
            locked: false,
            start_at: None,
            next_tick: None,
            now,
            before: None,
            shown: Rc::new(RefCell::new(State::new(sim.schema()))),
            foci: Foci::default(),
            history: None,
            recorder: None,
            is_sync_test: false,
            replicating: Duration::ZERO,
            watch: StateWatch::default(),
            notices: Notices::default(),
            stats: Stats::default(),
            has_left: false,
            sim,
        };
        if seats.iter().all(|wish| wish.driver == Driver::Person) {
            Bot::load(&version, host.sim.schema(), &host.options, None)?;
        }
        seats.into_iter().try_for_each(|wish| host.add_local(wish))?;
        host.announce();
        Ok(host)
    }

    pub fn start(&mut self, now: Duration) {
        if self.next_tick.is_none() && !self.has_left {
            self.sim.start(derive_seed(&self.seed, "match", self.epoch.into()));
            self.next_tick = Some(now);
            self.announce();
        }
    }

    /// Starts the match as soon as this many players are seated.
    pub fn start_at(&mut self, players: u32) {
        self.start_at = Some(players);
    }

    /// Does nothing when the match is full.
    pub fn add_bot(&mut self) {
        if let Err(problem) = self.add_local(SeatWish { name: String::new(), driver: Driver::Bot })
        {
            self.notices.output(vec![kumpu_sim::Output::Error(problem)]);
        }
        self.announce();
    }

    fn add_local(&mut self, wish: SeatWish) -> Result<(), Problem> {
        let seed = derive_seed(&self.seed, "seat", self.seats.issued().into());
        let mut local = Local::new(wish, self.seats.issued() == 0, seed);
        local.seat_bot(local.load_bot(self.sim.version(), self.sim.schema(), &self.options)?);
        let is_bot = local.wish.driver == Driver::Bot;
        local.player =
            self.seats.add(self.sim.version().manifest(), &local.wish.name, is_bot, Holder::Host);
        if local.player.is_some() {
            self.locals.push(local);
        }
        Ok(())
    }

    /// Takes a player out of the match. A person goes with the bots that they brought.
    pub fn remove(&mut self, now: Duration, player: PlayerId) {
        let theirs = |remote: &&Remote| remote.players.first() == Some(&Some(player));
        match self.remotes.values().find(theirs).map(|remote| remote.lane.id) {
            Some(id) => self.dismiss(now, id, Some(&Ending::Removed)),
            None if self.me() != Some(player) => self.unseat(player),
            None => {}
        }
        self.announce();
    }

    fn unseat(&mut self, player: PlayerId) {
        self.seats.remove(player);
        self.locals.retain(|local| local.player != Some(player));
    }

    /// A locked match takes nobody new. A player whose link dropped can still come back.
    pub fn set_locked(&mut self, locked: bool) {
        self.locked = locked;
        self.announce();
    }

    /// Shows every peer why the last save is not running.
    pub fn show_problem(&mut self, problem: Option<Problem>) {
        self.problem = problem;
        self.announce();
    }

    /// The time that each script, the physics and snapshots have taken since the last call.
    pub fn script_times(&mut self) -> Vec<(String, Duration)> {
        let mut times = self.sim.take_times();
        times.push(("snapshots".into(), std::mem::take(&mut self.replicating)));
        times
    }

    /// From now on, rolls every tick back and runs it again. One that ends differently is an error.
    pub fn run_sync_test(&mut self) {
        self.is_sync_test = true;
    }

    /// The match itself, hidden fields included.
    pub fn state(&self) -> &Shared {
        self.sim.state()
    }

    /// Tells everyone of a change to the lobby, if there is one.
    fn announce(&mut self) {
        let lobby = Lobby {
            seats: self.seats.list(),
            locked: self.locked,
            started: self.next_tick.is_some(),
            problem: self.problem.clone(),
            ..Lobby::of(self.sim.version().manifest())
        };
        if lobby != self.lobby {
            lobby.news(&self.lobby).into_iter().for_each(|notice| self.notices.push(notice));
            let message = ToGuest::Lobby(lobby.clone());
            self.remotes
                .values_mut()
                .filter(|remote| remote.is_seated())
                .for_each(|remote| remote.lane.send(&message));
            self.lobby = lobby;
        }
    }

    fn period(&self) -> Duration {
        Duration::from_secs(1) / self.sim.version().manifest().tick_rate
    }

    /// How much of the time between the last tick and the next has passed.
    fn share_of_tick(&self, now: Duration) -> f64 {
        let left = self.next_tick.unwrap_or(now).saturating_sub(now);
        (1.0 - left.div_duration_f64(self.period())).max(0.0)
    }

    fn is_playing(&self) -> bool {
        self.sim.state().borrow().tick.0 > 0
    }
}

impl Peer for Host {
    fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.endpoint.handle(now, from, datagram);
        self.take_net_events(now);
    }

    fn update(&mut self, now: Duration) {
        self.now = now;
        self.take_net_events(now);
        if self.seats.expire(now) {
            self.announce();
        }
        if self.start_at.is_some_and(|wanted| self.lobby.players().count() >= wanted as usize) {
            self.start(now);
        }
        self.run_due_ticks(now);
        self.notices.output(self.sim.take_output());
        self.locals.iter().for_each(|local| self.notices.output(local.take_output()));
        self.pump(now);
        self.endpoint.flush(now);
        self.take_net_events(now);
    }

    fn next_wake(&self) -> Duration {
        let due = [self.endpoint.next_wake(), self.next_tick.filter(|_| !self.has_left)];
        due.into_iter().flatten().fold(self.now + IDLE, Duration::min)
    }

    fn poll_transmit(&mut self) -> Option<(SocketAddr, kumpu_net::Bytes)> {
        self.endpoint.poll_transmit()
    }

    fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop()
    }

    fn lobby(&self) -> Option<&Lobby> {
        Some(&self.lobby)
    }

    fn game(&self) -> Option<(&Arc<Version>, &Arc<Schema>)> {
        Some((self.sim.version(), self.sim.schema()))
    }

    fn me(&self) -> Option<PlayerId> {
        self.locals.first().filter(|local| local.events.is_some())?.player
    }

    fn sight(&mut self, now: Duration) -> Option<Sight> {
        if !self.is_playing() {
            return None;
        }
        let (share, period, seat) = (self.share_of_tick(now), self.period(), [self.me()]);
        let (state, before) = (self.sim.state().borrow(), self.before.get_or_insert_default());
        let audience = Audience::new(&state, &self.foci, &seat, self.sim.version().manifest());
        let mut shown = self.shown.borrow_mut();
        let blended = |entity: &kumpu_sim::Entity| entity.at(before.motion(entity, share as f32));
        let entities: Vec<_> = audience.entities(&shown).map(blended).collect();
        shown.follow(&state, entities);
        shown.time -= (1.0 - share) * period.as_secs_f64();
        let me = self.me().filter(|&me| state.player(me).is_some());
        Some(Sight { state: self.shown.clone(), me })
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
        if let Some(player) = self.me() {
            self.grant(now, player, request);
        }
    }

    fn watch_state(&mut self, every: u64) {
        self.watch = StateWatch::every(every);
    }

    fn record(&mut self) {
        self.recorder.get_or_insert_default();
    }

    fn take_recording(&mut self) -> Vec<u8> {
        self.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    fn leave(&mut self, now: Duration) {
        self.has_left = true;
        for id in std::mem::take(&mut self.remotes).into_keys() {
            self.endpoint.close(now, id, crate::lane::encode(&Ending::HostLeft).into());
        }
        self.endpoint.flush(now);
    }

    fn is_done(&self) -> bool {
        self.has_left && self.endpoint.is_idle()
    }

    fn stats(&self) -> Stats {
        let traffic = self.endpoint.traffic();
        let rtt = self.remotes.keys().filter_map(|&id| self.endpoint.rtt(id)).max();
        Stats { bytes_sent: traffic.sent, bytes_received: traffic.received, rtt, ..self.stats }
    }
}

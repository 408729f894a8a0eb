//! The peer that runs the match.

pub(crate) mod audience;
mod chair;
mod chat;
mod closing;
mod door;
mod events;
mod feed;
pub(crate) mod files;
mod guests;
mod heir;
mod inherit;
mod members;
mod nearby;
mod news;
mod peer;
mod reload;
mod rewind;
mod rivals;
mod saved;
mod seats;
pub(crate) mod share;
mod snapshots;
mod tick;

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use audience::Foci;
pub use door::Knock;
use guests::Remote;
pub(crate) use inherit::Inheritance;
use kumpu_net::{ConnectionId, Endpoint, Handover, Route};
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Schema, Shared, Sim, State};
pub use members::Member;
use seats::Seats;

use crate::blend::Before;
use crate::device::{Baggage, Device};
use crate::lane::Busy;
use crate::local::{Bot, Local};
use crate::notices::{Notices, StateWatch};
use crate::replay::Recorder;
use crate::wire::{Epoch, Reign};
use crate::{Driver, Lobby, Setup, Stats};

pub struct Host {
    device: Device,
    pub(crate) endpoint: Endpoint,
    sim: Sim,
    reign: Reign,
    epoch: Epoch,
    /// The schemas of the last few epochs, for input that was sent under one of them.
    schemas: VecDeque<(Epoch, Arc<Schema>)>,
    releases: files::Releases,
    seats: Seats,
    locals: Vec<Local>,
    remotes: BTreeMap<ConnectionId, Remote>,
    busy: Busy,
    door: door::Door,
    share: share::Share,
    workbench: feed::Workbench,
    lobby: Lobby,
    news: news::Outbox,
    chat: chat::Moderator,
    saved: saved::Traffic,
    heirs: heir::Heirs,
    rivals: rivals::Rivals,
    closing: Option<closing::Closing>,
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
}

impl Host {
    /// A player's own host, which answers handshakes and names an heir.
    pub fn new(now: Duration, version: Arc<Version>, setup: Setup) -> Result<Self, Problem> {
        let mut host = Self::open(now, &version, setup, true)?;
        host.endpoint.listen();
        host.set_passes_on(true);
        Ok(host)
    }

    /// A server's room. Its seats are bots, and its guests come through [`Host::adopt`].
    pub fn dedicated(now: Duration, version: Arc<Version>, setup: Setup) -> Result<Self, Problem> {
        Self::open(now, &version, setup, false)
    }

    fn open(
        now: Duration,
        version: &Arc<Version>,
        setup: Setup,
        has_screen: bool,
    ) -> Result<Self, Problem> {
        let (baggage, wishes) = Baggage::new(setup);
        let sim = Sim::new(version, &baggage.device.options)?;
        if wishes.iter().all(|wish| wish.driver == Driver::Person) {
            Bot::load(version, sim.schema(), &baggage.device.options, None)?;
        }
        let [a, b, c, d, e, f, g, h, ..] = baggage.device.seed("match id", 0);
        let reign = Reign { of_match: [a, b, c, d, e, f, g, h], hosts_before: 0 };
        let mut host = Self::with(now, sim, (reign, 0), baggage);
        host.lobby = Lobby::of(version.manifest());
        for (at, wish) in wishes.into_iter().enumerate() {
            host.add_local(wish, has_screen && at == 0)?;
        }
        Ok(host)
    }

    fn with(now: Duration, sim: Sim, (reign, epoch): (Reign, Epoch), baggage: Baggage) -> Self {
        let Baggage { device, endpoint, locals, lobby, notices, watch, recorder, stats } = baggage;
        Self {
            schemas: [(epoch, sim.schema().clone())].into(),
            releases: Default::default(),
            seats: Seats::default(),
            remotes: BTreeMap::new(),
            busy: Busy::default(),
            door: Default::default(),
            share: Default::default(),
            workbench: Default::default(),
            lobby: lobby.unwrap_or_default(),
            news: Default::default(),
            chat: chat::Moderator::new(sim.schema()),
            saved: Default::default(),
            heirs: Default::default(),
            rivals: Default::default(),
            closing: None,
            start_at: None,
            next_tick: None,
            before: None,
            shown: Rc::new(RefCell::new(State::new(sim.schema()))),
            foci: Foci::default(),
            history: None,
            is_sync_test: false,
            replicating: Duration::ZERO,
            device,
            endpoint,
            sim,
            reign,
            epoch,
            locals,
            now,
            recorder,
            watch,
            notices,
            stats,
        }
    }

    /// Takes over a connection whose handshake a server's front has done.
    pub fn adopt(&mut self, now: Duration, handover: Handover) {
        self.endpoint.adopt(now, handover);
        self.take_net_events(now);
    }

    /// The route of an adopted connection that has ended.
    pub fn poll_freed(&mut self) -> Option<Route> {
        self.endpoint.poll_freed()
    }

    pub fn start(&mut self, now: Duration) {
        if self.next_tick.is_none() && self.closing.is_none() {
            self.sim.start(self.device.seed("match", self.epoch.into()));
            self.next_tick = Some(now);
            self.change_lobby(|lobby| lobby.started = true);
        }
    }

    /// Starts the match as soon as this many players are seated.
    pub fn start_at(&mut self, players: u32) {
        self.start_at = Some(players);
    }

    /// The code that guests are shown, and come back by.
    pub fn set_room(&mut self, code: String) {
        self.change_lobby(|lobby| lobby.room = code);
    }

    /// A locked match takes nobody new. A player whose link dropped can still come back.
    pub fn set_locked(&mut self, locked: bool) {
        self.change_lobby(|lobby| lobby.locked = locked);
    }

    /// Shows every peer why the last save is not running.
    pub fn show_problem(&mut self, problem: Option<Problem>) {
        self.change_lobby(|lobby| lobby.problem = problem);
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

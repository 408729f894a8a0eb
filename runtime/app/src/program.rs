//! The state machine: in the menu, searching, hosting, joining, or saying goodbye.

mod commands;
mod hosting;
mod joining;
mod looking;
mod notices;
mod parting;
mod saves;
mod status;
mod window;

use std::sync::Arc;
use std::time::{Duration, Instant};

use kumpu_net::Traffic;
use kumpu_pack::{Problem, Version, Watcher};
use kumpu_socket::Registry;
use kumpu_stage::Trouble;
use kumpu_store::Store;
use kumpu_sync::{Driver, SeatWish, Setup};

use crate::browse::Browse;
use crate::data::Data;
use crate::driver::Mail;
use crate::recorder::Recorder;
use crate::screen::Letter;
use crate::search::Search;
use crate::session::{Approach, Session};
use crate::{Config, Error, Event, Outcome, Remote, Start, Summary, TickTimes};
use looking::Lookup;
use notices::Told;
use parting::Parting;
pub use saves::reload;
use window::Window;
pub use window::said;

pub struct Program {
    start: Instant,
    config: Config,
    registry: Registry,
    remote: Remote,
    report: Box<dyn FnMut(Event)>,
    data: Data,
    /// The one that `--store` names.
    store: Option<Store>,
    /// The name as typed, which may be blank for the moment.
    name: String,
    /// The newest version of this device's game that could be read.
    game: Result<Arc<Version>, Problem>,
    /// What is wrong with the last save.
    refusal: Option<saves::Refusal>,
    _watcher: Option<Watcher>,
    window: Option<Window>,
    lookups: Vec<Lookup>,
    search: Option<Search>,
    /// The server's rooms, or why they cannot be asked for.
    browse: Option<Result<Browse, Trouble>>,
    /// While the relay is asked for a host.
    approach: Option<Approach>,
    /// Set if the user named the address of this match.
    named: Option<joining::Named>,
    session: Option<Session>,
    told: Told,
    recorder: Option<Recorder>,
    parting: Vec<Parting>,
    trouble: Option<Trouble>,
    /// Set when the program is to end.
    result: Option<Result<(), Error>>,
    /// The totals of matches and searches that are over.
    summary: Summary,
    tick_times: TickTimes,
}

impl Program {
    pub fn new(
        start: Instant,
        config: Config,
        registry: Registry,
        remote: &Remote,
        report: Box<dyn FnMut(Event)>,
    ) -> Result<Self, Error> {
        let data = Data::open(config.data_dir.as_deref())?;
        let store = config.store.as_deref().map(Store::open).transpose();
        let needs_game = matches!(config.start, Start::Menu | Start::Host);
        let for_saves = remote.clone();
        // A guest's own game is watched too, since it may come to host it.
        let (watcher, game) =
            match config.game.watch(move |saved| for_saves.post(Mail::Game(saved))) {
                Ok((watcher, version)) => (watcher, Ok(version)),
                // A guest plays the host's files, even if its own cannot be read or watched.
                Err(_) if !needs_game => (None, config.game.load()),
                Err(problem) => return Err(problem.into()),
            };
        game.iter().for_each(|game| remote.show(Letter::Game(game.clone())));
        let mut program = Self {
            start,
            registry,
            remote: remote.clone(),
            report,
            name: config.name.clone().unwrap_or_else(|| data.settings.name.clone()),
            data,
            store: store.map_err(|error| Error::Store(error.to_string()))?,
            game,
            refusal: None,
            _watcher: watcher,
            window: (!config.headless).then(Window::default),
            lookups: Vec::new(),
            search: None,
            browse: None,
            approach: None,
            named: None,
            session: None,
            told: Told::default(),
            recorder: config.record.as_deref().map(Recorder::create).transpose()?,
            parting: Vec::new(),
            trouble: None,
            result: None,
            summary: Summary::default(),
            tick_times: TickTimes::default(),
            config,
        };
        match program.config.start.clone() {
            Start::Menu if program.window.is_some() => {}
            Start::Menu | Start::Host => program.host()?,
            Start::Join(place) => program.join(place)?,
            Start::Find => program.find()?,
            Start::Rooms(server) => program.browse_at(server)?,
            Start::Replay(path) => program.begin(Session::replay(&program.config, &path)?),
        }
        Ok(program)
    }

    /// Does all that is due.
    pub fn turn(&mut self) {
        if self.config.leave_after.is_some_and(|time| self.now() >= time) {
            self.end(Ok(()));
        }
        self.look_around();
        self.ask_relay();
        self.play();
        self.part();
        self.wake_window_for_news();
    }

    pub fn take(&mut self, mail: Mail) {
        match mail {
            Mail::Game(saved) => self.take_save(saved),
            Mail::Turn(turn) => self.take_turn(turn),
            Mail::Output(lines) => lines.into_iter().map(Event::from).for_each(&mut self.report),
            Mail::Leave => self.end(Ok(())),
        }
    }

    /// With nothing to wait for, as in the menu, the thread sleeps until mail comes.
    pub fn next_wake(&self) -> Option<Duration> {
        let wakes = [
            self.config.leave_after.filter(|_| self.result.is_none()),
            self.search.as_ref().and_then(|search| search.station.next_wake()),
            self.browse.iter().flatten().map(Browse::next_wake).next(),
            self.approach.as_ref().and_then(|approach| approach.station.next_wake()),
            self.session.as_ref().map(Session::next_wake),
        ];
        wakes.into_iter().flatten().chain(self.parting.iter().map(Parting::next_wake)).min()
    }

    pub fn has_ended(&self) -> bool {
        self.result.is_some() && self.parting.is_empty()
    }

    pub fn finish(self) -> Outcome {
        let summary = Summary { tick_ms: self.tick_times.percentiles(), ..self.summary };
        let recorded = self.recorder.map_or(Ok(()), Recorder::finish);
        Outcome { result: self.result.unwrap_or(Ok(())).and(recorded), summary }
    }

    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn play(&mut self) {
        let Some(session) = &mut self.session else { return };
        let (before, ticks) = (self.start.elapsed(), session.peer().stats().ticks);
        session.pump(before);
        // Until then the file stays empty, and is in nobody's way.
        let has_started = session.peer().lobby().is_some_and(|lobby| lobby.started);
        if let Some(recorder) = self.recorder.as_mut().filter(|_| has_started) {
            recorder.append(&session.peer_mut().take_recording());
        }
        let ticks = session.peer().stats().ticks.saturating_sub(ticks);
        self.tick_times.add(self.start.elapsed() - before, ticks);
        self.follow_succession();
        self.take_notices();
    }

    /// Clears the way for a new match.
    fn prepare(&mut self) {
        self.leave();
        self.free_ports();
        (self.trouble, self.named) = (None, None);
        self.refusal.take_if(|refusal| refusal.version.is_some());
    }

    /// Who will sit in a match.
    fn setup(&self) -> Setup {
        let name = if self.name.trim().is_empty() { &self.data.settings.name } else { &self.name };
        let driver = if self.config.headless { Driver::Autopilot } else { Driver::Person };
        let bots =
            (0..self.config.bots).map(|_| SeatWish { name: String::new(), driver: Driver::Bot });
        Setup {
            identity: self.data.identity.identity(),
            seed: rand::random(),
            options: self.config.scripts.clone(),
            seats: [SeatWish { name: name.to_owned(), driver }].into_iter().chain(bots).collect(),
        }
    }

    fn begin(&mut self, mut session: Session) {
        if let Some(every) = self.config.state_every {
            session.peer_mut().watch_state(every);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.next_match();
            session.peer_mut().record();
        }
        self.session = Some(session);
    }

    fn count_traffic(&mut self, traffic: Traffic) {
        self.summary.bytes_sent += traffic.sent;
        self.summary.bytes_received += traffic.received;
    }

    /// A window shows it and goes on. Without one it ends the program.
    fn fail(&mut self, error: Error) {
        match self.window {
            Some(_) => self.trouble = Some(status::trouble(&error)),
            None => self.end(Err(error)),
        }
    }

    /// The first error is the one that counts.
    fn end(&mut self, result: Result<(), Error>) {
        self.result = Some(self.result.take().unwrap_or(Ok(())).and(result));
        self.stop_search();
        self.stop_browsing();
        self.leave();
    }
}

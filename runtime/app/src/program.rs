//! The state machine: in the menu, searching, hosting, joining, or saying goodbye.

mod notices;
mod saves;
mod status;
mod window;

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kumpu_net::Traffic;
use kumpu_pack::{Problem, Version, Watcher};
use kumpu_stage::Trouble;
use kumpu_sync::{Driver, SeatWish, Setup};
use mio::Registry;

use crate::data::Data;
use crate::driver::Mail;
use crate::recorder::Recorder;
use crate::search::Search;
use crate::session::Session;
use crate::tick_times::TickTimes;
use crate::{Config, Error, Event, Outcome, Place, Remote, Start, Summary};
use notices::Fetch;
pub use saves::reload;
use window::Window;

/// The longest that a goodbye may hold up the end of the program.
const PARTING: Duration = Duration::from_secs(2);

pub struct Program {
    start: Instant,
    config: Config,
    registry: Rc<Registry>,
    report: Box<dyn FnMut(Event)>,
    data: Data,
    /// The name as typed, which may be blank for the moment.
    name: String,
    /// The newest version of this device's game that could be read.
    game: Result<Arc<Version>, Problem>,
    /// What is wrong with the last save.
    refusal: Option<saves::Refusal>,
    _watcher: Option<Watcher>,
    window: Option<Window>,
    search: Option<Search>,
    session: Option<Session>,
    fetch: Option<Fetch>,
    recorder: Option<Recorder>,
    /// A match that was left, and when to stop saying goodbye to it.
    parting: Option<(Session, Duration)>,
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
        let needs_game = matches!(config.start, Start::Menu | Start::Host);
        let for_saves = remote.clone();
        let loaded = match needs_game || !config.headless {
            true => config.game.watch(move |saved| for_saves.post(Mail::Game(saved))),
            false => config.game.load().map(|version| (None, version)),
        };
        let (watcher, game) = match loaded {
            Ok((watcher, version)) => (watcher, Ok(version)),
            // A guest plays the host's files, whatever state its own are in.
            Err(problem) if !needs_game => (None, Err(problem)),
            Err(problem) => return Err(problem.into()),
        };
        let mut program = Self {
            start,
            registry: Rc::new(registry),
            report,
            name: config.name.clone().unwrap_or_else(|| data.settings.name().to_owned()),
            data,
            game,
            refusal: None,
            _watcher: watcher,
            window: (!config.headless).then(|| Window::new(&config, remote)),
            search: None,
            session: None,
            fetch: None,
            recorder: config.record.as_deref().map(Recorder::create).transpose()?,
            parting: None,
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
            Start::Find => program.find(true)?,
            Start::Replay(path) => program.begin(Session::replay(&program.config, &path)?),
        }
        Ok(program)
    }

    /// Does all that is due.
    pub fn turn(&mut self) {
        let now = self.now();
        if self.config.leave_after.is_some_and(|time| now >= time) {
            self.end(Ok(()));
        }
        if let Some(search) = &mut self.search {
            search.pump(now, &mut self.report);
        }
        self.play();
        if let Some((session, deadline)) = &mut self.parting {
            session.pump(now);
            if session.has_said_goodbye() || now >= *deadline {
                self.stop_parting();
            }
        }
        self.draw_if_neglected();
    }

    pub fn take(&mut self, mail: Mail) {
        match mail {
            Mail::Game(saved) => self.take_save(saved),
            Mail::Shell(saved) => self.take_shell(saved),
            Mail::Draw(input, reply) => {
                // No reply tells the window to close.
                if let Some(frame) = self.draw(input) {
                    let _ = reply.send(frame);
                }
            }
            Mail::Leave => self.end(Ok(())),
        }
    }

    /// With nothing to wait for, as in the menu, the thread sleeps until mail comes.
    pub fn next_wake(&self) -> Option<Duration> {
        let wakes = [
            self.config.leave_after.filter(|_| self.result.is_none()),
            self.search.as_ref().and_then(|search| search.station.next_wake()),
            self.session.as_ref().map(Session::next_wake),
            self.parting.as_ref().map(|(session, deadline)| session.next_wake().min(*deadline)),
        ];
        wakes.into_iter().flatten().min()
    }

    pub fn has_ended(&self) -> bool {
        self.result.is_some() && self.parting.is_none()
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
        if let Some(recorder) = &mut self.recorder {
            recorder.append(&session.peer_mut().take_recording());
        }
        let ticks = session.peer().stats().ticks.saturating_sub(ticks);
        self.tick_times.add(self.start.elapsed() - before, ticks);
        self.take_notices();
    }

    fn host(&mut self) -> Result<(), Error> {
        let (version, setup) = (self.game.clone()?, self.prepare());
        let session = Session::host(self.now(), &self.config, &self.registry, version, setup)?;
        session.listening().into_iter().for_each(&mut self.report);
        self.begin(session);
        Ok(())
    }

    fn join(&mut self, place: Place) -> Result<(), Error> {
        let (setup, downloads) = (self.prepare(), self.data.downloads.clone());
        let shelf = |seated| self.config.game.shelf(self.game.as_deref().ok(), downloads, seated);
        self.begin(Session::join(self.now(), &self.config, &self.registry, place, setup, shelf)?);
        Ok(())
    }

    /// Clears the way for a new match, and says who will sit in it.
    fn prepare(&mut self) -> Setup {
        self.leave();
        // The last match may still hold the port.
        self.stop_parting();
        self.trouble = None;
        self.refusal.take_if(|refusal| refusal.version.is_some());
        let name = if self.name.trim().is_empty() { self.data.settings.name() } else { &self.name };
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

    fn find(&mut self, on: bool) -> Result<(), Error> {
        if on && self.search.is_none() {
            self.search = Some(Search::start(self.now(), &self.config, &self.registry)?);
        } else if !on {
            self.stop_search();
        }
        Ok(())
    }

    fn stop_search(&mut self) {
        if let Some(search) = self.search.take() {
            self.count_traffic(search.station.traffic());
        }
    }

    fn leave(&mut self) {
        self.fetch = None;
        if let Some(mut session) = self.session.take() {
            self.stop_parting();
            session.leave(self.now());
            session.pump(self.now());
            self.parting = Some((session, self.now() + PARTING));
        }
    }

    fn stop_parting(&mut self) {
        if let Some((session, _)) = self.parting.take() {
            let stats = session.peer().stats();
            self.summary.ticks += stats.ticks;
            self.summary.snapshots += stats.snapshots;
            self.count_traffic(session.traffic());
        }
    }

    fn count_traffic(&mut self, traffic: Traffic) {
        self.summary.bytes_sent += traffic.sent;
        self.summary.bytes_received += traffic.received;
    }

    /// The first reason to end is the one that counts.
    fn end(&mut self, result: Result<(), Error>) {
        self.result.get_or_insert(result);
        self.stop_search();
        self.leave();
    }
}

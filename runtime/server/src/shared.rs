//! What a server's threads have in common. No lock here is held for longer than it takes to copy.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kumpu_app::{Event, TickTimes};
use kumpu_net::code::RoomCode;
use kumpu_pack::{Problem, Version};
use kumpu_socket::Waker;
use kumpu_sync::WordFilter;
use tokio::sync::Notify;

use crate::front::Letter;
use crate::room::{Order, Room};
use crate::{Config, ErrorView, News, Report, Totals};

/// Different script errors that are remembered.
const ERRORS: usize = 100;

pub(crate) struct Shared {
    pub config: Config,
    pub game: String,
    /// Names this run of the server in the directory.
    pub id: String,
    /// The start of every thread's clock.
    pub began: Instant,
    pub rooms: Locked<BTreeMap<RoomCode, Arc<Room>>>,
    pub settings: Locked<Settings>,
    /// Held while the store and `settings` are being made to agree.
    pub settling: tokio::sync::Mutex<()>,
    pub ledger: Locked<Ledger>,
    pub pulse: Locked<Pulse>,
    pub store_trouble: Locked<Option<String>>,
    /// Asks for a visit to the directory ahead of its time.
    pub directory_due: Notify,
    pub front: (Sender<Letter>, Waker),
    pub report: Box<dyn Fn(Report) + Send + Sync>,
}

/// What an operator can change while the server runs.
#[derive(Clone)]
pub(crate) struct Settings {
    pub version: Arc<Version>,
    pub words: Arc<WordFilter>,
    /// Devices' keys in hexadecimal.
    pub bans: Arc<HashSet<String>>,
}

/// The front's last word on how it is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pulse {
    pub at: Duration,
    pub players: u32,
    pub is_draining: bool,
}

#[derive(Default)]
pub(crate) struct Ledger {
    pub totals: Totals,
    pub tick_times: TickTimes,
    /// The newest first.
    pub errors: VecDeque<ErrorView>,
}

impl Shared {
    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn version(&self) -> Arc<Version> {
        self.settings.lock().version.clone()
    }

    /// A front that has ended needs no letters.
    pub fn tell_front(&self, letter: Letter) {
        if self.front.0.send(letter).is_ok() {
            self.front.1.wake();
        }
    }

    /// Every room reads the settings as it opens, so one that is opening now misses nothing.
    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings.lock());
        let rooms: Vec<_> = self.rooms.lock().values().cloned().collect();
        rooms.iter().for_each(|room| room.order(Order::Obey));
    }

    pub fn report(&self, room: Option<&RoomCode>, news: impl Into<News>) {
        let report = Report { news: news.into(), room: room.map(RoomCode::to_string) };
        if let News::Match(Event::ScriptError(problem)) = &report.news {
            self.ledger.lock().note_error(&report.room, problem);
        }
        (self.report)(report);
    }
}

impl Ledger {
    fn note_error(&mut self, room: &Option<String>, problem: &Problem) {
        let known = self.errors.iter().position(|error| error.problem == *problem);
        let count = known.and_then(|at| self.errors.remove(at)).map_or(0, |error| error.count) + 1;
        self.errors.push_front(ErrorView { room: room.clone(), problem: problem.clone(), count });
        self.errors.truncate(ERRORS);
        self.totals.script_errors += 1;
    }
}

/// A mutex that a room's panic does not spoil for the others.
#[derive(Default)]
pub(crate) struct Locked<T>(Mutex<T>);

impl<T> Locked<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! The handle, and the thread behind it.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Handle};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::database::{Database, PATIENCE};
use crate::task::Task;
use crate::writer::{Done, Job, SharedHealth, Writer};
use crate::{Error, Health, MAX_WAITING, Result, place, schema};

/// Bytes for each game.
pub const DEFAULT_QUOTA: u64 = 64_000_000;
/// From all desks together, since rooms come and go while the database is away.
const MAX_QUEUED: usize = 8 * MAX_WAITING;
const PATIENCE_TO_OPEN: Duration = Duration::from_secs(3);
const PATIENCE_TO_FLUSH: Duration = PATIENCE.saturating_mul(2);

/// An open database. Its async calls may be awaited on any runtime.
#[derive(Clone)]
pub struct Store {
    database: Database,
    runtime: Handle,
    queue: UnboundedSender<Job>,
    places: Arc<Semaphore>,
    health: SharedHealth,
    quota: u64,
}

impl Store {
    /// Opens a `postgres://` URL or an SQLite file, and makes or updates its tables.
    pub fn open(place: impl AsRef<Path>) -> Result<Self> {
        let place = place.as_ref();
        Self::start(place).map_err(|cause| Error::Open { place: place::describe(place), cause })
    }

    fn start(place: &Path) -> std::result::Result<Self, String> {
        let (options, dialect) = place::resolve(place)?;
        let health = SharedHealth::default();
        let open = async move || {
            let database = Database::connect(&options, dialect).await?;
            schema::migrate(&database).await?;
            let writer = Writer::new(database.apart(), health.clone()).await?;
            let (queue, jobs) = unbounded_channel();
            let places = Arc::new(Semaphore::new(MAX_QUEUED));
            let (runtime, health) = (Handle::current(), health.clone());
            let others = database.clone();
            let store = Self { database, runtime, queue, places, health, quota: DEFAULT_QUOTA };
            Result::Ok((store, async move {
                writer.serve(jobs).await;
                others.close().await;
            }))
        };
        let (opened, answer) = mpsc::channel();
        let life = move || async move {
            let began = Instant::now();
            loop {
                match open().await {
                    Ok((store, serving)) => {
                        opened.send(Ok(store)).ok();
                        break serving.await;
                    }
                    // SQLite does not wait when two processes make the same file.
                    Err(error) if error.may_pass() && began.elapsed() < PATIENCE_TO_OPEN => {
                        tokio::time::sleep(PATIENCE_TO_OPEN / 30).await;
                    }
                    Err(error) => break drop(opened.send(Err(error.to_string()))),
                }
            }
        };
        let runtime = Builder::new_current_thread().enable_all().build();
        let thread = std::thread::Builder::new().name("store".into());
        runtime
            .and_then(|runtime| thread.spawn(move || runtime.block_on(life())))
            .map_err(|error| error.to_string())?;
        answer.recv().map_err(|_| stopped().to_string())?
    }

    /// Limits each game to `bytes`, for changes made through this handle and its desks.
    pub fn with_quota(self, bytes: u64) -> Self {
        Self { quota: bytes, ..self }
    }

    pub fn quota(&self) -> u64 {
        self.quota
    }

    pub fn health(&self) -> Health {
        self.health.lock().clone()
    }

    /// Blocks until everything asked so far is committed or refused. Call it before exiting.
    pub fn flush(&self) -> Result<()> {
        let (done, answer) = mpsc::channel();
        self.queue.send(Job::Flush(done)).map_err(|_| stopped())?;
        answer.recv_timeout(PATIENCE_TO_FLUSH).map_err(|_| {
            let waiting = self.health().waiting;
            Error::Unavailable(format!("the last {waiting} reads and changes are not done"))
        })
    }

    /// Blocks a thread that has no runtime until one of the async calls is done.
    pub fn wait<T>(&self, call: impl Future<Output = T>) -> T {
        self.runtime.block_on(call)
    }

    /// After an error, `done` is never called.
    pub(crate) fn submit(&self, game: Arc<str>, task: Task, done: Done) -> Result<()> {
        let places = reserve(&self.places, &task)?;
        let done = Box::new(move |outcome| {
            drop(places);
            done(outcome);
        });
        self.health.lock().waiting += 1;
        self.queue.send(Job::Task { game, quota: self.quota, task, done }).map_err(|_| stopped())
    }

    pub(crate) fn count_refusal(&self) {
        self.health.lock().refused += 1;
    }

    /// Runs `work` on the store's thread, which its connections belong to.
    pub(crate) async fn call<T, F>(&self, work: impl FnOnce(Database) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.runtime.spawn(work(self.database.clone())).await.map_err(|_| stopped())?
    }
}

pub(crate) fn reserve(places: &Arc<Semaphore>, task: &Task) -> Result<OwnedSemaphorePermit> {
    places.clone().try_acquire_many_owned(task.weight()).map_err(|_| {
        Error::Refused("too much is waiting to be saved or read. Wait for the answers.".into())
    })
}

pub(crate) fn stopped() -> Error {
    Error::Failed("the thread that speaks to it has stopped".into())
}

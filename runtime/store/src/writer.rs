//! Takes what has queued up and commits it together, exactly once.
//!
//! While the database is away, a batch is tried again and again. If a commit's answer is lost, the
//! receipt that was part of the transaction tells whether it happened.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use sqlx::query;
use tokio::sync::mpsc::UnboundedReceiver;

use crate::batch::Batch;
use crate::database::Database;
use crate::records::{self, Ledger};
use crate::task::{Outcome, Task};
use crate::{Error, Result};

/// A commit writes whole pages, so the more changes share one, the less each costs.
const MOST_IN_BATCH: usize = 4096;
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const RECEIPTS_LAST: Duration = Duration::from_secs(90 * 24 * 3600);

pub(crate) type Done = Box<dyn FnOnce(Result<Outcome>) + Send>;

pub(crate) enum Job {
    Task {
        game: Arc<str>,
        quota: u64,
        task: Task,
        done: Done,
    },
    /// Answered when all the jobs before it are.
    Flush(std::sync::mpsc::Sender<()>),
}

/// How this process's saving goes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Health {
    /// Asks that the database has yet to answer.
    pub waiting: u64,
    /// Changes that were committed, and asks that ended in an error.
    pub saved: u64,
    pub refused: u64,
    /// Why the last batch failed, if it did.
    pub trouble: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct SharedHealth(Arc<Mutex<Health>>);

impl SharedHealth {
    pub fn lock(&self) -> MutexGuard<'_, Health> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, error: Option<&Error>) {
        let trouble = error.map(Error::to_string);
        let before = std::mem::replace(&mut self.lock().trouble, trouble);
        match (before, error) {
            (None, Some(error)) => tracing::warn!("saving is held up: {error}"),
            (Some(_), None) => tracing::info!("saving goes on"),
            _ => {}
        }
    }
}

pub(crate) struct Writer {
    database: Database,
    health: SharedHealth,
    id: i64,
    /// The number of the batch in hand.
    batch: i64,
}

/// A commit that failed, or only seemed to.
struct Doubt {
    outcomes: Vec<Result<Outcome>>,
    error: Error,
}

impl Writer {
    pub async fn new(database: Database, health: SharedHealth) -> Result<Self> {
        let sql = format!("DELETE FROM kumpu_receipts WHERE at < {} - $1", database.dialect.now);
        database.session().await?.run(query(&sql).bind(RECEIPTS_LAST.as_millis() as i64)).await?;
        Ok(Self { database, health, id: rand::random(), batch: 0 })
    }

    /// Until every sender is gone and every job is done.
    pub async fn serve(mut self, mut queue: UnboundedReceiver<Job>) {
        let mut jobs = Vec::new();
        while queue.recv_many(&mut jobs, MOST_IN_BATCH).await > 0 {
            let mut batches: Vec<(Batch, Vec<Done>)> = Vec::new();
            let mut flushes = Vec::new();
            for job in jobs.drain(..) {
                match job {
                    Job::Flush(done) => flushes.push(done),
                    Job::Task { game, quota, task, done } => {
                        let last = batches.iter_mut().rfind(|(batch, _)| batch.game == game);
                        match last.filter(|(batch, _)| batch.quota == quota) {
                            Some((batch, waiting)) => {
                                batch.tasks.push(task);
                                waiting.push(done);
                            }
                            None => {
                                batches.push((Batch { game, quota, tasks: vec![task] }, vec![done]))
                            }
                        }
                    }
                }
            }
            for (batch, waiting) in batches {
                self.answer(&batch, waiting).await;
            }
            for done in flushes {
                done.send(()).ok();
            }
        }
        self.database.close().await;
    }

    async fn answer(&mut self, batch: &Batch, waiting: Vec<Done>) {
        let outcomes = self.persist(batch).await;
        let outcomes = outcomes.unwrap_or_else(|error| vec![Err(error); waiting.len()]);
        for ((task, outcome), done) in batch.tasks.iter().zip(outcomes).zip(waiting) {
            let took = matches!(outcome, Ok(Outcome::Record { stale: false, .. }));
            let mut health = self.health.lock();
            health.waiting -= 1;
            health.saved += u64::from(took && task.is_edit());
            health.refused += u64::from(outcome.is_err());
            drop(health);
            done(outcome);
        }
    }

    /// An error means that nothing was written.
    async fn persist(&mut self, batch: &Batch) -> Result<Vec<Result<Outcome>>> {
        self.batch += 1;
        let (mut doubt, mut pause) = (None, FIRST_PAUSE);
        loop {
            let result = self.attempt(batch, &mut doubt).await;
            self.health.report(result.as_ref().err());
            match result {
                Err(error) if error.may_pass() || doubt.is_some() => {}
                result => return result,
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn attempt(
        &self,
        batch: &Batch,
        doubt: &mut Option<Doubt>,
    ) -> Result<Vec<Result<Outcome>>> {
        if !batch.tasks.iter().any(Task::is_edit) {
            let mut unused = Ledger { revision: 0, used: 0 };
            return batch.run(&mut self.database.session().await?, &mut unused).await;
        }
        let mut session = self.database.begin().await?;
        // Once we hold the lock, the transaction that is in doubt has ended one way or the other.
        let mut ledger = records::lock(&mut session, &batch.game).await?;
        if doubt.is_some() {
            let receipt = query("SELECT batch FROM kumpu_receipts WHERE writer = $1").bind(self.id);
            let committed = session.number(receipt).await? == self.batch;
            match doubt.take() {
                Some(doubt) if committed => return Ok(doubt.outcomes),
                Some(doubt) if !doubt.error.may_pass() => return Err(doubt.error),
                _ => {}
            }
        }
        let outcomes = batch.run(&mut session, &mut ledger).await?;
        records::settle(&mut session, &batch.game, &ledger).await?;
        let receipt = format!(
            "INSERT INTO kumpu_receipts VALUES ($1, $2, {}) \
             ON CONFLICT (writer) DO UPDATE SET batch = excluded.batch, at = excluded.at",
            self.database.dialect.now
        );
        session.run(query(&receipt).bind(self.id).bind(self.batch)).await?;
        match session.commit().await {
            Ok(()) => Ok(outcomes),
            Err(error) => Err(doubt.insert(Doubt { outcomes, error }).error.clone()),
        }
    }
}

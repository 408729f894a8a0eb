//! Connections and transactions.
//!
//! Whatever a user wrote is bound and stored as bytes. PostgreSQL's text cannot hold a NUL, and it
//! sorts by locale, while bytes compare alike in both databases.

use std::time::Duration;

use sqlx::any::{AnyArguments, AnyConnectOptions, AnyPoolOptions, AnyRow};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyPool, ConnectOptions, Connection, Executor, Row};

use crate::place::Dialect;
use crate::{Error, Result};

pub(crate) type Query<'a> = sqlx::query::Query<'a, Any, AnyArguments<'a>>;

/// For one statement. A connection that is silent for longer is given up.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE_TO_CONNECT: Duration = Duration::from_secs(5);
/// For all calls but the writer's.
const CONNECTIONS: u32 = 3;

#[derive(Clone)]
pub(crate) struct Database {
    pool: AnyPool,
    pub dialect: &'static Dialect,
}

impl Database {
    pub async fn connect(options: &AnyConnectOptions, dialect: &'static Dialect) -> Result<Self> {
        sqlx::any::install_default_drivers();
        // A pool would report only that it timed out, and not why.
        let mut first = patiently(options.connect()).await?;
        patiently(first.execute(dialect.prepare)).await?;
        patiently(first.close()).await?;
        let pool = AnyPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(PATIENCE_TO_CONNECT)
            .after_connect(|connection, _| {
                Box::pin(async { connection.execute(dialect.prepare).await.map(drop) })
            })
            .connect_lazy_with(options.clone());
        Ok(Self { pool, dialect })
    }

    /// With one connection of its own. No other call can hold it up, and SQLite keeps its cache,
    /// which it drops whenever another connection has written.
    pub fn apart(&self) -> Self {
        let options = self.pool.options().clone().max_connections(1);
        Self { pool: options.connect_lazy_with((*self.pool.connect_options()).clone()), ..*self }
    }

    /// A connection on which each statement stands alone.
    pub async fn session(&self) -> Result<Session> {
        // Even a wrong password may be mended while we wait, so no failure here is final.
        let connection = self.pool.acquire().await.map_err(|error| match error.into() {
            Error::Failed(why) => Error::Unavailable(why),
            error => error,
        })?;
        Ok(Session { connection, dialect: self.dialect, busy: false, in_transaction: false })
    }

    /// A transaction, which is rolled back unless it is committed.
    pub async fn begin(&self) -> Result<Session> {
        let mut session = self.session().await?;
        session.in_transaction = true;
        session.script(self.dialect.begin).await?;
        Ok(session)
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

pub(crate) struct Session {
    connection: PoolConnection<Any>,
    pub dialect: &'static Dialect,
    busy: bool,
    in_transaction: bool,
}

impl Session {
    pub async fn rows(&mut self, query: Query<'_>) -> Result<Vec<AnyRow>> {
        self.busy = true;
        let rows = patiently(query.fetch_all(&mut *self.connection)).await?;
        self.busy = false;
        Ok(rows)
    }

    pub async fn run(&mut self, query: Query<'_>) -> Result<()> {
        self.rows(query).await.map(drop)
    }

    /// The first column of the first row, or 0 if there is no row.
    pub async fn number(&mut self, query: Query<'_>) -> Result<i64> {
        self.rows(query).await?.first().map_or(Ok(0), |row| Ok(row.try_get(0)?))
    }

    /// Any number of statements, with no parameters.
    pub async fn script(&mut self, statements: &str) -> Result<()> {
        self.busy = true;
        patiently(self.connection.execute(statements)).await?;
        self.busy = false;
        Ok(())
    }

    /// After an error, the transaction may or may not have been committed.
    pub async fn commit(mut self) -> Result<()> {
        self.script("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Closing rolls back whatever state it was left in, and nobody else meets that state.
        if self.busy || self.in_transaction {
            self.connection.close_on_drop();
        }
    }
}

async fn patiently<T>(work: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    let silent = |_| Error::Unavailable(format!("it was silent for {PATIENCE:?}"));
    Ok(tokio::time::timeout(PATIENCE, work).await.map_err(silent)??)
}

/// A column that holds a user's text.
pub(crate) fn text(row: &AnyRow, column: usize) -> Result<String> {
    String::from_utf8(row.try_get(column)?)
        .map_err(|_| Error::Failed("it holds text that is not UTF-8".into()))
}

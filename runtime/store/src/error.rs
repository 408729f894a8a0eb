//! What can go wrong, and whether waiting may mend it.

pub type Result<T> = std::result::Result<T, Error>;

/// No message holds a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// What was asked for cannot be done, and nothing was changed.
    #[error("{0}")]
    Refused(String),
    /// It is away, busy or starting up.
    #[error("the database is not answering: {0}")]
    Unavailable(String),
    #[error("the database failed: {0}")]
    Failed(String),
    #[error("cannot open the saved data at {place}: {cause}")]
    Open { place: String, cause: String },
}

impl Error {
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolTimedOut, Protocol, Tls};
        match error {
            Database(error) if error.code().is_some_and(|code| may_pass(&code)) => {
                Self::Unavailable(error.message().into())
            }
            Database(error) => Self::Failed(error.message().into()),
            Io(error) => Self::Unavailable(error.to_string()),
            PoolTimedOut => Self::Unavailable("no connection could be made".into()),
            Tls(_) | Protocol(_) => Self::Unavailable(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

fn may_pass(code: &str) -> bool {
    const SQLITE_BUSY: u16 = 5;
    const SQLITE_LOCKED: u16 = 6;
    // In order: a broken connection, a standby after a failover, a transaction that stalled or lost
    // a race, too many connections, a lock that was not had in time, a shutdown or a cancellation.
    const POSTGRES: [&str; 7] = ["08", "25006", "25P03", "40", "53300", "55P03", "57"];
    // PostgreSQL's codes have five characters. SQLite's are shorter, and the low byte is the kind.
    match code.parse::<u16>() {
        Ok(number) if code.len() < 5 => matches!(number & 0xff, SQLITE_BUSY | SQLITE_LOCKED),
        _ => POSTGRES.iter().any(|class| code.starts_with(class)),
    }
}

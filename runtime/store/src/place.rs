//! Where a database is, and the few words in which the two kinds differ.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::ConnectOptions;
use sqlx::any::AnyConnectOptions;

pub(crate) struct Dialect {
    /// Run on each new connection.
    pub prepare: &'static str,
    pub begin: &'static str,
    /// Keeps other processes from migrating until this transaction ends.
    pub lock_schema: &'static str,
    pub bytes: &'static str,
    /// Milliseconds since 1970, by the database's clock, so that servers need not agree on the time.
    pub now: &'static str,
    /// How a statement with many parameters writes the one with this number, counted from 1.
    pub parameter: fn(usize) -> String,
}

const SQLITE: Dialect = Dialect {
    // The cache and the log each hold the 16 MB of pages that a few full batches touch.
    prepare: "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = 4096; \
              PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 33554432",
    begin: "BEGIN IMMEDIATE",
    lock_schema: "SELECT 1",
    bytes: "BLOB",
    now: "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
    // To bind a numbered one, sqlx has SQLite search through all of them.
    parameter: |_| "?".into(),
};

const POSTGRES: Dialect = Dialect {
    prepare: "SET client_min_messages = error",
    // The timeout frees the locks of a server that froze or was cut off.
    begin: "BEGIN ISOLATION LEVEL READ COMMITTED; \
            SET LOCAL idle_in_transaction_session_timeout = '5s'",
    // The number is "kumpu" in ASCII.
    lock_schema: "SELECT 1 FROM pg_advisory_xact_lock(461531607157)",
    bytes: "BYTEA",
    now: "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)",
    parameter: |number| format!("${number}"),
};

/// sqlx would log any other option with its value, which might be a password.
const OPTIONS: &str =
    "application_name dbname host options password port sslcert sslkey sslmode sslrootcert user";

/// Says where `place` is, with no password.
pub(crate) fn describe(place: &Path) -> String {
    let text = place.to_string_lossy();
    if is_path(&text) {
        return text.into();
    }
    // In a URL that is not well formed, there is no telling where the password is.
    let Ok(options) = postgres_options(&text) else { return "the URL given".into() };
    let url = options.database_url;
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("postgres://{}{port}{}", url.host_str().unwrap_or_default(), url.path())
}

/// Reads a `postgres://` URL, or the path of an SQLite file, whose folder is made.
pub(crate) fn resolve(place: &Path) -> Result<(AnyConnectOptions, &'static Dialect), String> {
    let text = place.to_string_lossy();
    let (options, dialect) = if is_path(&text) {
        (sqlite_options(place)?, &SQLITE)
    } else if cfg!(feature = "postgres") {
        (postgres_options(&text).and_then(check_tls)?, &POSTGRES)
    } else {
        return Err("this program keeps saved data in SQLite alone. Give a file's path".into());
    };
    Ok((options.disable_statement_logging(), dialect))
}

/// A mistyped URL must not become the name of a new, empty file.
fn is_path(text: &str) -> bool {
    // One letter is a drive on Windows.
    let is_scheme = |word: &str| word.len() > 1 && !word.contains(['/', '\\']);
    !text.split_once(':').is_some_and(|(word, _)| is_scheme(word)) && !text.contains("password=")
}

fn postgres_options(text: &str) -> Result<AnyConnectOptions, String> {
    if !text.starts_with("postgres://") && !text.starts_with("postgresql://") {
        return Err("give postgres://USER:PASSWORD@HOST/DATABASE, or an SQLite file's path".into());
    }
    let whole = |options: &AnyConnectOptions| {
        let url = &options.database_url;
        let known = |name: &str| OPTIONS.split(' ').any(|option| option == name);
        !url.path().contains('@')
            && url.fragment().is_none()
            && url.query_pairs().all(|(name, _)| known(&name))
    };
    text.parse().ok().filter(whole).ok_or_else(|| {
        format!(
            "it is not well formed. In a password, write @ as %40, / as %2F, ? as %3F and # as %23. \
             The options are: {OPTIONS}"
        )
    })
}

/// sqlx ignores a root certificate unless the mode verifies, and does not name a file that it lacks.
fn check_tls(options: AnyConnectOptions) -> Result<AnyConnectOptions, String> {
    let given: HashMap<_, _> = options.database_url.query_pairs().collect();
    let verifies = given.get("sslmode").is_some_and(|mode| mode.starts_with("verify-"));
    if given.contains_key("sslrootcert") && !verifies {
        return Err("sslrootcert would check nothing. Add sslmode=verify-full".into());
    }
    for name in ["sslrootcert", "sslcert", "sslkey"] {
        if let Some(Err(error)) = given.get(name).map(|path| File::open(&**path)) {
            return Err(format!("the file given as {name} cannot be read: {error}"));
        }
    }
    Ok(options)
}

fn sqlite_options(path: &Path) -> Result<AnyConnectOptions, String> {
    // Absolute, so that SQLite does not take it for `:memory:` or a `file:` URI.
    let path = std::path::absolute(path).map_err(|error| error.to_string())?;
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(|error| error.to_string())?;
    }
    let text = path.to_str().ok_or("SQLite needs a path that is valid Unicode")?;
    let url = format!("sqlite:{}?mode=rwc", utf8_percent_encode(text, NON_ALPHANUMERIC));
    url.parse().map_err(|error: sqlx::Error| error.to_string())
}

//! A real PostgreSQL for tests and benchmarks, which `./dev postgres` starts and clears away.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::{Connection, Executor, PgConnection};

/// It stops when its input closes, which is when this process ends, in whatever way.
static CLUSTER: LazyLock<(Child, String)> = LazyLock::new(|| {
    let mut dev = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../dev"));
    dev.arg("postgres").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = dev.spawn().expect("./dev runs");
    let url = child.stdout.take().and_then(|output| BufReader::new(output).lines().next()?.ok());
    (child, url.expect("./dev postgres starts PostgreSQL"))
});

/// The URL of a new, empty database.
pub fn postgres() -> String {
    static MADE: AtomicU32 = AtomicU32::new(0);
    let name = format!("scratch_{}", MADE.fetch_add(1, Ordering::Relaxed));
    let url = &CLUSTER.1;
    let create = async {
        let mut connection = PgConnection::connect(url).await?;
        connection.execute(format!("CREATE DATABASE {name}").as_str()).await?;
        connection.close().await
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.expect("a runtime starts").block_on(create).expect("a database can be made");
    format!("{}{name}", url.trim_end_matches("postgres"))
}

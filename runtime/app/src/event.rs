//! What a running program reports. `--json` prints each as it is serialised here.

use std::net::SocketAddr;

use kumpu_pack::Problem;
use kumpu_sim::Output;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// Hosting began. `address` is the one that the icon `code` stands for.
    Listening {
        port: u16,
        code: Vec<String>,
        address: SocketAddr,
        game: String,
    },
    /// A game on the network: reported once.
    Found {
        game: String,
        address: SocketAddr,
        players: u32,
        max_players: u32,
        host: String,
    },
    Joined {
        player: u32,
        name: String,
    },
    Left {
        player: u32,
        name: String,
    },
    /// Bytes of the host's game that have arrived.
    Download {
        done: u64,
        total: u64,
    },
    Started,
    Reloaded {
        tick: u64,
        version: String,
    },
    ScriptError(Problem),
    Print {
        text: String,
        file: String,
        line: Option<u32>,
    },
    /// A table with `tick`, `state`, `players` and `entities`.
    State(serde_json::Value),
    /// The match went on without this guest, or ended.
    Ended {
        reason: String,
    },
    /// A case of `kumpu test` has run.
    Test {
        file: String,
        name: String,
        passed: bool,
    },
    /// The program cannot go on.
    Error {
        message: String,
    },
    Summary(Summary),
}

/// Totals over the life of the program.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub ticks: u64,
    pub snapshots: u64,
    /// UDP payload.
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// All of a tick's work, with receiving and sending and without drawing.
    pub tick_ms: Percentiles,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
}

impl From<Output> for Event {
    fn from(output: Output) -> Self {
        match output {
            Output::Print { text, file, line } => Self::Print { text, file, line },
            Output::Error(problem) => Self::ScriptError(problem),
        }
    }
}

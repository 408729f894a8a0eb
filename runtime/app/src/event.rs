//! What a running program reports. `--json` prints each as it is serialised here.

use std::net::SocketAddr;

use kumpu_pack::Problem;
use kumpu_sim::Output;
use kumpu_sync::rooms::RoomInfo;
use kumpu_sync::{ChatLine, Notice};
use serde::Serialize;

use crate::session::room_icons;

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
    /// A room on a server: each that it lists, and the one that this guest is given.
    Room {
        code: Vec<String>,
        game: String,
        players: u32,
        max_players: u32,
        started: bool,
    },
    /// The relay has given this host a code.
    Online {
        code: Vec<String>,
    },
    /// The host keeps trying, and its neighbours can still join.
    Offline {
        reason: String,
    },
    /// An online guest asks to be let in.
    Knock {
        name: String,
    },
    /// Whether an online guest reaches its host without the relay.
    Path {
        direct: bool,
    },
    HostChanged {
        player: u32,
    },
    /// The host is silent, and no other guest is there to agree that it is gone.
    Stranded,
    Chat {
        player: u32,
        name: String,
        text: String,
        is_icon: bool,
    },
    /// The host plays a game of which this device lacks so many bytes.
    Offer {
        game: String,
        bytes: u64,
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

impl Event {
    /// Nothing for an ending, which may be an error.
    pub fn of(notice: Notice) -> Option<Self> {
        Some(match notice {
            Notice::Joined { player, name } => Self::Joined { player: player.0, name },
            Notice::Left { player, name } => Self::Left { player: player.0, name },
            Notice::Started => Self::Started,
            Notice::Reloaded { tick, version } => {
                Self::Reloaded { tick: tick.0, version: version.to_string() }
            }
            Notice::Output(output) => output.into(),
            Notice::State(state) => Self::State(state),
            Notice::Offer { game, bytes } => Self::Offer { game, bytes },
            Notice::HostChanged { player } => Self::HostChanged { player: player.0 },
            Notice::Chat(ChatLine { player, name, text, is_icon }) => {
                Self::Chat { player: player.0, name, text, is_icon }
            }
            Notice::Knock(knock) => Self::Knock { name: knock.name },
            Notice::Ended(_) => return None,
        })
    }

    pub(crate) fn room(room: &RoomInfo) -> Self {
        let RoomInfo { players, max_players, started, .. } = *room;
        Self::Room {
            code: room_icons(&room.code),
            game: room.game.clone(),
            players,
            max_players,
            started,
        }
    }
}

impl From<Output> for Event {
    fn from(output: Output) -> Self {
        match output {
            Output::Print { text, file, line } => Self::Print { text, file, line },
            Output::Error(problem) => Self::ScriptError(problem),
        }
    }
}

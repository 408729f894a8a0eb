//! What the program tells the shell, and what the shell asks of the program.

use std::time::Duration;

use kumpu_pack::Problem;
use serde::Serialize;

/// All that the shell shows. `types/shell.lua` describes the same to Lua.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Status {
    /// The name of the game that Host Game would start.
    pub game: String,
    /// This player's name.
    pub name: String,
    pub step: Step,
    /// Set in [`Step::Lobby`] and [`Step::Playing`].
    pub lobby: Option<Lobby>,
    /// Set in [`Step::Offer`] and [`Step::Downloading`].
    pub download: Option<Download>,
    /// How many icons a code has on this network. The player may enter more or fewer.
    pub code_length: usize,
    /// The games on the network, while [`Command::Find`] is on.
    pub found: Vec<Found>,
    /// Why hosting, joining or a match ended. Shown in [`Step::Idle`] until [`Command::Dismiss`].
    pub trouble: Option<Trouble>,
    /// A save that was refused. Shown over everything for as long as it is set.
    pub problem: Option<Problem>,
    /// Whether [`Command::Restart`] is offered with the problem.
    pub can_restart: bool,
    /// The host has been silent for a while.
    pub reconnecting: bool,
    /// Set in [`Step::Playing`] when the match is a recording.
    pub replay: Option<Replay>,
    /// How many seconds [`Command::Rewind`] can go back. Zero except on a host.
    pub rewindable: f64,
}

/// In seconds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Replay {
    pub position: f64,
    pub length: f64,
    pub paused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// In no match. The shell itself moves between the menu, Join and Find.
    #[default]
    Idle,
    Connecting,
    Offer,
    Downloading,
    Lobby,
    Playing,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Lobby {
    pub game: String,
    /// Icon names. Empty where the code is not known.
    pub code: Vec<String>,
    pub seats: Vec<Seat>,
    pub min_players: u32,
    pub max_players: u32,
    pub locked: bool,
    /// Whether this device is the host.
    pub hosting: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Seat {
    pub player: u32,
    pub seat: u32,
    pub name: String,
    pub is_me: bool,
    pub is_host: bool,
    pub is_bot: bool,
    pub connected: bool,
    pub spectator: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Download {
    pub game: String,
    /// In bytes.
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Found {
    /// Comes back in [`Command::JoinFound`].
    pub address: String,
    pub game: String,
    /// The host's name. It may be empty.
    pub host: String,
    /// Icon names. It may be empty.
    pub code: Vec<String>,
    pub players: u32,
    pub max_players: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "text")]
pub enum Trouble {
    /// The code's check icon does not fit.
    WrongIcon,
    NoAnswer,
    Full,
    Locked,
    Incompatible,
    Removed,
    HostLeft,
    Lost,
    /// Anything else, as a sentence.
    Other(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Host,
    /// Icon names, not yet checked.
    Join(Vec<String>),
    /// Starts or stops looking for games.
    Find(bool),
    /// A [`Found::address`].
    JoinFound(String),
    /// The name as typed, after each change.
    Rename(String),
    /// Fetch the host's game.
    Agree,
    Start,
    AddBot,
    /// A [`Seat::player`].
    Remove(u32),
    Lock(bool),
    /// Back out of any step, to [`Step::Idle`].
    Leave,
    /// Restart the match under the version that was refused.
    Restart,
    /// Clear [`Status::trouble`].
    Dismiss,
    /// The overlay's sliders: the added round trip, and the loss each way.
    Link {
        lag_ms: f32,
        loss_percent: f32,
    },
    /// Stops a replay, or lets it go on.
    Pause(bool),
    /// Moves a replay to this time from its start.
    Seek(Duration),
    /// Takes the live match back by this much, for everyone.
    Rewind(Duration),
    Quit,
}

/// What the overlay draws its graphs from.
#[derive(Clone, Debug, Default)]
pub struct Measures {
    pub rtt: Option<Duration>,
    /// Totals of UDP payload since the start.
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// The total of ticks since the start.
    pub ticks: u64,
    /// The time spent in each script since the last measures.
    pub script_times: Vec<(String, Duration)>,
    /// Where the sliders stand.
    pub lag_ms: f32,
    pub loss_percent: f32,
}

//! What the program tells the shell, and what the shell asks of the program.

use std::time::Duration;

use kumpu_pack::Problem;
use serde::Serialize;

/// All that the shell shows. `types/shell.lua` describes the same to Lua.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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
    /// How many icons the code of a server's room has, and that of an online match.
    pub room_code_length: usize,
    pub online_code_length: usize,
    /// The addresses in the settings. Empty where none is set.
    pub server: String,
    pub relay: String,
    /// The server's rooms, while [`Command::Browse`] is on. Nothing until it has answered.
    pub rooms: Option<Vec<Room>>,
    /// Why the last try at listing them failed.
    pub rooms_trouble: Option<Trouble>,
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
    /// Whether [`Command::CarryOn`] is offered.
    pub can_carry_on: bool,
    /// How many times this match has had a new host. The shell announces each.
    pub host_changes: u32,
    /// Set in [`Step::Playing`] when the match is a recording.
    pub replay: Option<Replay>,
    /// How many seconds [`Command::Rewind`] can go back. Zero except on a host.
    pub rewindable: f64,
}

/// In seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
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
    /// The host of an online match has been asked to let this player in.
    Knocking,
    Offer,
    Downloading,
    Lobby,
    Playing,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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
    /// Whether it is a room on a server, which no player hosts.
    pub on_server: bool,
    pub online: Online,
    /// Icon names, while [`Online::On`].
    pub online_code: Vec<String>,
    /// Online guests who wait for [`Command::LetIn`].
    pub knocks: Vec<Knock>,
    /// Nothing where the game has no chat.
    pub chat: Option<Chat>,
}

/// Whether a player's own match can be joined through the relay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Online {
    #[default]
    Off,
    Asking,
    On,
    /// The relay does not answer.
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Knock {
    pub id: u32,
    pub name: String,
}

/// What may be said.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Chat {
    pub phrases: Vec<String>,
    pub icons: Vec<String>,
    pub free_text: bool,
}

/// A line of chat.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Said {
    pub player: u32,
    pub name: String,
    /// A phrase, typed text, or the name of an icon.
    pub text: String,
    pub is_icon: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Room {
    /// Icon names. They come back in [`Command::Join`].
    pub code: Vec<String>,
    pub game: String,
    pub players: u32,
    pub max_players: u32,
    pub started: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Seat {
    pub player: u32,
    pub seat: u32,
    pub name: String,
    pub is_me: bool,
    pub is_host: bool,
    pub is_bot: bool,
    pub connected: bool,
    pub spectator: bool,
    /// The host passes on nothing that this player says.
    pub muted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Download {
    pub game: String,
    /// In bytes.
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Found {
    /// Comes back in [`Command::JoinFound`].
    pub address: String,
    pub game: String,
    /// The host's name. It may be empty.
    pub host: String,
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
    Banned,
    NotLetIn,
    NoSuchRoom,
    /// The server is shutting down.
    Closing,
    HostLeft,
    /// Nobody could take over, since the game hides things from its players.
    HostLeftSecrets,
    Lost,
    /// The code is for a server or a relay, and the settings name none.
    NoServer,
    NoRelay,
    /// The server or the relay in the settings does not answer.
    ServerSilent,
    RelaySilent,
    /// Anything else, as a sentence.
    Other(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Host,
    /// Icon names, not yet checked. Their number tells a room's or an online code from a local one.
    Join(Vec<String>),
    /// Starts or stops looking for games.
    Find(bool),
    /// A [`Found::address`].
    JoinFound(String),
    /// Starts or stops listing the server's rooms.
    Browse(bool),
    /// Any room on the server that has a free seat.
    QuickJoin,
    NewRoom,
    /// An address as typed, once it is confirmed. Empty for none.
    SetServer(String),
    SetRelay(String),
    /// Opens the match to online guests, or closes it to more.
    GoOnline(bool),
    /// Answers a [`Knock::id`].
    LetIn(u32, bool),
    /// Hosts the match on this device, since the host is gone.
    CarryOn,
    /// A phrase, the name of an icon, or typed text.
    Say(String),
    /// A [`Seat::player`]. The screen hides their chat itself, and a host stops passing it on.
    Mute(u32, bool),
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

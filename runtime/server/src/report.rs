//! What a running server reports. `--json` prints each as it is serialised here.

use std::fmt::{self, Display};

use kumpu_app::Event;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub news: News,
    /// The code of the room that it comes from, if it comes from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum News {
    /// What a player's own host would report too.
    Match(Event),
    Server(ServerEvent),
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum ServerEvent {
    RoomOpened,
    RoomClosed,
    /// The room has ended against its will. The others go on.
    RoomFailed {
        reason: String,
    },
    /// New rooms run this version, and running ones are switching to it.
    Deployed {
        version: String,
    },
    /// The server goes on under the version that it had.
    DeployRefused {
        reason: String,
    },
    Draining {
        seconds: f64,
    },
    /// Matches go on, but saved data and the other servers are out of reach.
    StoreLost {
        reason: String,
    },
    StoreBack,
}

impl From<Event> for News {
    fn from(event: Event) -> Self {
        Self::Match(event)
    }
}

impl From<ServerEvent> for News {
    fn from(event: ServerEvent) -> Self {
        Self::Server(event)
    }
}

impl Display for ServerEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RoomOpened => write!(f, "The room is open."),
            Self::RoomClosed => write!(f, "The room is closed."),
            Self::RoomFailed { reason } => write!(f, "The room failed: {reason}"),
            Self::Deployed { version } => write!(f, "Version {version:.8} is deployed."),
            Self::DeployRefused { reason } => write!(f, "Nothing was deployed. {reason}"),
            Self::Draining { seconds } => write!(f, "Matches have {seconds} s to finish."),
            Self::StoreLost { reason } => write!(f, "The store is out of reach: {reason}"),
            Self::StoreBack => write!(f, "The store answers again."),
        }
    }
}

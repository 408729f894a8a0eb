//! Why a guest's match is over.

use kumpu_net::{Bytes, Closed};
use kumpu_pack::Problem;
use serde::{Deserialize, Serialize};

use crate::name::printable;
use crate::wire::{Malformed, Parting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Ending {
    #[error("Nobody answered.")]
    NoAnswer,
    #[error("That game runs on another version of Kumpu.")]
    Incompatible,
    #[error("That match is full.")]
    Full,
    #[error("That match is locked.")]
    Locked,
    #[error("The host removed you from the match.")]
    Removed,
    #[error("The host ended the match.")]
    HostLeft,
    #[error("The connection to the host was lost.")]
    Lost,
    #[error("The host's game cannot be run: {0}")]
    BadGame(Problem),
    /// A server's word that the room is on another. The program dials that.
    #[error("That room is on another server, at {address}.")]
    Moved { address: String, room: String },
    #[error("You are banned from that server.")]
    Banned,
    #[error("No room has that code.")]
    NoSuchRoom,
    #[error("The server is shutting down.")]
    Closing,
    #[error("The room failed, and its match is over.")]
    RoomFailed,
    #[error("The host did not let you in.")]
    NotLetIn,
    #[error(
        "The host is gone. This game hides things from its players, so no guest can take over."
    )]
    HostLeftSecrets,
    #[error("The host is gone, and the guest who takes over cannot be reached from here.")]
    HostLeftOutOfReach,
    #[error("The connection was closed, because one side sent too much or what makes no sense.")]
    Misbehaved,
}

impl Ending {
    /// For `Endpoint::close`.
    pub fn to_reason(&self) -> Bytes {
        Parting::Ended(self.clone()).to_reason()
    }
}

/// For a peer that does not try again, and follows no heir.
impl From<Closed> for Ending {
    fn from(why: Closed) -> Self {
        let reason = match why {
            Closed::NoAnswer => return Self::NoAnswer,
            Closed::Incompatible => return Self::Incompatible,
            Closed::TimedOut => return Self::Lost,
            Closed::Misbehaved => return Self::Misbehaved,
            Closed::ByPeer(reason) => reason,
        };
        match Parting::from_reason(&reason) {
            Some(Parting::Ended(Self::Moved { address, room })) => {
                Self::Moved { address: printable(&address, 256), room }
            }
            // A guest judges a game for itself, so these would only be a stranger's words.
            Some(Parting::Ended(Self::BadGame(_))) => Self::Lost,
            Some(Parting::Ended(ending)) => ending,
            Some(Parting::Follow(_)) => Self::HostLeft,
            _ => Self::Lost,
        }
    }
}

impl From<Malformed> for Ending {
    fn from(_: Malformed) -> Self {
        Self::Misbehaved
    }
}

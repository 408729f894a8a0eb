//! Why a server could not start or do as it was asked, in words for its operator.

use kumpu_pack::Problem;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadPack(#[from] Problem),
    #[error(
        "This server runs {running:?}, and that pack is {offered:?}. Saved data goes by the \
         game's name, so start a server of its own for it."
    )]
    OtherGame { running: String, offered: String },
    #[error("--bots {wanted} is too many: the game's max_players is {most}.")]
    TooManyBots { wanted: u32, most: u32 },
    #[error("--rooms {wanted} is more than --max-rooms, which is {most}.")]
    TooManyRooms { wanted: u32, most: u32 },
    #[error("Other servers cannot send players to {0}. Give --advertise HOST:PORT.")]
    NoAddress(std::net::SocketAddr),
    #[error("The store no longer holds the pack of version {0}. Deploy it again.")]
    PackGone(String),
    #[error("This server has no room with that code.")]
    NoSuchRoom,
    #[error("That room has no such player.")]
    NoSuchPlayer,
    #[error("{0}")]
    Store(#[from] kumpu_store::Error),
    /// What can go wrong for a player's host too.
    #[error("{0}")]
    Program(#[from] kumpu_app::Error),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Program(error.into())
    }
}

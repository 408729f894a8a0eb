//! Why a program could not start or go on, in words for whoever ran it.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use kumpu_net::relay::Failure;
use kumpu_pack::Problem;
use kumpu_sync::Ending;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Game(#[from] Problem),
    #[error("This account has no home folder for settings. Name a folder with --data-dir.")]
    NoHome,
    #[error("The data folder {} cannot be used: {cause}. Name another with --data-dir.", folder.display())]
    Data { folder: PathBuf, cause: io::Error },
    #[error("Port {0} is in use by another program. Choose another with --port, or leave it out.")]
    PortTaken(u16),
    #[error("The address {address} cannot be used: {cause}. Check --bind and --port.")]
    Bind { address: SocketAddr, cause: io::Error },
    #[error("{0} cannot be reached from the address given with --bind: one is IPv4 and one IPv6.")]
    OtherFamily(SocketAddr),
    #[error("--start {wanted} can never be met: the game's max_players is {most}.")]
    StartNeverMet { wanted: u32, most: u32 },
    #[error("--bots {wanted} is too many: the game's max_players is {most}, and you take a seat.")]
    TooManyBots { wanted: u32, most: u32 },
    #[error(
        "The host plays {game:?}, and this device lacks {bytes} bytes of it. \
         Add --download to fetch them."
    )]
    NeedsDownload { game: String, bytes: u64 },
    #[error("{} exists, and a recording never overwrites. Give --record a new name.", .0.display())]
    RecordingExists(PathBuf),
    #[error("The recording {} cannot be written: {cause}.", path.display())]
    Recording { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    Replay { path: PathBuf, cause: String },
    #[error("{0}")]
    Ended(Ending),
    #[error("{0}")]
    Address(String),
    #[error(
        "That is the code of a room on a server, and no server is set. Give its HOST:PORT, with the code after --room."
    )]
    NoServer,
    #[error(
        "Playing online needs a relay, and none is set. Name one with --relay or in the settings."
    )]
    NoRelay,
    #[error("{0}")]
    Relay(Failure),
    #[error("Saved data cannot be kept: {0}")]
    Store(String),
    #[error("The system refused a request: {0}.")]
    System(#[from] io::Error),
    #[error("Kumpu met a fault of its own. The details are on standard error.")]
    Crashed,
}

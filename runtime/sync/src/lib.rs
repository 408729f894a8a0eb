//! Host and guest: seats, bots, snapshots, prediction and reload.
//!
//! Both take `(now, datagram)` and give back datagrams and notices. This crate owns no socket,
//! thread or clock, so [`table`] can run a whole match on a seeded bad network.

mod blend;
mod guest;
mod host;
mod lane;
mod local;
mod name;
mod notices;
mod peer;
mod replay;
pub mod table;
pub mod wire;

pub use guest::{Guest, Quality, Shelf};
pub use host::Host;
pub use name::clean_name;
pub use peer::{Driver, Ending, Lobby, Notice, Peer, Seat, SeatWish, Setup, Stats};
pub use replay::Replay;

/// How long a seat waits for a player whose link is down.
pub const GRACE: std::time::Duration = std::time::Duration::from_secs(60);

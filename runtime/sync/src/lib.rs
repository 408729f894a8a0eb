//! Host and guest: seats, bots, snapshots, prediction and reload.
//!
//! Both take `(now, datagram)` and give back datagrams and notices. This crate owns no socket,
//! thread or clock, so [`table`] can run a whole match on a seeded bad network.

mod backlog;
mod blend;
mod chat;
mod device;
mod drone;
mod ending;
mod guest;
mod host;
mod lane;
mod lobby;
mod local;
mod name;
mod notices;
mod peer;
mod prefetch;
mod replay;
pub mod rooms;
pub mod table;
pub mod wire;

pub use chat::{ChatLine, WordFilter};
pub use drone::{Drone, Flight, Hangar};
pub use ending::Ending;
pub use guest::{Destination, Guest, Quality, Shelf, Succession};
pub use host::{Host, Knock, Member};
pub use lobby::{Lobby, Seat};
pub use name::clean_name;
pub use peer::{Driver, Notice, Peer, SeatWish, Setup, Stats};
pub use replay::Replay;

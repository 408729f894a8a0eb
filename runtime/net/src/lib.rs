//! From datagrams to connections: encryption, reliable and unreliable delivery, icon codes,
//! discovery, and a simulated bad link. docs/transport.md describes what goes on the wire.
//!
//! This crate owns no socket, thread or clock, and must not know what the messages mean. Time is an
//! argument, `now`: a [`std::time::Duration`] since any fixed start, which never goes back.

mod bucket;
pub mod code;
mod connection;
pub mod discovery;
mod endpoint;
mod event;
mod handshake;
mod identity;
mod lanes;
mod link;
mod network;
mod outbox;
mod ration;
pub mod relay;
mod secret;
mod wire;

pub use bucket::Bucket;
pub use bytes::Bytes;
pub use endpoint::{Endpoint, Handover};
pub use event::{Channel, Closed, ConnectionId, Event, Traffic};
pub use identity::{Identity, PublicKey};
pub use link::{Link, Pipe};
pub use network::{Interface, Network};
pub use ration::subscriber;
pub use wire::{Route, route_of};

/// Raise this with any change to what peers say to each other, in this crate or above it.
pub const PROTOCOL: u16 = 2;

/// A receive buffer of this size holds any datagram.
pub const MAX_DATAGRAM: usize = 1280;
/// What a datagram adds to the unreliable payload that it carries.
pub const OVERHEAD: usize = 21;
pub const MAX_UNRELIABLE: usize = 1190;
pub const MAX_MESSAGE: usize = 256 << 10;
/// The longest reason for closing.
pub const MAX_REASON: usize = 512;
/// The longest name of a room, in bytes.
pub const MAX_ROOM: usize = 128;
/// Half of the routes that there are, so that an unused one is quickly found.
pub const MAX_CONNECTIONS: usize = 16_384;

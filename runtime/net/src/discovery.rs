//! Finding games on the local network. Hosts announce themselves by broadcast. Seekers also ask, and
//! get a direct reply, so it is enough for broadcasts to pass in one direction.
//!
//! Both send from the program's main socket. Both must be given what arrives on the shared socket
//! at [`Network::discovery_bind`], and what [`is_discovery`] on the main one.

mod announcer;
mod message;
mod seeker;

use std::{collections::VecDeque, net::SocketAddr};

use bytes::Bytes;

use crate::{Network, code, wire::MAGIC};
pub use {
    announcer::Announcer,
    seeker::{Found, Seeker},
};

pub const PORT: u16 = code::PORTS.start - 1;

/// What a host says of its match. Long names are cut, and control characters dropped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Advert {
    pub game: String,
    /// The name of the player who hosts.
    pub host: String,
    pub players: u32,
    pub max_players: u32,
    pub locked: bool,
    pub started: bool,
}

/// Tells discovery's datagrams from a connection's.
pub fn is_discovery(datagram: &[u8]) -> bool {
    datagram.starts_with(MAGIC)
}

type Transmits = VecDeque<(SocketAddr, Bytes)>;

fn broadcast(network: &Network, datagram: Bytes, transmits: &mut Transmits) {
    transmits.extend(network.broadcasts().map(|ip| ((ip, PORT).into(), datagram.clone())));
}

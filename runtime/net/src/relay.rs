//! Playing online from home. docs/online.md describes it.
//!
//! A [`Relay`] has a public address. Each player's [`Agent`] keeps an encrypted connection to it, on
//! the socket of the match. The match's own datagrams, sealed already, travel inside those, or
//! straight between the players once they have punched through their routers. The match sees each
//! online peer at one made-up address, whichever way is in use.

mod agent;
mod member;
mod message;
mod service;
mod ticket;

use crate::{connection::Terms, discovery, wire::PACKED_SIZE};
pub use {
    agent::{Agent, Status},
    member::is_online,
    message::kind,
    service::{Counts, Limits, Relay},
};

pub const PORT: u16 = discovery::PORT - 1;

/// The connection between an agent and the relay. A host's carries all of its guests.
const TUNNEL: Terms = Terms {
    largest_payload: message::DATA_HEADER + PACKED_SIZE,
    has_channels: false,
    datagrams_per_second: 20_000.0,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("The relay does not answer. Check its address, and that you are on the internet.")]
    Unreachable,
    #[error("The relay runs another version of Kumpu.")]
    Incompatible,
    #[error("The relay is full. Try again later.")]
    Busy,
    #[error(
        "No match has that code. Ask the host for it again, and check that you use the same relay."
    )]
    NoSuchCode,
    #[error("Too many wrong codes have been tried. Wait a minute, and try again.")]
    TooManyGuesses,
    #[error("That match has as many online guests as the relay allows.")]
    MatchFull,
    #[error("The relay named a host that does not own that code. Do not use this relay.")]
    Forged,
}

impl Failure {
    /// What a relay may close a connection for. The reason is one byte, its place here.
    const REASONS: [Self; 4] =
        [Self::Busy, Self::NoSuchCode, Self::TooManyGuesses, Self::MatchFull];

    fn to_reason(self) -> bytes::Bytes {
        Self::REASONS
            .iter()
            .position(|&it| it == self)
            .map(|place| place as u8)
            .into_iter()
            .collect()
    }

    fn of_reason(reason: &[u8]) -> Self {
        let known = reason.first().and_then(|&place| Self::REASONS.get(usize::from(place)));
        known.copied().unwrap_or(Self::Unreachable)
    }
}

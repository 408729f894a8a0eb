//! What an endpoint hands back.

use bytes::Bytes;

use crate::PublicKey;

/// Names a connection within one endpoint. It is never reused, and never sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// Each is reliable and ordered, and neither waits for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    Messages,
    Files,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The peer has proved that it holds `key`. `room` is what the connecting side asked for.
    Connected {
        id: ConnectionId,
        key: PublicKey,
        room: String,
    },
    Message {
        id: ConnectionId,
        channel: Channel,
        message: Bytes,
    },
    /// At most once, in any order.
    Unreliable {
        id: ConnectionId,
        payload: Bytes,
    },
    /// The last event of a connection. One that was closed here with `close` has none.
    Closed {
        id: ConnectionId,
        why: Closed,
    },
}

impl Event {
    pub fn id(&self) -> ConnectionId {
        let (Self::Connected { id, .. }
        | Self::Message { id, .. }
        | Self::Unreliable { id, .. }
        | Self::Closed { id, .. }) = self;
        *id
    }

    pub(crate) fn id_mut(&mut self) -> &mut ConnectionId {
        let (Self::Connected { id, .. }
        | Self::Message { id, .. }
        | Self::Unreliable { id, .. }
        | Self::Closed { id, .. }) = self;
        id
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Closed {
    NoAnswer,
    /// The host has another [`crate::PROTOCOL`].
    Incompatible,
    /// Ten seconds of silence.
    TimedOut,
    ByPeer(Bytes),
    /// One side broke the protocol, flooded, or had more to send than the other would take.
    Misbehaved,
}

/// Bytes of UDP payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub sent: u64,
    pub received: u64,
}

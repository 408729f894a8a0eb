//! Messages of any size over a connection's reliable channel, which takes only so much at once.

use std::collections::VecDeque;

use kumpu_net::{Bytes, Channel, ConnectionId, Endpoint};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::wire::Malformed;

/// Each piece starts with a byte that says whether more of its message follow.
const PIECE: usize = 32 << 10;
/// Bytes that may wait for a slow peer.
const MAX_BACKLOG: usize = 64 << 20;

pub(crate) struct Lane {
    pub id: ConnectionId,
    waiting: VecDeque<Bytes>,
    backlog: usize,
    partial: Vec<u8>,
    /// The largest message that the other side may send.
    limit: usize,
}

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("postcard writes any of our messages")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    postcard::from_bytes(bytes).map_err(|_| Malformed)
}

impl Lane {
    pub fn new(id: ConnectionId, limit: usize) -> Self {
        Self { id, waiting: VecDeque::new(), backlog: 0, partial: Vec::new(), limit }
    }

    pub fn send(&mut self, message: &impl Serialize) {
        let bytes = encode(message);
        let pieces = bytes.len().div_ceil(PIECE);
        for (at, piece) in bytes.chunks(PIECE).enumerate() {
            self.backlog += piece.len() + 1;
            self.waiting.push_back([&[u8::from(at + 1 < pieces)], piece].concat().into());
        }
    }

    /// Hands over what the channel has room for. False when the peer has fallen hopelessly behind.
    pub fn pump(&mut self, endpoint: &mut Endpoint) -> bool {
        let fits = |piece: &mut Bytes, room: usize| piece.len() <= room;
        while let Some(piece) = self
            .waiting
            .pop_front_if(|piece| fits(piece, endpoint.room_in(self.id, Channel::Messages)))
        {
            self.backlog -= piece.len();
            endpoint.send(self.id, Channel::Messages, piece);
        }
        self.backlog <= MAX_BACKLOG
    }

    /// Takes a piece, and gives the message if that was its last.
    pub fn receive<T: DeserializeOwned>(&mut self, piece: &[u8]) -> Result<Option<T>, Malformed> {
        let (&more, bytes) = piece.split_first().ok_or(Malformed)?;
        if self.partial.len() + bytes.len() > self.limit {
            return Err(Malformed);
        }
        self.partial.extend_from_slice(bytes);
        if more != 0 { Ok(None) } else { decode(&std::mem::take(&mut self.partial)).map(Some) }
    }
}

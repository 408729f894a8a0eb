//! Messages of any size over a connection's reliable channel, which takes only so much at once.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use kumpu_net::{Bucket, Bytes, Channel, ConnectionId, Endpoint};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::wire::Malformed;

/// Each piece starts with a byte that says whether more of its message follow.
const PIECE: usize = 32 << 10;
/// What a piece counts for beyond its bytes, in the backlog and in a rate.
const OVERHEAD: usize = 64;
/// Bytes that may wait for a slow peer.
const MAX_BACKLOG: usize = 64 << 20;
/// Bytes a second that a guest sends, and at once.
const PACE: (f64, f64) = (131_072.0, 524_288.0);
/// What a host takes before it calls that a flood. The burst holds all that a guest sends while
/// a link is down for as long as it can be.
const FLOOD: (f64, f64) = (2.0 * PACE.0, 32.0 * PACE.0);
/// Bytes that a guest lets pile up in its connection, from where they may come all at once.
const MAX_QUEUED: usize = 128 << 10;

pub(crate) struct Lane {
    pub id: ConnectionId,
    waiting: VecDeque<Bytes>,
    backlog: usize,
    partial: Vec<u8>,
    /// The largest message that the other side may send.
    limit: usize,
    side: Side,
}

enum Side {
    Guest { pace: Bucket, most_room: usize },
    Host { flood: Bucket, busy: Busy },
}

/// The connections that have something to send, so that a host need not look at the others.
pub(crate) type Busy = Rc<RefCell<BTreeSet<ConnectionId>>>;

/// A message that is encoded once, for any number of lanes.
#[derive(Clone)]
pub(crate) struct Letter(pub Vec<Bytes>);

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("postcard writes any of our messages")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    postcard::from_bytes(bytes).map_err(|_| Malformed)
}

impl Letter {
    pub fn new(message: &impl Serialize) -> Self {
        Self::of_bytes(&encode(message))
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        let pieces = bytes.len().div_ceil(PIECE);
        let piece =
            |(at, piece): (usize, &[u8])| [&[u8::from(at + 1 < pieces)], piece].concat().into();
        Self(bytes.chunks(PIECE).enumerate().map(piece).collect())
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(Bytes::len).sum()
    }
}

impl Lane {
    /// To a host. It keeps to a pace that no host calls a flood.
    pub fn new(id: ConnectionId, limit: usize) -> Self {
        let side = Side::Guest { pace: Bucket::new(PACE.0, PACE.1), most_room: 0 };
        Self { id, waiting: VecDeque::new(), backlog: 0, partial: Vec::new(), limit, side }
    }

    /// To a guest. It is in `busy` while it has something to send.
    pub fn to_guest(id: ConnectionId, limit: usize, busy: Busy) -> Self {
        let side = Side::Host { flood: Bucket::new(FLOOD.0, FLOOD.1), busy };
        Self { side, ..Self::new(id, limit) }
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.post(&Letter::new(message));
    }

    pub fn post(&mut self, letter: &Letter) {
        if self.waiting.is_empty() {
            self.ask_for_pump();
        }
        self.backlog += letter.size() + OVERHEAD * letter.0.len();
        self.waiting.extend(letter.0.iter().cloned());
    }

    pub fn ask_for_pump(&self) {
        if let Side::Host { busy, .. } = &self.side {
            busy.borrow_mut().insert(self.id);
        }
    }

    pub fn backlog(&self) -> usize {
        self.backlog
    }

    /// Hands over what the channel has room for. False when the peer has fallen hopelessly behind.
    pub fn pump(&mut self, now: Duration, endpoint: &mut Endpoint) -> bool {
        let mut may_go = |piece: &mut Bytes, room: usize| match &mut self.side {
            Side::Host { .. } => piece.len() <= room,
            Side::Guest { pace, most_room } => {
                *most_room = room.max(*most_room);
                piece.len() <= room
                    && *most_room - room < MAX_QUEUED
                    && pace.take(now, (piece.len() + OVERHEAD) as f64)
            }
        };
        while let Some(piece) = self
            .waiting
            .pop_front_if(|piece| may_go(piece, endpoint.room_in(self.id, Channel::Messages)))
        {
            self.backlog -= piece.len() + OVERHEAD;
            endpoint.send(self.id, Channel::Messages, piece);
        }
        if !self.waiting.is_empty() {
            self.ask_for_pump();
        }
        self.backlog <= MAX_BACKLOG
    }

    /// Whether the guest that sent this piece has sent more than any honest one does.
    pub fn is_flooded(&mut self, now: Duration, piece: &[u8]) -> bool {
        let Side::Host { flood, .. } = &mut self.side else { return false };
        !flood.take(now, (piece.len() + OVERHEAD) as f64)
    }

    /// Takes a piece, and gives the message if that was its last.
    pub fn receive<T: DeserializeOwned>(&mut self, piece: &[u8]) -> Result<Option<T>, Malformed> {
        let (&more, bytes) = piece.split_first().ok_or(Malformed)?;
        if self.partial.len() + bytes.len() > self.limit {
            return Err(Malformed);
        }
        if more == 0 && self.partial.is_empty() {
            return decode(bytes).map(Some);
        }
        self.partial.extend_from_slice(bytes);
        if more != 0 { Ok(None) } else { decode(&std::mem::take(&mut self.partial)).map(Some) }
    }
}

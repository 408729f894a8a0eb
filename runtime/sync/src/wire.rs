//! What host and guest say to each other. `docs/protocol.md` describes it.

mod bits;
mod difference;
mod header;
mod input;
mod key;
mod label;
mod lease;
mod message;
mod motion;
mod received;
mod sample;
mod snapshot;
mod succession;
mod value;

pub use bits::{Malformed, Reader, Writer};
pub(crate) use difference::Memo;
pub(crate) use header::{Head, Header};
pub(crate) use input::{Entry, MAX_SEATS, Report, Stamp};
pub(crate) use key::{Key, merge};
pub(crate) use message::{
    Change, Chunk, Hello, MAX_NEWS, MAX_TO_GUEST, MAX_TO_HOST, News, Packed, Release, Seated,
    ToGuest, ToHost, WireEvent, at_most,
};
pub(crate) use motion::fall;
pub(crate) use received::{Derived, Point, Received, Samples};
pub(crate) use sample::{Cold, Flags, MatchInfo, Placement, Sample};
pub(crate) use snapshot::{Ages, Delta, Objects, Update};
pub(crate) use succession::{
    Heirdom, Holder, MAX_RIVALS, Parting, Reign, Roll, Successor, Will, is_light,
};
pub use value::{read_value, write_value};

/// Counts the loads of a match: a layout may change while packets are in flight.
pub(crate) type Epoch = u32;

//! What must arrive. Each is one postcard value.

use std::sync::Arc;

use kumpu_pack::{Entry, Hash};
use kumpu_sim::{PlayerId, Tick, Value};
use serde::{Deserialize, Serialize};

use super::{Epoch, Key, Malformed, Reader, Writer, read_value, write_value};
use crate::Lobby;

#[derive(Serialize, Deserialize)]
pub enum ToHost {
    /// A name for each seat, and whether a bot plays it.
    Hello(Vec<(String, bool)>),
    /// The files to send, in place of any that were asked for before.
    Want(Vec<Hash>),
    /// The guest runs the game, and may be seated.
    Ready,
    /// The host runs it no sooner than `tick`, which the guest's screen was about to show.
    Call {
        seat: usize,
        tick: Tick,
        name: Arc<str>,
        args: Packed,
    },
    /// A [`ToGuest::Large`] came.
    Got(Key, Tick),
    Quit {
        seat: usize,
    },
    /// All seats quit. The host closes the connection, now that it has all that came before.
    Goodbye,
}

#[derive(Serialize, Deserialize)]
pub enum ToGuest {
    Release(Release),
    /// The player in each of the guest's seats, or none where there was no room.
    Seated(Vec<Option<PlayerId>>),
    Lobby(Lobby),
    Event(WireEvent),
    /// A snapshot of one object that is too large for a datagram.
    Large(Vec<u8>),
}

/// The version to run, as it differs from the last one on this connection.
#[derive(Serialize, Deserialize)]
pub struct Release {
    pub epoch: Epoch,
    pub tick: Tick,
    pub game: String,
    pub changes: Vec<Change>,
    /// Small changes come unasked, which saves a round trip.
    pub files: Vec<Chunk>,
}

#[derive(Serialize, Deserialize)]
pub enum Change {
    Put(Entry),
    Remove(String),
}

/// A piece of a file. These alone travel on the files channel.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk {
    pub hash: Hash,
    pub offset: u64,
    lz4: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct WireEvent {
    pub tick: Tick,
    pub name: Arc<str>,
    pub args: Packed,
    pub to: Option<PlayerId>,
    pub by: Option<PlayerId>,
    /// The entities that it names and the guest may see, as a run of objects with no baselines.
    pub named: Vec<u8>,
}

/// A list of values.
#[derive(Clone, Serialize, Deserialize)]
pub struct Packed(Vec<u8>);

impl Packed {
    pub fn new(values: Vec<Value>) -> Self {
        let mut out = Writer::default();
        write_value(&mut out, &Value::List(Arc::new(values)), &Value::Nil);
        Self(out.finish())
    }

    pub fn values(&self) -> Result<Vec<Value>, Malformed> {
        let list = read_value(&mut Reader::new(&self.0), &Value::Nil)?;
        // The list itself weighs 8 more than its values.
        if list.weight() > kumpu_sim::limits::MESSAGE + 8 {
            return Err(Malformed);
        }
        Ok(list.items().to_vec())
    }
}

impl Chunk {
    pub const SIZE: usize = 32 << 10;

    pub fn of(file: &kumpu_pack::File, offset: usize) -> Self {
        let piece = &file.bytes[offset..file.bytes.len().min(offset + Self::SIZE)];
        Self { hash: file.hash, offset: offset as u64, lz4: lz4_flex::block::compress(piece) }
    }

    pub fn all(file: &kumpu_pack::File) -> impl Iterator<Item = Self> {
        (0..file.bytes.len()).step_by(Self::SIZE).map(|offset| Self::of(file, offset))
    }

    pub fn bytes(&self) -> Result<Vec<u8>, Malformed> {
        lz4_flex::block::decompress(&self.lz4, Self::SIZE).map_err(|_| Malformed)
    }
}

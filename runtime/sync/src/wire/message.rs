//! What must arrive. Each is one postcard value.

use std::marker::PhantomData;
use std::sync::Arc;

use kumpu_pack::{Entry, Hash, MAX_FILES, MAX_GAME_BYTES};
use kumpu_sim::{PlayerId, Say, Tick, Value};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    Epoch, Heirdom, Key, MAX_SEATS, Malformed, Reader, Reign, Will, Writer, read_value, write_value,
};
use crate::lobby::LobbyChange;
use crate::{ChatLine, Lobby};

/// The largest message from a guest: a wish for every file of a game.
pub const MAX_TO_HOST: usize = 256 << 10;
/// The largest message from a host: an object with several fields at their limit.
pub const MAX_TO_GUEST: usize = 32 << 20;
/// Items of news in one message.
pub const MAX_NEWS: usize = 4_096;
/// Every file of one game gone, and every file of another put.
const MAX_CHANGES: usize = 2 * MAX_FILES;
const MAX_CHUNKS: usize = MAX_GAME_BYTES as usize / Chunk::SIZE + MAX_FILES;

#[derive(Serialize, Deserialize)]
pub enum ToHost {
    Hello(Hello),
    /// The files to send, in place of any that were asked for before. One for each release.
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
    /// Any seat but the first.
    Quit {
        seat: usize,
    },
    /// All seats quit. The host closes the connection, now that it has all that came before.
    Goodbye,
    Say {
        seat: usize,
        say: Say,
    },
    /// A [`ToGuest::Will`] came, and whether the guest has the version to take over with it.
    Kept(bool),
    /// In place of a hello, from a host that has lost most of its guests: do they have another?
    Rival(Reign),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Hello {
    /// A name for each, and whether a bot plays it.
    #[serde(deserialize_with = "at_most::<MAX_SEATS, _, _>")]
    pub seats: Vec<(String, bool)>,
    /// The match that it was in. It wants no other.
    pub returning: Option<Reign>,
    pub can_inherit: bool,
}

#[derive(Serialize, Deserialize)]
pub enum ToGuest {
    Release(Release),
    Seated(Seated),
    Lobby(Lobby),
    Event(WireEvent),
    /// A snapshot of one object that is too large for a datagram.
    Large(#[serde(with = "serde_bytes")] Vec<u8>),
    News(#[serde(deserialize_with = "at_most::<MAX_NEWS, _, _>")] Vec<News>),
    /// The host has been asked to let this guest in.
    Wait,
    Will(Will),
    /// To the heir, after the last will: take over now.
    Farewell,
}

#[derive(Serialize, Deserialize)]
pub struct Seated {
    /// The player in each of the guest's seats, or none where there was no room.
    #[serde(deserialize_with = "at_most::<MAX_SEATS, _, _>")]
    pub players: Vec<Option<PlayerId>>,
    pub reign: Reign,
    pub heirdom: Heirdom,
}

/// What every seated guest is told.
#[derive(Serialize, Deserialize)]
pub enum News {
    Lobby(LobbyChange),
    Chat(ChatLine),
    Heirdom(Heirdom),
}

/// The version to run, as it differs from the last one on this connection.
#[derive(Serialize, Deserialize)]
pub struct Release {
    pub epoch: Epoch,
    pub tick: Tick,
    pub game: String,
    #[serde(deserialize_with = "at_most::<MAX_CHANGES, _, _>")]
    pub changes: Vec<Change>,
    /// Small changes come unasked, which saves a round trip.
    #[serde(deserialize_with = "at_most::<MAX_CHUNKS, _, _>")]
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
    #[serde(with = "serde_bytes")]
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
    #[serde(with = "serde_bytes")]
    pub named: Vec<u8>,
}

/// A list of values.
#[derive(Clone, Serialize, Deserialize)]
pub struct Packed(#[serde(with = "serde_bytes")] Vec<u8>);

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

impl WireEvent {
    pub fn size(&self) -> usize {
        self.name.len() + self.args.0.len() + self.named.len()
    }
}

/// Reads a list of at most `N` items. A few bytes on the wire can stand for many in memory.
pub fn at_most<'de, const N: usize, T: Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    struct List<const N: usize, T>(PhantomData<T>);

    impl<'de, const N: usize, T: Deserialize<'de>> Visitor<'de> for List<N, T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(f, "at most {N} items")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            let read = std::iter::from_fn(|| items.next_element().transpose());
            let list: Vec<T> = read.take(N + 1).collect::<Result<_, _>>()?;
            if list.len() > N { Err(Error::invalid_length(N + 1, &self)) } else { Ok(list) }
        }
    }

    input.deserialize_seq(List::<N, T>(PhantomData))
}

//! The replay file: a line that names the format, then records, each with its length before it.
//!
//! Records hold snapshots in the wire format and levels in theirs. A change to either needs a new
//! number here, and a way to read the old one.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use kumpu_pack::Version;
use kumpu_sim::{PlayerId, Tick};
use serde::{Deserialize, Serialize};

use crate::guest::download::{Download, Step};
use crate::lane::{decode, encode};
use crate::wire::{Change, Header, Reader, Release, WireEvent};

const MAGIC: &[u8] = b"kumpu replay ";
const FORMAT: &[u8] = b"1\n";
/// Bytes in all versions together. A few in the file can stand for a whole game.
const MAX_HELD: u64 = 2 * kumpu_pack::MAX_GAME_BYTES;
/// What a file counts for in each version that has it, beyond its bytes in the first.
const PER_FILE: u64 = 512;

#[derive(Serialize, Deserialize)]
pub enum Record {
    /// Whose eyes it is seen through. A spectator is nobody.
    Seat(Option<PlayerId>),
    /// The version of the frames that follow, with every file that is new in it.
    Release(Release),
    /// A snapshot, in one piece however large. One that is whole has no baselines.
    Frame {
        is_whole: bool,
        #[serde(with = "serde_bytes")]
        objects: Vec<u8>,
        events: Vec<WireEvent>,
    },
}

pub fn opening() -> Vec<u8> {
    [MAGIC, FORMAT].concat()
}

pub fn append(file: &mut Vec<u8>, record: &Record) {
    let bytes = encode(record);
    file.extend((bytes.len() as u32).to_le_bytes());
    file.extend(bytes);
}

pub struct Tape {
    pub me: Option<PlayerId>,
    pub versions: Vec<Arc<Version>>,
    /// Never empty.
    pub frames: Vec<Frame>,
}

pub struct Frame {
    /// From the start of the replay.
    pub at: Duration,
    pub beat: Tick,
    pub version: usize,
    pub is_whole: bool,
    pub objects: Vec<u8>,
    pub events: Vec<WireEvent>,
}

impl Tape {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("this is not a Kumpu replay")?;
        let mut rest = rest
            .strip_prefix(FORMAT)
            .ok_or("it was made by a newer Kumpu. Update Kumpu to watch it.")?;
        let mut tape = Self { me: None, versions: Vec::new(), frames: Vec::new() };
        let mut download = Download::new(Box::new(BTreeMap::new()));
        download.agreed = true;
        let mut held = 0u64;
        while let Some((length, after)) = rest.split_first_chunk()
            && let Some((record, after)) =
                after.split_at_checked(u32::from_le_bytes(*length) as usize)
        {
            let damaged = || format!("it is damaged at byte {}", bytes.len() - rest.len());
            match decode(record).map_err(|_| damaged())? {
                Record::Seat(me) => tape.me = me,
                Record::Release(release) => {
                    let before = tape.versions.last().map_or(1, |version| version.files().len());
                    let sizes = release.changes.iter().map(|change| match change {
                        Change::Put(entry) => entry.size.saturating_add(PER_FILE),
                        Change::Remove(_) => 0,
                    });
                    held = sizes.fold(held + before as u64 * PER_FILE, u64::saturating_add);
                    if held > MAX_HELD {
                        return Err("its versions of the game have over 1 GiB between them".into());
                    }
                    download
                        .take(release, tape.versions.last().map(|version| &**version))
                        .map_err(|_| damaged())?;
                    let Ok(Step::Run { version, .. }) = download.next_step() else {
                        return Err(damaged());
                    };
                    tape.versions.push(version);
                }
                Record::Frame { is_whole, objects, events } => {
                    tape.add(is_whole, objects, events).ok_or_else(damaged)?
                }
            }
            rest = after;
        }
        if tape.frames.is_empty() {
            Err("it ends before its match had started".into())
        } else {
            Ok(tape)
        }
    }

    fn add(&mut self, is_whole: bool, objects: Vec<u8>, events: Vec<WireEvent>) -> Option<()> {
        let (version, beat) = (
            self.versions.len().checked_sub(1)?,
            Header::read(&mut Reader::new(&objects)).ok()?.tick,
        );
        let tick_rate = f64::from(self.versions[version].manifest().tick_rate);
        let at = match self.frames.last() {
            Some(last) => {
                last.at
                    + Duration::from_secs_f64(beat.0.checked_sub(last.beat.0)? as f64 / tick_rate)
            }
            None => Duration::ZERO,
        };
        self.frames.push(Frame { at, beat, version, is_whole, objects, events });
        Some(())
    }
}

//! What is inside a sealed datagram: frames, one after another.

use bytes::BufMut;
use octets::Octets;

use crate::MAX_REASON;

const UNRELIABLE: u8 = 0;
const RELIABLE: u8 = 1;
const STATUS: u8 = 2;
const PROBE: u8 = 3;
const PROBE_REPLY: u8 = 4;
const CLOSE: u8 = 5;
const ABORT: u8 = 6;
const CLOSE_REPLY: u8 = 7;

#[derive(Clone, Copy)]
pub(super) enum Frame<'a> {
    /// Runs to the end of the datagram.
    Unreliable(&'a [u8]),
    /// One of renet's packets.
    Reliable(&'a [u8]),
    Status(Status),
    Probe(u64),
    ProbeReply(u64),
    /// Runs to the end of the datagram.
    Close(&'a [u8]),
    Abort,
    CloseReply,
}

/// Keeps a connection alive, measures its round trip, and lets the peer send further ahead.
#[derive(Clone, Copy)]
pub(super) struct Status {
    /// The sender's time in microseconds, wrapping.
    pub clock: u32,
    /// The last `clock` that the sender got, plus the time since it came. 0 if none has come.
    pub echo: u32,
    /// How many chunks of each channel the sender has taken in order, wrapping.
    pub taken: [u16; 2],
}

impl<'a> Frame<'a> {
    pub fn read(reader: &mut Octets<'a>) -> Option<Self> {
        Some(match reader.get_u8().ok()? {
            UNRELIABLE => Self::Unreliable(rest(reader)?),
            RELIABLE => Self::Reliable(reader.get_bytes_with_u16_length().ok()?.buf()),
            STATUS => Self::Status(Status {
                clock: reader.get_u32().ok()?,
                echo: reader.get_u32().ok()?,
                taken: [reader.get_u16().ok()?, reader.get_u16().ok()?],
            }),
            PROBE => Self::Probe(reader.get_u64().ok()?),
            PROBE_REPLY => Self::ProbeReply(reader.get_u64().ok()?),
            CLOSE => Self::Close(rest(reader).filter(|reason| reason.len() <= MAX_REASON)?),
            ABORT => Self::Abort,
            CLOSE_REPLY => Self::CloseReply,
            _ => return None,
        })
    }

    pub fn size(self) -> usize {
        1 + match self {
            Self::Unreliable(bytes) | Self::Close(bytes) => bytes.len(),
            Self::Reliable(packet) => 2 + packet.len(),
            Self::Status(_) => 12,
            Self::Probe(_) | Self::ProbeReply(_) => 8,
            Self::Abort | Self::CloseReply => 0,
        }
    }

    pub fn write(self, out: &mut impl BufMut) {
        out.put_u8(match self {
            Self::Unreliable(_) => UNRELIABLE,
            Self::Reliable(_) => RELIABLE,
            Self::Status(_) => STATUS,
            Self::Probe(_) => PROBE,
            Self::ProbeReply(_) => PROBE_REPLY,
            Self::Close(_) => CLOSE,
            Self::Abort => ABORT,
            Self::CloseReply => CLOSE_REPLY,
        });
        match self {
            Self::Unreliable(bytes) | Self::Close(bytes) => out.put_slice(bytes),
            Self::Reliable(packet) => {
                out.put_u16(packet.len() as u16);
                out.put_slice(packet);
            }
            Self::Status(Status { clock, echo, taken }) => {
                out.put_u32(clock);
                out.put_u32(echo);
                out.put_u16(taken[0]);
                out.put_u16(taken[1]);
            }
            Self::Probe(cookie) | Self::ProbeReply(cookie) => out.put_u64(cookie),
            Self::Abort | Self::CloseReply => {}
        }
    }
}

fn rest<'a>(reader: &mut Octets<'a>) -> Option<&'a [u8]> {
    Some(reader.get_bytes(reader.cap()).ok()?.buf())
}

//! Discovery's datagrams. Their layout is the same in every protocol, so that a Kumpu can list a host
//! that it cannot join. A later one may add to the end.

use bytes::{BufMut, Bytes};
use octets::Octets;

use super::Advert;
use crate::{
    PROTOCOL,
    code::{Code, Icon},
    wire::MAGIC,
};

const ASK: u8 = 1;
const HERE: u8 = 2;
const GONE: u8 = 3;

/// A question is padded to this, so that no reply is larger.
const ASK_SIZE: usize = 256;
const MAX_GAME: usize = 128;
const MAX_HOST: usize = 64;
const LOCKED: u8 = 1;
const STARTED: u8 = 2;

pub(super) enum Message {
    /// Who is there, or who has this code?
    Ask(Option<Code>),
    Here(Host),
    Gone {
        id: u64,
    },
}

pub(super) struct Host {
    pub id: u64,
    pub protocol: u16,
    pub port: u16,
    pub code: Option<Code>,
    pub advert: Advert,
}

impl Message {
    pub fn read(datagram: &[u8]) -> Option<Self> {
        let reader = &mut Octets::with_slice(datagram.strip_prefix(MAGIC)?);
        let (kind, protocol) = (reader.get_u8().ok()?, reader.get_u16().ok()?);
        match kind {
            ASK if datagram.len() >= ASK_SIZE => read_code(reader).map(Self::Ask),
            HERE => read_host(reader, protocol).map(Self::Here),
            GONE => reader.get_u64().ok().map(|id| Self::Gone { id }),
            _ => None,
        }
    }

    pub fn to_bytes(&self) -> Bytes {
        let mut out = MAGIC.to_vec();
        let (kind, protocol) = match self {
            Self::Ask(_) => (ASK, PROTOCOL),
            Self::Here(host) => (HERE, host.protocol),
            Self::Gone { .. } => (GONE, PROTOCOL),
        };
        out.put_u8(kind);
        out.put_u16(protocol);
        match self {
            Self::Ask(code) => {
                write_code(code.as_ref(), &mut out);
                out.resize(ASK_SIZE, 0);
            }
            Self::Here(host) => write_host(host, &mut out),
            Self::Gone { id } => out.put_u64(*id),
        }
        out.into()
    }
}

fn write_host(Host { id, port, code, advert, .. }: &Host, out: &mut Vec<u8>) {
    out.put_u64(*id);
    out.put_u16(*port);
    write_code(code.as_ref(), out);
    out.put_u32(advert.players);
    out.put_u32(advert.max_players);
    out.put_u8((u8::from(advert.locked) * LOCKED) | (u8::from(advert.started) * STARTED));
    for (text, limit) in [(&advert.game, MAX_GAME), (&advert.host, MAX_HOST)] {
        let cut = &text[..text.floor_char_boundary(limit)];
        out.put_u8(cut.len() as u8);
        out.put_slice(cut.as_bytes());
    }
}

fn read_host(reader: &mut Octets, protocol: u16) -> Option<Host> {
    let (id, port, code) = (reader.get_u64().ok()?, reader.get_u16().ok()?, read_code(reader)?);
    let (players, max_players) = (reader.get_u32().ok()?, reader.get_u32().ok()?);
    let flags = reader.get_u8().ok()?;
    let (locked, started) = (flags & LOCKED != 0, flags & STARTED != 0);
    let (game, host) = (read_text(reader)?, read_text(reader)?);
    let advert = Advert { game, host, players, max_players, locked, started };
    Some(Host { id, protocol, port, code, advert })
}

/// A stranger's text ends up in a terminal.
fn read_text(reader: &mut Octets) -> Option<String> {
    let text = str::from_utf8(reader.get_bytes_with_u8_length().ok()?.buf()).ok()?;
    Some(text.replace(char::is_control, ""))
}

fn write_code(code: Option<&Code>, out: &mut Vec<u8>) {
    let icons = code.map_or(&[][..], Code::icons);
    out.put_u8(icons.len() as u8);
    out.extend(icons.iter().map(|icon| icon.index() as u8));
}

/// `Some(None)` where there is rightly no code.
fn read_code(reader: &mut Octets) -> Option<Option<Code>> {
    let digits = reader.get_bytes_with_u8_length().ok()?.buf();
    if digits.is_empty() {
        return Some(None);
    }
    let icons = digits.iter().map(|&digit| Icon::ALL.get(usize::from(digit)).copied());
    Code::from_icons(&icons.collect::<Option<Vec<_>>>()?).ok().map(Some)
}

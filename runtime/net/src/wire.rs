//! The part of each datagram that is not encrypted. Numbers are big-endian.

use bytes::BufMut;
use octets::Octets;

use crate::PROTOCOL;

pub(crate) const MAGIC: &[u8; 4] = b"KMPU";
/// A hello is padded to this, so that no answer to it is larger.
pub(crate) const HELLO_SIZE: usize = 128;
/// No datagram of a match is larger, so that it fits the smallest IPv6 packet.
pub(crate) const PACKED_SIZE: usize = 1232;
pub(crate) const SEALED_HEADER: usize = 4;

const HELLO: u8 = 1;
const WELCOME: u8 = 2;
const PROOF: u8 = 3;
const REFUSAL: u8 = 4;
const RETRY: u8 = 5;
pub(crate) const PUNCH: u8 = 6;
const SEALED_BIT: u16 = 0x8000;

/// Random, and chosen by the receiver: finds the connection whatever address a datagram came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Route(u16);

impl Route {
    pub(crate) fn new(bits: u16) -> Self {
        Self(bits | SEALED_BIT)
    }

    pub(crate) fn to_bytes(self) -> [u8; 2] {
        self.0.to_be_bytes()
    }

    pub(crate) fn split_off(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (route, rest) = bytes.split_first_chunk()?;
        Some((Self::new(u16::from_be_bytes(*route)), rest))
    }
}

/// The connection that a sealed datagram says it is for. Handshakes have none.
pub fn route_of(datagram: &[u8]) -> Option<Route> {
    match Datagram::read(datagram)? {
        Datagram::Sealed(sealed) => Some(sealed.route),
        _ => None,
    }
}

pub(crate) enum Datagram<'a> {
    Hello(Hello<'a>),
    /// A hello of another protocol, of which only the start can be read.
    ForeignHello {
        attempt: u64,
    },
    Answer {
        attempt: u64,
        answer: Answer<'a>,
    },
    Proof {
        route: Route,
        noise: &'a [u8],
    },
    Sealed(Sealed<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Hello<'a> {
    /// Random. It shows that an answer comes from someone who saw the hello.
    pub attempt: u64,
    pub cookie: u64,
    pub noise: &'a [u8],
}

pub(crate) struct Sealed<'a> {
    pub route: Route,
    pub counter: u16,
    pub ciphertext: &'a [u8],
}

pub(crate) enum Answer<'a> {
    Welcome { noise: &'a [u8] },
    Refusal,
    Retry { cookie: u64 },
}

impl<'a> Datagram<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Octets::with_slice(bytes);
        if bytes.first()? & 0x80 != 0 {
            let (route, counter) = (Route::new(reader.get_u16().ok()?), reader.get_u16().ok()?);
            let ciphertext = &bytes[SEALED_HEADER..];
            return Some(Self::Sealed(Sealed { route, counter, ciphertext }));
        }
        match reader.get_u8().ok()? {
            HELLO if bytes[1..].starts_with(MAGIC) => {
                reader.skip(MAGIC.len()).ok()?;
                let (protocol, attempt) = (reader.get_u16().ok()?, reader.get_u64().ok()?);
                if protocol != PROTOCOL {
                    return Some(Self::ForeignHello { attempt });
                }
                let (cookie, noise) = (reader.get_u64().ok()?, reader.get_bytes(32).ok()?.buf());
                (bytes.len() >= HELLO_SIZE).then_some(Self::Hello(Hello { attempt, cookie, noise }))
            }
            PROOF => {
                Route::split_off(&bytes[1..]).map(|(route, noise)| Self::Proof { route, noise })
            }
            kind => {
                let attempt = reader.get_u64().ok()?;
                let answer = match kind {
                    WELCOME => Answer::Welcome { noise: &bytes[reader.off()..] },
                    REFUSAL => Answer::Refusal,
                    RETRY => Answer::Retry { cookie: reader.get_u64().ok()? },
                    _ => return None,
                };
                Some(Self::Answer { attempt, answer })
            }
        }
    }
}

pub(crate) fn hello(attempt: u64, cookie: u64, noise: &[u8]) -> Vec<u8> {
    let mut bytes = vec![HELLO];
    bytes.put_slice(MAGIC);
    bytes.put_u16(PROTOCOL);
    bytes.put_u64(attempt);
    bytes.put_u64(cookie);
    bytes.put_slice(noise);
    bytes.resize(HELLO_SIZE, 0);
    bytes
}

pub(crate) fn answer(attempt: u64, answer: Answer) -> Vec<u8> {
    let (kind, body): (u8, &[u8]) = match answer {
        Answer::Welcome { noise } => (WELCOME, noise),
        Answer::Refusal => (REFUSAL, &PROTOCOL.to_be_bytes()),
        Answer::Retry { cookie } => (RETRY, &cookie.to_be_bytes()),
    };
    [&[kind], &attempt.to_be_bytes()[..], body].concat()
}

pub(crate) fn proof(route: Route, noise: &[u8]) -> Vec<u8> {
    [&[PROOF], &route.to_bytes()[..], noise].concat()
}

pub(crate) fn sealed_header(route: Route, counter: u16) -> [u8; SEALED_HEADER] {
    (u32::from(route.0) << 16 | u32::from(counter)).to_be_bytes()
}

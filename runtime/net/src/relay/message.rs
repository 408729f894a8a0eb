//! What an agent and the relay say to each other. Each message is one unreliable payload, and all
//! but data are repeated for as long as they hold, so a relay that restarts soon knows all again.

use std::net::{Ipv6Addr, SocketAddr};

use bytes::BufMut;
use octets::Octets;

use super::{member::MemberId, ticket::Ticket};
use crate::{
    ConnectionId, Endpoint, PublicKey,
    code::OnlineCode,
    secret::{Secret, octets},
    wire::PACKED_SIZE,
};

use kind::{DATA, FIND, FOUND, JOIN, OFFER, REGISTER};

/// The first byte of each message between an agent and the relay.
pub mod kind {
    pub const DATA: u8 = 0;
    pub const REGISTER: u8 = 1;
    pub const FIND: u8 = 2;
    pub const FOUND: u8 = 3;
    pub const JOIN: u8 = 4;
    pub const OFFER: u8 = 5;
}

pub(super) const DATA_HEADER: usize = 9;

/// Data and offers name who they are for on the way to the relay, and who sent them on the way out.
pub(super) enum Message<'a> {
    Data(MemberId, &'a [u8]),
    Offer(MemberId, Offer),
    Register(Ticket),
    /// Joins the match that has this code.
    Find(OnlineCode),
    /// Answers both of those.
    Found(Ticket),
    /// Joins a host that is known already.
    Join(MemberId),
}

/// An invitation to a direct path. It tells where the sender is, so it goes only to the trusted.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Offer {
    /// What punches to the sender must be signed with.
    pub secret: Secret,
    /// The relay fills this in.
    pub public: Option<SocketAddr>,
    /// The relay passes this on only to a member behind the same router.
    pub local: Option<SocketAddr>,
}

impl<'a> Message<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let reader = &mut Octets::with_slice(bytes);
        let member = |reader: &mut Octets| reader.get_u64().ok().map(MemberId);
        Some(match reader.get_u8().ok()? {
            DATA if bytes.len() <= DATA_HEADER + PACKED_SIZE => {
                Self::Data(member(reader)?, &bytes[DATA_HEADER..])
            }
            OFFER => Self::Offer(member(reader)?, read_offer(reader)?),
            REGISTER => Self::Register(read_ticket(reader)?),
            FIND => Self::Find(OnlineCode::new(reader.get_u64().ok()?)),
            FOUND => Self::Found(read_ticket(reader)?),
            JOIN => Self::Join(member(reader)?),
            _ => return None,
        })
    }

    pub fn send(&self, endpoint: &mut Endpoint, connection: ConnectionId) {
        let mut buffer = [0; DATA_HEADER + PACKED_SIZE];
        let mut rest = &mut buffer[..];
        self.write(&mut rest);
        let unused = rest.len();
        endpoint.send_unreliable(connection, &buffer[..buffer.len() - unused]);
    }

    fn write(&self, out: &mut impl BufMut) {
        let (kind, number) = match self {
            Self::Data(member, _) => (DATA, member.0),
            Self::Offer(member, _) => (OFFER, member.0),
            Self::Register(ticket) => (REGISTER, ticket.nonce),
            Self::Find(code) => (FIND, code.number()),
            Self::Found(ticket) => (FOUND, ticket.nonce),
            Self::Join(member) => (JOIN, member.0),
        };
        out.put_u8(kind);
        out.put_u64(number);
        match self {
            Self::Data(_, datagram) => out.put_slice(datagram),
            Self::Offer(_, offer) => {
                out.put_slice(&offer.secret.0);
                for address in [offer.public, offer.local] {
                    out.put_slice(&address.map_or([0; 16], |address| octets(address.ip())));
                    out.put_u16(address.map_or(0, |address| address.port()));
                }
            }
            Self::Register(ticket) | Self::Found(ticket) => {
                out.put_slice(&ticket.host.0);
                out.put_slice(&ticket.agent.0);
            }
            Self::Find(_) | Self::Join(_) => {}
        }
    }
}

fn read_ticket(reader: &mut Octets) -> Option<Ticket> {
    let nonce = reader.get_u64().ok()?;
    Some(Ticket {
        nonce,
        host: PublicKey(read_array(reader)?),
        agent: PublicKey(read_array(reader)?),
    })
}

fn read_offer(reader: &mut Octets) -> Option<Offer> {
    let secret = Secret(read_array(reader)?);
    Some(Offer { secret, public: read_address(reader)?, local: read_address(reader)? })
}

/// `Some(None)` where there is rightly no address.
fn read_address(reader: &mut Octets) -> Option<Option<SocketAddr>> {
    let (ip, port) = (Ipv6Addr::from(read_array::<16>(reader)?), reader.get_u16().ok()?);
    Some((port != 0).then(|| (ip.to_canonical(), port).into()))
}

fn read_array<const N: usize>(reader: &mut Octets) -> Option<[u8; N]> {
    reader.get_bytes(N).ok()?.buf().try_into().ok()
}

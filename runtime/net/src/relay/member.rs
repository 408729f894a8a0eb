//! How a relay's members are named, to each other and to the match.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use crate::{PublicKey, secret::leading_u64};

/// 100::/64, which is set aside for discarding, so that no real peer is there.
const PREFIX: u128 = 0x0100 << 48;

/// The start of the key that an agent makes for its connection to the relay. So it outlasts a
/// restart of the relay, but says nothing of the device.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct MemberId(pub u64);

impl MemberId {
    pub fn of_key(key: PublicKey) -> Self {
        Self(leading_u64(&key.0))
    }

    pub fn of_address(address: SocketAddr) -> Option<Self> {
        let IpAddr::V6(ip) = address.ip() else { return None };
        (ip.to_bits() >> 64 == PREFIX).then(|| Self(ip.to_bits() as u64))
    }

    pub fn address(self) -> SocketAddr {
        (Ipv6Addr::from_bits(PREFIX << 64 | u128::from(self.0)), super::PORT).into()
    }
}

/// Whether `address` is one that an [`Agent`](super::Agent) makes up for an online peer. It means
/// the same peer to every member of a match.
pub fn is_online(address: SocketAddr) -> bool {
    MemberId::of_address(address).is_some()
}

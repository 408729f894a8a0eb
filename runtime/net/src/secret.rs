//! Numbers that only the holder of a secret can work out. A cookie is one: it shows that someone
//! receives at the address that they send from, with nothing to remember.

use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use rand::{RngExt, rngs::StdRng};

const COOKIE_SECONDS: u64 = 30;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Secret(pub [u8; 32]);

impl Secret {
    pub fn new(random: &mut StdRng) -> Self {
        Self(random.random())
    }

    pub fn sign(&self, bytes: &[u8]) -> u64 {
        leading_u64(blake3::keyed_hash(&self.0, bytes).as_bytes())
    }

    pub fn sign_ip(&self, ip: IpAddr) -> u64 {
        self.sign(&octets(ip))
    }

    pub fn cookie(&self, now: Duration, address: SocketAddr) -> u64 {
        self.cookie_of_period(now.as_secs() / COOKIE_SECONDS, address)
    }

    pub fn is_cookie(&self, now: Duration, address: SocketAddr, cookie: u64) -> bool {
        let period = now.as_secs() / COOKIE_SECONDS;
        [period, period.wrapping_sub(1)]
            .iter()
            .any(|&p| self.cookie_of_period(p, address) == cookie)
    }

    fn cookie_of_period(&self, period: u64, address: SocketAddr) -> u64 {
        let port = address.port().to_be_bytes();
        self.sign(&[&period.to_be_bytes()[..], &octets(address.ip()), &port].concat())
    }
}

pub(crate) fn leading_u64(bytes: &[u8; 32]) -> u64 {
    u64::from_be_bytes(*bytes.first_chunk().expect("32 is more than 8"))
}

/// An IPv4 address is mapped into IPv6.
pub(crate) fn octets(ip: IpAddr) -> [u8; 16] {
    match ip {
        IpAddr::V4(ip) => ip.to_ipv6_mapped().octets(),
        IpAddr::V6(ip) => ip.octets(),
    }
}

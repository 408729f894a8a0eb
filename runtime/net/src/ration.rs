//! A limit on a rate that strangers share, and that no one of them can use up.

use std::net::{IpAddr, Ipv6Addr};

use crate::{bucket::Bucket, secret::Secret};

/// Senders share these at random, so that there is nothing to remember about any one of them.
const BUCKETS: u64 = 1024;

pub(crate) struct Ration {
    pub everyone: Bucket,
    senders: Vec<Bucket>,
    secret: Secret,
}

impl Ration {
    pub fn new(everyone: Bucket, each: Bucket, secret: Secret) -> Self {
        Self { everyone, senders: vec![each; BUCKETS as usize], secret }
    }

    pub fn of(&mut self, ip: IpAddr) -> &mut Bucket {
        &mut self.senders[(self.secret.sign_ip(subscriber(ip)) % BUCKETS) as usize]
    }
}

/// What to count a sender by. One IPv6 subscriber has a whole /64 to send from.
pub fn subscriber(ip: IpAddr) -> IpAddr {
    match ip.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

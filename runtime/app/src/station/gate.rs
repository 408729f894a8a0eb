//! Whom a match may hear and tell: its neighbours, those behind the relay, or anybody.

use std::net::SocketAddr;
use std::time::Duration;

use kumpu_net::Network;
use kumpu_net::relay::{Agent, is_online};

use super::Datagram;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Local,
    Anywhere,
}

pub struct Gate {
    pub reach: Reach,
    pub network: Network,
    /// While the match is online. What it carries gets past any reach.
    pub agent: Option<Agent>,
}

impl Gate {
    pub fn admit(
        &mut self,
        now: Duration,
        from: SocketAddr,
        datagram: &[u8],
        take: &mut impl FnMut(SocketAddr, &[u8]),
    ) {
        let agent = self.agent.as_mut();
        if !agent.is_some_and(|agent| agent.handle(now, from, datagram, &mut *take))
            && self.reaches(from)
        {
            take(from, datagram);
        }
    }

    /// Whether the datagram is for the socket as it is. A host names its heir's address, so a
    /// guest's datagrams are checked too.
    pub fn lets_out(&mut self, now: Duration, (to, datagram): &Datagram) -> bool {
        !self.agent.as_mut().is_some_and(|agent| agent.send(now, *to, datagram))
            && self.reaches(*to)
    }

    fn reaches(&self, address: SocketAddr) -> bool {
        !is_online(address)
            && (self.reach == Reach::Anywhere || self.network.is_local(address.ip()))
    }
}

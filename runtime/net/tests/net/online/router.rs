//! A home router: it lets in only answers to what has gone out.

use std::net::{Ipv4Addr, SocketAddr};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// One outside port for each inside socket, and anybody may send to it.
    Open,
    /// The same, but only those who were sent to.
    Usual,
    /// A new outside port for each destination.
    Strict,
}

pub struct Router {
    pub ip: Ipv4Addr,
    pub kind: Kind,
    flows: Vec<Flow>,
    last_port: u16,
}

struct Flow {
    inside: SocketAddr,
    port: u16,
    remote: SocketAddr,
}

impl Router {
    pub fn new(ip: Ipv4Addr, kind: Kind) -> Self {
        Self { ip, kind, flows: Vec::new(), last_port: 40_000 }
    }

    /// The address that the datagram leaves with.
    pub fn outward(&mut self, inside: SocketAddr, remote: SocketAddr) -> SocketAddr {
        let own = || self.flows.iter().filter(|flow| flow.inside == inside);
        if let Some(flow) = own().find(|flow| flow.remote == remote) {
            return (self.ip, flow.port).into();
        }
        let shared = own().next().filter(|_| self.kind != Kind::Strict);
        self.last_port += 1;
        let port = shared.map_or(self.last_port, |flow| flow.port);
        self.flows.push(Flow { inside, port, remote });
        (self.ip, port).into()
    }

    pub fn inward(&self, from: SocketAddr, port: u16) -> Option<SocketAddr> {
        let mut flows = self.flows.iter().filter(|flow| flow.port == port);
        flows.find(|flow| self.kind == Kind::Open || flow.remote == from).map(|flow| flow.inside)
    }

    /// Everything inside gets new outside ports.
    pub fn restart(&mut self) {
        self.flows.clear();
    }
}

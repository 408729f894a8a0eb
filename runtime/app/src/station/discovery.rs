//! A host's or a seeker's part in discovery, on this device's real interfaces.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use if_addrs::IfAddr;
use kumpu_net::discovery::{Announcer, Seeker};
use kumpu_net::{Interface, Network};

pub enum Discovery {
    Announcing(Announcer),
    Seeking(Seeker),
}

/// The two have these methods in common.
macro_rules! either {
    ($discovery:expr, $part:ident => $call:expr) => {
        match $discovery {
            Discovery::Announcing($part) => $call,
            Discovery::Seeking($part) => $call,
        }
    };
}

impl Discovery {
    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        either!(self, part => part.handle(now, from, datagram));
    }

    pub fn update(&mut self, now: Duration) {
        either!(self, part => part.update(now));
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, kumpu_net::Bytes)> {
        either!(self, part => part.poll_transmit())
    }

    pub fn next_wake(&self) -> Duration {
        either!(self, part => part.next_wake())
    }

    pub fn set_network(&mut self, network: Network) {
        either!(self, part => part.set_network(network));
    }
}

/// How the names of tunnels, and of the bridges of containers and virtual machines, begin.
const VIRTUAL: [&str; 11] =
    ["br-", "docker", "tailscale", "tap", "tun", "vboxnet", "utun", "virbr", "vmnet", "wg", "zt"];

/// How the names of a phone's mobile data links begin. Their addresses look private, but no
/// neighbour is there.
const MOBILE: [&str; 5] = ["ccmni", "clat", "pdp_ip", "rmnet", "v4-"];

/// The networks that this device is on now, or the one of `bind`.
pub fn survey(bind: Option<IpAddr>) -> Network {
    // With no list, private addresses and those that the user names still work.
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| interface.is_oper_up() || interface.is_loopback());
    interfaces.retain(|interface| !is_named(interface, &MOBILE));
    let ours = interfaces.iter().filter_map(|interface| match &interface.addr {
        IfAddr::V4(address) => Some(Interface { ip: address.ip, prefix: address.prefixlen }),
        IfAddr::V6(_) => None,
    });
    let mut network = Network::new(ours.collect(), bind);
    interfaces.retain(|interface| interface.is_p2p || is_named(interface, &VIRTUAL));
    network.put_last(|ip| interfaces.iter().any(|interface| interface.ip() == ip));
    network
}

fn is_named(interface: &if_addrs::Interface, starts: &[&str]) -> bool {
    starts.iter().any(|start| interface.name.starts_with(start))
}

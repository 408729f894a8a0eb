//! The networks that this device is on, and what "local" means on them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use crate::{code::Code, discovery};

const LOOPBACK: Interface = Interface { ip: Ipv4Addr::LOCALHOST, prefix: 8 };

/// One IPv4 address of this device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interface {
    pub ip: Ipv4Addr,
    /// The number of ones in the netmask.
    pub prefix: u8,
}

impl Interface {
    /// A VPN may claim half of the internet as its link. No real link is larger than a /8.
    fn host_mask(self) -> u32 {
        u32::MAX.checked_shr(self.prefix.max(8).into()).unwrap_or(0)
    }

    fn contains(self, ip: Ipv4Addr) -> bool {
        (self.ip.to_bits() ^ ip.to_bits()) & !self.host_mask() == 0
    }

    /// A point-to-point link has none.
    fn broadcast(self) -> Option<Ipv4Addr> {
        (self.prefix < 31).then(|| Ipv4Addr::from_bits(self.ip.to_bits() | self.host_mask()))
    }

    fn code(self, port: u16) -> Code {
        // Loopback is a /8, but nearly always 127.0.0.1.
        let is_usual_loopback = matches!(self.ip.octets(), [127, 0, 0, _]);
        Code::new(self.ip, if is_usual_loopback { 24 } else { self.prefix }, port)
    }

    /// Lowest for the interface that other players are most likely to be on.
    fn rank(self) -> impl Ord {
        let [first, _, _, last] = self.ip.octets();
        // A machine is usually number 1 only on the bridges that it made for containers.
        let is_own_bridge = last == 1;
        (
            self.ip.is_loopback(),
            self.broadcast().is_none(),
            self.ip.is_link_local(),
            is_own_bridge,
            !self.ip.is_private(),
            first != 192,
        )
    }
}

/// The interfaces that may be used, the most LAN-like first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    interfaces: Vec<Interface>,
    bind: Option<IpAddr>,
}

impl Network {
    /// With `bind`, that address alone is used. Interfaces that look alike keep their order.
    pub fn new(mut interfaces: Vec<Interface>, bind: Option<IpAddr>) -> Self {
        let bind = bind.map(|ip| ip.to_canonical()).filter(|ip| !ip.is_unspecified());
        match bind {
            Some(IpAddr::V4(ip)) => {
                let links = interfaces.iter().chain([&LOOPBACK]).filter(|link| link.contains(ip));
                let prefix = links.min_by_key(|link| link.ip != ip).map_or(32, |link| link.prefix);
                interfaces = vec![Interface { ip, prefix }];
            }
            Some(IpAddr::V6(_)) => interfaces.clear(),
            None => interfaces.sort_by_key(|interface| interface.rank()),
        }
        Self { interfaces, bind }
    }

    /// Ranks tunnels and bridges below real links, for a caller that knows them by name.
    pub fn put_last(&mut self, is_virtual: impl Fn(Ipv4Addr) -> bool) {
        self.interfaces.sort_by_key(|link| (link.ip.is_loopback(), is_virtual(link.ip)));
    }

    /// The code to show for a host on `port`.
    pub fn code(&self, port: u16) -> Option<Code> {
        self.interfaces.first().map(|interface| interface.code(port))
    }

    /// The code on each interface, starting with the one to show.
    pub fn codes(&self, port: u16) -> Vec<(Ipv4Addr, Code)> {
        let only_loopback = self.is_only_loopback();
        let shared = self.interfaces.iter().filter(|link| only_loopback || !link.ip.is_loopback());
        shared.map(|interface| (interface.ip, interface.code(port))).collect()
    }

    /// How many icons the code of a neighbour probably has.
    pub fn code_length(&self) -> usize {
        self.code(0).map_or(*Code::LENGTHS.start(), |code| code.icons().len())
    }

    /// Where the host with `code` may be. Never an address beyond the local networks.
    pub fn candidates(&self, code: &Code) -> Vec<SocketAddr> {
        let mut candidates = Vec::new();
        for interface in &self.interfaces {
            let address = code.address_beside(interface.ip);
            // All of 127/8 is this machine, which would answer in place of the host that was meant.
            let is_stand_in = address.ip().is_loopback()
                && address.ip() != interface.ip
                && !self.is_only_loopback();
            let is_everyone = self.broadcasts().any(|broadcast| address.ip() == broadcast);
            let is_usable = self.is_local(address.ip()) && !is_stand_in && !is_everyone;
            if is_usable && !candidates.contains(&address) {
                candidates.push(address);
            }
        }
        candidates
    }

    /// Whether `ip` is private or on one of our links. By default a host talks to nobody else.
    pub fn is_local(&self, ip: IpAddr) -> bool {
        match ip.to_canonical() {
            ip if ip.is_loopback() => true,
            _ if self.bind.is_some_and(|bind| bind.is_loopback()) => false,
            IpAddr::V4(v4) => v4.is_private() || v4.is_link_local() || self.link_of(ip).is_some(),
            IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local(),
        }
    }

    /// Where to bind the shared socket that hears discovery's broadcasts.
    pub fn discovery_bind(&self) -> SocketAddr {
        let interface = self.interfaces.first().unwrap_or(&LOOPBACK);
        let ip = match self.bind {
            None => Ipv4Addr::UNSPECIFIED,
            // Windows gives an interface's broadcasts to a socket on its own address. Others give them
            // to one on the broadcast address.
            Some(_) if cfg!(windows) => interface.ip,
            Some(_) => interface.broadcast().unwrap_or(interface.ip),
        };
        (ip, discovery::PORT).into()
    }

    /// The broadcast address of each link, and the general one for neighbours with another netmask.
    pub(crate) fn broadcasts(&self) -> impl Iterator<Item = Ipv4Addr> {
        let general = (!self.is_only_loopback()).then_some(Ipv4Addr::BROADCAST);
        self.interfaces.iter().filter_map(|interface| interface.broadcast()).chain(general)
    }

    /// The rank of the link that `ip` is on: 0 for the most LAN-like.
    pub(crate) fn link_of(&self, ip: IpAddr) -> Option<usize> {
        let IpAddr::V4(ip) = ip.to_canonical() else { return None };
        self.interfaces.iter().position(|interface| interface.contains(ip))
    }

    /// Whether someone at `asker` who has `code` means our host on `port`.
    pub(crate) fn has_code(&self, code: &Code, port: u16, asker: IpAddr) -> bool {
        let shown_or_shared = [Some(0), self.link_of(asker)].into_iter().flatten();
        shown_or_shared.filter_map(|link| self.interfaces.get(link)).any(|i| i.code(port) == *code)
    }

    fn is_only_loopback(&self) -> bool {
        self.interfaces.iter().all(|interface| interface.ip.is_loopback())
    }
}

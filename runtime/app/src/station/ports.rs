//! Choosing the address of a socket.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use kumpu_net::code::PORTS;
use kumpu_socket::{Registry, Socket};

use crate::Error;

pub fn on_port(registry: &Registry, ip: IpAddr, port: u16) -> Result<Socket, Error> {
    let address = SocketAddr::new(ip, port);
    Socket::bind(registry, address).map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => Error::PortTaken(port),
        _ => Error::Bind { address, cause },
    })
}

/// On the port that was asked for, or the first free one that an icon can name, or else any.
pub fn open_port(registry: &Registry, ip: IpAddr, port: Option<u16>) -> Result<Socket, Error> {
    let usual = || PORTS.into_iter().find_map(|port| on_port(registry, ip, port).ok());
    match port {
        Some(port) => on_port(registry, ip, port),
        None => usual().map_or_else(|| on_port(registry, ip, 0), Ok),
    }
}

/// A socket that can reach some of `addresses`. The others are taken out.
pub fn toward(
    registry: &Registry,
    bind: Option<IpAddr>,
    port: Option<u16>,
    addresses: &mut Vec<SocketAddr>,
) -> Result<Socket, Error> {
    let only_v6 = !addresses.is_empty() && addresses.iter().all(SocketAddr::is_ipv6);
    let any = if only_v6 { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
    let ip = bind.unwrap_or(any);
    keep_reachable(ip, addresses)?;
    on_port(registry, ip, port.unwrap_or(0))
}

pub fn keep_reachable(from: IpAddr, addresses: &mut Vec<SocketAddr>) -> Result<(), Error> {
    let first = addresses.first().copied();
    addresses.retain(|address| address.is_ipv4() == from.is_ipv4());
    first.filter(|_| addresses.is_empty()).map_or(Ok(()), |other| Err(Error::OtherFamily(other)))
}

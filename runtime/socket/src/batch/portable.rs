//! A system call for each datagram.

use std::io::ErrorKind;
use std::net::SocketAddr;

use mio::net::UdpSocket;

use crate::LARGEST;

pub const SIZE: usize = 1;

/// Says whether there may be more.
pub fn receive(udp: &UdpSocket, take: &mut dyn FnMut(SocketAddr, &[u8])) -> bool {
    let mut buffer = [0; LARGEST + 1];
    match udp.recv_from(&mut buffer) {
        Ok((length, from)) if length <= LARGEST => take(from, &buffer[..length]),
        Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
        // Windows reports here that an earlier datagram met a closed port, or that this one is too
        // long. Either concerns one peer, so we read on.
        _ => {}
    }
    true
}

pub fn send<D: AsRef<[u8]>>(udp: &UdpSocket, all: impl Iterator<Item = (SocketAddr, D)>) -> u64 {
    all.map(|(to, datagram)| udp.send_to(datagram.as_ref(), to).unwrap_or(0) as u64).sum()
}

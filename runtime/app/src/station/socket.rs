//! A UDP socket that never blocks and outlives the errors that one peer can cause.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;

use kumpu_net::MAX_DATAGRAM;
use kumpu_net::code::PORTS;
use mio::net::UdpSocket;
use mio::{Interest, Registry, Token};
use socket2::{Domain, Protocol, Type};

use crate::Error;

/// A default buffer keeps about 256 datagrams, and every guest's input may arrive at once.
const BUFFER_BYTES: usize = 4 << 20;
/// Reading stops here until the next turn, so that a flood cannot keep ticks from running.
const MOST_AT_ONCE: usize = 4096;

pub struct Socket {
    udp: UdpSocket,
    address: SocketAddr,
    registry: Rc<Registry>,
    /// Datagrams may be waiting that the system will not wake us for again.
    pub backlog: bool,
}

impl Socket {
    pub fn on_port(registry: &Rc<Registry>, ip: IpAddr, port: u16) -> Result<Self, Error> {
        let address = SocketAddr::new(ip, port);
        Self::open(registry, address, false).map_err(|cause| match cause.kind() {
            ErrorKind::AddrInUse => Error::PortTaken(port),
            _ => Error::Bind { address, cause },
        })
    }

    /// The first free port that an icon can name, or else any.
    pub fn on_usual_port(registry: &Rc<Registry>, ip: IpAddr) -> Result<Self, Error> {
        let usual = PORTS.into_iter().find_map(|port| Self::on_port(registry, ip, port).ok());
        usual.map_or_else(|| Self::on_port(registry, ip, 0), Ok)
    }

    /// On a port where every Kumpu on this device hears the same broadcasts.
    pub fn shared(registry: &Rc<Registry>, address: SocketAddr) -> io::Result<Self> {
        Self::open(registry, address, true)
    }

    fn open(registry: &Rc<Registry>, address: SocketAddr, shared: bool) -> io::Result<Self> {
        let domain = Domain::for_address(address);
        let socket = socket2::Socket::new(domain, Type::DGRAM, Some(Protocol::UDP))?;
        socket.set_nonblocking(true)?;
        socket.set_broadcast(address.is_ipv4())?;
        socket.set_reuse_address(shared)?;
        #[cfg(target_vendor = "apple")]
        socket.set_reuse_port(shared)?;
        // Some systems refuse so much, and the default still works.
        let _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        let _ = socket.set_send_buffer_size(BUFFER_BYTES);
        socket.bind(&address.into())?;
        let mut udp = UdpSocket::from_std(socket.into());
        // Any event only wakes the thread, which then reads all of its few sockets.
        registry.register(&mut udp, Token(1), Interest::READABLE)?;
        Ok(Self { address: udp.local_addr()?, udp, registry: registry.clone(), backlog: false })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn registry(&self) -> &Rc<Registry> {
        &self.registry
    }

    pub fn receive(&mut self, mut take: impl FnMut(SocketAddr, &[u8])) {
        let mut buffer = [0; MAX_DATAGRAM];
        self.backlog = (0..MOST_AT_ONCE).all(|_| match self.udp.recv_from(&mut buffer) {
            Ok((length, from)) => {
                take(from, &buffer[..length]);
                true
            }
            // Windows reports here that an earlier datagram met a closed port, or that this one is
            // too long. Either concerns one peer, so we read on.
            Err(error) => error.kind() != ErrorKind::WouldBlock,
        });
    }

    /// Returns the bytes sent. A datagram that cannot be sent is lost like any other.
    pub fn send(&self, to: SocketAddr, datagram: &[u8]) -> u64 {
        self.udp.send_to(datagram, to).unwrap_or(0) as u64
    }
}

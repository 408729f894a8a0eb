//! A UDP socket that never blocks and outlives the errors that one peer can cause.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use mio::net::UdpSocket;
use socket2::{Domain, Protocol, Type};

use crate::{Registry, SocketId, batch};

/// A default buffer keeps about 256 datagrams, and every guest's input may arrive at once.
const BUFFER_BYTES: usize = 4 << 20;
/// Reading stops here until the next turn, so that a flood cannot keep ticks from running.
const MOST_AT_ONCE: usize = 4096;

pub struct Socket {
    sender: Sender,
    id: SocketId,
    address: SocketAddr,
    registry: Registry,
    has_backlog: bool,
}

impl Socket {
    pub fn bind(registry: &Registry, address: SocketAddr) -> io::Result<Self> {
        Self::open(registry, address, false)
    }

    /// On a port where every program on this device hears the same broadcasts.
    pub fn shared(registry: &Registry, address: SocketAddr) -> io::Result<Self> {
        Self::open(registry, address, true)
    }

    fn open(registry: &Registry, address: SocketAddr, shared: bool) -> io::Result<Self> {
        let domain = Domain::for_address(address);
        let socket = socket2::Socket::new(domain, Type::DGRAM, Some(Protocol::UDP))?;
        socket.set_nonblocking(true)?;
        socket.set_broadcast(address.is_ipv4())?;
        if address.is_ipv6() {
            // So that `::` takes IPv4 too. Systems differ in their default.
            socket.set_only_v6(false)?;
        }
        socket.set_reuse_address(shared)?;
        #[cfg(target_vendor = "apple")]
        socket.set_reuse_port(shared)?;
        // Some systems refuse so much, and the default still works.
        let _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        let _ = socket.set_send_buffer_size(BUFFER_BYTES);
        socket.bind(&address.into())?;
        let mut udp = UdpSocket::from_std(socket.into());
        Ok(Self {
            id: registry.register(&mut udp)?,
            address: udp.local_addr()?,
            sender: Sender(Arc::new(udp)),
            registry: registry.clone(),
            has_backlog: false,
        })
    }

    pub fn id(&self) -> SocketId {
        self.id
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub fn sender(&self) -> &Sender {
        &self.sender
    }

    /// Gives `take` each datagram that has come, with its sender.
    pub fn receive(&mut self, mut take: impl FnMut(SocketAddr, &[u8])) {
        let mut calls = 0..MOST_AT_ONCE / batch::SIZE;
        self.has_backlog = calls.all(|_| batch::receive(&self.sender.0, &mut take));
    }

    /// Datagrams may be left over that will end no wait: receive again without one.
    pub fn has_backlog(&self) -> bool {
        self.has_backlog
    }
}

/// Sends on a [`Socket`] from any thread. A datagram that cannot be sent is lost like any other.
#[derive(Clone)]
pub struct Sender(Arc<UdpSocket>);

impl Sender {
    /// Returns the bytes sent.
    pub fn send(&self, to: SocketAddr, datagram: &[u8]) -> u64 {
        self.0.send_to(datagram, to).unwrap_or(0) as u64
    }

    /// Returns the bytes sent.
    pub fn send_all<D: AsRef<[u8]>>(
        &self,
        datagrams: impl IntoIterator<Item = (SocketAddr, D)>,
    ) -> u64 {
        batch::send(&self.0, datagrams.into_iter())
    }
}

//! Times the system calls that datagrams cost a host, through real sockets on this machine.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use kumpu_socket::{Socket, Waiter};

use crate::support::thread_time;

/// As many as the smallest receive buffer holds.
const AT_ONCE: usize = 128;

pub struct Loopback {
    host: Socket,
    guests: Socket,
}

impl Loopback {
    pub fn new() -> std::io::Result<Self> {
        let (registry, here) = (Waiter::new()?.registry(), (Ipv4Addr::LOCALHOST, 0).into());
        Ok(Self { host: Socket::bind(&registry, here)?, guests: Socket::bind(&registry, here)? })
    }

    pub fn receive<D: AsRef<[u8]>>(&mut self, datagrams: impl Iterator<Item = D>) -> Duration {
        carry(&self.guests, &mut self.host, datagrams)[1]
    }

    pub fn send<D: AsRef<[u8]>>(&mut self, datagrams: impl Iterator<Item = D>) -> Duration {
        carry(&self.host, &mut self.guests, datagrams)[0]
    }
}

/// The times of sending and of receiving.
fn carry<D: AsRef<[u8]>>(
    from: &Socket,
    to: &mut Socket,
    datagrams: impl Iterator<Item = D>,
) -> [Duration; 2] {
    let address: SocketAddr = to.address();
    let (mut datagrams, mut times) = (datagrams.peekable(), [Duration::ZERO; 2]);
    while datagrams.peek().is_some() {
        let began = thread_time();
        from.sender()
            .send_all(datagrams.by_ref().take(AT_ONCE).map(|datagram| (address, datagram)));
        let sent = thread_time();
        to.receive(|_, datagram| _ = std::hint::black_box(datagram));
        times = [times[0] + (sent - began), times[1] + (thread_time() - sent)];
    }
    times
}

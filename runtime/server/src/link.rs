//! The ways in and out of a socket, behind the simulated bad link if there is one.

use std::iter;
use std::net::SocketAddr;
use std::time::Duration;

use kumpu_net::{Bytes, Link, Pipe};
use kumpu_socket::{Sender, Socket};

/// A thread that has read datagrams stays away from its sockets until this long after. So however
/// many come, it wakes at most a thousand times a second, and reads them in batches.
pub(crate) const NAP: Duration = Duration::from_millis(1);

pub(crate) type Datagram = (SocketAddr, Bytes);

/// A perfect link has none, and costs nothing.
fn pipe(link: Link) -> Option<Pipe<Datagram>> {
    (link != Link::default()).then(|| Pipe::new(link, rand::random()))
}

pub(crate) struct Inlet {
    pub socket: Socket,
    pipe: Option<Pipe<Datagram>>,
}

impl Inlet {
    pub fn new(socket: Socket, link: Link) -> Self {
        Self { socket, pipe: pipe(link) }
    }

    /// Gives `take` each datagram that has arrived by `now`, and returns the bytes that were read.
    pub fn receive(&mut self, now: Duration, mut take: impl FnMut(SocketAddr, &[u8])) -> u64 {
        let mut bytes = 0;
        self.socket.receive(|from, datagram| {
            bytes += datagram.len() as u64;
            match &mut self.pipe {
                Some(pipe) => pipe.push(now, (from, Bytes::copy_from_slice(datagram))),
                None => take(from, datagram),
            }
        });
        while let Some((from, datagram)) = self.pipe.as_mut().and_then(|pipe| pipe.pop(now)) {
            take(from, &datagram);
        }
        bytes
    }

    /// When to receive again, whether or not the socket wakes its thread.
    pub fn next_due(&self) -> Option<Duration> {
        let backlog = self.socket.has_backlog().then_some(Duration::ZERO);
        backlog.or_else(|| self.pipe.as_ref()?.next_due())
    }
}

/// Each thread that sends has its own.
pub(crate) struct Outlet {
    sender: Sender,
    pipe: Option<Pipe<Datagram>>,
}

impl Outlet {
    pub fn new(sender: &Sender, link: Link) -> Self {
        Self { sender: sender.clone(), pipe: pipe(link) }
    }

    /// Takes all that `next` gives, and returns the bytes that have left the socket.
    pub fn send(&mut self, now: Duration, next: impl FnMut() -> Option<Datagram>) -> u64 {
        let Some(pipe) = &mut self.pipe else { return self.sender.send_all(iter::from_fn(next)) };
        iter::from_fn(next).for_each(|datagram| pipe.push(now, datagram));
        self.sender.send_all(iter::from_fn(|| pipe.pop(now)))
    }

    /// When the link lets the next datagram through, if it holds one.
    pub fn next_due(&self) -> Option<Duration> {
        self.pipe.as_ref()?.next_due()
    }
}

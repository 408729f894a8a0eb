//! A relay on a real socket. What it does is in [`kumpu_net::relay`].

use std::net::SocketAddr;
use std::time::{Duration, Instant};
use std::{io, iter};

use kumpu_net::relay::{Counts, Limits, Relay};
use kumpu_socket::{Socket, Waiter};

/// The relay's timers need be no more exact, and a shorter wait would not end for a datagram.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);

pub struct Service {
    relay: Relay,
    socket: Socket,
    waiter: Waiter,
    start: Instant,
}

impl Service {
    pub fn bind(address: SocketAddr, limits: Limits) -> io::Result<Self> {
        let waiter = Waiter::new()?;
        let socket = Socket::bind(&waiter.registry(), address)?;
        Ok(Self {
            relay: Relay::new(rand::random(), limits),
            socket,
            waiter,
            start: Instant::now(),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.socket.address()
    }

    pub fn counts(&self) -> Counts {
        self.relay.counts()
    }

    /// Waits for something to do, for `longest` at most, and does it.
    pub fn turn(&mut self, longest: Duration) {
        if !self.socket.has_backlog() {
            let wait = self
                .relay
                .next_wake()
                .map_or(longest, |at| at.saturating_sub(self.start.elapsed()));
            self.waiter.wait(Some(wait.max(SHORTEST_WAIT).min(longest)));
        }
        let now = self.start.elapsed();
        self.socket.receive(|from, datagram| self.relay.handle(now, from, datagram));
        self.relay.update(now);
        self.socket.sender().send_all(iter::from_fn(|| self.relay.poll_transmit()));
    }
}

//! Sleeping until a datagram comes, another thread calls, or a time has passed.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Token};

const WAKER: Token = Token(0);

/// Names a socket among those of one [`Waiter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SocketId(usize);

pub struct Waiter {
    poll: Poll,
    events: Events,
    registry: Registry,
    waker: Waker,
}

impl Waiter {
    pub fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let registry = Registry(Arc::new((poll.registry().try_clone()?, AtomicUsize::new(1))));
        let waker = Waker(Arc::new(mio::Waker::new(poll.registry(), WAKER)?));
        Ok(Self { poll, events: Events::with_capacity(1024), registry, waker })
    }

    pub fn registry(&self) -> Registry {
        self.registry.clone()
    }

    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    /// Never returns much later than `time`, but may return sooner for no reason. A socket ends a
    /// wait only once for what has come, so receive from it before the next.
    pub fn wait(&mut self, time: Option<Duration>) {
        // Polling rounds up to a millisecond, which would make ticks uneven. So it stops short, and
        // the next call sleeps the rest.
        let whole =
            time.map(|time| Duration::new(time.as_secs(), time.subsec_millis() * 1_000_000));
        // It fails only when a signal interrupts it, which is one more wake-up.
        let _ = self.poll.poll(&mut self.events, whole);
        if let (Some(rest), Some(Duration::ZERO), true) = (time, whole, self.events.is_empty()) {
            thread::sleep(rest);
        }
    }

    /// The sockets that ended the last wait.
    pub fn ready(&self) -> impl Iterator<Item = SocketId> {
        let tokens = self.events.iter().map(|event| event.token());
        tokens.filter(|&token| token != WAKER).map(|token| SocketId(token.0))
    }
}

/// What a socket is opened with, so that it ends a [`Waiter`]'s wait.
#[derive(Clone)]
pub struct Registry(Arc<(mio::Registry, AtomicUsize)>);

impl Registry {
    pub(crate) fn register(&self, udp: &mut UdpSocket) -> io::Result<SocketId> {
        let (registry, count) = &*self.0;
        let id = count.fetch_add(1, Ordering::Relaxed);
        registry.register(udp, Token(id), Interest::READABLE).map(|()| SocketId(id))
    }
}

/// Ends a [`Waiter`]'s present or next wait, from any thread.
#[derive(Clone)]
pub struct Waker(Arc<mio::Waker>);

impl Waker {
    pub fn wake(&self) {
        // A waiter that is gone needs no waking.
        let _ = self.0.wake();
    }
}

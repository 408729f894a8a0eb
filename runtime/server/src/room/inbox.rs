//! The queue from the rest of the server to one room.
//!
//! A room that is about to tick is not woken for a datagram. It reads them all just before the
//! tick, each with the time at which it came, so a match costs one wake-up a tick.

use std::net::SocketAddr;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kumpu_net::Handover;
use kumpu_sim::PlayerId;
use kumpu_sync::Ending;

/// A room that would sleep for longer than this is woken for a datagram.
const PATIENCE: Duration = Duration::from_millis(17);
/// So is one that has this many, since reading a crowd's input all at once would delay the tick.
const WORTH_WAKING: usize = 256;
const USUAL_BATCH: usize = 4_096;
const MAX_BYTES: usize = 8 << 20;
const MAX_DATAGRAMS: usize = 65_536;
/// From one connection, so that a flood at it cannot crowd out the others.
const MAX_EACH: u32 = 256;

pub(crate) enum Order {
    Adopt(Box<Handover>),
    /// The server's settings have changed.
    Obey,
    Kick(PlayerId),
    Mute(PlayerId, bool),
    Close(Ending),
}

pub(crate) enum Mail<'a> {
    Datagram { at: Duration, from: SocketAddr, bytes: &'a [u8] },
    Order(Order),
}

#[derive(Default)]
pub(crate) struct Inbox {
    queue: Mutex<Queue>,
    bell: Condvar,
}

#[derive(Default)]
struct Queue {
    batch: Batch,
    /// Counts the batches that the room has taken.
    taken: u64,
    asleep_until: Option<Duration>,
    is_urgent: bool,
}

/// Two of these trade places, so that a running room allocates nothing for its datagrams.
#[derive(Default)]
pub(crate) struct Batch {
    entries: Vec<Entry>,
    bytes: Vec<u8>,
}

enum Entry {
    Datagram { at: Duration, from: SocketAddr, length: usize },
    Order(Box<Order>),
}

/// How much of a batch one connection has filled.
#[derive(Default)]
pub(crate) struct Share {
    batch: u64,
    datagrams: u32,
}

impl Inbox {
    /// Says whether there was space.
    pub fn deliver(&self, at: Duration, from: SocketAddr, bytes: &[u8], share: &mut Share) -> bool {
        let mut queue = self.lock();
        if share.batch != queue.taken {
            *share = Share { batch: queue.taken, datagrams: 0 };
        }
        let batch = &mut queue.batch;
        let is_full = batch.bytes.len() >= MAX_BYTES || batch.entries.len() >= MAX_DATAGRAMS;
        if is_full || share.datagrams >= MAX_EACH {
            return false;
        }
        share.datagrams += 1;
        batch.bytes.extend_from_slice(bytes);
        batch.entries.push(Entry::Datagram { at, from, length: bytes.len() });
        let is_long = batch.entries.len() >= WORTH_WAKING;
        if is_long || queue.asleep_until.is_some_and(|until| until > at + PATIENCE) {
            self.ring(queue);
        }
        true
    }

    pub fn order(&self, order: Order) {
        let mut queue = self.lock();
        queue.batch.entries.push(Entry::Order(Box::new(order)));
        self.ring(queue);
    }

    /// Ends the room's wait, or its next one.
    pub fn wake(&self) {
        self.ring(self.lock());
    }

    /// Sleeps from `now` until `until` or until mail cannot wait, and swaps the mail into `batch`.
    pub fn wait(&self, now: Duration, until: Duration, batch: &mut Batch) {
        let mut queue = self.lock();
        let may_sleep = queue.batch.entries.is_empty() || until <= now + PATIENCE;
        if may_sleep && until > now {
            queue.asleep_until = Some(until);
            let woken = self.bell.wait_timeout_while(queue, until - now, |queue| !queue.is_urgent);
            queue = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        (queue.asleep_until, queue.is_urgent) = (None, false);
        queue.taken += 1;
        std::mem::swap(&mut queue.batch, batch);
    }

    /// Stands still while the room is stuck.
    pub fn batches_taken(&self) -> u64 {
        self.lock().taken
    }

    fn ring(&self, mut queue: MutexGuard<Queue>) {
        queue.is_urgent = true;
        let is_asleep = queue.asleep_until.take().is_some();
        drop(queue);
        if is_asleep {
            self.bell.notify_one();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Batch {
    /// In the order in which it came.
    pub fn drain(&mut self, mut take: impl FnMut(Mail)) {
        let mut rest = &self.bytes[..];
        for entry in self.entries.drain(..) {
            take(match entry {
                Entry::Datagram { at, from, length } => {
                    let bytes = rest.split_off(..length).expect("came with its entry");
                    Mail::Datagram { at, from, bytes }
                }
                Entry::Order(order) => Mail::Order(*order),
            });
        }
        self.bytes.clear();
        // What a flood or a stall made them grow to is not kept.
        self.bytes.shrink_to(USUAL_BATCH * 64);
        self.entries.shrink_to(USUAL_BATCH);
    }
}

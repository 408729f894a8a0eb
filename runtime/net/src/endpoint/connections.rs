//! The established connections. A flush visits only those that have something to do.

use std::{collections::BTreeSet, mem, net::SocketAddr, ops::Range, time::Duration};

use rustc_hash::FxHashMap;

use crate::{
    ConnectionId, Route,
    connection::{Connection, Over},
    outbox::Outbox,
    secret::Secret,
    wire::Sealed,
};

#[derive(Default)]
pub(super) struct Connections {
    slots: FxHashMap<ConnectionId, Slot>,
    routes: FxHashMap<Route, ConnectionId>,
    /// One for each slot. A timer may be early: traffic puts off a keep-alive all the time, and it
    /// is cheaper to wake once for nothing than to move the timer for each datagram.
    timers: BTreeSet<(Duration, ConnectionId)>,
    /// The unreliable payloads for the next flush, and their bytes end to end.
    queued: Vec<(ConnectionId, Range<usize>)>,
    bytes: Vec<u8>,
    freed: Vec<Route>,
}

struct Slot {
    timer: Duration,
    is_adopted: bool,
    connection: Box<Connection>,
}

impl Slot {
    fn set_timer(&mut self, timer: Duration, timers: &mut BTreeSet<(Duration, ConnectionId)>) {
        if timer != self.timer {
            timers.remove(&(mem::replace(&mut self.timer, timer), self.connection.id));
            timers.insert((timer, self.connection.id));
        }
    }
}

impl Connections {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn uses(&self, route: Route) -> bool {
        self.routes.contains_key(&route)
    }

    pub fn insert(&mut self, connection: Box<Connection>, is_adopted: bool) {
        let (id, timer) = (connection.id, Duration::ZERO);
        self.routes.insert(connection.route, id);
        self.timers.insert((timer, id));
        self.slots.insert(id, Slot { timer, is_adopted, connection });
    }

    pub fn take(&mut self, id: ConnectionId) -> Option<Box<Connection>> {
        let Slot { timer, is_adopted, connection } = self.slots.remove(&id)?;
        self.routes.remove(&connection.route);
        self.timers.remove(&(timer, id));
        self.freed.extend(is_adopted.then_some(connection.route));
        Some(connection)
    }

    pub fn poll_freed(&mut self) -> Option<Route> {
        self.freed.pop()
    }

    pub fn open(&self, id: ConnectionId) -> Option<&Connection> {
        self.slots.get(&id).map(|slot| &*slot.connection).filter(|connection| connection.is_open())
    }

    /// For a change that the next flush must see to.
    pub fn open_mut(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        let slot = self.slots.get_mut(&id).filter(|slot| slot.connection.is_open())?;
        slot.set_timer(Duration::ZERO, &mut self.timers);
        Some(&mut slot.connection)
    }

    pub fn queue(&mut self, id: ConnectionId, payload: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(payload);
        self.queued.push((id, start..self.bytes.len()));
    }

    pub fn handle(
        &mut self,
        now: Duration,
        from: SocketAddr,
        sealed: Sealed,
        secret: &Secret,
        outbox: &mut Outbox,
    ) {
        let Some(&id) = self.routes.get(&sealed.route) else { return };
        let Some(slot) = self.slots.get_mut(&id) else { return };
        match slot.connection.handle(now, from, sealed, secret, outbox) {
            Ok(()) => slot.set_timer(slot.timer.min(slot.connection.wake()), &mut self.timers),
            Err(Over) => drop(self.take(id)),
        }
    }

    pub fn flush(&mut self, now: Duration, outbox: &mut Outbox) {
        let (mut queued, mut bytes) = (mem::take(&mut self.queued), mem::take(&mut self.bytes));
        for run in queued.chunk_by(|(one, _), (next, _)| one == next) {
            let payloads = run.iter().map(|(_, range)| &bytes[range.clone()]);
            self.flush_one(now, run[0].0, payloads, outbox);
        }
        queued.clear();
        bytes.clear();
        (self.queued, self.bytes) = (queued, bytes);

        let due = self.timers.iter().take_while(|(timer, _)| *timer <= now);
        for id in due.map(|&(_, id)| id).collect::<Vec<_>>() {
            self.flush_one(now, id, [].into_iter(), outbox);
        }
    }

    fn flush_one<'a>(
        &mut self,
        now: Duration,
        id: ConnectionId,
        payloads: impl ExactSizeIterator<Item = &'a [u8]>,
        outbox: &mut Outbox,
    ) {
        let Some(slot) = self.slots.get_mut(&id) else { return };
        match slot.connection.flush(now, payloads, outbox) {
            Ok(()) => {
                let wake = slot.connection.wake();
                let timer = if slot.timer <= now { wake } else { wake.min(slot.timer) };
                slot.set_timer(timer, &mut self.timers);
            }
            Err(Over) => drop(self.take(id)),
        }
    }

    pub fn wake(&self) -> Option<Duration> {
        let timer = self.timers.first().map(|&(timer, _)| timer);
        if self.queued.is_empty() { timer } else { Some(Duration::ZERO) }
    }
}

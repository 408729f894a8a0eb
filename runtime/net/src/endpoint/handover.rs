//! Many rooms behind one port. A front endpoint shakes hands, and passes each connection to a room's
//! endpoint, which may be on another thread. All of them must count `now` from the same start.

use std::{fmt, net::SocketAddr, time::Duration};

use super::Endpoint;
use crate::{ConnectionId, Event, PublicKey, Route, connection::Connection};

/// A connection between two endpoints.
pub struct Handover {
    connection: Box<Connection>,
    /// What had arrived, but was not polled.
    events: Vec<Event>,
}

impl Handover {
    /// What [`crate::route_of`] gives for its datagrams.
    pub fn route(&self) -> Route {
        self.connection.route
    }

    pub fn key(&self) -> PublicKey {
        self.connection.key
    }

    pub fn room(&self) -> &str {
        &self.connection.room
    }

    pub fn address(&self) -> SocketAddr {
        self.connection.address()
    }
}

impl fmt::Debug for Handover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handover({:?} at {})", self.key(), self.address())
    }
}

impl Endpoint {
    /// Gives up an open connection. Its route goes to no other until it is [freed](Self::free).
    pub fn hand_over(&mut self, id: ConnectionId) -> Option<Handover> {
        self.connections.open(id)?;
        let connection = self.connections.take(id)?;
        self.reserved.insert(connection.route);
        let mut events = Vec::new();
        self.outbox.events.retain(|event| {
            let is_its = event.id() == id;
            if is_its && !matches!(event, Event::Connected { .. }) {
                events.push(event.clone());
            }
            !is_its
        });
        Some(Handover { connection, events })
    }

    /// Gives [`Event::Connected`], and then what had arrived. An endpoint that adopts must neither
    /// listen nor dial, and have one front only, since that chooses the routes.
    pub fn adopt(&mut self, now: Duration, handover: Handover) -> ConnectionId {
        let Handover { mut connection, events } = handover;
        let id = self.new_id();
        connection.resume(now, id);
        self.add(connection, true);
        self.outbox.events.extend(events.into_iter().map(|mut event| {
            *event.id_mut() = id;
            event
        }));
        id
    }

    /// The route of an adopted connection that is over, goodbyes and all.
    pub fn poll_freed(&mut self) -> Option<Route> {
        self.connections.poll_freed()
    }

    /// Lets the route of a connection that was handed over be used again.
    pub fn free(&mut self, route: Route) {
        self.reserved.remove(&route);
    }
}

//! An agent's connection to the relay, which is made again whenever it fails.

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;

use crate::{
    Closed, ConnectionId, Endpoint, Event, Identity,
    relay::{Failure, TUNNEL, message::Message},
};

/// A relay that has restarted says nothing. This finds out well before a match's connections end.
const SILENCE: Duration = Duration::from_millis(2500);
/// After a relay has turned us away.
const PAUSE: Duration = Duration::from_secs(3);

pub(super) struct Tunnel {
    endpoint: Endpoint,
    relay: SocketAddr,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Down { until: Duration },
    Dialling(ConnectionId),
    Up { id: ConnectionId, check_at: Duration },
}

pub(super) enum News {
    Up,
    Down(Failure),
    Said(Bytes),
}

impl Tunnel {
    pub fn new(now: Duration, relay: SocketAddr, identity: Identity, seed: [u8; 32]) -> Self {
        let endpoint = Endpoint::on_terms(identity, seed, TUNNEL);
        Self { endpoint, relay, state: State::Down { until: now } }
    }

    pub fn is_up(&self) -> bool {
        matches!(self.state, State::Up { .. })
    }

    /// Says whether the datagram is from the relay.
    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) -> bool {
        let is_ours = from == self.relay;
        if is_ours {
            self.endpoint.handle(now, from, datagram);
        }
        is_ours
    }

    pub fn send(&mut self, message: Message) {
        if let State::Up { id, .. } = self.state {
            message.send(&mut self.endpoint, id);
        }
    }

    pub fn update(&mut self, now: Duration) {
        if let State::Up { id, check_at } = &mut self.state
            && now >= *check_at
        {
            let silence = self.endpoint.silence(now, *id).unwrap_or(SILENCE);
            *check_at = now + SILENCE.saturating_sub(silence);
            if silence >= SILENCE {
                self.endpoint.close(now, *id, Bytes::new());
                self.state = State::Down { until: now };
            }
        }
        if matches!(self.state, State::Down { until } if now >= until) {
            self.state = State::Dialling(self.endpoint.connect(now, vec![self.relay], "", None));
        }
        self.endpoint.flush(now);
    }

    pub fn end(&mut self, now: Duration) {
        if let State::Dialling(id) | State::Up { id, .. } = self.state {
            // The match's last datagrams go first.
            self.endpoint.flush(now);
            self.endpoint.close(now, id, Bytes::new());
        }
        self.state = State::Down { until: Duration::MAX };
    }

    pub fn poll(&mut self, now: Duration) -> Option<News> {
        Some(match self.endpoint.poll_event()? {
            Event::Connected { id, .. } => {
                self.state = State::Up { id, check_at: now + SILENCE };
                News::Up
            }
            Event::Unreliable { payload, .. } | Event::Message { message: payload, .. } => {
                News::Said(payload)
            }
            Event::Closed { why, .. } => {
                let (failure, pause) = match why {
                    Closed::NoAnswer | Closed::TimedOut => (Failure::Unreachable, Duration::ZERO),
                    Closed::Misbehaved => (Failure::Unreachable, PAUSE),
                    Closed::Incompatible => (Failure::Incompatible, PAUSE),
                    Closed::ByPeer(reason) => (Failure::of_reason(&reason), PAUSE),
                };
                self.state = State::Down { until: now + pause };
                News::Down(failure)
            }
        })
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.endpoint.poll_transmit()
    }

    pub fn next_wake(&self) -> Duration {
        let own = match self.state {
            State::Down { until: at } | State::Up { check_at: at, .. } => at,
            State::Dialling(_) => Duration::MAX,
        };
        self.endpoint.next_wake().map_or(own, |wake| wake.min(own))
    }
}

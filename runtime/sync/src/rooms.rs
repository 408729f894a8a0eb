//! A server's list of rooms, and the client that asks for it.

use std::net::SocketAddr;
use std::time::Duration;

use kumpu_net::{Bytes, ConnectionId, Endpoint, Event, Identity};
use serde::{Deserialize, Serialize};

use crate::name::printable;
use crate::{Ending, lane};

/// The name of a room that asks for the list, and of one that asks for a fresh room.
pub const LIST: &str = "list";
pub const NEW: &str = "new";

pub const MAX_ROOMS: usize = 200;
const MAX_TEXT: usize = 256;
/// How long a server that has answered may take over its list.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomInfo {
    pub code: String,
    pub game: String,
    pub players: u32,
    pub max_players: u32,
    pub started: bool,
}

/// The first 200, as one message on the Messages channel.
pub fn encode(rooms: &[RoomInfo]) -> Bytes {
    lane::encode(&&rooms[..rooms.len().min(MAX_ROOMS)]).into()
}

fn decode(message: &[u8]) -> Result<Vec<RoomInfo>, Ending> {
    let tidy = |room: RoomInfo| {
        let [code, game] = [&room.code, &room.game].map(|text| printable(text, MAX_TEXT));
        RoomInfo { code, game, ..room }
    };
    Ok(lane::decode::<Vec<_>>(message)?.into_iter().take(MAX_ROOMS).map(tidy).collect())
}

/// Asks a server for its list, once. It is driven as a [`crate::Peer`] is.
pub struct Lister {
    endpoint: Endpoint,
    /// Until it has its answer.
    asking: Option<(ConnectionId, Duration)>,
    answer: Option<Result<Vec<RoomInfo>, Ending>>,
}

impl Lister {
    pub fn new(
        now: Duration,
        candidates: Vec<SocketAddr>,
        identity: Identity,
        seed: [u8; 32],
    ) -> Self {
        let mut endpoint = Endpoint::new(identity, seed);
        let id = endpoint.connect(now, candidates, LIST, None);
        Self { endpoint, asking: Some((id, now + PATIENCE)), answer: None }
    }

    pub fn handle(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.endpoint.handle(now, from, datagram);
        self.take_events(now);
    }

    pub fn update(&mut self, now: Duration) {
        if self.asking.is_some_and(|(_, until)| now >= until) {
            self.finish(now, Err(Ending::NoAnswer));
        }
        self.endpoint.flush(now);
        self.take_events(now);
    }

    fn take_events(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            let answer = match event {
                Event::Message { message, .. } => decode(&message),
                Event::Closed { why, .. } => Err(why.into()),
                _ => continue,
            };
            self.finish(now, answer);
        }
    }

    fn finish(&mut self, now: Duration, answer: Result<Vec<RoomInfo>, Ending>) {
        if let Some((id, _)) = self.asking.take() {
            self.endpoint.close(now, id, Bytes::new());
            self.answer = Some(answer);
        }
    }

    /// `None` once it is done.
    pub fn next_wake(&self) -> Option<Duration> {
        self.endpoint.next_wake().into_iter().chain(self.asking.map(|(_, until)| until)).min()
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.endpoint.poll_transmit()
    }

    /// The list, or why there is none. It is given once.
    pub fn take(&mut self) -> Option<Result<Vec<RoomInfo>, Ending>> {
        self.answer.take()
    }

    /// Whether it has had its answer and said goodbye.
    pub fn is_done(&self) -> bool {
        self.asking.is_none() && self.endpoint.is_idle()
    }
}

//! What becomes of a connection once it has shaken hands.

use std::time::Duration;

use kumpu_net::code::RoomCode;
use kumpu_net::{Bytes, Channel, ConnectionId, Event, subscriber};
use kumpu_store::ServerEntry;
use kumpu_sync::{Ending, rooms};

use super::Front;
use super::others::Others;
use super::placing::{Newcomer, Verdict};
use crate::room::Order;

/// How long a connection may stay at the front, to read a list or to wait for the directory.
const STAY: Duration = Duration::from_secs(4);
/// More than this, and the one that has stayed longest must go.
const MAX_STAYING: usize = 2_048;

pub(super) struct Staying {
    id: ConnectionId,
    since: Duration,
    /// If it waits for the directory: who it is, and what it is told unless that knows better.
    pub doubt: Option<(Newcomer, Ending)>,
}

impl Front {
    pub(super) fn receive_newcomers(&mut self, now: Duration) {
        while let Some(event) = self.endpoint.poll_event() {
            let Event::Connected { id, key, room: wish } = event else { continue };
            let Some(address) = self.endpoint.address(id) else { continue };
            let newcomer = Newcomer { key, from: subscriber(address.ip()), wish };
            match self.place(&newcomer) {
                // Another server may just have opened that room, or have found space.
                Verdict::Away(ending @ (Ending::NoSuchRoom | Ending::Full | Ending::Closing))
                    if self.shared.config.shares_store =>
                {
                    self.shared.directory_due.notify_one();
                    self.let_stay(Staying { id, since: now, doubt: Some((newcomer, ending)) });
                }
                verdict => self.follow(now, id, &newcomer, verdict),
            }
        }
    }

    fn follow(&mut self, now: Duration, id: ConnectionId, newcomer: &Newcomer, verdict: Verdict) {
        match verdict {
            Verdict::Enter(code) => self.show_in(id, newcomer, &code),
            Verdict::NewRoom => match self.open_room(Some(newcomer.from)) {
                Some(code) => self.show_in(id, newcomer, &code),
                None => self.turn_away(now, id, &Ending::Full),
            },
            Verdict::List => {
                self.endpoint.send(id, Channel::Messages, rooms::encode(&self.list()));
                self.let_stay(Staying { id, since: now, doubt: None });
            }

            Verdict::Away(ending) => self.turn_away(now, id, &ending),
        }
    }

    fn show_in(&mut self, id: ConnectionId, newcomer: &Newcomer, code: &RoomCode) {
        if let Some(handover) = self.endpoint.hand_over(id) {
            self.floor.connect(code, handover.route(), newcomer.key, newcomer.from);
            self.floor.places[code].room.order(Order::Adopt(Box::new(handover)));
        }
    }

    fn turn_away(&mut self, now: Duration, id: ConnectionId, ending: &Ending) {
        let is_refusal = !matches!(ending, Ending::Moved { .. });
        self.shared.ledger.lock().totals.refused += u64::from(is_refusal);
        self.endpoint.close(now, id, ending.to_reason());
    }

    fn let_stay(&mut self, staying: Staying) {
        let now = staying.since;
        self.staying.push_back(staying);
        self.end_long_stays(now);
    }

    pub(super) fn end_long_stays(&mut self, now: Duration) {
        let mut extra = self.staying.len().saturating_sub(MAX_STAYING);
        while let Some(it) = self.staying.pop_front_if(|it| extra > 0 || now >= it.since + STAY) {
            extra = extra.saturating_sub(1);
            match it.doubt {
                Some((_, ending)) => self.turn_away(now, it.id, &ending),
                None => self.endpoint.close(now, it.id, Bytes::new()),
            }
        }
    }

    /// Takes a listing that was asked for at `as_of`, which settles the doubts that came before.
    pub(super) fn take_listing(
        &mut self,
        now: Duration,
        others: Vec<ServerEntry>,
        as_of: Duration,
    ) {
        self.others = Others::new(others, now);
        let is_settled = |it: &Staying| it.since <= as_of && it.doubt.is_some();
        let (settled, rest) = std::mem::take(&mut self.staying).into_iter().partition(is_settled);
        self.staying = rest;
        for Staying { id, doubt, .. } in settled {
            let Some((newcomer, first)) = doubt else { continue };
            // No room here can have it now, since what it said while it waited was not kept.
            let ending =
                if let Verdict::Away(ending) = self.place(&newcomer) { ending } else { first };
            self.turn_away(now, id, &ending);
        }
    }
}

//! Those who call on a guest because it is the heir, or was once the host.

use std::collections::BTreeMap;
use std::time::Duration;

use kumpu_net::{Bytes, ConnectionId, Endpoint, Event, PublicKey};

use super::{Guest, Phase};
use crate::Ending;
use crate::lane::Lane;
use crate::wire::{Hello, Parting, Reign, Successor, ToHost};

/// A vote counts for this long.
const FRESH: Duration = Duration::from_millis(500);
/// Callers whom the will does not name. The oldest makes way for a new one.
const MAX_STRANGERS: usize = 16;
const MAX_HELLO: usize = 16 << 10;

#[derive(Default)]
pub struct Callers(BTreeMap<ConnectionId, Caller>);

struct Caller {
    key: PublicKey,
    has_seat: bool,
    is_voter: bool,
    /// Its one message, which a host will answer, and the reign that this names.
    said: Option<(Bytes, Reign)>,
    voted_at: Option<Duration>,
}

impl Callers {
    /// Whether most guests agree that the host is gone, given that the one with `own` key does. A
    /// guest whom the host had lost has a vote once it gives one.
    pub fn have_majority(&self, now: Duration, voters: &[PublicKey], own: PublicKey) -> bool {
        let agrees = |it: &&Caller| it.key != own && it.voted_at.is_some_and(|at| now < at + FRESH);
        let (mut votes, mut all) = (1, voters.len() + usize::from(!voters.contains(&own)));
        for caller in self.0.values().filter(agrees) {
            (votes, all) = (votes + 1, all + usize::from(!caller.is_voter));
        }
        votes > 1 && 2 * votes > all
    }

    pub fn take_all(&mut self) -> Vec<(ConnectionId, PublicKey, Option<Bytes>)> {
        let all = std::mem::take(&mut self.0).into_iter();
        all.map(|(id, it)| (id, it.key, it.said.map(|(bytes, _)| bytes))).collect()
    }

    pub fn send_away(&mut self, now: Duration, endpoint: &mut Endpoint) {
        while let Some((id, _)) = self.0.pop_first() {
            endpoint.close(now, id, Parting::Followed.to_reason());
        }
    }

    fn close(&mut self, now: Duration, endpoint: &mut Endpoint, id: ConnectionId, why: Parting) {
        self.0.remove(&id);
        endpoint.close(now, id, why.to_reason());
    }

    /// The connection that must go before `key` gets one.
    fn in_the_way(&self, key: PublicKey) -> Option<ConnectionId> {
        let mut strangers = self.0.iter().filter(|(_, it)| !it.has_seat);
        let is_crowded = strangers.clone().count() >= MAX_STRANGERS;
        let own = self.0.iter().find(|(_, it)| it.key == key);
        own.or(strangers.next().filter(|_| is_crowded)).map(|(&id, _)| id)
    }
}

impl Guest {
    pub(super) fn hear_caller(&mut self, now: Duration, id: ConnectionId, event: Event) {
        let (is_here, callers, endpoint) =
            (self.is_in_match(), &mut self.callers, &mut self.endpoint);
        match (event, callers.0.get_mut(&id)) {
            (Event::Connected { key, .. }, _) if is_here => {
                if let Some(old) = callers.in_the_way(key) {
                    callers.close(now, endpoint, old, Parting::Followed);
                }
                let (has_seat, is_voter) =
                    (self.estate.has_seat_for(key), self.estate.voters().contains(&key));
                callers
                    .0
                    .insert(id, Caller { key, has_seat, is_voter, said: None, voted_at: None });
            }
            (Event::Unreliable { .. }, Some(caller)) => {
                let is_peer = caller.said.as_ref().is_some_and(|(_, of)| Some(*of) == self.reign);
                caller.voted_at = (caller.has_seat && is_peer).then_some(now);
            }
            (Event::Message { message, .. }, Some(caller)) if caller.said.is_none() => {
                let reign = match Lane::new(id, MAX_HELLO).receive(&message) {
                    Ok(Some(ToHost::Hello(Hello { returning, .. }))) => returning,
                    Ok(Some(ToHost::Rival(reign))) => Some(reign),
                    _ => None,
                };
                let is_ours =
                    |it: &Reign| self.reign.is_some_and(|own| own.of_match == it.of_match);
                match reign.filter(is_ours) {
                    Some(reign) => caller.said = Some((message, reign)),
                    None => callers.close(now, endpoint, id, Parting::Ended(Ending::HostLeft)),
                }
            }
            _ => callers.close(now, endpoint, id, Parting::Followed),
        }
    }

    /// Tells those who have missed a change of host where the match is now.
    pub(super) fn redirect_callers(&mut self, now: Duration) {
        let host = self.host.key.zip(self.endpoint.address(self.lane.id));
        let (Some((key, address)), Some(own), Phase::Seated) = (host, self.reign, self.phase)
        else {
            return;
        };
        let is_behind =
            |_: &_, it: &mut Caller| it.said.as_ref().is_some_and(|(_, of)| own.is_after(*of));
        for (id, _) in self.callers.0.extract_if(.., is_behind) {
            self.endpoint.close(now, id, Parting::Follow(Successor { key, address }).to_reason());
        }
    }
}

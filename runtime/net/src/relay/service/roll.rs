//! Who is in which match, and who may send how much to whom.

use std::{collections::HashMap, net::IpAddr, time::Duration};

use super::Limits;
use crate::{
    Bucket, ConnectionId, MAX_DATAGRAM, OVERHEAD, PublicKey,
    code::OnlineCode,
    relay::{Failure, member::MemberId, ticket::Ticket},
    subscriber,
};

/// A host's word for a guest holds this long, which is time for an heir to take over.
const VOUCHED_FOR: Duration = Duration::from_secs(30);
/// What the tunnel, UDP and IPv4 add to a message.
const HEADERS: usize = OVERHEAD + 28;
/// Shares of a match's bandwidth.
const ONE_GUEST: f64 = 1.0 / 4.0;
const ALL_WHO_KNOCK: f64 = 1.0 / 32.0;

/// Strangers choose the keys of these maps, so the hash is the standard, keyed one.
pub(super) struct Roll {
    limits: Limits,
    members: HashMap<MemberId, Member>,
    /// By host. A match outlasts its host for as long as it has guests.
    matches: HashMap<MemberId, Match>,
    tickets: HashMap<OnlineCode, Ticket>,
    subscribers: HashMap<IpAddr, usize>,
}

/// An heir is both a guest of the old match and the host of a new one.
struct Member {
    connection: ConnectionId,
    key: PublicKey,
    subscriber: IpAddr,
    code: Option<OnlineCode>,
    host: Option<MemberId>,
    vouched_until: Duration,
    share: Bucket,
}

struct Match {
    /// The guests, and the host while it is here.
    members: usize,
    bandwidth: Bucket,
    /// What guests who are not let in may send, so that they take nothing from those who are.
    knocking: Bucket,
}

impl Roll {
    pub fn new(limits: Limits) -> Self {
        let (members, matches, tickets, subscribers) = Default::default();
        Self { limits, members, matches, tickets, subscribers }
    }

    pub fn matches(&self) -> usize {
        self.tickets.len()
    }

    pub fn ticket(&self, code: &OnlineCode) -> Option<Ticket> {
        self.tickets.get(code).copied()
    }

    /// Gives the connection that this one replaces, if the member is here already.
    pub fn enrol(
        &mut self,
        connection: ConnectionId,
        key: PublicKey,
        ip: IpAddr,
    ) -> Result<Option<ConnectionId>, Failure> {
        let (id, subscriber) = (MemberId::of_key(key), subscriber(ip));
        match self.members.get_mut(&id) {
            Some(member) if member.key == key => {
                return Ok(Some(std::mem::replace(&mut member.connection, connection)));
            }
            None if self.subscribers.get(&subscriber).unwrap_or(&0) < &self.limits.per_address => {}
            _ => return Err(Failure::Busy),
        }
        *self.subscribers.entry(subscriber).or_default() += 1;
        let (share, vouched_until) = (self.bucket(ONE_GUEST), Duration::ZERO);
        let member =
            Member { connection, key, subscriber, code: None, host: None, vouched_until, share };
        self.members.insert(id, member);
        Ok(None)
    }

    pub fn remove(&mut self, id: MemberId) {
        let Some(member) = self.members.remove(&id) else { return };
        if let Some(code) = member.code {
            self.tickets.remove(&code);
            self.leave(id);
        }
        member.host.into_iter().for_each(|host| self.leave(host));
        match self.subscribers.get_mut(&member.subscriber) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.subscribers.remove(&member.subscriber)),
        }
    }

    fn leave(&mut self, host: MemberId) {
        match self.matches.get_mut(&host) {
            Some(left) if left.members > 1 => left.members -= 1,
            _ => drop(self.matches.remove(&host)),
        }
    }

    pub fn register(&mut self, id: MemberId, ticket: Ticket) -> Result<(), Failure> {
        let (bandwidth, knocking) = (self.bucket(1.0), self.bucket(ALL_WHO_KNOCK));
        let member = self.members.get_mut(&id).filter(|member| member.key == ticket.agent);
        let (member, code) = member.zip(ticket.code()).ok_or(Failure::Forged)?;
        if member.code.as_ref() == Some(&code) {
            return Ok(());
        }
        let is_taken = self.tickets.contains_key(&code);
        match member.code.as_ref().filter(|_| !is_taken) {
            Some(earlier) => drop(self.tickets.remove(earlier)),
            None if is_taken || self.tickets.len() >= self.limits.matches => {
                return Err(Failure::Busy);
            }
            None => {
                self.matches
                    .entry(id)
                    .or_insert(Match { members: 0, bandwidth, knocking })
                    .members += 1;
            }
        }
        member.code = Some(code.clone());
        self.tickets.insert(code, ticket);
        Ok(())
    }

    pub fn join(&mut self, id: MemberId, host: MemberId) -> Result<(), Failure> {
        let is_hosting = self.members.get(&host).is_some_and(|host| host.code.is_some());
        let found = self.members.get_mut(&id).zip(self.matches.get_mut(&host));
        let (member, joined) =
            found.filter(|_| is_hosting && id != host).ok_or(Failure::NoSuchCode)?;
        if member.host == Some(host) {
            return Ok(());
        }
        if joined.members > self.limits.guests {
            return Err(Failure::MatchFull);
        }
        joined.members += 1;
        member.vouched_until = Duration::ZERO;
        member.host.replace(host).into_iter().for_each(|earlier| self.leave(earlier));
        Ok(())
    }

    /// A host has let a guest in.
    pub fn vouch(&mut self, now: Duration, host: MemberId, guest: MemberId) {
        if let Some(guest) = self.members.get_mut(&guest).filter(|guest| guest.host == Some(host)) {
            guest.vouched_until = now + VOUCHED_FOR;
        }
    }

    /// Where a message of `size` bytes goes, if it may.
    pub fn pass(
        &mut self,
        now: Duration,
        from: MemberId,
        to: MemberId,
        size: usize,
    ) -> Option<ConnectionId> {
        if from == to {
            return None;
        }
        let [Some(sender), Some(receiver)] = self.members.get_disjoint_mut([&from, &to]) else {
            return None;
        };
        let onward = receiver.connection;
        let is_let_in = |member: &Member| now < member.vouched_until;
        let are_fellows = sender.host == receiver.host && is_let_in(sender) && is_let_in(receiver);
        let (is_knocking, guest) = if receiver.host == Some(from) {
            (false, receiver)
        } else if sender.host == Some(to) || are_fellows {
            (!is_let_in(sender), sender)
        } else {
            return None;
        };
        let shared = self.matches.get_mut(&guest.host?)?;
        let shared = if is_knocking { &mut shared.knocking } else { &mut shared.bandwidth };
        let bytes = (size + HEADERS) as f64;
        (guest.share.take(now, bytes) && shared.take(now, bytes)).then_some(onward)
    }

    fn bucket(&self, share: f64) -> Bucket {
        let rate = f64::from(self.limits.bytes_per_second) * share;
        Bucket::new(rate, rate.max((MAX_DATAGRAM + HEADERS) as f64))
    }
}

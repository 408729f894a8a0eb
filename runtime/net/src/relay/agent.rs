//! A player's side of playing online.

mod cadence;
mod paths;
mod punch;
mod tunnel;

use std::{net::SocketAddr, time::Duration};

use bytes::Bytes;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{Failure, member::MemberId, message::Message, ticket::Ticket};
use crate::{Identity, PublicKey, code::OnlineCode, wire::PACKED_SIZE};
use cadence::Cadence;
use paths::Paths;
use tunnel::{News, Tunnel};

/// For a relay that shakes hands, and then says nothing of the code.
const FIND_WITHIN: Duration = Duration::from_secs(25);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Connecting,
    Hosting(OnlineCode),
    /// Dial `address`, and expect `key`: the code vouches for no other.
    Found {
        address: SocketAddr,
        key: PublicKey,
    },
    /// A host keeps trying, and keeps its code. For a guest it is final, and never follows `Found`.
    Failed(Failure),
}

enum Role {
    Finding {
        code: OnlineCode,
        until: Duration,
    },
    Guest {
        host: MemberId,
    },
    /// The code is `None` while the ticket's nonce is being searched for.
    Host {
        ticket: Ticket,
        code: Option<OnlineCode>,
    },
    Over,
}

/// Sits between a match and its socket. Offer it each datagram that arrives, and each that the match
/// sends. Call [`update`](Self::update) after that and by [`next_wake`](Self::next_wake), and drain
/// [`poll_transmit`](Self::poll_transmit).
pub struct Agent {
    key: PublicKey,
    role: Role,
    status: Status,
    tunnel: Tunnel,
    paths: Paths,
    /// When to tell the relay our role again.
    request: Cadence,
}

impl Agent {
    /// `key` is the one that the match proves. `seed` must be secret, and new each time. `local` is
    /// our address on the local network, for a peer behind the same router.
    pub fn host(
        now: Duration,
        relay: SocketAddr,
        key: PublicKey,
        seed: [u8; 32],
        local: Option<SocketAddr>,
    ) -> Self {
        let mut agent = Self::new(now, relay, Role::Over, seed, local);
        agent.take_over(key);
        agent
    }

    pub fn guest(
        now: Duration,
        relay: SocketAddr,
        code: OnlineCode,
        seed: [u8; 32],
        local: Option<SocketAddr>,
    ) -> Self {
        Self::new(now, relay, Role::Finding { code, until: now + FIND_WITHIN }, seed, local)
    }

    fn new(
        now: Duration,
        relay: SocketAddr,
        role: Role,
        seed: [u8; 32],
        local: Option<SocketAddr>,
    ) -> Self {
        let mut random = StdRng::from_seed(seed);
        let identity = Identity::from_secret(random.random());
        Self {
            key: identity.public(),
            role,
            status: Status::Connecting,
            tunnel: Tunnel::new(now, relay, identity, random.random()),
            paths: Paths::new(random, local),
            request: Cadence::default(),
        }
    }

    pub fn status(&self) -> Status {
        self.status.clone()
    }

    /// Becomes a host, with a new code. The other guests reach it where they did before.
    pub fn take_over(&mut self, key: PublicKey) {
        self.role =
            Role::Host { ticket: Ticket { host: key, agent: self.key, nonce: 0 }, code: None };
        (self.status, self.request) = (Status::Connecting, Cadence::default());
    }

    /// Tells a guest where its host is now.
    pub fn follow(&mut self, address: SocketAddr) {
        if let (Role::Guest { host }, Some(heir)) = (&mut self.role, MemberId::of_address(address))
            && *host != heir
        {
            (*host, self.request) = (heir, Cadence::default());
        }
    }

    /// Tells a host that the guest at `address` is let in. Only then does either learn where the
    /// other really is. It holds until the match has sent nothing there for a while.
    pub fn trust(&mut self, address: SocketAddr) {
        MemberId::of_address(address).into_iter().for_each(|member| self.paths.open(member));
    }

    /// Whether datagrams for `address` pass the relay by.
    pub fn is_direct(&self, address: SocketAddr) -> bool {
        MemberId::of_address(address).is_some_and(|member| self.paths.is_direct(member))
    }

    /// Takes any bytes from anybody, and says whether they were its business. What is for the match
    /// goes to `deliver`, from the sender's made-up address.
    pub fn handle(
        &mut self,
        now: Duration,
        from: SocketAddr,
        datagram: &[u8],
        mut deliver: impl FnMut(SocketAddr, &[u8]),
    ) -> bool {
        if self.tunnel.handle(now, from, datagram) {
            self.take_news(now, &mut deliver);
        } else if punch::is_punch(datagram) {
            self.paths.handle(now, from, datagram);
        } else if let Some(member) = self.paths.member_at(from) {
            deliver(member.address(), datagram);
        } else {
            // Nobody may pose as an online peer by writing its address on a real datagram.
            return super::is_online(from);
        }
        true
    }

    /// Sends a datagram of the match, if `to` is online, and says whether it is.
    pub fn send(&mut self, now: Duration, to: SocketAddr, datagram: &Bytes) -> bool {
        let Some(member) = MemberId::of_address(to) else { return false };
        if !self.paths.send(now, member, datagram) && datagram.len() <= PACKED_SIZE {
            self.tunnel.send(Message::Data(member, datagram));
        }
        true
    }

    pub fn update(&mut self, now: Duration) {
        match &mut self.role {
            Role::Host { ticket, code: code @ None } => *code = ticket.search(),
            Role::Finding { until, .. } if now >= *until => self.fail(now, Failure::Unreachable),
            _ => {}
        }
        if let Some(request) = self.message()
            && self.request.poll(now)
        {
            self.tunnel.send(request);
        }
        self.paths.update(now, |member, offer| self.tunnel.send(Message::Offer(member, offer)));
        self.tunnel.update(now);
        self.take_news(now, &mut |_, _| {});
    }

    /// Gives up the code, or the place in the match. Call it once the match has said its goodbyes.
    pub fn leave(&mut self, now: Duration) {
        self.role = Role::Over;
        self.paths.close_all();
        self.tunnel.end(now);
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Bytes)> {
        self.paths.poll_transmit().or_else(|| self.tunnel.poll_transmit())
    }

    pub fn next_wake(&self) -> Duration {
        let own = match self.role {
            Role::Host { code: None, .. } => Duration::ZERO,
            Role::Finding { until, .. } => until,
            _ => Duration::MAX,
        };
        let request = self.message().map_or(Duration::MAX, |_| self.request.due());
        own.min(request).min(self.tunnel.next_wake()).min(self.paths.next_wake())
    }

    /// What the relay should be told of our role, if it can be told anything now.
    fn message(&self) -> Option<Message<'static>> {
        match &self.role {
            _ if !self.tunnel.is_up() => None,
            Role::Finding { code, .. } => Some(Message::Find(code.clone())),
            Role::Guest { host } => Some(Message::Join(*host)),
            Role::Host { ticket, code: Some(_) } => Some(Message::Register(*ticket)),
            Role::Host { code: None, .. } | Role::Over => None,
        }
    }

    fn take_news(&mut self, now: Duration, deliver: &mut dyn FnMut(SocketAddr, &[u8])) {
        while let Some(news) = self.tunnel.poll(now) {
            match news {
                News::Up => {
                    self.request = Cadence::default();
                    self.paths.offer_again();
                }
                News::Down(failure) => self.fail(now, failure),
                News::Said(payload) => match Message::read(&payload) {
                    Some(Message::Data(member, datagram)) => deliver(member.address(), datagram),
                    Some(Message::Found(ticket)) => self.take_ticket(now, ticket),
                    Some(Message::Offer(member, offer)) => {
                        if matches!(self.role, Role::Guest { host } if host == member) {
                            self.paths.open(member);
                        }
                        self.paths.take_offer(member, offer);
                    }
                    _ => {}
                },
            }
        }
    }

    fn take_ticket(&mut self, now: Duration, found: Ticket) {
        match &self.role {
            Role::Host { ticket, code: Some(code) } if *ticket == found => {
                self.status = Status::Hosting(code.clone());
            }
            Role::Finding { code, .. } if found.code().as_ref() == Some(code) => {
                let host = MemberId::of_key(found.agent);
                self.role = Role::Guest { host };
                self.status = Status::Found { address: host.address(), key: found.host };
            }
            Role::Finding { .. } => self.fail(now, Failure::Forged),
            _ => {}
        }
    }

    fn fail(&mut self, now: Duration, failure: Failure) {
        match self.role {
            Role::Finding { .. } => self.leave(now),
            Role::Host { .. } => {}
            Role::Guest { .. } | Role::Over => return,
        }
        self.status = Status::Failed(failure);
    }
}

//! Players, their routers and a relay under a virtual clock, wired as a real program wires them.

use std::{
    iter,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use kumpu_net::{
    Bytes, Channel, Event, Link, MAX_DATAGRAM, Pipe,
    code::OnlineCode,
    relay::{Agent, Counts, Limits, PORT, Relay, Status},
};

use super::{
    fake_relay::FakeRelay,
    router::{Kind, Router},
};
use crate::{
    seconds,
    world::{HOST, Node, Packet, identity, secret},
};

pub const RELAY: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(203, 0, 113, 1)), PORT);

pub struct Player {
    pub node: Node,
    /// Without one, the endpoint speaks for itself.
    pub agent: Option<Agent>,
    pub router: usize,
    pub lets_in: bool,
    has_dialled: bool,
}

pub struct Internet {
    pub now: Duration,
    pub relay: Relay,
    /// Takes the relay's place.
    pub fake: Option<FakeRelay>,
    pub routers: Vec<Router>,
    pub players: Vec<Player>,
    /// Whether datagrams pass between two homes.
    pub homes_are_linked: bool,
    /// All that has left a router or the relay.
    pub log: Vec<Packet>,
    pub pipe: Pipe<Packet>,
}

impl Player {
    pub fn agent(&mut self) -> &mut Agent {
        self.agent.as_mut().unwrap()
    }

    pub fn status(&self) -> Status {
        self.agent.as_ref().unwrap().status()
    }

    /// The made-up address of its latest peer.
    pub fn peer(&self) -> SocketAddr {
        self.node.endpoint.address(self.node.id()).unwrap()
    }

    pub fn is_direct(&self) -> bool {
        self.agent.as_ref().unwrap().is_direct(self.peer())
    }

    fn receive(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        let mut deliver = |from, datagram: &[u8]| self.node.endpoint.handle(now, from, datagram);
        match &mut self.agent {
            Some(agent) => drop(agent.handle(now, from, datagram, deliver)),
            None => deliver(from, datagram),
        }
    }

    fn turn(&mut self, now: Duration) -> Vec<(SocketAddr, Bytes)> {
        let Node { endpoint, events, .. } = &mut self.node;
        if let Some(Status::Found { address, key }) = self.agent.as_ref().map(Agent::status)
            && !std::mem::replace(&mut self.has_dialled, true)
        {
            endpoint.connect(now, vec![address], "", Some(key));
        }
        endpoint.flush(now);
        while let Some(event) = endpoint.poll_event() {
            if let (Event::Connected { id, .. }, Some(agent), true) =
                (&event, &mut self.agent, self.lets_in)
            {
                agent.trust(endpoint.address(*id).unwrap());
            }
            events.push(event);
        }
        let mut sent: Vec<_> = iter::from_fn(|| endpoint.poll_transmit()).collect();
        if let Some(agent) = &mut self.agent {
            sent.retain(|(to, datagram)| !agent.send(now, *to, datagram));
            agent.update(now);
            sent.extend(iter::from_fn(|| agent.poll_transmit()));
        }
        sent
    }

    fn next_wake(&self) -> Duration {
        let own = self.agent.as_ref().map_or(Duration::MAX, Agent::next_wake);
        self.node.endpoint.next_wake().map_or(own, |wake| wake.min(own))
    }
}

impl Internet {
    pub fn new(link: Link, limits: Limits) -> Self {
        Self {
            now: seconds(1000),
            relay: Relay::new([1; 32], limits),
            fake: None,
            routers: Vec::new(),
            players: Vec::new(),
            homes_are_linked: true,
            log: Vec::new(),
            pipe: Pipe::new(link, 1),
        }
    }

    /// A host and a guest who is let in, each behind a router of these kinds.
    pub fn pair(link: Link, kinds: [Kind; 2]) -> (Self, OnlineCode) {
        let mut internet = Self::new(link, Limits::default());
        let [hosts, guests] = kinds.map(|kind| internet.add_router(kind));
        let code = internet.host(hosts);
        internet.join(guests, &code);
        (internet, code)
    }

    pub fn add_router(&mut self, kind: Kind) -> usize {
        let ip =
            Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 1).to_bits() + self.routers.len() as u32);
        self.routers.push(Router::new(ip, kind));
        self.routers.len() - 1
    }

    /// `agent` is given the time, a seed and the player's local address.
    pub fn add_player(
        &mut self,
        router: usize,
        agent: impl FnOnce(Duration, [u8; 32], Option<SocketAddr>) -> Option<Agent>,
    ) -> usize {
        let index = self.players.len();
        let node = Node::new(index, 0);
        let agent = agent(self.now, secret(index, 1), Some(node.address));
        self.players.push(Player { node, agent, router, lets_in: false, has_dialled: false });
        index
    }

    pub fn add_host(&mut self, router: usize) -> usize {
        let key = identity(self.players.len()).public();
        let host = self
            .add_player(router, |now, seed, local| Some(Agent::host(now, RELAY, key, seed, local)));
        self.players[host].node.endpoint.listen();
        self.players[host].lets_in = true;
        host
    }

    pub fn add_guest(&mut self, router: usize, code: &OnlineCode) -> usize {
        self.add_player(router, |now, seed, local| {
            Some(Agent::guest(now, RELAY, code.clone(), seed, local))
        })
    }

    /// Waits until the relay has answered `player`.
    pub fn settle(&mut self, player: usize) -> Status {
        self.run_until(seconds(30), |internet| {
            internet.players[player].status() != Status::Connecting
        });
        self.players[player].status()
    }

    #[track_caller]
    pub fn code_of(&mut self, host: usize) -> OnlineCode {
        let Status::Hosting(code) = self.settle(host) else { panic!("it has no code") };
        code
    }

    pub fn host(&mut self, router: usize) -> OnlineCode {
        let host = self.add_host(router);
        self.code_of(host)
    }

    /// Adds a guest, and waits until both it and its host are connected.
    #[track_caller]
    pub fn join(&mut self, router: usize, code: &OnlineCode) -> usize {
        let count =
            |it: &Self| it.players.iter().map(|p| p.node.connections().len()).sum::<usize>();
        let (before, guest) = (count(self), self.add_guest(router, code));
        self.run_until(seconds(10), |internet| count(internet) == before + 2);
        guest
    }

    /// Shows that a large message gets through each way between a guest and the first host, whose
    /// latest guest it must be.
    #[track_caller]
    pub fn talk(&mut self, guest: usize) {
        self.talk_with(HOST, guest);
    }

    #[track_caller]
    pub fn talk_with(&mut self, host: usize, guest: usize) {
        let message = Bytes::from(format!("{:?}", self.now).repeat(500));
        for player in [host, guest] {
            self.players[player].node.send(Channel::Messages, message.clone());
        }
        self.run_until(seconds(9), |internet| {
            let has_it = |player: usize| {
                internet.players[player].node.messages(Channel::Messages).contains(&message)
            };
            has_it(host) && has_it(guest)
        });
    }

    pub fn counts(&self) -> Counts {
        self.relay.counts()
    }

    pub fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while self.step(end) {}
    }

    #[track_caller]
    pub fn run_until(&mut self, limit: Duration, is_done: impl Fn(&Self) -> bool) {
        let end = self.now + limit;
        while !is_done(self) {
            assert!(self.step(end) || is_done(self), "not done within {limit:?}");
        }
    }

    fn step(&mut self, end: Duration) -> bool {
        let relay = self.fake.as_ref().map_or(self.relay.next_wake(), |it| it.endpoint.next_wake());
        let wakes = self.players.iter().map(Player::next_wake).chain(relay);
        let next = wakes.chain(self.pipe.next_due()).min().filter(|&next| next <= end);
        self.now = next.unwrap_or(end).max(self.now);
        while let Some(packet) = self.pipe.pop(self.now) {
            self.arrive(packet);
        }
        for player in 0..self.players.len() {
            if self.players[player].next_wake() <= self.now {
                self.turn(player);
            }
        }
        self.relay.update(self.now);
        let faked = self.fake.as_mut().map(|fake| fake.turn(self.now)).unwrap_or_default();
        let sent: Vec<_> = iter::from_fn(|| self.relay.poll_transmit()).chain(faked).collect();
        sent.into_iter().for_each(|(to, bytes)| self.depart(RELAY, to, bytes));
        next.is_some()
    }

    fn turn(&mut self, player: usize) {
        let Player { router, node: Node { address, .. }, .. } = self.players[player];
        for (to, bytes) in self.players[player].turn(self.now) {
            match self.player_at(router, to) {
                Some(_) => {
                    self.pipe.push(self.now, Packet { from: address, to, bytes: bytes.into() })
                }
                None => {
                    let from = self.routers[router].outward(address, to);
                    self.depart(from, to, bytes);
                }
            }
        }
    }

    fn depart(&mut self, from: SocketAddr, to: SocketAddr, bytes: Bytes) {
        assert!(bytes.len() <= MAX_DATAGRAM);
        let packet = Packet { from, to, bytes: bytes.into() };
        self.log.push(packet.clone());
        // A router does not turn a datagram for its own address round.
        if from == RELAY || to == RELAY || self.homes_are_linked && from.ip() != to.ip() {
            self.pipe.push(self.now, packet);
        }
    }

    fn arrive(&mut self, Packet { from, to, bytes }: Packet) {
        let player = match self.routers.iter().position(|router| router.ip == to.ip()) {
            Some(router) => {
                let inside = self.routers[router].inward(from, to.port());
                inside.and_then(|inside| self.player_at(router, inside))
            }
            None => self.players.iter().position(|player| player.node.address == to),
        };
        match (player, &mut self.fake) {
            (Some(player), _) => {
                self.players[player].receive(self.now, from, &bytes);
                self.turn(player);
            }
            _ if to != RELAY => {}
            (None, Some(fake)) => fake.endpoint.handle(self.now, from, &bytes),
            (None, None) => self.relay.handle(self.now, from, &bytes),
        }
    }

    fn player_at(&self, router: usize, address: SocketAddr) -> Option<usize> {
        self.players.iter().position(|it| it.router == router && it.node.address == address)
    }
}

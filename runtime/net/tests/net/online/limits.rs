//! What the relay refuses. Members written from docs/online.md alone say what an agent never would.

use kumpu_net::{
    Channel, Closed, Link,
    code::OnlineCode,
    relay::{Counts, Failure, Limits, Status},
};

use super::{
    fake_relay::{DATA, FIND, FOUND, JOIN, OFFER, REGISTER},
    internet::{Internet, RELAY},
    router::Kind::Usual,
};
use crate::{millis, seconds, world::identity};

const BUSY: u8 = 0;
const NO_SUCH_CODE: u8 = 1;
const TOO_MANY_GUESSES: u8 = 2;

fn name(member: usize) -> [u8; 8] {
    *identity(member).public().0.first_chunk().unwrap()
}

fn relay_with(limits: Limits) -> Internet {
    let mut internet = Internet::new(Link::default(), limits);
    internet.add_router(Usual);
    internet.relay.update(internet.now);
    internet.run(seconds(5));
    internet
}

impl Internet {
    fn add_member(&mut self, router: usize) -> usize {
        let member = self.add_player(router, |_, _, _| None);
        self.players[member].node.endpoint.connect(self.now, vec![RELAY], "", None);
        self.run_until(seconds(5), |internet| !internet.players[member].node.events.is_empty());
        self.run(seconds(0));
        member
    }

    fn say(&mut self, member: usize, parts: &[&[u8]]) {
        self.players[member].node.send_unreliable(&parts.concat());
        self.run(seconds(0));
    }

    /// Gives the code's number too.
    fn add_own_host(&mut self) -> (usize, [u8; 8]) {
        let host = self.add_member(0);
        let keys = [[5; 32], identity(host).public().0].concat();
        let key = blake3::derive_key("kumpu online code", &keys);
        let hash =
            |nonce: [u8; 8]| *blake3::keyed_hash(&key, &nonce).as_bytes().first_chunk().unwrap();
        let is_right = |nonce: &[u8; 8]| u64::from_be_bytes(hash(*nonce)).leading_zeros() >= 20;
        let nonce = (0..).map(u64::to_be_bytes).find(is_right).unwrap();
        self.say(host, &[&[REGISTER], &nonce, &keys]);
        (host, hash(nonce))
    }

    fn add_own_guest(&mut self, router: usize, code: [u8; 8]) -> usize {
        let guest = self.add_member(router);
        self.say(guest, &[&[FIND], &code]);
        guest
    }

    fn let_in(&mut self, host: usize, guest: usize) {
        self.say(host, &[&[OFFER], &name(guest), &[0; 68]]);
    }

    /// How many of `count` messages of 1,000 bytes, with all headers, get through.
    fn passes(&mut self, from: usize, to: usize, count: usize) -> usize {
        let before = self.players[to].node.events.len();
        (0..count).for_each(|_| self.say(from, &[&[DATA], &name(to), &[0; 942]]));
        self.players[to].node.events.len() - before
    }

    fn refusal(&self, member: usize) -> Option<u8> {
        match self.players[member].node.endings().pop()? {
            Closed::ByPeer(reason) => Some(reason[0]),
            other => panic!("{other:?}"),
        }
    }

    /// A guesser's connection is over at once, so its place is used again.
    fn guess(&mut self, router: usize, code: [u8; 8]) -> Option<u8> {
        let guesser = self.add_own_guest(router, code);
        let refusal = self.refusal(guesser);
        self.players.truncate(guesser + usize::from(refusal.is_none()));
        self.routers[router].restart();
        refusal
    }
}

#[test]
fn it_forwards_only_between_the_members_of_a_match() {
    let mut internet = relay_with(Limits::default());
    let [(host, code), (other_host, other_code)] = [(); 2].map(|()| internet.add_own_host());
    let [first, second, knocker, other_guest] =
        [code, code, code, other_code].map(|code| internet.add_own_guest(0, code));
    let outsider = internet.add_member(0);
    for (host, guest) in [(host, first), (host, second), (other_host, other_guest)] {
        internet.let_in(host, guest);
    }
    // None of these has a say.
    internet.let_in(other_host, knocker);
    internet.let_in(first, knocker);
    internet.let_in(host, outsider);
    internet.say(outsider, &[&[JOIN], &name(first)]);

    let linked = [
        (host, first),
        (host, second),
        (host, knocker),
        (first, second),
        (other_host, other_guest),
    ];
    for (from, to) in (0..=outsider).flat_map(|from| (0..=outsider).map(move |to| (from, to))) {
        let may = linked.contains(&(from, to)) || linked.contains(&(to, from));
        assert_eq!(internet.passes(from, to, 1), usize::from(may), "{from} to {to}");
    }
    assert_eq!(internet.players[second].node.payloads().pop().unwrap()[1..9], name(first));
    internet.run(seconds(30));
    assert_eq!(internet.passes(first, second, 1), 0, "the host no longer speaks for them");
}

#[test]
fn a_code_cannot_be_taken_from_its_host() {
    let mut internet = relay_with(Limits::default());
    let (host, code) = internet.add_own_host();
    let thief = internet.add_own_guest(0, code);
    let found = internet.players[thief].node.payloads().remove(0);
    assert_eq!(found[0], FOUND);
    let now = internet.now;
    let node = &mut internet.players[host].node;
    node.endpoint.close(now, node.id(), "".into());
    internet.run(seconds(1));
    internet.say(thief, &[&[REGISTER], &found[1..]]);
    assert_eq!(internet.guess(0, code), Some(NO_SUCH_CODE));
    assert_eq!((internet.counts().matches, internet.counts().members), (0, 0));
}

#[test]
fn an_offer_leads_only_to_the_senders_own_address() {
    let mut internet = relay_with(Limits::default());
    let (host, code) = internet.add_own_host();
    let elsewhere = internet.add_router(Usual);
    let place =
        |ip: [u8; 4], port: u16| [&[0; 10][..], &[255; 2], &ip, &port.to_be_bytes()].concat();
    let (victim, lan) = (place([198, 51, 100, 7], 9), place([10, 0, 0, 5], 9));
    let own = place(internet.routers[0].ip.octets(), 40_001);
    for (router, local, passed) in
        [(0, &lan, &lan[..]), (0, &victim, &[0; 18]), (elsewhere, &lan, &[0; 18])]
    {
        let guest = internet.add_own_guest(router, code);
        internet.say(host, &[&[OFFER], &name(guest), &[0; 32], &victim, local]);
        let offer = internet.players[guest].node.payloads().pop().unwrap();
        assert_eq!(offer[41..], [&own, passed].concat());
    }
}

#[test]
fn one_address_gets_ten_wrong_guesses_and_then_one_in_five_seconds() {
    let mut internet = relay_with(Limits::default());
    let (_, code) = internet.add_own_host();
    let guesser = internet.add_router(Usual);
    for count in 1..=100u64 {
        let refusal = if count <= 10 { NO_SUCH_CODE } else { TOO_MANY_GUESSES };
        assert_eq!(internet.guess(guesser, count.to_be_bytes()), Some(refusal));
    }
    assert_eq!(internet.guess(guesser, code), Some(TOO_MANY_GUESSES));
    assert_eq!(internet.guess(0, code), None);
    internet.run(seconds(5));
    assert_eq!(internet.guess(guesser, code), None);
    assert_eq!(internet.guess(guesser, [0; 8]), Some(NO_SUCH_CODE));
    assert_eq!(internet.guess(guesser, [0; 8]), Some(TOO_MANY_GUESSES));
}

#[test]
fn many_addresses_get_few_guesses_in_all_and_keep_no_honest_guest_out() {
    let mut internet = relay_with(Limits::default());
    let (_, code) = internet.add_own_host();
    let routers: Vec<_> = (0..200).map(|_| internet.add_router(Usual)).collect();
    // A thousand a second, which is ten times the limit.
    for &router in routers.iter().cycle().take(2000) {
        internet.guess(router, [0; 8]);
        internet.run(millis(1));
    }
    assert!((650..=700).contains(&internet.counts().wrong_guesses), "{:?}", internet.counts());
    assert_eq!(internet.guess(0, code), None);
}

#[test]
fn a_match_gets_its_bandwidth_and_no_guest_can_take_it_all() {
    let mut internet = relay_with(Limits { bytes_per_second: 320_000, ..Limits::default() });
    let (host, code) = internet.add_own_host();
    let guests = [(); 6].map(|()| internet.add_own_guest(0, code));
    let [knocker, members @ ..] = guests;
    members.into_iter().for_each(|guest| internet.let_in(host, guest));
    for (sent, passed) in [(79, 79), (81, 80), (800, 80)] {
        internet.run(seconds(1));
        assert_eq!(internet.passes(members[0], host, sent), passed);
    }
    internet.run(seconds(1));
    assert_eq!(internet.passes(knocker, host, 100), 10);
    assert_eq!(members.map(|guest| internet.passes(host, guest, 100)), [80, 80, 80, 80, 0]);
}

#[test]
fn it_holds_only_so_many_matches_guests_and_members_of_one_address() {
    let mut internet =
        relay_with(Limits { matches: 1, guests: 3, per_address: 4, ..Limits::default() });
    let code = internet.host(0);
    let second = internet.add_host(0);
    assert_eq!(internet.settle(second), Status::Failed(Failure::Busy));
    internet.players.truncate(second);

    for count in 1..=30 {
        let router = internet.add_router(Usual);
        let guest = internet.add_guest(router, &code);
        let is_refused = internet.settle(guest) == Status::Failed(Failure::MatchFull);
        assert_eq!(is_refused, count > 3);
    }
    let crowded = internet.add_router(Usual);
    for count in 1..=40 {
        let member = internet.add_member(crowded);
        assert_eq!(internet.refusal(member), (count > 4).then_some(BUSY));
    }
    let wrong = internet.add_guest(0, &OnlineCode::new(1));
    assert_eq!(internet.settle(wrong), Status::Failed(Failure::NoSuchCode));

    internet.players.clear();
    internet.run(seconds(11));
    let Counts { matches, members, .. } = internet.counts();
    assert_eq!((matches, members, internet.relay.next_wake()), (0, 0, None));
}

#[test]
fn a_member_cannot_make_it_hold_a_message() {
    let mut internet = relay_with(Limits::default());
    let member = internet.add_member(0);
    internet.players[member].node.send(Channel::Files, vec![0; 100_000]);
    internet.run(seconds(1));
    assert_eq!(internet.players[member].node.endings(), [Closed::Misbehaved]);
}

#[test]
fn a_member_that_floods_is_disconnected_and_no_other() {
    let mut internet = relay_with(Limits::default());
    let (host, code) = internet.add_own_host();
    let [flooder, other] = [(); 2].map(|()| internet.add_own_guest(0, code));
    let (message, id) = ([&[DATA][..], &name(host)].concat(), internet.players[flooder].node.id());
    let mut flood = |count: usize, tenths: usize| {
        for _ in 0..tenths {
            let endpoint = &mut internet.players[flooder].node.endpoint;
            (0..count).for_each(|_| endpoint.send_unreliable(id, &message));
            internet.run(millis(100));
            internet.log.clear();
        }
        internet.players[flooder].node.endings()
    };
    assert_eq!(flood(159_900, 1), []);
    assert_eq!(flood(1_990, 10), []);
    assert_eq!(flood(2_300, 10), [Closed::Misbehaved]);
    assert_eq!(internet.passes(host, other, 1), 1);
}

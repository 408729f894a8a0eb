//! A guest written from docs/transport.md alone. It keeps that page true, and can say things that
//! ours never would.

use kumpu_net::{Channel, Closed, Event, Link, MAX_DATAGRAM};
use proptest::{collection::vec, prelude::*};
use snow::{Builder, StatelessTransportState};

use crate::{
    seconds, seeded,
    world::{GUEST, HOST, World, address},
};

const CLIENT: usize = 77;
const OWN_ROUTE: [u8; 2] = [0x81, 0x23];

struct Client {
    world: World,
    keys: StatelessTransportState,
    host_route: [u8; 2],
    nonce: u64,
}

impl Client {
    /// Joins a host that has an ordinary guest already.
    fn connect() -> Self {
        let mut world = World::pair(Link::default(), 0);
        let host = &mut world.nodes[HOST].endpoint;
        let builder = Builder::new("Noise_XX_25519_ChaChaPoly_BLAKE2s".parse().unwrap());
        let builder = builder.local_private_key(&[9; 32]).unwrap().prologue(b"kumpu 2").unwrap();
        let mut noise = builder.build_initiator().unwrap();
        let mut buffer = [0; 256];

        let length = noise.write_message(&[], &mut buffer).unwrap();
        let mut hello = [b"\x01KMPU\x00\x02attempt!", &[0; 8][..], &buffer[..length]].concat();
        hello.resize(128, 0);
        host.handle(world.now, address(CLIENT), &hello);
        let (_, welcome) = host.poll_transmit().unwrap();
        noise.read_message(welcome.strip_prefix(b"\x02attempt!").unwrap(), &mut buffer).unwrap();
        let host_route = [buffer[0], buffer[1]];

        let length =
            noise.write_message(&[&OWN_ROUTE[..], b"attic"].concat(), &mut buffer).unwrap();
        host.handle(
            world.now,
            address(CLIENT),
            &[&[3], &host_route[..], &buffer[..length]].concat(),
        );
        world.run(seconds(0));
        Self { world, keys: noise.into_stateless_transport_mode().unwrap(), host_route, nonce: 0 }
    }

    fn say(&mut self, frames: &[u8]) {
        let mut sealed = vec![0; frames.len() + 16];
        self.keys.write_message(self.nonce, frames, &mut sealed).unwrap();
        let datagram = [&self.host_route[..], &(self.nonce as u16).to_be_bytes(), &sealed].concat();
        self.nonce += 1;
        self.world.nodes[HOST].endpoint.handle(self.world.now, address(CLIENT), &datagram);
        self.world.run(seconds(0));
    }

    /// The frames of the host's latest datagram.
    fn hear(&self) -> Vec<u8> {
        let datagram = &self.world.log.iter().rfind(|p| p.to == address(CLIENT)).unwrap().bytes;
        assert_eq!(datagram[..2], OWN_ROUTE);
        let nonce = u16::from_be_bytes([datagram[2], datagram[3]]);
        let mut frames = vec![0; datagram.len() - 20];
        self.keys.read_message(nonce.into(), &datagram[4..], &mut frames).unwrap();
        frames
    }

    fn assert_other_guest_is_served(mut self) {
        self.world.nodes[GUEST].send(Channel::Files, "unharmed");
        self.world.run(seconds(1));
        assert_eq!(self.world.nodes[HOST].messages(Channel::Files).last().unwrap(), "unharmed");
    }
}

fn reliable(packet: &[u8]) -> Vec<u8> {
    [&[1], &(packet.len() as u16).to_be_bytes()[..], packet].concat()
}

#[test]
fn the_documented_wire_format_works() {
    let mut client = Client::connect();
    assert_eq!((client.hear()[0], client.hear().len()), (2, 13));
    client.say(&[&reliable(b"\x00\x00\x00\x00\x01\x00\x03\x02hi")[..], b"\x00input"].concat());
    let host = &mut client.world.nodes[HOST];
    assert!(matches!(&host.events[1], Event::Connected { room, .. } if room == "attic"));
    assert_eq!(host.messages(Channel::Messages), ["hi"]);
    assert_eq!(host.payloads(), ["input"]);

    host.send(Channel::Files, "yo");
    client.world.run(seconds(0));
    let (ack, data) = (b"\x04\x01\x00\x00\x00", b"\x00\x00\x01\x00\x01\x00\x03\x02yo");
    assert_eq!(client.hear(), [reliable(ack), reliable(data)].concat());

    client.say(b"\x05bye");
    assert_eq!(client.hear(), [7]);
    assert_eq!(client.world.nodes[HOST].endings(), [Closed::ByPeer("bye".into())]);
}

#[test]
fn a_guest_that_breaks_the_protocol_loses_its_own_connection() {
    for (what, frames) in [
        ("an unknown frame", vec![99]),
        ("a frame cut short", vec![1, 0, 9, 0]),
        ("a slice past the end, which panics renet", reliable(b"\x02\x00\x00\x00\x09\x0a\x01x")),
        ("no such channel", reliable(b"\x00\x00\x07\x00\x01\x00\x01x")),
        ("an empty chunk", reliable(b"\x00\x00\x00\x00\x01\x01\x00")),
        ("a chunk too far ahead", reliable(b"\x00\x00\x00\x00\x01\x48\x00\x01x")),
        ("a message of 1 MiB", reliable(b"\x00\x00\x00\x00\x01\x00\x04\x80\x10\x00\x00")),
        ("an impossible range", reliable(b"\x04\x00\x01\x09\x00")),
    ] {
        let mut client = Client::connect();
        client.say(&frames);
        assert_eq!(client.world.nodes[HOST].endings(), [Closed::Misbehaved], "{what}");
        assert_eq!(client.hear(), [6], "{what}");
        client.assert_other_guest_is_served();
    }
}

#[test]
fn a_datagram_full_of_probes_gets_one_reply() {
    let mut client = Client::connect();
    client.world.log.clear();
    client.say(&[3; 900]);
    assert_eq!(client.world.sizes_sent_to(address(CLIENT)), [29]);
}

#[test]
fn a_datagram_over_the_largest_size_is_dropped() {
    for (size, arrives) in
        [(MAX_DATAGRAM, true), (MAX_DATAGRAM + 1, false), (MAX_DATAGRAM * 10, false)]
    {
        let mut client = Client::connect();
        client.say(&vec![0; size - 20]);
        assert_eq!(client.world.nodes[HOST].payloads().len(), usize::from(arrives));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_frames_harm_another_guest(
        datagrams in vec((any::<bool>(), vec(prop_oneof![4 => 0..5u8, 1 => any::<u8>()], 0..24)), 1..6),
    ) {
        let mut client = Client::connect();
        client.world.nodes[HOST].send(Channel::Messages, vec![0; 5000]);
        for (is_packet, bytes) in datagrams {
            client.say(&if is_packet { reliable(&bytes) } else { bytes });
        }
        client.assert_other_guest_is_served();
    }
}

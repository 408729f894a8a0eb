//! A guest that has shaken hands, and then seals whatever it likes.

use std::{iter::from_fn, time::Duration};

use kumpu_net::{Channel, Endpoint, Event, MAX_DATAGRAM, MAX_MESSAGE, PROTOCOL};
use snow::{Builder, StatelessTransportState};

use crate::Target;
use crate::datagrams::endpoint;
use crate::steps::{address, split, step};

pub const FRAMES: Target = Target {
    name: "frames",
    run: |input| run(input, <[u8]>::to_vec),
    seeds: || {
        let others: [&[u8]; 4] =
            [b"\x00input", b"\x02\0\0\0\x09\0\0\0\x01\0\x01\0\0", b"\x03a cookie", b"\x05bye"];
        vec![seed(PACKETS.map(reliable).into_iter().chain(others.map(Vec::from)))]
    },
};

pub const RENET: Target = Target {
    name: "renet",
    run: |input| run(input, reliable),
    seeds: || vec![seed(PACKETS.map(Vec::from).into_iter())],
};

/// As docs/transport.md has them: a message's end before its start, a file, and acknowledgements.
const PACKETS: [&[u8]; 5] = [
    b"\x00\x00\x00\x00\x01\x01\x02lo",
    b"\x00\x01\x00\x00\x01\x00\x04\x05hel",
    b"\x00\x02\x01\x00\x02\x00\x03\x02hi\x01\x03\x02yo",
    b"\x04\x03\x00\x00\x00",
    b"\x04\x04\x04\x01\x01\x00\x01",
];

/// The low two bits of a step. The others say how long it waits, or how much the host sends.
const SAY: u8 = 0;
const SAY_FROM_ELSEWHERE: u8 = 1;
const WAIT: u8 = 2;
const HOST_SENDS: u8 = 3;

fn reliable(packet: &[u8]) -> Vec<u8> {
    [&[1], &(packet.len() as u16).to_be_bytes()[..], packet].concat()
}

fn seed(said: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    let turn = |bytes: Vec<u8>| {
        [step(5 << 2 | HOST_SENDS, &[]), step(SAY, &bytes), step(2 << 2 | WAIT, &[])].concat()
    };
    said.flat_map(turn).collect()
}

/// Gives the keys, and the route that the host chose.
fn shake_hands(host: &mut Endpoint) -> Result<(StatelessTransportState, [u8; 2]), snow::Error> {
    let prologue = format!("kumpu {PROTOCOL}");
    let mut noise = Builder::new("Noise_XX_25519_ChaChaPoly_BLAKE2s".parse()?)
        .local_private_key(&[9; 32])?
        .prologue(prologue.as_bytes())?
        .build_initiator()?;
    let mut buffer = [0; 256];
    let length = noise.write_message(&[], &mut buffer)?;
    let opening = [&b"\x01KMPU"[..], &PROTOCOL.to_be_bytes(), b"attempt!", &[0; 8]].concat();
    let mut hello = [&opening, &buffer[..length]].concat();
    hello.resize(128, 0);
    host.handle(Duration::ZERO, address(SAY), &hello);

    let (_, welcome) = host.poll_transmit().expect("a hello is answered");
    noise.read_message(&welcome[b"\x02attempt!".len()..], &mut buffer)?;
    let route = [buffer[0], buffer[1]];
    let length = noise.write_message(b"\x81\x23", &mut buffer)?;
    host.handle(Duration::ZERO, address(SAY), &[&[3], &route[..], &buffer[..length]].concat());
    Ok((noise.into_stateless_transport_mode()?, route))
}

fn run(input: &[u8], to_frames: fn(&[u8]) -> Vec<u8>) -> bool {
    let mut host = endpoint(0);
    host.listen();
    let (keys, route) = shake_hands(&mut host).expect("the handshake is as documented");
    let Some(Event::Connected { id, .. }) = host.poll_event() else { panic!("no connection") };
    let (mut now, mut heard) = (Duration::ZERO, 0);
    for ((kind, bytes), nonce) in split(input).zip(0u16..) {
        let amount = kind >> 2;
        match kind & 3 {
            from @ (SAY | SAY_FROM_ELSEWHERE) => {
                let frames = to_frames(&bytes[..bytes.len().min(MAX_DATAGRAM)]);
                let mut sealed = vec![0; frames.len() + 16];
                keys.write_message(nonce.into(), &frames, &mut sealed).expect("there is room");
                let datagram = [&route[..], &nonce.to_be_bytes(), &sealed].concat();
                host.handle(now, address(from), &datagram);
            }
            WAIT => now += Duration::from_millis(u64::from(amount).pow(2)),
            _ => {
                let channel = [Channel::Messages, Channel::Files][usize::from(amount & 1)];
                host.send(id, channel, vec![amount; 300 * usize::from(amount)].into());
            }
        }
        host.flush(now);
        assert!(host.next_wake().is_none_or(|wake| wake > now), "a driver would spin");
        assert!(from_fn(|| host.poll_transmit()).all(|(_, sent)| sent.len() <= MAX_DATAGRAM));
        for event in from_fn(|| host.poll_event()) {
            if let Event::Message { message, .. } = event {
                assert!(message.len() <= MAX_MESSAGE);
                heard += 1;
            }
        }
    }
    heard == 3
}

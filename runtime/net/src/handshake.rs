//! Three datagrams make a connection: the guest's hello, the host's welcome and the guest's proof.

mod dial;
mod listener;

use std::{net::SocketAddr, time::Duration};

use snow::HandshakeState;

use crate::{MAX_ROOM, PublicKey, wire::Route};
pub(crate) use {dial::Dial, listener::Listener};

/// Two keys, two tags, a route and a room, with some to spare.
const MAX_NOISE: usize = 128 + MAX_ROOM;

/// A finished handshake.
pub(crate) struct Agreement {
    pub keys: Keys,
    pub route: Route,
    pub peer_key: PublicKey,
    pub peer_route: Route,
    pub address: SocketAddr,
    pub room: String,
    /// At least one round trip, and more if a datagram was lost.
    pub took: Duration,
    /// The guest's last datagram, to repeat until the host is heard from.
    pub proof: Option<Vec<u8>>,
}

pub(crate) struct Keys {
    pub sending: [u8; 32],
    pub receiving: [u8; 32],
}

fn write(noise: &mut HandshakeState, payload: &[u8]) -> Vec<u8> {
    let mut message = [0; MAX_NOISE];
    let length = noise.write_message(payload, &mut message).expect("it is our turn, and it fits");
    message[..length].to_vec()
}

/// A message that fails leaves `noise` as it was.
fn read(noise: &mut HandshakeState, message: &[u8]) -> Option<Vec<u8>> {
    let mut payload = [0; MAX_NOISE];
    let length = noise.read_message(message, &mut payload).ok()?;
    Some(payload[..length].to_vec())
}

fn peer_key(noise: &HandshakeState) -> Option<PublicKey> {
    Some(PublicKey(noise.get_remote_static()?.try_into().ok()?))
}

/// It takes `noise`, so that nothing else can use these keys and repeat a nonce.
fn finish(mut noise: HandshakeState) -> Option<(Keys, PublicKey)> {
    let key = peer_key(&noise).filter(|_| noise.is_handshake_finished())?;
    let (guests, hosts) = noise.dangerously_get_raw_split();
    let (sending, receiving) = if noise.is_initiator() { (guests, hosts) } else { (hosts, guests) };
    Some((Keys { sending, receiving }, key))
}

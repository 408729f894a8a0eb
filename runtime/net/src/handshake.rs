//! Three datagrams make a connection: the guest's hello, the host's welcome and the guest's proof.

mod cookies;
mod dial;
mod listener;

use std::{net::SocketAddr, time::Duration};

use snow::{HandshakeState, StatelessTransportState};

use crate::{MAX_ROOM, PublicKey, wire::Route};
pub(crate) use {cookies::Cookies, dial::Dial, listener::Listener};

/// Two keys, two tags, a route and a room, with some to spare.
const MAX_NOISE: usize = 128 + MAX_ROOM;

/// A finished handshake.
pub(crate) struct Agreement {
    pub keys: StatelessTransportState,
    pub peer_key: PublicKey,
    pub peer_route: Route,
    pub address: SocketAddr,
    pub room: String,
    /// At least one round trip, and more if a datagram was lost.
    pub took: Duration,
    /// The guest's last datagram, to repeat until the host is heard from.
    pub proof: Option<Vec<u8>>,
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

fn finish(noise: HandshakeState) -> Option<(StatelessTransportState, PublicKey)> {
    let key = PublicKey(noise.get_remote_static()?.try_into().ok()?);
    Some((noise.into_stateless_transport_mode().ok()?, key))
}

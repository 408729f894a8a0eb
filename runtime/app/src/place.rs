//! Where a match is, as a person says it.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use kumpu_net::code::{AnyCode, RoomCode};
use kumpu_sync::rooms;

#[derive(Clone, Debug)]
pub enum Place {
    /// A neighbour's match, a room on the server in the settings, or a match behind the relay.
    Code(AnyCode),
    /// A host or a server that the user named, which may lie beyond the local network. A server
    /// picks the room.
    Addresses(Vec<SocketAddr>),
    /// A server, and the room to ask it for.
    Room(Vec<SocketAddr>, String),
}

impl Place {
    /// Reads `place` as [`Place::from_str`] does, and `room` as a room's icon code or `new`.
    pub fn with_room(place: &str, room: Option<&str>) -> Result<Self, String> {
        let room = room.map(|room| match room.trim() {
            "new" => Ok(rooms::NEW.to_owned()),
            code => (code.parse::<RoomCode>().map(|code| code.to_string()))
                .map_err(|error| format!("--room takes a room's icon code, or `new`. {error}")),
        });
        match (place.parse()?, room.transpose()?) {
            (place, None) => Ok(place),
            (Self::Addresses(server), Some(room)) => Ok(Self::Room(server, room)),
            _ => Err("--room goes with a server's HOST:PORT, and not with another code.".into()),
        }
    }
}

impl FromStr for Place {
    type Err = String;

    /// Reads icon names joined by `-`, or looks up `HOST:PORT`.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.contains([':', '.']) {
            true => look_up(text, None).map(Self::Addresses),
            false => text.parse().map(Self::Code).map_err(|error| error.to_string()),
        }
    }
}

/// Finds `HOST:PORT`, or `HOST` alone where there is a `usual_port`. It may take seconds.
pub fn look_up(text: &str, usual_port: Option<u16>) -> Result<Vec<SocketAddr>, String> {
    let (host, port) = split(text, usual_port)?;
    let found = (host, port).to_socket_addrs().map(Iterator::collect);
    found.map_err(|error| format!("'{host}' cannot be found: {error}."))
}

pub fn split(text: &str, usual_port: Option<u16>) -> Result<(&str, u16), String> {
    let text = text.trim();
    let is_ip = |text: &str| text.parse::<IpAddr>().is_ok();
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !is_ip(text) && !text.ends_with(']') => (host, port.parse().ok()),
        _ => (text, usual_port),
    };
    let host = host.trim_start_matches('[').trim_end_matches(']');
    let is_name = host.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    let is_host = is_ip(host.split('%').next().unwrap_or(host)) || (is_name && !host.is_empty());
    let wrong = || format!("'{text}' is not a HOST:PORT, such as 192.168.1.20:28560.");
    port.filter(|&port| port > 0 && is_host).map(|port| (host, port)).ok_or_else(wrong)
}

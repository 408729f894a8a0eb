//! A running server, and what can be asked of it from outside.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use kumpu_net::Identity;
use kumpu_sync::rooms::{Lister, RoomInfo};
use serde_json::Value;
use tempfile::TempDir;

use crate::game::Pack;
use crate::player::{Player, join};
use crate::process::Process;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kumpu-server");

pub struct Server {
    process: Process,
    pub address: SocketAddr,
    _data: Option<TempDir>,
}

pub fn command(words: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(words).args(["--bind", "127.0.0.1"]).env_remove("KUMPU_STORE");
    command
}

/// `options` are split at spaces.
pub fn run(pack: &Path, data: &TempDir, options: &str) -> Process {
    let mut command = command(&["run"]);
    command.arg(pack).arg("--data-dir").arg(data.path()).args(options.split_whitespace());
    Process::spawn(if options.contains("--port") {
        &mut command
    } else {
        command.args(["--port", "0"])
    })
}

pub fn swarm(place: SocketAddr, options: &str) -> Process {
    Process::spawn(command(&["swarm", &place.to_string()]).args(options.split_whitespace()))
}

impl Server {
    pub fn new(pack: &Pack, options: &str) -> Self {
        let data = tempfile::tempdir().unwrap();
        let server = Self::with_data(&pack.path, &data, options);
        Self { _data: Some(data), ..server }
    }

    pub fn with_data(pack: &Path, data: &TempDir, options: &str) -> Self {
        let mut process = run(pack, data, options);
        let port = process.next("listening")["port"].as_u64().unwrap() as u16;
        Self { process, address: (Ipv4Addr::LOCALHOST, port).into(), _data: None }
    }

    /// A new player, once they are seated, and the code of their room.
    #[track_caller]
    pub fn seat(&mut self, name: &str, room: &str) -> (Player, String) {
        (join(name, self.address, room), self.room_of(name))
    }

    /// Waits until somebody joins under this name.
    #[track_caller]
    pub fn room_of(&mut self, name: &str) -> String {
        text(&self.next_where("joined", |event| event["name"] == name)["room"])
    }

    /// What the shell would list.
    pub fn list(&self) -> Vec<RoomInfo> {
        let (socket, began) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Instant::now());
        socket.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        let identity = Identity::from_secret(rand::random());
        let mut lister = Lister::new(Duration::ZERO, vec![self.address], identity, rand::random());
        let mut buffer = [0; kumpu_net::MAX_DATAGRAM];
        loop {
            lister.update(began.elapsed());
            while let Some((to, datagram)) = lister.poll_transmit() {
                socket.send_to(&datagram, to).unwrap();
            }
            if let Some(rooms) = lister.take() {
                return rooms.unwrap();
            }
            if let Ok((length, from)) = socket.recv_from(&mut buffer) {
                lister.handle(began.elapsed(), from, &buffer[..length]);
            }
        }
    }

    pub fn codes(&self) -> Vec<String> {
        self.list().into_iter().map(|room| room.code).collect()
    }
}

impl Deref for Server {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl DerefMut for Server {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.process
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

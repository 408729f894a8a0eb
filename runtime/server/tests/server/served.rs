//! A server on threads of the test.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::mpsc::{Receiver, channel};

use kumpu_server::{Config, Running, Server};
use kumpu_store::Store;
use serde_json::Value;
use tempfile::TempDir;

use crate::game::Pack;
use crate::player::{Player, join, next_where};

/// Reporting a player of this name panics, and that happens on their room's thread.
pub const CURSED: &str = "Cursed";

pub struct Served {
    pub server: Server,
    pub address: SocketAddr,
    reports: Receiver<Value>,
    _running: Running,
}

impl Served {
    /// Its store is in `data`.
    pub fn new(pack: &Pack, data: &TempDir, adjust: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::new(&pack.path, Store::open(data.path().join("store")).unwrap());
        (config.bind, config.port) = (Ipv4Addr::LOCALHOST.into(), Some(0));
        adjust(&mut config);
        let (report, reports) = channel();
        let report = move |it| {
            let it = serde_json::to_value(it).unwrap();
            assert!(it["name"] != CURSED, "a fault for the test");
            report.send(it).ok();
        };
        let running = Server::start(config, report).unwrap();
        Self { server: running.server(), address: running.address(), reports, _running: running }
    }

    #[track_caller]
    pub fn next(&self, kind: &str) -> Value {
        next_where(&self.reports, kind, |_| true)
    }

    /// A new player, once they are seated, and the code of their room.
    #[track_caller]
    pub fn seat(&self, name: &str, room: &str) -> (Player, String) {
        let player = join(name, self.address, room);
        let joined = next_where(&self.reports, "joined", |event| event["name"] == name);
        (player, joined["room"].as_str().unwrap().to_owned())
    }

    pub fn wait<T>(&self, call: impl Future<Output = T>) -> T {
        self.server.store().wait(call)
    }
}

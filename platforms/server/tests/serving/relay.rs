//! The relay's command. The tests of `kumpu` run it over IPv4, between homes behind routers.

use std::net::Ipv6Addr;
use std::process::Command;

use kumpu_app::{Config, Game, Start};
use tempfile::TempDir;

use crate::game::{COUNTER, Pack};
use crate::player::{next_where, start};
use crate::process::Process;
use crate::support::{PROGRAM, number, text};

#[test]
fn a_guest_joins_over_ipv6_and_then_goes_direct() {
    let mut relay =
        Process::spawn(Command::new(PROGRAM).args(["relay", "--bind", "::1", "--port", "0"]));
    let address = text(&relay.next("listening")["address"]);
    let online = |data: &TempDir| Config {
        headless: true,
        bind: Some(Ipv6Addr::LOCALHOST.into()),
        port: Some(0),
        relay: Some(address.clone()),
        data_dir: Some(data.path().into()),
        state_every: Some(6),
        ..Config::default()
    };
    let (pack, data) = (Pack::new("", COUNTER), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    let game = Game { path: Some(pack.path.clone()), ..Game::default() };
    let (_host, hosts) =
        start(Config { start: Start::Host, game, let_in: true, ..online(&data[0]) });
    let icons = next_where(&hosts, "online", |_| true)["code"].take();
    let code = serde_json::from_value::<Vec<String>>(icons).unwrap().join("-");

    let join = Start::Join(code.parse().unwrap());
    let (_guest, guests) = start(Config { start: join, download: true, ..online(&data[1]) });
    next_where(&guests, "path", |path| path["direct"] == true);
    assert!(number(&relay.stop()["forwarded"]) > 0.0);
    guests.try_iter().for_each(drop);
    next_where(&guests, "state", |state| state["players"][1].is_object());
}

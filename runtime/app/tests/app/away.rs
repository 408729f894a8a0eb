//! From the shell to a server's rooms, and through a relay to a friend's match.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use kumpu_app::{Config, Event, Place, Start};
use kumpu_server::relay::Service;
use kumpu_server::{Running, Server};
use kumpu_stage::type_in;
use kumpu_store::Store;
use tempfile::TempDir;

use crate::device::{device, hosting};
use crate::player::{Player, config, shows};

fn server(device: &TempDir) -> Running {
    let store = Store::open(device.path().join("server.sqlite")).unwrap();
    let usual = kumpu_server::Config::new(device.path().join("game"), store);
    let (bind, port) = (Ipv4Addr::LOCALHOST.into(), Some(0));
    Server::start(kumpu_server::Config { bind, port, ..usual }, drop).unwrap()
}

/// Its address. It runs for as long as that is held.
fn relay() -> Arc<String> {
    let mut relay = Service::bind((Ipv4Addr::LOCALHOST, 0).into(), Default::default()).unwrap();
    let address = Arc::new(relay.address().to_string());
    let held = Arc::downgrade(&address);
    thread::spawn(move || {
        while held.strong_count() > 0 {
            relay.turn(Duration::from_millis(100));
        }
    });
    address
}

fn set(player: &Player, setting: &str, address: &str) {
    player.press("Settings");
    player.frame(player.watch(|frame| type_in(frame, setting, address).ok()));
    player.press(&format!("Save {}", setting.to_lowercase()));
}

fn enter(player: &Player, code: &[String]) {
    code.iter().for_each(|icon| drop(player.press(icon)));
    player.press("Connect");
}

fn room(player: &Player) -> Vec<String> {
    player.hears(|event| if let Event::Room { code, .. } = event { Some(code) } else { None })
}

#[test]
fn the_server_in_the_settings_gives_a_room_by_quick_join_from_its_list_by_code_and_anew() {
    let device = device("Clapping");
    let server = server(&device);
    let first = Player::start(config(device.path()));
    set(&first, "Server", &server.address().to_string());
    first.press("Back");
    first.press("Rooms");
    first.sees("No rooms yet");
    first.press("Quick join");
    let code = room(&first);

    let others = [(); 3].map(|()| Player::start(config(device.path())));
    others.iter().for_each(|player| drop(player.press("Rooms")));
    others[0].press(&code.join("-"));
    others[1].press("Room code");
    enter(&others[1], &code);
    others[2].press("New room");
    assert_eq!(others.each_ref().map(|player| room(player) == code), [true, true, false]);
    others[0].press("Clap");
    first.sees("Claps 1");

    let start = Start::Rooms(vec![server.address()]);
    let lister = Player::start(Config { start, headless: true, ..config(device.path()) });
    assert!([room(&lister), room(&lister)].contains(&code));
}

#[test]
fn an_address_that_cannot_be_one_is_not_saved_and_a_code_says_what_it_needs() {
    let device = device("Clapping");
    let player = Player::start(config(device.path()));
    set(&player, "Server", "http://127.0.0.1/");
    player.sees("is not a HOST:PORT");
    assert!(
        !std::fs::read_to_string(device.path().join("data/settings.toml"))
            .unwrap()
            .contains("http")
    );

    let code = kumpu_net::code::RoomCode::new(1).to_string();
    let start = Start::Join(code.parse().unwrap());
    let started = kumpu_app::App::start(Config { start, ..config(device.path()) }, drop);
    assert!(started.err().unwrap().to_string().contains("--room"));
}

#[test]
fn a_host_goes_online_when_asked_and_lets_each_guest_in_or_not() {
    let (ours, theirs, relay) = (device("Clapping"), device("Another"), relay());
    let host = Player::start(Config { port: Some(0), ..config(ours.path()) });
    set(&host, "Relay", &relay);
    host.press("Back");
    host.press("Host Game");
    host.press("Online");
    let code = host.hears(|it| if let Event::Online { code } = it { Some(code) } else { None });

    let online = |name: &str| Config {
        name: Some(name.into()),
        relay: Some(relay.to_string()),
        ..config(theirs.path())
    };
    let (friend, stranger) = (Player::start(online("Aino")), Player::start(online("Eero")));
    for guest in [&friend, &stranger] {
        guest.press("Join Game");
        enter(guest, &code);
        guest.sees("Knock, knock");
    }
    host.press("Turn away Eero");
    stranger.sees("You were not let in");
    host.press("Let in Aino");
    friend.press("Get it");
    host.sees("Players 2");

    host.press("Nearby");
    let start = Start::Join(Place::Code(code.join("-").parse().unwrap()));
    Player::start(Config { start, ..online("Late") }).sees("You were not let in");
    host.press("Start");
    friend.press("Clap");
    host.sees("Claps 1");
}

#[test]
fn an_online_guest_inherits_the_match_with_a_code_of_its_own() {
    let (device, relay) = (device("Clapping"), relay());
    let online = |config| Config { relay: Some(relay.to_string()), let_in: true, ..config };
    let code = |player: &Player| {
        player.hears(|it| if let Event::Online { code } = it { Some(code) } else { None })
    };
    let join = |code: Vec<String>| {
        let start = Start::Join(code.join("-").parse().unwrap());
        Player::start(online(Config { start, ..config(device.path()) }))
    };
    let host = Player::start(online(Config { start_at: Some(2), ..hosting(&device) }));
    let heir = join(code(&host));
    heir.press("Clap");
    heir.sees("Claps 1");
    drop(host);
    heir.watch(|frame| shows(frame, "You are the host now").then_some(()));
    join(code(&heir)).sees("Claps 1");
}

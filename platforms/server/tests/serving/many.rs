//! Servers that share a PostgreSQL database.

use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::thread::spawn;

use kumpu_net::code::RoomCode;
use kumpu_store::{Store, scratch};
use kumpu_sync::Ending;
use kumpu_sync::rooms::NEW;

use crate::game::{COUNTER, Pack, counter, folder};
use crate::player::{Device, eventually, join};
use crate::support::{Server, number, run, swarm, text};

/// Two servers that know of each other.
fn pair(pack: &Pack, url: &str, options: &str) -> (Server, Server) {
    let options = format!("--store {url} {options}");
    let (servers, store) =
        ([(); 2].map(|()| Server::new(pack, &options)), Store::open(url).unwrap());
    eventually(|| (store.wait(store.directory("Counter")).unwrap().len() == 2).then_some(()));
    for server in &servers {
        // A code that it does not know makes it read the directory before it answers.
        join("Probe", server.address, &RoomCode::new(1).to_string()).hears(Ending::NoSuchRoom);
    }
    servers.into()
}

#[test]
fn new_rooms_go_to_the_least_loaded_server_and_either_finds_them_all() {
    let pack = Pack::new("max_players = 2", COUNTER);
    let (mut a, mut b) = pair(&pack, &scratch::postgres(), "");
    let (_aino, here) = a.seat("Aino", "");
    assert_eq!(a.seat("Bo", "").1, here);
    let device = Device::new("Cai");
    let cai = device.join(a.address, NEW);
    let there = b.room_of("Cai");
    let seat = cai.is(|cai| cai["fields"]["visits"] == 1);

    let _dan = join("Dan", a.address, &there);
    assert_eq!(b.room_of("Dan"), there);
    for server in [&a, &b] {
        eventually(|| {
            server.list().iter().any(|it| it.code == there && it.players == 2).then_some(())
        });
        eventually(|| server.codes().contains(&here).then_some(()));
    }
    // Quick-join at the wrong server, after a crash.
    let twin = device.twin();
    assert_eq!(twin.join(a.address, "").is(|_| true), seat);
}

#[test]
fn a_crowd_at_one_server_fills_both_and_a_dead_servers_rooms_are_unlisted() {
    let pack = Pack::new("max_players = 4", COUNTER);
    let (mut a, b) = pair(&pack, &scratch::postgres(), "--max-players 24");
    let mut crowd = swarm(a.address, "--players 40 --seconds 600");
    let seen =
        crowd.next_where("swarm", |it| number(&it["joined"]) + number(&it["refused"]) == 40.0);
    assert_eq!(seen["seated"], 40, "{seen}");
    let seats = |server: &Server| server.list().iter().map(|room| room.players).sum::<u32>();
    eventually(|| (seats(&a) == 40).then_some(()));

    drop(b);
    let left = eventually(|| Some(seats(&a)).filter(|&seats| seats < 40));
    assert!((16..=24).contains(&left), "{left}");
    crowd.stop();
    a.next("room_closed");
    a.seat("Aino", NEW);
}

#[test]
fn a_draining_server_gets_no_new_rooms_and_its_players_go_on_at_the_other() {
    let pack = Pack::new("", COUNTER);
    let (mut a, mut b) = pair(&pack, &scratch::postgres(), "--drain 600");
    let (aino, _) = a.seat("Aino", NEW);
    aino.is(|aino| aino["fields"]["visits"] == 1);
    a.signal("TERM");
    a.next("draining");
    // The other soon has more load, and still gets them all, whichever they ask.
    let _players = [("Bo", a.address), ("Cai", b.address), ("Dan", b.address)]
        .map(|(name, at)| (join(name, at, NEW), b.room_of(name)));

    std::thread::sleep(std::time::Duration::from_millis(1100));
    a.stop();
    b.room_of("Aino");
    aino.is(|aino| aino["fields"]["visits"] == 2);
}

#[test]
fn deploys_roll_backs_and_bans_reach_every_server() {
    let (pack, url) = (Pack::new("", COUNTER), scratch::postgres());
    let (store, copy) = (Store::open(&url).unwrap(), Pack::new("", COUNTER));
    let [mut a, mut b] =
        [&pack, &copy].map(|it| Server::new(it, &format!("--store {url} --rooms 1")));
    let [room_a, room_b] = [&mut a, &mut b].map(|it| text(&it.next("room_opened")["room"]));
    let players = [a.seat("Aino", &room_a).0, b.seat("Bo", &room_b).0];
    let all_see =
        |step: u32| players.iter().for_each(|it| drop(it.sees(|it| it["state"]["step"] == step)));
    all_see(1);
    pack.replace(&counter(2));
    all_see(2);
    store.wait(store.roll_back("Counter")).unwrap();
    all_see(1);

    // One that starts with a broken pack would spread it, so it must not start.
    let broken = Pack::new("", &COUNTER.replace("state.step =", "state.setp ="));
    let data = tempfile::tempdir().unwrap();
    assert!(run(&broken.path, &data, &format!("--store {url}")).fails().contains("setp"));

    let saved = store.wait(store.records("Counter", Default::default())).unwrap();
    for record in saved.records {
        store.wait(store.ban(&record.player, "", "")).unwrap();
    }
    players.into_iter().for_each(|player| player.hears(Ending::Banned));
}

#[test]
fn filter_words_reach_every_server() {
    let bot = "return { input = function(game) if game.tick % 30 == 0 then game:say('a turnip') end end }";
    let rules = "return { chat = { free_text = true, rate = 5 } }";
    let game = folder(&[
        ("game.toml", "name = 'Talk'"),
        ("scripts/rules.lua", rules),
        ("scripts/bot.lua", bot),
    ]);
    let (url, data) = (scratch::postgres(), tempfile::tempdir().unwrap());
    let options = format!("--store {url} --bots 1");
    let mut servers = [(); 2].map(|()| Server::with_data(game.path(), &data, &options));
    servers.iter_mut().for_each(|server| assert_eq!(server.next("chat")["text"], "a turnip"));
    let store = Store::open(&url).unwrap();
    store.wait(store.set_words(vec!["turnip".into()])).unwrap();
    for server in &mut servers {
        server.next_where("chat", |it| !text(&it["text"]).contains("turnip"));
    }
}

#[test]
fn a_match_goes_on_while_the_database_is_away_and_its_writes_wait() {
    let (pack, wire) = (Pack::new("", COUNTER), Wire::to(&scratch::postgres()));
    let mut server = Server::new(&pack, &format!("--store {}", wire.url));
    let (aino, _) = server.seat("Aino", "");
    aino.is(|aino| aino["fields"]["visits"] == 1);

    wire.cut();
    server.next("store_lost");
    aino.plays_on();
    let (bo, _) = server.seat("Bo", NEW);
    bo.plays_on();
    assert_eq!(bo.is(|_| true)["fields"]["visits"], 0);

    wire.mend();
    server.next("store_back");
    assert_eq!(bo.is(|bo| bo["fields"]["visits"] != 0)["fields"]["visits"], 1);
}

/// A way to the database that can be cut.
struct Wire {
    url: String,
    /// The connections through it, or nothing while it is cut.
    open: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Wire {
    fn to(url: &str) -> Self {
        let (user, rest) = url.split_once('@').unwrap();
        let (folder, name) = rest.split_once('/').unwrap();
        let socket = format!("{}/.s.PGSQL.5432", folder.replace("%2F", "/"));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{user}@{}/{name}", listener.local_addr().unwrap());
        let wire = Self { url, open: Arc::new(Mutex::new(Some(Vec::new()))) };
        let open = wire.open.clone();
        spawn(move || {
            for near in listener.incoming().flatten() {
                let mut open = open.lock().unwrap();
                let Some(open) = open.as_mut() else { continue };
                let far = UnixStream::connect(&socket).unwrap();
                let (back, answers) = (near.try_clone().unwrap(), far.try_clone().unwrap());
                open.push(near.try_clone().unwrap());
                spawn(move || io::copy(&mut &answers, &mut &back));
                spawn(move || (io::copy(&mut &near, &mut &far), far.shutdown(Shutdown::Both)));
            }
        });
        wire
    }

    fn cut(&self) {
        let open = self.open.lock().unwrap().take();
        open.into_iter().flatten().for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
    }

    fn mend(&self) {
        *self.open.lock().unwrap() = Some(Vec::new());
    }
}

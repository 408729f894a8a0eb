//! A database that goes away, with a wire between us and it that can be cut at any message.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use kumpu_saved::Answer;
use kumpu_store::{Error, Store};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::{DEADLINE, Place, Room, count, get};

on_both!(a_commit_that_fails_is_reported_and_changes_nothing);

#[derive(Clone, Copy)]
enum Fate {
    Arrives,
    Lost,
    AnswerLost,
    /// It arrives well after the sender has seen the connection break.
    Late,
    /// Nothing arrives, and the database is not told that the connection broke.
    Stranded,
}

type Rule = Box<dyn FnMut(&[u8]) -> Fate + Send>;

struct Wire {
    store: Store,
    rule: Arc<Mutex<Rule>>,
}

impl Wire {
    fn to(place: &Place) -> Self {
        let (user, rest) = place.path.to_str().unwrap().split_once('@').unwrap();
        let (folder, name) = rest.split_once('/').unwrap();
        let socket = format!("{}/.s.PGSQL.5432", folder.replace("%2F", "/"));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{user}@{}/{name}", listener.local_addr().unwrap());
        let rule: Arc<Mutex<Rule>> = Arc::new(Mutex::new(Box::new(|_| Fate::Arrives)));
        let shared = rule.clone();
        spawn(move || {
            for near in listener.incoming() {
                let (far, rule) = (UnixStream::connect(&socket).unwrap(), shared.clone());
                spawn(move || carry(near?, far, &rule));
            }
        });
        Self { store: Store::open(url).unwrap(), rule }
    }

    fn set(&self, rule: impl FnMut(&[u8]) -> Fate + Send + 'static) {
        *self.rule.lock().unwrap() = Box::new(rule);
    }
}

fn carry(mut near: TcpStream, mut far: UnixStream, rule: &Mutex<Rule>) -> std::io::Result<()> {
    near.set_nodelay(true)?;
    let (mut answers, mut back) = (far.try_clone()?, near.try_clone()?);
    spawn(move || {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = answers.read(&mut buffer) {
            back.write_all(&buffer[..length]).ok();
        }
        back.shutdown(Shutdown::Both)
    });
    let mut buffer = [0; 1 << 14];
    while let Ok(length @ 1..) = near.read(&mut buffer) {
        let message = &buffer[..length];
        let fate = rule.lock().unwrap()(message);
        if !matches!(fate, Fate::Arrives) {
            near.shutdown(Shutdown::Both)?;
        }
        match fate {
            Fate::Lost => break,
            Fate::Stranded => return Ok(()),
            Fate::Late => sleep(Duration::from_millis(500)),
            Fate::Arrives | Fate::AnswerLost => {}
        }
        far.write_all(message)?;
    }
    far.shutdown(Shutdown::Write)
}

/// Each of 1, 2, 3… was answered once, in order.
fn assert_counted(results: Vec<Result<Answer, String>>, from: usize) {
    for (result, number) in results.iter().zip(from + 1..) {
        assert!(
            matches!(result, Ok(Answer::Value { value, .. }) if *value == number),
            "{result:?}"
        );
    }
}

#[test]
fn a_write_counts_once_whatever_becomes_of_its_commit() {
    let place = Place::postgres();
    let wire = Wire::to(&place);
    let room = Room::new(&wire.store, "hill");
    let fates = [Fate::Lost, Fate::AnswerLost, Fate::Late, Fate::Stranded];
    for (done, fate) in fates.into_iter().enumerate() {
        let (cut, was_cut) = std::sync::mpsc::channel();
        let mut fate = Some(fate);
        wire.set(move |message| {
            let fate = fate.take_if(|_| message.ends_with(b"COMMIT\0"));
            fate.inspect(|_| cut.send(()).unwrap()).unwrap_or(Fate::Arrives)
        });
        assert_counted(room.all([count("wins")]), done);
        was_cut.try_recv().unwrap();
    }
    assert_eq!(Room::new(&place.open(), "hill").value(get(None, "wins")), 4);
}

#[test]
fn a_connection_that_keeps_breaking_loses_and_repeats_nothing() {
    let place = Place::postgres();
    let wire = Wire::to(&place);
    let mut random = Pcg64::seed_from_u64(3);
    wire.set(move |_| match random.random_range(0..100) {
        0 => Fate::Lost,
        1 | 2 => Fate::AnswerLost,
        _ => Fate::Arrives,
    });
    let room = Room::new(&wire.store, "hill");
    for round in 0..60 {
        assert_counted(room.all((0..5).map(|_| count("wins"))), round * 5);
    }
    assert_eq!(Room::new(&place.open(), "hill").value(get(None, "wins")), 300);
}

#[test]
fn writes_wait_for_a_database_that_is_away() {
    let wire = Wire::to(&Place::postgres());
    let room = Room::new(&wire.store, "hill");
    wire.set(|_| Fate::Lost);
    let asked = room.send((0..100).map(|_| count("wins")));
    assert!(matches!(wire.store.wait(wire.store.bans()), Err(Error::Unavailable(_))));
    let began = Instant::now();
    while wire.store.health().trouble.is_none() {
        assert!(began.elapsed() < DEADLINE);
        sleep(Duration::from_millis(10));
    }
    assert_eq!((room.desk.poll(), wire.store.health().waiting), (None, 100));

    wire.set(|_| Fate::Arrives);
    assert_counted(room.receive(asked), 0);
    assert_eq!(wire.store.health().trouble, None);
}

fn a_commit_that_fails_is_reported_and_changes_nothing(place: &Place) {
    let room = Room::new(&place.open(), "hill");
    room.value(count("wins"));
    // A deferred constraint fails at the commit, as a full disk may.
    place.sql(
        "CREATE UNIQUE INDEX revisions ON kumpu_games (revision); \
         CREATE TABLE brake (at BIGINT REFERENCES kumpu_games (revision) \
         DEFERRABLE INITIALLY DEFERRED); INSERT INTO brake VALUES (1)",
    );
    let why = room.one(count("wins")).unwrap_err();
    assert!(why.starts_with("the database failed"), "{why}");
    assert_eq!(room.value(get(None, "wins")), 1);
    place.sql("DROP TABLE brake");
    assert_eq!(room.value(count("wins")), 2);
}

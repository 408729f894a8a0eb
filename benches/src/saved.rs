//! Saved data on both databases, through a desk, with every commit synced to the disk.

use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kumpu_sim::saved::{Ask, Change, Op, Owner};
use kumpu_store::{Desk, Store, scratch};

use crate::support::{median, ms, thread_time};
use crate::table::{feature, figure};

/// As many asks as a busy server has under way.
const IN_FLIGHT: usize = 2_000;
const PLAYERS: [usize; 2] = [10_000, 100_000];

pub fn sqlite() -> Result<()> {
    measure("SQLite", &tempfile::tempdir()?.path().join("saved.sqlite"))
}

pub fn postgres() -> Result<()> {
    measure("PostgreSQL", scratch::postgres().as_ref())
}

fn measure(database: &str, place: &Path) -> Result<()> {
    let store = Store::open(place)?;
    let room = |players: usize| Room::new(&store, &format!("Game of {players}"));
    let each = |what: &str, measure: &dyn Fn(&Room, usize) -> Result<Duration>| {
        let what = format!("{database}: {what}");
        feature(&what, PLAYERS, "players", |players| measure(&room(players), players))
    };
    each("a score for every player", &|room, players| {
        median(1, || room.ask((0..players).map(win)))
    })?;
    each("1,000 changes at once", &|room, players| {
        median(5, || room.ask((0..1_000).map(|_| win(rand::random_range(0..players)))))
    })?;
    each("one change, until it is on disk", &|room, players| {
        median(101, || room.ask([win(rand::random_range(0..players))]))
    })?;
    each("one read", &|room, players| {
        median(101, || {
            room.ask([Op::Get { of: player(rand::random_range(0..players)), key: "wins".into() }])
        })
    })?;
    each("the top 100", &|room, _| {
        let top = |lowest_first| Op::Top { key: "wins".into(), count: 100, lowest_first };
        median(101, || room.ask([top(rand::random())]))
    })?;

    let (room, wins) = (room(PLAYERS[0]), (0..IN_FLIGHT).map(win).collect::<Vec<_>>());
    let began = thread_time();
    room.ask(wins)?;
    let each = ms(thread_time() - began) * 1e3 / IN_FLIGHT as f64;
    figure(&format!("{database}: a change, on the match's own thread"), each, "µs").show();
    Ok(())
}

fn player(number: usize) -> Option<Owner> {
    let key = kumpu_pack::Hash::of(&number.to_le_bytes()).to_string();
    Some(Owner { key, name: format!("Player {number}") })
}

/// Few scores differ, which is the hard case for a leaderboard.
fn win(number: usize) -> Op<Owner> {
    Op::Change { of: player(number), key: "wins".into(), change: Change::Add(1.0) }
}

struct Room {
    desk: Desk,
    woken: Receiver<()>,
}

impl Room {
    fn new(store: &Store, game: &str) -> Self {
        let (wake, woken) = channel();
        Self { desk: store.desk(game, move || wake.send(()).unwrap_or_default()), woken }
    }

    /// Until all are answered.
    fn ask(&self, ops: impl IntoIterator<Item = Op<Owner>>) -> Result<()> {
        let mut waiting = 0;
        for op in ops {
            if waiting == IN_FLIGHT {
                self.take_reply()?;
                waiting -= 1;
            }
            self.desk.ask(Ask { id: 0, op });
            waiting += 1;
        }
        (0..waiting).try_for_each(|_| self.take_reply())
    }

    fn take_reply(&self) -> Result<()> {
        self.woken.recv_timeout(Duration::from_secs(60))?;
        self.desk.poll().context("no reply")?.result.map(drop).map_err(|why| anyhow!(why))
    }
}

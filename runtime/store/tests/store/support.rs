//! Places to keep data, and a desk that waits for its answers.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use kumpu_saved::{Answer, Ask, Change, Op, Owner, Value};
use kumpu_store::{Desk, Store, scratch};
use sqlx::{AnyConnection, Connection, Executor};
use tempfile::TempDir;

pub const DEADLINE: Duration = Duration::from_secs(90);

pub struct Place {
    pub path: PathBuf,
    pub folder: Option<TempDir>,
}

impl Place {
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("saves/saved.db"), folder: Some(folder) }
    }

    pub fn postgres() -> Self {
        Self { path: scratch::postgres().into(), folder: None }
    }

    pub fn open(&self) -> Store {
        Store::open(&self.path).unwrap()
    }

    /// Runs statements behind the store's back.
    pub fn sql(&self, statements: &str) {
        let scheme = if self.folder.is_some() { "sqlite:" } else { "" };
        let url = format!("{scheme}{}", self.path.display());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let mut connection = AnyConnection::connect(&url).await.unwrap();
            connection.execute(statements).await.unwrap();
            connection.close().await.unwrap();
        });
    }
}

pub struct Room {
    pub desk: Desk,
    woken: Receiver<()>,
}

impl Room {
    pub fn new(store: &Store, game: &str) -> Self {
        let (wake, woken) = channel();
        Self { desk: store.desk(game, move || wake.send(()).unwrap_or_default()), woken }
    }

    pub fn send(&self, ops: impl IntoIterator<Item = Op<Owner>>) -> usize {
        (0..).zip(ops).map(|(id, op)| self.desk.ask(Ask { id, op })).count()
    }

    /// In the order that they were asked for.
    pub fn receive(&self, count: usize) -> Vec<Result<Answer, String>> {
        let mut results = vec![None; count];
        for _ in 0..count {
            self.woken.recv_timeout(DEADLINE).expect("every ask is answered");
            let reply = self.desk.poll().expect("a desk is woken for each reply");
            assert!(results[reply.id as usize].replace(reply.result).is_none());
        }
        results.into_iter().flatten().collect()
    }

    pub fn all(&self, ops: impl IntoIterator<Item = Op<Owner>>) -> Vec<Result<Answer, String>> {
        self.receive(self.send(ops))
    }

    pub fn one(&self, op: Op<Owner>) -> Result<Answer, String> {
        self.all([op]).remove(0)
    }

    pub fn record(&self, op: Op<Owner>) -> (Value, i64) {
        match self.one(op) {
            Ok(Answer::Value { value, revision }) => (value, revision),
            other => panic!("{other:?}"),
        }
    }

    pub fn value(&self, op: Op<Owner>) -> Value {
        self.record(op).0
    }

    pub fn top(&self, key: &str, count: u32, lowest_first: bool) -> Vec<(String, f64)> {
        match self.one(Op::Top { key: key.into(), count, lowest_first }) {
            Ok(Answer::Top(top)) => top.into_iter().map(|(of, score)| (of.name, score)).collect(),
            other => panic!("{other:?}"),
        }
    }
}

pub fn player(name: &str) -> Option<Owner> {
    Some(Owner { key: format!("key of {name}"), name: name.into() })
}

pub fn get(of: Option<Owner>, key: &str) -> Op<Owner> {
    Op::Get { of, key: key.into() }
}

pub fn change(of: Option<Owner>, key: &str, change: Change) -> Op<Owner> {
    Op::Change { of, key: key.into(), change }
}

pub fn set(of: Option<Owner>, key: &str, value: impl Into<Value>) -> Op<Owner> {
    change(of, key, Change::Set(value.into()))
}

pub fn count(key: &str) -> Op<Owner> {
    change(None, key, Change::Add(1.0))
}

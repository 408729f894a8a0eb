//! Saved data as an operator sees and edits it.

use kumpu_saved::{Answer, Op, Owner, Value};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{Row, query};
use tokio::sync::oneshot;

use crate::database::{PATIENCE, text};
use crate::store::stopped;
use crate::task::Task;
use crate::{Error, Result, Store, json};

const PAGE: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub key: String,
    /// A player's key, or empty for the game's own.
    pub player: String,
    pub name: String,
    pub value: Value,
    pub revision: i64,
}

/// Which records to list. They come in order of key, then player.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// What the key starts with.
    pub key: String,
    /// What the player's name or key starts with.
    pub player: String,
    /// The last record of the page before.
    pub after_key: String,
    pub after_player: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Page {
    pub records: Vec<Record>,
    pub more: bool,
}

/// In bytes.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Usage {
    pub used: u64,
    pub quota: u64,
}

impl Store {
    pub async fn records(&self, game: &str, filter: Filter) -> Result<Page> {
        let game = game.to_owned();
        self.call(|database| async move {
            let sql = "SELECT key, owner, name, value, revision FROM kumpu_records \
                       WHERE game = $1 AND (key, owner) > ($2, $3) AND key < $4 \
                       AND (owner >= $5 AND owner < $6 OR name >= $5 AND name < $6) \
                       AND key >= $7 ORDER BY key, owner LIMIT $8";
            let query = query(sql)
                .bind(game.as_bytes())
                .bind(filter.after_key.as_bytes())
                .bind(filter.after_player.as_bytes())
                .bind(past(&filter.key))
                .bind(filter.player.as_bytes())
                .bind(past(&filter.player))
                .bind(filter.key.as_bytes())
                .bind(PAGE as i64 + 1);
            let rows = database.session().await?.rows(query).await?;
            let records = rows.iter().take(PAGE).map(record).collect::<Result<_>>()?;
            Ok(Page { records, more: rows.len() > PAGE })
        })
        .await
    }

    pub async fn usage(&self, game: &str) -> Result<Usage> {
        let query = query("SELECT used FROM kumpu_games WHERE game = $1").bind(Vec::from(game));
        let used =
            self.call(|database| async move { database.session().await?.number(query).await });
        Ok(Usage { used: used.await? as u64, quota: self.quota() })
    }

    /// Does what a desk would. After [`Error::Unavailable`] it is still in the queue.
    pub async fn ask(&self, game: &str, op: Op<Owner>) -> Result<Answer> {
        let (done, answer) = oneshot::channel();
        let done = Box::new(move |outcome| drop(done.send(outcome)));
        self.submit(game.into(), Task::new(game, op)?, done)?;
        self.call(|_| async {
            let late = |_| Error::Unavailable("this will be done when it is back".into());
            let outcome = tokio::time::timeout(PATIENCE, answer).await.map_err(late)?;
            outcome.map_err(|_| stopped())??.into_answer()
        })
        .await
    }
}

fn record(row: &AnyRow) -> Result<Record> {
    Ok(Record {
        key: text(row, 0)?,
        player: text(row, 1)?,
        name: text(row, 2)?,
        value: json::parse(&text(row, 3)?)?,
        revision: row.try_get(4)?,
    })
}

/// Sorts after all text that starts with `prefix`, as UTF-8 has no such byte.
fn past(prefix: &str) -> Vec<u8> {
    [prefix.as_bytes(), &[0xff]].concat()
}

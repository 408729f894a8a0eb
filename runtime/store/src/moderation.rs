//! Bans and filter words. They hold for every game and server that uses the database.

use std::collections::BTreeSet;

use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{Row, query};

use crate::database::{Database, Query, text};
use crate::task::check;
use crate::{Error, Result, Store};

pub const MAX_WORDS: usize = 10_000;
pub const MAX_WORD_BYTES: usize = 128;
const MAX_BAN_BYTES: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Ban {
    /// The device's public key, in hex.
    pub key: String,
    pub name: String,
    pub reason: String,
    /// In seconds since 1970.
    pub at: i64,
}

impl Store {
    /// Newest first.
    pub async fn bans(&self) -> Result<Vec<Ban>> {
        self.call(|database| async move {
            let sql = "SELECT key, name, reason, at / 1000 FROM kumpu_bans ORDER BY at DESC, key";
            let ban = |row: &AnyRow| {
                let (key, name, reason) = (text(row, 0)?, text(row, 1)?, text(row, 2)?);
                Ok(Ban { key, name, reason, at: row.try_get(3)? })
            };
            database.session().await?.rows(query(sql)).await?.iter().map(ban).collect()
        })
        .await
    }

    pub async fn ban(&self, key: &str, name: &str, reason: &str) -> Result<()> {
        check("a player's key", key, MAX_BAN_BYTES)?;
        if name.len().max(reason.len()) > MAX_BAN_BYTES {
            let why = format!("a ban's name and reason may each take {MAX_BAN_BYTES} bytes.");
            return Err(Error::Refused(why));
        }
        let [key, name, reason] = [key, name, reason].map(Vec::from);
        self.call(|database| async move {
            let sql = format!(
                "INSERT INTO kumpu_bans VALUES ($1, $2, $3, {}) \
                 ON CONFLICT (key) DO UPDATE SET name = excluded.name, reason = excluded.reason",
                database.dialect.now
            );
            change_bans(&database, query(&sql).bind(key).bind(name).bind(reason)).await
        })
        .await
    }

    pub async fn unban(&self, key: &str) -> Result<()> {
        let query = query("DELETE FROM kumpu_bans WHERE key = $1").bind(Vec::from(key));
        self.call(|database| async move { change_bans(&database, query).await }).await
    }

    /// In order, each once.
    pub async fn words(&self) -> Result<Vec<String>> {
        self.call(|database| async move {
            let sql = "SELECT words FROM kumpu_moderation WHERE words IS NOT NULL";
            let rows = database.session().await?.rows(query(sql)).await?;
            let Some(row) = rows.first() else { return Ok(Vec::new()) };
            serde_json::from_str(&text(row, 0)?).map_err(|error| Error::Failed(error.to_string()))
        })
        .await
    }

    /// Replaces the list. Blank words, and spaces around words, are left out.
    pub async fn set_words(&self, words: Vec<String>) -> Result<()> {
        let words = words.iter().map(|word| word.trim()).filter(|word| !word.is_empty());
        let words: BTreeSet<_> = words.collect();
        if words.len() > MAX_WORDS {
            let why = format!("the filter holds at most {MAX_WORDS} words, not {}.", words.len());
            return Err(Error::Refused(why));
        }
        words.iter().try_for_each(|word| check("a word", word, MAX_WORD_BYTES))?;
        let query = query("UPDATE kumpu_moderation SET words = $1, words_stamp = words_stamp + 1")
            .bind(serde_json::json!(words).to_string().into_bytes());
        self.call(|database| async move { database.session().await?.run(query).await }).await
    }
}

async fn change_bans(database: &Database, change: Query<'_>) -> Result<()> {
    let mut session = database.begin().await?;
    session.run(query("UPDATE kumpu_moderation SET bans_stamp = bans_stamp + 1")).await?;
    session.run(change).await?;
    session.commit().await
}

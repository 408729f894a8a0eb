//! Which servers of a game are alive, and the rooms that they have.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::{Row, query};

use crate::database::text;
use crate::{Error, Result, Store};

/// A server that has not been heard for this long is unlisted, with its rooms.
pub const SILENCE: Duration = Duration::from_secs(5);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(3600);

/// Old and new servers read each other's entries during an update, so every field has a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ServerEntry {
    pub id: String,
    /// Where players reach it.
    pub address: String,
    pub players: u32,
    pub capacity: u32,
    pub draining: bool,
    pub rooms: Vec<RoomEntry>,
}

impl ServerEntry {
    /// From 0 when it is empty to 1 when it is full.
    pub fn load(&self) -> f64 {
        f64::from(self.players) / f64::from(self.capacity.max(1))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoomEntry {
    pub code: String,
    pub players: u32,
    pub max_players: u32,
    pub started: bool,
    /// Who holds its seats, in a form of the server's choosing.
    pub seats: String,
}

/// Each differs from before if what it names has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamps {
    pub bans: i64,
    pub words: i64,
    /// The id of the current one.
    pub deployment: i64,
}

impl Store {
    /// Lists a server as it is now. It should do so about once a second.
    pub async fn beat(&self, game: &str, server: &ServerEntry) -> Result<Stamps> {
        let [game, id] = [game, &server.id].map(Vec::from);
        let entry = serde_json::to_vec(server).map_err(unreadable)?;
        self.call(|database| async move {
            let now = database.dialect.now;
            let mut session = database.session().await?;
            let sql = format!(
                "INSERT INTO kumpu_servers VALUES ($1, $2, $3, {now}) \
                 ON CONFLICT (game, id) DO UPDATE SET entry = excluded.entry, heard = excluded.heard"
            );
            session.run(query(&sql).bind(&game[..]).bind(id).bind(entry)).await?;
            let sql = format!("DELETE FROM kumpu_servers WHERE heard < {now} - $1");
            session.run(query(&sql).bind(FORGOTTEN_AFTER.as_millis() as i64)).await?;
            let sql = "SELECT bans_stamp, words_stamp, (SELECT COALESCE(MAX(id), 0) \
                       FROM kumpu_deployments WHERE game = $1 AND rolled_back = 0) \
                       FROM kumpu_moderation";
            let rows = session.rows(query(sql).bind(game)).await?;
            let row = rows.first().ok_or(sqlx::Error::RowNotFound)?;
            Ok(Stamps { bans: row.try_get(0)?, words: row.try_get(1)?, deployment: row.try_get(2)? })
        })
        .await
    }

    /// The live servers, the least loaded first.
    pub async fn directory(&self, game: &str) -> Result<Vec<ServerEntry>> {
        let game = Vec::from(game);
        self.call(|database| async move {
            let sql = format!(
                "SELECT entry FROM kumpu_servers WHERE game = $1 AND heard >= {} - $2 ORDER BY id",
                database.dialect.now
            );
            let query = query(&sql).bind(game).bind(SILENCE.as_millis() as i64);
            let rows = database.session().await?.rows(query).await?;
            let entry = |row| serde_json::from_str(&text(row, 0)?).map_err(unreadable);
            let mut servers = rows.iter().map(entry).collect::<Result<Vec<ServerEntry>>>()?;
            servers.sort_by(|a, b| a.load().total_cmp(&b.load()));
            Ok(servers)
        })
        .await
    }

    /// Unlists a server at once.
    pub async fn leave(&self, game: &str, id: &str) -> Result<()> {
        let query = query("DELETE FROM kumpu_servers WHERE game = $1 AND id = $2");
        let query = query.bind(Vec::from(game)).bind(Vec::from(id));
        self.call(|database| async move { database.session().await?.run(query).await }).await
    }
}

fn unreadable(error: serde_json::Error) -> Error {
    Error::Failed(format!("a server's entry is not well formed: {error}"))
}

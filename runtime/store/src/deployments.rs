//! The packs that a game's servers run: a history, in which the newest that has not been rolled
//! back is current.

use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{Row, query};

use crate::database::{Session, text};
use crate::{Error, Result, Store, records};

/// Older ones are forgotten, with their packs, except the last that came from a file.
pub const KEPT_DEPLOYMENTS: usize = 20;
/// A pack is stored in parts, so that no statement is slow or needs a large buffer.
const PART_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Deployment {
    pub id: i64,
    pub version: String,
    /// Of the pack, in bytes.
    pub size: u64,
    /// In seconds since 1970.
    pub at: i64,
    /// A server was started with it, as opposed to being sent it.
    pub from_file: bool,
    pub rolled_back: bool,
}

impl Store {
    /// Newest first.
    pub async fn deployments(&self, game: &str) -> Result<Vec<Deployment>> {
        let game = game.to_owned();
        self.call(|database| async move { history(&mut database.session().await?, &game).await })
            .await
    }

    pub async fn current(&self, game: &str) -> Result<Option<Deployment>> {
        Ok(self.deployments(game).await?.into_iter().find(|entry| !entry.rolled_back))
    }

    /// Makes `version` current. If it already is, the history does not grow.
    pub async fn deploy(
        &self,
        game: &str,
        version: &str,
        pack: Vec<u8>,
        from_file: bool,
    ) -> Result<Deployment> {
        let (game, version) = (game.to_owned(), version.to_owned());
        self.call(|database| async move {
            let mut session = database.begin().await?;
            records::lock(&mut session, &game).await?;
            let before = history(&mut session, &game).await?;
            if before.iter().all(|entry| entry.version != version) {
                for (part, content) in (0i64..).zip(pack.chunks(PART_BYTES)) {
                    let sql = query("INSERT INTO kumpu_packs VALUES ($1, $2, $3, $4)");
                    let sql = sql.bind(game.as_bytes()).bind(version.as_bytes());
                    session.run(sql.bind(part).bind(content)).await?;
                }
            }
            // It moves to the top, so that it also counts as the last that came from a file.
            let same = before.iter().find(|entry| !entry.rolled_back);
            let same = same.filter(|entry| entry.version == version);
            if let Some(same) = same.filter(|_| !from_file) {
                return Ok(same.clone());
            } else if let Some(same) = same {
                forget(&mut session, &game, same).await?;
            }
            let sql = format!(
                "INSERT INTO kumpu_deployments VALUES ($1, $2, $3, $4, {}, $5, 0)",
                database.dialect.now
            );
            let id = before.first().map_or(1, |newest| newest.id + 1);
            let insert = query(&sql).bind(game.as_bytes()).bind(id).bind(version.as_bytes());
            session.run(insert.bind(pack.len() as i64).bind(i64::from(from_file))).await?;
            let mut after = history(&mut session, &game).await?;
            prune(&mut session, &game, &after).await?;
            session.commit().await?;
            Ok(after.swap_remove(0))
        })
        .await
    }

    /// Undoes the current deployment, and gives the one that is current now.
    pub async fn roll_back(&self, game: &str) -> Result<Deployment> {
        let game = game.to_owned();
        self.call(|database| async move {
            let mut session = database.begin().await?;
            records::lock(&mut session, &game).await?;
            let history = history(&mut session, &game).await?;
            let mut standing = history.into_iter().filter(|entry| !entry.rolled_back);
            let (Some(current), Some(earlier)) = (standing.next(), standing.next()) else {
                return Err(Error::Refused("there is no earlier version to go back to.".into()));
            };
            let sql = "UPDATE kumpu_deployments SET rolled_back = 1 WHERE game = $1 AND id = $2";
            session.run(query(sql).bind(game.as_bytes()).bind(current.id)).await?;
            session.commit().await?;
            Ok(earlier)
        })
        .await
    }

    /// The pack of any version in the history.
    pub async fn pack(&self, game: &str, version: &str) -> Result<Option<Vec<u8>>> {
        let (game, version) = (game.to_owned(), version.to_owned());
        self.call(|database| async move {
            let mut session = database.session().await?;
            let mut pack = Vec::new();
            for part in 0i64.. {
                let sql = "SELECT content FROM kumpu_packs \
                           WHERE game = $1 AND version = $2 AND part = $3";
                let query = query(sql).bind(game.as_bytes()).bind(version.as_bytes()).bind(part);
                let Some(row) = session.rows(query).await?.pop() else { break };
                pack.extend_from_slice(row.try_get(0)?);
            }
            // Looked up last, so that a pack that was pruned meanwhile is not given in part.
            let whole = |it: &Deployment| it.version == version && it.size == pack.len() as u64;
            let kept = history(&mut session, &game).await?.iter().any(whole);
            Ok(kept.then_some(pack))
        })
        .await
    }
}

async fn history(session: &mut Session, game: &str) -> Result<Vec<Deployment>> {
    let sql = "SELECT id, version, size, at / 1000, from_file, rolled_back FROM kumpu_deployments \
               WHERE game = $1 ORDER BY id DESC";
    let deployment = |row: &AnyRow| {
        let number = |column| row.try_get::<i64, _>(column);
        Ok(Deployment {
            id: number(0)?,
            version: text(row, 1)?,
            size: number(2)? as u64,
            at: number(3)?,
            from_file: number(4)? == 1,
            rolled_back: number(5)? == 1,
        })
    };
    session.rows(query(sql).bind(game.as_bytes())).await?.iter().map(deployment).collect()
}

async fn forget(session: &mut Session, game: &str, entry: &Deployment) -> Result<()> {
    let sql = query("DELETE FROM kumpu_deployments WHERE game = $1 AND id = $2");
    session.run(sql.bind(game.as_bytes()).bind(entry.id)).await
}

/// Keeps what the newest would be rolled back to, however many failures lie between.
async fn prune(session: &mut Session, game: &str, history: &[Deployment]) -> Result<()> {
    let from_file = history.iter().find(|entry| entry.from_file);
    let fallback = history.iter().filter(|entry| !entry.rolled_back).nth(1);
    for entry in history.iter().skip(KEPT_DEPLOYMENTS) {
        if ![from_file, fallback].contains(&Some(entry)) {
            forget(session, game, entry).await?;
        }
    }
    let sql = "DELETE FROM kumpu_packs WHERE game = $1 \
               AND version NOT IN (SELECT version FROM kumpu_deployments WHERE game = $1)";
    session.run(query(sql).bind(game.as_bytes())).await
}

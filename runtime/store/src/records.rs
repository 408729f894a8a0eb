//! The statements that read and write records, many at a time.

use std::sync::Arc;

use kumpu_saved::Owner;
use sqlx::{Row, query};

use crate::database::{Session, text};
use crate::task::{Board, RecordId};
use crate::{Result, json};

/// In one statement.
const MOST_ROWS: usize = 64;

#[derive(Clone)]
pub(crate) struct Stored {
    pub name: String,
    pub json: Arc<str>,
    pub revision: i64,
}

/// A game's counters.
pub(crate) struct Ledger {
    pub revision: i64,
    pub used: i64,
}

/// Makes everyone else who would write to this game wait until the transaction ends.
pub(crate) async fn lock(session: &mut Session, game: &str) -> Result<Ledger> {
    let sql = "INSERT INTO kumpu_games VALUES ($1, 0, 0) \
               ON CONFLICT (game) DO UPDATE SET used = kumpu_games.used RETURNING revision, used";
    let rows = session.rows(query(sql).bind(game.as_bytes())).await?;
    let row = rows.first().ok_or(sqlx::Error::RowNotFound)?;
    Ok(Ledger { revision: row.try_get(0)?, used: row.try_get(1)? })
}

pub(crate) async fn settle(session: &mut Session, game: &str, ledger: &Ledger) -> Result<()> {
    let sql = query("UPDATE kumpu_games SET revision = $2, used = $3 WHERE game = $1");
    session.run(sql.bind(game.as_bytes()).bind(ledger.revision).bind(ledger.used)).await
}

/// Those of `ids` that exist.
pub(crate) async fn load(
    session: &mut Session,
    game: &str,
    ids: &[&RecordId],
) -> Result<Vec<(RecordId, Stored)>> {
    let mut found = Vec::new();
    for ids in runs(ids) {
        // A look-up for each, as no planner can then choose to scan a game's records.
        let select = |row| {
            format!(
                "SELECT key, owner, name, value, revision FROM kumpu_records \
                 WHERE game = $1 AND key = ${} AND owner = ${}",
                2 * row + 2,
                2 * row + 3
            )
        };
        let sql = (0..ids.len()).map(select).collect::<Vec<_>>().join(" UNION ALL ");
        let mut query = query(&sql).bind(game.as_bytes());
        for id in ids {
            query = query.bind(id.key.as_bytes()).bind(id.owner.as_bytes());
        }
        for row in session.rows(query).await? {
            let id = RecordId { key: text(&row, 0)?, owner: text(&row, 1)? };
            let (name, json) = (text(&row, 2)?, text(&row, 3)?.into());
            found.push((id, Stored { name, json, revision: row.try_get(4)? }));
        }
    }
    Ok(found)
}

pub(crate) async fn save(
    session: &mut Session,
    game: &str,
    records: &[(&RecordId, &Stored)],
) -> Result<()> {
    const COLUMNS: usize = 7;
    for records in runs(records) {
        let values = |row| {
            let places = (0..COLUMNS).map(|column| format!(", ${}", 2 + row * COLUMNS + column));
            format!("($1{})", places.collect::<String>())
        };
        let sql = format!(
            "INSERT INTO kumpu_records VALUES {} ON CONFLICT (game, key, owner) DO UPDATE SET \
             name = excluded.name, value = excluded.value, ranked = excluded.ranked, \
             score = excluded.score, revision = excluded.revision",
            (0..records.len()).map(values).collect::<Vec<_>>().join(", ")
        );
        let mut query = query(&sql).bind(game.as_bytes());
        for (id, stored) in records {
            let score = json::number(&stored.json).filter(|_| !id.owner.is_empty());
            query = query
                .bind(id.key.as_bytes())
                .bind(id.owner.as_bytes())
                .bind(stored.name.as_bytes())
                .bind(stored.json.as_bytes())
                .bind(i64::from(score.is_some()))
                .bind(score.unwrap_or_default())
                .bind(stored.revision);
        }
        session.run(query).await?;
    }
    Ok(())
}

pub(crate) async fn delete(session: &mut Session, game: &str, id: &RecordId) -> Result<()> {
    let sql = query("DELETE FROM kumpu_records WHERE game = $1 AND key = $2 AND owner = $3");
    session.run(sql.bind(game.as_bytes()).bind(id.key.as_bytes()).bind(id.owner.as_bytes())).await
}

pub(crate) async fn top(
    session: &mut Session,
    game: &str,
    board: &Board,
) -> Result<Arc<[(Owner, f64)]>> {
    let sql = format!(
        "SELECT owner, name, score FROM kumpu_records WHERE game = $1 AND key = $2 AND ranked = 1 \
         ORDER BY score {}, revision LIMIT $3",
        if board.lowest_first { "ASC" } else { "DESC" }
    );
    let query = query(&sql).bind(game.as_bytes()).bind(board.key.as_bytes());
    let rows = session.rows(query.bind(i64::from(board.count))).await?;
    let entry = |row| Ok((Owner { key: text(row, 0)?, name: text(row, 1)? }, row.try_get(2)?));
    rows.iter().map(entry).collect()
}

/// Cuts `items` into powers of two, so that a few prepared statements serve every length.
fn runs<T>(mut items: &[T]) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || items.split_off(..MOST_ROWS.min(1 << items.len().checked_ilog2()?)))
}

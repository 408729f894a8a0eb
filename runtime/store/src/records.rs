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
    let parameter = session.dialect.parameter;
    // A look-up for each, as no planner can then choose to scan a game's records.
    let select = |row| {
        let [game, key, owner] = [1, 2, 3].map(|column| parameter(3 * row + column));
        format!(
            "SELECT key, owner, name, value, revision FROM kumpu_records \
             WHERE game = {game} AND key = {key} AND owner = {owner}"
        )
    };
    let selects: Vec<_> = (0..ids.len().min(MOST_ROWS)).map(select).collect();
    let mut found = Vec::new();
    for ids in runs(ids) {
        let sql = selects[..ids.len()].join(" UNION ALL ");
        let mut query = query(&sql);
        for id in ids {
            query = query.bind(game.as_bytes()).bind(id.key.as_bytes()).bind(id.owner.as_bytes());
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
    const COLUMNS: usize = 8;
    let values = |row| {
        let places =
            (1..=COLUMNS).map(|column| (session.dialect.parameter)(COLUMNS * row + column));
        format!("({})", places.collect::<Vec<_>>().join(", "))
    };
    let rows: Vec<_> = (0..records.len().min(MOST_ROWS)).map(values).collect();
    for records in runs(records) {
        let sql = format!(
            "INSERT INTO kumpu_records VALUES {} ON CONFLICT (game, key, owner) DO UPDATE SET \
             name = excluded.name, value = excluded.value, ranked = excluded.ranked, \
             score = excluded.score, revision = excluded.revision",
            rows[..records.len()].join(", ")
        );
        let mut query = query(&sql);
        for (id, stored) in records {
            let score = json::number(&stored.json).filter(|_| !id.owner.is_empty());
            query = query
                .bind(game.as_bytes())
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
    const RANKED: &str = "SELECT owner, name, score, revision FROM kumpu_records \
                          WHERE game = $1 AND key = $2 AND ranked = 1";
    let sql = match board.lowest_first {
        true => format!("{RANKED} ORDER BY score, revision LIMIT $3"),
        // Read backwards, the index has the latest of equals first. So those with the last score
        // that is listed are read again, forwards. A second index would slow every write.
        false => format!(
            "WITH best AS ({RANKED} ORDER BY score DESC LIMIT $3), \
             edge AS (SELECT MIN(score) FROM best), \
             tied AS ({RANKED} AND score = (SELECT * FROM edge) ORDER BY revision LIMIT $3) \
             SELECT * FROM best WHERE score > (SELECT * FROM edge) UNION ALL SELECT * FROM tied \
             ORDER BY score DESC, revision LIMIT $3"
        ),
    };
    let query = query(&sql).bind(game.as_bytes()).bind(board.key.as_bytes());
    let rows = session.rows(query.bind(i64::from(board.count))).await?;
    let entry = |row| Ok((Owner { key: text(row, 0)?, name: text(row, 1)? }, row.try_get(2)?));
    rows.iter().map(entry).collect()
}

/// Cuts `items` into powers of two, so that a few prepared statements serve every length.
fn runs<T>(mut items: &[T]) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || items.split_off(..MOST_ROWS.min(1 << items.len().checked_ilog2()?)))
}

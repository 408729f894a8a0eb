//! The tables, and bringing a database up to date with them.

use sqlx::query;

use crate::database::Database;
use crate::{Error, Result};

/// A database's version is the number of these that it has had. Add to the list; never edit it.
const MIGRATIONS: &[&str] = &[include_str!("schema/1.sql")];

/// In one transaction, so that it is all or nothing, and servers that start together take turns.
pub(crate) async fn migrate(database: &Database) -> Result<()> {
    let mut session = database.begin().await?;
    session.script(database.dialect.lock_schema).await?;
    session.script("CREATE TABLE IF NOT EXISTS kumpu_schema (version BIGINT NOT NULL)").await?;
    let found = session.number(query("SELECT version FROM kumpu_schema ORDER BY 1 DESC")).await?;
    let ours = MIGRATIONS.len() as i64;
    if found > ours {
        return Err(Error::Refused(format!(
            "a newer Kumpu wrote it (format {found}; this one reads up to {ours}). Update Kumpu"
        )));
    }
    for (version, migration) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        session.script(&migration.replace("BYTES", database.dialect.bytes)).await?;
        session.run(query("INSERT INTO kumpu_schema VALUES ($1)").bind(version)).await?;
    }
    session.commit().await
}

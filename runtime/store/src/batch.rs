//! One game's tasks, done in order as if one at a time, with few statements.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use kumpu_saved::Value;

use crate::database::Session;
use crate::records::{self, Ledger, Stored};
use crate::task::{Edit, Outcome, RecordId, Task};
use crate::{Error, Result, json};

pub(crate) struct Batch {
    pub game: Arc<str>,
    pub quota: u64,
    pub tasks: Vec<Task>,
}

/// The records that a batch touches, as its tasks have left them so far.
struct Draft<'a> {
    batch: &'a Batch,
    ledger: &'a mut Ledger,
    records: HashMap<RecordId, Stored>,
    /// In the order of the database's index, so that each of its pages is visited once.
    unwritten: BTreeSet<&'a RecordId>,
}

impl Batch {
    /// An outcome for each task. If any is an edit, the game must be locked.
    pub async fn run(
        &self,
        session: &mut Session,
        ledger: &mut Ledger,
    ) -> Result<Vec<Result<Outcome>>> {
        let ids: BTreeSet<_> = self.tasks.iter().filter_map(Task::record).collect();
        let records = records::load(session, &self.game, &Vec::from_iter(ids)).await?;
        let records = records.into_iter().collect();
        let mut draft = Draft { batch: self, ledger, records, unwritten: BTreeSet::new() };
        let mut boards = HashMap::new();
        let mut outcomes = Vec::with_capacity(self.tasks.len());
        for task in &self.tasks {
            outcomes.push(match task {
                Task::Get(id) => Ok(draft.outcome(id, false)),
                Task::Edit { id, name, edit } => draft.edit(id, name, edit),
                Task::Top(board) => {
                    if !draft.unwritten.is_empty() {
                        draft.write(session).await?;
                        boards.clear();
                    }
                    if !boards.contains_key(board) {
                        boards.insert(board, records::top(session, &self.game, board).await?);
                    }
                    Ok(Outcome::Top(boards[board].clone()))
                }
            });
        }
        draft.write(session).await?;
        Ok(outcomes)
    }
}

impl<'a> Draft<'a> {
    fn outcome(&self, id: &RecordId, stale: bool) -> Outcome {
        let record = self.records.get(id);
        let revision = record.map_or(0, |record| record.revision);
        Outcome::Record { json: record.map(|record| record.json.clone()), revision, stale }
    }

    fn edit(&mut self, id: &'a RecordId, name: &str, edit: &Edit) -> Result<Outcome> {
        let old = self.records.get(id);
        let revision = old.map_or(0, |old| old.revision);
        let json = match edit {
            Edit::Put { if_revision: Some(wanted), .. } if *wanted != revision => None,
            Edit::Put { json, .. } => Some(json.clone()),
            Edit::Count(change) => {
                let value = old.map_or(Ok(Value::Null), |old| json::parse(&old.json))?;
                let value = change.apply(&value, revision).map_err(Error::Refused)?;
                value.map(|value| Some(value.to_string().into()))
            }
        };
        let Some(json) = json else { return Ok(self.outcome(id, true)) };

        // An operator's edit comes with no name.
        let name = old.filter(|_| name.is_empty()).map_or(name, |old| &old.name);
        let same_value = json.as_ref() == old.map(|old| &old.json);
        if same_value && old.is_none_or(|old| old.name == name) {
            return Ok(self.outcome(id, false));
        }
        // A new name alone does not cost a player their place among equals.
        let revision = if same_value { revision } else { self.ledger.revision + 1 };
        let new = json.map(|json| Stored { name: name.into(), json, revision });
        let growth = self.cost(id, new.as_ref()) - self.cost(id, old);
        if growth > 0 && (self.ledger.used + growth) as u64 > self.batch.quota {
            return Err(Error::Refused(format!(
                "this game's saved data has reached its limit of {} MB. Delete some of it.",
                self.batch.quota as f64 / 1e6
            )));
        }
        self.ledger.used += growth;
        self.ledger.revision = self.ledger.revision.max(revision);
        match new {
            Some(new) => self.records.insert(id.clone(), new),
            None => self.records.remove(id),
        };
        self.unwritten.insert(id);
        Ok(self.outcome(id, false))
    }

    /// About what a record takes on disk, with its indexes. All numbers cost the same, so
    /// that counting goes on at the limit. Their sum is stored, so a change here needs a migration.
    fn cost(&self, id: &RecordId, record: Option<&Stored>) -> i64 {
        const ROW: usize = 100;
        const LONGEST_NUMBER: usize = 24;
        let indexed = 4 * (self.batch.game.len() + id.key.len()) + 2 * id.owner.len();
        let own = |record: &Stored| record.name.len() + record.json.len().max(LONGEST_NUMBER);
        record.map_or(0, |record| (ROW + indexed + own(record)) as i64)
    }

    async fn write(&mut self, session: &mut Session) -> Result<()> {
        let mut changed = Vec::new();
        for id in std::mem::take(&mut self.unwritten) {
            match self.records.get(id) {
                Some(record) => changed.push((id, record)),
                None => records::delete(session, &self.batch.game, id).await?,
            }
        }
        records::save(session, &self.batch.game, &changed).await
    }
}

//! Deletions as the pool and its sites pass them on.
//!
//! Every site keeps all that it has made or heard of, so that any of them can mend a pool that was restored.

use jiff::Timestamp;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::StoreError;
use super::clock::Now;
use super::database::Database;
use super::matching::Scope;
use super::scan::Scan;
use super::write::DeletionCause;
use crate::model::ResultFilter;

#[derive(Clone)]
pub struct Deletion {
    /// Of a result, unless there is a filter.
    pub id: String,
    /// A [`FilterDeletion`] as JSON.
    pub filter: Option<String>,
}

/// It reaches the results that their sites had not sent at the time.
#[derive(Serialize, Deserialize)]
pub struct FilterDeletion {
    /// The identity of the pool in which it was made.
    pub pool: String,
    pub time: Timestamp,
    pub filter: ResultFilter,
}

impl Database {
    /// Whether it was deleted, though the pool may not know.
    pub fn knows_deletion(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM pool_deletions WHERE id = ?")?.exists([id])?)
    }

    /// The results that a deletion by filter has yet to take here, if it concerns this site.
    pub fn scan_for(&self, deletion: &Deletion, own_name: String) -> Result<Option<Scan>, StoreError> {
        let Some(json) = &deletion.filter else { return Ok(None) };
        let FilterDeletion { pool, time, mut filter } = serde_json::from_str(json)?;
        let member =
            "SELECT 1 FROM pool_memberships WHERE pool = ?1 AND ?2 BETWEEN joined_ms AND coalesce(left_ms, ?2)";
        let was_member = self.connection.prepare(member)?.exists(params![pool, time.as_millisecond()])?;
        if !was_member || self.knows_deletion(&deletion.id)? {
            return Ok(None);
        }
        filter.until = filter.until.into_iter().chain([time]).min();
        let scope =
            Scope { among: None, site: Some(own_name), imported_before_ms: Some(time.as_millisecond()), ids: None };
        Ok(Some(Scan::new(filter, scope, None)))
    }

    /// Deletes the results that these name, and remembers them all. Apply those by filter first.
    pub fn record_deletions(&mut self, deletions: &[Deletion], is_sent: bool) -> Result<(), StoreError> {
        let rows: Vec<i64> =
            deletions.iter().filter_map(|deletion| self.locate(&deletion.id).transpose()).collect::<Result<_, _>>()?;
        if !rows.is_empty() {
            let results = self.delete(&rows, DeletionCause::Pool, Now::read())?;
            tracing::info!(results, "deleted results that were deleted from the pool");
            // The log still holds what was deleted.
            self.checkpoint()?;
        }
        self.update_outbox(|connection| {
            let mut insert = connection.prepare_cached("INSERT OR IGNORE INTO pool_deletions VALUES (?, ?, ?)")?;
            deletions.iter().try_for_each(|Deletion { id, filter }| insert.execute((id, filter, is_sent)).map(drop))
        })
    }
}

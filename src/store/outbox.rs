//! What this site has yet to send to the pool, and what it takes over from there.
//!
//! A row enters the outbox in the transaction that stores or deletes it, and leaves once the pool has committed it.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, params};

use super::StoreError;
use super::clock::{Now, millis};
use super::database::{Database, PoolTerms};
use super::read::{self, COLUMNS, column};
use super::write::{BATCH, Erasure};
use crate::api::ResultSummary;

#[derive(Default)]
pub struct Backlog {
    pub waiting: u64,
    pub expired: u64,
}

#[derive(Default)]
pub struct Parcel {
    pub deletions: Vec<String>,
    pub results: Vec<UnsentResult>,
    pub outages: Vec<UnsentOutage>,
}

impl Parcel {
    pub fn is_empty(&self) -> bool {
        self.deletions.is_empty() && self.results.is_empty() && self.outages.is_empty()
    }

    /// The `seq` after which more results may be waiting.
    pub fn full_up_to(&self) -> Option<i64> {
        self.results.get(BATCH - 1).map(|last| last.seq)
    }
}

pub struct UnsentResult {
    seq: i64,
    pub summary: ResultSummary,
    pub extra: Option<String>,
    /// A `StoredResult` without its samples, as JSON.
    pub document: String,
    /// Of its retention.
    pub seconds_left: Option<f64>,
}

pub struct UnsentOutage {
    pub server: String,
    pub start_ms: i64,
    pub end_ms: i64,
    pub ended: bool,
    pub place: String,
    pub seconds_left: Option<f64>,
}

/// The next part of the pool's list of deleted results.
pub struct Deletions {
    /// The pool's identity.
    pub pool: String,
    /// The number of the last in the whole list, and of the last of `ids`.
    pub newest: i64,
    pub up_to: Option<i64>,
    pub ids: Vec<String>,
}

fn queue_everything(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "INSERT OR IGNORE INTO unsent_results SELECT seq FROM results;
         INSERT OR IGNORE INTO unsent_outages SELECT start_ms, server FROM watch_outages",
    )
}

/// A time beyond PostgreSQL's last is as good as never.
fn seconds_left(retention: Option<Duration>, passed_ms: i64) -> Option<f64> {
    retention.map(|time| millis(time).saturating_sub(passed_ms) as f64 / 1000.0).filter(|left| *left < 1e11)
}

impl Database {
    /// Call it before anything is stored or expires. Without terms, the pool is off.
    pub fn set_pool_terms(&mut self, terms: Option<PoolTerms>) -> Result<(), StoreError> {
        let seconds = |time: Option<Duration>| time.map_or(0, |time| time.as_secs());
        let wanted = terms
            .as_ref()
            .map(|terms| format!("{} {}", seconds(terms.results_retention), seconds(terms.outages_retention)));
        let found = self.connection.query_row("SELECT terms FROM pool_link", [], |row| row.get::<_, Option<String>>(0));
        let is_current = found.optional()?.flatten() == wanted;
        self.pool_terms = terms;
        if is_current {
            return Ok(());
        }
        self.bookkeep(|connection| {
            let set = "INSERT INTO pool_link (id, terms) VALUES (1, ?1) ON CONFLICT DO UPDATE SET terms = ?1";
            connection.execute(set, [&wanted])?;
            match wanted {
                Some(_) => queue_everything(connection),
                None => connection.execute_batch("DELETE FROM unsent_results; DELETE FROM unsent_outages"),
            }
        })
    }

    pub fn backlog(&self) -> Result<Backlog, StoreError> {
        let sql = "SELECT (SELECT count(*) FROM unsent_results) + (SELECT count(*) FROM unsent_deletions)
                   + (SELECT count(*) FROM unsent_outages), expired_unsent FROM pool_link";
        let (waiting, expired): (i64, i64) =
            self.connection.prepare_cached(sql)?.query_row([], |row| row.try_into())?;
        Ok(Backlog { waiting: waiting.unsigned_abs(), expired: expired.unsigned_abs() })
    }

    pub fn last_deletion(&self) -> Result<i64, StoreError> {
        Ok(self.connection.prepare_cached("SELECT last_deletion FROM pool_link")?.query_row([], |row| row.get(0))?)
    }

    /// Whether it was deleted here, and the pool may not know yet.
    pub fn awaits_deletion(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM unsent_deletions WHERE id = ?")?.exists([id])?)
    }

    /// Deletes what was deleted from the pool. Another pool, or one whose list has shrunk, is sent everything.
    pub fn follow_pool(&mut self, deletions: &Deletions) -> Result<(), StoreError> {
        let known = "SELECT 1 FROM pool_link WHERE pool = ? AND last_deletion <= ?";
        if !self.connection.prepare_cached(known)?.exists(params![deletions.pool, deletions.newest])? {
            return self.bookkeep(|connection| {
                connection.execute("UPDATE pool_link SET pool = ?, last_deletion = 0", [&deletions.pool])?;
                queue_everything(connection)
            });
        }
        let Some(up_to) = deletions.up_to else { return Ok(()) };
        let rows: Vec<i64> =
            deletions.ids.iter().filter_map(|id| self.locate(id).transpose()).collect::<Result<_, _>>()?;
        if !rows.is_empty() {
            let results = self.delete(&rows, Erasure::ByPool, Now::read())?;
            tracing::info!(results, "deleted results that were deleted from the pool");
            // The log still holds what was deleted.
            self.checkpoint()?;
        }
        self.bookkeep(|connection| connection.execute("UPDATE pool_link SET last_deletion = ?", [up_to]).map(drop))
    }

    /// With the results that were `read_ahead`, if any. Deletions and outages are always read afresh.
    pub fn parcel(&mut self, read_ahead: Option<Vec<UnsentResult>>) -> Result<Parcel, StoreError> {
        let results = read_ahead.map_or_else(|| self.unsent_results(i64::MIN), Ok)?;
        let mut deletions = self.connection.prepare_cached("SELECT id FROM unsent_deletions LIMIT ?")?;
        let deletions = deletions.query_map([BATCH as i64], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(Parcel { deletions, results, outages: self.unsent_outages()? })
    }

    pub fn unsent_results(&mut self, after_seq: i64) -> Result<Vec<UnsentResult>, StoreError> {
        let retention = self.pool_terms.as_ref().and_then(|terms| terms.results_retention);
        let age_ms = self.clock.read(Now::read());
        let sql = format!(
            "SELECT {COLUMNS}, stored_age_ms FROM unsent_results CROSS JOIN results USING (seq)
             WHERE unsent_results.seq > ? ORDER BY unsent_results.seq LIMIT {BATCH}"
        );
        let mut results = self.connection.prepare_cached(&sql)?;
        let (mut rows, mut unsent) = (results.query([after_seq])?, Vec::new());
        while let Some(row) = rows.next()? {
            let seq = row.get(column::SEQ)?;
            let stored = self.stored_result(seq, false)?;
            unsent.push(UnsentResult {
                seq,
                summary: read::summary(self, row)?,
                document: serde_json::to_string(&stored)?,
                extra: stored.details.extra,
                seconds_left: seconds_left(retention, age_ms - row.get::<_, i64>("stored_age_ms")?),
            });
        }
        Ok(unsent)
    }

    fn unsent_outages(&self) -> Result<Vec<UnsentOutage>, StoreError> {
        let (retention, now) = (self.pool_terms.as_ref().and_then(|terms| terms.outages_retention), Now::read());
        let mut outages = self.connection.prepare_cached(
            "SELECT url, start_ms, end_ms, ended, place FROM unsent_outages
             JOIN watch_outages USING (start_ms, server) JOIN watch_servers USING (server) LIMIT 25",
        )?;
        let outage = |row: &rusqlite::Row| {
            let (server, start_ms, end_ms, ended, place): (_, _, i64, _, _) = row.try_into()?;
            let seconds_left = seconds_left(retention, now.wall_ms - end_ms);
            Ok(UnsentOutage { server, start_ms, end_ms, ended, place, seconds_left })
        };
        Ok(outages.query_map([], outage)?.collect::<Result<_, _>>()?)
    }

    /// By id, as a deleted row's `seq` may have gone to a new result since. An outage that has changed stays.
    pub fn mark_sent(&mut self, parcel: &Parcel) -> Result<(), StoreError> {
        self.bookkeep(|connection| {
            let mut deletion = connection.prepare_cached("DELETE FROM unsent_deletions WHERE id = ?")?;
            parcel.deletions.iter().try_for_each(|id| deletion.execute([id]).map(drop))?;
            let sql = "DELETE FROM unsent_results WHERE seq = (SELECT seq FROM results WHERE id = ?)";
            let mut result = connection.prepare_cached(sql)?;
            parcel.results.iter().try_for_each(|sent| result.execute([&sent.summary.id]).map(drop))?;
            let mut outage = connection.prepare_cached(
                "DELETE FROM unsent_outages WHERE (start_ms, server) IN (SELECT start_ms, server FROM watch_outages
                 JOIN watch_servers USING (server) WHERE (url, start_ms, end_ms, ended, place) = (?, ?, ?, ?, ?))",
            )?;
            parcel.outages.iter().try_for_each(|sent| {
                outage.execute(params![sent.server, sent.start_ms, sent.end_ms, sent.ended, sent.place]).map(drop)
            })
        })
    }
}

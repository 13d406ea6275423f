//! What this site has yet to send to the pool.
//!
//! A row enters the outbox in the transaction that stores or deletes it, and leaves once the pool has committed it.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};

use super::StoreError;
use super::clock::{Now, millis};
use super::columns::{self, COLUMNS, Column};
use super::database::{Database, PoolRetention};
use super::deletion::Deletion;
use super::write::{BATCH, key_hash};
use crate::model::{ResultSummary, Source};

#[derive(Default)]
pub struct Backlog {
    pub waiting: u64,
    pub expired: u64,
}

pub struct Shipment {
    pub deletions: Vec<Deletion>,
    pub results: Vec<UnsentResult>,
    pub outages: Vec<UnsentOutage>,
}

impl Shipment {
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
    pub import_key: Option<i64>,
    pub old_ids: Vec<String>,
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

/// How far this site has come with the pool.
pub struct Checkpoint {
    /// The pool's identity.
    pub pool: Option<String>,
    /// Of the last exchange. `None` if nothing counts as sent.
    pub receipt: Option<String>,
    /// The number of the pool's last deletion that was applied here.
    pub last_deletion: i64,
}

/// The ids in which the pool may differ from this site.
#[derive(Default)]
pub struct Unsent {
    pub results: HashSet<String>,
    /// The time of the oldest of those.
    pub since: Option<Timestamp>,
    pub deletions: Vec<String>,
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
    /// Call it before anything is stored or expires. With `None`, the pool is off.
    pub fn set_pool_retention(&mut self, retention: Option<PoolRetention>) -> Result<(), StoreError> {
        let wanted = retention.as_ref().map(|PoolRetention { results, imports, outages }| {
            [results, imports, outages].map(|time| time.unwrap_or_default().as_secs().to_string()).join(" ")
        });
        let found = self.connection.query_row("SELECT terms FROM pool_link", [], |row| row.get::<_, Option<String>>(0));
        let is_current = found.optional()?.flatten() == wanted;
        self.pool_retention = retention;
        if is_current {
            return Ok(());
        }
        self.update_outbox(|connection| {
            let set =
                "INSERT INTO pool_link (id, terms, created_ms) VALUES (1, ?1, ?2) ON CONFLICT DO UPDATE SET terms = ?1";
            connection.execute(set, (&wanted, Now::read().wall_ms))?;
            match wanted {
                Some(_) => queue_everything(connection),
                None => connection.execute_batch("DELETE FROM unsent_results; DELETE FROM unsent_outages"),
            }
        })
    }

    pub fn backlog(&self) -> Result<Backlog, StoreError> {
        let sql = "SELECT (SELECT count(*) FROM unsent_results) + (SELECT count(*) FROM pool_deletions WHERE NOT sent)
                   + (SELECT count(*) FROM unsent_outages), expired_unsent FROM pool_link";
        let (waiting, expired): (i64, i64) =
            self.connection.prepare_cached(sql)?.query_row([], |row| row.try_into())?;
        Ok(Backlog { waiting: waiting.unsigned_abs(), expired: expired.unsigned_abs() })
    }

    /// At most `max` results, and as many deletions.
    pub fn unsent(&self, max: usize) -> Result<Unsent, StoreError> {
        let deletions = self.unsent_deletions(max)?.into_iter().map(|deletion| deletion.id).collect();
        let mut unsent = Unsent { deletions, ..Unsent::default() };
        let sql = "SELECT id, time_ms FROM unsent_results CROSS JOIN results USING (seq) LIMIT ?";
        for row in self.connection.prepare_cached(sql)?.query_map([max as i64], |row| row.try_into())? {
            let (id, time_ms): (String, i64) = row?;
            unsent.results.insert(id);
            unsent.since = unsent.since.into_iter().chain(Timestamp::from_millisecond(time_ms)).min();
        }
        Ok(unsent)
    }

    pub fn pool_checkpoint(&self) -> Result<Checkpoint, StoreError> {
        let mut query = self.connection.prepare_cached("SELECT pool, receipt, last_deletion FROM pool_link")?;
        let (pool, receipt, last_deletion) = query.query_row([], |row| row.try_into())?;
        Ok(Checkpoint { pool, receipt, last_deletion })
    }

    /// Starts from nothing with the pool of this identity: everything is sent again, and all its deletions are read.
    pub fn resynchronise(&mut self, pool: &str) -> Result<(), StoreError> {
        self.update_outbox(|connection| {
            for change in [
                "UPDATE pool_memberships SET left_ms = iif(pool = ?1, NULL, coalesce(left_ms, ?2))",
                "INSERT OR IGNORE INTO pool_memberships SELECT ?1, iif(pool IS NULL, created_ms, ?2), NULL FROM pool_link",
            ] {
                connection.execute(change, (pool, Now::read().wall_ms))?;
            }
            connection.execute("UPDATE pool_link SET pool = ?, receipt = NULL, last_deletion = 0", [pool])?;
            connection.execute("UPDATE pool_deletions SET sent = false", [])?;
            queue_everything(connection)
        })
    }

    /// With the results that were `read_ahead`, if any. Deletions and outages are always read afresh.
    pub fn shipment(&mut self, read_ahead: Option<Vec<UnsentResult>>) -> Result<Shipment, StoreError> {
        let deletions = self.unsent_deletions(BATCH)?;
        // A row that was imported anew would pass for a copy of its deleted self, and go with that.
        let results = match deletions.len() {
            BATCH => Vec::new(),
            _ => read_ahead.map_or_else(|| self.unsent_results(i64::MIN), Ok)?,
        };
        Ok(Shipment { deletions, results, outages: self.unsent_outages()? })
    }

    fn unsent_deletions(&self, max: usize) -> rusqlite::Result<Vec<Deletion>> {
        let mut query =
            self.connection.prepare_cached("SELECT id, filter FROM pool_deletions WHERE NOT sent LIMIT ?")?;
        query.query_map([max as i64], |row| Ok(Deletion { id: row.get(0)?, filter: row.get(1)? }))?.collect()
    }

    pub fn unsent_results(&mut self, after_seq: i64) -> Result<Vec<UnsentResult>, StoreError> {
        // They would go without their losses.
        if self.index_older_results()? {
            return Ok(Vec::new());
        }
        let age_ms = self.clock.read(Now::read());
        let sql = format!(
            "SELECT {COLUMNS}, stored_age_ms FROM unsent_results CROSS JOIN results USING (seq)
             WHERE unsent_results.seq > ? ORDER BY unsent_results.seq LIMIT {BATCH}"
        );
        let mut results = self.connection.prepare_cached(&sql)?;
        let (mut rows, mut unsent) = (results.query([after_seq])?, Vec::new());
        while let Some(row) = rows.next()? {
            let seq = Column::seq.get(row)?;
            let stored = self.stored_result(seq, false)?;
            let is_import = stored.result.source == Source::Imported;
            let retention = self.pool_retention.as_ref().and_then(|of| if is_import { of.imports } else { of.results });
            let mut key = self.connection.prepare_cached("SELECT key FROM imports WHERE seq = ?")?;
            let import_key = key.query_row([seq], |row| row.get::<_, String>(0)).optional()?.map(|key| key_hash(&key));
            unsent.push(UnsentResult {
                seq,
                summary: columns::summary(self, row)?,
                document: serde_json::to_string(&stored)?,
                extra: stored.details.extra,
                import_key,
                old_ids: stored.old_ids,
                seconds_left: seconds_left(retention, age_ms - row.get::<_, i64>("stored_age_ms")?),
            });
        }
        Ok(unsent)
    }

    fn unsent_outages(&self) -> Result<Vec<UnsentOutage>, StoreError> {
        let (retention, now) = (self.pool_retention.as_ref().and_then(|of| of.outages), Now::read());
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
    pub fn mark_sent(&mut self, shipment: &Shipment, reached: &Checkpoint) -> Result<(), StoreError> {
        self.update_outbox(|connection| {
            let mut link = connection.prepare_cached("UPDATE pool_link SET receipt = ?, last_deletion = ?")?;
            link.execute((&reached.receipt, reached.last_deletion))?;
            let mut deletion = connection.prepare_cached("UPDATE pool_deletions SET sent = true WHERE id = ?")?;
            shipment.deletions.iter().try_for_each(|sent| deletion.execute([&sent.id]).map(drop))?;
            let sql = "DELETE FROM unsent_results WHERE seq = (SELECT seq FROM results WHERE id = ?)";
            let mut result = connection.prepare_cached(sql)?;
            shipment.results.iter().try_for_each(|sent| result.execute([&sent.summary.id]).map(drop))?;
            let mut outage = connection.prepare_cached(
                "DELETE FROM unsent_outages WHERE (start_ms, server) IN (SELECT start_ms, server FROM watch_outages
                 JOIN watch_servers USING (server) WHERE (url, start_ms, end_ms, ended, place) = (?, ?, ?, ?, ?))",
            )?;
            shipment.outages.iter().try_for_each(|sent| {
                outage.execute(params![sent.server, sent.start_ms, sent.end_ms, sent.ended, sent.place]).map(drop)
            })
        })
    }
}

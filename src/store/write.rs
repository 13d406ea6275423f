//! Every change to the database: storing, importing, deleting and expiring.

use aws_lc_rs::digest::{SHA256, digest};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

use super::StoreError;
use super::clock::{DAY_MS, Now, millis};
use super::columns::insert_row;
use super::database::Database;
use super::prepared::PreparedResult;
use super::search_keys;
use super::settings::ResultRetention;
use crate::model::{DeletedRows, ImportMode, ImportOutcome};

/// Rows changed in one job of the database's thread, which a test's result may wait behind.
pub const BATCH: usize = 250;

pub struct PreparedImport {
    pub key: String,
    pub old_ids: Vec<String>,
    pub record: PreparedResult,
}

/// Why a result is deleted, which decides what the pool is told.
#[derive(Clone, Copy, PartialEq)]
pub enum DeletionCause {
    Request,
    /// The pool's copy expires by itself.
    Retention,
    Pool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Fails unless the reserve covers what the database grows by.
    Add,
    Delete,
    /// Is rolled back.
    DryRun,
}

impl Database {
    pub fn insert(&mut self, record: &PreparedResult, now: Now) -> Result<(), StoreError> {
        self.write(now, Mode::Add, |connection, age_ms| insert(connection, record, age_ms))?;
        self.count += 1;
        Ok(())
    }

    pub fn import(
        &mut self,
        rows: &[PreparedImport],
        mode: ImportMode,
        now: Now,
    ) -> Result<Vec<ImportOutcome>, StoreError> {
        let import_all = |connection: &Connection, age_ms| -> rusqlite::Result<Vec<_>> {
            rows.iter().map(|row| import(connection, row, mode.deleted, age_ms, now)).collect()
        };
        let outcomes = self.write(now, if mode.dry_run { Mode::DryRun } else { Mode::Add }, import_all)?;
        if !mode.dry_run {
            let added = outcomes.iter().filter(|o| matches!(o, ImportOutcome::Added | ImportOutcome::LinkTaken));
            self.count += added.count() as u64;
        }
        Ok(outcomes)
    }

    pub fn delete(&mut self, rows: &[i64], cause: DeletionCause, now: Now) -> Result<u64, StoreError> {
        let deleted =
            self.write_past_limit(now, |connection| rows.iter().map(|&seq| delete(connection, seq, cause)).sum());
        match deleted {
            // Overwriting them all takes more log than the disk has room for.
            Err(StoreError::Full) if rows.len() > 1 => {
                rows.chunks(rows.len().div_ceil(4)).map(|part| self.delete(part, cause, now)).sum()
            }
            deleted => deleted.inspect(|&deleted| self.count = self.count.saturating_sub(deleted)),
        }
    }

    /// Deletes one batch of the results that are too old by both clocks, and says how many.
    pub fn expire(&mut self, retention: ResultRetention, now: Now) -> Result<u64, StoreError> {
        let retention_ms = retention.0.map_or(i64::MAX, millis);
        let rows = match retention.of_imports() {
            Some(_) => "results",
            None => "results INDEXED BY results_not_imported WHERE source != 'imported'",
        };
        // Age rises with seq, so the first rows are the oldest. A time that lies in the future
        // came from a wrong clock, and must not keep its row for ever.
        let expired = self
            .connection
            .prepare_cached(&format!(
                "SELECT seq FROM (SELECT seq, stored_age_ms, time_ms FROM {rows} ORDER BY seq LIMIT ?)
                 WHERE stored_age_ms <= ? AND time_ms NOT BETWEEN ? AND ?"
            ))?
            .query_map(
                [
                    BATCH as i64,
                    self.clock.read(now).saturating_sub(retention_ms),
                    now.wall_ms.saturating_sub(retention_ms),
                    now.wall_ms + DAY_MS,
                ],
                |row| row.get(0),
            )?
            .collect::<rusqlite::Result<Vec<i64>>>()?;
        let mut is_unsent = self.connection.prepare_cached("SELECT 1 FROM unsent_results WHERE seq = ?")?;
        let unsent = expired.iter().filter(|seq| is_unsent.exists([seq]).unwrap_or(false)).count();
        drop(is_unsent);
        if unsent > 0 {
            tracing::warn!(results = unsent, "results expire that were never sent to the pool");
        }
        self.delete(&expired, DeletionCause::Retention, now)
    }

    /// Writes about as much as a large result, and takes it out again.
    pub fn probe(&mut self, now: Now) -> Result<(), StoreError> {
        for change in ["UPDATE clock SET probe = zeroblob(65536)", "UPDATE clock SET probe = NULL"] {
            self.write(now, Mode::Add, |connection, _| connection.execute(change, []))?;
        }
        Ok(())
    }

    /// One transaction that adds something other than results. `change` may be run twice.
    pub fn add(&mut self, now: Now, change: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<(), StoreError> {
        self.write(now, Mode::Add, |connection, _| change(connection))
    }

    /// One transaction on the outbox, which must work even at `max_size`.
    pub fn update_outbox(&mut self, change: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<(), StoreError> {
        self.write_past_limit(Now::read(), change)
    }

    /// The note that a row was deleted may need a page, even at `max_size`.
    pub(super) fn write_past_limit<T>(
        &mut self,
        now: Now,
        change: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        self.limit_pages(u64::MAX)?;
        let outcome = self.write(now, Mode::Delete, |connection, _| change(connection));
        self.limit_pages(self.max_pages)?;
        outcome
    }

    /// One transaction. `change` is given the database's age, and may be run twice.
    fn write<T>(
        &mut self,
        now: Now,
        mode: Mode,
        change: impl Fn(&Connection, i64) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        self.limit_log()?;
        let age_ms = self.clock.read(now);
        self.with_room(|| {
            let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
            let growth_before = self.pending_growth()?;
            // Each write also saves the clock, so that no stored row is ever ahead of it.
            transaction
                .prepare_cached("REPLACE INTO clock (id, age_ms, wall_ms) VALUES (1, ?, ?)")?
                .execute([age_ms, now.wall_ms])?;
            let outcome = change(&transaction, age_ms)?;
            let growth = self.pending_growth()?;
            if mode == Mode::Add && growth > growth_before {
                self.reserve.hold(growth)?;
            }
            if mode != Mode::DryRun {
                transaction.commit()?;
            }
            Ok(outcome)
        })
    }
}

fn delete(connection: &Connection, seq: i64, cause: DeletionCause) -> rusqlite::Result<u64> {
    // Neither does anything unless a pool was ever set.
    let for_pool = match cause {
        DeletionCause::Request => {
            Some("REPLACE INTO pool_deletions (id) SELECT results.id FROM pool_link, results WHERE seq = ?")
        }
        DeletionCause::Retention => {
            Some("UPDATE pool_link SET expired_unsent = expired_unsent + 1 WHERE ? IN (SELECT seq FROM unsent_results)")
        }
        DeletionCause::Pool => None,
    };
    for_pool.map(|sql| connection.prepare_cached(sql)?.execute([seq])).transpose()?;
    let mut imported = connection.prepare_cached("SELECT key FROM imports WHERE seq = ?")?;
    if let Some(key) = imported.query_row([seq], |row| row.get::<_, String>(0)).optional()? {
        connection.prepare_cached("REPLACE INTO deleted_imports VALUES (?)")?.execute([key_hash(&key)])?;
    }
    Ok(connection.prepare_cached("DELETE FROM results WHERE seq = ?")?.execute([seq])? as u64)
}

pub(super) fn key_hash(key: &str) -> i64 {
    i64::from_be_bytes(*digest(&SHA256, key.as_bytes()).as_ref().first_chunk().expect("it has 32 bytes"))
}

fn insert(connection: &Connection, record: &PreparedResult, age_ms: i64) -> rusqlite::Result<i64> {
    let seq = insert_row(connection, record, age_ms)?;
    connection
        .prepare_cached("INSERT INTO documents (seq, result, details, samples) VALUES (?, ?, ?, ?)")?
        .execute(params![seq, record.result_json, record.details_json, record.samples_gzip])?;
    search_keys::index(connection, [seq; 2])?;
    queue_for_pool(connection, seq)?;
    Ok(seq)
}

fn queue_for_pool(connection: &Connection, seq: i64) -> rusqlite::Result<usize> {
    let queue = "INSERT OR IGNORE INTO unsent_results SELECT ? FROM pool_link WHERE terms IS NOT NULL";
    connection.prepare_cached(queue)?.execute([seq])
}

fn import(
    connection: &Connection,
    row: &PreparedImport,
    deleted: DeletedRows,
    age_ms: i64,
    now: Now,
) -> rusqlite::Result<ImportOutcome> {
    let known: Option<i64> = connection
        .prepare_cached("SELECT seq FROM imports WHERE key = ?")?
        .query_row([&row.key], |row| row.get(0))
        .optional()?;
    let seq = match known {
        Some(seq) => {
            let mut unlink = connection.prepare_cached("DELETE FROM old_ids WHERE seq = ? RETURNING old_id")?;
            let before: Vec<String> = unlink.query_map([seq], |row| row.get(0))?.collect::<Result<_, _>>()?;
            if before != row.old_ids {
                queue_for_pool(connection, seq)?;
            }
            seq
        }
        None => {
            let mut was_deleted = connection.prepare_cached("SELECT 1 FROM deleted_imports WHERE key_hash = ?")?;
            if deleted == DeletedRows::Report && was_deleted.exists([key_hash(&row.key)])? {
                return Ok(ImportOutcome::Deleted);
            }
            let seq = insert(connection, &row.record, age_ms)?;
            connection
                .prepare_cached("INSERT INTO imports (seq, key, imported_ms) VALUES (?, ?, ?)")?
                .execute(params![seq, row.key, now.wall_ms])?;
            seq
        }
    };
    let mut linked = true;
    for old_id in &row.old_ids {
        // The update changes nothing, but counts when the id is this row's own.
        let mut link = connection.prepare_cached(
            "INSERT INTO old_ids (old_id, seq) VALUES (?1, ?2)
             ON CONFLICT DO UPDATE SET seq = ?2 WHERE seq = ?2",
        )?;
        linked &= link.execute(params![old_id, seq])? == 1;
    }
    Ok(match (known, linked) {
        (Some(_), _) => ImportOutcome::AlreadyThere,
        (None, true) => ImportOutcome::Added,
        (None, false) => ImportOutcome::LinkTaken,
    })
}

//! Every change to the database: storing, importing, deleting and expiring.

use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

use super::StoreError;
use super::clock::{DAY_MS, Now, millis};
use super::database::Database;
use super::prepared::PreparedResult;
use crate::api::{DeletedRows, ImportMode, ImportOutcome, Latency, Throughput};

/// Rows changed in one turn of the database's thread, which a test's result may wait behind.
pub const BATCH: usize = 250;

pub struct PreparedImport {
    pub key: String,
    pub old_ids: Vec<String>,
    pub record: PreparedResult,
}

/// Why a result is deleted, which decides what the pool is told.
#[derive(Clone, Copy, PartialEq)]
pub enum Erasure {
    OnRequest,
    /// The pool's copy expires by itself.
    Expired,
    ByPool,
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
            rows.iter().map(|row| import(connection, row, mode.deleted, age_ms)).collect()
        };
        let outcomes = self.write(now, if mode.dry_run { Mode::DryRun } else { Mode::Add }, import_all)?;
        if !mode.dry_run {
            let added = outcomes.iter().filter(|o| matches!(o, ImportOutcome::Added | ImportOutcome::LinkTaken));
            self.count += added.count() as u64;
        }
        Ok(outcomes)
    }

    pub fn delete(&mut self, rows: &[i64], why: Erasure, now: Now) -> Result<u64, StoreError> {
        let deleted =
            self.write_past_limit(now, |connection| rows.iter().map(|&seq| delete(connection, seq, why)).sum());
        match deleted {
            // Overwriting them all takes more log than the disk has room for.
            Err(StoreError::Full) if rows.len() > 1 => {
                rows.chunks(rows.len().div_ceil(4)).map(|part| self.delete(part, why, now)).sum()
            }
            deleted => deleted.inspect(|&deleted| self.count = self.count.saturating_sub(deleted)),
        }
    }

    /// Deletes one batch of the results that are too old by both clocks, and says how many.
    pub fn expire(&mut self, retention: Option<Duration>, now: Now) -> Result<u64, StoreError> {
        let retention_ms = retention.map_or(i64::MAX, millis);
        // Age rises with seq, so the first rows are the oldest. A time that lies in the future
        // came from a wrong clock, and must not keep its row for ever.
        let expired = self
            .connection
            .prepare_cached(
                "SELECT seq FROM (SELECT seq, stored_age_ms, time_ms FROM results ORDER BY seq LIMIT ?)
                 WHERE stored_age_ms <= ? AND time_ms NOT BETWEEN ? AND ?",
            )?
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
        self.delete(&expired, Erasure::Expired, now)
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
    pub fn bookkeep(&mut self, change: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<(), StoreError> {
        self.write_past_limit(Now::read(), change)
    }

    /// The note that a row was deleted may need a page, even at `max_size`.
    fn write_past_limit<T>(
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

fn delete(connection: &Connection, seq: i64, why: Erasure) -> rusqlite::Result<u64> {
    // Neither does anything unless a pool was ever set.
    let for_pool = match why {
        Erasure::OnRequest => {
            Some("REPLACE INTO unsent_deletions SELECT results.id FROM pool_link, results WHERE seq = ?")
        }
        Erasure::Expired => {
            Some("UPDATE pool_link SET expired_unsent = expired_unsent + 1 WHERE ? IN (SELECT seq FROM unsent_results)")
        }
        Erasure::ByPool => None,
    };
    for_pool.map(|sql| connection.prepare_cached(sql)?.execute([seq])).transpose()?;
    let mut imported = connection.prepare_cached("SELECT key FROM imports WHERE seq = ?")?;
    if let Some(key) = imported.query_row([seq], |row| row.get::<_, String>(0)).optional()? {
        connection.prepare_cached("REPLACE INTO deleted_imports VALUES (?)")?.execute([key_hash(&key)])?;
    }
    Ok(connection.prepare_cached("DELETE FROM results WHERE seq = ?")?.execute([seq])? as u64)
}

fn key_hash(key: &str) -> i64 {
    i64::from_be_bytes(*digest(&SHA256, key.as_bytes()).as_ref().first_chunk().expect("it has 32 bytes"))
}

fn insert(connection: &Connection, record: &PreparedResult, age_ms: i64) -> rusqlite::Result<i64> {
    let result = &record.result;
    let (download, upload) = (result.download.as_ref(), result.upload.as_ref());
    let rate = |way: Option<&Throughput>| way.and_then(|way| way.mbps);
    let lower_bound = |way: Option<&Throughput>| way.is_some_and(|way| way.lower_bound);
    let median = |latency: Option<Latency>| latency.map(|latency| latency.median);
    let mut findings = Vec::new();
    for code in result.findings.iter().map(|finding| finding.code.as_str()) {
        if !findings.contains(&code) {
            findings.push(code);
        }
    }
    let seq = connection
        .prepare_cached(
            "INSERT INTO results (
                id, time_ms, reference, download_mbps, upload_mbps, download_lower_bound,
                upload_lower_bound, idle_latency_ms, jitter_ms, download_latency_ms,
                upload_latency_ms, grade, trust, findings, address, provider, source, tool, method,
                user_agent, reference_folded, stored_age_ms, kind, site, plan, subscriber,
                download_percent, upload_percent
            ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?
        .insert(params![
            result.id,
            result.time.as_millisecond(),
            result.reference,
            rate(download),
            rate(upload),
            lower_bound(download),
            lower_bound(upload),
            median(result.idle.latency_ms),
            result.idle.latency_ms.and_then(|latency| latency.jitter),
            median(download.and_then(|way| way.latency_ms)),
            median(upload.and_then(|way| way.latency_ms)),
            result.grade.map(|grade| grade.as_str()),
            result.trust.as_str(),
            findings.join(" "),
            record.address,
            result.client.provider,
            result.source.as_str(),
            result.tool,
            result.method,
            record.user_agent,
            result.reference.as_deref().map(str::to_lowercase),
            age_ms,
            result.kind.as_str(),
            result.site,
            result.plan.as_ref().map(|plan| &plan.name),
            record.subscriber,
            result.plan.as_ref().and_then(|plan| plan.download_percent),
            result.plan.as_ref().and_then(|plan| plan.upload_percent),
        ])?;
    connection
        .prepare_cached("INSERT INTO documents (seq, result, details, samples) VALUES (?, ?, ?, ?)")?
        .execute(params![seq, record.result_json, record.details_json, record.samples_gzip])?;
    connection
        .prepare_cached("INSERT INTO unsent_results SELECT ? FROM pool_link WHERE terms IS NOT NULL")?
        .execute([seq])?;
    Ok(seq)
}

fn import(
    connection: &Connection,
    row: &PreparedImport,
    deleted: DeletedRows,
    age_ms: i64,
) -> rusqlite::Result<ImportOutcome> {
    let known: Option<i64> = connection
        .prepare_cached("SELECT seq FROM imports WHERE key = ?")?
        .query_row([&row.key], |row| row.get(0))
        .optional()?;
    let seq = match known {
        Some(seq) => {
            connection.prepare_cached("DELETE FROM old_ids WHERE seq = ?")?.execute([seq])?;
            seq
        }
        None => {
            let mut was_deleted = connection.prepare_cached("SELECT 1 FROM deleted_imports WHERE key_hash = ?")?;
            match (was_deleted.exists([key_hash(&row.key)])?, deleted) {
                (true, DeletedRows::Skip) => return Ok(ImportOutcome::AlreadyThere),
                (true, DeletedRows::Report) => return Ok(ImportOutcome::Deleted),
                (false, _) | (_, DeletedRows::Restore) => {}
            }
            let seq = insert(connection, &row.record, age_ms)?;
            connection
                .prepare_cached("INSERT INTO imports (seq, key) VALUES (?, ?)")?
                .execute(params![seq, row.key])?;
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

//! Every change to the database: storing, importing, deleting and expiring.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

use super::StoreError;
use super::clock::{DAY_MS, Now, millis};
use super::database::Database;
use super::prepared::PreparedResult;
use crate::api::{ImportOutcome, Latency, Throughput};

/// Rows changed in one turn of the database's thread, which a test's result may wait behind.
pub const BATCH: usize = 250;

pub struct PreparedImport {
    pub key: String,
    pub old_ids: Vec<String>,
    pub record: PreparedResult,
}

impl Database {
    pub fn insert(&mut self, record: &PreparedResult, now: Now) -> Result<(), StoreError> {
        let (transaction, age_ms) = self.begin(now)?;
        insert(&transaction, record, age_ms)?;
        transaction.commit()?;
        self.count += 1;
        Ok(())
    }

    pub fn import(
        &mut self,
        rows: &[PreparedImport],
        dry_run: bool,
        now: Now,
    ) -> Result<Vec<ImportOutcome>, StoreError> {
        let (transaction, age_ms) = self.begin(now)?;
        let outcomes =
            rows.iter().map(|row| import(&transaction, row, age_ms)).collect::<rusqlite::Result<Vec<_>>>()?;
        if !dry_run {
            transaction.commit()?;
            let added = outcomes.iter().filter(|&&o| o != ImportOutcome::AlreadyThere);
            self.count += added.count() as u64;
        }
        Ok(outcomes)
    }

    pub fn delete(&mut self, rows: &[i64], now: Now) -> Result<u64, StoreError> {
        let (transaction, _) = self.begin(now)?;
        let mut deleted = 0;
        for seq in rows {
            let mut delete = transaction.prepare_cached("DELETE FROM results WHERE seq = ?")?;
            deleted += delete.execute([seq])? as u64;
        }
        transaction.commit()?;
        self.count = self.count.saturating_sub(deleted);
        Ok(deleted)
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
        self.delete(&expired, now)
    }

    /// Writes about as much as a large result, and takes it out again.
    pub fn probe(&mut self, now: Now) -> Result<(), StoreError> {
        // On a full disk, emptying the log may be what makes room.
        let _ = self.checkpoint();
        for change in ["zeroblob(65536)", "NULL"] {
            let (transaction, _) = self.begin(now)?;
            transaction.execute(&format!("UPDATE clock SET probe = {change}"), [])?;
            transaction.commit()?;
        }
        Ok(())
    }

    /// Each write also saves the clock, so that no stored row is ever ahead of it.
    fn begin(&mut self, now: Now) -> rusqlite::Result<(Transaction<'_>, i64)> {
        let age_ms = self.clock.read(now);
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction
            .prepare_cached("REPLACE INTO clock (id, age_ms, wall_ms) VALUES (1, ?, ?)")?
            .execute([age_ms, now.wall_ms])?;
        Ok((transaction, age_ms))
    }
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
                user_agent, reference_folded, stored_age_ms
            ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
        ])?;
    connection
        .prepare_cached("INSERT INTO documents (seq, result, details, samples) VALUES (?, ?, ?, ?)")?
        .execute(params![seq, record.result_json, record.details_json, record.samples_gzip])?;
    Ok(seq)
}

fn import(connection: &Connection, row: &PreparedImport, age_ms: i64) -> rusqlite::Result<ImportOutcome> {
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

//! What the database derives from a result's row and document, so that no list or search need read the document.

use rusqlite::{Connection, OptionalExtension, params};

use super::StoreError;
use super::clock::Now;
use super::database::Database;
use super::matching::{bounds, key, unwrapped};
use crate::base::text::folded;
use crate::model::ResultFilter;

/// Results that are indexed in one job of the database's thread.
const BATCH: i64 = 1000;

/// Only LibreSpeed's clients send an `extra`.
const SOURCE: &str = "
    SELECT time_ms, seq, reference, provider,
           iif(source IN ('reported', 'imported') AND json_valid(details), details ->> '$.extra', NULL),
           address, plan, subscriber, site, kind, source, ' ' || findings || ' '
    FROM results LEFT JOIN documents USING (seq) WHERE seq BETWEEN ? AND ?";
const LOSSES: &str = "
    UPDATE results SET (download_loss_percent, upload_loss_percent) = (
        SELECT coalesce(result ->> '$.download.loss_percent', result ->> '$.packets.idle.down_loss_percent'),
               coalesce(result ->> '$.upload.loss_percent', result ->> '$.packets.idle.up_loss_percent')
        FROM documents WHERE documents.seq = results.seq AND json_valid(result))
    WHERE seq BETWEEN ? AND ?";

/// For the stored results with a `seq` from the first to the last.
pub fn index(connection: &Connection, seqs: [i64; 2]) -> rusqlite::Result<()> {
    connection.prepare_cached(LOSSES)?.execute(seqs)?;
    let mut insert =
        connection.prepare_cached("REPLACE INTO search_keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut source = connection.prepare_cached(SOURCE)?;
    let mut rows = source.query(seqs)?;
    while let Some(row) = rows.next()? {
        let text = |column| row.get_ref(column).ok()?.as_str().ok();
        let [reference, provider, extra] = [2, 3, 4].map(|column| text(column).map(folded));
        let [plan, subscriber, site] = [6, 7, 8].map(|column| text(column).map(key));
        let [address, kind, source, findings] = [5, 9, 10, 11].map(text);
        let own_extra = extra.as_deref().map(unwrapped);
        let (first_ip, last_ip) = address.and_then(ResultFilter::parse_network).map(bounds).unzip();
        let (time_ms, seq): (i64, i64) = (row.get(0)?, row.get(1)?);
        insert.execute(params![
            time_ms, seq, reference, provider, extra, own_extra, first_ip, last_ip, plan, subscriber, site, kind,
            source, findings
        ])?;
    }
    Ok(())
}

impl Database {
    /// Indexes a batch of what an earlier release stored, and says whether any was left. As a part of the migration,
    /// reading every document would hold up the start.
    pub fn index_older_results(&mut self) -> Result<bool, StoreError> {
        let last = "SELECT seq FROM results WHERE seq <= (SELECT coalesce(max(up_to_seq), 0) FROM unindexed)
                    ORDER BY seq DESC LIMIT 1";
        let last = self.connection.prepare_cached(last)?.query_row([], |row| row.get::<_, i64>(0)).optional()?;
        let Some(last) = last else { return Ok(false) };
        self.write_past_limit(Now::read(), |connection| {
            index(connection, [last - BATCH + 1, last])?;
            connection.execute("UPDATE unindexed SET up_to_seq = ?", [last - BATCH])
        })?;
        Ok(true)
    }
}

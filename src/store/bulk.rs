//! Work on many results. Each call runs in short slices on the database's thread.

use futures_util::{Stream, StreamExt, stream};
use rusqlite::Row;

use super::clock::Now;
use super::columns::{self, Column};
use super::database::Database;
use super::figures::Figures;
use super::queue::{JobKind, Queue};
use super::scan::{Cursor, Match, Pages, Scan};
use super::worker::Access;
use super::write::{BATCH, DeletionCause, PreparedImport};
use super::{NewResult, Store, StoreError};
use crate::model::{ImportMode, ImportOutcome};

/// One row of another server's database.
#[derive(Debug, Clone)]
pub struct Import {
    /// The row's identity in its source: the same on each run, and with no address in it.
    pub key: String,
    /// The ids that links to the row carry.
    pub old_ids: Vec<String>,
    pub new: NewResult,
}

impl Store {
    pub(super) async fn fold_keys<T: Send + 'static>(
        &self,
        mut scan: Scan,
        mut state: T,
        visit: impl Fn(&mut T, Match) + Copy + Send + 'static,
    ) -> Result<T, StoreError> {
        while !scan.is_done() {
            let slice = move |database: &mut Database| {
                scan.slice_of_keys(database, |found| visit(&mut state, found))?;
                Ok((scan, state))
            };
            (scan, state) = self.queue().run(JobKind::Bulk, Access::Read, slice).await?;
        }
        Ok(state)
    }

    pub(super) async fn fold<T: Send + 'static>(
        &self,
        mut scan: Scan,
        mut state: T,
        visit: fn(&mut T, &Figures),
    ) -> Result<T, StoreError> {
        while !scan.is_done() {
            let slice = move |database: &mut Database| {
                scan.slice(database, usize::MAX, |database, row| {
                    Ok(columns::figures(database, row).map(|found| visit(&mut state, &found))?)
                })?;
                Ok((scan, state))
            };
            (scan, state) = self.queue().run(JobKind::Bulk, Access::Read, slice).await?;
        }
        Ok(state)
    }

    /// Stores the rows that no earlier import brought, and says what became of each.
    pub async fn import(&self, rows: Vec<Import>, mode: ImportMode) -> Result<Vec<ImportOutcome>, StoreError> {
        if !self.enabled() {
            return Err(StoreError::Off);
        }
        let mut outcomes = Vec::with_capacity(rows.len());
        let mut rows = rows.into_iter().peekable();
        while rows.peek().is_some() {
            let mut batch = Vec::new();
            for Import { key, old_ids, new } in rows.by_ref().take(BATCH) {
                let record = self.prepare(new)?;
                batch.push(PreparedImport { key, old_ids, record });
                // Pings share this thread.
                tokio::task::consume_budget().await;
            }
            let import = move |database: &mut Database| database.import(&batch, mode, Now::read());
            outcomes.extend(self.queue().run(JobKind::Bulk, Access::Write, import).await?);
        }
        Ok(outcomes)
    }

    /// The size and the bytes of a copy of the database as it is now.
    pub async fn backup(&self) -> Result<(u64, impl Stream<Item = Result<Vec<u8>, StoreError>> + use<>), StoreError> {
        let begin = |database: &mut Database| database.snapshot();
        let snapshot = self.queue().run(JobKind::Bulk, Access::Read, begin).await?;
        let bytes = snapshot.bytes;
        let chunks = stream::try_unfold((self.clone(), snapshot), |(store, mut snapshot)| async {
            let read = move |database: &mut Database| Ok((database.read_snapshot(&mut snapshot)?, snapshot));
            let (chunk, snapshot) = store.queue().run(JobKind::Bulk, Access::Read, read).await?;
            Ok((!chunk.is_empty()).then_some((chunk, (store, snapshot))))
        });
        Ok((bytes, chunks))
    }

    /// One page for each slice of a scan. Some may be empty.
    pub(super) fn pages<T: Send + 'static>(
        &self,
        scan: Scan,
        max_rows: usize,
        read: impl Fn(&Database, &Row) -> Result<T, StoreError> + Copy + Send + 'static,
    ) -> Pages<T> {
        stream::try_unfold((self.clone(), scan), move |(store, mut scan)| async move {
            if scan.is_done() {
                return Ok(None);
            }
            let slice = move |database: &mut Database| {
                let mut page = Vec::new();
                scan.slice(database, max_rows, |database, row| {
                    page.push((Cursor::at(row)?, read(database, row)?));
                    Ok(())
                })?;
                Ok((page, scan))
            };
            let (page, scan) = store.queue().run(JobKind::Bulk, Access::Read, slice).await?;
            Ok(Some((page, (store, scan))))
        })
        .boxed()
    }
}

impl Queue {
    pub async fn delete_matching(&self, mut scan: Scan) -> Result<u64, StoreError> {
        let mut deleted = 0;
        while !scan.is_done() {
            // In one slice, as SQLite may give a deleted row's number to a new result.
            let slice = move |database: &mut Database| {
                let mut rows = Vec::new();
                scan.slice(database, BATCH, |_, row| {
                    rows.push(Column::seq.get(row)?);
                    Ok(())
                })?;
                let now_deleted =
                    if rows.is_empty() { 0 } else { database.delete(&rows, DeletionCause::Request, Now::read())? };
                Ok((scan, deleted + now_deleted))
            };
            (scan, deleted) = self.run(JobKind::Bulk, Access::Write, slice).await?;
        }
        // The log still holds what was deleted.
        let empty_log = |database: &mut Database| database.checkpoint();
        self.run(JobKind::Bulk, Access::Write, empty_log).await?;
        Ok(deleted)
    }
}

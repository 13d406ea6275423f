//! The open database: its settings, its file, and how it is closed.

use std::fs::{File, OpenOptions};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension};

use super::StoreError;
use super::clock::{AgeClock, Now};
use super::schema::{self, LOCK_WAIT, beside};
use crate::config::results::Results;

/// `synchronous = FULL` makes a commit outlast a power cut, and `secure_delete` overwrites what
/// is deleted. The confined daemon has no folder for temporary files.
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA cell_size_check = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -512;
    PRAGMA journal_size_limit = 4194304;";

pub struct Database {
    pub connection: Connection,
    /// Closing any descriptor of a file drops all of the process's locks on it. So backups read
    /// through this one, and it is declared after the connection to be closed after it.
    pub file: File,
    pub path: PathBuf,
    pub clock: AgeClock,
    pub count: u64,
}

impl Database {
    pub fn open(path: &Path, config: &Results) -> Result<Self, StoreError> {
        schema::inspect(path)?;
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
        let mut connection = Connection::open(path)?;
        // Only `close` moves the log into the file, so that a damaged one stays as it was found.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.busy_timeout(LOCK_WAIT)?;
        connection.execute_batch(SETTINGS)?;
        schema::migrate(&mut connection)?;

        let page_size: u32 = connection.pragma_query_value(None, "page_size", |row| row.get(0))?;
        let pages = (config.max_size.0 / u64::from(page_size)).min(u64::from(u32::MAX - 1));
        connection.execute_batch(&format!("PRAGMA max_page_count = {pages}"))?;

        let now = Now::read();
        let (age_ms, wall_ms) = connection
            .query_row("SELECT age_ms, wall_ms FROM clock", [], |row| row.try_into())
            .optional()?
            .unwrap_or((0, now.wall_ms));
        let count: i64 = connection.query_row("SELECT count(*) FROM results", [], |r| r.get(0))?;
        Ok(Self {
            connection,
            file,
            path: path.to_owned(),
            clock: AgeClock::resume(age_ms, wall_ms, config.retention.0, now),
            count: count.unsigned_abs(),
        })
    }

    /// Whether the path now leads elsewhere, so that what is written would be lost.
    pub fn was_moved(&self) -> bool {
        match (self.file.metadata(), self.path.metadata()) {
            (Ok(open), Ok(named)) => (open.dev(), open.ino()) != (named.dev(), named.ino()),
            _ => true,
        }
    }

    pub fn bytes_on_disk(&self) -> u64 {
        let log = beside(&self.path, "-wal").metadata();
        [self.file.metadata(), log].into_iter().flatten().map(|file| file.len()).sum()
    }

    /// Moves the whole log into the file and empties it. False if a reader is in the way.
    pub fn checkpoint(&self) -> Result<bool, StoreError> {
        // Waiting for a backup to end would hold up the results behind this call.
        self.connection.busy_timeout(Duration::ZERO)?;
        let blocked = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(LOCK_WAIT)?;
        Ok(!blocked?)
    }

    /// Leaves one file that holds everything.
    pub fn close(self) {
        // The log must not outlive a file that was replaced: it would be replayed into the new one.
        let _ = self.checkpoint();
        let _ = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false);
    }
}

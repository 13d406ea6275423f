//! The versions of the schema, and the check that a file is ours to write.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use super::StoreError;

/// How long a write waits for another program's lock. A test's result waits with it.
pub const LOCK_WAIT: Duration = Duration::from_millis(300);

/// "SPDD", in the header's field for the owning program.
const APPLICATION_ID: i32 = 0x5350_4444;
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/v1.sql"),
    include_str!("migrations/v2.sql"),
    include_str!("migrations/v3.sql"),
    include_str!("migrations/v4.sql"),
    include_str!("migrations/v5.sql"),
    include_str!("migrations/v6.sql"),
    include_str!("migrations/v7.sql"),
    include_str!("migrations/v8.sql"),
];
/// Reading all of a larger file would hold up the start. Its pages are checked as they are used.
const MAX_CHECKED_BYTES: u64 = 256 << 20;

pub fn migrate(connection: &mut Connection) -> Result<(), StoreError> {
    let steps = MIGRATIONS.iter().map(|sql| {
        M::up_with_hook(sql, |transaction: &rusqlite::Transaction| {
            Ok(transaction.pragma_update(None, "application_id", APPLICATION_ID)?)
        })
    });
    Migrations::new(steps.collect()).to_latest(connection).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => StoreError::Unusable(other.to_string()),
    })
}

/// Refuses a newer, foreign or damaged file without writing a byte of it.
pub fn inspect(path: &Path) -> Result<(), StoreError> {
    let size = path.metadata().map_or(0, |file| file.len());
    if size == 0 {
        return Ok(());
    }
    // SQLite takes a file of one byte for an empty database, and would overwrite it.
    if size < 512 {
        return Err(StoreError::Damaged("it is too short".to_owned()));
    }
    let connection = open_read_only(path)?;
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    let tables: i64 = connection.query_row("SELECT count(*) FROM sqlite_schema", [], |r| r.get(0))?;
    let found = pragma("user_version")?;
    if (tables > 0 || found != 0) && pragma("application_id")? != i64::from(APPLICATION_ID) {
        return Err(StoreError::Foreign);
    }
    let known = MIGRATIONS.len();
    if found > known as i64 {
        return Err(StoreError::Newer { found, known });
    }
    if size <= MAX_CHECKED_BYTES {
        let report: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if report != "ok" {
            let fault = report.lines().last().unwrap_or_default();
            return Err(StoreError::Damaged(fault.to_owned()));
        }
    }
    Ok(())
}

fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    let mut uri = format!("file:{}", percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC));
    // With no log to replay, `immutable` keeps SQLite from creating files beside this one.
    let has = |suffix| beside(path, suffix).exists();
    if !has("-wal") && !has("-journal") {
        uri.push_str("?immutable=1");
    }
    // A journal is left by a crash while the file was first made, and only a writer can undo it.
    let access = if has("-journal") { OpenFlags::SQLITE_OPEN_READ_WRITE } else { OpenFlags::SQLITE_OPEN_READ_ONLY };
    let connection = Connection::open_with_flags(uri, access | OpenFlags::SQLITE_OPEN_URI)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.busy_timeout(LOCK_WAIT)?;
    connection.execute_batch("PRAGMA cache_size = -256; PRAGMA temp_store = MEMORY")?;
    Ok(connection)
}

/// The path of one of SQLite's side files.
pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

//! Tells by its content what kind of file was given.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{anyhow, bail, ensure};
use encoding_rs::Encoding;

use super::delimited::Delimited;
use super::dump;
use super::json::Json;
use super::librespeed_config::{self, Conversion};
use super::row::Visit;
use super::sqlite::Database;
use crate::base::text;

/// Enough of a file to judge its format, and more than any settings file holds.
const HEAD_BYTES: u64 = 1 << 20;

const UNDERSTOOD: &str = "These are understood:
  speedtest-tracker  its database.sqlite, or a CSV export
  MySpeed            its storage.db, or a CSV or JSON export
  Ookla's CLI        a log of --format=json, or of --format=csv with the time in front
  speedtest-cli      a log of --csv or --json
  LibreSpeed         a server's database, a CSV export of it, settings.toml or configs.toml";

pub enum ImportFile {
    Settings(Conversion),
    /// Of a LibreSpeed server.
    Results(Table),
    /// Another tool's tests of this host's line.
    History(Table),
}

pub enum Table {
    Database(Database),
    Delimited(Delimited),
    Json(Json),
}

impl ImportFile {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        ensure!(path.metadata()?.is_file(), "it is not a regular file (it is read twice, so save piped data first)");
        let mut head = Vec::new();
        File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
        if head.starts_with(b"SQLite format 3\0") {
            let database =
                Database::open(path)?.ok_or_else(|| unknown("this database holds no table of speed tests"))?;
            return Ok(Table::Database(database).into());
        }
        if let Some(advice) = unreadable_format(&head) {
            bail!("{advice}");
        }
        let head_text = text::decode_lossy(&head);
        ensure!(!head_text.trim().is_empty(), "it is empty");
        let named_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let head_text = head_text.replace("\r\n", "\n").replace('\r', "\n");
        match head_text.parse::<toml::Table>() {
            Ok(old) => {
                text::decode(head)?;
                let path = std::path::absolute(path)?;
                return Ok(Self::Settings(librespeed_config::convert(&old, path.parent().unwrap_or(&path))?));
            }
            // The parser's own report quotes the line, which may hold a password.
            Err(error) if named_toml => {
                let before = error.span().and_then(|span| head_text.get(..span.start));
                let line = before.unwrap_or_default().matches('\n').count() + 1;
                bail!("line {line} is not valid TOML: {}", error.message());
            }
            Err(_) => {}
        }
        let start = head_text.trim_start();
        ensure!(!start.starts_with("<?php"), "it is a PHP file; give the database, and a salt file with --salt");
        if is_sql(start) {
            let database = dump::restore(path).and_then(Database::find_tables).ok().flatten();
            return Ok(Table::Database(database.ok_or_else(|| anyhow!(EXPORT_AS_CSV))?).into());
        }
        // JSON comes last, as cells hold JSON too.
        match Delimited::open(path, &head_text).map_err(unknown)? {
            Some(file) => Ok(Table::Delimited(file).into()),
            None => match Json::open(path, &head_text) {
                Some(file) => Ok(Table::Json(file).into()),
                None => Err(match Json::syntax_error(&head_text) {
                    Some(line) => unknown(format!("the object that begins in line {line} is not valid JSON")),
                    None => unknown("its columns or fields are those of no known tool"),
                }),
            },
        }
    }
}

fn unknown(cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{cause}. {UNDERSTOOD}")
}

impl From<Table> for ImportFile {
    fn from(table: Table) -> Self {
        let is_history = match &table {
            Table::Database(database) => database.is_history(),
            Table::Delimited(file) => file.layout.format.is_some(),
            Table::Json(_) => true,
        };
        if is_history { Self::History(table) } else { Self::Results(table) }
    }
}

impl Table {
    pub fn for_each_row(&self, encoding: Option<&'static Encoding>, visit: Visit) -> anyhow::Result<()> {
        match self {
            Self::Database(database) => database.for_each_row(encoding, visit),
            Self::Delimited(file) => file.for_each_row(encoding, visit),
            Self::Json(file) => file.for_each_row(encoding, visit),
        }
    }
}

fn unreadable_format(head: &[u8]) -> Option<&'static str> {
    const BOLT_MAGIC: &[u8] = &[0xed, 0xda, 0x0c, 0xed];
    if head.starts_with(&[0x1f, 0x8b]) {
        Some("it is compressed; unpack it with gunzip first")
    } else if head.starts_with(b"PK\x03\x04") || head.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        Some("it is a workbook or a zip archive; save or unpack the table as CSV")
    } else if head.starts_with(b"PGDMP") {
        Some(EXPORT_AS_CSV)
    } else if head.get(16..20) == Some(BOLT_MAGIC) {
        Some("it is a bolt database, which speedctl cannot read")
    } else {
        None
    }
}

fn is_sql(head: &str) -> bool {
    let starts = ["--", "/*", "SET ", "PRAGMA ", "BEGIN", "CREATE ", "INSERT "];
    starts.iter().any(|start| head.starts_with(start))
        && (head.contains("CREATE TABLE") || head.contains("INSERT INTO"))
}

const EXPORT_AS_CSV: &str = "it is an SQL dump, but no whole one of a known SQLite database; export the table instead, with\n  \
    psql -c '\\copy TABLE TO results.csv CSV HEADER' DATABASE\nor\n  \
    mysql --batch -e 'SELECT * FROM TABLE' DATABASE > results.tsv\n\
    TABLE is results for speedtest-tracker, speedtests for MySpeed, and speedtest_users for LibreSpeed";

//! The one list of a result's columns in SQLite.
//!
//! To add one, give [`ResultSummary`] the field and the list below its line, and append a migration for each store.
//! The pool's columns and those of the CSV follow from the summary.

use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Row, params};

use super::StoreError;
use super::database::Database;
use super::figures::{Document, Figures, Rate, kind_named};
use super::prepared::PreparedResult;
use crate::model::{ResultSummary, TestResult};

/// Each `name = value` is a column, the summary's field of that name, and what is stored in it.
macro_rules! columns {
    (|$record:ident, $result:ident| $($name:ident = $value:expr,)*) => {
        /// What a scan selects.
        pub const COLUMNS: &str = concat!("seq, time_ms, kind, download_loss_percent, upload_loss_percent" $(, ", ", stringify!($name))*);

        /// Positions in [`COLUMNS`]. Looking them up by name would be most of the cost of a scan.
        #[expect(non_camel_case_types, reason = "they are spelt as in SQL")]
        #[derive(Clone, Copy)]
        pub enum Column { seq, time_ms, kind, download_loss_percent, upload_loss_percent, $($name),* }

        /// Gives the new row's `seq`.
        pub fn insert_row(connection: &Connection, $record: &PreparedResult, age_ms: i64) -> rusqlite::Result<i64> {
            let $result = &$record.result;
            let sql = concat!(
                "INSERT INTO results (stored_age_ms, reference_folded, time_ms, kind" $(, ", ", stringify!($name))*,
                ") VALUES (?, ?, ?, ?" $(, ", :", stringify!($name))*, ")"
            );
            let reference = $result.reference.as_deref().map(str::to_lowercase);
            let (time_ms, kind) = ($result.time.as_millisecond(), $result.kind.as_str());
            connection.prepare_cached(sql)?.insert(params![age_ms, reference, time_ms, kind $(, $value)*])
        }

        fn stored_summary(row: &Row) -> rusqlite::Result<ResultSummary> {
            Ok(ResultSummary {
                time: Timestamp::from_millisecond(Column::time_ms.get(row)?).unwrap_or_default(),
                kind: kind_named(Column::kind.text(row)),
                download_loss_percent: Column::download_loss_percent.get(row)?,
                upload_loss_percent: Column::upload_loss_percent.get(row)?,
                $($name: Column::$name.get(row)?,)*
            })
        }
    };
}

columns! { |record, result|
    id = result.id,
    reference = result.reference,
    download_mbps = result.download.as_ref().and_then(|way| way.mbps),
    upload_mbps = result.upload.as_ref().and_then(|way| way.mbps),
    download_lower_bound = result.download.as_ref().is_some_and(|way| way.lower_bound),
    upload_lower_bound = result.upload.as_ref().is_some_and(|way| way.lower_bound),
    idle_latency_ms = result.idle.latency_ms.map(|latency| latency.median),
    jitter_ms = result.idle.latency_ms.and_then(|latency| latency.jitter),
    download_latency_ms = result.download.as_ref().and_then(|way| Some(way.latency_ms?.median)),
    upload_latency_ms = result.upload.as_ref().and_then(|way| Some(way.latency_ms?.median)),
    grade = result.grade.map(|grade| grade.as_str()),
    trust = result.trust.as_str(),
    findings = finding_codes(result),
    address = record.address,
    provider = result.client.provider,
    source = result.source.as_str(),
    tool = result.tool,
    method = result.method,
    user_agent = record.user_agent,
    site = result.site,
    plan = result.plan.as_ref().map(|plan| &plan.name),
    subscriber = record.subscriber,
    download_percent = result.plan.as_ref().and_then(|plan| plan.download_percent),
    upload_percent = result.plan.as_ref().and_then(|plan| plan.upload_percent),
}

fn finding_codes(result: &TestResult) -> String {
    let mut codes = Vec::new();
    for code in result.findings.iter().map(|finding| finding.code.as_str()) {
        if !codes.contains(&code) {
            codes.push(code);
        }
    }
    codes.join(" ")
}

impl Column {
    pub fn get<T: FromSql>(self, row: &Row) -> rusqlite::Result<T> {
        row.get(self as usize)
    }

    pub fn text_if_any<'a>(self, row: &'a Row) -> Option<&'a str> {
        row.get_ref(self as usize).ok()?.as_str().ok()
    }

    /// Empty if it is null.
    pub fn text<'a>(self, row: &'a Row) -> &'a str {
        self.text_if_any(row).unwrap_or("")
    }
}

fn site<'a>(database: &'a Database, row: &'a Row) -> Option<&'a str> {
    Column::site.text_if_any(row).or(database.site.as_deref())
}

pub fn summary(database: &Database, row: &Row) -> Result<ResultSummary, StoreError> {
    Ok(ResultSummary { site: site(database, row).map(str::to_owned), ..stored_summary(row)? })
}

pub fn figures<'a>(database: &'a Database, row: &'a Row) -> rusqlite::Result<Figures<'a>> {
    let loaded = [Column::download_latency_ms.get::<Option<f64>>(row)?, Column::upload_latency_ms.get(row)?];
    let rate = |mbps: Column, lower_bound: Column, percent: Column| -> rusqlite::Result<_> {
        Ok(Rate { mbps: mbps.get(row)?, lower_bound: lower_bound.get(row)?, percent: percent.get(row)? })
    };
    Ok(Figures {
        time_ms: Column::time_ms.get(row)?,
        kind: kind_named(Column::kind.text(row)),
        trust: Column::trust.text(row),
        source: Column::source.text(row),
        findings: Column::findings.text(row),
        address: Column::address.text_if_any(row),
        site: site(database, row),
        plan: Column::plan.text_if_any(row),
        subscriber: Column::subscriber.text_if_any(row),
        download: rate(Column::download_mbps, Column::download_lower_bound, Column::download_percent)?,
        upload: rate(Column::upload_mbps, Column::upload_lower_bound, Column::upload_percent)?,
        idle_latency_ms: Column::idle_latency_ms.get(row)?,
        loaded_latency_ms: loaded.into_iter().flatten().reduce(f64::max),
        document: Document::InDatabase(&database.connection, Column::seq.get(row)?),
    })
}

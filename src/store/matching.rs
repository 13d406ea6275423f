//! The conditions of a filter that no index serves, checked row by row.

use ipnet::IpNet;
use rusqlite::Row;

use super::StoreError;
use super::database::Database;
use super::read::{column, site, text};
use crate::api::{ResultFilter, Source};
use crate::text::folded;

/// How a whole reference, plan, subscriber or site is compared.
pub fn key(text: &str) -> String {
    text.trim().to_lowercase()
}

/// A filter whose texts are spelt as they are compared.
pub struct Matcher(ResultFilter);

impl Matcher {
    pub fn new(mut filter: ResultFilter) -> Self {
        let parts = [&mut filter.reference_part, &mut filter.provider, &mut filter.extra, &mut filter.text];
        parts.into_iter().flatten().for_each(|part| *part = folded(part.trim()));
        [&mut filter.plan, &mut filter.subscriber, &mut filter.site]
            .into_iter()
            .flatten()
            .for_each(|name| *name = key(name));
        Self(filter)
    }

    pub fn matches(&self, database: &Database, row: &Row) -> Result<bool, StoreError> {
        let Self(filter) = self;
        let has = |column, part: &String| folded(text(row, column)).contains(part);
        let extra_has = |part: &String| extra(database, row).map(|extra| folded(&extra).contains(part));
        let is = |wanted: &Option<String>, found: &str| wanted.as_ref().is_none_or(|wanted| *wanted == key(found));
        let overlaps =
            |wanted: IpNet| kept_network(row).is_some_and(|kept| wanted.contains(&kept) || kept.contains(&wanted));
        Ok(filter.source.is_none_or(|source| text(row, column::SOURCE) == source.as_str())
            && filter.kind.is_none_or(|kind| text(row, column::KIND) == kind.as_str())
            && filter
                .finding
                .is_none_or(|wanted| text(row, column::FINDINGS).split(' ').any(|code| code == wanted.as_str()))
            && is(&filter.plan, text(row, column::PLAN))
            && is(&filter.subscriber, text(row, column::SUBSCRIBER))
            && is(&filter.site, site(database, row).unwrap_or_default())
            && filter.network.is_none_or(overlaps)
            && filter.reference_part.as_ref().is_none_or(|part| has(column::REFERENCE, part))
            && filter.provider.as_ref().is_none_or(|part| has(column::PROVIDER, part))
            && filter.extra.as_ref().map_or(Ok(true), extra_has)?
            && match &filter.text {
                Some(part) => has(column::REFERENCE, part) || has(column::PROVIDER, part) || extra_has(part)?,
                None => true,
            })
    }
}

fn kept_network(row: &Row) -> Option<IpNet> {
    ResultFilter::parse_network(text(row, column::ADDRESS))
}

/// Only LibreSpeed's clients send one, so the large documents of speedd's own results are never read for it.
fn extra(database: &Database, row: &Row) -> Result<String, StoreError> {
    if ![Source::Reported, Source::Imported].map(Source::as_str).contains(&text(row, column::SOURCE)) {
        return Ok(String::new());
    }
    let query = "SELECT coalesce(details ->> '$.extra', '') FROM documents WHERE seq = ?";
    Ok(database.connection.prepare_cached(query)?.query_row([row.get::<_, i64>(column::SEQ)?], |found| found.get(0))?)
}

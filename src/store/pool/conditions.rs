//! A filter as PostgreSQL's WHERE clause. It must match just what `matching` and `scan` do in SQLite.

use jiff::Timestamp;
use tokio_postgres::types::{ToSql, Type};

use crate::model::ResultFilter;
use crate::store::Cursor;
use crate::store::matching::{key, normalised, wrapped};
use crate::store::read::ulid_tail;

/// PostgreSQL's times begin in 4713 BC.
const EARLIEST: Timestamp = Timestamp::constant(-60_000_000_000, 0);

pub struct Conditions {
    pub sql: String,
    values: Vec<(Box<dyn ToSql + Send + Sync>, Type)>,
}

/// PostgreSQL's text cannot hold a NUL.
pub fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// To the millisecond, as SQLite has it.
pub fn stored_time(time_ms: i64) -> Timestamp {
    Timestamp::from_millisecond(time_ms).unwrap_or(EARLIEST).max(EARLIEST)
}

impl Conditions {
    pub fn of(filter: &ResultFilter) -> Self {
        let ResultFilter {
            since,
            until,
            reference,
            network,
            finding,
            source,
            kind,
            reference_part,
            provider,
            extra,
            text,
            whole_extra,
            plan,
            subscriber,
            site,
            limit: _,
        } = normalised(filter.clone());
        let time = |time: Option<Timestamp>| time.map(|time| stored_time(time.as_millisecond()));
        let any = "(strpos(reference_folded, ?) > 0 OR strpos(provider_folded, ?) > 0 OR strpos(extra_folded, ?) > 0)";
        let is_whole = "(extra_folded = (?)[1] OR strpos(extra_folded, (?)[2]) > 0)";
        Self { sql: "true".to_owned(), values: Vec::new() }
            .and_typed("time >= ?", time(since), Type::TIMESTAMPTZ)
            .and_typed("time < ?", time(until), Type::TIMESTAMPTZ)
            .and("reference_key = ?", reference)
            .and("plan_key = ?", plan)
            .and("subscriber_key = ?", subscriber)
            .and("site_key = ?", site)
            .and("source = ?", source.map(|source| source.as_str()))
            .and("kind = ?", kind.map(|kind| kind.as_str()))
            .and("? = ANY (string_to_array(findings, ' '))", finding.map(|code| code.as_str()))
            .and("network && ?::inet", network.map(|network| network.to_string()))
            .and("strpos(reference_folded, ?) > 0", reference_part)
            .and("strpos(provider_folded, ?) > 0", provider)
            .and("strpos(extra_folded, ?) > 0", extra)
            .and(any, text)
            .and_typed(is_whole, whole_extra.map(|it| vec![storable(&it), storable(&wrapped(&it))]), Type::TEXT_ARRAY)
    }

    /// Also the id of another site's copy of an import, or one that the imported server gave out.
    pub fn with_id(id: &str) -> Self {
        let ids: Vec<String> = [key(id)].into_iter().chain(ulid_tail(id.trim())).map(|id| storable(&id)).collect();
        let any = "(id = (?)[1] OR copies && (?)[1:1] OR old_ids && ?)";
        Self::of(&ResultFilter::default()).and_typed(any, Some(ids), Type::TEXT_ARRAY)
    }

    /// `comparison` is `<` for the results after the cursor, and `>=` for the others.
    pub fn beside(self, comparison: &str, cursor: Option<Cursor>) -> Self {
        let Some(Cursor { time_ms, seq }) = cursor else { return self };
        self.and_typed(&format!("(time, seq) {comparison} (?, {seq})"), Some(stored_time(time_ms)), Type::TIMESTAMPTZ)
    }

    pub fn without(self, ids: &[String]) -> Self {
        self.and_typed("id NOT IN (SELECT unnest(?))", (!ids.is_empty()).then(|| ids.to_vec()), Type::TEXT_ARRAY)
    }

    pub fn values(&self) -> Vec<(&(dyn ToSql + Sync), Type)> {
        self.values.iter().map(|(value, kind)| (&**value as _, kind.clone())).collect()
    }

    fn and(self, condition: &str, text: Option<impl AsRef<str>>) -> Self {
        self.and_typed(condition, text.map(|text| storable(text.as_ref())), Type::TEXT)
    }

    fn and_typed(mut self, condition: &str, value: Option<impl ToSql + Send + Sync + 'static>, kind: Type) -> Self {
        if let Some(value) = value {
            self.values.push((Box::new(value), kind));
            self.sql += &format!(" AND {}", condition.replace('?', &format!("${}", self.values.len())));
        }
        self
    }
}

/// Whether PostgreSQL's statistics tell how many results match.
pub fn is_estimable(filter: &ResultFilter) -> bool {
    !filter.is_partial() && filter.whole_extra.is_none() && filter.finding.is_none() && filter.network.is_none()
}

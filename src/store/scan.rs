//! Walking the results that a filter matches, newest first, in short slices.
//!
//! A scan holds no transaction between slices: it remembers the last row that it saw. So results
//! are stored meanwhile, and no filter can keep the database's thread for long.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use futures_util::stream::BoxStream;
use ipnet::IpNet;
use rusqlite::Row;

use super::StoreError;
use super::columns::{COLUMNS, Column};
use super::database::Database;
use super::matching::{Conditions, Scope, normalised};
use crate::model::ResultFilter;

const SLICE: Duration = Duration::from_millis(10);
/// One row in so many comes back whether it matches or not, so that a slice can end on time.
const CHECKPOINT_ROWS: u32 = 1024;

/// A position in the order of results. A scan from it yields the older ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub(super) time_ms: i64,
    pub(super) seq: i64,
}

impl Cursor {
    pub(super) fn at(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self { time_ms: Column::time_ms.get(row)?, seq: Column::seq.get(row)? })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}_{}", self.time_ms, self.seq)
    }
}

impl FromStr for Cursor {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (time_ms, seq) = text.split_once('_').unwrap_or((text, ""));
        Ok(Self { time_ms: time_ms.parse()?, seq: seq.parse()? })
    }
}

/// Results, the newest first, each with its position in that order. A page is read only when it is asked for.
pub type Pages<T> = BoxStream<'static, Result<Vec<(Cursor, T)>, StoreError>>;

pub struct Match {
    pub cursor: Cursor,
    /// The result's network, if it is wider than the one that the filter asks for.
    pub wider: Option<IpNet>,
}

pub struct Scan {
    filter: ResultFilter,
    scope: Scope,
    cursor: Cursor,
    /// Matches still wanted. Zero at the end.
    left: u64,
}

impl Scan {
    pub fn new(filter: ResultFilter, scope: Scope, from: Option<Cursor>) -> Self {
        let end = Cursor { time_ms: filter.until.map_or(i64::MAX, |time| time.as_millisecond()), seq: i64::MIN };
        let (cursor, left) = (from.map_or(end, |from| from.min(end)), filter.limit.unwrap_or(u64::MAX));
        Self { filter: normalised(filter), scope, cursor, left }
    }

    pub fn is_done(&self) -> bool {
        self.left == 0
    }

    /// Visits the rows of the next matches, `max_rows` of them at most. A slice may find none and not be the last.
    pub(super) fn slice(
        &mut self,
        database: &mut Database,
        max_rows: usize,
        mut visit: impl FnMut(&Database, &Row) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        if database.index_older_results()? {
            return Ok(());
        }
        let mut read = database.connection.prepare_cached(&format!("SELECT {COLUMNS} FROM results WHERE seq = ?"))?;
        self.walk(database, max_rows, |found| {
            read.query([found.cursor.seq])?.next()?.map_or(Ok(()), |row| visit(database, row))
        })
    }

    /// Like [`Self::slice`], but it reads only the keys, which is ten times as fast.
    pub(super) fn slice_of_keys(
        &mut self,
        database: &mut Database,
        mut visit: impl FnMut(Match),
    ) -> Result<(), StoreError> {
        if database.index_older_results()? {
            return Ok(());
        }
        self.walk(database, usize::MAX, |found| {
            visit(found);
            Ok(())
        })
    }

    fn walk(
        &mut self,
        database: &Database,
        max_rows: usize,
        mut visit: impl FnMut(Match) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let conditions = Conditions::of(&self.filter, &self.scope, database.site.as_deref());
        // Else each range would lock the file anew.
        let _reading = database.connection.unchecked_transaction()?;
        let mut statement = database.connection.prepare_cached(&self.query(&conditions))?;
        conditions.values.iter().try_for_each(|(name, value)| statement.raw_bind_parameter(*name, value))?;
        let (began, mut seen, mut visited) = (Instant::now(), 0_u32, 0);
        while let Some([from, to]) = self.next_range() {
            let bounds = [(":from_ms", from.time_ms), (":to_ms", to.time_ms), (":to", to.seq)];
            bounds.into_iter().try_for_each(|(name, value)| statement.raw_bind_parameter(name, value))?;
            let mut rows = statement.raw_query();
            while let Some(row) = rows.next()? {
                let position = Cursor { time_ms: row.get(0)?, seq: row.get(1)? };
                if position < from {
                    break;
                }
                self.cursor = position;
                if let Some(found) = self.matched(row)? {
                    visit(found)?;
                    (visited, self.left) = (visited + 1, self.left - 1);
                }
                seen += 1;
                if self.left == 0 || visited == max_rows || seen % 16 == 0 && began.elapsed() > SLICE {
                    return Ok(());
                }
            }
            self.cursor = from;
        }
        self.left = 0;
        Ok(())
    }

    /// The positions to search next, from the first up to but not including the second.
    fn next_range(&self) -> Option<[Cursor; 2]> {
        let oldest =
            Cursor { time_ms: self.filter.since.map_or(i64::MIN, |time| time.as_millisecond()), seq: i64::MIN };
        let range = match &self.scope.among {
            Some(among) => {
                let next = *among.get(among.partition_point(|cursor| *cursor >= self.cursor))?;
                [next.max(oldest), Cursor { seq: next.seq + 1, ..next }]
            }
            None => [oldest, self.cursor],
        };
        (self.left > 0 && range[0] < range[1]).then_some(range)
    }

    fn query(&self, conditions: &Conditions) -> String {
        let (tables, ordered) = match self.filter.reference {
            Some(_) => (
                "results INDEXED BY results_by_reference CROSS JOIN search_keys AS keys USING (time_ms, seq)",
                "results",
            ),
            None => ("search_keys AS keys", "keys"),
        };
        let indexed: String = conditions.indexed.iter().map(|condition| format!(" AND {condition}")).collect();
        let others = if conditions.others.is_empty() { "1".to_owned() } else { conditions.others.join(" AND ") };
        let address = match self.filter.network {
            Some(_) => {
                "iif(first_ip < :first OR last_ip > :last, (SELECT address FROM results WHERE seq = keys.seq), NULL)"
            }
            None => "NULL",
        };
        let id = if self.scope.ids.is_some() { "(SELECT id FROM results WHERE seq = keys.seq)" } else { "NULL" };
        let (position, is_checkpoint) =
            (format!("{ordered}.time_ms, {ordered}.seq"), format!("keys.seq % {CHECKPOINT_ROWS} = 0"));
        format!(
            "SELECT {position}, CASE WHEN NOT {is_checkpoint} THEN 1 WHEN {others} THEN 1 ELSE 0 END, {address}, {id}
             FROM {tables}
             WHERE {ordered}.time_ms >= :from_ms AND ({position}) < (:to_ms, :to){indexed} AND ({others} OR {is_checkpoint})
             ORDER BY {ordered}.time_ms DESC, {ordered}.seq DESC"
        )
    }

    fn matched(&self, row: &Row) -> rusqlite::Result<Option<Match>> {
        let text = |column| row.get_ref(column).ok()?.as_str().ok();
        let is_in_scope = self.scope.ids.as_ref().is_none_or(|ids| text(4).is_some_and(|id| ids.contains(id)));
        let wider = self.filter.network.and_then(|_| ResultFilter::parse_network(text(3)?));
        Ok((row.get(2)? && is_in_scope).then_some(Match { cursor: self.cursor, wider }))
    }
}

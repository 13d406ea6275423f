//! What one pass over a search's results tells: how many there are, where a page stands among them, and their trend.

use ipnet::IpNet;
use jiff::Timestamp;
use rusqlite::Row;

use super::database::Database;
use super::matching::kept_network;
use super::queue::JobKind;
use super::read::column;
use super::scan::{Cursor, Scan};
use super::trend::TrendBuilder;
use super::worker::Access;
use super::{Store, StoreError, Trend};
use crate::api::{ResultFilter, Tally};

impl Store {
    pub async fn tally(&self, filter: ResultFilter) -> Result<Tally, StoreError> {
        Ok(self.survey(filter, (), |(), _| Ok(())).await?.0)
    }

    /// Also counts the results that a list from `cursor` passes over.
    pub async fn tally_with_position(&self, filter: ResultFilter, cursor: Cursor) -> Result<(Tally, u64), StoreError> {
        let count = move |passed: &mut u64, row: &Row| {
            *passed += u64::from(Cursor::at(row)? >= cursor);
            Ok(())
        };
        self.survey(filter, 0, count).await
    }

    /// The trend ends with the filter's period, or now.
    pub async fn tally_with_trend(&self, filter: ResultFilter, now: Timestamp) -> Result<(Tally, Trend), StoreError> {
        let end_ms = filter.until.map_or(i64::MAX, |until| until.as_millisecond() - 1).min(now.as_millisecond());
        let trend = TrendBuilder::new(end_ms.max(0), filter.kind);
        let (tally, trend) = self.survey(filter, trend, TrendBuilder::add).await?;
        Ok((tally, trend.finish()))
    }

    async fn survey<T: Send + 'static>(
        &self,
        filter: ResultFilter,
        mut also: T,
        visit: impl Fn(&mut T, &Row) -> Result<(), StoreError> + Copy + Send + 'static,
    ) -> Result<(Tally, T), StoreError> {
        let wanted = filter.network;
        let (mut scan, mut tally) = (Scan::new(filter, None), Tally::default());
        while !scan.is_done() {
            let turn = move |database: &mut Database| {
                scan.turn(database, usize::MAX, |row| {
                    count(&mut tally, wanted, row).and_then(|()| visit(&mut also, row))
                })?;
                Ok((scan, tally, also))
            };
            (scan, tally, also) = self.queue().run(JobKind::Bulk, Access::Read, turn).await?;
        }
        Ok((tally, also))
    }
}

fn count(tally: &mut Tally, wanted: Option<IpNet>, row: &Row) -> Result<(), StoreError> {
    tally.results += 1;
    if tally.newest.is_none() {
        tally.newest = Timestamp::from_millisecond(row.get(column::TIME)?).ok();
    }
    if let Some(wider) = wanted.and_then(|wanted| kept_network(row).filter(|kept| !wanted.contains(kept))) {
        tally.truncated += 1;
        tally.truncated_to = Some(wider);
    }
    Ok(())
}

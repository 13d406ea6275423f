//! The results that the help desk and speedctl work on: this site's own, or the whole pool's.

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use ipnet::IpNet;
use jiff::Timestamp;

use super::figures::Figures;
use super::pool::{Pool, SAMPLE};
use super::trend::TrendBuilder;
use super::{Cursor, Store, StoreError, Trend};
use crate::api::{ResultFilter, ResultSummary, StoredResult, Tally};

type Pages<T> = BoxStream<'static, Result<Vec<T>, StoreError>>;

#[derive(Clone)]
pub struct Archive {
    pub store: Store,
    pool: Option<Pool>,
    /// Why it holds only this site's results, though all were asked for.
    away: Option<StoreError>,
}

impl Archive {
    pub fn of_this_site(store: &Store) -> Self {
        Self { store: store.clone(), pool: None, away: None }
    }

    /// This site's own if there is no pool, or it does not answer.
    pub async fn of_all_sites(store: &Store) -> Self {
        let Some(pool) = store.pool() else { return Self::of_this_site(store) };
        let away = pool.check().await.err();
        Self { store: store.clone(), pool: away.is_none().then(|| pool.clone()), away }
    }

    pub fn is_pooled(&self) -> bool {
        self.pool.is_some()
    }

    pub fn warning(&self) -> Option<String> {
        self.away.as_ref().map(|fault| format!("These are only this site’s own results, as {fault}."))
    }

    /// The newest first, each with its place in that order.
    pub fn summaries(&self, filter: ResultFilter, from: Option<Cursor>) -> Pages<(Cursor, ResultSummary)> {
        match &self.pool {
            Some(pool) => pool.summaries(filter, from).boxed(),
            None => self.store.summaries(filter, from).boxed(),
        }
    }

    /// The pool has no samples.
    pub fn export(&self, filter: ResultFilter, with_samples: bool) -> Pages<StoredResult> {
        match &self.pool {
            Some(pool) => pool.export(filter).map_ok(|page| page.into_iter().map(|item| item.1).collect()).boxed(),
            None => self.store.export(filter, with_samples).boxed(),
        }
    }

    /// It does not wait for a pool that was found to be away.
    pub async fn find(&self, id: &str) -> Result<Option<StoredResult>, StoreError> {
        match self.pool {
            Some(_) => self.store.find_in_full(id, false).await,
            None => self.store.find_here(id, false).await,
        }
    }

    pub async fn count(&self, filter: ResultFilter) -> Result<u64, StoreError> {
        match &self.pool {
            Some(pool) => pool.count(&filter, None).await,
            None => self.store.count(filter, None).await,
        }
    }

    /// The results that a list from `cursor` passes over.
    pub async fn count_up_to(&self, filter: ResultFilter, cursor: Cursor) -> Result<u64, StoreError> {
        match &self.pool {
            Some(pool) => pool.count(&filter, Some(cursor)).await,
            None => self.store.count(filter, Some(cursor)).await,
        }
    }

    /// Shows `visit` every match, in no fixed order.
    pub async fn fold<T: Send + 'static>(
        &self,
        filter: ResultFilter,
        mut state: T,
        visit: fn(&mut T, &Figures),
    ) -> Result<T, StoreError> {
        match &self.pool {
            Some(pool) => pool.visit(&filter, |figures| visit(&mut state, figures)).await.map(|()| state),
            None => self.store.fold(filter, state, visit).await,
        }
    }

    /// Never an estimate.
    pub async fn tally(&self, filter: ResultFilter) -> Result<Tally, StoreError> {
        match &self.pool {
            Some(pool) => pool.tally(&filter).await,
            None => Ok(self.fold(filter.clone(), Counter::new(&filter), Counter::add).await?.tally),
        }
    }

    /// The trend ends with the filter's period, or now. In a large pool, both may rest on a sample.
    pub async fn survey(&self, filter: ResultFilter, now: Timestamp) -> Result<(Tally, Trend), StoreError> {
        let end_ms = filter.until.map_or(i64::MAX, |until| until.as_millisecond() - 1).min(now.as_millisecond());
        let mut both = (Counter::new(&filter), TrendBuilder::new(end_ms.max(0), filter.kind));
        let add: fn(&mut (Counter, TrendBuilder), &Figures) = |(counter, trend), figures| {
            counter.add(figures);
            trend.add(figures);
        };
        let of_all = match &self.pool {
            Some(pool) => pool.sample(&filter, |figures| add(&mut both, figures)).await?,
            None => {
                both = self.store.fold(filter, both, add).await?;
                None
            }
        };
        let sample = of_all.as_ref().is_some_and(|tally| tally.results > SAMPLE).then_some(SAMPLE);
        Ok((of_all.unwrap_or(both.0.tally), Trend { sample, ..both.1.finish() }))
    }

    /// Either way, the results leave both the pool and their sites.
    pub async fn delete_matching(&self, filter: ResultFilter) -> Result<u64, StoreError> {
        let pooled = match &self.pool {
            Some(pool) => pool.delete_matching(&filter).await?,
            None => 0,
        };
        // Some of this site's may not have been sent yet.
        Ok(self.store.delete_matching(filter).await?.max(pooled))
    }
}

struct Counter {
    wanted: Option<IpNet>,
    tally: Tally,
}

impl Counter {
    fn new(filter: &ResultFilter) -> Self {
        Self { wanted: filter.network, tally: Tally::default() }
    }

    fn add(&mut self, figures: &Figures) {
        let tally = &mut self.tally;
        tally.results += 1;
        tally.newest = tally.newest.max(Timestamp::from_millisecond(figures.time_ms).ok());
        let kept = || figures.address.and_then(ResultFilter::parse_network);
        if let Some(wider) = self.wanted.and_then(|wanted| kept().filter(|kept| !wanted.contains(kept))) {
            tally.truncated += 1;
            tally.truncated_to = Some(wider);
        }
    }
}

//! The results that the help desk and speedctl work on: this site's own, or the whole pool's.

use std::pin::Pin;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::columns::{self, Column};
use super::figures::Figures;
use super::matching::Scope;
use super::pool::Pool;
use super::queue::JobKind;
use super::scan::{Match, Pages, Scan};
use super::worker::Access;
use super::write::BATCH;
use super::{Cursor, Store, StoreError};
use crate::model::{ResultFilter, ResultSummary, StoredResult};

/// Their ids go with every query. With a larger backlog, only this site's own results are searched.
const MAX_UNSENT: usize = 10_000;
/// Added to this site's `seq` in a list of all sites, to tell it from the pool's.
const LOCAL_SEQ: i64 = 1 << 62;
/// A whole result with its samples is far larger than a line of a list.
const DOCUMENTS_PER_SLICE: usize = 32;

/// With a pool, the results that this site has yet to send come from its own store, and all others from the pool.
#[derive(Clone)]
pub struct Archive {
    pub store: Store,
    pub(super) pool: Option<Pool>,
    /// Which of this site's own results it holds, and the time of the oldest.
    pub(super) scope: Scope,
    since: Option<Timestamp>,
    warning: Option<String>,
}

impl Archive {
    pub fn of_this_site(store: &Store) -> Self {
        Self { store: store.clone(), pool: None, scope: Scope::default(), since: None, warning: None }
    }

    /// This site's own if there is no pool, or it cannot be used.
    pub async fn of_all_sites(store: &Store) -> Self {
        let own = Self::of_this_site(store);
        let Some(shipper) = store.shipper() else { return own };
        let only_own = |cause| Some(format!("These are only this site’s own results, as {cause}."));
        if let Err(fault) = shipper.pool.check().await {
            return Self { warning: only_own(fault.to_string()), ..own };
        }
        // The pool can be searched even while this site's database fails.
        let unsent = store.queue().run(JobKind::Lookup, Access::Read, |database| database.unsent(MAX_UNSENT));
        let unsent = unsent.await.unwrap_or_default();
        if unsent.results.len() == MAX_UNSENT {
            return Self { warning: only_own(format!("the pool has yet to take {MAX_UNSENT} or more of them")), ..own };
        }
        Self {
            pool: Some(shipper.pool.without(unsent.results.iter().cloned().chain(unsent.deletions))),
            scope: Scope { site: Some(shipper.own_name.clone()), ids: Some(Arc::new(unsent.results)), ..own.scope },
            since: unsent.since,
            warning: shipper.fault().map(|fault| format!("Other sites’ latest results may be missing, as {fault}.")),
            store: own.store,
        }
    }

    pub fn is_pooled(&self) -> bool {
        self.pool.is_some()
    }

    /// Whether it holds only this site's results, though all were asked for.
    pub fn is_fallback(&self) -> bool {
        self.warning.is_some() && !self.is_pooled()
    }

    /// Words that can end a sentence about a count. A lone server needs none.
    pub fn reach(&self) -> &'static str {
        match (self.is_pooled(), self.store.is_one_of_several()) {
            (true, _) => ", across all sites",
            (false, true) => ", stored at this site",
            (false, false) => "",
        }
    }

    /// Why results may be missing.
    pub fn warning(&self) -> Option<String> {
        self.warning.clone()
    }

    pub fn summaries(&self, filter: ResultFilter, from: Option<Cursor>) -> Pages<ResultSummary> {
        let scan = self.scan(filter.clone(), self.local_cursor(from));
        let own = self.store.pages(scan, BATCH, columns::summary);
        match &self.pool {
            Some(pool) => merge(filter.limit, own, pool.summaries(filter, from)),
            None => own,
        }
    }

    /// The pool has no samples.
    pub fn export(&self, filter: ResultFilter, with_samples: bool) -> Pages<StoredResult> {
        let own = self.store.pages(self.scan(filter.clone(), None), DOCUMENTS_PER_SLICE, move |database, row| {
            database.stored_result(Column::seq.get(row)?, with_samples)
        });
        match &self.pool {
            Some(pool) => merge(filter.limit, own, pool.export(filter)),
            None => own,
        }
    }

    /// It does not wait for a pool that was found to be unreachable.
    pub async fn find(&self, id: &str) -> Result<Option<StoredResult>, StoreError> {
        match self.pool {
            Some(_) => self.store.find_in_full(id, false).await,
            None => self.store.find_here(id, false).await,
        }
    }

    pub async fn count(&self, filter: ResultFilter) -> Result<u64, StoreError> {
        self.count_from_newest(filter, None).await
    }

    /// The results that a list from `cursor` passes over.
    pub async fn count_up_to(&self, mut filter: ResultFilter, cursor: Cursor) -> Result<u64, StoreError> {
        filter.since = filter.since.max(Timestamp::from_millisecond(cursor.time_ms).ok());
        self.count_from_newest(filter, Some(cursor)).await
    }

    async fn count_from_newest(&self, filter: ResultFilter, up_to: Option<Cursor>) -> Result<u64, StoreError> {
        let (limit, mut count) = (filter.limit.unwrap_or(u64::MAX), 0);
        if let Some(pool) = &self.pool {
            count = pool.count(&filter, up_to).await?;
        }
        let up_to = self.local_cursor(up_to);
        let add =
            move |count: &mut u64, found: Match| *count += u64::from(up_to.is_none_or(|up_to| found.cursor >= up_to));
        Ok(self.store.fold_keys(self.scan(filter, None), count, add).await?.min(limit))
    }

    /// Shows `visit` every match, in no fixed order.
    pub async fn fold<T: Send + 'static>(
        &self,
        filter: ResultFilter,
        mut state: T,
        visit: fn(&mut T, &Figures),
    ) -> Result<T, StoreError> {
        if let Some(pool) = &self.pool {
            pool.visit(&filter, |figures| visit(&mut state, figures)).await?;
        }
        self.store.fold(self.scan(filter, None), state, visit).await
    }

    /// Either way, the results leave both the pool and their sites.
    pub async fn delete_matching(&self, filter: ResultFilter) -> Result<u64, StoreError> {
        let scope = Scope { ids: None, ..self.scope.clone() };
        let delete_own = self.store.queue().delete_matching(Scan::new(filter.clone(), scope, None));
        let Some(pool) = &self.pool else { return delete_own.await };
        // Counted first, as the other sites begin to delete once they see the filter.
        let count = self.count(filter.clone()).await?;
        let announced = pool.announce_deletion(filter.clone()).await?;
        delete_own.await?;
        self.store.record_deletions(vec![announced]).await?;
        while self.store.record_deletions(pool.delete_some(&filter).await?).await? > 0 {}
        Ok(count)
    }

    pub(super) fn scan(&self, mut filter: ResultFilter, from: Option<Cursor>) -> Scan {
        filter.since = filter.since.max(self.since);
        if self.scope.ids.as_ref().is_some_and(|ids| ids.is_empty()) {
            filter.limit = Some(0);
        }
        Scan::new(filter, self.scope.clone(), from)
    }

    fn local_cursor(&self, cursor: Option<Cursor>) -> Option<Cursor> {
        let offset = if self.is_pooled() { LOCAL_SEQ } else { 0 };
        cursor.map(|cursor| Cursor { seq: cursor.seq.saturating_sub(offset), ..cursor })
    }
}

/// Makes one list, newest first, of this site's and the pool's.
fn merge<T: Send + 'static>(limit: Option<u64>, own: Pages<T>, pooled: Pages<T>) -> Pages<T> {
    let items = |pages: Pages<T>, offset: i64| {
        let shifted = move |(cursor, item): (Cursor, T)| Ok((Cursor { seq: cursor.seq + offset, ..cursor }, item));
        pages.map_ok(move |page| stream::iter(page).map(shifted)).try_flatten().boxed().peekable()
    };
    let merged = stream::unfold((items(own, LOCAL_SEQ), items(pooled, 0)), |(mut own, mut pooled)| async {
        // An error ranks above every result, and the end of a list below.
        let rank = |next: Option<&Result<(Cursor, T), StoreError>>| {
            next.map(|next| next.as_ref().map(|item| item.0).map_err(drop))
        };
        let own_rank = rank(Pin::new(&mut own).peek().await);
        let pooled_rank = rank(Pin::new(&mut pooled).peek().await);
        let next = if own_rank > pooled_rank { own.next().await } else { pooled.next().await };
        Some((next?, (own, pooled)))
    });
    let limit = limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX);
    merged.take(limit).ready_chunks(BATCH).map(|page| page.into_iter().collect()).boxed()
}

//! The task that keeps the pool and this site's store in step.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::OptionFuture;

use super::connection::{Pool, User, within};
use super::write;
use crate::api::{Notice, PoolStatus};
use crate::store::StoreError;
use crate::store::database::Database;
use crate::store::outbox::{Backlog, Deletions, UnsentResult};
use crate::store::queue::{JobKind, Queue};
use crate::store::worker::Access;
use crate::store::write::BATCH;
use crate::sync::lock;

const REST: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(3);
/// With the pause before the next attempt, shipping resumes within 30 s of a hung pool's return.
const SHIPMENT_TIME: Duration = Duration::from_secs(25);

pub struct Shipper {
    pub pool: Pool,
    /// The site's name, or else the host's.
    own_name: String,
    queue: Arc<Queue>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    backlog: Backlog,
    /// `None` before the first attempt has ended.
    outcome: Option<Result<(), StoreError>>,
}

impl Shipper {
    pub fn start(pool: Pool, own_name: String, queue: Arc<Queue>) -> Arc<Self> {
        let shipper = Arc::new(Self { pool, own_name, queue, state: Mutex::default() });
        tokio::spawn(shipper.clone().keep_shipping());
        tokio::spawn(shipper.clone().keep_counting());
        shipper
    }

    pub fn status(&self) -> PoolStatus {
        let State { backlog, outcome } = &*lock(&self.state);
        let fault = outcome.as_ref().and_then(|outcome| outcome.as_ref().err()).map(|fault| {
            Notice::new(
                format!("Nothing is being shipped, as {fault}."),
                "Check the database and `[pool]`. Tests go on, and their results are sent when it is back.",
            )
        });
        let expired = (backlog.expired > 0).then(|| {
            Notice::new(
                format!("Results that expired here before they could be sent to the pool: {}.", backlog.expired),
                "A longer results.retention outlasts a longer outage of the pool.",
            )
        });
        PoolStatus {
            database: self.pool.name(),
            shipping: *outcome == Some(Ok(())),
            backlog: backlog.waiting,
            expired_unsent: backlog.expired,
            notes: fault.into_iter().chain(expired).collect(),
        }
    }

    /// Apart from shipping, so that the count stays current while the pool hangs.
    async fn keep_counting(self: Arc<Self>) {
        loop {
            let _ = self.count().await;
            tokio::time::sleep(REST).await;
        }
    }

    async fn count(&self) -> Result<(), StoreError> {
        let backlog = self.local(Access::Read, |database| database.backlog()).await?;
        lock(&self.state).backlog = backlog;
        Ok(())
    }

    async fn keep_shipping(self: Arc<Self>) {
        let (mut is_working, mut ahead) = (false, None);
        loop {
            let step = async {
                if !is_working {
                    self.pool.migrate().await?;
                }
                self.step(&mut ahead).await
            };
            let outcome = step.await;
            is_working = outcome.is_ok();
            self.note(outcome.clone().map(drop));
            match outcome {
                Ok(true) => {}
                Ok(false) => tokio::time::sleep(REST).await,
                Err(_) => tokio::time::sleep(RETRY).await,
            }
        }
    }

    fn note(&self, outcome: Result<(), StoreError>) {
        if lock(&self.state).outcome.replace(outcome.clone()).as_ref() != Some(&outcome) {
            match outcome {
                Ok(()) => tracing::info!(pool = self.pool.name(), "shipping results to the pool"),
                Err(error) => tracing::warn!(pool = self.pool.name(), %error, "cannot ship results"),
            }
        }
    }

    /// True if there may be more to do at once. In a backlog, the next results are read `ahead` while the pool takes these.
    async fn step(&self, ahead: &mut Option<Vec<UnsentResult>>) -> Result<bool, StoreError> {
        let read_before = ahead.take();
        let mut connection = self.pool.connection(User::Shipper).await?;
        let (pool, after) = (connection.identity.clone(), self.local(Access::Read, |d| d.last_deletion()).await?);
        let client = connection.client();

        let sql = format!(
            "SELECT (SELECT coalesce(max(number), 0) FROM speedd_deleted), max(number), array_agg(id)
             FROM (SELECT * FROM speedd_deleted WHERE number > $1 ORDER BY number LIMIT {BATCH}) next"
        );
        let row = within(SHIPMENT_TIME, client.query_one(&sql, &[&after])).await?;
        let ids = row.try_get::<_, Option<Vec<String>>>(2)?.unwrap_or_default();
        let has_deleted = !ids.is_empty();
        let deletions = Deletions { pool, newest: row.try_get(0)?, up_to: row.try_get(1)?, ids };
        self.local(Access::Write, move |database| database.follow_pool(&deletions)).await?;

        let parcel = self.local(Access::Read, |database| database.parcel(read_before)).await?;
        let read = |after_seq| self.local(Access::Read, move |database| database.unsent_results(after_seq));
        let has_shipped = !parcel.is_empty();
        let mut next = None;
        if has_shipped {
            let shipment = within(SHIPMENT_TIME, write::ship(client, &parcel, &self.own_name));
            let (shipped, read) = tokio::join!(shipment, OptionFuture::from(parcel.full_up_to().map(read)));
            shipped?;
            self.local(Access::Write, move |database| database.mark_sent(&parcel)).await?;
            next = read.transpose()?;
        }
        let has_expired = within(SHIPMENT_TIME, write::expire(client)).await?;
        connection.release();
        *ahead = next;
        Ok(has_deleted || has_shipped || has_expired)
    }

    async fn local<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(&mut Database) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.queue.run(JobKind::Bulk, access, work).await
    }
}

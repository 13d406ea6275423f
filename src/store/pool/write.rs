//! Every change to the pool: taking a shipment, deleting and expiring.

use serde::Serialize;
use tokio_postgres::Client;

use super::conditions::{Conditions, storable, stored_time};
use super::connection::{Pool, QUERY_TIME, User, within};
use super::schema::{Lock, begin};
use crate::api::{ResultFilter, ResultSummary};
use crate::store::StoreError;
use crate::store::matching::key;
use crate::store::outbox::{Parcel, UnsentOutage, UnsentResult};
use crate::text::folded;

/// Rows deleted in one transaction, which shipments wait behind.
const DELETED_AT_ONCE: u64 = 5000;

/// The columns that a shipment fills from a [`PoolRow`].
const COLUMNS: &str = "id, time, reference, download_mbps, upload_mbps, download_lower_bound, upload_lower_bound,
    idle_latency_ms, jitter_ms, download_latency_ms, upload_latency_ms, grade, trust, findings, address, provider, source,
    tool, method, kind, download_loss_percent, upload_loss_percent, site, plan, subscriber, download_percent,
    upload_percent, site_key, plan_key, subscriber_key, reference_key, reference_folded, provider_folded, extra_folded";

#[derive(Serialize)]
struct PoolRow {
    #[serde(flatten)]
    summary: ResultSummary,
    site_key: Option<String>,
    plan_key: Option<String>,
    subscriber_key: Option<String>,
    reference_key: Option<String>,
    reference_folded: Option<String>,
    provider_folded: Option<String>,
    extra_folded: Option<String>,
    #[serde(skip)]
    seconds_left: Option<f64>,
}

impl PoolRow {
    fn of(unsent: &UnsentResult, own_name: &str) -> Self {
        let mut row = unsent.summary.clone();
        row.site.get_or_insert_with(|| own_name.to_owned());
        let texts = [&mut row.reference, &mut row.provider, &mut row.user_agent, &mut row.site, &mut row.plan];
        texts.into_iter().chain([&mut row.subscriber]).flatten().for_each(|text| *text = storable(text));
        (row.tool, row.time) = (storable(&row.tool), stored_time(row.time.as_millisecond()));
        Self {
            site_key: row.site.as_deref().map(key),
            plan_key: row.plan.as_deref().map(key),
            subscriber_key: row.subscriber.as_deref().map(key),
            reference_key: row.reference.as_deref().map(key),
            reference_folded: row.reference.as_deref().map(folded),
            provider_folded: row.provider.as_deref().map(folded),
            extra_folded: unsent.extra.as_deref().map(|extra| storable(&folded(extra))),
            seconds_left: unsent.seconds_left,
            summary: row,
        }
    }
}

/// Sending a parcel twice changes nothing, so one whose commit was not heard of can be sent again.
pub async fn ship(client: &mut Client, parcel: &Parcel, own_name: &str) -> Result<(), StoreError> {
    let lock = if parcel.deletions.is_empty() { Lock::Shared } else { Lock::Exclusive };
    let transaction = begin(client, lock).await?;
    if !parcel.deletions.is_empty() {
        let note = "INSERT INTO speedd_deleted (id) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING";
        for sql in [note, "DELETE FROM speedd_stored WHERE id = ANY ($1)"] {
            transaction.execute(sql, &[&parcel.deletions]).await?;
        }
    }
    if !parcel.results.is_empty() {
        let rows: Vec<_> = parcel.results.iter().map(|unsent| PoolRow::of(unsent, own_name)).collect();
        let seconds_left: Vec<_> = rows.iter().map(|row| row.seconds_left).collect();
        let insert = format!(
            "INSERT INTO speedd_stored ({COLUMNS}, network, stored_by, expires)
             SELECT {COLUMNS}, address::inet, $2, now() + ($3::float8[])[ordinality] * interval '1 s'
             FROM json_populate_recordset(NULL::speedd_stored, $1::text::json) WITH ORDINALITY sent
             WHERE NOT EXISTS (SELECT FROM speedd_deleted WHERE speedd_deleted.id = sent.id) ORDER BY ordinality
             ON CONFLICT (id) DO UPDATE SET expires = excluded.expires"
        );
        transaction.execute(&insert, &[&serde_json::to_string(&rows)?, &own_name, &seconds_left]).await?;
        let ids: Vec<_> = rows.iter().map(|row| &row.summary.id).collect();
        let agents: Vec<_> = rows.iter().map(|row| &row.summary.user_agent).collect();
        let documents: Vec<_> = parcel.results.iter().map(|unsent| &unsent.document).collect();
        let insert = "INSERT INTO speedd_documents SELECT * FROM unnest($1::text[], $2::text[], $3::text[]) sent (id)
                      WHERE EXISTS (SELECT FROM speedd_stored WHERE speedd_stored.id = sent.id) ON CONFLICT DO NOTHING";
        transaction.execute(insert, &[&ids, &agents, &documents]).await?;
    }
    for UnsentOutage { server, start_ms, end_ms, ended, place, seconds_left, .. } in &parcel.outages {
        let insert = "INSERT INTO speedd_outages VALUES ($1, $2, $3, $4, $5, $6, now() + $7 * interval '1 s')
                      ON CONFLICT (watcher, server, start) DO UPDATE
                      SET (seconds, ended, place, expires) = ($4, $5, $6, excluded.expires)";
        let (start, seconds) = (stored_time(*start_ms), (end_ms - start_ms) as f64 / 1000.0);
        transaction.execute(insert, &[&own_name, server, &start, &seconds, ended, place, seconds_left]).await?;
    }
    Ok(transaction.commit().await?)
}

/// Deletes some of what any site's retention has run out for. False if nothing more is due.
pub async fn expire(client: &mut Client) -> Result<bool, StoreError> {
    let mut most = 0;
    for table in ["speedd_stored", "speedd_outages"] {
        let due = format!("SELECT ctid FROM {table} WHERE expires < now() ORDER BY expires LIMIT {DELETED_AT_ONCE}");
        let sql = format!("DELETE FROM {table} WHERE ctid = ANY (ARRAY({due} FOR UPDATE SKIP LOCKED))");
        most = most.max(client.execute(&sql, &[]).await?);
    }
    Ok(most == DELETED_AT_ONCE)
}

impl Pool {
    pub async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.delete_where(&Conditions::with_id(id)).await? > 0)
    }

    pub async fn delete_matching(&self, filter: &ResultFilter) -> Result<u64, StoreError> {
        self.delete_where(&Conditions::of(filter)).await
    }

    async fn delete_where(&self, conditions: &Conditions) -> Result<u64, StoreError> {
        let search = format!("SELECT id FROM speedd_stored WHERE {} LIMIT {DELETED_AT_ONCE}", conditions.sql);
        let mut deleted = 0;
        loop {
            let mut connection = self.connection(User::Operator).await?;
            let batch = async {
                // The search may be slow, so it runs outside the lock.
                let found = connection.client().query(&search, &conditions.values()).await?;
                let deletions = found.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
                let parcel = Parcel { deletions, ..Parcel::default() };
                ship(connection.client(), &parcel, "").await.map(|()| found.len() as u64)
            };
            let count = within(QUERY_TIME, batch).await?;
            connection.release();
            deleted += count;
            if count < DELETED_AT_ONCE {
                return Ok(deleted);
            }
        }
    }
}

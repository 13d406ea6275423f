//! The versions of the pool's schema, and the lock that orders all who write.

use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, GenericClient, Transaction};

use crate::store::StoreError;

const MIGRATIONS: &[&str] = &[include_str!("v1.sql")];
/// "speedd", as the key of an advisory lock.
const LOCK: i64 = 0x7370_6565_6464;

#[derive(Clone, Copy)]
pub enum Lock {
    /// Shipments run side by side.
    Shared,
    /// A migration or a deletion runs alone.
    Exclusive,
}

/// The pool's identity. It fails unless the schema is this release's, and its table of results can be read.
pub async fn check(client: &impl GenericClient) -> Result<String, StoreError> {
    let query = "SELECT version, identity, (SELECT 1 FROM speedd_stored WHERE false) FROM speedd_pool";
    let row = client.query_one(query, &[]).await?;
    let (found, known) = (row.try_get::<_, i32>(0)?, MIGRATIONS.len() as i32);
    if found != known {
        let age = if found > known { "a newer" } else { "an older" };
        return Err(StoreError::Pool(format!("it is from {age} speedd (schema {found}; this one uses {known})")));
    }
    Ok(row.try_get(1)?)
}

pub async fn begin(client: &mut Client, lock: Lock) -> Result<Transaction<'_>, StoreError> {
    let transaction = locked(client, lock).await?;
    check(&transaction).await?;
    Ok(transaction)
}

/// A pool that is current is only read, so a standby can be searched.
pub async fn migrate(client: &mut Client) -> Result<(), StoreError> {
    match client.query_one("SELECT version FROM speedd_pool", &[]).await {
        Ok(row) if row.try_get::<_, i32>(0)? as usize >= MIGRATIONS.len() => return Ok(()),
        Err(error) if error.code() != Some(&SqlState::UNDEFINED_TABLE) => return Err(error.into()),
        _ => {}
    }
    let transaction = locked(client, Lock::Exclusive).await?;
    let encoding: String = transaction.query_one("SHOW server_encoding", &[]).await?.try_get(0)?;
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        return Err(StoreError::Pool(format!("its encoding is {encoding}, and results need UTF8")));
    }
    // Another site may have been quicker. A query sees its tables, where the cache of names may not yet.
    let tables = "SELECT FROM pg_tables WHERE tablename = 'speedd_pool' AND schemaname = current_schema()";
    let version: i32 = match transaction.query_opt(tables, &[]).await? {
        Some(_) => transaction.query_one("SELECT version FROM speedd_pool", &[]).await?.try_get(0)?,
        None => 0,
    };
    for sql in MIGRATIONS.iter().skip(version as usize) {
        transaction.batch_execute(&format!("{sql}; UPDATE speedd_pool SET version = version + 1")).await?;
    }
    Ok(transaction.commit().await?)
}

async fn locked(client: &mut Client, lock: Lock) -> Result<Transaction<'_>, StoreError> {
    let transaction = client.transaction().await?;
    let function = match lock {
        Lock::Shared => "pg_advisory_xact_lock_shared",
        Lock::Exclusive => "pg_advisory_xact_lock",
    };
    // Each later statement must see what was committed during the wait. A site that dies must not keep the lock.
    let statements = format!(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '15s';
         SELECT {function}({LOCK})"
    );
    transaction.batch_execute(&statements).await?;
    Ok(transaction)
}

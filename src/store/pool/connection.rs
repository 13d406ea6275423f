//! Connections to the pool: few, verified, and never waited for long.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustls::{ClientConfig, RootCertStore};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::AbortHandle;
use tokio_postgres::Client;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::schema;
use crate::config::pool::PoolServer;
use crate::store::StoreError;
use crate::sync::lock;

/// A pool that takes longer to answer at all counts as away.
pub const ANSWER_TIME: Duration = Duration::from_secs(3);
pub const QUERY_TIME: Duration = Duration::from_secs(120);
/// A host that has vanished is noticed in this time, whatever is under way.
const SILENCE: Duration = Duration::from_secs(15);
const MOST_IDLE: usize = 2;

/// Each has connections of its own, so that none can hold up another.
#[derive(Clone, Copy)]
pub enum User {
    Shipper,
    /// Anyone who opens a result's link.
    Visitor,
    Operator,
}

#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    server: PoolServer,
    tls: MakeRustlsConnect,
    places: [Arc<Semaphore>; 3],
    idle: Mutex<Vec<Link>>,
}

/// Dropping it closes the socket, also in the middle of a query.
struct Link {
    client: Client,
    task: AbortHandle,
}

impl Drop for Link {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// It is closed unless it is released, as work that failed may have left it in any state.
pub struct Connection {
    link: Link,
    /// It differs for a database that was made anew.
    pub identity: String,
    pool: Pool,
    _place: OwnedSemaphorePermit,
}

impl Connection {
    pub fn client(&mut self) -> &mut Client {
        &mut self.link.client
    }

    pub fn release(self) {
        let mut idle = lock(&self.pool.0.idle);
        if idle.len() < MOST_IDLE {
            idle.push(self.link);
        }
    }
}

pub async fn within<T, E: Into<StoreError>>(
    time: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, StoreError> {
    let late = |_| StoreError::Pool(format!("it did not answer within {} s", time.as_secs()));
    tokio::time::timeout(time, work).await.map_err(late)?.map_err(Into::into)
}

impl Pool {
    pub fn new(mut server: PoolServer) -> Self {
        server.connection.application_name("speedd").connect_timeout(SILENCE / 2).tcp_user_timeout(SILENCE);
        server.connection.keepalives_idle(SILENCE / 3).keepalives_interval(SILENCE / 3);
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match server.authorities.is_empty() {
            true => rustls_native_certs::load_native_certs().certs,
            false => server.authorities.clone(),
        });
        let tls = ClientConfig::builder_with_provider(crate::net::crypto::provider())
            .with_safe_default_protocol_versions()
            .expect("the provider has cipher suites for them")
            .with_root_certificates(roots)
            .with_no_client_auth();
        let places = [1, 2, 4].map(|places| Arc::new(Semaphore::new(places)));
        Self(Arc::new(Shared { server, tls: MakeRustlsConnect::new(tls), places, idle: Mutex::default() }))
    }

    pub fn name(&self) -> String {
        self.0.server.name()
    }

    /// One that has just answered, from a pool whose schema is this release's.
    pub async fn connection(&self, user: User) -> Result<Connection, StoreError> {
        let time = if matches!(user, User::Shipper) { SILENCE } else { ANSWER_TIME };
        let checked = async {
            let place = self.0.places[user as usize].clone().acquire_owned().await.expect("it is never closed");
            let idle = std::iter::from_fn(|| lock(&self.0.idle).pop()).find(|link| !link.client.is_closed());
            let link = match idle {
                Some(link) => link,
                None => self.connect().await?,
            };
            let identity = schema::check(&link.client).await?;
            Ok::<_, StoreError>(Connection { link, identity, pool: self.clone(), _place: place })
        };
        within(time, checked).await
    }

    /// Also replaces the idle connections, which may be those of a server that has gone.
    pub async fn migrate(&self) -> Result<(), StoreError> {
        let mut link = within(SILENCE, self.connect()).await?;
        within(SILENCE, schema::migrate(&mut link.client)).await?;
        *lock(&self.0.idle) = vec![link];
        Ok(())
    }

    async fn connect(&self) -> Result<Link, StoreError> {
        let (client, connection) = self.0.server.connection.connect(self.0.tls.clone()).await?;
        let link = Link { client, task: tokio::spawn(connection).abort_handle() };
        // The server must give up what we have given up, and compiling a query takes longer than most of ours run.
        let settings =
            format!("SET statement_timeout = '{}s'; SET lock_timeout = '15s'; SET jit = off", QUERY_TIME.as_secs());
        link.client.batch_execute(&settings).await?;
        Ok(link)
    }
}

//! The store as the routes use it, and its work on single results.

use std::net::IpAddr;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::StoreError;
use super::clock::Now;
use super::database::Database;
use super::prepared::{NewResult, PreparedResult};
use super::provider::Providers;
use super::queue::{JobKind, Queue};
use super::worker::{Access, Worker};
use crate::api::{Notice, Storage, StoredResult, TestResult};
use crate::config::results::{AddressPrivacy, Results};
use crate::sync::lock;

const FILE_NAME: &str = "results.db";
const LONGEST_ID: usize = 64;

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    enabled: bool,
    privacy: AddressPrivacy,
    queue: Queue,
    health: Arc<Mutex<Storage>>,
    providers: Option<Providers>,
}

impl Store {
    /// Never fails: a database that cannot be used shows in [`Self::health`], and is tried again.
    pub fn open(config: &Results, state_dir: &Path) -> Self {
        let health = Arc::default();
        let worker = Worker::open(state_dir.join(FILE_NAME), config.clone(), Arc::clone(&health));
        Self(Arc::new(Shared {
            enabled: config.store,
            privacy: config.address,
            queue: Queue::start(worker),
            health,
            providers: config.provider_file().map(Providers::open),
        }))
    }

    pub fn enabled(&self) -> bool {
        self.0.enabled
    }

    /// `Ok` means that the result is on the disk. A failure takes a few seconds at most.
    pub async fn save(&self, new: NewResult) -> Result<(), StoreError> {
        if !self.enabled() {
            return Err(StoreError::Off);
        }
        let record = self.prepare(new)?;
        let insert = move |database: &mut Database| database.insert(&record, Now::read());
        self.queue().run(JobKind::Save, Access::Write, insert).await
    }

    /// The public form of a result, by its id or by one that it had before it was imported.
    pub async fn find(&self, id: &str) -> Result<Option<TestResult>, StoreError> {
        self.at_id(id, Access::Read, |database, seq| database.public_result(seq)).await
    }

    /// All that is stored of a result, for the operator.
    pub async fn find_in_full(&self, id: &str, with_samples: bool) -> Result<Option<StoredResult>, StoreError> {
        let read = move |database: &mut Database, seq| database.stored_result(seq, with_samples);
        self.at_id(id, Access::Read, read).await
    }

    /// False if there is no such result.
    pub async fn delete(&self, id: &str) -> Result<bool, StoreError> {
        let deleted = self.at_id(id, Access::Write, |database, seq| {
            database.delete(&[seq], Now::read())?;
            // The log still holds what was deleted.
            database.checkpoint()
        });
        Ok(deleted.await?.is_some())
    }

    pub fn provider(&self, address: IpAddr) -> Option<String> {
        self.0.providers.as_ref()?.name(address)
    }

    /// Picks up a new provider file. This blocks while it is read.
    pub fn refresh_providers(&self) {
        self.0.providers.iter().for_each(Providers::refresh);
    }

    pub fn health(&self) -> Storage {
        let mut health = lock(&self.0.health).clone();
        health.notes.extend(self.0.providers.as_ref().and_then(Providers::note));
        if !self.queue().is_running() {
            let message = "Storing results fails: the database's thread has ended.";
            health.problem = Some(Notice::new(message, "See the log, and restart speedd."));
        } else if self.queue().is_stalled() {
            let message = format!("Storing results fails: {}.", StoreError::Busy);
            health.problem = Some(Notice::new(message, "Check the disk that holds the state directory."));
        }
        health
    }

    /// Finishes what is queued, and leaves the database as one file.
    pub fn close(&self) {
        self.queue().close();
    }

    pub(super) fn prepare(&self, new: NewResult) -> Result<PreparedResult, StoreError> {
        PreparedResult::new(new, self.0.privacy)
    }

    pub(super) fn queue(&self) -> &Queue {
        &self.0.queue
    }

    async fn at_id<T: Send + 'static>(
        &self,
        id: &str,
        access: Access,
        work: impl FnOnce(&mut Database, i64) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<Option<T>, StoreError> {
        let id = id.trim().to_owned();
        if id.is_empty() || id.len() > LONGEST_ID {
            return Ok(None);
        }
        let outcome = self.queue().run(JobKind::Lookup, access, move |database| {
            database.locate(&id)?.map(|seq| work(database, seq)).transpose()
        });
        match outcome.await {
            Err(StoreError::Off) => Ok(None),
            outcome => outcome,
        }
    }
}

//! The thread that owns the database: it runs jobs in order, expires old results, and keeps
//! trying a database that fails.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::StoreError;
use super::clock::Now;
use super::database::{Database, PoolRetention};
use super::settings::ResultSettings;
use super::write::BATCH;
use crate::base::files::FileStamp;
use crate::base::sync::lock;
use crate::model::Storage;

const RETRY: Duration = Duration::from_secs(2);
const MAX_SWEEP_INTERVAL: Duration = Duration::from_secs(3600);
/// Between the batches of a long sweep, so that jobs can run.
const PAUSE: Duration = Duration::from_millis(5);

pub enum Message {
    Job(Box<dyn FnOnce(&mut Worker) + Send>),
    Close,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub struct Worker {
    path: PathBuf,
    settings: ResultSettings,
    site: Option<String>,
    pool_retention: Option<PoolRetention>,
    database: Option<Database>,
    /// Why the database is closed, or why the last write failed.
    fault: Option<StoreError>,
    /// The file as it was when it was refused.
    refused: Option<FileStamp>,
    next_sweep: Instant,
    next_retry: Instant,
    health: Arc<Mutex<Storage>>,
}

impl Worker {
    pub fn open(
        path: PathBuf,
        settings: &ResultSettings,
        site: Option<&str>,
        pool_retention: Option<PoolRetention>,
        health: Arc<Mutex<Storage>>,
    ) -> Self {
        let mut worker = Self {
            path,
            settings: settings.clone(),
            site: site.map(str::to_owned),
            pool_retention,
            database: None,
            fault: None,
            refused: None,
            next_sweep: Instant::now(),
            next_retry: Instant::now(),
            health,
        };
        worker.reopen();
        worker
    }

    pub fn run(mut self, messages: &Receiver<Message>) {
        loop {
            if Instant::now() >= self.next_maintenance() {
                self.maintain();
            }
            let wait = self.next_maintenance().saturating_duration_since(Instant::now());
            match messages.recv_timeout(wait) {
                Ok(Message::Job(job)) => job(&mut self),
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Message::Close) | Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        if let Some(database) = self.database.take() {
            database.close();
        }
    }

    /// Runs `work`, and learns from its outcome how the database is.
    pub fn with<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Database) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        if let Some(moved) = self.database.take_if(|database| database.was_moved()) {
            tracing::warn!(path = %self.path.display(), "the database was moved or replaced");
            moved.close();
            self.reopen();
        }
        let Some(database) = &mut self.database else {
            return Err(self.fault.clone().unwrap_or(StoreError::Off));
        };
        let outcome = work(database);
        match (&outcome, access) {
            (Err(StoreError::Rejected(_)), _) => {}
            (Err(fault), _) if fault.refuses_the_file() => self.set_fault(Some(fault.clone())),
            (Err(fault), Access::Write) => self.set_fault(Some(fault.clone())),
            // Only the probe ends a fault: a deletion also works on a database that is full.
            (Ok(_), Access::Write) => self.publish(),
            (_, Access::Read) => {}
        }
        outcome
    }

    fn next_maintenance(&self) -> Instant {
        match self.fault {
            Some(_) => self.next_retry,
            None => self.next_sweep,
        }
    }

    fn maintain(&mut self) {
        if self.database.is_none() && self.fault.is_some() {
            self.reopen();
        } else {
            if Instant::now() >= self.next_sweep {
                self.sweep();
            }
            if self.fault.is_some() && self.with(Access::Write, |d| d.probe(Now::read())).is_ok() {
                self.set_fault(None);
            }
        }
        self.next_retry = Instant::now() + RETRY;
    }

    fn sweep(&mut self) {
        let retention = self.settings.retention;
        let has_more = self.with(Access::Write, |database| {
            let has_more =
                database.expire(retention, Now::read())? == BATCH as u64 || database.index_older_results()?;
            if !has_more {
                // The log still holds what was deleted.
                database.checkpoint()?;
                database.connection.release_memory()?;
            }
            Ok(has_more)
        });
        let interval = retention
            .0
            .map_or(MAX_SWEEP_INTERVAL, |time| (time / 10).clamp(Duration::from_secs(1), MAX_SWEEP_INTERVAL));
        self.next_sweep = Instant::now()
            + match has_more {
                Ok(true) => PAUSE,
                Ok(false) | Err(StoreError::Off) => interval,
                Err(_) => RETRY,
            };
    }

    fn reopen(&mut self) {
        let stamp = FileStamp::of(&self.path);
        if stamp.is_some() && stamp == self.refused {
            return;
        }
        // With storing off, results from before can still be read and deleted, and still expire.
        if stamp.is_none() && !self.settings.store {
            return self.set_fault(None);
        }
        let opened = Database::open(&self.path, &self.settings).and_then(|mut database| {
            database.site = self.site.clone();
            database.set_pool_retention(self.pool_retention.clone()).map(|()| database)
        });
        let fault = opened.as_ref().err().cloned();
        self.database = opened.ok();
        self.set_fault(fault);
    }

    fn set_fault(&mut self, fault: Option<StoreError>) {
        if fault != self.fault {
            let path = self.path.display();
            match &fault {
                Some(fault) => tracing::error!(%path, %fault, "storing results fails"),
                None => tracing::info!(%path, "storing results works again"),
            }
            self.next_retry = Instant::now() + RETRY;
        }
        self.refused = None;
        if fault.as_ref().is_some_and(StoreError::refuses_the_file) {
            self.database = None;
            self.refused = FileStamp::of(&self.path);
        }
        self.fault = fault;
        self.publish();
    }

    fn publish(&self) {
        let notice = self.fault.as_ref().map(|fault| fault.notice(&self.path));
        let (problem, note) = match self.settings.store {
            true => (notice, None),
            false => (None, notice),
        };
        let health = Storage {
            enabled: self.settings.store,
            results: self.database.as_ref().map(|database| database.count),
            bytes: self.database.as_ref().map(Database::bytes_on_disk),
            problem,
            notes: note.into_iter().collect(),
        };
        *lock(&self.health) = health;
    }
}

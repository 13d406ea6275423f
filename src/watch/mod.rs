//! Watches this host's own line: probes each second, tests on a schedule, outages, and alerts.

mod alert;
mod alerter;
mod clock;
mod monitor;
mod place;
mod probe;
mod reading;
mod schedule;
mod state;
mod tester;
mod webhook;

use std::sync::Arc;

use anyhow::Context;
use jiff::Timestamp;

use crate::api::WatchStatus;
use crate::client::http::Target;
use crate::config::Config;
use crate::store::Store;
use alert::Alert;
use state::Shared;

/// A running watch.
pub struct Watch(Arc<Shared>);

impl Watch {
    /// `None` if no server is to be watched. Call it inside the runtime.
    pub async fn start(config: &Config, store: &Store) -> anyhow::Result<Option<Self>> {
        if !config.watch.is_on() {
            return Ok(None);
        }
        let servers =
            config.watch.servers.iter().map(|server| {
                Ok(Target::parse(&server.url)?.with_access(config.watch.insecure, server.token.as_deref()))
            });
        let servers = servers.collect::<anyhow::Result<_>>().context("watch.servers")?;
        let shared = Arc::new(Shared::load(config, servers, store.clone()).await);
        tokio::spawn(probe::each_second(shared.clone()));
        tokio::spawn(tester::on_schedule(shared.clone()));
        tokio::spawn(shared.clone().keep_saved());
        tokio::spawn(shared.clone().keep_expiring());
        tokio::spawn(webhook::deliver(shared.clone()));
        Ok(Some(Self(shared)))
    }

    pub fn status(&self) -> WatchStatus {
        self.0.status()
    }

    /// Writes what is still in memory to the database.
    pub async fn save(&self) {
        self.0.save().await;
    }

    pub async fn send_trial_alert(&self) -> anyhow::Result<()> {
        webhook::send(&self.0.alerts, &Alert::trial(Timestamp::now())).await
    }
}

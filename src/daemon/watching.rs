//! Starts the watch, and hands the server its side of it.

use futures_util::future::BoxFuture;

use crate::api::WatchStatus;
use crate::server::{App, Watching};
use crate::watch::Watch;

pub async fn start(app: &App) -> anyhow::Result<()> {
    if let Some(watch) = Watch::start(&app.config, &app.store).await? {
        app.watch.get_or_init(|| Box::new(watch));
    }
    Ok(())
}

impl Watching for Watch {
    fn status(&self) -> WatchStatus {
        Watch::status(self)
    }

    fn save(&self) -> BoxFuture<'_, ()> {
        Box::pin(Watch::save(self))
    }

    fn send_trial_alert(&self) -> BoxFuture<'_, anyhow::Result<()>> {
        Box::pin(Watch::send_trial_alert(self))
    }
}

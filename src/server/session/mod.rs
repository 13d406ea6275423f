//! speedd's own test: ties a client's requests together, samples them, and gives the result.

mod outcome;
mod pulse;
mod routes;
mod run;
mod sampler;
mod test;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use http::StatusCode;

pub use routes::{Doc, routes};

use self::pulse::Pulse;
use self::test::Test;
use super::{ApiError, App};
use crate::limits::TransferMeter;
use crate::sync::lock;

/// The tests that wait, run or have just ended. The limits bound the first two, and with them the third.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Arc<Test>>>);

impl Sessions {
    pub(super) fn find(&self, id: &str) -> Result<Arc<Test>, ApiError> {
        lock(&self.0).get(id).cloned().ok_or_else(unknown_test)
    }

    /// Counts an upload against a test's place, but not among its samples.
    pub fn probe_meter(&self, id: &str) -> Option<TransferMeter> {
        self.find(id).ok()?.probe_meter()
    }

    fn remove(&self, id: &str) {
        let test = lock(&self.0).remove(id);
        drop(test);
    }
}

fn unknown_test() -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, "unknown_test", "This test has ended, or its client was silent for too long.")
}

fn adopt(app: &Arc<App>, test: Arc<Test>) {
    tokio::spawn(watch(app.clone(), Arc::downgrade(&test)));
    lock(&app.tests.0).insert(test.id.clone(), test);
}

/// Samples a test until it is stopped or its client has gone.
async fn watch(app: Arc<App>, test: Weak<Test>) {
    let (mut pulse, mut is_loading) = (Pulse::new(), false);
    loop {
        let paused = if is_loading {
            pulse.pauses_until_tick().await
        } else {
            pulse.tick().await;
            Duration::ZERO
        };
        let Some(test) = test.upgrade() else { return };
        if test.tick(paused).is_break() {
            return app.tests.remove(&test.id);
        }
        is_loading = test.is_loading();
    }
}

//! Runs one test of a line against the first server that takes it, and records what it gives.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::time::interval;

use super::expectation::Expectation;
use super::failure::explain;
use super::line::{Line, now_ms};
use super::outcome::{failed_result, main_figures};
use super::probes::first_hop;
use super::state::Watcher;
use super::uplink::Sighting;
use crate::base::text::printable;
use crate::base::time_zone::timestamp;
use crate::client::engine::Progress;
use crate::client::http::Traffic;
use crate::client::servers::{Declined, Trouble};
use crate::model::{Details, FailureCause, IpFamily, NewTest, RateStatus, Source, TestClient, TestResult, WatchTest};
use crate::store::{NewResult, new_id};

/// How often the bytes of a running test are counted, and at every how many counts they are saved.
const COUNT_EVERY: Duration = Duration::from_millis(250);
const COUNTS_PER_SAVE: u32 = 8;

/// What one server made of the test.
struct Attempt {
    server: usize,
    start_ms: i64,
    result: TestResult,
    cause: Option<FailureCause>,
    first_hop: Option<IpAddr>,
    bytes: u64,
}

impl Attempt {
    fn has_figures(&self) -> bool {
        self.result.download.iter().chain(&self.result.upload).any(|load| load.mbps.is_some())
    }
}

pub async fn run(watcher: &Arc<Watcher>, line: &Line) {
    let _alone = watcher.testing.lock().await;
    let servers = begin(line);
    let mut kept: Option<Attempt> = None;
    for (number, &server) in servers.iter().enumerate() {
        let attempt = attempt(watcher, line, server, number + 1 < servers.len()).await;
        let has_figures = attempt.has_figures();
        if !has_figures {
            let (line, server) = (&line.settings.name, &line.settings.servers[server].name);
            tracing::warn!(line, server, "{}", printable(&attempt.result.summary));
        }
        // If all fail, the record tells of the server whose turn it was.
        kept = if has_figures { Some(attempt) } else { kept.or(Some(attempt)) };
        if has_figures || line.state().memory.schedule.is_capped(&line.settings, Timestamp::now()) {
            break;
        }
    }
    match kept {
        Some(attempt) => record(watcher, line, attempt).await,
        None => line.state().is_testing = false,
    }
}

/// The servers that may be tested now, in their turn. Those that do not answer their probes come last.
fn begin(line: &Line) -> Vec<usize> {
    let state = &mut *line.state();
    let is_asked_for = std::mem::take(&mut state.is_test_wanted);
    (state.is_testing, state.next_test_ms) = (true, None);
    if is_asked_for {
        state.expectations.fill(Expectation::default());
    }
    let mut order = state.memory.schedule.server_order();
    order.retain(|&index| state.memory.visits.wait_ms(&line.settings.servers[index].name, now_ms(), is_asked_for) == 0);
    let is_down: Vec<_> = state.monitor.servers().map(|server| server.outage.is_some()).collect();
    order.sort_by_key(|&index| is_down[index]);
    order
}

async fn attempt(watcher: &Arc<Watcher>, line: &Line, index: usize, has_another: bool) -> Attempt {
    let (server, name) = (&line.servers[index], &line.settings.servers[index].name);
    let first_hop = match server.peer().and_then(|peer| peer.ip()) {
        Some(address) => first_hop(address, line.settings.interface.as_deref()).await,
        None => None,
    };
    let (start_ms, was_public) = (now_ms(), server.is_public());
    line.state().memory.schedule.begin_test(start_ms, index);
    line.state().memory.visits.begin(name, start_ms, was_public);
    // So that a daemon that keeps crashing does not keep testing.
    watcher.save().await;

    let (outcome, bytes) = measure(watcher, line, index, has_another).await;
    let visits = &mut line.state().memory.visits;
    if server.is_public() && !was_public {
        visits.begin(name, start_ms, true);
    }
    match outcome.as_ref().map_err(Trouble::of) {
        Ok(_) => visits.was_served(name),
        Err(Trouble::Busy { retry_after }) => visits.was_refused(name, now_ms(), server.is_public(), retry_after),
        Err(Trouble::Refused) => visits.was_refused(name, now_ms(), server.is_public(), None),
        Err(Trouble::Dead | Trouble::NoInterface) => {}
    }
    let (result, cause) = match outcome.map_err(|error| explain(&error, server)) {
        Ok(result) => (result, None),
        Err((cause, text)) => (failed_result(line.settings.kind, &text), Some(cause)),
    };
    Attempt { server: index, start_ms, result, cause, first_hop, bytes }
}

/// Also gives the bytes, which it has counted against the cap.
async fn measure(watcher: &Watcher, line: &Line, index: usize, has_another: bool) -> (anyhow::Result<TestResult>, u64) {
    let expected = line.state().expectations[index].at(now_ms());
    let request = NewTest { kind: line.settings.kind, unstored: true, expected, ..NewTest::default() };
    let (traffic, queued) = (Traffic::default(), Notify::new());
    let follow = |progress: Progress| {
        let mut state = line.state();
        state.is_loaded = !matches!(progress, Progress::Queued { .. });
        match progress {
            Progress::Queued { .. } => queued.notify_one(),
            // The test's own load may starve the probes.
            Progress::Ping { .. } => state.monitor.replied(index, now_ms()),
            _ => {}
        }
    };
    let mut counted = 0;
    let mut count = |bytes: u64| {
        line.state().memory.schedule.add_bytes(Timestamp::now(), bytes as i64 - counted as i64);
        counted = bytes;
    };
    let mut test = Box::pin(line.servers[index].test(request, &traffic, follow));
    let (mut ticks, mut counts) = (interval(COUNT_EVERY), 0_u32);
    let outcome = loop {
        tokio::select! {
            outcome = &mut test => break outcome,
            () = queued.notified(), if has_another => break Err(Declined::Busy.into()),
            _ = ticks.tick() => {
                count(traffic.bytes());
                counts += 1;
                if counts.is_multiple_of(COUNTS_PER_SAVE) && line.state().is_loaded {
                    watcher.save_soon();
                }
            }
        }
    };
    drop(test);
    if let Ok(result) = &outcome {
        line.state().expectations[index].add(result, now_ms());
    }
    let bytes = outcome.as_ref().ok().and_then(|result| result.bytes).unwrap_or_else(|| traffic.bytes());
    count(bytes);
    line.state().is_loaded = false;
    (outcome, bytes)
}

async fn record(watcher: &Arc<Watcher>, line: &Line, attempt: Attempt) {
    let has_figures = attempt.has_figures();
    let Attempt { server, start_ms, result, cause, first_hop, bytes } = attempt;
    let name = &line.settings.servers[server].name;
    let (id, time, reference) = (new_id(), timestamp(start_ms), Some(name.clone()));
    let result = TestResult { id, time, reference, source: Source::Watch, tool: "watch".to_owned(), ..result };
    let mut test = main_figures(&result, &line.settings, name);
    test.cause = cause.or(test.cause);
    if has_figures {
        tracing::info!(
            line = test.line,
            server = name,
            download_mbps = test.download.mbps,
            upload_mbps = test.upload.mbps,
            "tested"
        );
        test.family = line.servers[server].peer().and_then(|peer| peer.ip()).map(IpFamily::of);
        let sighting = Sighting { first_hop, address: test.address, provider: test.provider.clone() };
        if test.family.is_some_and(|family| line.add_sighting(server, family, sighting)) {
            let measured = [&mut test.download, &mut test.upload].into_iter().filter(|rate| rate.mbps.is_some());
            measured.for_each(|rate| rate.status = RateStatus::Backup);
        }
        let ended_early = result.download.iter().chain(&result.upload).any(|load| load.as_expected);
        line.state().memory.schedule.add_measurement(Timestamp::now(), bytes, ended_early);
    }
    // Anyone with its link may read a result.
    let result = TestResult { client: TestClient { ip: None, ..result.client.clone() }, ..result };
    // The store logs its own failures, and shows them in the status.
    let _ = watcher.store.save(NewResult { result, samples: None, address: None, details: Details::default() }).await;
    add_test(watcher, line, test);
    watcher.save().await;
}

fn add_test(watcher: &Watcher, line: &Line, test: WatchTest) {
    let (state, judged) = (&mut *line.state(), test.clone().against_contract());
    // A test that fails because the line is down is no news.
    if test.failure.is_none() || state.monitor.outage().is_none() {
        let failed_before = state.memory.failed_in_a_row;
        state.memory.failed_in_a_row = if test.failure.is_some() { failed_before.saturating_add(1) } else { 0 };
        watcher.raise(line, state, |state, settings| {
            let judgement = state.memory.alerter.add_test(&judged, failed_before, line.servers.len(), settings);
            if judgement.wants_confirmation {
                state.memory.schedule.bring_forward();
            }
            judgement.alerts
        });
    }
    state.monitor.unsaved.tests.insert(test.time.as_millisecond(), test.clone());
    (state.memory.last_test, state.is_testing) = (Some(test), false);
    state.listeners.drain(..).for_each(|listener| drop(listener.send(judged.clone())));
}

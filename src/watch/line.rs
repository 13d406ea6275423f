//! One watched line: what its tasks share, and what it remembers across a restart.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use anyhow::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, oneshot};

use super::alerts::alerter::Alerter;
use super::expectation::Expectation;
use super::known::Known;
use super::monitor::Monitor;
use super::schedule::Schedule;
use super::settings::LineSettings;
use super::uplink::{Sighting, Uplinks};
use super::visits::Visits;
use crate::base::sync::lock;
use crate::base::time_zone::timestamp;
use crate::client::servers::Server;
use crate::model::{Hold, IpFamily, LineEvent, LineEventKind, Outage, WatchTest};
use crate::store::clock::DAY_MS;

/// A router that stays on another uplink for this long has a new provider.
const MAX_FAILOVER_MS: i64 = 3 * DAY_MS;

/// The watch goes by the wall clock, in Unix milliseconds, since that one also runs during a suspend.
pub fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

pub struct Line {
    pub settings: LineSettings,
    /// In the order of the configuration.
    pub servers: Vec<Server>,
    pub test_wanted: Notify,
    state: Mutex<LineState>,
}

pub struct LineState {
    pub monitor: Monitor,
    pub memory: LineMemory,
    /// For each server.
    pub known: Vec<Known>,
    pub expectations: Vec<Expectation>,
    /// When anything beyond the router last answered in each IP version, where the servers have both.
    pub family_heard_ms: [i64; 2],
    pub next_test_ms: Option<i64>,
    pub held: Option<Hold>,
    /// From a test's first attempt to its last.
    pub is_testing: bool,
    /// The line is under our own load, so probes say nothing of its latency and loss.
    pub is_loaded: bool,
    /// The user has asked for a test that has not begun.
    pub is_test_wanted: bool,
    /// Those who wait for the outcome of a test.
    pub listeners: Vec<oneshot::Sender<WatchTest>>,
}

/// What outlasts a restart.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LineMemory {
    pub schedule: Schedule,
    pub visits: Visits,
    pub alerter: Alerter,
    /// Those that last now.
    pub events: Vec<LineEvent>,
    pub last_test: Option<WatchTest>,
    pub failed_in_a_row: u32,
    uplinks: Uplinks,
    /// These two are current only in what [`LineState::saved`] gives.
    known: BTreeMap<String, Known>,
    last_outage: Option<Outage>,
}

impl Line {
    pub fn new(settings: LineSettings, mut memory: LineMemory) -> anyhow::Result<Self> {
        let servers = settings.servers.iter().map(|server| server.open(&settings)).collect::<anyhow::Result<_>>();
        let names: Vec<_> = settings.servers.iter().map(|server| server.name.clone()).collect();
        let known: Vec<_> = names.iter().map(|name| memory.known.remove(name).unwrap_or_default()).collect();
        let have_answered = known.iter().map(|known| known.is_speedd.is_some());
        let mut monitor = Monitor::new(&settings.name, names.iter().cloned().zip(have_answered), now_ms());
        monitor.last_outage = memory.last_outage.take();
        memory.schedule.take_servers(names, memory.last_test.as_ref().map(|test| test.server.as_str()));
        let state = LineState {
            monitor,
            memory,
            expectations: vec![Expectation::default(); known.len()],
            known,
            family_heard_ms: [0; 2],
            next_test_ms: None,
            held: None,
            is_testing: false,
            is_loaded: false,
            is_test_wanted: false,
            listeners: Vec::new(),
        };
        Ok(Self {
            servers: servers.context("watch.servers")?,
            settings,
            test_wanted: Notify::new(),
            state: state.into(),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, LineState> {
        lock(&self.state)
    }

    /// Begins or ends a failover. True if the router is on its backup line.
    pub fn add_sighting(&self, server: usize, family: IpFamily, sighting: Sighting) -> bool {
        let (state, now) = (&mut *self.state(), now_ms());
        let view = format!("{} {}", self.settings.servers[server].name, <&str>::from(family));
        let was_backup = state.failover().is_some();
        match state.memory.uplinks.is_backup(view, &sighting, was_backup) {
            Some(false) => state.end_event(LineEventKind::Failover, now),
            Some(true) => {
                let event = state.begin_event(&self.settings.name, LineEventKind::Failover, now);
                event.address = sighting.address.or(event.address);
                event.provider = sighting.provider.or(event.provider.take());
                let event = event.clone();
                state.monitor.unsaved.add_event(&event);
            }
            None => {}
        }
        state.failover().is_some()
    }

    pub fn begin_event(&self, kind: LineEventKind, start_ms: i64) {
        self.state().begin_event(&self.settings.name, kind, start_ms);
    }

    pub fn end_event(&self, kind: LineEventKind, end_ms: i64) {
        self.state().end_event(kind, end_ms);
    }
}

impl LineState {
    pub fn failover(&self) -> Option<&LineEvent> {
        self.memory.events.iter().find(|event| event.kind == LineEventKind::Failover)
    }

    pub fn expire_failover(&mut self, now: i64) {
        if self.failover().is_some_and(|event| now - event.start.as_millisecond() > MAX_FAILOVER_MS) {
            self.memory.uplinks = Uplinks::default();
            self.end_event(LineEventKind::Failover, now);
        }
    }

    /// Gives the one that lasts, if there is one.
    fn begin_event(&mut self, line: &str, kind: LineEventKind, start_ms: i64) -> &mut LineEvent {
        let events = &mut self.memory.events;
        let index = events.iter().position(|event| event.kind == kind).unwrap_or_else(|| {
            tracing::warn!(line, event = <&str>::from(kind), "an event has begun");
            let (line, start) = (line.to_owned(), timestamp(start_ms));
            let event = LineEvent { line, kind, start, end: None, provider: None, address: None };
            self.monitor.unsaved.add_event(&event);
            events.push(event);
            events.len() - 1
        });
        &mut events[index]
    }

    fn end_event(&mut self, kind: LineEventKind, end_ms: i64) {
        for event in self.memory.events.extract_if(.., |event| event.kind == kind) {
            tracing::info!(line = event.line, event = <&str>::from(kind), "an event has ended");
            self.monitor.unsaved.add_event(&LineEvent { end: Some(timestamp(end_ms).max(event.start)), ..event });
        }
    }

    pub fn last_outage(&self) -> Option<Outage> {
        self.monitor.lasting().max_by_key(|outage| outage.start).or(self.monitor.last_outage.as_ref()).cloned()
    }

    pub fn saved(&self) -> LineMemory {
        // Whoever reads this has missed the end of an outage that lasts now.
        let ended = |outage: Outage| match outage.end {
            None => Outage { end: Some(timestamp(outage.span_ms()[1])), cut_short: true, ..outage },
            Some(_) => outage,
        };
        LineMemory {
            known: self.monitor.servers().map(|server| server.url).zip(self.known.iter().cloned()).collect(),
            last_outage: self.last_outage().map(ended),
            ..self.memory.clone()
        }
    }
}

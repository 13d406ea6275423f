//! Computes the report's figures from the record.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::time::divide;
use crate::api::{LineReport, RateReport, SetApart, Share, Shares, Standing, WatchTest};
use crate::config::watch::Watch;
use crate::store::watch::{History, Probes};

/// The evening lasts from this hour to midnight.
const EVENING_HOUR: i8 = 18;

/// A period of the record, with its figures.
pub struct Review {
    pub history: History,
    pub report: LineReport,
    pub zone: TimeZone,
}

pub fn review(history: History, config: &Watch, zone: TimeZone) -> Review {
    let [since, until] = history.period.map(timestamp);
    let time = divide(&history, config.servers.len());
    let share = |part: i64, whole: i64| (whole > 0).then(|| 100.0 * part as f64 / whole as f64);
    let seen = time.watched - time.unknown;
    let mut probes = Probes::default();
    history.probes.values().flatten().for_each(|(_, sums)| probes += *sums);
    let mut servers: Vec<_> = config.servers.iter().map(|server| &server.url).collect();
    for server in history.probes.keys().chain(history.tests.iter().map(|test| &test.server)) {
        if !servers.contains(&server) {
            servers.push(server);
        }
    }
    let rates = |direction: usize| rates(&history.tests, direction, config.contract_mbps()[direction], &zone);
    let report = LineReport {
        since,
        until,
        time_zone: until.to_zoned_datetime(zone.clone()).strftime("%:Q").to_string(),
        servers: servers.into_iter().cloned().collect(),
        watched_seconds: time.watched as f64 / 1000.0,
        watched_percent: share(time.watched, history.period[1] - history.period[0]).unwrap_or(0.0),
        outside_seconds: time.outside as f64 / 1000.0,
        unknown_seconds: time.unknown as f64 / 1000.0,
        availability_percent: share(seen - time.outside, seen),
        latency_ms: probes.mean_ms(),
        loss_percent: probes.loss_percent(),
        tests: history.tests.len(),
        download: rates(0),
        upload: rates(1),
        outages: history.outages.clone(),
    };
    Review { history, report, zone }
}

fn rates(tests: &[WatchTest], direction: usize, contract_mbps: Option<f64>, zone: &TimeZone) -> RateReport {
    let shares = |is_full: bool| {
        let (mut evening, mut rest) = (Vec::new(), Vec::new());
        for test in tests.iter().filter(|test| test.kind.is_full() == is_full) {
            let is_evening = zone.to_datetime(test.time).hour() >= EVENING_HOUR;
            (if is_evening { &mut evening } else { &mut rest }).extend(test.readings()[direction].counted_mbps());
        }
        let all = [evening.as_slice(), &rest].concat();
        let [all, evening, rest] = [all, evening, rest].map(|rates| share(rates, contract_mbps));
        Shares { all, evening, rest }
    };
    let count = |standing| tests.iter().filter(|test| test.readings()[direction].standing == standing).count();
    let set_apart = SetApart {
        failed: count(Standing::Failed),
        home: count(Standing::Home),
        lower_bound: count(Standing::LowerBound),
        doubtful: count(Standing::Doubtful),
    };
    RateReport { contract_mbps, full: shares(true), quick: shares(false), set_apart }
}

fn share(rates: Vec<f64>, contract_mbps: Option<f64>) -> Share {
    let reached = |percent: f64| {
        let least = contract_mbps.filter(|_| !rates.is_empty())? * percent / 100.0;
        Some(100.0 * rates.iter().filter(|&&mbps| mbps >= least).count() as f64 / rates.len() as f64)
    };
    let (reached_80_percent, reached_90_percent) = (reached(80.0), reached(90.0));
    Share { tests: rates.len(), median_mbps: median(rates), reached_80_percent, reached_90_percent }
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

pub fn timestamp(ms: i64) -> Timestamp {
    Timestamp::from_millisecond(ms).unwrap_or_default()
}

//! When the next test is due, and how much data the tests use.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::settings::LineSettings;
use super::store::MINUTE_MS;
use crate::base::time_zone::{self, timestamp};

/// Each interval differs from `every` by up to this share, so that watchers do not fall into step.
const SPREAD: f64 = 0.1;
/// A test that is due waits a moment after a start or a suspend, for the network to come up.
const SETTLING_MS: std::ops::Range<i64> = 2000..6000;
const MONTH_S: f64 = 30.44 * 86_400.0;
/// A request and a hop's ping, with their replies and IP headers.
const PROBE_BYTES: f64 = 450.0;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    last_start_ms: Option<i64>,
    /// When the last test that gave a figure ended.
    last_measured: Option<Timestamp>,
    /// The servers that were configured, and the one whose turn it is.
    servers: Vec<String>,
    next_server: usize,
    /// The local calendar month of `month_bytes`.
    month: (i16, i8),
    month_bytes: u64,
    /// What a recent test used, on average.
    usual_bytes: Option<u64>,
    /// What the last test used in which no load ended early. The next may need as much.
    full_bytes: Option<u64>,
}

impl Schedule {
    /// A server that is new in the configuration is tested at once. An earlier release knew only the `last_tested`.
    pub fn take_servers(&mut self, servers: Vec<String>, last_tested: Option<&str>) {
        let is_unchanged = self.servers.is_empty() && servers.iter().any(|name| Some(name.as_str()) == last_tested);
        if let Some(new) = servers.iter().position(|name| !is_unchanged && !self.servers.contains(name)) {
            self.next_server = new;
            self.bring_forward();
        }
        self.servers = servers;
    }

    pub fn bring_forward(&mut self) {
        self.last_start_ms = None;
    }

    /// However many tests were missed, one is due. No server may be tested before `earliest`.
    pub fn next_ms(&self, settings: &LineSettings, now: i64, earliest: i64) -> i64 {
        let interval = settings.every.as_millis() as f64 * rand::random_range(1.0 - SPREAD..1.0 + SPREAD);
        // A start that lies in the future came from a wrong clock.
        let due = self.last_start_ms.map_or(now, |start| start.min(now) + interval as i64);
        let mut due = due.max(earliest + rand::random_range(SETTLING_MS));
        let zone = time_zone::local();
        while settings.quiet_hours.contain(zone.to_datetime(timestamp(due)).time()) {
            due += MINUTE_MS;
        }
        due
    }

    /// All of them, from the one whose turn it is.
    pub fn server_order(&self) -> Vec<usize> {
        (0..self.servers.len()).map(|offset| (self.next_server + offset) % self.servers.len()).collect()
    }

    pub fn has_measured_since(&self, time: Timestamp) -> bool {
        self.last_measured >= Some(time)
    }

    pub fn month_bytes(&self, now: Timestamp) -> u64 {
        if self.month == month_of(now) { self.month_bytes } else { 0 }
    }

    /// Whether another test would pass the monthly cap.
    pub fn is_capped(&self, settings: &LineSettings, now: Timestamp) -> bool {
        let after_the_next = self.month_bytes(now).saturating_add(self.usual_bytes.max(self.full_bytes).unwrap_or(1));
        settings.monthly_bytes.is_some_and(|cap| after_the_next > cap)
    }

    pub fn expected_monthly_bytes(&self, settings: &LineSettings) -> Option<u64> {
        let tests = MONTH_S * (1.0 - settings.quiet_hours.share()) / settings.every.as_secs_f64();
        let in_tests = ((tests * self.usual_bytes? as f64) as u64).min(settings.monthly_bytes.unwrap_or(u64::MAX));
        Some(in_tests.saturating_add((MONTH_S * PROBE_BYTES) as u64 * settings.servers.len() as u64))
    }

    pub fn begin_test(&mut self, now: i64, server: usize) {
        (self.last_start_ms, self.next_server) = (Some(now), server + 1);
    }

    /// Call it while the test runs, so that one that is killed counts too.
    pub fn add_bytes(&mut self, now: Timestamp, bytes: i64) {
        (self.month_bytes, self.month) = (self.month_bytes(now).saturating_add_signed(bytes), month_of(now));
    }

    /// A test has given figures, with so many bytes.
    pub fn add_measurement(&mut self, now: Timestamp, bytes: u64, ended_early: bool) {
        self.last_measured = Some(now);
        self.full_bytes = if ended_early { self.full_bytes } else { Some(bytes) };
        self.usual_bytes = Some(self.usual_bytes.map_or(bytes, |usual| usual / 4 * 3 + bytes / 4));
    }
}

fn month_of(time: Timestamp) -> (i16, i8) {
    let local = time_zone::local().to_datetime(time);
    (local.year(), local.month())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 60 * MINUTE_MS;
    /// In the middle of a month.
    const NOW: i64 = 1_800_000_000_000;

    fn line(toml: &str) -> LineSettings {
        toml::from_str::<crate::watch::WatchSettings>(toml).unwrap().lines().remove(0)
    }

    #[test]
    fn the_next_test_is_one_interval_after_the_last_or_soon() {
        for (last, least, most) in [
            (None, 1, 15_000),
            (Some(NOW - 500 * HOUR), 1, 15_000),
            (Some(NOW - HOUR / 2), 24 * MINUTE_MS, 36 * MINUTE_MS),
            (Some(NOW + 500 * HOUR), 54 * MINUTE_MS, 66 * MINUTE_MS),
        ] {
            let wait = Schedule { last_start_ms: last, ..Schedule::default() }.next_ms(&line(""), NOW, NOW) - NOW;
            assert!((least..=most).contains(&wait), "{last:?}: {wait}");
        }
    }

    #[test]
    fn no_test_is_due_in_the_quiet_hours() {
        let settings = line("quiet_hours = '22:00-07:00'");
        for now in (0..24).map(|hour| NOW + hour * HOUR) {
            let due = Schedule::default().next_ms(&settings, now, now);
            assert!((7..22).contains(&time_zone::local().to_datetime(timestamp(due)).hour()) && due - now <= 10 * HOUR);
        }
    }

    #[test]
    fn the_cap_holds_until_the_next_month() {
        let settings = line("monthly_bytes = 1000");
        let mut schedule = Schedule::default();
        for is_capped in [false, false, true] {
            schedule.add_bytes(timestamp(NOW), 300);
            schedule.add_measurement(timestamp(NOW), 300, false);
            assert_eq!(schedule.is_capped(&settings, timestamp(NOW)), is_capped);
        }
        assert!(!schedule.is_capped(&settings, timestamp(NOW + 31 * 24 * HOUR)));
    }

    #[test]
    fn the_cap_leaves_room_for_a_test_of_full_length() {
        let mut schedule = Schedule::default();
        for (bytes, ended_early) in [(400, false), (130, true), (130, true)] {
            schedule.add_bytes(timestamp(NOW), bytes);
            schedule.add_measurement(timestamp(NOW), bytes as u64, ended_early);
        }
        assert!(schedule.is_capped(&line("monthly_bytes = 1000"), timestamp(NOW)));
    }
}

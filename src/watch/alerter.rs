//! Decides which alerts are raised, and when each may be sent. It does no I/O and reads no clock.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::alert::Alert;
use super::clock::timestamp;
use super::monitor::Monitor;
use crate::api::{Outage, Place, Standing, WatchTest};
use crate::config::alerts::Alerts;

/// So many messages may be sent at once, and after them one in each interval.
const BURST: i64 = 4;
const INTERVAL_MS: i64 = 15 * 60_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Alerter {
    /// The outages that were announced, and await their recovery. One that is not a server's stands for all servers.
    announced: Vec<Outage>,
    slow_in_a_row: u32,
    /// The newest alerts that are yet to be sent.
    waiting: VecDeque<Alert>,
    /// How many older ones have made room for those, and when the first was raised.
    dropped: Option<(u64, Timestamp)>,
    /// When a whole burst may be sent again.
    rested_ms: i64,
}

impl Alerter {
    /// Call it after each tick. True if it raised an alert.
    pub fn look_at(&mut self, monitor: &Monitor, config: &Alerts, now: i64) -> bool {
        let is_line = |outage: &Outage| outage.place != Place::Server;
        let position = |outage: &Outage| monitor.servers().position(|server| server.url == outage.server);
        let is_line_up = (0..monitor.servers().count()).any(|index| monitor.is_answering(index));
        let mut raised = Vec::new();

        self.announced.retain(|outage| {
            let Some(index) = position(outage) else { return false };
            let is_over = if is_line(outage) { is_line_up } else { monitor.is_answering(index) };
            if is_over {
                // After a restart, the record has this outage in two parts.
                let recorded = monitor.last_outage.clone().filter(|last| last.start == outage.start && !last.cut_short);
                let seconds = (now - outage.start.as_millisecond()) as f64 / 1000.0;
                let ended = recorded.unwrap_or_else(|| Outage { end: Some(timestamp(now)), seconds, ..outage.clone() });
                raised.push(Alert::recovery(timestamp(now), ended));
            }
            !is_over
        });
        for outage in monitor.servers().filter_map(|server| server.outage.as_ref()) {
            let covers = |other: &Outage| other.server == outage.server || is_line(other) && is_line(outage);
            let is_long = outage.seconds >= config.after.0.as_secs_f64();
            if is_long && !(is_line(outage) && is_line_up) && !self.announced.iter().any(covers) {
                raised.push(Alert::outage(timestamp(now), outage));
                self.announced.push(outage.clone());
            }
        }
        let has_raised = !raised.is_empty();
        raised.into_iter().for_each(|alert| self.raise(alert));
        has_raised
    }

    /// A test that shows neither a slow line nor a fast one leaves the count as it is.
    pub fn add_test(&mut self, test: &WatchTest, config: &Alerts) {
        let thresholds = [config.download_below_mbps, config.upload_below_mbps];
        let judged = || test.readings().into_iter().zip(thresholds).filter(|(_, least)| *least > 0.0);
        let is_slow = judged().any(|(reading, least)| {
            matches!(reading.standing, Standing::Counted | Standing::Home) && reading.mbps < Some(least)
        });
        if is_slow {
            self.slow_in_a_row += 1;
            if self.slow_in_a_row == config.slow_tests {
                self.raise(Alert::slow(test, self.slow_in_a_row));
            }
        } else if judged().all(|(reading, least)| reading.mbps >= Some(least))
            && std::mem::take(&mut self.slow_in_a_row) >= config.slow_tests
        {
            self.raise(Alert::speed_recovery(test));
        }
    }

    fn raise(&mut self, alert: Alert) {
        self.waiting.push_back(alert);
        if self.waiting.len() > BURST as usize
            && let Some(oldest) = self.waiting.pop_front()
        {
            self.dropped.get_or_insert((0, oldest.time)).0 += 1;
        }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len() + self.dropped.map_or(0, |(count, _)| count as usize)
    }

    /// What may be sent now. More alerts than may be sent become one summary.
    pub fn next(&mut self, now: i64) -> Option<Alert> {
        self.rested_ms = self.rested_ms.clamp(now, now + BURST * INTERVAL_MS);
        let allowed = (now + BURST * INTERVAL_MS - self.rested_ms) / INTERVAL_MS;
        let (oldest, latest) = self.waiting.front().zip(self.waiting.back()).filter(|_| allowed > 0)?;
        if self.waiting() as i64 <= allowed {
            return Some(oldest.clone());
        }
        let since = self.dropped.map_or(oldest.time, |(_, time)| time);
        Some(Alert { id: format!("{}-summary", latest.id), ..Alert::summary(self.waiting() as u64, since, latest) })
    }

    /// The alert that [`Self::next`] gave has arrived. It stood for the oldest ones.
    pub fn sent(&mut self, alert: &Alert) {
        self.rested_ms += INTERVAL_MS;
        let dropped = self.dropped.map_or(0, |(count, _)| count);
        self.dropped = self.dropped.filter(|_| dropped > alert.count).map(|(_, time)| (dropped - alert.count, time));
        self.waiting.drain(..self.waiting.len().min(alert.count.saturating_sub(dropped) as usize));
    }
}

#[cfg(test)]
mod tests {
    use super::super::alert::Event;
    use super::super::monitor::FirstHop;
    use super::*;
    use crate::api::{Kind, Reading};

    /// What is sent while two servers answer only in the seconds for which `is_up` holds.
    fn sent(seconds: i64, is_up: impl Fn(usize, i64) -> bool) -> Vec<Alert> {
        const START: i64 = 1_800_000_000_000;
        let config: Alerts = toml::from_str("after = '5 s'").unwrap();
        let (mut monitor, mut alerter) = (Monitor::new(["a".into(), "b".into()], START), Alerter::default());
        let mut sent = Vec::new();
        for (second, now) in (0..seconds).map(|second| (second, START + second * 1000)) {
            monitor.tick(now, FirstHop::Answered);
            alerter.look_at(&monitor, &config, now);
            (0..2).filter(|&index| is_up(index, second)).for_each(|index| monitor.replied(index, now + 9, None));
            while let Some(alert) = alerter.next(now).filter(|_| is_up(0, second)) {
                alerter.sent(&alert);
                sent.push(alert);
            }
        }
        sent
    }

    #[test]
    fn a_line_that_fails_raises_one_alert_for_all_servers_even_beside_a_dead_one() {
        let events = |alerts: Vec<Alert>| -> Vec<_> {
            alerts.into_iter().map(|alert| (alert.event, alert.outage.unwrap().place)).collect()
        };
        let line = [(Event::Outage, Place::Outside), (Event::Recovery, Place::Outside)];
        assert_eq!(events(sent(60, |_, second| !(10..14).contains(&second) && !(20..40).contains(&second))), line);
        let beside_dead = events(sent(60, |index, second| index == 0 && !(20..40).contains(&second)));
        assert_eq!(beside_dead, [(Event::Outage, Place::Server), line[0], line[1]]);
    }

    #[test]
    fn a_flapping_line_sends_few_messages_that_cover_every_alert() {
        let sent = sent(3 * 3600, |_, second| second >= 7200 || second % 20 < 10);
        assert!(sent.len() <= 4 + 9, "{}", sent.len());
        assert_eq!(sent.iter().map(|alert| alert.count).sum::<u64>(), 2 * 360);
        assert!(sent.last().unwrap().message.contains("The line is back"));
    }

    #[test]
    fn only_tests_that_show_a_slow_line_make_a_row() {
        use Standing::{Counted, Doubtful, LowerBound};
        let config: Alerts = toml::from_str("download_below_mbps = 50\nslow_tests = 2").unwrap();
        let mut alerter = Alerter::default();
        for (mbps, standing, raised) in [
            (10.0, Counted, 0),
            (90.0, Counted, 0),
            (10.0, Counted, 0),
            (10.0, LowerBound, 0),
            (10.0, Doubtful, 0),
            (10.0, Counted, 1),
            (10.0, Counted, 1),
            (90.0, Counted, 2),
        ] {
            let reading = Reading { mbps: Some(mbps), range_mbps: None, standing };
            let test = WatchTest {
                id: String::new(),
                time: Timestamp::UNIX_EPOCH,
                server: String::new(),
                kind: Kind::Full,
                download: reading,
                upload: reading,
                idle_latency_ms: None,
                failure: None,
            };
            alerter.add_test(&test, &config);
            assert_eq!(alerter.waiting(), raised);
        }
    }
}

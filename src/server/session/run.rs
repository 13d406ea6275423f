//! An admitted test: feeds its course with samples, and carries out what the course decides.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::sampler::{Count, Sampler};
use crate::api::{Direction, Phase, Report, TestPath};
use crate::limits::{Lease, TransferMeter};
use crate::measure::{Choices, Course, Recording, Tick};
use crate::net::{Connection, HttpVersion};

/// Meters one transfer for the limits and for the test.
pub type Transfer = (TransferMeter, Count);

pub struct Run {
    course: Course,
    sampler: Sampler,
    /// Given up as soon as the last transfer is over.
    lease: Option<Lease>,
    start: Instant,
    last_motion: Instant,
    step_number: u32,
    pace: Option<u64>,
    /// The version and the encryption of the last request.
    protocol: (HttpVersion, bool),
}

impl Run {
    pub fn new(choices: Choices, lease: Lease, via_proxy: bool) -> Self {
        let mut course = Course::new(choices);
        course.route_mut().via_proxy = via_proxy;
        // It may have been freed while the test stood in the queue.
        tokio::spawn(crate::net::prepare_payload());
        let now = Instant::now();
        Self {
            step_number: course.step().number,
            course,
            sampler: Sampler::new(),
            lease: Some(lease),
            start: now,
            last_motion: now,
            pace: None,
            protocol: (HttpVersion::H1, false),
        }
    }

    pub fn course(&self) -> &Course {
        &self.course
    }

    /// Seconds since admission, to a tenth of a millisecond.
    pub fn now(&self) -> f64 {
        (self.start.elapsed().as_secs_f64() * 1e4).round() / 1e4
    }

    /// Nothing once the test is done, as then it holds no place.
    pub fn motionless_for(&self) -> Option<Duration> {
        self.lease.as_ref().map(|_| self.last_motion.elapsed())
    }

    pub fn hear(&mut self, report: Report, connection: &Arc<Connection>) {
        if let Some(lease) = &self.lease {
            lease.keep_alive();
            self.sampler.watch_reports(connection);
        }
        self.protocol = (connection.http, connection.tls);
        if matches!(self.course.step().phase, Phase::Inspect | Phase::Idle) {
            self.note_min_rtt();
        }
        self.course.hear(report, self.now());
        self.follow_course();
    }

    pub fn transfer(&mut self, step: u32, direction: Direction, connection: &Arc<Connection>) -> Option<Transfer> {
        let current = self.course.step();
        let lease = self.lease.as_ref().filter(|_| current.number == step && current.direction == Some(direction))?;
        let tally = lease.meter(direction);
        self.course.transfer_began(self.now());
        let route = self.course.route_mut();
        route.multiplexed |= connection.http != HttpVersion::H1;
        // One connection with another algorithm is enough to mention.
        if route.congestion_control.as_ref().is_none_or(|name| name == "bbr") {
            route.congestion_control = connection.congestion_control();
        }
        let count = self.sampler.watch_load(connection);
        // A new connection's handshake is the best sample of bare packets.
        self.note_min_rtt();
        Some((tally, count))
    }

    fn note_min_rtt(&mut self) {
        let route = self.course.route_mut();
        route.min_rtt_ms = route.min_rtt_ms.into_iter().chain(self.sampler.min_rtt_ms()).reduce(f64::min);
    }

    pub fn probe_meter(&self) -> Option<TransferMeter> {
        self.lease.as_ref().map(|lease| lease.meter(Direction::Upload))
    }

    pub fn direction(&self) -> Option<Direction> {
        self.course.step().direction
    }

    pub fn tick(&mut self, paused: Duration) {
        let Some(lease) = &self.lease else { return };
        let tick = Tick { paused_ms: paused.as_millis() as u32, ..self.sampler.tick(self.now(), self.direction()) };
        if tick.bytes > 0 || tick.carried > 0 {
            self.last_motion = Instant::now();
            lease.keep_alive();
        }
        self.course.tick(tick);
        self.follow_course();
    }

    fn follow_course(&mut self) {
        let (step, pace) = (self.course.step(), self.course.pace());
        if pace != self.pace {
            self.pace = pace;
            self.sampler.pace(pace);
        }
        if step.number != self.step_number {
            self.step_number = step.number;
            self.end_transfers();
        }
        if step.phase == Phase::Done && self.lease.take().is_some_and(|lease| lease.shared()) {
            self.course.mark_shared();
        }
    }

    fn end_transfers(&mut self) {
        // A proxy's connections may serve others next.
        self.sampler.end_transfers(!self.course.recording().is_proxied());
    }

    pub fn finished(&self) -> Option<(Recording, TestPath)> {
        let recording = self.lease.is_none().then(|| self.course.recording().clone())?;
        let (proxied, (http, tls)) = (recording.is_proxied(), self.protocol);
        let path = TestPath {
            http: if proxied { recording.client_http.clone() } else { Some(http.to_string()) },
            tls: (!proxied).then_some(tls),
            congestion_control: recording.route.congestion_control.clone().filter(|_| !proxied),
            streams: Some(recording.choices.streams()),
            proxied,
        };
        Some((recording, path))
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.sampler.pace(None);
        self.end_transfers();
    }
}

//! Steers one test from phase to phase. It alone decides; clients only follow its steps.

use crate::analysis::Analysis;
use crate::both;
use crate::figures::{Direction, Point};
use crate::finding::Fault;
use crate::hop_samples::HopSamples;
use crate::packet_log::PacketLog;
use crate::protocol::{Choices, Failure, Kind, Live, Phase, Report, Step};
use crate::recording::{Load, Recording, Route, Tick};
use crate::stats::round;
use crate::thresholds::*;
use crate::{loss, packet_loss, packet_plan};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Stage {
    Inspect,
    Idle,
    /// An idle phase that lasts for the whole test.
    Stability,
    /// The client has yet to start the load.
    Awaiting(Direction),
    Load(Direction),
    Probe(Direction),
    Both,
    Done,
}

pub struct Controller {
    recording: Recording,
    stage: Stage,
    stage_start: f64,
    step_number: u32,
    failures: u32,
    live: Option<Live>,
    /// The rate of the direction under load, or else of the last one.
    mbps: f64,
}

impl Controller {
    pub fn new(choices: Choices) -> Self {
        let recording = Recording { choices, ..Recording::default() };
        Self { recording, stage: Stage::Inspect, stage_start: 0.0, step_number: 0, failures: 0, live: None, mbps: 0.0 }
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    pub fn route_mut(&mut self) -> &mut Route {
        &mut self.recording.route
    }

    pub fn packets_mut(&mut self) -> &mut PacketLog {
        &mut self.recording.packets
    }

    pub fn live(&self) -> Option<Live> {
        self.live
    }

    pub fn step(&self) -> Step {
        let (phase, direction) = match self.stage {
            Stage::Inspect => (Phase::Inspect, None),
            Stage::Idle | Stage::Stability => (Phase::Idle, None),
            Stage::Awaiting(direction) | Stage::Load(direction) => match direction {
                Direction::Download => (Phase::Download, Some(direction)),
                Direction::Upload => (Phase::Upload, Some(direction)),
            },
            Stage::Probe(direction) => (Phase::Loss, Some(direction)),
            Stage::Both => (Phase::Both, Some(Direction::Download)),
            Stage::Done => (Phase::Done, None),
        };
        let pause_ms = match self.stage {
            Stage::Stability => packet_plan::stability_pause_ms(&self.recording),
            Stage::Idle => IDLE_PAUSE_MS,
            Stage::Load(_) | Stage::Both if self.mbps < SLOW_LINE_MBPS => 2 * self.timing().report_pause_ms,
            _ => self.timing().report_pause_ms,
        };
        let streams = direction.map_or(0, |_| self.streams());
        let bytes = direction.map_or(0, |direction| self.transfer_bytes(direction));
        let upload_bytes = (self.stage == Stage::Both).then(|| self.transfer_bytes(Direction::Upload));
        Step { number: self.step_number, phase, direction, streams, bytes, upload_bytes, pause_ms }
    }

    fn timing(&self) -> &'static Timing {
        self.recording.choices.kind.timing()
    }

    fn streams(&self) -> u32 {
        let streams = self.recording.choices.streams();
        match self.stage {
            // Each stream sends one small upload per round trip; together, half of the rate at most.
            Stage::Probe(Direction::Upload) => {
                let in_flight = self.half_rate() * self.recording.base_rtt_ms() / 1e3;
                ((in_flight / loss::upload_bytes(&self.recording) as f64) as u32).clamp(1, streams)
            }
            Stage::Both => streams.min(STREAMS_EACH_WAY),
            _ => streams,
        }
    }

    /// Bytes a second.
    fn half_rate(&self) -> f64 {
        self.mbps * 1e6 / 8.0 / 2.0
    }

    /// The bytes a second to which the server must hold the download, during the loss probe.
    pub fn pace(&self) -> Option<u64> {
        (self.stage == Stage::Probe(Direction::Download)).then(|| self.half_rate() as u64)
    }

    fn transfer_bytes(&self, direction: Direction) -> u64 {
        let path = &self.recording.path;
        // Through a buffer, transfers stay short, or they would arrive in a few great lumps.
        let lasting = |seconds: f64, least: u64| {
            let seconds = seconds.max(BUFFERED_ROUND_TRIPS * self.recording.base_rtt_ms() / 1e3);
            ((2.0 * self.half_rate() * seconds) as u64 / u64::from(self.streams())).max(least)
        };
        let probe_bytes = loss::upload_bytes(&self.recording);
        let cap = path.largest_upload.unwrap_or(UPLOAD_BYTES).clamp(probe_bytes, UPLOAD_BYTES);
        match direction {
            Direction::Download if self.recording.may_hold_replies() => {
                lasting(BUFFERED_DOWNLOAD_S, SMALLEST_BUFFERED_DOWNLOAD).min(LARGEST_BUFFERED_DOWNLOAD)
            }
            Direction::Download => DOWNLOAD_BYTES,
            Direction::Upload if self.stage == Stage::Probe(direction) => probe_bytes,
            Direction::Upload if path.buffers_requests => lasting(BUFFERED_UPLOAD_S, SMALLEST_BUFFERED_UPLOAD).min(cap),
            Direction::Upload => cap,
        }
    }

    /// A transfer of the current step has reached the server.
    pub fn transfer_began(&mut self, now: f64) {
        if let Stage::Awaiting(direction) = self.stage {
            self.recording.load_mut(direction).start = now;
            self.stage = Stage::Load(direction);
        }
    }

    /// Takes what is plausible from a client's report.
    pub fn hear(&mut self, report: Report, now: f64) {
        // The client's clock starts later than ours, so none of its samples lies ahead.
        let is_plausible =
            |[t, value]: &Point, most: f64| (0.0..=now + CLOCK_SLACK_S).contains(t) && (0.0..=most).contains(value);
        let pings = report.pings.into_iter().filter(|ping| is_plausible(ping, LONGEST_PING_MS));
        insert(&mut self.recording.pings, pings);
        if let Some(heard) = report.first_hop {
            self.recording.first_hop.get_or_insert(HopSamples::new(heard.kind)).hear(heard, now);
        }
        if let Some(replies) = &report.replies {
            self.recording.packets.note_replies(replies, now);
        }
        let counts = report.received.into_iter().filter(|count| is_plausible(count, 1e15));
        match (&mut self.recording.both, self.stage) {
            // The last counts wait in the upload's queue until after the end.
            (Some([download, _]), _) => insert(&mut download.received, counts),
            (None, Stage::Load(direction @ Direction::Download)) => {
                insert(&mut self.recording.load_mut(direction).received, counts)
            }
            _ => {}
        }
        if self.stage == Stage::Done {
            return;
        }
        self.recording.hidden |= report.hidden;
        if let Some(http) = report.http.filter(|http| ["1.1", "2", "3"].contains(&http.as_str())) {
            self.recording.client_http = Some(http);
        }
        if let Stage::Load(direction) = self.stage {
            let load = self.recording.load_mut(direction);
            insert(&mut load.busy, Some([round(now, 3), report.busy]).filter(|busy| is_plausible(busy, 1.0)));
            let pause = Some([round(now, 3), report.paused_ms]).filter(|_| report.paused_ms > 0.0);
            insert(&mut load.pauses, pause.filter(|pause| is_plausible(pause, LONGEST_PING_MS)));
        }
        if let (Stage::Inspect, Some(path)) = (self.stage, report.path) {
            self.recording.path = path;
            self.begin_idle(now);
        }
        for failure in report.failures {
            self.count_failure(failure, now);
        }
    }

    /// Takes the server's samples of the download and the upload, and moves on if it is time to.
    pub fn tick(&mut self, ticks: [Tick; 2]) {
        let (now, waited) = (ticks[0].t, ticks[0].t - self.stage_start);
        match self.stage {
            Stage::Inspect if waited >= LONGEST_INSPECTION_S => self.begin_idle(now),
            Stage::Stability => {
                self.recording.idle[1] = now;
                if waited >= packet_plan::stability_s(&self.recording) {
                    self.begin_load_after(None, now);
                }
            }
            Stage::Idle if packet_plan::are_awaited(&self.recording, waited) => self.recording.idle[1] = now,
            Stage::Idle => {
                self.recording.idle[1] = now;
                let (pings, wanted) = (self.recording.idle_pings().len(), self.timing().idle_pings);
                if pings >= wanted || pings >= wanted / 2 && waited >= USUAL_IDLE_S || waited >= LONGEST_IDLE_S {
                    self.begin_load_after(None, now);
                }
            }
            Stage::Awaiting(direction) if waited >= LONGEST_SILENCE_S => self.fail(direction, Fault::Silent, now),
            Stage::Load(direction) => self.tick_load(direction, ticks[direction as usize]),
            Stage::Both => self.tick_both(ticks),
            Stage::Probe(direction) => {
                self.recording.load_mut(direction).probe.push(ticks[direction as usize]);
                if loss::is_probe_finished(&self.recording, direction, now) {
                    self.begin_load_after(Some(direction), now);
                }
            }
            Stage::Inspect | Stage::Awaiting(_) | Stage::Done => {}
        }
    }

    fn tick_load(&mut self, direction: Direction, tick: Tick) {
        let load = self.recording.load_mut(direction);
        load.ticks.push(tick);
        if load.is_overcounted() {
            return self.fail(direction, Fault::Overcounted, tick.t);
        }
        let Some(analysis) = Analysis::of(&self.recording, direction) else { return };
        let (is_finished, recent) = (analysis.is_finished(), analysis.signals.recent_mbps());
        let estimate = analysis.estimate.filter(|estimate| estimate.seconds() >= SHORTEST_LIVE_WINDOW_S);
        if analysis.signals.silent_s() >= LONGEST_SILENCE_S || is_finished && analysis.estimate.is_none() {
            return self.fail(direction, Fault::Silent, tick.t);
        }

        let needs_probe = analysis.needs_probe();
        self.mbps = estimate.map_or(recent, |estimate| estimate.mbps);
        let ramp_end_s = estimate.map(|estimate| round(estimate.from, 2));
        self.live = Some(Live { mbps: round(recent, 2), estimate: round(self.mbps, 2), ramp_end_s, upload_mbps: None });
        if is_finished {
            // Half of the mean would still fill a varying line at times.
            self.mbps = estimate.map_or(recent, |estimate| estimate.range_mbps[0].max(estimate.mbps / 4.0));
            if needs_probe && !packet_loss::replaces_probe(&mut self.recording, direction) {
                self.enter(Stage::Probe(direction), tick.t);
            } else {
                self.begin_load_after(Some(direction), tick.t);
            }
        }
    }

    fn tick_both(&mut self, ticks: [Tick; 2]) {
        let (now, loads) = (ticks[0].t, self.recording.both.get_or_insert_default());
        loads.iter_mut().zip(ticks).for_each(|(load, tick)| load.ticks.push(tick));
        let silent = Direction::ALL.into_iter().find(|direction| loads[*direction as usize].bytes() == 0);
        self.live = both::live(&self.recording);
        match silent {
            Some(direction) if now - self.stage_start >= LONGEST_SILENCE_S => self.fail(direction, Fault::Silent, now),
            _ if both::end(&self.recording).is_some_and(|end| now >= end) => self.finish(now),
            _ => {}
        }
    }

    fn count_failure(&mut self, failure: Failure, now: f64) {
        // A failure does not name its direction, so beside an upload it counts against the download.
        let direction = match self.stage {
            Stage::Awaiting(direction) | Stage::Load(direction) => direction,
            Stage::Both => Direction::Download,
            _ => return,
        };
        if failure.step != self.step_number {
            return;
        }
        let size = self.transfer_bytes(direction);
        let may_be_capped = failure.status == Some(413) || failure.status.is_none() && self.recording.is_proxied();
        let smaller = SMALLER_UPLOADS.into_iter().find(|smaller| *smaller < size);
        self.failures += 1;
        if direction == Direction::Upload && may_be_capped && smaller.is_some() {
            (self.recording.path.largest_upload, self.recording.path.refused_upload) = (smaller, Some(size));
            self.begin_load(direction, now);
        } else if self.failures > self.streams() + 1 {
            self.fail(direction, failure.status.map_or(Fault::Broken, Fault::Status), now);
        }
    }

    fn fail(&mut self, direction: Direction, fault: Fault, now: f64) {
        if let Some(loads) = &mut self.recording.both {
            loads[direction as usize].fault = Some(fault);
            return self.finish(now);
        }
        self.recording.load_mut(direction).fault = Some(fault);
        self.begin_load_after(Some(direction), now);
    }

    fn begin_idle(&mut self, now: f64) {
        self.recording.idle = [now, now];
        self.enter(if self.recording.choices.kind == Kind::Stability { Stage::Stability } else { Stage::Idle }, now);
    }

    fn begin_load_after(&mut self, finished: Option<Direction>, now: f64) {
        let remaining: &[Direction] = match finished {
            None => &Direction::ALL,
            Some(Direction::Download) => &[Direction::Upload],
            Some(Direction::Upload) => &[],
        };
        match remaining.iter().find(|direction| self.recording.choices.includes(**direction)) {
            Some(direction) => self.begin_load(*direction, now),
            None if self.recording.choices.kind == Kind::Both && self.recording.has_worked_both_ways() => {
                self.recording.both = Some([(); 2].map(|()| Load { start: now, ..Load::default() }));
                self.enter(Stage::Both, now);
            }
            None => self.finish(now),
        }
    }

    fn finish(&mut self, now: f64) {
        self.recording.end = now;
        self.enter(Stage::Done, now);
    }

    fn begin_load(&mut self, direction: Direction, now: f64) {
        *self.recording.load_mut(direction) = Load { start: now, ..Load::default() };
        self.mbps = 0.0;
        self.enter(Stage::Awaiting(direction), now);
    }

    fn enter(&mut self, stage: Stage, now: f64) {
        // The download's probe goes on over the same connections, which the server slows down.
        if stage != Stage::Probe(Direction::Download) {
            self.step_number += 1;
        }
        (self.stage, self.stage_start, self.failures, self.live) = (stage, now, 0, None);
    }
}

/// Keeps a series in order of time, as two connections may deliver reports out of order.
fn insert(series: &mut Vec<Point>, points: impl IntoIterator<Item = Point>) {
    for point in points.into_iter().take(MOST_POINTS.saturating_sub(series.len())) {
        series.insert(series.partition_point(|[t, _]| *t <= point[0]), point);
    }
}

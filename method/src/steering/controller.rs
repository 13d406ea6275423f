//! Carries out a list of phases. It alone decides; clients only follow its steps.

use super::confirming::Confirmation;
use super::phases::{Flow, PhasePlan, Until};
use super::sizes;
use crate::data::{
    Choices, Direction, Expected, Failure, Fault, Length, Live, Load, Loss, Observer, Outline, PacketLog, Phase, Point,
    Reaction, Recording, Report, Route, Step, Tick,
};
use crate::limits::*;
use crate::load::analysis::Analysis;
use crate::load::estimate::Estimate;
use crate::load::queue_fill::QueueFill;
use crate::load::{both, loss, signals};
use crate::packets;
use crate::route::policer;
use crate::shaping::steps;
use crate::stats::{self, round};

/// Below this the reports would be a load of their own, so they come half as often.
const SLOW_LINE_MBPS: f64 = 10.0;

#[derive(Default)]
pub struct Controller {
    recording: Recording,
    phases: Vec<PhasePlan>,
    index: usize,
    step_number: u32,
    state: PhaseState,
    /// The rate of the direction under load, or else of the last one.
    mbps: f64,
    /// The last load's losses may be the line's own.
    may_be_lossy: bool,
    may_be_policed: bool,
    /// Its queue may be longer than its sender made it.
    may_hide_queue: bool,
    /// Its figure, unless it failed.
    figure: Option<Estimate>,
}

#[derive(Default)]
struct PhaseState {
    start: f64,
    /// A transfer has reached the server.
    has_begun: bool,
    failures: u32,
    live: Option<Live>,
    next_analysis: f64,
    estimate: Option<Estimate>,
    /// Until the load has been judged against it.
    expected: Option<Expected>,
}

impl Controller {
    pub fn new(choices: Choices) -> Self {
        Self::with_phases(choices, PhasePlan::list(choices))
    }

    pub fn with_phases(choices: Choices, phases: Vec<PhasePlan>) -> Self {
        let mut controller = Self { recording: Recording { choices, ..Default::default() }, phases, ..Self::default() };
        controller.begin(0.0);
        controller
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
        self.state.live
    }

    pub fn outline(&self) -> Outline {
        Outline::of(&self.phases)
    }

    /// `None` once the test is done.
    fn phase(&self) -> Option<&PhasePlan> {
        self.phases.get(self.index)
    }

    fn until(&self) -> Option<Until> {
        Some(self.phase()?.until)
    }

    fn flow(&self) -> Option<Flow> {
        self.phase()?.flows.first().copied()
    }

    /// The direction whose rate is being measured, once its transfers run.
    fn measured(&self) -> Option<Direction> {
        let is_measuring = self.state.has_begun && matches!(self.until()?, Until::RateKnown(_));
        Some(self.flow().filter(|_| is_measuring)?.direction)
    }

    pub fn step(&self) -> Step {
        let (number, direction) = (self.step_number, self.flow().map(|flow| flow.direction));
        let idle = Step {
            number,
            phase: Phase::Done,
            direction,
            streams: 0,
            bytes: 0,
            upload_bytes: None,
            pace_mbps: None,
            large_probes: self.until() == Some(Until::PlaceKnown),
            pause_ms: 100,
        };
        let Some(phase) = self.phase() else { return idle };
        let is_loaded = self.measured().is_some()
            || matches!(phase.until, Until::PlaceKnown | Until::SharesKnown | Until::QueueKnown | Until::CurveKnown);
        let pause_ms = match phase.until {
            Until::Seconds(seconds) => packets::plan::stability_pause_ms(&self.recording, seconds),
            // A short load needs its pings sooner.
            _ if self.state.expected.is_some() => phase.report_ms / 2,
            _ if is_loaded && self.mbps < SLOW_LINE_MBPS => 2 * phase.report_ms,
            _ => phase.report_ms,
        };
        let bytes_per_s = self.mbps * 1e6 / 8.0 / f64::from(phase.streams);
        let size = |flow: &Flow| sizes::transfer_bytes(&self.recording, flow.direction, bytes_per_s);
        let (streams, bytes) = match self.pace_for(Observer::Receiver) {
            Some(pace) if phase.until == Until::CurveKnown => {
                let paced =
                    Some(sizes::paced_upload_bytes(&self.recording, pace)).filter(|_| self.recording.choices.browser);
                let bytes = paced.unwrap_or(u64::MAX).min(size(&phase.flows[0]));
                let pace_mbps = Some(round(pace * 8e-6, 3));
                return Step { phase: phase.name, streams: phase.streams, bytes, pace_mbps, pause_ms, ..idle };
            }
            // A receiver cannot pace, so each stream sends one small transfer per round trip.
            Some(pace) => {
                let bytes = loss::probe_bytes(&self.recording);
                (((pace * self.recording.base_rtt_ms() / 1e3 / bytes as f64) as u32).clamp(1, phase.streams), bytes)
            }
            None => (phase.streams, phase.flows.first().map_or(0, size)),
        };
        Step { phase: phase.name, streams, bytes, upload_bytes: phase.flows.get(1).map(size), pause_ms, ..idle }
    }

    fn pace_for(&self, observer: Observer) -> Option<f64> {
        let (share, flow) = (self.phase()?.pace?, self.flow().filter(|flow| flow.observer == observer)?);
        let mbps = match self.until()? {
            Until::QueueKnown => self.figure?.mbps * QueueFill::pace(self.fill(flow.direction)),
            Until::CurveKnown => self.figure?.mbps * steps::share(self.recording.load(flow.direction)?),
            _ => self.mbps,
        };
        Some(share * mbps * 1e6 / 8.0)
    }

    fn fill(&self, direction: Direction) -> Option<QueueFill> {
        QueueFill::of(&self.recording, self.recording.load(direction)?)
    }

    /// Whether this end must send as most others do: ever more until a packet is lost, and then less.
    pub fn backs_off(&self) -> bool {
        let is_past_line = || self.pace().zip(self.figure).is_some_and(|(pace, it)| pace as f64 * 8e-6 > it.mbps);
        self.until() == Some(Until::QueueKnown) || self.until() == Some(Until::CurveKnown) && is_past_line()
    }

    /// The bytes a second to which this end must hold what it sends.
    pub fn pace(&self) -> Option<u64> {
        self.pace_for(Observer::Sender).map(|pace| pace as u64)
    }

    /// A transfer of the current step has reached the server, and the route names its algorithm.
    pub fn transfer_began(&mut self, now: f64) {
        let is_first = !std::mem::replace(&mut self.state.has_begun, true);
        let Some(direction) = self.measured().filter(|_| is_first) else { return };
        let own = self.recording.route.congestion_control.as_ref();
        let own = own.map(|name| if name.starts_with("bbr") { Reaction::Model } else { Reaction::Loss });
        let load = self.recording.load_mut(direction);
        load.start = now;
        load.reaction = own.filter(|_| load.observer == Observer::Sender).unwrap_or(load.reaction);
    }

    /// The server did nothing between these times. A phase that waits for the client gets that time back.
    pub fn note_server_pause(&mut self, [from, to]: [f64; 2]) {
        if self.recording.note_server_pause([from, to])
            && matches!(self.until(), Some(Until::Pings { .. } | Until::PathKnown))
        {
            self.state.start += to - from;
        }
    }

    /// Takes what is plausible from a client's report.
    pub fn hear(&mut self, report: Report, now: f64) {
        // The client's clock starts later than ours, so none of its samples lies ahead.
        let is_plausible =
            |[t, value]: &Point, max: f64| (0.0..=now + CLOCK_SLACK_S).contains(t) && (0.0..=max).contains(value);
        insert(&mut self.recording.pings, report.pings.into_iter().filter(|ping| is_plausible(ping, MAX_PING_MS)));
        if let Some(heard) = report.hops {
            self.recording.hops.get_or_insert_default().hear(heard, now);
        }
        if let Some(heard) = report.traffic {
            self.recording.traffic.get_or_insert_default().hear(heard, now);
        }
        if let Some(replies) = &report.replies {
            self.recording.packets.note_replies(replies, now);
        }
        let counts = report.received.into_iter().filter(|count| is_plausible(count, 1e15));
        match (self.measured(), &mut self.recording.both) {
            // The last counts wait in the upload's queue until after the end.
            (_, Some([download, _])) => insert(&mut download.received, counts),
            (Some(Direction::Download), _) => {
                insert(&mut self.recording.load_mut(Direction::Download).received, counts)
            }
            _ => {}
        }
        let Some(until) = self.until() else { return };
        self.recording.hidden |= report.hidden;
        if let Some(http) = report.http.filter(|http| ["1.1", "2", "3"].contains(&http.as_str())) {
            self.recording.client_http = Some(http);
        }
        if let Some(direction) = self.measured() {
            let load = self.recording.load_mut(direction);
            insert(&mut load.busy, Some([round(now, 3), report.busy]).filter(|busy| is_plausible(busy, 1.0)));
            let pause = Some([round(now, 3), report.paused_ms]).filter(|_| report.paused_ms > 0.0);
            insert(&mut load.pauses, pause.filter(|pause| is_plausible(pause, MAX_PING_MS)));
        }
        if let (Until::PathKnown, Some(path)) = (until, report.path) {
            self.recording.path = path;
            self.advance(now);
        }
        for failure in report.failures {
            self.count_failure(failure, now);
        }
    }

    /// Takes this end's samples of the download and the upload, and moves on if it is time to.
    pub fn tick(&mut self, ticks: [Tick; 2]) {
        let (now, waited) = (ticks[0].t, ticks[0].t - self.state.start);
        let is_over = match (self.until(), self.flow().map(|flow| flow.direction)) {
            (Some(Until::PathKnown), _) => waited >= INSPECTION_TIMEOUT_S,
            (Some(Until::Seconds(seconds)), _) => {
                self.recording.idle[1] = now;
                waited >= f64::from(seconds) + packets::plan::handshake_s(&self.recording)
            }
            (Some(Until::Pings { count, awaits_packets }), _) => {
                self.recording.idle[1] = now;
                // A far line makes do with half as many.
                let has_pings = self.recording.idle_pings().len() >= if waited < 1.5 { count } else { count / 2 };
                let is_waiting = awaits_packets && packets::plan::are_awaited(&self.recording, waited);
                has_pings && !is_waiting || waited >= IDLE_TIMEOUT_S
            }
            (Some(Until::RateKnown(_)), Some(direction)) if self.state.has_begun => {
                self.tick_load(direction, ticks[direction as usize])
            }
            (Some(Until::RateKnown(_)), Some(direction)) => {
                waited >= TRANSFER_TIMEOUT_S && self.fail(direction, Fault::Silent)
            }
            (Some(Until::PlaceKnown), Some(direction)) => {
                self.recording.load_mut(direction).locating.push(ticks[direction as usize]);
                waited >= LOCATING_S
            }
            (Some(Until::LossKnown), Some(direction)) => {
                self.recording.load_mut(direction).probe.push(ticks[direction as usize]);
                loss::is_probe_finished(&self.recording, direction, now)
            }
            (Some(Until::QueueKnown), Some(direction)) => self.tick_fill(direction, ticks[direction as usize]),
            (Some(Until::CurveKnown), Some(direction)) if self.state.has_begun || self.pace().is_some() => {
                self.tick_steps(direction, ticks[direction as usize]) || waited >= steps::MAX_STEPS_S
            }
            (Some(Until::CurveKnown), _) => waited >= TRANSFER_TIMEOUT_S,
            (Some(Until::SharesKnown), _) => self.tick_both(ticks),
            _ => false,
        };
        if is_over {
            self.advance(now);
        }
    }

    /// A tick costs only a look at the latest samples, unless the load may be over or its figure is due again.
    fn tick_load(&mut self, direction: Direction, tick: Tick) -> bool {
        let load = self.recording.load_mut(direction);
        load.ticks.push(tick);
        if let Some(fault) = load.fault() {
            return self.fail(direction, fault);
        }
        let confirmation = self.state.expected.map(|it| Confirmation::judge(&mut self.recording, direction, it));
        self.state.expected.take_if(|_| confirmation != Some(Confirmation::Pending));
        let mut is_finished = confirmation == Some(Confirmation::Confirmed);
        if (is_finished || tick.t >= self.state.next_analysis)
            && let Some(analysis) = Analysis::of(&self.recording, direction)
        {
            is_finished |= analysis.is_finished();
            if analysis.signals.silent_s() >= TRANSFER_TIMEOUT_S || is_finished && analysis.estimate.is_none() {
                return self.fail(direction, Fault::Silent);
            }
            (self.state.next_analysis, self.may_be_lossy) = (analysis.next_due(), analysis.may_be_lossy());
            (self.figure, self.may_hide_queue) = (analysis.estimate, analysis.may_hide_queue());
            self.may_be_policed = is_finished && policer::is_worth_probing(&analysis);
            // A shorter window gives a figure that jumps about on the page.
            self.state.estimate = analysis.estimate.filter(|estimate| estimate.seconds() >= 0.3);
        }
        let (estimate, recent) = (self.state.estimate, signals::recent_mbps(&self.recording, direction));
        self.mbps = estimate.map_or(recent, |estimate| estimate.mbps);
        let ramp_end_s = estimate.map(|estimate| round(estimate.from, 2));
        self.state.live =
            Some(Live { mbps: round(recent, 2), estimate: round(self.mbps, 2), ramp_end_s, upload_mbps: None });
        if let Some(estimate) = estimate.filter(|_| is_finished) {
            // Half of the mean would still fill a varying line at times.
            self.mbps = estimate.range_mbps[0].max(estimate.mbps / 4.0);
        }
        is_finished
    }

    fn tick_fill(&mut self, direction: Direction, tick: Tick) -> bool {
        let load = self.recording.load_mut(direction);
        load.queue.push(tick);
        let arrivals = signals::carried(self.state.start, &load.queue);
        // The first ticks after a loss probe are still at its rate.
        self.state.live =
            self.figure.filter(|_| load.probe.is_empty() && stats::seconds(&arrivals) >= 0.3).map(|it| Live {
                mbps: round(stats::recent_mbps(&arrivals, 0.5), 2),
                estimate: round(it.mbps, 2),
                ramp_end_s: Some(round(it.from, 2)),
                upload_mbps: None,
            });
        self.fill(direction).is_none_or(|fill| fill.is_finished())
    }

    fn tick_steps(&mut self, direction: Direction, tick: Tick) -> bool {
        let Some(figure) = self.figure else { return true };
        let counted = if self.recording.is_direct() { tick.carried } else { tick.bytes };
        let base_ms = self.recording.base_rtt_ms();
        let load = self.recording.load_mut(direction);
        let is_over = steps::tick(load, figure, base_ms, tick, counted);
        let (mbps, ramp_end_s) = (round(steps::share(load) * figure.mbps, 2), Some(round(figure.from, 2)));
        self.state.live = Some(Live { mbps, estimate: round(figure.mbps, 2), ramp_end_s, upload_mbps: None });
        is_over
    }

    fn tick_both(&mut self, ticks: [Tick; 2]) -> bool {
        let (now, loads) = (ticks[0].t, self.recording.both.get_or_insert_default());
        loads.iter_mut().zip(ticks).for_each(|(load, tick)| load.ticks.push(tick));
        let silent = Direction::ALL.into_iter().find(|direction| loads[*direction as usize].bytes() == 0);
        self.state.live = both::live(&self.recording);
        match silent {
            Some(direction) => now - self.state.start >= TRANSFER_TIMEOUT_S && self.fail(direction, Fault::Silent),
            None => both::end(&self.recording).is_some_and(|end| now >= end),
        }
    }

    fn count_failure(&mut self, failure: Failure, now: f64) {
        // A failure does not name its direction, so it counts against the first flow.
        let step = self.step();
        let counts = failure.step == step.number
            && self.phase().is_some_and(|phase| phase.pace.is_none() && phase.until != Until::PlaceKnown);
        let Some(direction) = step.direction.filter(|_| counts) else { return };
        let may_be_capped = failure.status == Some(413) || failure.status.is_none() && self.recording.is_proxied();
        let smaller = sizes::SMALLER_UPLOADS.into_iter().find(|smaller| *smaller < step.bytes);
        self.state.failures += 1;
        if direction == Direction::Upload && may_be_capped && smaller.is_some() {
            (self.recording.path.largest_upload, self.recording.path.refused_upload) = (smaller, Some(step.bytes));
            self.step_number += 1;
            self.begin(now);
        } else if self.state.failures > step.streams + 1 {
            self.fail(direction, failure.status.map_or(Fault::Broken, Fault::Status));
            self.advance(now);
        }
    }

    /// Returns `true`, as a fault ends its phase.
    fn fail(&mut self, direction: Direction, fault: Fault) -> bool {
        match &mut self.recording.both {
            Some(loads) => loads[direction as usize].fault = Some(fault),
            None => self.recording.load_mut(direction).fault = Some(fault),
        }
        (self.may_be_lossy, self.may_hide_queue, self.figure) = (false, false, None);
        true
    }

    fn advance(&mut self, now: f64) {
        let before = self.flow();
        self.index += 1;
        while self.is_needless() {
            self.index += 1;
        }
        // A sender slows down the connections that it has.
        let goes_on = self.pace().is_some() || self.until() == Some(Until::PlaceKnown);
        self.step_number += u32::from(!goes_on || self.flow() != before);
        self.begin(now);
    }

    fn is_needless(&mut self) -> bool {
        match (self.until(), self.flow()) {
            (Some(Until::PlaceKnown), _) => !std::mem::take(&mut self.may_be_policed),
            (Some(Until::LossKnown), Some(flow)) => {
                !self.may_be_lossy || packets::loss::replaces_probe(&mut self.recording, flow.direction)
            }
            (Some(Until::QueueKnown), Some(flow)) => {
                !self.may_hide_queue || loss::probed(&self.recording, flow.direction).is_some_and(Loss::is_notable)
            }
            (Some(Until::CurveKnown), _) => self.figure.is_none(),
            (Some(Until::SharesKnown), _) => {
                Direction::ALL.iter().any(|way| self.recording.load(*way).is_none_or(|load| load.fault.is_some()))
            }
            _ => false,
        }
    }

    fn begin(&mut self, now: f64) {
        self.state = PhaseState { start: now, ..PhaseState::default() };
        let empty = Load { start: now, ..Load::default() };
        let load = |Flow { observer, reaction, .. }, length| Load { observer, reaction, length, ..empty.clone() };
        match self.phases.get(self.index).map(|phase| (phase.until, phase.flows.as_slice())) {
            None => self.recording.end = now,
            Some((Until::Pings { .. } | Until::Seconds(_), _)) => self.recording.idle = [now, now],
            Some((Until::RateKnown(length), &[flow])) => {
                let expected = self.recording.choices.expected[flow.direction as usize];
                self.state.expected = expected.filter(|_| length == Length::Full);
                (*self.recording.load_mut(flow.direction), self.mbps) = (load(flow, length), 0.0)
            }
            Some((Until::SharesKnown, &[down, up])) => {
                self.recording.both = Some([down, up].map(|flow| load(flow, Length::Full)))
            }
            Some(_) => {}
        }
    }
}

/// Keeps a series in order of time, as two connections may deliver reports out of order.
fn insert(series: &mut Vec<Point>, points: impl IntoIterator<Item = Point>) {
    for point in points.into_iter().take(MAX_POINTS.saturating_sub(series.len())) {
        series.insert(series.partition_point(|[t, _]| *t <= point[0]), point);
    }
}

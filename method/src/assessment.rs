//! Turns a finished recording into figures, findings and a verdict.

use crate::analysis::Analysis;
use crate::causes::{self, Effect};
use crate::estimate::Estimate;
use crate::evidence::{Evidence, Fact};
use crate::figures::{Both, Chart, Direction, Fitness, Grade, Idle, Throughput, Trace, Trust};
use crate::finding::{Cause, Fault, Finding};
use crate::first_hop::{self, FirstHop, WholePath};
use crate::recording::Recording;
use crate::stats::{self, round};
use crate::thresholds::{BUFFERBLOAT_MS, COUNT_TOLERANCE};
use crate::{both, chart, fitness, latency};

#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub trust: Trust,
    pub idle: Idle,
    pub download: Option<Throughput>,
    pub upload: Option<Throughput>,
    pub both: Option<Both>,
    pub first_hop: Option<FirstHop>,
    pub grade: Option<Grade>,
    pub fitness: Fitness,
    /// The one that explains the most comes first.
    pub findings: Vec<Finding>,
    pub chart: Chart,
}

impl Assessment {
    /// Payload moved by the whole test.
    pub fn bytes(&self) -> u64 {
        let alone: u64 = self.download.iter().chain(&self.upload).map(|load| load.bytes).sum();
        alone + self.both.as_ref().map_or(0, |both| both.download.bytes + both.upload.bytes)
    }
}

pub fn assess(recording: &Recording) -> Assessment {
    let analyses = Direction::ALL.map(|direction| Analysis::of(recording, direction));
    let slowest_mbps = analyses.iter().flatten().filter_map(|analysis| Some(analysis.estimate?.mbps)).reduce(f64::min);
    let overhead_ms = latency::overhead_ms(recording, slowest_mbps);
    let idle = Idle { latency_ms: latency::summarize(&recording.idle_pings(), overhead_ms) };

    let mut of_test = causes::of_path(&recording.path, &recording.route);
    of_test.retain(|cause| recording.download.is_some() || !is_algorithm(cause));
    of_test.extend(recording.hidden.then_some(Cause::PageHidden));
    let outcomes = analyses.each_ref().map(|analysis| Some(Outcome::of(analysis.as_ref()?, &of_test, overhead_ms)));
    let both = both::figures(recording, overhead_ms);
    let alone = outcomes.each_ref().map(|outcome| outcome.as_ref().map(|outcome| &outcome.throughput));
    let of_both = both.iter().flat_map(|both| both::findings(recording, both, alone)).collect();
    let mut findings = unranked(of_test, of_both, outcomes.iter().flatten());

    let [download, upload] = outcomes.map(|outcome| outcome.map(|outcome| outcome.throughput));
    let loads: Vec<&Throughput> = download.iter().chain(&upload).collect();
    let trust = loads.iter().map(|load| trust(load)).max().unwrap_or(Trust::Invalid);
    // A direction that was never full, or only briefly, may hide a long queue, so then only a bad grade is certain.
    let is_brief = recording.choices.kind.timing().is_brief;
    let is_complete = !is_brief && loads.iter().all(|load| load.added_ms.is_some());
    let added_ms = loads.iter().filter_map(|load| load.added_ms).reduce(f64::max);
    let grade = added_ms.filter(|ms| is_complete || *ms >= BUFFERBLOAT_MS).map(latency::grade);
    let loaded_ms = loads.iter().filter_map(|load| load.added_ms.and(Some(load.latency_ms?.median))).reduce(f64::max);
    let packets = recording.packets.figures.as_ref();
    let fitness = fitness::rate(&idle, download.as_ref(), upload.as_ref(), loaded_ms.filter(|_| !is_brief), packets);

    let [down_trace, up_trace] = analyses.each_ref().map(|analysis| analysis.as_ref().map(trace));
    let pings = &recording.pings[recording.pings.partition_point(|[t, _]| *t < recording.idle[0])..];
    let latency_ms = chart::pings(pings, overhead_ms);
    let chart = Chart { download: down_trace, upload: up_trace, both: both::traces(recording), latency_ms };
    let path = WholePath { idle, loads: [download.as_ref(), upload.as_ref()], chart: &chart, findings: &findings };
    let (first_hop, local) = first_hop::locate(recording, &path).unzip();
    findings.extend(local.into_iter().flatten());
    findings.sort_by_key(Finding::rank);
    Assessment { trust, idle, download, upload, both, first_hop, grade, fitness, findings, chart }
}

fn trust(throughput: &Throughput) -> Trust {
    match throughput {
        Throughput { mbps: None, .. } => Trust::Invalid,
        Throughput { doubtful: true, .. } => Trust::Doubtful,
        _ => Trust::Good,
    }
}

fn trace(analysis: &Analysis) -> Trace {
    let load = analysis.signals.load;
    match analysis.estimate.filter(|_| load.fault.is_none()) {
        Some(estimate) => chart::trace(load, &analysis.signals.slices, estimate.from),
        None => chart::trace(load, &[], load.end()),
    }
}

fn is_algorithm(cause: &Cause) -> bool {
    matches!(cause, Cause::ServerAlgorithm { .. } | Cause::ProxyAlgorithm { .. })
}

fn unranked<'a>(
    of_test: Vec<Cause>,
    of_both: Vec<Finding>,
    outcomes: impl Iterator<Item = &'a Outcome> + Clone,
) -> Vec<Finding> {
    let of_test = of_test.into_iter().map(|cause| Finding {
        explains_doubt: outcomes.clone().any(|outcome| outcome.blamed.contains(&cause)),
        direction: is_algorithm(&cause).then_some(Direction::Download),
        cause,
    });
    outcomes.clone().flat_map(|outcome| outcome.findings.clone()).chain(of_test).chain(of_both).collect()
}

/// What one direction comes to.
struct Outcome {
    throughput: Throughput,
    findings: Vec<Finding>,
    /// Those of the whole test's causes that cast doubt on this direction.
    blamed: Vec<Cause>,
}

impl Outcome {
    fn of(analysis: &Analysis, of_test: &[Cause], overhead_ms: f64) -> Self {
        let (recording, direction) = (analysis.signals.recording, analysis.signals.direction);
        let finding = |cause, explains_doubt| Finding { cause, direction: Some(direction), explains_doubt };
        let (None, Some(estimate), Some(evidence)) =
            (analysis.signals.load.fault, &analysis.estimate, &analysis.evidence)
        else {
            let failed = Cause::Failed { fault: analysis.signals.load.fault.unwrap_or(Fault::Silent) };
            let throughput = Throughput { doubtful: true, ..Throughput::default() };
            return Self { throughput, findings: vec![finding(failed, true)], blamed: Vec::new() };
        };

        let mut throughput = figures(analysis, estimate, evidence, overhead_ms);
        let is_unfilled = !analysis.shows(Fact::Filled);
        let explains = |effect| effect != Effect::Describes && (effect != Effect::Explains || is_unfilled);
        let mut findings: Vec<Finding> =
            analysis.causes.iter().map(|(cause, effect)| finding(cause.clone(), explains(*effect))).collect();
        if let Some(server_mbps) = contradicting_mbps(analysis, estimate) {
            let cause = Cause::CountsDisagree { client_mbps: round(estimate.mbps, 3), server_mbps };
            findings = vec![finding(cause, true)];
            throughput = Throughput { mbps: Some(server_mbps), bytes: throughput.bytes, ..Throughput::default() };
        }
        let spoils = |cause: &&Cause| match (cause, direction) {
            (Cause::PageHidden, _) => true,
            (Cause::Multiplexed { .. }, _) => recording.is_multiplexed(),
            (Cause::Buffering { replies: held, .. }, Direction::Download)
            | (Cause::Buffering { requests: held, .. }, Direction::Upload) => *held,
            (Cause::Cache { .. }, Direction::Download) | (Cause::BodyLimit { .. }, Direction::Upload) => true,
            (cause, Direction::Download) => is_algorithm(cause) && is_unfilled,
            _ => false,
        };
        let blamed: Vec<Cause> = of_test.iter().filter(spoils).cloned().collect();
        let is_explained = !blamed.is_empty() || findings.iter().any(|finding| finding.explains_doubt);
        let is_unsure = !estimate.is_sure(analysis.signals.timing);
        throughput.doubtful = is_explained || is_unsure || recording.is_multiplexed();
        if is_unsure && !is_explained {
            let mbps = round(estimate.mbps, 3);
            findings.push(if analysis.signals.timing.is_brief {
                finding(Cause::TooBrief { mbps }, true)
            } else {
                finding(Cause::Undetermined { mbps, proxied: recording.is_proxied() }, false)
            });
        }
        Self { throughput, findings, blamed }
    }
}

/// The server's own rate, if the client's count of a download is higher than the server's sending explains.
fn contradicting_mbps(analysis: &Analysis, estimate: &Estimate) -> Option<f64> {
    let signals = &analysis.signals;
    let sent_mbps = |from: f64| {
        let ticks = signals.ticks_after(from);
        let [written, carried] = ticks.iter().fold([0, 0], |sums, tick| [sums[0] + tick.bytes, sums[1] + tick.carried]);
        written.max(carried) as f64 * 8e-6 / (signals.load.end() - from)
    };
    // Over the whole load the server's count runs ahead, as it includes what a proxy's buffers hold.
    let server_mbps = sent_mbps(estimate.from).max(sent_mbps(signals.load.start));
    let is_clients_count = signals.direction == Direction::Download && !signals.recording.is_direct();
    let delivered_mbps = stats::mean_mbps(signals.after(estimate.from));
    (is_clients_count && delivered_mbps > (1.0 + COUNT_TOLERANCE) * server_mbps)
        .then(|| round(sent_mbps(estimate.from), 3))
}

fn figures(analysis: &Analysis, estimate: &Estimate, evidence: &Evidence, overhead_ms: f64) -> Throughput {
    let signals = &analysis.signals;
    let unprobed = match evidence.resent {
        Some(resent) => Some(resent).filter(|_| !analysis.may_be_lossy()),
        None => analysis.drops.filter(|drops| drops.in_window.lost == 0.0 && !analysis.may_be_lossy()).map(|_| 0.0),
    };
    // The kernel learns of a download's bytes a round trip after they crossed the line.
    let lag_s = if evidence.resent.is_some() { signals.round_trips(1.0) } else { 0.0 };
    let is_lines_delay =
        analysis.shows(Fact::Filled) || analysis.shows(Fact::LongQueue) || analysis.shows(Fact::Policed);
    let added_ms = evidence.added_ms.filter(|_| is_lines_delay && !analysis.has(Effect::Limits));
    let probe_bytes: u64 = signals.load.probe.iter().map(|tick| tick.carried).sum();
    Throughput {
        mbps: Some(round(estimate.mbps, 3)),
        low_mbps: Some(round(estimate.mbps * (1.0 - estimate.uncertainty), 3)),
        high_mbps: Some(round(estimate.mbps * (1.0 + estimate.uncertainty), 3)),
        window_s: Some([estimate.from, estimate.to].map(|t| round((t - signals.load.start - lag_s).max(0.0), 2))),
        range_mbps: Some(estimate.range_mbps.map(|mbps| round(mbps, 3))),
        varies: analysis.shows(Fact::Varies),
        lower_bound: analysis.is_lower_bound(),
        doubtful: false,
        latency_ms: latency::summarize(&evidence.pings, overhead_ms),
        added_ms: added_ms.map(|ms| round(ms, 1)),
        latency_lower_bound: added_ms.is_some_and(|ms| ms >= signals.noise_ms) && !analysis.shows(Fact::Overflow),
        loss_percent: evidence.probed.map(|loss| loss.share()).or(unprobed).map(|share| round(share * 100.0, 2)),
        retransmit_percent: evidence.resent.map(|share| round(share * 100.0, 2)),
        bytes: stats::bytes(&signals.slices) as u64 + probe_bytes,
    }
}

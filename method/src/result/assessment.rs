//! Turns a finished recording into figures, findings and a verdict.

use super::ratings::{self, UnderLoad};
use super::{chart, latency, pauses};
use crate::causes::evidence::{Evidence, Fact};
use crate::data::{
    Both, Cause, Chart, Direction, Finding, Fitness, Grade, Hop, Idle, Length, Mark, MarkKind, Recording, Span,
    Throughput, Trace, Trust,
};
use crate::load::analysis::Analysis;
use crate::load::{both, dispersion, facts, other_traffic, resent};
use crate::route::first_hop::FirstHop;
use crate::route::{figures as route, placing};
use crate::stats::{self, round};

#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub trust: Trust,
    pub idle: Idle,
    pub download: Option<Throughput>,
    pub upload: Option<Throughput>,
    pub both: Option<Both>,
    pub first_hop: Option<FirstHop>,
    pub hops: Vec<Hop>,
    pub marks: Vec<Mark>,
    /// Where the download's and the upload's rate may have been set.
    pub(crate) bottlenecks: [Option<Span>; 2],
    /// What each line may carry, if its load shared a fair queue with one transfer that nothing shows.
    pub(crate) unshared_mbps: [Option<f64>; 2],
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

    let mut findings: Vec<Finding> = Vec::new();
    let judged = analyses.each_ref().map(|analysis| {
        let analysis = analysis.as_ref()?;
        let mut evidence = facts::of(analysis);
        let seen = placing::note_hops(analysis, &mut evidence);
        dispersion::note(analysis, seen, &mut evidence);
        let found = evidence.findings(Some(analysis.signals.direction));
        let bottleneck = placing::bottleneck(recording, seen, &evidence);
        for finding in found {
            let is_of_rate = matches!(route::kind(&finding.cause), Some(MarkKind::Bottleneck | MarkKind::Queue));
            // Both loads meet the causes of the whole test.
            match findings.iter_mut().find(|it| it.direction.is_none() && it.cause == finding.cause) {
                Some(known) => known.explains_doubt |= finding.explains_doubt,
                None => findings.push(Finding { span: is_of_rate.then_some(bottleneck), ..finding }),
            }
        }
        Some((analysis, evidence, bottleneck))
    });
    let evidence: Vec<_> = judged.iter().flatten().map(|(analysis, evidence, _)| (*analysis, evidence)).collect();
    let loss = placing::loss_beside(recording, &evidence, &mut findings);
    findings.extend(placing::delay_at_rest(recording, idle.latency_ms.map(|it| it.median)).into_iter().flatten());
    let bottlenecks = judged.each_ref().map(|judged| Some(judged.as_ref()?.2));
    let unshared_mbps = judged.each_ref().map(|judged| other_traffic::unshared_mbps(recording, &judged.as_ref()?.1));
    let [download, upload] = judged.each_ref().map(|judged| {
        let (analysis, evidence, bottleneck) = judged.as_ref()?;
        let figures = figures(analysis, evidence, overhead_ms);
        Some(Throughput {
            bottleneck: bottleneck.place(),
            suspects: figures.mbps.map(|_| placing::suspects(*bottleneck, evidence)).unwrap_or_default(),
            loss_place: loss
                .filter(|_| evidence.shows(Fact::LineLoss) && !evidence.shows(Fact::LineShared))
                .and_then(Span::place),
            ..figures
        })
    });
    let loads = [download.as_ref(), upload.as_ref()];
    let trust = loads.into_iter().flatten().map(trust).max().unwrap_or(Trust::Invalid);
    let both = both::figures(recording, overhead_ms);
    findings.extend(both.iter().flat_map(|both| both::findings(recording, both, loads)));

    let loaded = under_load(recording, loads, &findings);
    let grade = ratings::grade(&loaded);
    let fitness = ratings::rate(idle, loads, &loaded, recording.packets.figures.as_ref());

    let [down_trace, up_trace] = analyses.each_ref().map(|analysis| analysis.as_ref().map(trace));
    let pings = &recording.pings[recording.pings.partition_point(|[t, _]| *t < recording.idle[0])..];
    let latency_ms = chart::pings(&resent::without(recording, pings), overhead_ms);
    let chart = Chart { download: down_trace, upload: up_trace, both: both::traces(recording), latency_ms };
    findings.sort_by_key(Finding::rank);
    let (hops, marks) = (route::hops(recording, &chart), route::marks(&findings, bottlenecks));
    let path_loss = loads.iter().flatten().filter_map(|load| load.loss_percent).sum::<f64>() / 100.0;
    let first_hop = recording.hops.as_ref().and_then(|route| FirstHop::of(route, &hops, &findings, path_loss));
    let mut assessment = Assessment {
        trust,
        idle,
        download,
        upload,
        both,
        first_hop,
        hops,
        marks,
        bottlenecks,
        unshared_mbps,
        grade,
        fitness,
        findings,
        chart,
    };
    pauses::name_server(&mut assessment, recording);
    assessment
}

fn trust(throughput: &Throughput) -> Trust {
    match throughput {
        Throughput { mbps: None, .. } => Trust::Invalid,
        Throughput { doubtful: true, .. } => Trust::Doubtful,
        _ => Trust::Good,
    }
}

fn under_load(recording: &Recording, loads: [Option<&Throughput>; 2], findings: &[Finding]) -> UnderLoad {
    let is_brief = recording.download.iter().chain(&recording.upload).any(|load| load.length == Length::Quick);
    let filled = || loads.into_iter().flatten().filter(|load| load.added_ms.is_some());
    let gaps = findings.iter().filter_map(|finding| match finding.cause {
        Cause::Stall { seconds } | Cause::Varying { dropout_s: Some(seconds), .. } => Some(seconds * 1e3),
        _ => None,
    });
    UnderLoad {
        added_ms: filled().filter_map(|load| load.added_ms).reduce(f64::max),
        median_ms: filled().filter_map(|load| Some(load.latency_ms?.median)).reduce(f64::max).filter(|_| !is_brief),
        gap_ms: gaps.fold(0.0, f64::max),
        is_complete: !is_brief && filled().count() == loads.len(),
    }
}

fn trace(analysis: &Analysis) -> Trace {
    let load = analysis.signals.load;
    match analysis.estimate.filter(|_| load.fault.is_none()) {
        Some(estimate) => {
            let slices = analysis.signals.with_queue_fill();
            let end_s = round(slices.last().map_or(0.0, |slice| slice.end).max(load.end()), 2);
            let loaded_s = Some(analysis.signals.loaded_times(estimate.from).map(|t| round(t, 2)));
            Trace { end_s, loaded_s, ..chart::trace(load, &slices, estimate.from) }
        }
        None => chart::trace(load, &[], load.end()),
    }
}

fn figures(analysis: &Analysis, evidence: &Evidence, overhead_ms: f64) -> Throughput {
    let (signals, details, doubtful) = (&analysis.signals, &evidence.details, evidence.shows(Fact::Doubtful));
    let Some(estimate) = analysis.estimate.filter(|_| !evidence.shows(Fact::Failed)) else {
        return Throughput { doubtful, ..Throughput::default() };
    };
    let later = signals.load.locating.iter().chain(&signals.load.probe).chain(&signals.load.queue);
    let paced: u64 = signals.load.steps.iter().map(|step| step.bytes).sum();
    let bytes = stats::bytes(&signals.slices) as u64 + paced + later.map(|tick| tick.carried).sum::<u64>();
    if evidence.shows(Fact::CountsDisagree) {
        return Throughput { mbps: Some(details.other_mbps), doubtful, bytes, ..Throughput::default() };
    }
    let lossless = analysis.drops.filter(|drops| drops.in_window.lost == 0.0).map(|_| 0.0);
    let unprobed = details.resent.or(lossless).filter(|_| !analysis.may_be_lossy());
    let own_loss = details.loss.map(|loss| loss.share()).or(unprobed).filter(|_| !evidence.shows(Fact::LineShared));
    // A sender learns of its bytes a round trip after they crossed the line.
    let lag_s = if details.resent.is_some() { signals.round_trips(1.0) } else { 0.0 };
    let is_lines_delay = [Fact::Filled, Fact::LongQueue, Fact::Policed].into_iter().any(|fact| evidence.shows(fact));
    let is_held_back = evidence.shows(Fact::Limited) || evidence.shows(Fact::Interrupted);
    let added_ms = details.added_ms.filter(|_| is_lines_delay && !is_held_back);
    Throughput {
        mbps: Some(details.mbps),
        low_mbps: Some(round(estimate.mbps * (1.0 - estimate.uncertainty), 3)),
        high_mbps: Some(round(estimate.mbps * (1.0 + estimate.uncertainty), 3)),
        window_s: Some([estimate.from, estimate.to].map(|t| round((t - signals.load.start - lag_s).max(0.0), 2))),
        range_mbps: Some(details.range_mbps),
        as_expected: signals.load.length == Length::Confirming,
        varies: evidence.shows(Fact::Varies) && !evidence.shows(Fact::Interrupted),
        lower_bound: evidence.shows(Fact::LowerBound),
        doubtful,
        latency_ms: latency::summarize(&signals.loaded_pings(estimate.from), overhead_ms),
        added_ms,
        latency_lower_bound: added_ms.is_some_and(|ms| ms >= signals.noise_ms) && !evidence.shows(Fact::Overflow),
        well_shaped: added_ms.is_some() && evidence.shows(Fact::WellShaped),
        loss_percent: own_loss.map(|share| round(share * 100.0, 2)),
        retransmit_percent: details.resent.map(|share| round(share * 100.0, 2)),
        bytes,
        ..Throughput::default()
    }
}

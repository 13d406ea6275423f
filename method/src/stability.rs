//! The result of a test without load. Where no packets got through, the pings stand in for them.

use crate::assessment::{Assessment, assess};
use crate::figures::{Direction, Idle, Trust};
use crate::finding::{Cause, Finding};
use crate::fitness;
use crate::loss::{self, Loss};
use crate::packet_figures::PacketFigures;
use crate::recording::Recording;
use crate::stats::round;
use crate::thresholds::packets::{DROPOUT_MS, PING_DROPOUT_MS, UNCOVERED_S};

pub fn assess_stability(recording: &Recording) -> Assessment {
    let (mut assessment, log) = (assess(recording), &recording.packets);
    let figures = log.figures.as_ref().and_then(|packets| packets.idle);
    let is_covered = figures.is_some() && log.end >= recording.idle[1] - UNCOVERED_S;
    let of_packets = figures.map(|figures| figures.longest_gap_ms).filter(|ms| *ms >= DROPOUT_MS);
    let of_pings = Some(longest_wait_ms(recording)).filter(|ms| !is_covered && *ms >= PING_DROPOUT_MS);
    let dropout_ms = of_packets.into_iter().chain(of_pings).reduce(f64::max);
    let dropout = dropout_ms.map(|ms| (Cause::Dropout { seconds: round(ms / 1e3, 1) }, None));
    let causes = dropout.into_iter().chain(figures.into_iter().flat_map(|figures| losses(recording, figures)));
    // What would spoil a load does not touch packets.
    assessment.findings =
        causes.map(|(cause, direction)| Finding { cause, direction, explains_doubt: false }).collect();

    if let Some(figures) = figures.filter(|_| is_covered) {
        assessment.idle = Idle { latency_ms: figures.latency_ms };
        assessment.chart.latency_ms = log.latency_ms.clone();
        assessment.fitness = fitness::at_rest(&figures);
    }
    assessment.trust = match assessment.idle.latency_ms {
        None => Trust::Invalid,
        Some(_) if figures.is_some() && !is_covered => Trust::Doubtful,
        Some(_) => Trust::Good,
    };
    assessment
}

/// The longest time without an answer to a ping. TCP's back-off makes it longer than the dropout behind it.
fn longest_wait_ms(recording: &Recording) -> f64 {
    let mut answers: Vec<f64> = recording.pings.iter().map(|[t, ms]| t * 1e3 + ms).collect();
    answers.sort_by(f64::total_cmp);
    answers.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max)
}

/// What a dropout lost does not make a lossy line.
fn losses(recording: &Recording, it: PacketFigures) -> impl Iterator<Item = (Cause, Option<Direction>)> {
    let counts = [(it.down_lost, it.down_sent, it.down_loss_percent), (it.up_lost, it.sent, it.up_loss_percent)];
    Direction::ALL.into_iter().zip(counts).filter_map(move |(direction, (lost, sent, percent))| {
        let all = Loss { lost: lost.into(), packets: sent.into() };
        let scattered = loss::of_packets(recording, direction).filter(|_| it.longest_gap_ms >= DROPOUT_MS);
        let cause = Cause::LineLoss { percent: percent?, lost: all.lost, packets: all.packets, limits_rate: false };
        scattered.unwrap_or(all).is_notable().then_some((cause, Some(direction)))
    })
}

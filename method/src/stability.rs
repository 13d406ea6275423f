//! The result of a test without load. Where no packets got through, the pings stand in for them.

use crate::assessment::{Assessment, assess};
use crate::figures::{Direction, Idle, Trust};
use crate::finding::{Cause, Finding};
use crate::fitness;
use crate::loss::Loss;
use crate::recording::Recording;

pub fn assess_stability(recording: &Recording) -> Assessment {
    let mut assessment = assess(recording);
    // What would spoil a load does not touch packets.
    assessment.findings.clear();
    let figures = recording.packets.figures.as_ref().and_then(|packets| packets.idle);
    if let Some(figures) = figures {
        assessment.idle = Idle { latency_ms: figures.latency_ms };
        assessment.chart.latency_ms = recording.packets.latency_ms.clone();
        let counts = [
            (Direction::Download, figures.down_lost, figures.down_sent, figures.down_loss_percent),
            (Direction::Upload, figures.up_lost, figures.sent, figures.up_loss_percent),
        ];
        assessment.findings.extend(counts.into_iter().filter_map(|(direction, lost, sent, percent)| {
            let (lost, packets) = (f64::from(lost), f64::from(sent));
            let cause = Cause::LineLoss { percent: percent?, lost, packets, limits_rate: false };
            let finding = Finding { cause, direction: Some(direction), explains_doubt: false };
            Loss { lost, packets }.is_notable().then_some(finding)
        }));
        assessment.fitness = fitness::at_rest(&figures);
    }
    assessment.trust = if assessment.idle.latency_ms.is_some() { Trust::Good } else { Trust::Invalid };
    assessment
}

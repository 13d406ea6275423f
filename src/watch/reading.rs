//! What is kept of a scheduled test, and whether its figures count.

use jiff::Timestamp;

use crate::api::{
    Direction, Finding, FindingCode, Kind, Reading, ReportedFigures, Source, Standing, TestResult, Throughput, Trust,
    WatchTest,
};

/// Stands for a test that gave no result.
pub fn failed_result(kind: Kind, cause: &str) -> TestResult {
    let message = format!("The test failed: {cause}.");
    let finding = Finding {
        code: FindingCode::TransferFailed,
        direction: None,
        params: serde_json::Map::new(),
        message: message.clone(),
        advice: "`speedctl outages` shows whether the line was down.".to_owned(),
    };
    TestResult {
        kind,
        trust: Trust::Invalid,
        summary: message,
        download: Some(Throughput::default()),
        upload: Some(Throughput::default()),
        findings: vec![finding],
        ..TestResult::reported(String::new(), Timestamp::UNIX_EPOCH, Source::Watch, "", ReportedFigures::default())
    }
}

pub fn main_figures(result: &TestResult, server: &str) -> WatchTest {
    let [download, upload] = [Direction::Download, Direction::Upload].map(|direction| reading(result, direction));
    WatchTest {
        id: result.id.clone(),
        time: result.time,
        server: server.to_owned(),
        kind: result.kind,
        download,
        upload,
        idle_latency_ms: result.idle.latency_ms.map(|latency| latency.median),
        failure: (download.mbps.is_none() && upload.mbps.is_none()).then(|| result.summary.clone()),
    }
}

fn reading(result: &TestResult, direction: Direction) -> Reading {
    let figures = result.direction(direction).cloned().unwrap_or_default();
    let is_at_home = |finding: &Finding| {
        finding.code == FindingCode::LocalNetwork && finding.direction.is_none_or(|other| other == direction)
    };
    let standing = match () {
        () if figures.mbps.is_none() => Standing::Failed,
        () if result.findings.iter().any(is_at_home) => Standing::Home,
        () if figures.lower_bound => Standing::LowerBound,
        () if figures.doubtful || result.trust != Trust::Good => Standing::Doubtful,
        () => Standing::Counted,
    };
    let interval = figures.low_mbps.zip(figures.high_mbps).map(Into::into);
    Reading { mbps: figures.mbps, range_mbps: figures.range_mbps.or(interval), standing }
}

//! A result's figures in words, for link previews and cards. They round as the page does.

use crate::api::{Direction, TestResult, Throughput};
use crate::text::rate;

pub fn delay(ms: f64) -> String {
    let decimals = usize::from(ms < 9.95);
    format!("{ms:.decimals$}")
}

/// What must be said wherever this direction's figure stands.
pub fn caveat(load: &Throughput) -> Option<&'static str> {
    if load.lower_bound { Some("at least") } else { load.doubtful.then_some("doubtful") }
}

/// Such as "96.5 Mbit/s down, at least 18.2 Mbit/s up, 45 ms".
pub fn headline(result: &TestResult) -> String {
    let mut parts = Vec::new();
    for (direction, way) in [(Direction::Download, "down"), (Direction::Upload, "up")] {
        let Some(load) = result.direction(direction) else { continue };
        parts.push(match (load.mbps.map(rate), caveat(load)) {
            (None, _) => format!("{} failed", direction.as_str()),
            (Some((value, unit)), None) => format!("{value} {unit} {way}"),
            (Some((value, unit)), Some(caveat)) if load.lower_bound => format!("{caveat} {value} {unit} {way}"),
            (Some((value, unit)), Some(caveat)) => format!("{value} {unit} {way} ({caveat})"),
        });
    }
    parts.extend(result.idle.latency_ms.map(|latency| format!("{} ms", delay(latency.median))));
    if parts.is_empty() { "No figures".to_owned() } else { parts.join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{ReportedFigures, Source};

    #[test]
    fn a_preview_keeps_the_doubts() {
        let figures = ReportedFigures { ping_ms: Some(45.2), ..ReportedFigures::default() };
        let mut result =
            TestResult::reported(String::new(), jiff::Timestamp::UNIX_EPOCH, Source::Reported, "", figures);
        let load = Throughput { mbps: Some(18.2), ..Throughput::default() };
        result.download = Some(Throughput { doubtful: true, ..load.clone() });
        result.upload = Some(Throughput { lower_bound: true, ..load });
        assert_eq!(headline(&result), "18.2 Mbit/s down (doubtful), at least 18.2 Mbit/s up, 45 ms");
        (result.download, result.upload) = (None, Some(Throughput::default()));
        assert_eq!(headline(&result), "upload failed, 45 ms");
    }
}

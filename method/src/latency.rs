//! From the times of HTTP requests to the latency of the line.

use crate::figures::{Grade, Latency};
use crate::recording::Recording;
use crate::stats::{mean, quantile, round};
use crate::thresholds::{GRADES_MS, HANDLING_MS, REQUEST_BYTES};

/// What a request takes beyond a bare round trip: on 1 Mbit/s, its headers alone need 5 ms.
///
/// The kernel has timed bare packets, so the difference is known. It is capped at what the
/// request's size explains, as something on the path may answer for the client.
pub fn overhead_ms(recording: &Recording, slowest_mbps: Option<f64>) -> f64 {
    let least_ping = quantile(&recording.idle_pings(), 0.0).unwrap_or(0.0);
    let most = HANDLING_MS + slowest_mbps.map_or(0.0, |mbps| REQUEST_BYTES * 8e-3 / mbps);
    (least_ping - recording.base_rtt_ms()).min(most).max(0.0)
}

/// `pings` are in order of time.
pub fn summarize(pings: &[f64], overhead_ms: f64) -> Option<Latency> {
    let at = |share| quantile(pings, share).map(|ms| round((ms - overhead_ms).max(0.0), 2));
    let jitter = mean(pings.windows(2).map(|pair| (pair[1] - pair[0]).abs()));
    Some(Latency { median: at(0.5)?, p95: at(0.95), max: at(1.0), jitter: (pings.len() > 1).then(|| round(jitter, 2)) })
}

pub fn grade(added_ms: f64) -> Grade {
    let grades = [Grade::APlus, Grade::A, Grade::B, Grade::C, Grade::D];
    GRADES_MS.into_iter().zip(grades).find(|(below, _)| added_ms < *below).map_or(Grade::F, |(_, grade)| grade)
}

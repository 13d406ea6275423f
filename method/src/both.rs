//! Both directions at once. The figures are what was delivered, since neither load is meant to have the line to itself.

use crate::figures::{Both, Direction, Share, Throughput, Trace};
use crate::finding::{Cause, Fault, Finding};
use crate::protocol::Live;
use crate::recording::{Load, Recording};
use crate::signals::{counted_by_client, counted_by_server};
use crate::stats::{self, Slice, round};
use crate::thresholds::*;
use crate::{chart, latency};

/// The ramp counts from when the later of the two loads reached the server. `None` before that.
fn ramp_end(recording: &Recording, [download, upload]: &[Load; 2]) -> Option<f64> {
    let began = |load: &Load| load.ticks.iter().find(|tick| tick.bytes > 0).map(|tick| tick.t);
    let ramp_s = BOTH_RAMP.seconds + BOTH_RAMP.round_trips * recording.base_rtt_ms() / 1e3;
    Some(began(download)?.max(began(upload)?) + ramp_s.min(LONGEST_LOAD_S - BOTH_WINDOW_S))
}

/// Each is counted where it arrives, since a download's acknowledgements now wait in the upload's queue.
fn slices(recording: &Recording, [download, upload]: &[Load; 2]) -> [Vec<Slice>; 2] {
    [counted_by_client(download), counted_by_server(recording, upload)]
}

/// `None` until both loads have begun.
pub fn end(recording: &Recording) -> Option<f64> {
    Some(ramp_end(recording, recording.both.as_ref()?)? + BOTH_WINDOW_S)
}

pub fn live(recording: &Recording) -> Option<Live> {
    let rates = slices(recording, recording.both.as_ref()?);
    let [mbps, upload_mbps] = rates.map(|slices| round(stats::recent_mbps(&slices, FULL.span_s), 2));
    Some(Live { mbps, estimate: mbps, ramp_end_s: None, upload_mbps: Some(upload_mbps) })
}

fn fault(load: &Load) -> Option<Fault> {
    load.fault.or(load.is_overcounted().then_some(Fault::Overcounted))
}

/// The window, unless the transfers failed.
fn window(recording: &Recording, loads: &[Load; 2]) -> Option<[f64; 2]> {
    let from = ramp_end(recording, loads).filter(|_| loads.iter().all(|load| fault(load).is_none()))?;
    Some([from, loads[0].end()])
}

pub fn figures(recording: &Recording, overhead_ms: f64) -> Option<Both> {
    let loads = recording.both.as_ref()?;
    let window = window(recording, loads);
    let [download, upload] = slices(recording, loads).map(|slices| Share {
        mbps: window.map(|[from, _]| round(stats::mean_mbps(stats::after(&slices, from)), 3)),
        bytes: stats::bytes(&slices) as u64,
    });
    let latency_ms = window.and_then(|[from, to]| latency::summarize(&recording.pings_between(from, to), overhead_ms));
    Some(Both { download, upload, latency_ms, window_s: window.map(|ends| ends.map(|t| round(t, 2))) })
}

pub fn traces(recording: &Recording) -> Option<[Trace; 2]> {
    let loads = recording.both.as_ref()?;
    let ([from, _], slices) = (window(recording, loads)?, slices(recording, loads));
    Some([0, 1].map(|way| chart::trace(&loads[way], &slices[way], from)))
}

/// `alone` has each direction's own figures. One that is in doubt is no measure of what the other load took.
pub fn findings(recording: &Recording, both: &Both, alone: [Option<&Throughput>; 2]) -> Vec<Finding> {
    let of_direction = |direction: Direction| {
        let way = direction as usize;
        let cause = match fault(&recording.both.as_ref()?[way]) {
            Some(fault) => Cause::Failed { fault },
            None => {
                let (mbps, alone) = ([&both.download, &both.upload][way].mbps?, alone[way].filter(|it| !it.doubtful)?);
                let is_starved = mbps < STARVED_SHARE * alone.range_mbps?[0];
                is_starved.then_some(Cause::Starved { mbps, alone_mbps: alone.mbps? })?
            }
        };
        Some(Finding { cause, direction: Some(direction), explains_doubt: false })
    };
    Direction::ALL.into_iter().filter_map(of_direction).collect()
}

//! Stage 1: one direction's samples as series of delivered bytes and queue delay.

use crate::figures::{Direction, Point};
use crate::recording::{Load, Recording, Tick};
use crate::stats::{self, Slice, quantile};
use crate::thresholds::*;

#[derive(Debug, Clone)]
pub struct Signals<'a> {
    pub recording: &'a Recording,
    pub direction: Direction,
    pub load: &'a Load,
    pub timing: &'static Timing,
    /// The best count there is of what arrived: the kernel's, else that of the receiving end.
    pub slices: Vec<Slice>,
    /// The round trip of a full packet on the empty line.
    pub base_ms: f64,
    /// How far the idle round trip strays above its least.
    pub jitter_ms: f64,
    /// Delay up to this can be jitter, and shows no queue.
    pub noise_ms: f64,
    /// The delay is that of the load's own packets. Otherwise it is the pings', which pass a fair queue.
    pub times_load: bool,
}

impl<'a> Signals<'a> {
    pub fn of(recording: &'a Recording, direction: Direction) -> Option<Self> {
        let load = recording.load(direction)?;
        let mut slices = delivered(recording, direction, load);
        let idle = recording.idle_pings();
        let [least_ms, most_ms] = [0.0, JITTER_QUANTILE].map(|share| quantile(&idle, share).unwrap_or(0.0));
        let times_load = recording.is_direct() && load.ticks.iter().any(|tick| tick.rtt_ms > 0.0);
        // On a slow line, the time to send one packet would pass for a queue.
        let packet_ms = PACKET_BYTES * 8e-3 / stats::mean_mbps(&slices[slices.len() / 2..]).max(1.0);
        let base_ms = if times_load { recording.base_rtt_ms() } else { least_ms } + packet_ms;
        let (jitter_ms, least_queue_ms) =
            (most_ms - least_ms, if times_load { LEAST_QUEUE_MS } else { LEAST_PING_QUEUE_MS });
        let noise_ms = JITTER_UNDER_LOAD * jitter_ms + least_queue_ms + LEAST_QUEUE_SHARE * base_ms;

        let round_trips: Vec<Point> = if times_load {
            load.ticks.iter().filter(|tick| tick.rtt_ms > 0.0).map(|tick| [tick.t, tick.rtt_ms]).collect()
        } else if recording.is_multiplexed() {
            // These pings wait behind the test's own data, whatever the line does.
            Vec::new()
        } else {
            ping_samples(recording, direction, least_ms)
        };
        let rests: Vec<f64> =
            load.ticks.iter().filter(|tick| tick.probes_rtt && recording.is_direct()).map(|tick| tick.t).collect();
        for slice in &mut slices {
            slice.delay_ms = least_around(&round_trips, slice).map(|ms| ms - base_ms);
            let last_rest = rests[..rests.partition_point(|t| *t <= slice.end)].last();
            slice.is_resting = last_rest.is_some_and(|t| slice.end - t <= PROBE_RTT_TAIL_S + 2.0 * base_ms / 1e3);
            slice.is_full = !slice.is_resting && slice.delay_ms.is_some_and(|ms| ms >= noise_ms);
        }
        let timing = recording.choices.kind.timing();
        Some(Self { recording, direction, load, timing, slices, base_ms, jitter_ms, noise_ms, times_load })
    }

    /// So many round trips, in seconds.
    pub fn round_trips(&self, count: f64) -> f64 {
        count * self.base_ms / 1e3
    }

    /// The time at which a span that began with the load ends.
    pub fn end_of(&self, span: Span) -> f64 {
        self.load.start + span.seconds + self.round_trips(span.round_trips)
    }

    pub fn after(&self, t: f64) -> &[Slice] {
        stats::after(&self.slices, t)
    }

    pub fn ticks_after(&self, t: f64) -> &'a [Tick] {
        &self.load.ticks[self.load.ticks.partition_point(|tick| tick.t <= t + 1e-6)..]
    }

    /// The time over which a steady line's count is even.
    pub fn span_s(&self) -> f64 {
        self.timing.span_s * if self.recording.is_direct() { 1.0 } else { IN_ORDER_SPANS }
    }

    /// A proxy passes whole bodies on, so the count comes in lumps whatever the line does.
    pub fn is_buffered(&self) -> bool {
        let path = &self.recording.path;
        if self.direction == Direction::Upload { path.buffers_requests } else { path.buffers_replies }
    }

    /// The slices in which the load's own packets met a queue that no jitter explains.
    pub fn plainly_queued(&self) -> Vec<Slice> {
        let is_plain = |slice: &Slice| slice.delay_ms.is_some_and(|ms| ms >= self.noise_ms + PLAIN_QUEUE_MS);
        self.slices.iter().copied().filter(|slice| self.times_load && is_plain(slice)).collect()
    }

    /// A radio link shows itself by its jitter.
    pub fn may_be_radio(&self) -> bool {
        self.jitter_ms >= RADIO_JITTER_MS
    }

    pub fn recent_mbps(&self) -> f64 {
        stats::recent_mbps(&self.slices, self.timing.span_s)
    }

    /// For how long nothing has arrived.
    pub fn silent_s(&self) -> f64 {
        self.load.end() - self.slices.iter().rfind(|slice| slice.bytes > 0.0).map_or(self.load.start, |slice| slice.end)
    }
}

/// A quantile of the delay, if it was observed.
pub fn delay_ms(slices: &[Slice], share: f64) -> Option<f64> {
    quantile(&slices.iter().filter_map(|slice| slice.delay_ms).collect::<Vec<_>>(), share)
}

fn delivered(recording: &Recording, direction: Direction, load: &Load) -> Vec<Slice> {
    if direction == Direction::Download && !recording.is_direct() {
        counted_by_client(load)
    } else {
        counted_by_server(recording, load)
    }
}

pub fn counted_by_client(load: &Load) -> Vec<Slice> {
    slices(load.start, load.received.iter().copied().filter(|[t, _]| *t <= load.end()))
}

pub fn counted_by_server(recording: &Recording, load: &Load) -> Vec<Slice> {
    let direct = recording.is_direct();
    let totals = load.ticks.iter().scan(0, |total, tick| {
        *total += if direct { tick.carried } else { tick.bytes };
        Some([tick.t, *total as f64])
    });
    slices(load.start, totals)
}

/// Skips any total that runs backwards, in time or in bytes.
fn slices(start: f64, totals: impl Iterator<Item = Point>) -> Vec<Slice> {
    let mut last = [start, 0.0];
    let mut slices = Vec::new();
    for [t, total] in totals {
        if t >= last[0] + 0.001 && total >= last[1] {
            slices.push(Slice { start: last[0], end: t, bytes: total - last[1], ..Slice::default() });
            last = [t, total];
        }
    }
    slices
}

/// Each ping's round trip, at the time when the data that shared its queue was counted.
fn ping_samples(recording: &Recording, direction: Direction, idle_ms: f64) -> Vec<Point> {
    // The client's clock is half a round trip behind, and a reply takes another half to reach it.
    let lead_ms = if direction == Direction::Download { 0.0 } else { idle_ms / 2.0 };
    let mut samples: Vec<Point> =
        recording.pings.iter().map(|[t, ms]| [t + (ms - lead_ms + idle_ms / 2.0) / 1e3, *ms]).collect();
    samples.sort_by(|a, b| a[0].total_cmp(&b[0]));
    samples
}

/// The least of the samples from just before a slice to just after it. One slow sample may have been sent twice.
fn least_around(samples: &[Point], slice: &Slice) -> Option<f64> {
    let first = samples.partition_point(|[t, _]| *t <= slice.start + 1e-6).saturating_sub(1);
    let last = samples.partition_point(|[t, _]| *t <= slice.end + 1e-6).min(samples.len().checked_sub(1)?);
    samples[first..=last].iter().map(|[_, ms]| *ms).reduce(f64::min)
}

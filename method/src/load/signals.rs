//! Stage 1: one direction's samples as series of delivered bytes and queue delay.

use super::queue_fill::QueueFill;
use super::timing::{Span, Timing};
use super::{dispersion, resent};
use crate::data::{Direction, Length, Load, Observer, Point, Recording, Tick};
use crate::limits::TICK;
use crate::stats::{self, Slice, quantile};

pub const PACKET_BYTES: f64 = 1448.0;
/// The idle pings up to this quantile show the line's jitter. The rest may have been sent twice.
const JITTER_QUANTILE: f64 = 0.8;
/// Under load a packet also waits for the slower ones ahead of it, which adds half as much again.
const JITTER_UNDER_LOAD: f64 = 1.5;
/// Less delay than this, plus this share of the round trip, may be that of timers and the scheduler.
pub const MIN_QUEUE_MS: f64 = 2.5;
const MIN_QUEUE_SHARE: f64 = 0.01;
/// A ping passes through programs at both ends, which load keeps waiting for longer.
const MIN_PING_QUEUE_MS: f64 = 7.5;
/// A queue of this length shows the line's rate even in the ramp.
pub const PLAIN_QUEUE_MS: f64 = 15.0;
/// ProbeRTT holds a connection back for this long and two round trips after the kernel last showed it.
const PROBE_RTT_TAIL_S: f64 = 0.15;
/// A wire's idle round trips stay closer together than this.
const RADIO_JITTER_MS: f64 = 1.5;
/// The median of fewer pings is too much chance for a grade.
const MIN_LOADED_PINGS: usize = 8;
/// A long queue lets few pings through, but the load's own packets bear them out.
const MIN_FILL_PINGS: usize = 2;
/// Counts that wait for lost packets are even only over so many spans.
const IN_ORDER_SPANS: f64 = 3.0;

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
    pub has_own_delay: bool,
    pub fill: Option<QueueFill>,
}

impl<'a> Signals<'a> {
    pub fn of(recording: &'a Recording, direction: Direction) -> Option<Self> {
        let load = recording.load(direction)?;
        let mut slices = delivered(recording, load, 0.0);
        dispersion::add_trains(recording, direction, &mut slices);
        let idle = recording.idle_pings();
        let [min_ms, max_ms] = [0.0, JITTER_QUANTILE].map(|share| quantile(&idle, share).unwrap_or(0.0));
        let has_own_delay = recording.is_direct() && load.ticks.iter().any(|tick| tick.rtt_ms > 0.0);
        // On a slow line, the time to send one packet would pass for a queue.
        let packet_ms = PACKET_BYTES * 8e-3 / stats::mean_mbps(&slices[slices.len() / 2..]).max(1.0);
        let base_ms = if has_own_delay { recording.base_rtt_ms() } else { min_ms } + packet_ms;
        let (jitter_ms, min_queue_ms) = (max_ms - min_ms, if has_own_delay { MIN_QUEUE_MS } else { MIN_PING_QUEUE_MS });
        let noise_ms = JITTER_UNDER_LOAD * jitter_ms + min_queue_ms + MIN_QUEUE_SHARE * base_ms;

        let round_trips: Vec<Point> = if has_own_delay {
            load.ticks.iter().filter(|tick| tick.rtt_ms > 0.0).map(|tick| [tick.t, tick.rtt_ms]).collect()
        } else if recording.is_multiplexed() {
            // These pings wait behind the test's own data, whatever the line does.
            Vec::new()
        } else {
            ping_samples(recording, direction, min_ms)
        };
        let rtt_probes: Vec<f64> =
            load.ticks.iter().filter(|tick| tick.probes_rtt && recording.is_direct()).map(|tick| tick.t).collect();
        // ProbeRTT takes a moment in ten seconds. A window that is as small for most of the load is all that the line holds.
        let rtt_probes = if 2 * rtt_probes.len() > load.ticks.len() { Vec::new() } else { rtt_probes };
        // Replies to reports are counted even while no load gets through, but they are a packet or two at most.
        let high_bytes = quantile(&slices.iter().map(|slice| slice.bytes).collect::<Vec<_>>(), 0.9).unwrap_or(0.0);
        let silent_bytes = (high_bytes / 50.0).clamp(PACKET_BYTES / 2.0, 2.0 * PACKET_BYTES);
        let tick_s = TICK.as_secs_f64();
        for slice in &mut slices {
            slice.is_silent = slice.bytes < silent_bytes;
            slice.delay_ms = min_around(&round_trips, slice).map(|ms| ms - base_ms);
            let near = load.ticks[load.ticks.partition_point(|tick| tick.t < slice.start - tick_s)..].iter();
            let near = near.take_while(|tick| tick.t <= slice.end + tick_s);
            slice.paused_ms = near.map(|tick| f64::from(tick.paused_ms)).fold(0.0, f64::max);
            let last_probe = rtt_probes[..rtt_probes.partition_point(|t| *t <= slice.end)].last();
            slice.is_probing_rtt = last_probe.is_some_and(|t| slice.end - t <= PROBE_RTT_TAIL_S + 2.0 * base_ms / 1e3);
            slice.is_full = !slice.is_probing_rtt && slice.delay_ms.is_some_and(|ms| ms >= noise_ms);
        }
        let (timing, fill) = (load.length.timing(), QueueFill::of(recording, load));
        Some(Self { recording, direction, load, timing, slices, base_ms, jitter_ms, noise_ms, has_own_delay, fill })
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

    /// The moments with a queue that no jitter explains, within `seconds` of when the load first met one.
    pub fn queued(&self, seconds: f64) -> Vec<Slice> {
        let is_plain = |slice: &&Slice| self.has_own_delay && slice.delay_ms >= Some(self.noise_ms + PLAIN_QUEUE_MS);
        let queued = self.slices.iter().filter(is_plain);
        let end = queued.clone().next().map_or(0.0, |first| first.start + seconds);
        stats::until(&queued.copied().collect::<Vec<_>>(), end).to_vec()
    }

    /// From halfway through the ramp, by when a queue has formed, to the last one that met the load.
    fn full_load_times(&self, ramp_end: f64) -> [f64; 2] {
        [self.load.start.midpoint(ramp_end), self.load.end() - self.round_trips(1.0)]
    }

    /// The filling of the queue, if it shows the latency that other people's downloads cause: it went further than the
    /// load itself, or the load overran a short queue as no sender that backs off would.
    pub fn telling_fill(&self, ramp_end: f64) -> Option<QueueFill> {
        let fill = self.fill?;
        let [own, filled] =
            [self.full_load_times(ramp_end), fill.window()].map(|times| resent::others_between(self.recording, times));
        let is_longer = quantile(&filled, 0.5) > quantile(&own, 0.5);
        (filled.len() >= MIN_FILL_PINGS && (is_longer || self.early_overflow_ms().is_some())).then_some(fill)
    }

    /// How far the queue had grown when a gentle excess first lost a packet, if half the rate had lost none before.
    pub fn early_overflow_ms(&self) -> Option<f64> {
        let overflow = self.fill?.overflow.filter(|overflow| overflow.is_early && !self.load.probe.is_empty())?;
        Some(overflow.growth_ms)
    }

    /// When the pings left that give the latency under load.
    pub fn loaded_times(&self, ramp_end: f64) -> [f64; 2] {
        self.telling_fill(ramp_end).map_or_else(|| self.full_load_times(ramp_end), |fill| fill.window())
    }

    pub fn loaded_pings(&self, ramp_end: f64) -> Vec<f64> {
        resent::others_between(self.recording, self.loaded_times(ramp_end))
    }

    pub fn has_loaded_pings(&self, ramp_end: f64) -> bool {
        self.loaded_pings(ramp_end).len() >= MIN_LOADED_PINGS
    }

    /// What arrived, and goes on arriving if the queue is filled straight after the load.
    pub fn with_queue_fill(&self) -> Vec<Slice> {
        let ticks = if self.load.probe.is_empty() { self.load.queue.as_slice() } else { &[] };
        [self.slices.clone(), carried(self.load.end(), &[&self.load.locating, ticks].concat())].concat()
    }

    /// The load is too short to see a line vary, or to let cubic fill a deep queue.
    pub fn is_brief(&self) -> bool {
        self.load.length == Length::Quick
    }

    /// A radio link shows itself by its jitter.
    pub fn may_be_radio(&self) -> bool {
        self.jitter_ms >= RADIO_JITTER_MS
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

/// The rate just now, from the latest samples alone.
pub fn recent_mbps(recording: &Recording, direction: Direction) -> f64 {
    let Some(load) = recording.load(direction) else { return 0.0 };
    let span_s = load.length.timing().span_s;
    // The receiver's counts come late.
    stats::recent_mbps(&delivered(recording, load, load.end() - span_s - 2.0), span_s)
}

/// A sender's kernel counts what arrived only if it sees the line itself.
fn delivered(recording: &Recording, load: &Load, since: f64) -> Vec<Slice> {
    let is_blind = load.observer == Observer::Sender && !recording.is_direct();
    if is_blind { counted_by_receiver(load, since) } else { counted_by_observer(recording, load, since) }
}

pub fn counted_by_receiver(load: &Load, since: f64) -> Vec<Slice> {
    let (earlier, counts) = load.received.split_at(load.received.partition_point(|[t, _]| *t < since));
    slices(earlier.last().map_or([load.start, 0.0], |it| *it), counts.iter().copied().filter(|[t, _]| *t <= load.end()))
}

pub fn counted_by_observer(recording: &Recording, load: &Load, since: f64) -> Vec<Slice> {
    let (earlier, ticks) = load.ticks.split_at(load.ticks.partition_point(|tick| tick.t < since));
    let totals = ticks.iter().scan(0, |total, tick| {
        *total += if recording.is_direct() { tick.carried } else { tick.bytes };
        Some([tick.t, *total as f64])
    });
    slices([earlier.last().map_or(load.start, |tick| tick.t), 0.0], totals)
}

/// What the kernel counted in ticks that began at `start`.
pub fn carried(start: f64, ticks: &[Tick]) -> Vec<Slice> {
    let totals = ticks.iter().scan(0, |total, tick| {
        *total += tick.carried;
        Some([tick.t, *total as f64])
    });
    slices([start, 0.0], totals)
}

/// Skips any total that runs backwards, in time or in bytes.
fn slices(mut last: Point, totals: impl Iterator<Item = Point>) -> Vec<Slice> {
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
fn min_around(samples: &[Point], slice: &Slice) -> Option<f64> {
    let first = samples.partition_point(|[t, _]| *t <= slice.start + 1e-6).saturating_sub(1);
    let last = samples.partition_point(|[t, _]| *t <= slice.end + 1e-6).min(samples.len().checked_sub(1)?);
    samples[first..=last].iter().map(|[_, ms]| *ms).reduce(f64::min)
}

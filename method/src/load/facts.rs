//! Stage 4: what a load's samples say to each question that a cause can ask.

use super::analysis::Analysis;
use super::estimate::{Estimate, VARYING_SPREAD};
use super::loss;
use super::segments::{Evenness, STEADY_SPREAD, Segments};
use super::signals::{Signals, delay_ms};
use crate::causes::evidence::{Details, Evidence, Fact};
use crate::data::{Fault, Loss, Observer, Tick};
use crate::result::ratings::{BUFFERBLOAT_MS, GRADES_MS};
use crate::stats::{self, mean, quantile, round};

/// A radio link's dropouts are shorter than this, and so are the pauses of a busy processor.
const LONG_GAP_S: f64 = 2.0;
/// A window or buffer that holds the sender back for this share of the time sets the rate.
const HELD_SHARE: f64 = 0.2;
/// A device that keeps up with a download closes its receive window for less than this share of the time.
const KEPT_UP_SHARE: f64 = 0.05;
/// The share of its processors at which the server, and the client, are at their limit.
const BUSY_SERVER: f64 = 0.85;
const BUSY_CLIENT: f64 = 0.6;
/// Somewhat under half of what each client reaches on loopback, on two shared cores.
const BROWSER_CEILING_MBPS: f64 = 1500.0;
const PROGRAM_CEILING_MBPS: f64 = 15_000.0;
/// What a socket holds at the least, and so moves while its program stands still.
const SOCKET_BYTES: f64 = 65_536.0;
/// Pauses that no buffer bridges lower the rate from this share of the time; a flat rate is given more credit.
const MAX_UNBRIDGED: f64 = 0.03;
const MAX_UNBRIDGED_IF_FLAT: f64 = 0.1;
/// Standing still for this share of the time spoils the pings, even where buffers keep the line full.
const MAX_PAUSED: f64 = 0.4;
/// Payload fills at most 96 % of a link, and several senders leave a little more unused. A link that carries much
/// more than its stated rate does not have that rate.
const FULL_LINK: std::ops::Range<f64> = 0.88..1.2;
/// A client's rate may exceed the server's by this share, as a proxy's buffers fill and drain.
const COUNT_TOLERANCE: f64 = 0.05;

pub fn of(analysis: &Analysis) -> Evidence {
    let Analysis { signals, segments, .. } = analysis;
    let (recording, load) = (signals.recording, signals.load);
    let mut evidence = analysis.evidence.clone();
    evidence.note(Fact::Browser, recording.choices.browser);
    evidence.note(Fact::PageHidden, recording.hidden);
    evidence.note(Fact::Multiplexed, recording.is_multiplexed());
    evidence.note(Fact::Brief, signals.is_brief());
    let Some(estimate) = analysis.estimate.filter(|_| load.fault.is_none()) else {
        evidence.note(Fact::Failed, true);
        evidence.details.fault = load.fault.or(Some(Fault::Silent));
        return evidence;
    };
    let window = Window { signals, segments, estimate, ticks: signals.ticks_after(estimate.from) };
    evidence.details.mbps = round(estimate.mbps, 3);
    if let Some(sent_mbps) = window.contradicting_mbps() {
        evidence.note(Fact::CountsDisagree, true);
        evidence.details.other_mbps = round(sent_mbps, 3);
        return evidence;
    }

    let (ticks, sends) = (window.ticks, recording.is_direct() && load.observer == Observer::Sender);
    let held = |field: fn(&Tick) -> f64| sends.then(|| mean(ticks.iter().map(field)) >= HELD_SHARE);
    let sum = |field: fn(&Tick) -> u64| ticks.iter().map(field).sum::<u64>() as f64;
    // Less traffic moves the figure by less than a steady line's own spread.
    let is_active = |field| sum(field) > STEADY_SPREAD * sum(|tick| tick.bytes);
    let link = mean(ticks.iter().map(|tick| tick.link));
    let loss = analysis.drops.and_then(|drops| drops.in_probe).or(loss::of_packets(recording, signals.direction));
    let (added_ms, stall_s) = (window.added_ms(), segments.stall.map(|[from, to]| to - from));
    let between_ticks_s = load.ticks.windows(2).map(|pair| pair[1].t - pair[0].t);
    let freeze_s = between_ticks_s.reduce(f64::max).filter(|seconds| *seconds >= LONG_GAP_S);
    // A second of load tells neither a swing nor a burst from slow start's own doing.
    let with_time = |answer: Option<bool>| answer.filter(|_| !signals.is_brief());

    evidence.note(Fact::Filled, estimate.is_capacity);
    evidence.note(Fact::Unsure, !estimate.is_sure);
    evidence.note(Fact::Varies, with_time(window.varies()).filter(|_| !evidence.shows(Fact::FasterAtPeak)));
    evidence.note(Fact::Burst, with_time(Some(segments.burst_mbps.is_some())));
    evidence.note(Fact::Stall, stall_s.is_some());
    evidence.note(Fact::LongStall, stall_s.is_some_and(|seconds| seconds >= LONG_GAP_S));
    evidence.note(Fact::LineLoss, loss.map(Loss::is_notable));
    evidence.note(Fact::LongQueue, added_ms.map(|ms| ms >= BUFFERBLOAT_MS));
    evidence.note(Fact::ReceiveWindowFull, held(|tick| tick.window_limited));
    evidence.note(Fact::SendBufferFull, held(|tick| tick.buffer_limited));
    let is_observer_short = freeze_s.is_some() || window.is_observer_short();
    if recording.route.is_strangers {
        evidence.note(Fact::ClientFroze, freeze_s.is_some());
        evidence.note(Fact::ClientProcessorShort, is_observer_short || window.is_client_short());
    } else {
        evidence.note(Fact::ClientFroze, segments.stall.map(|stall| window.is_clients_stall(stall)));
        evidence.note(Fact::ClientProcessorShort, window.is_client_short());
        evidence.note(Fact::ServerFroze, freeze_s.is_some());
        evidence.note(Fact::ServerProcessorShort, is_observer_short);
    }
    evidence.note(Fact::ServerLinkFull, (link > 0.0 && link < FULL_LINK.end).then_some(link >= FULL_LINK.start));
    evidence.note(Fact::OthersActive, is_active(|tick| tick.others));
    evidence.note(Fact::NeighboursActive, is_active(|tick| tick.neighbours));
    evidence.details = Details {
        other_mbps: round(segments.burst_mbps.unwrap_or_default(), 3),
        range_mbps: estimate.range_mbps.map(|mbps| round(mbps, 3)),
        gap_s: freeze_s.or(stall_s).map(|seconds| round(seconds, 1)),
        loss,
        resent: analysis.drops.filter(|_| sends).map(|drops| drops.in_window.share()),
        added_ms: added_ms.map(|ms| round(ms, 1)),
        ..evidence.details
    };
    super::other_traffic::note(analysis, &mut evidence);
    super::server_side::note(analysis, &mut evidence);
    evidence
}

/// The stretch that the figure describes.
struct Window<'a> {
    signals: &'a Signals<'a>,
    segments: &'a Segments,
    estimate: Estimate,
    ticks: &'a [Tick],
}

impl Window<'_> {
    /// The sender's own rate, if the receiver's count is higher than that explains.
    fn contradicting_mbps(&self) -> Option<f64> {
        let (signals, from) = (self.signals, self.estimate.from);
        let sent_mbps = |from: f64| {
            let sum = |field: fn(&Tick) -> u64| signals.ticks_after(from).iter().map(field).sum::<u64>();
            sum(|tick| tick.bytes).max(sum(|tick| tick.carried)) as f64 * 8e-6 / (signals.load.end() - from)
        };
        // Over the whole load the sender's count runs ahead, as it includes what a proxy's buffers hold.
        let max_mbps = (1.0 + COUNT_TOLERANCE) * sent_mbps(from).max(sent_mbps(signals.load.start));
        let is_receivers_count = signals.load.observer == Observer::Sender && !signals.recording.is_direct();
        (is_receivers_count && stats::mean_mbps(signals.after(from)) > max_mbps).then(|| sent_mbps(from))
    }

    /// A quantile of the delay that the load's own packets met.
    fn own_delay_ms(&self, share: f64) -> Option<f64> {
        delay_ms(self.signals.after(self.estimate.from), share).filter(|_| self.signals.has_own_delay)
    }

    fn added_ms(&self) -> Option<f64> {
        let (recording, pings) = (self.signals.recording, self.signals.loaded_pings(self.estimate.from));
        let added_ms = quantile(&pings, 0.5)? - quantile(&recording.idle_pings(), 0.5)?;
        // Pings that wait much longer than the load's own packets wait for a processor. The kernel's figure for those
        // may be a fifth too low.
        let fill = self.signals.telling_fill(self.estimate.from);
        let own_ms = self.own_delay_ms(0.9).filter(|ms| *ms < 0.8 * BUFFERBLOAT_MS);
        let max_ms = fill.map(|fill| fill.peak_delay_ms()).or(own_ms).unwrap_or(f64::INFINITY);
        let are_enough = self.signals.has_loaded_pings(self.estimate.from)
            || fill.is_some()
            || added_ms >= GRADES_MS[GRADES_MS.len() - 1];
        (are_enough && !recording.is_multiplexed()).then_some(added_ms.min(max_ms).max(0.0))
    }

    fn varies(&self) -> Option<bool> {
        let variation = self.estimate.variation.filter(|_| !self.signals.is_buffered())?;
        let is_uneven = self.segments.evenness() == Evenness::Uneven && variation >= VARYING_SPREAD;
        // Dropouts belong to a line that varies anyway. On one that is otherwise steady, a stall is an accident.
        let mut flowing = self.signals.after(self.estimate.from).to_vec();
        flowing.retain(|slice| !slice.is_silent);
        let rates = stats::span_rates(&flowing, self.signals.span_s());
        let is_otherwise_steady = quantile(&rates, 0.5)? >= (1.0 - STEADY_SPREAD) * stats::peak(&rates)?;
        Some(is_uneven && !(self.segments.stall.is_some() && is_otherwise_steady))
    }

    /// The client stood still by its own account, or kept its receive window shut. A line that drops out can leave
    /// the window full too, but in a long gap makes the sender retransmit.
    fn is_clients_stall(&self, [from, to]: [f64; 2]) -> bool {
        let during = || self.signals.ticks_after(from).iter().take_while(|tick| tick.t <= to);
        self.signals.load.pauses.iter().any(|[t, ms]| *t > from && ms / 1e3 >= (to - from) / 2.0)
            || to - from >= LONG_GAP_S
                && mean(during().map(|tick| tick.window_limited)) >= 0.5
                && during().all(|tick| tick.lost == 0)
    }

    fn is_flat(&self) -> bool {
        self.segments.delivered == Evenness::Flat
    }

    fn is_observer_short(&self) -> bool {
        self.are_too_long(self.ticks.iter().map(|tick| f64::from(tick.paused_ms)))
            || !self.is_flat() && mean(self.ticks.iter().map(|tick| tick.cpu)) >= BUSY_SERVER
    }

    fn is_client_short(&self) -> bool {
        let (load, from) = (self.signals.load, self.estimate.from);
        let busy = mean(load.busy.iter().filter(|[t, _]| *t > from).map(|[_, busy]| *busy));
        let is_browser = self.signals.recording.choices.browser;
        let ceiling = if is_browser { BROWSER_CEILING_MBPS } else { PROGRAM_CEILING_MBPS };
        // A device that cannot keep up leaves the line empty, or closes its receive window.
        let kept_up =
            self.estimate.is_capacity && mean(self.ticks.iter().map(|tick| tick.window_limited)) < KEPT_UP_SHARE;
        // A browser goes on with its transfers while the script that reports its pauses waits.
        !is_browser && self.are_too_long(load.pauses.iter().filter(|[t, _]| *t > from).map(|[_, ms]| *ms))
            || !self.is_flat() && (busy >= BUSY_CLIENT && !kept_up || self.estimate.mbps >= ceiling)
    }

    /// A CPU quota stops a program at regular times, so the rate can be low and yet flat, with a queue in each burst.
    fn are_too_long(&self, pauses_ms: impl Iterator<Item = f64> + Clone) -> bool {
        let held_bytes = SOCKET_BYTES * f64::from(self.signals.recording.choices.streams());
        let bridged_ms = held_bytes * 8e-3 / self.estimate.mbps + self.own_delay_ms(0.1).unwrap_or(0.0).max(0.0);
        let share_beyond =
            |min: f64| pauses_ms.clone().map(|ms| (ms - min).max(0.0)).sum::<f64>() / 1e3 / self.estimate.seconds();
        let max = if self.is_flat() { MAX_UNBRIDGED_IF_FLAT } else { MAX_UNBRIDGED };
        share_beyond(0.0) >= MAX_PAUSED || share_beyond(bridged_ms) >= max
    }
}

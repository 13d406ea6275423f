//! Stage 4: what the samples say to each question that a cause can ask.

use crate::drops::Drops;
use crate::estimate::Estimate;
use crate::figures::Direction;
use crate::loss::{self, Loss};
use crate::recording::Tick;
use crate::segments::{Evenness, Segments};
use crate::signals::{Signals, delay_ms};
use crate::stats::{self, mean, quantile};
use crate::thresholds::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Unobservable,
}

impl From<Option<bool>> for Answer {
    fn from(seen: Option<bool>) -> Self {
        seen.map_or(Self::Unobservable, |is_so| if is_so { Self::Yes } else { Self::No })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// Queues or drops show that the line itself set the rate.
    Filled,
    /// The rate varied while the line was full.
    Varies,
    Burst,
    Stall,
    /// Packets were lost in the probe, on a half empty line.
    LineLoss,
    /// Full load lost packets, beyond the line's own loss, that no overflowing queue explains.
    Policed,
    /// The queue overflowed or was managed, so the latency under load is its worst.
    Overflow,
    /// The sender lost packets while no queue stood.
    StrayDrops,
    LongQueue,
    ReceiveWindowFull,
    SendBufferFull,
    ClientProcessorShort,
    ServerProcessorShort,
    ServerLinkFull,
    OthersActive,
    NeighboursActive,
}

/// A second of load, with no probe after it, tells none of these from slow start's own doing.
const NEED_TIME: [Fact; 4] = [Fact::Varies, Fact::Burst, Fact::Policed, Fact::StrayDrops];

#[derive(Debug, Clone, PartialEq)]
pub struct Evidence {
    answers: Vec<(Fact, Answer)>,
    /// The loss in the probe.
    pub probed: Option<Loss>,
    /// Of a download's packets in the window, the share that was sent again.
    pub resent: Option<f64>,
    /// The pings that met the load.
    pub pings: Vec<f64>,
    /// What the line's queue added to their median.
    pub added_ms: Option<f64>,
}

impl Evidence {
    pub fn of(signals: &Signals, segments: &Segments, drops: Option<&Drops>, estimate: &Estimate) -> Self {
        let observer = Observer { signals, segments, estimate, ticks: signals.ticks_after(estimate.from) };
        let (recording, ticks) = (signals.recording, observer.ticks);
        let sends = recording.is_direct() && signals.direction == Direction::Download;
        let held = |field: fn(&Tick) -> f64| sends.then(|| mean(ticks.iter().map(field)) >= HELD_SHARE);
        let own_bytes = ticks.iter().map(|tick| tick.bytes).sum::<u64>() as f64;
        let is_active =
            |field: fn(&Tick) -> u64| ticks.iter().map(field).sum::<u64>() as f64 > NEGLIGIBLE_TRAFFIC * own_bytes;
        let link = mean(ticks.iter().map(|tick| tick.link));

        let pings = observer.pings();
        let added_ms = observer.added_ms(&pings);
        let probed = drops.and_then(|drops| drops.in_probe).or(loss::of_packets(recording, signals.direction));
        let answers = [
            (Fact::Filled, Some(estimate.is_capacity)),
            (Fact::Varies, observer.varies()),
            (Fact::Burst, Some(segments.burst_mbps.is_some())),
            (Fact::Stall, Some(segments.stall_s.is_some())),
            (Fact::LineLoss, probed.map(Loss::is_notable)),
            (Fact::Policed, drops.map(|drops| drops.is_policed)),
            (Fact::Overflow, drops.map(|drops| drops.has_overflowed)),
            (Fact::StrayDrops, drops.and_then(|drops| drops.are_stray)),
            (Fact::LongQueue, added_ms.map(|ms| ms >= BUFFERBLOAT_MS)),
            (Fact::ReceiveWindowFull, held(|tick| tick.window_limited)),
            (Fact::SendBufferFull, held(|tick| tick.buffer_limited)),
            (Fact::ClientProcessorShort, Some(observer.is_client_short())),
            (Fact::ServerProcessorShort, Some(observer.is_server_short())),
            (Fact::ServerLinkFull, (link > 0.0 && link < IMPLAUSIBLE_LINK).then_some(link >= FULL_LINK)),
            (Fact::OthersActive, Some(is_active(|tick| tick.others))),
            (Fact::NeighboursActive, Some(is_active(|tick| tick.neighbours))),
        ];
        let is_observable = |fact| !signals.timing.is_brief || !NEED_TIME.contains(&fact);
        let answers =
            answers.into_iter().map(|(fact, seen)| (fact, seen.filter(|_| is_observable(fact)).into())).collect();
        Self { answers, probed, resent: drops.filter(|_| sends).map(|drops| drops.in_window.share()), pings, added_ms }
    }

    pub fn answer(&self, fact: Fact) -> Answer {
        self.answers.iter().find(|(known, _)| *known == fact).map_or(Answer::Unobservable, |(_, answer)| *answer)
    }

    pub fn shows(&self, fact: Fact) -> bool {
        self.answer(fact) == Answer::Yes
    }
}

struct Observer<'a> {
    signals: &'a Signals<'a>,
    segments: &'a Segments,
    estimate: &'a Estimate,
    /// Those of the window.
    ticks: &'a [Tick],
}

impl Observer<'_> {
    /// From halfway through the ramp, by when a queue has formed, to the last one that met the load.
    fn pings(&self) -> Vec<f64> {
        let load = self.signals.load;
        let from = load.start.midpoint(self.estimate.from);
        self.signals.recording.pings_between(from, load.end() - self.signals.round_trips(1.0))
    }

    fn added_ms(&self, pings: &[f64]) -> Option<f64> {
        let recording = self.signals.recording;
        let added_ms = quantile(pings, 0.5)? - quantile(&recording.idle_pings(), 0.5)?;
        // Pings that wait much longer than the load's own packets wait for a processor.
        let own_ms = delay_ms(self.signals.after(self.estimate.from), 0.9).filter(|_| self.signals.times_load);
        let most_ms = own_ms.filter(|ms| *ms < SHORT_QUEUE_MS).unwrap_or(f64::INFINITY);
        let are_enough = pings.len() >= LEAST_LOADED_PINGS || added_ms >= GRADES_MS[GRADES_MS.len() - 1];
        (are_enough && !recording.is_multiplexed()).then_some(added_ms.min(most_ms).max(0.0))
    }

    fn varies(&self) -> Option<bool> {
        let variation = self.estimate.variation.filter(|_| !self.signals.is_buffered())?;
        let is_uneven = self.segments.evenness() == Evenness::Uneven && variation >= VARYING_SPREAD;
        // Dropouts belong to a line that varies anyway. On one that is otherwise steady, a stall is an accident.
        let mut flowing = self.signals.after(self.estimate.from).to_vec();
        flowing.retain(|slice| slice.bytes >= NEXT_TO_NOTHING_BYTES);
        let rates = stats::span_rates(&flowing, self.signals.span_s());
        let is_otherwise_steady = quantile(&rates, 0.5)? >= (1.0 - STEADY_SPREAD) * quantile(&rates, PEAK_QUANTILE)?;
        Some(is_uneven && !(self.segments.stall_s.is_some() && is_otherwise_steady))
    }

    fn is_flat(&self) -> bool {
        self.segments.delivered == Evenness::Flat
    }

    fn is_server_short(&self) -> bool {
        self.are_too_long(self.ticks.iter().map(|tick| f64::from(tick.paused_ms)))
            || !self.is_flat() && mean(self.ticks.iter().map(|tick| tick.cpu)) >= BUSY_SERVER
    }

    fn is_client_short(&self) -> bool {
        let (load, from) = (self.signals.load, self.estimate.from);
        let busy = mean(load.busy.iter().filter(|[t, _]| *t > from).map(|[_, busy]| *busy));
        let is_browser = self.signals.recording.choices.browser;
        let ceiling = if is_browser { BROWSER_NEAR_CEILING_MBPS } else { PROGRAM_NEAR_CEILING_MBPS };
        // A device that cannot keep up leaves the line empty, or closes its receive window.
        let kept_up =
            self.estimate.is_capacity && mean(self.ticks.iter().map(|tick| tick.window_limited)) < KEPT_UP_SHARE;
        self.are_too_long(load.pauses.iter().filter(|[t, _]| *t > from).map(|[_, ms]| *ms))
            || !self.is_flat() && (busy >= BUSY_CLIENT && !kept_up || self.estimate.mbps >= ceiling)
    }

    /// A CPU quota stops a program at regular times, so the rate can be low and yet flat, with a queue in each burst.
    fn are_too_long(&self, pauses_ms: impl Iterator<Item = f64> + Clone) -> bool {
        let held_bytes = BRIDGING_BYTES * f64::from(self.signals.recording.choices.streams());
        let queue_ms = delay_ms(self.signals.after(self.estimate.from), 0.1).filter(|_| self.signals.times_load);
        let bridged_ms = held_bytes * 8e-3 / self.estimate.mbps + queue_ms.unwrap_or(0.0).max(0.0);
        let share_beyond =
            |least: f64| pauses_ms.clone().map(|ms| (ms - least).max(0.0)).sum::<f64>() / 1e3 / self.estimate.seconds();
        let most = if self.is_flat() { UNBRIDGED_PAUSES_IF_FLAT } else { UNBRIDGED_PAUSES };
        share_beyond(0.0) >= MOST_PAUSED || share_beyond(bridged_ms) >= most
    }
}

//! Counting lost packets, and the probe at half load. Loss that goes on while the line is half empty is the line's own.

use super::bursts::burst_ms;
use super::signals::{PACKET_BYTES, carried};
use crate::data::{Direction, Load, Loss, Observer, Reaction, Recording, Tick};
use crate::limits::{PROBE_TIMEOUT_S, TICK};
use crate::stats;

/// Loss is worth naming from this share, and is no chance from this count.
pub const MIN_LOSS: f64 = 0.0025;
pub const MIN_LOST: f64 = 3.0;
/// A sender that ignores drops causes them if it resends this share beyond the line's loss.
pub const LOAD_DROP_SHARE: f64 = 0.015;
/// So many losses give their share to within a third.
pub const CLEAR_LOSSES: f64 = 12.0;
/// Where so many losses are to be expected, chance leaves none in under 1 % of tests.
const SURE_LOSSES: f64 = 5.0;
/// A probe ends with these packets if it lost none or clearly many, else with the larger number, or with these losses.
const ENOUGH_PACKETS: f64 = 2000.0;
const MAX_PACKETS: f64 = 8000.0;
const ENOUGH_LOSSES: f64 = 40.0;
const MIN_PACKETS: f64 = 30.0;
/// A receiver's probe is of four packets at a time, which fit any queue. Half of the last stays empty for the request's
/// headers, and its loss would not show, as no packet follows it.
const PROBE_SEGMENTS: f64 = 3.5;
/// `TCP_RTO_MIN` in the kernel: a lost packet that none follows is sent again only after this and a round trip.
const MIN_TIMEOUT_S: f64 = 0.2;
/// More retransmissions than this share, over so many ticks, are left over from the full load, for at most so long.
const BACKLOG_SHARE: f64 = 0.14;
const BACKLOG_TICKS: usize = 4;
const MAX_BACKLOG_S: f64 = 2.0;
/// A probe that delivers nothing for a tick plus so many packets' time has met a dropout, and ends there.
const DROPOUT_PACKETS: f64 = 8.0;

impl Loss {
    /// The kernel's count of received packets is too low if they arrive coalesced, so its bytes give the count.
    pub fn at_full_load(ticks: &[Tick], recording: &Recording, load: &Load) -> Self {
        let received = ticks.iter().map(|tick| tick.carried).sum::<u64>() as f64 / segment_bytes(recording);
        let counted = Self::of(ticks);
        if load.observer == Observer::Sender { counted } else { Self { packets: received, ..counted } }
    }

    fn of(ticks: &[Tick]) -> Self {
        // A spurious retransmission may be found out only after the count began.
        let lost =
            ticks.iter().fold(0.0, |lost: f64, tick| (lost + f64::from(tick.lost) - f64::from(tick.spurious)).max(0.0));
        Self { lost, packets: ticks.iter().map(|tick| f64::from(tick.packets)).sum() }
    }

    pub fn is_notable(self) -> bool {
        self.lost >= MIN_LOST && self.share() >= MIN_LOSS
    }
}

fn segment_bytes(recording: &Recording) -> f64 {
    recording.route.segment_bytes.map_or(PACKET_BYTES, f64::from).max(PACKET_BYTES / 3.0)
}

/// The size of each transfer in a receiver's probe.
pub fn probe_bytes(recording: &Recording) -> u64 {
    (PROBE_SEGMENTS * segment_bytes(recording)) as u64
}

/// The most packets whose loss a receiver's probe can see.
pub fn max_probed_packets(recording: &Recording) -> f64 {
    let round_trips = PROBE_TIMEOUT_S * 1e3 / recording.base_rtt_ms();
    (round_trips * f64::from(recording.choices.streams()) * PROBE_SEGMENTS.floor()).min(MAX_PACKETS)
}

/// When the queue has drained, and the full load's losses have been repaired.
fn settled(recording: &Recording, load: &Load) -> f64 {
    let loaded_ms = load.ticks.last().map_or(0.0, |tick| tick.rtt_ms);
    let draining_s = 2.0 * (TICK.as_secs_f64() + (loaded_ms + recording.base_rtt_ms()) / 1e3);
    // A receiver's probe has connections of its own.
    let timeout_s = if load.observer == Observer::Sender { MIN_TIMEOUT_S } else { 0.0 };
    load.full_load_end() + (draining_s + timeout_s).min(PROBE_TIMEOUT_S)
}

/// What the probe found, or the UDP packets that took its place.
pub fn probed(recording: &Recording, direction: Direction) -> Option<Loss> {
    let Some(probe) = of_probe(recording, direction) else {
        return recording.packets.certain_loss[direction as usize];
    };
    // The probe's own bursts can overflow a small token bucket or queue. The packets at rest are then spared.
    if probe.is_notable() && has_no_room_for_probe(recording, recording.load(direction)?) {
        return of_packets(recording, direction);
    }
    let refutes = |resting: &Loss| resting.lost == 0.0 && probe.share() * resting.packets >= SURE_LOSSES;
    Some(of_packets(recording, direction).filter(refutes).unwrap_or(probe))
}

/// Whether a sender that ignores drops kept losing packets, and yet never queued a burst of each connection.
fn has_no_room_for_probe(recording: &Recording, load: &Load) -> bool {
    let peak_ms = load.ticks.iter().map(|tick| tick.rtt_ms).fold(0.0, f64::max) - recording.base_rtt_ms();
    let mbps = stats::mean_mbps(&carried(load.start, &load.ticks));
    (load.observer, load.reaction) == (Observer::Sender, Reaction::Model)
        && Loss::of(&load.ticks).share() >= LOAD_DROP_SHARE
        && peak_ms < f64::from(recording.choices.streams()) * burst_ms(recording, mbps)
}

/// What the UDP packets show where no probe ran, as behind a proxy. They may be too few to rule loss out.
pub fn of_packets(recording: &Recording, direction: Direction) -> Option<Loss> {
    let (log, index) = (&recording.packets, direction as usize);
    log.certain_loss[index].or(log.resting_loss[index])
}

fn of_probe(recording: &Recording, direction: Direction) -> Option<Loss> {
    let load = recording.load(direction)?;
    let settled = settled(recording, load);
    let ticks = &load.probe[load.probe.partition_point(|tick| tick.t <= settled)..];
    let loss = match load.observer {
        Observer::Sender => Loss::of(while_half_empty(ticks)),
        // The kernel's count of packets is too low if they arrive coalesced.
        Observer::Receiver => {
            let transfers = ticks.iter().map(|tick| tick.bytes).sum::<u64>() / probe_bytes(recording);
            Loss { packets: transfers as f64 * PROBE_SEGMENTS.floor(), ..Loss::of(ticks) }
        }
    };
    (loss.packets >= MIN_PACKETS).then_some(loss)
}

/// The ticks of a sender's probe after the full load's losses were repaired, and before any dropout.
fn while_half_empty(ticks: &[Tick]) -> &[Tick] {
    let longest = (MAX_BACKLOG_S / TICK.as_secs_f64()) as usize;
    let is_backlog = |run: &&[Tick]| Loss::of(run).share() >= BACKLOG_SHARE;
    let backlog = ticks.chunks(BACKLOG_TICKS).take_while(is_backlog).count();
    // The run after the last may hold its end.
    let ticks = &ticks[(BACKLOG_TICKS * (backlog + backlog.min(1))).min(longest).min(ticks.len())..];

    let packets_per_tick = Loss::of(ticks).packets / ticks.len() as f64;
    let silent_ticks = (1.0 + DROPOUT_PACKETS / packets_per_tick.max(0.1)).ceil() as usize;
    let is_dropout = |run: &[Tick]| run.iter().all(|tick| (tick.carried as f64) < PACKET_BYTES / 2.0);
    &ticks[..ticks.windows(silent_ticks).position(is_dropout).unwrap_or(ticks.len())]
}

pub fn is_probe_finished(recording: &Recording, direction: Direction, now: f64) -> bool {
    let is_enough = |loss: Loss| {
        let is_clear = loss.lost == 0.0 || loss.lost > CLEAR_LOSSES;
        loss.packets >= if is_clear { ENOUGH_PACKETS } else { MAX_PACKETS } || loss.lost >= ENOUGH_LOSSES
    };
    probed(recording, direction).is_some_and(is_enough)
        || recording.load(direction).is_none_or(|load| now >= settled(recording, load) + PROBE_TIMEOUT_S)
}

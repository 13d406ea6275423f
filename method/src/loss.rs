//! Counting lost packets, and the probe at half load. Loss that goes on while the line is half empty is the line's own.

use crate::figures::Direction;
use crate::packet_log::LossCount;
use crate::recording::{Load, Recording, Tick};
use crate::thresholds::*;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Loss {
    pub lost: f64,
    pub packets: f64,
}

impl Loss {
    /// The kernel's count of an upload's packets is too low if they arrive coalesced, so its bytes give the count.
    pub fn at_full_load(ticks: &[Tick], recording: &Recording, direction: Direction) -> Self {
        let (counted, bytes) = (Self::of(ticks), ticks.iter().map(|tick| tick.carried).sum::<u64>() as f64);
        if direction == Direction::Download {
            counted
        } else {
            Self { packets: bytes / segment_bytes(recording), ..counted }
        }
    }

    fn of(ticks: &[Tick]) -> Self {
        // A spurious retransmission may be found out only after the count began.
        let lost =
            ticks.iter().fold(0.0, |lost: f64, tick| (lost + f64::from(tick.lost) - f64::from(tick.spurious)).max(0.0));
        Self { lost, packets: ticks.iter().map(|tick| f64::from(tick.packets)).sum() }
    }

    pub fn share(self) -> f64 {
        (self.lost / self.packets.max(1.0)).min(1.0)
    }

    pub fn is_notable(self) -> bool {
        self.lost >= LEAST_LOST && self.share() >= LEAST_LOSS
    }
}

fn segment_bytes(recording: &Recording) -> f64 {
    recording.route.segment_bytes.map_or(PACKET_BYTES, f64::from).max(PACKET_BYTES / 3.0)
}

/// The size of each upload in the probe.
pub fn upload_bytes(recording: &Recording) -> u64 {
    (PROBE_SEGMENTS * segment_bytes(recording)) as u64
}

/// The most packets whose loss an upload's probe can see.
pub fn most_probed_packets(recording: &Recording) -> f64 {
    let round_trips = LONGEST_PROBE_S * 1e3 / recording.base_rtt_ms();
    (round_trips * f64::from(recording.choices.streams()) * PROBE_SEGMENTS.ceil() * PROBE_SHARE_SEEN).min(MOST_PACKETS)
}

/// When the queue has drained, and the full load's losses have been repaired.
fn settled(recording: &Recording, load: &Load) -> f64 {
    let loaded_ms = load.ticks.last().map_or(0.0, |tick| tick.rtt_ms);
    load.end() + (2.0 * (TICK.as_secs_f64() + (loaded_ms + recording.base_rtt_ms()) / 1e3)).min(LONGEST_SETTLING_S)
}

impl From<LossCount> for Loss {
    fn from(count: LossCount) -> Self {
        Self { lost: count.lost.into(), packets: count.packets.into() }
    }
}

/// What the probe found, or the UDP packets that took its place.
pub fn probed(recording: &Recording, direction: Direction) -> Option<Loss> {
    let Some(probe) = of_probe(recording, direction) else {
        return recording.packets.certain_loss[direction as usize].map(Loss::from);
    };
    // The probe's own bursts can overflow a small token bucket or queue. The packets at rest are then spared.
    let refutes = |resting: &Loss| resting.lost == 0.0 && probe.share() * resting.packets >= SURE_LOSSES;
    Some(of_packets(recording, direction).filter(refutes).unwrap_or(probe))
}

/// What the UDP packets show where no probe ran, as behind a proxy. They may be too few to rule loss out.
pub fn of_packets(recording: &Recording, direction: Direction) -> Option<Loss> {
    let (log, index) = (&recording.packets, direction as usize);
    log.certain_loss[index].or(log.resting_loss[index]).map(Loss::from)
}

fn of_probe(recording: &Recording, direction: Direction) -> Option<Loss> {
    let load = recording.load(direction)?;
    let settled = settled(recording, load);
    let ticks = &load.probe[load.probe.partition_point(|tick| tick.t <= settled)..];
    let loss = match direction {
        Direction::Download => Loss::of(&while_half_empty(ticks)),
        // The kernel's count of packets is too low if they arrive coalesced.
        Direction::Upload => {
            let uploads = ticks.iter().map(|tick| tick.bytes).sum::<u64>() / upload_bytes(recording);
            Loss { packets: (uploads as f64 * PROBE_SEGMENTS.ceil() * PROBE_SHARE_SEEN).round(), ..Loss::of(ticks) }
        }
    };
    (loss.packets >= LEAST_PACKETS).then_some(loss)
}

/// The ticks of a download's probe after the full load's losses were repaired, before any dropout, and without a queue.
fn while_half_empty(ticks: &[Tick]) -> Vec<Tick> {
    let longest = (LONGEST_BACKLOG_S / TICK.as_secs_f64()) as usize;
    let is_backlog = |run: &&[Tick]| Loss::of(run).share() >= BACKLOG_SHARE;
    let backlog = ticks.chunks(BACKLOG_TICKS).take_while(is_backlog).count();
    // The run after the last may hold its end.
    let ticks = &ticks[(BACKLOG_TICKS * (backlog + backlog.min(1))).min(longest).min(ticks.len())..];

    let packets_per_tick = Loss::of(ticks).packets / ticks.len() as f64;
    let silent_ticks = (DROPOUT_TICKS + DROPOUT_PACKETS / packets_per_tick.max(0.1)).ceil() as usize;
    let is_dropout = |run: &[Tick]| run.iter().all(|tick| (tick.carried as f64) < NEXT_TO_NOTHING_BYTES);
    let ticks = &ticks[..ticks.windows(silent_ticks).position(is_dropout).unwrap_or(ticks.len())];

    let least_ms = ticks.iter().map(|tick| tick.rtt_ms).fold(f64::INFINITY, f64::min);
    ticks.iter().copied().filter(|tick| tick.rtt_ms < least_ms + PLAIN_QUEUE_MS).collect()
}

pub fn is_probe_finished(recording: &Recording, direction: Direction, now: f64) -> bool {
    let is_enough = |loss: Loss| {
        let is_clear = loss.lost == 0.0 || loss.lost > CLEAR_LOSSES;
        loss.packets >= if is_clear { ENOUGH_PACKETS } else { MOST_PACKETS } || loss.lost >= ENOUGH_LOSSES
    };
    probed(recording, direction).is_some_and(is_enough)
        || recording.load(direction).is_none_or(|load| now >= settled(recording, load) + LONGEST_PROBE_S)
}

//! Stage 2, continued: what the packets lost at full load say. A line loses packets at random, when its queue
//! overflows or is managed, or at a policer, and each leaves its own pattern.

use super::bursts::burst_ms;
use super::loss::{self, LOAD_DROP_SHARE, MIN_LOSS, MIN_LOST};
use super::segments::{Evenness, STEADY_SPREAD, Segments};
use super::signals::{MIN_QUEUE_MS, Signals, delay_ms};
use super::timing::REPAIR_ROUND_TRIPS;
use super::token_bucket;
use crate::causes::evidence::{Evidence, Fact};
use crate::data::{Loss, Observer, Reaction, Tick};
use crate::limits::TICK;
use crate::stats::{self, Slice, quantile};

/// The delay that a queue reaches again and again, and a lone spike does not.
const QUEUE_QUANTILE: f64 = 0.85;
/// A queue that never grows beyond this drops as a policer does.
const TINY_QUEUE_MS: f64 = 6.5;
/// A queue under this share of its peak is not overflowing.
const ROOM_SHARE: f64 = 0.8;
/// Queue management keeps at least this much delay. Behind a policer there is only that of delayed ACKs.
pub const MANAGED_QUEUE_MS: f64 = 2.0;
/// BBR's probes exceed its mean rate by a quarter.
const UNREACHED_SHARE: f64 = 0.8;
/// A token bucket still has tokens for part of this time after a queue first forms.
const FIRST_QUEUE_S: f64 = 0.31;
/// An opening burst that exceeds the jitter by this much came out of a token bucket.
const MIN_BUCKET_MS: f64 = 4.0;
/// Losses are synchronised if this share of those that chance would leave alone have company.
const SYNCHRONISED_SHARE: f64 = 0.6;
/// With a shorter round trip, a sender makes up for a few lost packets at once.
const INSTANT_RECOVERY_MS: f64 = 1.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drops {
    pub in_window: Loss,
    pub in_probe: Option<Loss>,
    /// The rate while an overflowing queue was at its peak, if that queue is shorter than the round trip. A sender
    /// that repairs its losses then sends in bursts, which meet a queue although the line is empty between them.
    pub mbps_at_peak: Option<f64>,
}

impl Drops {
    /// Notes the pattern in `evidence`. `None` where the kernel does not see the line's losses.
    pub fn of(signals: &Signals, segments: &Segments, evidence: &mut Evidence) -> Option<Self> {
        let Signals { recording, load, jitter_ms, base_ms, noise_ms, .. } = *signals;
        if !recording.is_direct() || load.observer == Observer::Receiver && recording.route.hides_gaps {
            return None;
        }
        let (window, ticks) = (signals.after(segments.window_from), signals.ticks_after(segments.window_from));
        let [in_window, in_all] = [ticks, &load.ticks].map(|ticks| Loss::at_full_load(ticks, recording, load));
        let in_probe = loss::probed(recording, signals.direction);
        let has_line_loss = in_probe.is_some_and(Loss::is_notable);
        let are_from_load = match load.reaction {
            Reaction::Model => in_window.share() >= LOAD_DROP_SHARE + in_probe.map_or(0.0, Loss::share),
            Reaction::Loss => in_window.lost > 0.0 && !has_line_loss,
        };
        let are_synchronised = are_synchronised(signals, ticks);
        let exceed_probe = in_window.share() >= 2.0 * MIN_LOSS && in_probe.is_some_and(|loss| loss.lost == 0.0);

        let at_drops_ms = delays_before_losses(signals, ticks);
        let (median_ms, high_ms) = (delay_ms(window, 0.5), delay_ms(window, QUEUE_QUANTILE));
        let peak_ms = delay_ms(&signals.slices, 1.0).unwrap_or(0.0);
        // Queue management keeps a few milliseconds of delay, where a policer or random loss leaves none.
        let was_empty = quantile(&at_drops_ms, 0.5).is_some_and(|ms| ms < noise_ms)
            && median_ms.is_some_and(|ms| ms < MIN_QUEUE_MS + jitter_ms / 2.0);
        let unless_hidden =
            |queue_ms: f64| (jitter_ms < queue_ms && base_ms >= INSTANT_RECOVERY_MS).then_some(was_empty);

        let mbps = stats::mean_mbps(window);
        // Past a policer, the first long queue drains faster than the rate that lasts.
        let first_queue = signals.queued(FIRST_QUEUE_S);
        let began_no_faster = !first_queue.is_empty() && stats::mean_mbps(&first_queue) <= (1.0 + STEADY_SPREAD) * mbps;
        // A queue before a policer stands only while the sender reaches the rate at which the load began.
        let opening_mbps = stats::mean_mbps(&first_queue).max(segments.burst_mbps.unwrap_or(0.0));
        let sent_less = mbps < (1.0 - in_window.share()) * UNREACHED_SHARE * opening_mbps;
        let is_own_queue = began_no_faster || sent_less && median_ms >= Some(noise_ms);
        let standing_ms = high_ms.filter(|ms| *ms >= TINY_QUEUE_MS.max(noise_ms));
        let is_short = |ms: &f64| *ms < base_ms && are_from_load && load.reaction == Reaction::Model;
        let mbps_at_peak = standing_ms.filter(is_short).map(|ms| mbps_beyond(signals, window, ROOM_SHARE * ms));
        let drops = Self { in_window, in_probe, mbps_at_peak };

        evidence.note(Fact::FasterAtPeak, drops.was_faster_than(stats::mean_mbps(&stats::sending(window))));
        evidence.note(Fact::BacksOff, load.reaction == Reaction::Loss);
        evidence.note(Fact::OwnDelay, signals.has_own_delay);
        evidence.note(Fact::SteadyRate, segments.delivered >= Evenness::Steady);
        evidence.note(Fact::FlatRate, segments.delivered == Evenness::Flat);
        evidence.note(Fact::LoadDrops, are_from_load);
        let was_filled = signals.fill.is_some_and(|fill| fill.overflow.is_some());
        evidence.note(Fact::Overflow, are_from_load || was_filled || in_all.lost > 0.0 && !has_line_loss);
        evidence.note(Fact::ShortQueue, signals.early_overflow_ms().map(|ms| ms >= MANAGED_QUEUE_MS + jitter_ms));
        evidence.note(Fact::NonRandomDrops, are_synchronised || exceed_probe);
        let cannot_probe = recording.route.is_strangers && load.observer == Observer::Receiver;
        evidence.note(Fact::Unprobed, cannot_probe && segments.delivered == Evenness::Uneven);
        evidence.note(Fact::EmptyAtDrops, unless_hidden(TINY_QUEUE_MS));
        let are_isolated = unless_hidden(TINY_QUEUE_MS / 2.0).map(|was_empty| was_empty && !are_synchronised);
        evidence.note(Fact::IsolatedDrops, are_isolated.filter(|_| !signals.is_brief()));
        let room_ms = (ROOM_SHARE * peak_ms).min(peak_ms - burst_ms(recording, mbps));
        evidence.note(Fact::RoomAtDrops, quantile(&at_drops_ms, 0.25).map(|ms| ms < room_ms));
        evidence.note(Fact::TinyQueue, high_ms.map(|ms| ms < TINY_QUEUE_MS));
        evidence.note(Fact::StandingQueue, standing_ms.is_some());
        evidence.note(Fact::ManagedQueue, median_ms >= Some(MANAGED_QUEUE_MS) && is_own_queue);
        evidence.note(Fact::TokenBucket, token_bucket::opening_burst_ms(signals, mbps) >= noise_ms + MIN_BUCKET_MS);
        Some(drops)
    }

    /// A line runs no faster for having a longer queue, unless it was partly idle with the shorter one.
    pub fn was_faster_than(&self, mbps: f64) -> bool {
        self.mbps_at_peak.is_some_and(|at_peak| at_peak > (1.0 + STEADY_SPREAD) * mbps)
    }
}

/// The window's mean rate, had it run as it did beyond a delay. Silence that outlasts a repair may be a dropout.
fn mbps_beyond(signals: &Signals, window: &[Slice], delay_ms: f64) -> f64 {
    let silences = window.split(|slice| !slice.is_silent).map(stats::seconds);
    let dropouts_s: f64 = silences.filter(|seconds| *seconds > signals.round_trips(REPAIR_ROUND_TRIPS)).sum();
    let mut queued = stats::full(window);
    queued.retain(|slice| !slice.is_silent && slice.delay_ms >= Some(delay_ms));
    stats::mean_mbps(&queued) * (1.0 - dropouts_s / stats::seconds(window))
}

/// For each tick with a loss, the highest delay in the time that the loss took to show.
fn delays_before_losses(signals: &Signals, ticks: &[Tick]) -> Vec<f64> {
    let lag_s = 2.0 * (TICK.as_secs_f64() + signals.round_trips(1.0));
    let lossy = ticks.iter().filter(|tick| tick.lost > 0);
    lossy.filter_map(|tick| delay_ms(stats::until(signals.after(tick.t - lag_s), tick.t), 1.0)).collect()
}

/// Whether losses fall within a round trip of one another much more often than chance would have it.
fn are_synchronised(signals: &Signals, ticks: &[Tick]) -> bool {
    let reach_s = signals.round_trips(1.0) + TICK.as_secs_f64();
    let lossy: Vec<&Tick> = ticks.iter().filter(|tick| tick.lost > 0).collect();
    let near = |(one, other): (&&Tick, &&Tick)| other.t - one.t <= reach_s;
    let has_company = |index: usize| {
        let neighbours = &lossy[index.saturating_sub(1)..lossy.len().min(index + 2)];
        lossy[index].lost > 1 || neighbours.iter().zip(&neighbours[1..]).any(near)
    };
    let lost = |index: usize| f64::from(lossy[index].lost);
    let all: f64 = (0..lossy.len()).map(lost).sum();
    let together: f64 = (0..lossy.len()).filter(|index| has_company(*index)).map(lost).sum();
    let by_chance = 1.0 - (-2.0 * reach_s * (all - 1.0) / (ticks.len() as f64 * TICK.as_secs_f64())).exp();
    all >= MIN_LOST && together / all >= by_chance + SYNCHRONISED_SHARE * (1.0 - by_chance)
}

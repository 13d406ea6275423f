//! Stage 2, continued: what the packets lost at full load say. A line loses packets at random, when its queue
//! overflows or is managed, or at a policer, and each leaves its own pattern.

use crate::figures::Direction;
use crate::loss::{self, Loss};
use crate::recording::Tick;
use crate::segments::{Evenness, Segments};
use crate::signals::{Signals, delay_ms};
use crate::stats::{self, Slice};
use crate::thresholds::*;
use crate::token_bucket;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drops {
    pub in_window: Loss,
    pub in_probe: Option<Loss>,
    /// Full load lost packets that the line's own loss does not explain.
    pub are_from_load: bool,
    /// Losses came one by one, and while no queue stood. `None` if jitter could have hidden one.
    pub are_stray: Option<bool>,
    /// A queue overflowed or was managed at some time, the ramp included.
    pub has_overflowed: bool,
    pub is_policed: bool,
    /// The delay in the window was more than jitter or a tiny buffer gives.
    pub has_queue: bool,
}

impl Drops {
    /// `None` where the kernel does not see the line's losses.
    pub fn of(signals: &Signals, segments: &Segments) -> Option<Self> {
        let (recording, direction) = (signals.recording, signals.direction);
        if !recording.is_direct() || direction == Direction::Upload && recording.route.hides_gaps {
            return None;
        }
        let (window, ticks) = (signals.after(segments.window_from), signals.ticks_after(segments.window_from));
        let [in_window, in_all] =
            [ticks, &signals.load.ticks].map(|ticks| Loss::at_full_load(ticks, recording, direction));
        let in_probe = loss::probed(recording, direction);
        let has_line_loss = in_probe.is_some_and(Loss::is_notable);
        let queue = QueueAtLosses { signals, window, delays_ms: delays_before_losses(signals, ticks) };
        let are_together = come_together(signals, ticks);
        // Only the ramp lost packets, and a queue has set the rate since. None forms at a policer.
        let is_held_by_queue = in_window.lost == 0.0 && segments.capacity >= Evenness::Steady;

        // BBR ignores drops, so they are many. Cubic backs off at each, so they are few, and their timing must tell.
        let (are_from_load, suit_policer) = match direction {
            Direction::Download => (
                in_window.share().max(in_all.share())
                    >= LOAD_DROP_SHARE + LINE_LOSS_MARGIN * in_probe.map_or(0.0, Loss::share),
                !queue.is_managed()
                    && (queue.is_tiny() && !is_held_by_queue
                        || segments.delivered >= Evenness::Steady && queue.had_room() && queue.began_with_bucket()),
            ),
            Direction::Upload => {
                let is_beyond_probe =
                    in_window.share() >= 2.0 * LEAST_LOSS && in_probe.is_some_and(|loss| loss.lost == 0.0);
                // A fair queue hides its delay from pings, and queue management leaves a flat rate.
                let may_be_managed = !signals.times_load || segments.delivered == Evenness::Flat;
                let is_no_chance = is_beyond_probe || are_together;
                (
                    in_window.lost > 0.0 && !has_line_loss,
                    is_no_chance
                        && (!may_be_managed || queue.began_with_bucket())
                        && queue.was_empty(TINY_QUEUE_MS) == Some(true)
                        && !queue.stands(),
                )
            }
        };
        Some(Self {
            in_window,
            in_probe,
            are_from_load,
            are_stray: queue.was_empty(TINY_QUEUE_MS / 2.0).map(|was_empty| was_empty && !are_together),
            has_overflowed: are_from_load || in_all.lost > 0.0 && !has_line_loss,
            is_policed: are_from_load && suit_policer,
            has_queue: queue.stands(),
        })
    }
}

/// The state of the queue in the window, and at its losses.
struct QueueAtLosses<'a> {
    signals: &'a Signals<'a>,
    window: &'a [Slice],
    delays_ms: Vec<f64>,
}

impl QueueAtLosses<'_> {
    fn stands(&self) -> bool {
        delay_ms(self.window, QUEUE_QUANTILE).is_some_and(|ms| ms >= TINY_QUEUE_MS.max(self.signals.noise_ms))
    }

    fn is_tiny(&self) -> bool {
        delay_ms(self.window, QUEUE_QUANTILE).is_some_and(|ms| ms < TINY_QUEUE_MS)
            || !self.stands() && self.signals.jitter_ms < TINY_QUEUE_MS
    }

    /// A queue remains, and the first long one drained at the same rate. Past a policer, that would have been faster.
    fn is_managed(&self) -> bool {
        let queued = self.signals.plainly_queued();
        let first = stats::until(&queued, queued.first().map_or(0.0, |slice| slice.start) + FIRST_QUEUE_S);
        delay_ms(self.window, 0.5).is_some_and(|ms| ms >= MANAGED_QUEUE_MS)
            && stats::seconds(first) >= PLAIN_QUEUE_S
            && stats::mean_mbps(first) <= (1.0 + STEADY_SPREAD) * stats::mean_mbps(self.window)
    }

    /// Queue management keeps a few milliseconds of delay, where a policer or random loss leaves none.
    /// `None` if the jitter could hide a queue of `queue_ms`.
    fn was_empty(&self, queue_ms: f64) -> Option<bool> {
        let Signals { jitter_ms, base_ms, noise_ms, .. } = *self.signals;
        let was_empty = stats::quantile(&self.delays_ms, 0.5).is_some_and(|ms| ms < noise_ms)
            && delay_ms(self.window, 0.5).is_some_and(|ms| ms < LEAST_QUEUE_MS + jitter_ms / 2.0);
        (jitter_ms < queue_ms && base_ms >= INSTANT_RECOVERY_MS).then_some(was_empty)
    }

    fn had_room(&self) -> bool {
        let peak_ms = delay_ms(&self.signals.slices, 1.0).unwrap_or(0.0);
        stats::quantile(&self.delays_ms, BELOW_PEAK_SHARE).is_none_or(|ms| ms < BELOW_PEAK * peak_ms)
    }

    /// Queue management also drops while there is room, but it lets no burst through.
    fn began_with_bucket(&self) -> bool {
        let mbps = stats::mean_mbps(self.window);
        let least_ms = self.signals.noise_ms + LEAST_BUCKET_MS + LEAST_BUCKET_PACKETS * PACKET_BYTES * 8e-3 / mbps;
        token_bucket::opening_burst_ms(self.signals, mbps) >= least_ms
    }
}

/// For each tick with a loss, the highest delay in the time that the loss took to show.
fn delays_before_losses(signals: &Signals, ticks: &[Tick]) -> Vec<f64> {
    let lag_s = 2.0 * (TICK.as_secs_f64() + signals.round_trips(1.0));
    let lossy = ticks.iter().filter(|tick| tick.lost > 0);
    lossy.filter_map(|tick| delay_ms(stats::until(signals.after(tick.t - lag_s), tick.t), 1.0)).collect()
}

/// Whether losses fall within a round trip of one another much more often than chance would have it.
fn come_together(signals: &Signals, ticks: &[Tick]) -> bool {
    let reach_s = signals.round_trips(1.0) + TICK.as_secs_f64();
    let lossy: Vec<&Tick> = ticks.iter().filter(|tick| tick.lost > 0).collect();
    let has_company = |tick: &Tick| {
        lossy.iter().filter(|other| (other.t - tick.t).abs() <= reach_s).map(|other| other.lost).sum::<u32>() > 1
    };
    let [all, together] = [false, true].map(|needs_company| {
        lossy.iter().filter(|tick| !needs_company || has_company(tick)).map(|tick| f64::from(tick.lost)).sum::<f64>()
    });
    let by_chance = 1.0 - (-2.0 * reach_s * (all - 1.0) / (ticks.len() as f64 * TICK.as_secs_f64())).exp();
    all >= LEAST_LOST && together / all >= by_chance + BEYOND_CHANCE * (1.0 - by_chance)
}

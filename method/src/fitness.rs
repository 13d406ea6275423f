//! What a line is good for. Each use is rated by the worst of the things that it needs.

use crate::figures::{Fitness, Idle, Rating, Throughput};
use crate::packet_figures::{PacketFigures, Packets};
use crate::thresholds::{LEAST_LOST, Limits, needs};

fn at_least(value: f64, limits: Limits) -> Rating {
    at_most(-value, limits.map(|limit| -limit))
}

fn at_most(value: f64, limits: Limits) -> Rating {
    let ratings = limits.into_iter().zip([Rating::Great, Rating::Good, Rating::Fair]);
    ratings.into_iter().find(|(limit, _)| value <= *limit).map_or(Rating::Poor, |(_, rating)| rating)
}

/// A figure in doubt can show that the line is fast enough, but not that it is too slow.
fn by_rate(load: Option<&Throughput>, limits: Limits) -> Option<Rating> {
    let load = load?;
    Some(at_least(load.mbps?, limits)).filter(|rating| !load.doubtful || *rating == Rating::Great)
}

/// Of the worse direction.
fn jitter_ms(figures: &PacketFigures) -> Option<f64> {
    figures.down_jitter_ms.into_iter().chain(figures.up_jitter_ms).reduce(f64::max)
}

/// For games and for calls. Fewer lost packets than chance explains count as none.
fn by_packets(figures: &PacketFigures) -> [Rating; 2] {
    let losses = [(figures.down_lost, figures.down_loss_percent), (figures.up_lost, figures.up_loss_percent)];
    let loss = losses.into_iter().filter(|(lost, _)| f64::from(*lost) >= LEAST_LOST).filter_map(|(_, percent)| percent);
    let loss = loss.fold(0.0, f64::max);
    let jitter = jitter_ms(figures).unwrap_or(0.0);
    let gaming = [needs::GAMING_LOSS_PERCENT, needs::GAMING_JITTER_MS, needs::GAMING_GAP_MS];
    let calls = [needs::CALLS_LOSS_PERCENT, needs::CALLS_JITTER_MS, needs::CALLS_GAP_MS];
    [gaming, calls].map(|[most_loss, most_jitter, longest_gap]| {
        at_most(loss, most_loss).min(at_most(jitter, most_jitter)).min(at_most(figures.longest_gap_ms, longest_gap))
    })
}

/// What a stability test can tell: nothing of the line's rate, nor of its latency under load.
pub fn at_rest(figures: &PacketFigures) -> Fitness {
    let [gaming, calls] = by_packets(figures);
    let with_latency = |rating: Rating, limits| Some(rating.min(at_most(figures.latency_ms?.median, limits)));
    let (gaming, calls) = (with_latency(gaming, needs::GAMING_IDLE_MS), with_latency(calls, needs::CALLS_IDLE_MS));
    Fitness { streaming: None, gaming, calls }
}

/// `loaded_ms` is the highest median latency that was the line's own.
pub fn rate(
    idle: &Idle,
    download: Option<&Throughput>,
    upload: Option<&Throughput>,
    loaded_ms: Option<f64>,
    packets: Option<&Packets>,
) -> Fitness {
    let loss = download.into_iter().chain(upload).filter_map(|load| load.loss_percent).fold(0.0, f64::max);
    let both_ways = |limits| Some(by_rate(download, limits)?.min(by_rate(upload, limits)?));
    // The idle phase has too few packets to tell loss. Those under the other direction's load are in `loss_percent`.
    let jitter = packets.and_then(|packets| jitter_ms(packets.idle.as_ref()?));
    let gaming = || {
        let idle = idle.latency_ms?;
        let ratings = [
            at_most(idle.median, needs::GAMING_IDLE_MS),
            at_most(loaded_ms?, needs::GAMING_LOADED_MS),
            at_most(jitter.or(idle.jitter)?, needs::GAMING_JITTER_MS),
            at_most(loss, needs::GAMING_LOSS_PERCENT),
            both_ways(needs::GAMING_MBPS)?,
        ];
        ratings.into_iter().min()
    };
    let calls = || {
        let ratings = [
            at_most(idle.latency_ms?.median, needs::CALLS_IDLE_MS),
            at_most(loaded_ms?, needs::CALLS_LOADED_MS),
            at_most(loss, needs::CALLS_LOSS_PERCENT),
            both_ways(needs::CALLS_MBPS)?,
            at_most(jitter.unwrap_or(0.0), needs::CALLS_JITTER_MS),
        ];
        ratings.into_iter().min()
    };
    let streaming = by_rate(download, needs::STREAMING_MBPS);
    let streaming = streaming.map(|rating| rating.min(at_most(loss, needs::STREAMING_LOSS_PERCENT)));
    Fitness { streaming, gaming: gaming(), calls: calls() }
}

//! What a line is good for. Each use is rated by the worst of the things that it needs.

use crate::figures::{Fitness, Idle, Rating, Throughput};
use crate::thresholds::{Limits, needs};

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

/// `loaded_ms` is the highest median latency that was the line's own.
pub fn rate(
    idle: &Idle,
    download: Option<&Throughput>,
    upload: Option<&Throughput>,
    loaded_ms: Option<f64>,
) -> Fitness {
    let loss = download.into_iter().chain(upload).filter_map(|load| load.loss_percent).fold(0.0, f64::max);
    let both_ways = |limits| Some(by_rate(download, limits)?.min(by_rate(upload, limits)?));
    let gaming = || {
        let idle = idle.latency_ms?;
        let ratings = [
            at_most(idle.median, needs::GAMING_IDLE_MS),
            at_most(loaded_ms?, needs::GAMING_LOADED_MS),
            at_most(idle.jitter?, needs::GAMING_JITTER_MS),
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
        ];
        ratings.into_iter().min()
    };
    let streaming = by_rate(download, needs::STREAMING_MBPS);
    let streaming = streaming.map(|rating| rating.min(at_most(loss, needs::STREAMING_LOSS_PERCENT)));
    Fitness { streaming, gaming: gaming(), calls: calls() }
}

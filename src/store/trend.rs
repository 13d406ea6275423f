//! Speed and latency over time, in memory that does not grow with the number of results.

use std::collections::BTreeMap;

use super::figures::Figures;
use crate::api::{Kind, Trust};

const MINUTE_MS: i64 = 60_000;
const SHORTEST_PERIOD_MS: i64 = 5 * MINUTE_MS;
/// The fewest leave a time axis that can be labelled.
const PERIODS: std::ops::RangeInclusive<usize> = 7..=48;

/// Results, grouped into periods of equal length that end with the present one.
#[derive(Debug, Clone)]
pub struct Trend {
    pub start_ms: i64,
    pub period_ms: i64,
    /// The oldest comes first.
    pub periods: Vec<PeriodStats>,
    pub overall: PeriodStats,
    /// Results that are left out, as they have no usable figures.
    pub invalid: u64,
    /// Results that are left out, as their figures cannot be compared with the rest, by the name of their kind.
    pub other_kinds: BTreeMap<&'static str, u64>,
    /// How many results it was made from, if those are a random sample.
    pub sample: Option<u64>,
}

/// Builds a trend from results in any order, merging its periods whenever it outgrows them.
pub struct TrendBuilder {
    now_ms: i64,
    /// The one kind that was asked for. Without it, the trend is that of full tests.
    kind: Option<Kind>,
    invalid: u64,
    other_kinds: BTreeMap<&'static str, u64>,
    period_ms: i64,
    /// By the period's number since 1970.
    periods: BTreeMap<i64, PeriodStats>,
}

#[derive(Debug, Clone, Default)]
pub struct PeriodStats {
    /// A result may lack some of the figures, so each has a count of its own.
    pub results: u64,
    pub download_mbps: Histogram,
    pub upload_mbps: Histogram,
    pub idle_latency_ms: Histogram,
    /// Of each result's worse direction.
    pub loaded_latency_ms: Histogram,
}

impl TrendBuilder {
    pub fn new(now_ms: i64, kind: Option<Kind>) -> Self {
        let (other_kinds, periods) = Default::default();
        Self { now_ms, kind, invalid: 0, other_kinds, period_ms: SHORTEST_PERIOD_MS, periods }
    }

    pub fn add(&mut self, result: &Figures) {
        if !self.kind.map_or(result.kind.is_full(), |wanted| wanted == result.kind) {
            *self.other_kinds.entry(result.kind.as_str()).or_default() += 1;
        } else if result.trust == Trust::Invalid.as_str() {
            self.invalid += 1;
        } else {
            let figures = self.period_of(result.time_ms);
            figures.results += 1;
            figures.download_mbps.add(result.mbps[0], result.lower_bound[0]);
            figures.upload_mbps.add(result.mbps[1], result.lower_bound[1]);
            figures.idle_latency_ms.add(result.idle_latency_ms, false);
            figures.loaded_latency_ms.add(result.loaded_latency_ms, false);
        }
    }

    pub fn finish(mut self) -> Trend {
        let last = self.now_ms / self.period_ms;
        let shortest = last + 1 - *PERIODS.start() as i64;
        let first = self.periods.keys().next().map_or(shortest, |&first| first.min(shortest));
        let periods: Vec<_> = (first..=last).map(|number| self.periods.remove(&number).unwrap_or_default()).collect();
        let mut overall = PeriodStats::default();
        periods.iter().for_each(|figures| overall.merge(figures));
        Trend {
            start_ms: first * self.period_ms,
            period_ms: self.period_ms,
            periods,
            overall,
            invalid: self.invalid,
            other_kinds: self.other_kinds,
            sample: None,
        }
    }

    /// A time from a clock that ran ahead counts as the present.
    fn period_of(&mut self, time_ms: i64) -> &mut PeriodStats {
        let time_ms = time_ms.min(self.now_ms).max(0);
        while self.now_ms / self.period_ms - time_ms / self.period_ms >= *PERIODS.end() as i64 {
            // 5 and 15 minutes, 1, 3 and 6 hours, a day, and from then on double.
            let factor = match self.period_ms / MINUTE_MS {
                5 | 60 => 3,
                15 | 360 => 4,
                _ => 2,
            };
            self.period_ms *= factor;
            for (number, figures) in std::mem::take(&mut self.periods) {
                self.periods.entry(number / factor).or_default().merge(&figures);
            }
        }
        self.periods.entry(time_ms / self.period_ms).or_default()
    }
}

impl PeriodStats {
    fn merge(&mut self, other: &Self) {
        self.results += other.results;
        self.download_mbps.merge(&other.download_mbps);
        self.upload_mbps.merge(&other.upload_mbps);
        self.idle_latency_ms.merge(&other.idle_latency_ms);
        self.loaded_latency_ms.merge(&other.loaded_latency_ms);
    }
}

/// A histogram with bins 2 % wide, each of which knows the mean of its values.
#[derive(Debug, Clone, Default)]
pub struct Histogram {
    bins: BTreeMap<i16, (u32, f32)>,
    count: u64,
    /// The lowest bin with a value that is only a lower bound.
    least_bound: Option<i16>,
}

impl Histogram {
    fn add(&mut self, value: Option<f64>, is_lower_bound: bool) {
        let Some(value) = value.filter(|value| (0.0..1e9).contains(value)) else {
            return;
        };
        let bin = (value.max(0.001).ln() * 50.0).floor() as i16;
        self.add_to_bin(bin, 1, value as f32);
        self.note_bound(is_lower_bound.then_some(bin));
    }

    fn merge(&mut self, other: &Self) {
        other.bins.iter().for_each(|(&bin, &(count, mean))| self.add_to_bin(bin, count, mean));
        self.note_bound(other.least_bound);
    }

    fn note_bound(&mut self, bin: Option<i16>) {
        self.least_bound = self.least_bound.into_iter().chain(bin).min();
    }

    fn add_to_bin(&mut self, bin: i16, added: u32, their_mean: f32) {
        let (count, mean) = self.bins.entry(bin).or_default();
        *count += added;
        *mean += (their_mean - *mean) * added as f32 / *count as f32;
        self.count += u64::from(added);
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// A lower bound that lies above the median could not move it by being higher still.
    pub fn is_median_a_lower_bound(&self) -> bool {
        let below = |bin: i16| self.bins.range(..bin).map(|(_, &(count, _))| u64::from(count)).sum::<u64>();
        self.least_bound.is_some_and(|bin| below(bin) <= self.count / 2)
    }

    /// The value that `share` of all values lie below, within 2 %.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let position = self.count.checked_sub(1)? as f64 * share;
        let below = self.ranked(position.floor() as u64)?;
        let above = self.ranked(position.ceil() as u64)?;
        Some(below + (above - below) * position.fract())
    }

    fn ranked(&self, rank: u64) -> Option<f64> {
        let mut passed = 0;
        self.bins.values().find_map(|&(count, mean)| {
            passed += u64::from(count);
            (passed > rank).then_some(f64::from(mean))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lands_in_the_period_of_its_time() {
        let mut random = fastrand::Rng::with_seed(4);
        let now_ms = 1_800_000_000_000;
        for _ in 0..200 {
            let span = 1 << random.u32(10..40);
            let times: Vec<i64> = (0..50).map(|_| now_ms - random.i64(0..span)).collect();
            let mut builder = TrendBuilder::new(now_ms, None);
            times.iter().for_each(|&time| builder.period_of(time).results += 1);
            let trend = builder.finish();
            assert!(PERIODS.contains(&trend.periods.len()));
            assert_eq!(trend.overall.results, 50);
            for (figures, start) in trend.periods.iter().zip((trend.start_ms..).step_by(trend.period_ms as usize)) {
                let within = times.iter().filter(|time| (start..start + trend.period_ms).contains(time));
                assert_eq!(figures.results, within.count() as u64);
            }
        }
    }

    #[test]
    fn a_median_is_a_lower_bound_only_if_one_could_move_it() {
        let with_bound_at = |place: usize| {
            let mut spread = Histogram::default();
            (0..5).for_each(|index| spread.add(Some(10.0 * (index + 1) as f64), index == place));
            spread.is_median_a_lower_bound()
        };
        assert_eq!([0, 2, 3, 9].map(with_bound_at), [true, true, false, false]);
    }

    #[test]
    fn medians_are_within_two_percent() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..200 {
            let mut values: Vec<f64> =
                (0..random.usize(1..400)).map(|_| 10_f64.powf(random.f64() * 5.0 - 1.0)).collect();
            let mut spread = Histogram::default();
            values.iter().for_each(|&value| spread.add(Some(value), false));
            values.sort_by(f64::total_cmp);
            let exact = (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0;
            let found = spread.quantile(0.5).unwrap();
            assert!((found / exact - 1.0).abs() <= 0.02, "{found} for {exact}");
        }
        assert_eq!(Histogram::default().quantile(0.5), None);
    }
}

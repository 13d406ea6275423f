//! Speed and latency over time, in memory that does not grow with the number of results.

use std::collections::BTreeMap;

use rusqlite::Row;

use super::StoreError;
use super::read::column;
use crate::api::Trust;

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
}

/// Builds a trend from the newest result backwards, merging its periods whenever it outgrows them.
pub struct TrendBuilder {
    now_ms: i64,
    period_ms: i64,
    /// By the period's number since 1970.
    periods: BTreeMap<i64, PeriodStats>,
}

#[derive(Debug, Clone, Default)]
pub struct PeriodStats {
    /// All results. The figures leave out the invalid ones.
    pub results: u64,
    pub download_mbps: Histogram,
    pub upload_mbps: Histogram,
    pub idle_latency_ms: Histogram,
    /// Of each result's worse direction.
    pub loaded_latency_ms: Histogram,
}

impl TrendBuilder {
    pub fn new(now_ms: i64) -> Self {
        Self { now_ms, period_ms: SHORTEST_PERIOD_MS, periods: BTreeMap::new() }
    }

    pub fn add(&mut self, row: &Row) -> Result<(), StoreError> {
        let figures = self.period_of(row.get(column::TIME)?);
        figures.results += 1;
        if row.get_ref(column::TRUST)?.as_str().ok() != Some(Trust::Invalid.as_str()) {
            let loaded = [row.get::<_, Option<f64>>(column::DOWNLOAD_LATENCY)?, row.get(column::UPLOAD_LATENCY)?];
            figures.download_mbps.add(row.get(column::DOWNLOAD)?);
            figures.upload_mbps.add(row.get(column::UPLOAD)?);
            figures.idle_latency_ms.add(row.get(column::IDLE_LATENCY)?);
            figures.loaded_latency_ms.add(loaded.into_iter().flatten().reduce(f64::max));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Trend {
        let last = self.now_ms / self.period_ms;
        let shortest = last + 1 - *PERIODS.start() as i64;
        let first = self.periods.keys().next().map_or(shortest, |&first| first.min(shortest));
        let periods: Vec<_> = (first..=last).map(|number| self.periods.remove(&number).unwrap_or_default()).collect();
        let mut overall = PeriodStats::default();
        periods.iter().for_each(|figures| overall.merge(figures));
        Trend { start_ms: first * self.period_ms, period_ms: self.period_ms, periods, overall }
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
}

impl Histogram {
    fn add(&mut self, value: Option<f64>) {
        let Some(value) = value.filter(|value| (0.0..1e9).contains(value)) else {
            return;
        };
        let bin = (value.max(0.001).ln() * 50.0).floor() as i16;
        self.add_to_bin(bin, 1, value as f32);
    }

    fn merge(&mut self, other: &Self) {
        other.bins.iter().for_each(|(&bin, &(count, mean))| self.add_to_bin(bin, count, mean));
    }

    fn add_to_bin(&mut self, bin: i16, added: u32, their_mean: f32) {
        let (count, mean) = self.bins.entry(bin).or_default();
        *count += added;
        *mean += (their_mean - *mean) * added as f32 / *count as f32;
        self.count += u64::from(added);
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
            let mut builder = TrendBuilder::new(now_ms);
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
    fn medians_are_within_two_percent() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..200 {
            let mut values: Vec<f64> =
                (0..random.usize(1..400)).map(|_| 10_f64.powf(random.f64() * 5.0 - 1.0)).collect();
            let mut spread = Histogram::default();
            values.iter().for_each(|&value| spread.add(Some(value)));
            values.sort_by(f64::total_cmp);
            let exact = (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0;
            let found = spread.quantile(0.5).unwrap();
            assert!((found / exact - 1.0).abs() <= 0.02, "{found} for {exact}");
        }
        assert_eq!(Histogram::default().quantile(0.5), None);
    }
}

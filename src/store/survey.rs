//! How many results a filter matches, and their trend.

use ipnet::IpNet;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::figures::Figures;
use super::matching::Scope;
use super::pool::SAMPLE;
use super::scan::Match;
use super::trend::TrendBuilder;
use super::{Archive, Cursor, StoreError, Trend};
use crate::model::{ResultFilter, Tally};

pub struct Survey {
    pub tally: Tally,
    pub trend: Trend,
    /// It holds all the matches, and lists a few without searching the rest again.
    pub archive: Archive,
}

impl Archive {
    /// Never an estimate.
    pub async fn tally(&self, filter: ResultFilter) -> Result<Tally, StoreError> {
        let mut counter = Counter::new(&filter);
        if let Some(pool) = &self.pool {
            counter.tally = Tally { counted_at: Some(Timestamp::now()), ..pool.tally(&filter).await? };
        }
        let add = |counter: &mut Counter, found: Match| counter.add(found.cursor.time_ms, found.wider);
        Ok(self.store.fold_keys(self.scan(filter, None), counter, add).await?.tally)
    }

    /// The trend ends with the filter's period, or now. It rests on a sample of many results, as does the tally of a
    /// large pool.
    pub async fn survey(&self, filter: ResultFilter, zone: TimeZone) -> Result<Survey, StoreError> {
        let now_ms = Timestamp::now().as_millisecond();
        let end_ms = filter.until.map_or(i64::MAX, |until| until.as_millisecond() - 1).min(now_ms);
        let (mut counter, mut trend) = (Counter::new(&filter), TrendBuilder::new(end_ms.max(0), filter.kind, zone));
        let add = |figures: &Figures| {
            counter.add(figures.time_ms, figures.address.and_then(ResultFilter::parse_network));
            trend.add(figures);
        };
        let of_large_pool = match &self.pool {
            Some(pool) => pool.sample(&filter, add).await?.filter(|tally| tally.results > SAMPLE),
            None => None,
        };
        let is_pool_sampled = of_large_pool.is_some();
        counter.tally = of_large_pool.unwrap_or(counter.tally);

        let add = |(counter, own): &mut (Counter, Reservoir), found: Match| {
            if !counter.tally.is_estimate {
                counter.add(found.cursor.time_ms, found.wider);
            }
            own.add(found.cursor);
        };
        let (counter, mut own) =
            self.store.fold_keys(self.scan(filter.clone(), None), (counter, Reservoir::new()), add).await?;
        own.sample.sort_unstable_by(|a, b| b.cmp(a));
        let is_whole = own.seen == own.sample.len();
        let mut sampled = self.clone();
        sampled.scope = Scope { among: Some(own.sample.into()), ..sampled.scope };
        // The unsent results would weigh too much in the pool's sample, so they are only counted.
        let (trend, sample) = match is_pool_sampled {
            true => (trend, Some(SAMPLE)),
            false => {
                let trend = self.store.fold(sampled.scan(filter, None), trend, TrendBuilder::add).await?;
                (trend, (!is_whole).then_some(SAMPLE))
            }
        };
        let archive = if is_whole { sampled } else { self.clone() };
        Ok(Survey { tally: counter.tally, trend: Trend { sample, ..trend.finish() }, archive })
    }
}

/// A random sample of however many positions it is shown.
struct Reservoir {
    sample: Vec<Cursor>,
    seen: usize,
    random: SmallRng,
}

impl Reservoir {
    fn new() -> Self {
        // The same results give the same chart.
        Self { sample: Vec::new(), seen: 0, random: SmallRng::seed_from_u64(0) }
    }

    fn add(&mut self, cursor: Cursor) {
        self.seen += 1;
        if self.seen as u64 <= SAMPLE {
            self.sample.push(cursor);
        } else if let Some(replaced) = self.sample.get_mut(self.random.random_range(0..self.seen)) {
            *replaced = cursor;
        }
    }
}

struct Counter {
    wanted: Option<IpNet>,
    tally: Tally,
}

impl Counter {
    fn new(filter: &ResultFilter) -> Self {
        Self { wanted: filter.network, tally: Tally::default() }
    }

    fn add(&mut self, time_ms: i64, kept: Option<IpNet>) {
        let tally = &mut self.tally;
        tally.results += 1;
        if tally.newest.is_none_or(|newest| newest.as_millisecond() < time_ms) {
            tally.newest = Timestamp::from_millisecond(time_ms).ok();
        }
        if let Some(wider) = self.wanted.and_then(|wanted| kept.filter(|kept| !wanted.contains(kept))) {
            tally.truncated += 1;
            tally.truncated_to = Some(wider);
        }
    }
}

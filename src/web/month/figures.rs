//! Which tests of a month count, and what they come to.

use std::collections::BTreeMap;
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, civil};

use crate::api::{ResultFilter, Source, Trust};
use crate::store::{Archive, Figures, StoreError};

pub const LATENCY_LIMIT_MS: f64 = 100.0;
const EVENING_HOUR: i8 = 18;

/// A calendar month in this host's time zone, by its first day.
#[derive(Debug, Clone, Copy)]
pub struct Month(pub civil::Date);

impl Month {
    pub fn current() -> Self {
        Self(TimeZone::system().to_datetime(Timestamp::now()).date().first_of_month())
    }
}

impl FromStr for Month {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let first = format!("{}-01", text.trim()).parse::<civil::Date>().ok();
        first.filter(|first| (1970..9999).contains(&first.year())).map(Self).ok_or("write a month such as 2026-03")
    }
}

/// Why a test does not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Exclusion {
    NotMeasured,
    NotFull,
    Invalid,
    Doubtful,
}

impl Exclusion {
    fn of(test: &Figures) -> Option<Self> {
        let reasons = [
            (![Source::Speedd, Source::Watch].map(Source::as_str).contains(&test.source), Self::NotMeasured),
            (!test.kind.is_full(), Self::NotFull),
            (test.trust == Trust::Invalid.as_str(), Self::Invalid),
            (test.trust != Trust::Good.as_str() || test.lower_bound.contains(&true), Self::Doubtful),
        ];
        reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotMeasured => "Another program reported the figures, and speedd could not check them",
            Self::NotFull => "A quick test or a stability test, which gives no exact rate",
            Self::Invalid => "A transfer failed",
            Self::Doubtful => "A figure was doubtful or only a lower bound, as the device or the server was the limit",
        }
    }
}

/// How often each value occurred, to three significant digits. Its size does not grow with their number.
#[derive(Default)]
pub struct Distribution {
    /// By the power of ten, and the digits.
    counts: BTreeMap<(i8, u16), u64>,
    all: u64,
}

impl Distribution {
    fn add(&mut self, value: f64) {
        let value = value.clamp(0.001, 1e9);
        let power = value.log10().floor() as i8 - 2;
        *self.counts.entry((power, (value / 10_f64.powi(power.into())).round() as u16)).or_default() += 1;
        self.all += 1;
    }

    pub fn median(&self) -> Option<f64> {
        let ranked = |rank: u64| {
            let mut passed = 0;
            let ((power, digits), _) = self.counts.iter().find(|(_, count)| {
                passed += **count;
                passed > rank
            })?;
            Some(f64::from(*digits) * 10_f64.powi((*power).into()))
        };
        Some((ranked(self.all.checked_sub(1)? / 2)? + ranked(self.all / 2)?) / 2.0)
    }
}

#[derive(Default, Clone, Copy)]
pub struct Share {
    met: u64,
    all: u64,
}

impl Share {
    fn add(&mut self, is_met: Option<bool>) {
        self.met += u64::from(is_met == Some(true));
        self.all += u64::from(is_met.is_some());
    }

    pub fn percent(self) -> Option<f64> {
        (self.all > 0).then(|| self.met as f64 * 100.0 / self.all as f64)
    }
}

/// The tests of one plan at one site, in the whole day or in the evening.
#[derive(Default)]
pub struct Group {
    pub tests: u64,
    /// Download, upload and idle latency.
    pub values: [Distribution; 3],
    /// The same three: at the share of the plan or more, and within the limit of latency.
    pub shares: [Share; 3],
    pub left_out: BTreeMap<Exclusion, u64>,
}

impl Group {
    fn add(&mut self, test: &Figures, exclusion: Option<Exclusion>, least_percent: f64) {
        if let Some(reason) = exclusion {
            *self.left_out.entry(reason).or_default() += 1;
            return;
        }
        self.tests += 1;
        let [down, up] = test.percent.map(|percent| percent.map(|percent| percent >= least_percent));
        let met = [down, up, test.idle_latency_ms.map(|ms| ms <= LATENCY_LIMIT_MS)];
        for (index, value) in [test.mbps[0], test.mbps[1], test.idle_latency_ms].into_iter().enumerate() {
            value.inspect(|value| self.values[index].add(*value));
            self.shares[index].add(met[index]);
        }
    }
}

pub struct MonthReport {
    pub month: Month,
    pub zone: TimeZone,
    pub least_percent: f64,
    /// By plan and then site, either of which may be empty: the whole day, and the evening.
    pub groups: BTreeMap<String, BTreeMap<String, [Group; 2]>>,
    pub is_pooled: bool,
    pub warning: Option<String>,
}

impl MonthReport {
    pub async fn of(archive: &Archive, month: Month, least_percent: f64) -> Result<Self, StoreError> {
        let zone = TimeZone::system();
        let start = |first: civil::Date| zone.to_timestamp(first.into()).ok();
        let (since, until) = (start(month.0), start(month.0.saturating_add(1.month())));
        let (is_pooled, warning) = (archive.is_pooled(), archive.warning());
        let report = Self { month, zone, least_percent, groups: BTreeMap::new(), is_pooled, warning };
        archive.fold(ResultFilter { since, until, ..ResultFilter::default() }, report, Self::add).await
    }

    fn add(&mut self, test: &Figures) {
        let name = |name: Option<&str>| name.unwrap_or_default().to_owned();
        let [day, evening] = self.groups.entry(name(test.plan)).or_default().entry(name(test.site)).or_default();
        let exclusion = Exclusion::of(test);
        day.add(test, exclusion, self.least_percent);
        if self.zone.to_datetime(Timestamp::from_millisecond(test.time_ms).unwrap_or_default()).hour() >= EVENING_HOUR {
            evening.add(test, exclusion, self.least_percent);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_median_is_right_to_three_digits() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..300 {
            let mut values: Vec<f64> =
                (0..random.usize(1..60)).map(|_| 10_f64.powf(random.f64() * 6.0 - 2.0)).collect();
            let mut distribution = Distribution::default();
            values.iter().for_each(|value| distribution.add(*value));
            values.sort_by(f64::total_cmp);
            let exact = (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0;
            assert!((distribution.median().unwrap() / exact - 1.0).abs() <= 0.005);
        }
        assert_eq!(Distribution::default().median(), None);
    }
}

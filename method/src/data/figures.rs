//! What a test comes to: its figures, and how far to believe them.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Place, Suspect};

/// Which way the load flows, as the client sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    Download,
    Upload,
}

impl Direction {
    /// In the order of a test, which is also that of an array with a value for each.
    pub const ALL: [Self; 2] = [Self::Download, Self::Upload];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// Whether the figures describe the line. A bad line, measured well, is `good`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trust {
    Good,
    Doubtful,
    Invalid,
}

impl Trust {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// Round-trip times in milliseconds. Other people's clients report no tail.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Latency {
    pub median: f64,
    pub p95: Option<f64>,
    pub max: Option<f64>,
    /// The mean difference between one ping and the next.
    pub jitter: Option<f64>,
}

/// The line before any load.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Idle {
    pub latency_ms: Option<Latency>,
}

/// One direction under load. Rates are payload, in Mbit/s.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Throughput {
    /// Null when the transfer failed.
    pub mbps: Option<f64>,
    pub low_mbps: Option<f64>,
    pub high_mbps: Option<f64>,
    /// The stretch that the figure describes, in seconds from this direction's first load packet.
    #[cfg_attr(feature = "schemas", schema(value_type = Option<Vec<f64>>))]
    pub window_s: Option<[f64; 2]>,
    /// The 10th and the 90th percentile of the rate in that stretch, second by second.
    #[cfg_attr(feature = "schemas", schema(value_type = Option<Vec<f64>>))]
    pub range_mbps: Option<[f64; 2]>,
    /// The load ended early, as it showed what the client expected from an earlier test.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "schemas", ts(skip))]
    pub as_expected: bool,
    /// The rate varied by enough for the range to be shown beside the figure.
    pub varies: bool,
    /// The test could not fill the line, which may be faster than `high_mbps`.
    pub lower_bound: bool,
    /// A finding casts doubt on this figure.
    pub doubtful: bool,
    pub latency_ms: Option<Latency>,
    /// What the line's queue added to the median latency. Null if the line was never full.
    pub added_ms: Option<f64>,
    /// The queue never overflowed, so a more aggressive sender would meet more latency than this.
    pub latency_lower_bound: bool,
    /// The queue was driven to its limit and stayed short, as behind a well set shaper.
    pub well_shaped: bool,
    /// Packets that the line loses when it is not full. Null when that could not be seen.
    pub loss_percent: Option<f64>,
    /// Packets sent again at full rate, most of them caused by the test itself.
    pub retransmit_percent: Option<f64>,
    /// Payload moved, the ramp included.
    pub bytes: u64,
    /// Where the rate was set. Null when that could not be seen.
    pub bottleneck: Option<Place>,
    /// What may have set the rate in place of the line or the path, and could not be ruled out.
    pub suspects: Vec<Suspect>,
    /// Where packets are lost. Null when none are, or when that could not be seen.
    pub loss_place: Option<Place>,
}

/// The line while both directions were under load.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Both {
    pub download: Share,
    pub upload: Share,
    pub latency_ms: Option<Latency>,
    /// The stretch that the figures describe, in seconds since the test began.
    #[cfg_attr(feature = "schemas", schema(value_type = Option<Vec<f64>>))]
    pub window_s: Option<[f64; 2]>,
}

/// What one direction delivered beside the other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Share {
    /// Null when the transfers failed.
    pub mbps: Option<f64>,
    /// Payload moved, the ramp included.
    pub bytes: u64,
}

/// The bufferbloat grade, by the latency that load adds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub enum Grade {
    #[strum(serialize = "A+")]
    #[serde(rename = "A+")]
    APlus,
    A,
    B,
    C,
    D,
    F,
}

impl Grade {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// How well the line suits one use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rating {
    Poor,
    Fair,
    Good,
    Great,
}

impl Rating {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A use is null when the test lacks a figure that it depends on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Fitness {
    pub streaming: Option<Rating>,
    pub gaming: Option<Rating>,
    pub calls: Option<Rating>,
}

/// One point of a chart: seconds since the test began, and a value.
pub type Point = [f64; 2];

/// When one direction ran, in seconds since the test began.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Trace {
    pub start_s: f64,
    /// What came before this was ramp, and was skipped.
    pub ramp_end_s: f64,
    pub end_s: f64,
    /// The stretch that the loaded latency describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schemas", schema(value_type = Option<Vec<f64>>))]
    pub loaded_s: Option<[f64; 2]>,
    /// Pairs of seconds and Mbit/s.
    #[cfg_attr(feature = "schemas", schema(value_type = Vec<Vec<f64>>))]
    pub mbps: Vec<Point>,
    /// The start and the end of each stretch in which the server stood still, and so took no samples.
    #[cfg_attr(feature = "schemas", schema(value_type = Vec<Vec<f64>>))]
    pub gaps_s: Vec<[f64; 2]>,
}

/// Throughput and latency on one time axis, thinned to a few hundred points.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Chart {
    pub download: Option<Trace>,
    pub upload: Option<Trace>,
    /// The download and the upload while they ran side by side.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schemas", schema(value_type = Option<Vec<Trace>>))]
    pub both: Option<[Trace; 2]>,
    /// Pairs of seconds and milliseconds.
    #[cfg_attr(feature = "schemas", schema(value_type = Vec<Vec<f64>>))]
    pub latency_ms: Vec<Point>,
}

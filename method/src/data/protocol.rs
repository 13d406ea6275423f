//! What the server and a client say to each other while a test runs.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Direction, PathEvidence, Place, Point, Replies, RouteSamples, TrafficSamples};

/// What a test consists of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// Each direction in turn, until its rate is known well.
    #[default]
    Full,
    /// Each direction in turn, for 30 s.
    Long,
    /// Each direction in turn, until the line is full and its rate is known roughly.
    Quick,
    /// A full test, and then both directions at once.
    Both,
    /// No load, only packets.
    Stability,
    /// A kind of a later release.
    #[serde(other)]
    Unknown,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether its figures are those of a full test, and so may be compared or averaged with them.
    pub fn is_full(self) -> bool {
        matches!(self, Self::Full | Self::Long | Self::Both)
    }
}

/// The test that the user asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The page runs it.
    pub browser: bool,
    pub kind: Kind,
    pub single: bool,
    pub only: Option<Direction>,
    /// The length of a stability test.
    pub seconds: u32,
    /// Each load is followed by paced steps, which show delay against load.
    pub steps: bool,
    /// Of the download and the upload. A load that shows the same ends early.
    pub expected: [Option<Expected>; 2],
}

/// What a recent load of full length showed of a steady line.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Expected {
    pub mbps: f64,
    pub added_ms: f64,
    pub bottleneck: Option<Place>,
}

impl Choices {
    /// A browser opens six connections, and pings need two.
    pub fn streams(self) -> u32 {
        if self.single { 1 } else { 4 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The server waits for `path` in a report.
    Inspect,
    Idle,
    Download,
    Upload,
    /// A gentle transfer, which shows whether the line loses packets when it is not full.
    Loss,
    /// The load runs at several rates in turn, which shows delay against load.
    Steps,
    /// Downloads and uploads run side by side.
    Both,
    Done,
    /// A phase of a later release. A client follows its step like any other.
    #[serde(other)]
    Unknown,
}

/// What a client needs to know of a test beforehand.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Outline {
    /// Some step has transfers.
    pub has_load: bool,
    /// How long both ends wait for a report to get through.
    pub reply_timeout_s: u32,
    /// The test is done within this time.
    pub timeout_s: u32,
}

impl Default for Outline {
    fn default() -> Self {
        Self { has_load: true, reply_timeout_s: 15, timeout_s: 100 }
    }
}

/// What a client is to do now.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Step {
    /// When it changes, drop all transfers and start this step's.
    pub number: u32,
    pub phase: Phase,
    /// Which way to transfer, if at all.
    pub direction: Option<Direction>,
    /// Transfers to run side by side. Each is repeated until the step is over.
    pub streams: u32,
    /// The size of the next transfer.
    pub bytes: u64,
    /// In the phase `both`, as many uploads of this size run beside the downloads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upload_bytes: Option<u64>,
    /// A client that times its route is to send large probes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "schemas", ts(skip))]
    pub large_probes: bool,
    /// The uploads are to send at this rate in all, as evenly as they can.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pace_mbps: Option<f64>,
    /// The time from one report to the next.
    pub pause_ms: u32,
}

impl Step {
    /// The size of the next transfer in a direction, if the step has any that way.
    pub fn bytes_of(&self, direction: Direction) -> Option<u64> {
        let beside = self.upload_bytes.filter(|_| direction == Direction::Upload);
        (self.direction == Some(direction)).then_some(self.bytes).or(beside)
    }
}

/// Figures to show while a direction is under load.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Live {
    /// The rate just now.
    pub mbps: f64,
    /// The best figure so far.
    pub estimate: f64,
    /// Null while the ramp lasts.
    pub ramp_end_s: Option<f64>,
    /// The upload's rate just now, in the phase `both`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upload_mbps: Option<f64>,
}

/// What a client has seen since its last report. Times are seconds since the test left the queue.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathEvidence>,
    /// The HTTP version that the client speaks, `1.1`, `2` or `3`, which a proxy hides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http: Option<String>,
    /// When an earlier report was sent, and how many milliseconds its reply took.
    #[cfg_attr(feature = "schemas", schema(value_type = Vec<Vec<f64>>))]
    pub pings: Vec<Point>,
    /// A time, and the bytes downloaded by then.
    #[cfg_attr(feature = "schemas", schema(value_type = Vec<Vec<f64>>))]
    pub received: Vec<Point>,
    pub failures: Vec<Failure>,
    /// How near the client was to the limit of its processor, from 0 to 1.
    pub busy: f64,
    /// How long the client stood still, and its transfers with it.
    pub paused_ms: f64,
    /// The page has been out of sight.
    pub hidden: bool,
    /// Probes of the routers on the way to the server, with times as in `pings`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hops: Option<RouteSamples>,
    /// The replies to its UDP packets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replies: Option<Replies>,
    /// The byte counters of the client and of its router.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<TrafficSamples>,
}

/// A transfer that did not finish.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Failure {
    pub step: u32,
    /// Null if the connection broke. A 2xx status means that the reply was not speedd's.
    #[cfg_attr(feature = "schemas", schema(maximum = 65535))]
    pub status: Option<u16>,
}

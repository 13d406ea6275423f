//! The route as a result shows it: you, router, provider, internet, server, with a [`Place`] between each two.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::{Direction, Place};

/// A router on the way to the server. Round trips are medians, and null where it did not answer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Hop {
    #[cfg_attr(feature = "schemas", schema(maximum = 255))]
    pub ttl: u8,
    /// Only the client that ran the test knows it. It is never sent to the server, nor stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schemas", schema(value_type = Option<String>), ts(optional))]
    pub address: Option<IpAddr>,
    pub idle_ms: Option<f64>,
    pub download_ms: Option<f64>,
    pub upload_ms: Option<f64>,
    /// Its unanswered probes. Many routers limit their replies, so this alone is no fault.
    pub loss_percent: Option<f64>,
    /// The place of the link that leads to this hop.
    pub place: Place,
}

/// What a mark says of its link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    /// It set the rate. Some link always does.
    Bottleneck,
    /// It set the rate, and its queue is long.
    Queue,
    Loss,
    /// It is slow even at rest.
    Delay,
    /// A kind of a later release.
    #[serde(other)]
    Unknown,
}

/// Something that the test placed on the route.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
pub struct Mark {
    pub kind: MarkKind,
    /// Null when it concerns both.
    pub direction: Option<Direction>,
    pub place: Place,
    /// The first hop that shows it, if one does. The link before that hop is meant.
    #[cfg_attr(feature = "schemas", schema(maximum = 255))]
    pub ttl: Option<u8>,
    /// A finding complains of it. Otherwise the link is only the narrowest.
    pub is_fault: bool,
}

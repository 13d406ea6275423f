//! What counts, charts and reports need of one result, from either store.

use crate::api::{FindingCode, Kind, ResultFilter};

/// Pairs are download and upload.
pub struct Figures<'a> {
    pub time_ms: i64,
    pub kind: Kind,
    pub trust: &'a str,
    pub source: &'a str,
    /// Codes, separated by spaces.
    pub findings: &'a str,
    pub address: Option<&'a str>,
    pub site: Option<&'a str>,
    pub plan: Option<&'a str>,
    pub subscriber: Option<&'a str>,
    pub mbps: [Option<f64>; 2],
    pub lower_bound: [bool; 2],
    /// Of the plan's rates.
    pub percent: [Option<f64>; 2],
    pub idle_latency_ms: Option<f64>,
    /// In the worse direction.
    pub loaded_latency_ms: Option<f64>,
}

impl Figures<'_> {
    pub fn has_finding(&self, wanted: FindingCode) -> bool {
        self.findings.split(' ').any(|code| code == wanted.as_str())
    }
}

pub fn kind_named(name: &str) -> Kind {
    ResultFilter::KINDS.into_iter().find(|kind| kind.as_str() == name).unwrap_or(Kind::Unknown)
}

//! Ending a load early, when the line is known from the test before and shows itself unchanged.
//!
//! The figures are still the short load's own. It is judged once, since waiting for it to agree would pull them
//! towards the old ones. If anything differs, it goes on as any other load, so a change is always measured in full.

use crate::causes::evidence::Fact;
use crate::data::{Direction, Expected, FindingCode, Length, Recording, Throughput};
use crate::load::analysis::Analysis;
use crate::load::segments::Evenness;
use crate::load::signals::PACKET_BYTES;
use crate::result::assessment::assess;
use crate::stats;

/// How far the rate may be from the expected one, and how uncertain either may be.
const RATE_TOLERANCE: f64 = 0.015;
/// How far the added delay may be from the expected one: this, or this share of it.
const DELAY_TOLERANCE_MS: f64 = 2.5;
const DELAY_TOLERANCE: f64 = 0.1;
/// Fewer packets could hide a loss that is worth naming.
const MIN_PACKETS: f64 = 3000.0;

impl Expected {
    /// `None` unless the load had its full length, and met a steady line with nothing on it but a queue. `findings` are
    /// the test's, each with the direction that it concerns.
    pub fn after(
        direction: Direction,
        load: &Throughput,
        findings: impl IntoIterator<Item = (FindingCode, Option<Direction>)>,
    ) -> Option<Self> {
        Self::shown_by(direction, load, findings).filter(|_| !load.as_expected && load.added_ms.is_some())
    }

    fn shown_by(
        direction: Direction,
        load: &Throughput,
        findings: impl IntoIterator<Item = (FindingCode, Option<Direction>)>,
    ) -> Option<Self> {
        let mbps = load.mbps?;
        let is_steady = !load.doubtful && !load.lower_bound && load.high_mbps? <= (1.0 + RATE_TOLERANCE) * mbps;
        let is_plain = findings.into_iter().all(|(code, concerned)| {
            concerned.is_some_and(|other| other != direction) || code == FindingCode::Bufferbloat
        });
        let added_ms = load.added_ms.unwrap_or(f64::INFINITY);
        (is_steady && is_plain).then_some(Self { mbps, added_ms, bottleneck: load.bottleneck })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confirmation {
    Pending,
    Confirmed,
    Refuted,
}

impl Confirmation {
    /// Judges the load so far. If it is confirmed, it stays marked as one that ended early.
    pub fn judge(recording: &mut Recording, direction: Direction, expected: Expected) -> Self {
        let length = std::mem::replace(&mut recording.load_mut(direction).length, Length::Confirming);
        let outcome = Self::of(recording, direction, expected);
        if outcome != Self::Confirmed {
            recording.load_mut(direction).length = length;
        }
        outcome
    }

    fn of(recording: &Recording, direction: Direction, expected: Expected) -> Self {
        let Some(analysis) = Analysis::of(recording, direction) else { return Self::Pending };
        let (signals, timing) = (&analysis.signals, analysis.signals.timing);
        let needed_s = timing.flat_window_s.max(signals.round_trips(timing.window_round_trips));
        let has_packets = |from: f64| stats::bytes(signals.after(from)) >= MIN_PACKETS * PACKET_BYTES;
        let has_pings = |from: f64| analysis.may_hide_queue() || signals.has_loaded_pings(from);
        if !analysis.estimate.is_some_and(|it| it.seconds() >= needed_s && has_packets(it.from) && has_pings(it.from)) {
            return Self::Pending;
        }
        let assessment = assess(recording);
        let load = if direction == Direction::Download { &assessment.download } else { &assessment.upload };
        let findings = assessment.findings.iter().map(|finding| (finding.cause.code(), finding.direction));
        let shown = load.as_ref().and_then(|load| Expected::shown_by(direction, load, findings));
        let is_same = shown.is_some_and(|shown| {
            let tolerance_ms = DELAY_TOLERANCE_MS.max(DELAY_TOLERANCE * expected.added_ms);
            // A queue that this load does not fill is filled after it, as in any test.
            let has_same_queue =
                analysis.may_hide_queue() || (shown.added_ms - expected.added_ms).abs() <= tolerance_ms;
            let has_same_place = expected.bottleneck.is_none() || shown.bottleneck == expected.bottleneck;
            (shown.mbps / expected.mbps - 1.0).abs() <= RATE_TOLERANCE && has_same_queue && has_same_place
        });
        let is_even =
            analysis.segments.evenness() >= Evenness::Steady && !analysis.evidence.implies(Fact::PolicerPattern);
        if is_same && is_even { Self::Confirmed } else { Self::Refuted }
    }
}

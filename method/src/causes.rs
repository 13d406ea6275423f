//! Stage 5: the table of causes. Each row names the evidence that it needs and the evidence that rules it out.

use crate::drops::Drops;
use crate::estimate::Estimate;
use crate::evidence::Fact::{self, *};
use crate::evidence::{Answer, Evidence};
use crate::finding::Cause;
use crate::path::PathEvidence;
use crate::recording::Route;
use crate::segments::Segments;
use crate::signals::Signals;
use crate::stats::round;

/// What a cause means for the figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It is a property of the line, and explains no shortfall.
    Describes,
    /// If the line was not filled, this is why.
    Explains,
    /// The figure is a lower bound, even if it looks like a full line's.
    Limits,
    /// The figure may be wrong either way.
    Disturbs,
}

/// The earlier stages, from which a row takes its parameters.
pub struct Case<'a> {
    pub signals: &'a Signals<'a>,
    pub segments: &'a Segments,
    pub drops: Option<&'a Drops>,
    pub estimate: &'a Estimate,
    pub evidence: &'a Evidence,
}

struct Row {
    needs: &'static [Fact],
    unless: &'static [Fact],
    effect: Effect,
    cause: fn(&Case) -> Option<Cause>,
}

const TABLE: &[Row] = &[
    Row {
        needs: &[ServerProcessorShort, OthersActive],
        unless: &[],
        effect: Effect::Limits,
        cause: |case| Some(Cause::SharedProcessor { mbps: case.mbps() }),
    },
    Row {
        needs: &[ServerProcessorShort],
        unless: &[OthersActive],
        effect: Effect::Limits,
        cause: |case| Some(Cause::ServerProcessor { mbps: case.mbps() }),
    },
    Row {
        needs: &[ServerLinkFull, OthersActive],
        unless: &[ServerProcessorShort],
        effect: Effect::Limits,
        cause: |case| Some(Cause::SharedLink { mbps: case.mbps() }),
    },
    Row {
        needs: &[ServerLinkFull],
        unless: &[OthersActive, ServerProcessorShort],
        effect: Effect::Limits,
        cause: |case| Some(Cause::ServerLink { mbps: case.mbps() }),
    },
    Row {
        needs: &[NeighboursActive],
        unless: &[ServerProcessorShort, ServerLinkFull],
        effect: Effect::Limits,
        cause: |case| Some(Cause::SharedAddress { mbps: case.mbps() }),
    },
    Row {
        needs: &[ClientProcessorShort],
        unless: &[ServerProcessorShort],
        effect: Effect::Limits,
        cause: |case| {
            Some(Cause::ClientProcessor { mbps: case.mbps(), browser: case.signals.recording.choices.browser })
        },
    },
    Row {
        needs: &[ReceiveWindowFull],
        unless: &[Filled, Varies, ClientProcessorShort, ServerProcessorShort],
        effect: Effect::Explains,
        cause: |case| Some(Cause::ReceiveWindow { mbps: case.mbps() }),
    },
    Row {
        needs: &[SendBufferFull],
        unless: &[Filled, Varies, ReceiveWindowFull, ClientProcessorShort, ServerProcessorShort],
        effect: Effect::Explains,
        cause: |case| Some(Cause::SendBuffer { mbps: case.mbps() }),
    },
    Row {
        needs: &[Stall],
        unless: &[Varies, ClientProcessorShort, ServerProcessorShort],
        effect: Effect::Disturbs,
        cause: |case| Some(Cause::Stall { seconds: round(case.segments.stall_s?, 1) }),
    },
    Row {
        needs: &[LineLoss],
        unless: &[],
        effect: Effect::Explains,
        cause: |case| {
            let (loss, limits_rate) = (case.evidence.probed?, !case.evidence.shows(Filled));
            Some(Cause::LineLoss {
                percent: round(loss.share() * 100.0, 2),
                lost: loss.lost,
                packets: loss.packets,
                limits_rate,
            })
        },
    },
    Row {
        needs: &[StrayDrops],
        unless: &[
            Filled,
            LineLoss,
            Policed,
            Varies,
            ClientProcessorShort,
            ServerProcessorShort,
            ReceiveWindowFull,
            SendBufferFull,
        ],
        effect: Effect::Explains,
        cause: |case| Some(Cause::SparseLoss { mbps: case.mbps() }),
    },
    Row {
        needs: &[Policed],
        unless: &[Varies, ClientProcessorShort, ServerProcessorShort],
        effect: Effect::Explains,
        cause: |case| {
            let resent_percent = case.evidence.resent.map(|share| round(share * 100.0, 2));
            Some(Cause::Policer { resent_percent, behind_queue: case.drops?.has_queue })
        },
    },
    Row {
        needs: &[Burst, Filled],
        unless: &[Policed, ClientProcessorShort, ServerProcessorShort, NeighboursActive],
        effect: Effect::Describes,
        cause: |case| Some(Cause::Burst { burst_mbps: round(case.segments.burst_mbps?, 3), mbps: case.mbps() }),
    },
    Row {
        needs: &[Varies],
        unless: &[ClientProcessorShort, ServerProcessorShort, ServerLinkFull, NeighboursActive],
        effect: Effect::Explains,
        cause: |case| {
            let [low_mbps, high_mbps] = case.estimate.range_mbps.map(|mbps| round(mbps, 3));
            Some(Cause::Varying {
                low_mbps,
                high_mbps,
                dropout_s: case.segments.stall_s.map(|seconds| round(seconds, 1)),
            })
        },
    },
    Row {
        needs: &[LongQueue],
        unless: &[ClientProcessorShort, ServerProcessorShort, ServerLinkFull],
        effect: Effect::Describes,
        cause: |case| {
            let at_least = case.evidence.answer(Overflow) != Answer::Yes;
            Some(Cause::Bufferbloat { added_ms: round(case.evidence.added_ms?, 1), at_least })
        },
    },
];

impl Case<'_> {
    fn mbps(&self) -> f64 {
        round(self.estimate.mbps, 3)
    }

    /// Evidence that is unobservable neither supports a cause nor rules it out.
    pub fn causes(&self) -> Vec<(Cause, Effect)> {
        let shows = |fact: &Fact| self.evidence.shows(*fact);
        let rows = TABLE.iter().filter(|row| row.needs.iter().all(shows) && !row.unless.iter().any(shows));
        rows.filter_map(|row| Some(((row.cause)(self)?, row.effect))).collect()
    }
}

/// What a client's probes and the server's view of its connections say of the path between them.
pub fn of_path(path: &PathEvidence, route: &Route) -> Vec<Cause> {
    let (software, proxied) = (path.software, path.proxy || route.via_proxy);
    let (requests, replies) = (path.buffers_requests, path.buffers_replies);
    let other_than_bbr = |name: &Option<String>| name.clone().filter(|name| !name.starts_with("bbr"));
    let causes = [
        (path.offers_h2 || path.offers_h3).then_some(Cause::Multiplexed {
            h2: path.offers_h2,
            h3: path.offers_h3,
            proxied,
            software,
        }),
        if proxied {
            other_than_bbr(&route.proxy_congestion_control).map(|algorithm| Cause::ProxyAlgorithm { algorithm })
        } else {
            other_than_bbr(&route.congestion_control).map(|algorithm| Cause::ServerAlgorithm { algorithm })
        },
        (requests || replies).then_some(Cause::Buffering { requests, replies, software }),
        path.refused_upload.map(|refused_bytes| Cause::BodyLimit {
            refused_bytes,
            passed_bytes: path.largest_upload,
            software,
        }),
        path.caches.then_some(Cause::Cache { software }),
        path.compresses.then_some(Cause::Compression { software }),
        proxied.then_some(Cause::Proxy { software }),
    ];
    causes.into_iter().flatten().collect()
}

//! Joins what the client's hops and the server know of where a rate was set and where packets are lost.

use super::delay::{MIN_REPLIES, Queue};
use super::layout::Layout;
use super::{ethernet, loss, policer};
use crate::causes::evidence::{Details, Evidence, Fact};
use crate::data::{Cause, Direction, Finding, HopSamples, Loss, Place, Recording, Span, Suspect, Zone};
use crate::load::analysis::Analysis;
use crate::load::drops::MANAGED_QUEUE_MS;
use crate::load::server_side;
use crate::load::signals::delay_ms;
use crate::result::ratings::BUFFERBLOAT_MS;
use crate::stats::{quantile, round};

/// Busy Wi-Fi adds a few milliseconds even where it is not the bottleneck.
const LOCAL_QUEUE_MS: f64 = 10.0;
/// Sound Wi-Fi answers within a few milliseconds, and a cable within one.
const SLOW_AT_REST_MS: f64 = 20.0;
/// A full queue drops packets for so long after its load has ended.
const DRAINING_S: f64 = 0.3;
/// The packets show a shorter dropout, but the probes of each hop are too few to.
const MIN_DROPOUT_S: f64 = 0.3;
/// A wire's round trips at rest stay closer together than this, up to this quantile.
const WIRE_JITTER_MS: f64 = 1.5;
const JITTER_QUANTILE: f64 = 0.8;

/// Where the client's hops show the load's queue, or its policer. It notes in `evidence` what follows from that.
pub fn note_hops(analysis: &Analysis, evidence: &mut Evidence) -> Span {
    let signals = &analysis.signals;
    let Some(estimate) = analysis.estimate.filter(|_| !evidence.shows(Fact::Failed)) else { return Span::ANYWHERE };
    let (recording, layout) = (signals.recording, Layout::with_routers(signals.recording));
    let times = [signals.load.start.midpoint(estimate.from), signals.loaded_times(estimate.from)[1]];
    let queue = Queue::of(recording, layout.and_then(|it| it.server()), times, signals.noise_ms);
    let router = layout.and_then(|it| it.route.hop(it.router_ttl)).map(|hop| hop.between(0.0, recording.idle[1]));
    let jitter_ms = |ms: &Vec<f64>| Some(quantile(ms, JITTER_QUANTILE)? - quantile(ms, 0.0)?);
    let jitter_ms = router.iter().filter(|ms| ms.len() >= MIN_REPLIES).find_map(jitter_ms);
    evidence.note(Fact::WiredHome, jitter_ms.unwrap_or(signals.jitter_ms) < WIRE_JITTER_MS);
    evidence.note(Fact::PortRate, ethernet::port_mbps(estimate.mbps).is_some());
    let own_ms = delay_ms(signals.after(estimate.from), 0.5).filter(|_| signals.has_own_delay);
    let is_managed = own_ms.is_some_and(|ms| (MANAGED_QUEUE_MS..BUFFERBLOAT_MS).contains(&ms));
    evidence.note(Fact::FairQueue, queue.stands().map(|stands| !stands && is_managed));
    let own_hops = recording.server.hops.iter().filter(|(zone, _)| *zone == Zone::Own).count();
    evidence.note(Fact::ServerInDatacentre, own_hops == 1);

    let Some(layout) = layout else { return Span::ANYWHERE };
    let policer = policer::locate(recording, &layout, signals.direction);
    // The bursts that a policer lets through may queue at any link.
    let queued = queue.locate(&layout).filter(|_| !evidence.implies(Fact::PolicerPattern));
    // A queue on the server's link that the server's own probes do not meet is this client's alone: a plan's shaper.
    let is_cleared = || server_side::reading(analysis, evidence).is_some_and(|uplink| uplink.is_cleared);
    let queued = queued.filter(|span| span.place() != Some(Place::Server) || !is_cleared());
    let Some(span) = policer.or(queued) else { return Span::ANYWHERE };
    evidence.note(Fact::HomePolicer, policer.map(|span| span.farthest == Place::Home));
    if policer.is_none() && span.farthest == Place::Home {
        let hop_ms = span.ttl.and_then(|ttl| queue.added_ms(layout.route.hop(ttl)?)).unwrap_or(0.0);
        let added_ms = evidence.details.added_ms.unwrap_or(0.0).max(hop_ms);
        // A shaper on the router's LAN port keeps a short queue at a steady rate.
        let may_be_shaper = evidence.shows(Fact::Downloading) && evidence.shows(Fact::SteadyRate);
        if added_ms < if may_be_shaper { BUFFERBLOAT_MS } else { LOCAL_QUEUE_MS } {
            return Span::ANYWHERE;
        }
        evidence.details.hop_ms = round(hop_ms, 1);
    }
    for (place, fact) in [(Place::Home, Fact::AtHome), (Place::Server, Fact::AtServer)] {
        let is_shared = place == Place::Server && span.farthest == Place::Line && layout.is_line_the_uplink();
        let is_possible = is_shared || (span.nearest..=span.farthest).contains(&place);
        evidence.note(fact, if is_possible { (span.place() == Some(place)).then_some(true) } else { Some(false) });
    }
    span
}

/// Narrows what the hops showed by what the table has concluded.
pub fn bottleneck(recording: &Recording, seen: Span, evidence: &Evidence) -> Span {
    let is_direct = recording.hops.is_some() && Layout::with_routers(recording).is_none();
    let unless = |fact, place: Place, otherwise| if is_direct || evidence.shows(fact) { otherwise } else { place };
    if evidence.shows(Fact::AtServer) || evidence.shows(Fact::ServerLinkFull) && seen.farthest == Place::Server {
        seen.narrowed(Place::Server, Place::Server)
    } else if evidence.shows(Fact::AtHome) {
        seen.narrowed(Place::Home, Place::Home)
    } else if evidence.shows(Fact::AtLine) {
        seen.narrowed(Place::Line, Place::Line)
    } else {
        let nearest = seen.nearest.max(unless(Fact::NotAtHome, Place::Home, Place::Line));
        seen.narrowed(nearest, seen.farthest.min(unless(Fact::NotAtServer, Place::Server, Place::Path)))
    }
}

/// What was not ruled out, and is not known to have set the rate either.
pub fn suspects(bottleneck: Span, evidence: &Evidence) -> Vec<Suspect> {
    let is_open = bottleneck.place().is_none();
    let suspects = [
        (Suspect::Home, is_open && bottleneck.nearest == Place::Home),
        (Suspect::Server, is_open && bottleneck.farthest == Place::Server),
        (Suspect::OtherTraffic, evidence.shows(Fact::TrafficSuspected)),
    ];
    suspects.into_iter().filter(|(_, is_suspect)| *is_suspect).map(|(suspect, _)| suspect).collect()
}

/// Where the path's own loss arises. The findings of loss are told so, and one is added if that is at home.
pub fn loss(recording: &Recording, share: f64, skipped: &[[f64; 2]], findings: &mut Vec<Finding>) -> Option<Span> {
    let layout = Layout::with_routers(recording).filter(|_| share > 0.0)?;
    let span = loss::locate(&layout, share, skipped);
    let hop = span.ttl.and_then(|ttl| layout.route.hop(ttl));
    let details = Details { loss: hop.map(|hop| loss::outside(hop, skipped)), ..Details::default() };
    findings.iter_mut().filter(|it| matches!(it.cause, Cause::LineLoss { .. })).for_each(|it| it.span = Some(span));
    findings.extend(at_home(Fact::LossAtHome, span, details));
    Some(span)
}

/// The same for a test with loads, given each with its evidence.
pub fn loss_beside(
    recording: &Recording,
    loads: &[(&Analysis, &Evidence)],
    findings: &mut Vec<Finding>,
) -> Option<Span> {
    findings.iter().find(|finding| matches!(finding.cause, Cause::LineLoss { .. }))?;
    let share = |direction| {
        let own = loads.iter().find(|(analysis, _)| analysis.signals.direction == direction);
        own.and_then(|(_, evidence)| evidence.details.loss).or(crate::load::loss::of_packets(recording, direction))
    };
    let overflowing = loads.iter().filter(|(_, evidence)| evidence.shows(Fact::LoadDrops));
    let loads = overflowing.map(|(analysis, _)| analysis.signals.load).chain(recording.both.iter().flatten());
    let skipped: Vec<[f64; 2]> = loads
        .map(|load| {
            [
                load.start,
                load.queue.last().filter(|_| load.probe.is_empty()).map_or(load.full_load_end(), |tick| tick.t)
                    + DRAINING_S,
            ]
        })
        .collect();
    loss(recording, Direction::ALL.into_iter().filter_map(share).map(Loss::share).sum(), &skipped, findings)
}

/// When the longest dropout of a test without load was, and how far the route answered then.
pub fn dropout(recording: &Recording) -> Option<([f64; 2], Span)> {
    let layout = Layout::with_routers(recording)?;
    // The farthest hop that answers freely stands in for a server that does not.
    let most = layout.route.hops.iter().map(|hop| hop.replies.len()).max()?;
    let farthest = layout.route.hops.iter().rfind(|hop| 2 * hop.replies.len() >= most)?;
    let silence = loss::longest_silence(&farthest.replies).filter(|[from, to]| to - from >= MIN_DROPOUT_S)?;
    Some((silence, loss::locate_dropout(&layout, silence)))
}

/// Delay at rest beyond the router may be mere distance, so only the home's is a fault.
pub fn delay_at_rest(recording: &Recording, path_ms: Option<f64>) -> Option<Vec<Finding>> {
    let layout = Layout::with_routers(recording)?;
    let resting = |hop: &HopSamples| quantile(&hop.between(0.0, recording.idle[1]), 0.5);
    let router =
        layout.route.hop(layout.router_ttl).filter(|hop| hop.between(0.0, recording.idle[1]).len() >= MIN_REPLIES)?;
    let (hop_ms, behind) = (resting(router)?, layout.route.hops.iter().filter(|hop| hop.ttl > router.ttl));
    // Two medians of one jittery link differ by less than a fifth.
    let least_ms = behind.filter_map(resting).map(|ms| 1.2 * ms).fold(path_ms?, f64::min);
    let span = Span { nearest: Place::Home, farthest: Place::Home, ttl: Some(router.ttl) };
    let details = Details { hop_ms: round(hop_ms, 1), ..Details::default() };
    (SLOW_AT_REST_MS..=least_ms).contains(&hop_ms).then(|| at_home(Fact::DelayAtHome, span, details))
}

fn at_home(fact: Fact, span: Span, details: Details) -> Vec<Finding> {
    let findings = Evidence::of([(fact, span.farthest == Place::Home)], details).findings(None);
    findings.into_iter().map(|finding| Finding { span: Some(span), ..finding }).collect()
}

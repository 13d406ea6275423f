//! Homes and servers of shapes that the lab's routes do not have.

use std::net::IpAddr;

use speedd_method::Place::{Home, Line, Path, Server};
use speedd_method::{
    AddressKind, Direction, FindingCode, HopKind, HopSamples, Load, Place, Recording, Route, RouteSamples, Suspect,
    Tick, TimedRouter, TrafficSamples, Train, Zone, assess,
};

const SERVER: &str = "203.0.113.2";
const QUEUE_MS: f64 = 80.0;
const ROUTER: Option<HopKind> = Some(HopKind::Router);

/// An upload of 20 Mbit/s from the first to the sixth second. `hops` has each router's address, `*` if it is silent, with
/// `+MS` if it is further than the one before. A `|` marks the link with the queue, and the last hop is the server.
fn recording(gateway: Option<HopKind>, hops: &str) -> Recording {
    let times = || (0..120).map(|tick| f64::from(tick) * 0.05);
    let series = |ms: f64, queue_ms: f64| times().map(|t| [t, if t > 1.0 { ms + queue_ms } else { ms }]).collect();
    let address = |word: &str| word.split('+').next().unwrap().parse::<IpAddr>().ok();
    let words = || hops.split(' ').filter(|word| *word != "|");
    let (first, server) = (words().next().and_then(address), words().next_back().and_then(address));
    let (mut route, mut ttl, mut ms, mut queue_ms) = (RouteSamples { gateway, ..Default::default() }, 0, 0.0, 0.0);
    for word in hops.split(' ') {
        if word == "|" {
            queue_ms = QUEUE_MS;
            continue;
        }
        (ttl, ms) = (ttl + 1, ms + word.split_once('+').map_or(0.5, |(_, ms)| ms.parse().unwrap()));
        route.hops.extend(address(word).map(|address| HopSamples {
            ttl,
            address_kind: AddressKind::of(address, first, server.unwrap_or(SERVER.parse().unwrap())),
            replies: series(ms, queue_ms),
            ..HopSamples::default()
        }));
    }
    route.server_ttl = server.map(|_| ttl);
    let tick = |t| Tick { t, bytes: 125_000, carried: 125_000, packets: 86, rtt_ms: ms + QUEUE_MS, ..Tick::default() };
    Recording {
        route: Route { min_rtt_ms: Some(ms), ..Route::default() },
        pings: series(ms, QUEUE_MS),
        idle: [0.0, 1.0],
        upload: Some(Load { start: 1.0, ticks: times().filter(|t| *t > 1.0).map(tick).collect(), ..Load::default() }),
        hops: Some(route),
        end: 6.0,
        ..Recording::default()
    }
}

/// The bottleneck, the suspects, and whether the figure is held against a plan.
fn verdict(recording: &Recording) -> (Option<Place>, Vec<Suspect>, bool) {
    let mut assessment = assess(recording);
    assessment.compare_with_plan(recording.choices.kind, [100.0; 2], 80.0);
    let has =
        |code| assessment.findings.iter().any(|it| it.cause.code() == code && it.direction == Some(Direction::Upload));
    let upload = assessment.upload.as_ref().unwrap();
    assert_eq!(has(FindingCode::UnconfirmedShortfall), !upload.suspects.is_empty());
    assert_eq!(has(FindingCode::LocalNetwork), upload.bottleneck == Some(Home));
    assert_eq!(upload.lower_bound, upload.bottleneck == Some(Server));
    (upload.bottleneck, upload.suspects.clone(), has(FindingCode::BelowPlan))
}

#[test]
fn the_home_ends_at_its_last_router_and_the_server_begins_at_its_own() {
    for (gateway, hops, place) in [
        (ROUTER, "192.168.0.1 | 192.168.178.1 198.51.100.1+8 198.19.1.2", Home),
        (ROUTER, "192.168.0.1 192.168.178.1 | 198.51.100.1+8 198.19.1.2", Line),
        (ROUTER, "192.168.1.1 | 10.0.0.1 198.51.100.1+8 198.19.1.2", Home),
        // Carrier-grade NAT, a provider's private addresses, and a mobile network that uses a home's.
        (ROUTER, "192.168.1.1 | 100.64.0.1 198.51.100.1+8 198.19.1.2", Line),
        (ROUTER, "192.168.1.1 | 10.20.0.1 10.30.0.1 198.19.1.2", Line),
        (ROUTER, "192.168.8.1 | 192.168.250.1+25 198.19.1.2", Line),
        (ROUTER, "192.168.1.1 100.64.0.1 | 198.51.100.1+8 198.19.1.2", Path),
        // PPPoE on the host, and a host that is bridged to its provider.
        (None, "| 198.51.100.1+8 198.19.1.2", Line),
        (None, "198.51.100.1+8 | 198.19.1.2", Path),
        (Some(HopKind::Remote), "| 198.51.100.1+8 198.19.1.2", Line),
        // A container in a home, and one on a host with a public gateway.
        (Some(HopKind::Bridge), "172.17.0.1 | 10.1.1.1 198.51.100.1+8 198.19.1.2", Home),
        (Some(HopKind::Bridge), "172.17.0.1 10.1.1.1 | 198.51.100.1+8 198.19.1.2", Line),
        (Some(HopKind::Bridge), "172.17.0.1 | 198.51.100.1 198.19.1.2", Line),
        (ROUTER, "192.168.1.1 198.51.100.1+8 198.19.1.2 |", Server),
        // The server is behind a router that has its address.
        (ROUTER, "192.168.1.1 198.51.100.1+8 198.19.1.2 | 203.0.113.2+9", Server),
        (ROUTER, "192.168.1.1 198.51.100.1+8 | * * 198.19.1.2", Path),
    ] {
        let verdict = verdict(&recording(gateway, &format!("{hops} {SERVER}")));
        assert_eq!(verdict, (Some(place), vec![], [Line, Path].contains(&place)), "{hops}");
    }
    let with_second = |second| recording(ROUTER, &format!("2001:db8:1:10::1 | {second} 2001:db8:9::1+8 2001:db8:f::2"));
    assert_eq!(["2001:db8:1::1", "2001:db8:2::1"].map(|it| verdict(&with_second(it)).0), [Some(Home), Some(Line)]);
}

#[test]
fn a_silent_hop_leaves_open_the_places_on_both_sides_of_it() {
    for (hops, suspects) in [
        ("192.168.1.1 | * 198.19.1.2+8 203.0.113.2", vec![]),
        ("* | 198.51.100.1+8 198.19.1.2 203.0.113.2", vec![Suspect::Home]),
        ("192.168.1.1 198.51.100.1+8 | * 203.0.113.2", vec![Suspect::Server]),
        ("192.168.1.1 198.51.100.1+8 198.19.1.2 | *", vec![Suspect::Server]),
        ("* | *+8 * *", vec![Suspect::Home, Suspect::Server]),
    ] {
        assert_eq!(verdict(&recording(ROUTER, hops)), (None, suspects.clone(), suspects.is_empty()), "{hops}");
    }
}

#[test]
fn a_subscribers_own_queue_on_the_servers_link_is_not_the_servers() {
    for (gateway_ms, is_servers) in [(0.0, false), (QUEUE_MS, true)] {
        let mut recording = recording(ROUTER, "192.168.1.1 100.64.0.1+8 | 203.0.113.2");
        let replies =
            recording.pings.iter().map(|[t, _]| [*t, if *t > 1.0 { 0.5 + gateway_ms } else { 0.5 }]).collect();
        recording.server.hops = vec![(Zone::Own, TimedRouter { min_ms: 0.5, replies })];
        assert_eq!(verdict(&recording).0, is_servers.then_some(Server), "{gateway_ms}");
    }
}

#[test]
fn a_tunnel_hides_whose_link_is_slow() {
    let mut recording = recording(None, "| 10.8.0.1+20 198.19.1.2 203.0.113.2");
    recording.hops.as_mut().unwrap().is_tunnel = true;
    assert_eq!(verdict(&recording), (None, vec![Suspect::Home], false));
}

#[test]
fn a_hop_that_is_slow_or_drops_its_replies_is_never_accused() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut recording = recording(ROUTER, "192.168.1.1 198.51.100.1+8 198.18.10.1 | 198.19.1.2 203.0.113.2");
        let hop = recording.hops.as_mut().unwrap().hop_mut(random.u8(1..=2));
        let (late_ms, answered) = (random.f64() * 3.0 * QUEUE_MS, random.f64());
        hop.replies.iter_mut().filter(|[t, _]| *t > 1.0).for_each(|[_, ms]| *ms += late_ms);
        let (replies, lost): (Vec<[f64; 2]>, Vec<[f64; 2]>) = hop.replies.iter().partition(|_| random.f64() < answered);
        (hop.replies, hop.lost) = (replies, lost.into_iter().map(|[t, _]| t).collect());
        assert_eq!(verdict(&recording).0, Some(Path), "seed {seed}");
    }
}

#[test]
fn a_link_that_holds_less_than_half_of_the_delay_is_not_named() {
    for (home_share, place) in [(0.1, Some(Line)), (0.4, None), (0.6, None), (0.9, Some(Home))] {
        let mut recording = recording(ROUTER, "192.168.1.1 | 198.51.100.1+8 198.19.1.2 203.0.113.2");
        let router = recording.hops.as_mut().unwrap().hop_mut(1);
        router.replies.iter_mut().filter(|[t, _]| *t > 1.0).for_each(|[_, ms]| *ms += home_share * QUEUE_MS);
        let (bottleneck, _, is_accused) = verdict(&recording);
        assert_eq!((bottleneck, is_accused), (place, place == Some(Line)), "{home_share}");
    }
}

#[test]
fn trains_that_outrun_the_load_keep_it_from_counting() {
    let with_trains = |trains: &[(f64, f64)]| {
        let mut recording = recording(ROUTER, "192.168.1.1 | 198.51.100.1+8 198.19.1.2 203.0.113.2");
        let train = |&(mbps, unevenness)| Train { direction: Direction::Upload, t: 2.0, bytes: 0.0, mbps, unevenness };
        recording.traffic = Some(TrafficSamples { trains: trains.iter().map(train).collect(), ..Default::default() });
        recording
    };
    assert_eq!(verdict(&with_trains(&[(20.5, 0.02), (19.0, 0.05), (45.0, 0.3)])), (Some(Line), vec![], true));
    assert_eq!(verdict(&with_trains(&[(24.0, 0.3), (38.0, 0.2)])), (Some(Line), vec![Suspect::OtherTraffic], false));
    let upload = assess(&with_trains(&[(30.0, 0.02); 3]));
    assert_eq!(upload.findings[0].cause.code(), FindingCode::OtherTraffic);
}

#[test]
fn what_a_train_displaced_is_given_back_and_no_more() {
    let upload_mbps = |displaced: u64, claimed: f64| {
        let mut recording = recording(ROUTER, "192.168.1.1 | 198.51.100.1+8 198.19.1.2 203.0.113.2");
        let tick = &mut recording.upload.as_mut().unwrap().ticks[60];
        (tick.bytes, tick.carried) = (tick.bytes - displaced, tick.carried - displaced);
        let train =
            Train { direction: Direction::Upload, t: tick.t + 0.03, bytes: claimed, mbps: 20.0, unevenness: 0.0 };
        recording.traffic = Some(TrafficSamples { trains: vec![train], ..Default::default() });
        assess(&recording).upload.unwrap().mbps.unwrap()
    };
    assert!(upload_mbps(100_000, 0.0) < 19.9);
    assert_eq!([upload_mbps(100_000, 1e5), upload_mbps(100_000, 1e9), upload_mbps(0, 1e9)], [20.0; 3]);
}

#[test]
fn the_tests_own_trains_are_not_another_programs_traffic() {
    let is_found = |train_bytes: f64| {
        let mut recording = recording(ROUTER, "192.168.1.1 | 198.51.100.1+8 198.19.1.2 203.0.113.2");
        let counts = |sent: f64| vec![[0.9, 0.0, 0.0], [5.9, 0.0, sent]];
        let train = Train { direction: Direction::Upload, t: 2.0, bytes: train_bytes, mbps: 20.0, unevenness: 0.0 };
        let (computer, test) = (counts(13.5e6), counts(12.5e6));
        recording.traffic = Some(TrafficSamples { computer, test, trains: vec![train], ..Default::default() });
        assess(&recording).findings.iter().any(|it| it.cause.code() == FindingCode::OtherTraffic)
    };
    assert_eq!([is_found(0.0), is_found(1e6)], [true, false]);
}

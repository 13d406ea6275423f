//! The line's model, on a clock of its own. `tests/client/line.rs` tries it with real packets.

use super::lane::Lane;
use super::{Direction, Spec, packet as headers, random_line};

const MTU: usize = 1500;

fn lane(spec: &str) -> Lane {
    Lane::new(&spec.parse().unwrap(), Direction::Down).unwrap()
}

/// A UDP packet from `port`.
fn packet(port: u8, length: usize) -> Vec<u8> {
    let mut data = vec![0; length];
    (data[0], data[9], data[21]) = (0x45, 17, port);
    data
}

/// Offers `mbps` from the second `from` on, and returns the Mbit/s delivered in each second.
fn flood(lane: &mut Lane, mbps: f64, from: usize, seconds: usize) -> Vec<f64> {
    let per_second = (mbps * 1e6 / 8.0 / MTU as f64) as usize;
    let mut rates = vec![0.0; seconds];
    for step in 0..per_second * seconds {
        let now = from as f64 + step as f64 / per_second as f64;
        lane.accept(packet(1, MTU), now);
        while let Some(data) = lane.deliver(now) {
            rates[step / per_second] += data.len() as f64 * 8e-6;
        }
    }
    rates
}

/// How long a small packet of another flow takes, sent at `now`.
fn ping_ms(lane: &mut Lane, now: f64) -> f64 {
    lane.accept(packet(2, 64), now);
    let arrives =
        |step: &u32| std::iter::from_fn(|| lane.deliver(now + f64::from(*step) * 1e-4)).any(|data| data.len() == 64);
    f64::from((0..10_000).find(arrives).expect("the ping was dropped")) / 10.0
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, share: f64) {
    assert!((found - wanted).abs() <= wanted * share, "found {found}, wanted {wanted}");
}

#[test]
fn carries_its_rate_and_drops_the_rest() {
    let mut lane = lane("20/5,rtt=40");
    assert_near(flood(&mut lane, 30.0, 0, 2)[1], 20.0, 0.001);
    assert!(lane.counters.overflowed > 0);
}

#[test]
fn a_full_queue_adds_its_length_to_the_delay() {
    let mut lane = lane("20,rtt=40,queue=100");
    assert_near(ping_ms(&mut lane, 0.0), 20.0, 0.01);
    flood(&mut lane, 30.0, 1, 1);
    assert_near(ping_ms(&mut lane, 2.0), 120.0, 0.01);
}

#[test]
fn fair_queueing_lets_a_ping_pass_a_full_queue() {
    let mut lane = lane("20,rtt=40,queue=100,fq");
    assert_near(flood(&mut lane, 30.0, 0, 2)[1], 20.0, 0.001);
    assert_near(ping_ms(&mut lane, 2.0), 20.0, 0.04);
}

#[test]
fn fair_queueing_gives_a_greedy_flow_no_more() {
    let mut lane = lane("12,fq");
    let mut delivered = [0.0; 2];
    for step in 0..10_000 {
        let now = f64::from(step) * 1e-3;
        for port in [0, 0, 0, 1] {
            lane.accept(packet(port, MTU), now);
        }
        while let Some(data) = lane.deliver(now) {
            delivered[usize::from(data[21])] += 1.0;
        }
    }
    assert_near(delivered[0], delivered[1], 0.01);
}

#[test]
fn loses_its_share_in_the_named_direction_only() {
    let spec: Spec = "100,loss=3/0".parse().unwrap();
    let [down, up] = [Direction::Down, Direction::Up].map(|direction| {
        let mut lane = Lane::new(&spec, direction).unwrap();
        flood(&mut lane, 60.0, 0, 20);
        lane.counters.lost
    });
    assert_near(down as f64, 3000.0, 0.06);
    assert_eq!(up, 0);
}

#[test]
fn a_policer_drops_without_delay() {
    let mut lane = lane("100,rtt=40,police=88");
    assert_near(flood(&mut lane, 99.0, 0, 2)[1], 88.0, 0.002);
    assert_near(ping_ms(&mut lane, 2.0), 20.0, 0.02);
    assert!(lane.counters.policed > 0);
}

#[test]
fn bursts_then_slows_and_bursts_again_after_a_rest() {
    let mut lane = lane("20,burst=50,burst_s=2");
    for from in [0, 10] {
        for (found, wanted) in flood(&mut lane, 60.0, from, 4).into_iter().zip([50.0, 50.0, 20.0, 20.0]) {
            assert_near(found, wanted, 0.05);
        }
    }
}

#[test]
fn varies_around_its_rate() {
    let rates = flood(&mut lane("2,vary=40"), 4.0, 0, 400);
    assert_near(rates.iter().sum::<f64>() / 400.0, 2.0, 0.03);
    assert_near(rates.iter().copied().fold(0.0, f64::max), 2.8, 0.03);
    assert_near(rates.iter().copied().fold(9.0, f64::min), 1.2, 0.03);
}

#[test]
fn every_packet_is_delivered_in_order_or_counted() {
    let mut random = fastrand::Rng::with_seed(7);
    for spec in ["5,queue=5,loss=2", "5,fq,rtt=9", "9,police=3", "2,burst=8,burst_s=0.1,vary=50"] {
        let mut lane = lane(spec);
        let (mut now, mut last) = (0.0, [0; 5]);
        for number in 1..=5000u32 {
            let mut data = packet(random.u8(..5), random.usize(28..=MTU));
            data[24..28].copy_from_slice(&number.to_be_bytes());
            lane.accept(data, now);
            now += if number < 5000 { random.f64() * 2e-3 } else { 10.0 };
            while let Some(data) = lane.deliver(now) {
                let number = u32::from_be_bytes(data[24..28].try_into().unwrap());
                assert!(std::mem::replace(&mut last[usize::from(data[21])], number) < number, "{spec}");
            }
        }
        let counters = lane.counters;
        assert_eq!(counters.packets + counters.lost + counters.policed + counters.overflowed, 5000, "{spec}");
        assert_eq!(lane.next_due(), None);
    }
}

#[test]
fn the_truth_is_the_payload_under_the_lowest_limit() {
    let spec: Spec = "150/15,police=75/0".parse().unwrap();
    assert_near(spec.payload_mbps(Direction::Down), 72.4, 1e-9);
    assert_near(spec.payload_mbps(Direction::Up), 14.48, 1e-9);
}

#[test]
fn a_bad_description_names_its_fault() {
    for (spec, fault) in [("", "rate"), ("9,los=1", "los=1"), ("9,rtt=NaN", "0 to 10000"), ("9,burst=5", "faster")] {
        let error = format!("{:#}", spec.parse::<Spec>().unwrap_err());
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn whatever_description_is_accepted_makes_a_working_line() {
    let keys = ["rtt=", "queue=", "loss=", "police=", "burst=", "burst_s=", "vary=", "vary_s=", "fq", "é"];
    let values = ["", "0", "1", "99", "0/7", "1e9", "-1", "inf", "/"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let mut text = random.choice(values).unwrap().to_owned();
        for _ in 0..random.usize(..3) {
            text += &format!(",{}{}", random.choice(keys).unwrap(), random.choice(values).unwrap());
        }
        if let Ok(spec) = text.parse::<Spec>() {
            let mut lane = Lane::new(&spec, Direction::Up).unwrap();
            lane.accept(packet(1, MTU), 0.0);
            assert!(lane.deliver(1.0).is_some() || lane.counters.lost == 1, "{text}");
        }
    }
}

/// A TCP segment with an acknowledgement.
fn segment(port: u8, sequence: u32, payload: usize) -> Vec<u8> {
    let mut data = packet(port, 40 + payload);
    (data[9], data[32], data[33]) = (6, 5 << 4, 0x10);
    data[24..28].copy_from_slice(&sequence.to_be_bytes());
    data
}

/// Sends a numbered packet every millisecond for a second, and returns each number with its milliseconds of arrival.
fn arrivals(spec: &str) -> Vec<(u32, f64)> {
    let (mut lane, mut arrivals) = (lane(spec), Vec::new());
    for step in 0..20_000u32 {
        let now = f64::from(step) * 1e-4;
        if step % 10 == 0 && step < 10_000 {
            lane.accept(segment(1, step / 10, 100), now);
        }
        while let Some(data) = lane.deliver(now) {
            arrivals.push((u32::from_be_bytes(data[24..28].try_into().unwrap()), now * 1e3));
        }
    }
    arrivals
}

#[test]
fn replays_a_trace_from_its_start_and_then_again() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows = (1..=2000).filter(|ms| *ms > 1000 || ms % 4 == 0).map(|ms| format!("{ms}\r\n"));
    std::fs::write(&file, rows.collect::<String>()).unwrap();
    let mut lane = lane(&format!("1,trace={},trace_start=1", file.path().display()));
    for (second, (found, wanted)) in flood(&mut lane, 30.0, 0, 3).into_iter().zip([12.0, 3.0, 12.0]).enumerate() {
        assert_near(found, wanted, 0.02);
        assert_near(lane.room(second as f64, second as f64 + 1.0) * 8e-6, wanted, 0.02);
    }
    std::fs::write(&file, "1\nsoon\n").unwrap();
    let error = Lane::new(&format!("1,trace={}", file.path().display()).parse().unwrap(), Direction::Up).err().unwrap();
    assert!(format!("{error:#}").contains("line 2"), "{error:#}");
}

#[test]
fn a_flood_gets_the_room_that_the_line_reports() {
    for spec in
        ["5,fade=40", "5,vary=50,dropout=700,dropout_s=2", "5,cross=2,cross_s=1.5,fq", "5,police=3,police_after"]
    {
        let mut lane = lane(spec);
        let rates = flood(&mut lane, 30.0, 0, 10);
        assert_near(rates.iter().sum(), lane.room(0.0, 10.0) * 8e-6, 0.005);
        assert!(rates.iter().any(|mbps| *mbps < 4.0), "{spec}: {rates:?}");
    }
}

#[test]
fn a_policer_behind_the_queue_drops_and_delays() {
    let mut lane = lane("100,rtt=40,police=88,police_after");
    assert_near(flood(&mut lane, 120.0, 0, 2)[1], 88.0, 0.002);
    assert_near(ping_ms(&mut lane, 2.0), 120.0, 0.02);
}

#[test]
fn batches_and_jitter_keep_the_order_and_reordering_does_not() {
    let overtaken = |arrivals: &[(u32, f64)]| arrivals.windows(2).filter(|pair| pair[0].0 > pair[1].0).count();
    let batched = arrivals("100,batch=10");
    assert_near(batched.chunk_by(|a, b| a.1 == b.1).count() as f64, 100.0, 0.01);
    let jittery = arrivals("100,jitter=12");
    assert_near(jittery.iter().map(|(sent, ms)| ms - f64::from(*sent)).fold(0.0, f64::max), 12.0, 0.03);
    assert_eq!((overtaken(&batched), overtaken(&jittery)), (0, 0));
    assert_near(overtaken(&arrivals("100,reorder=10")) as f64, 100.0, 0.25);
}

#[test]
fn thinning_keeps_the_latest_acknowledgement() {
    let mut lane = lane("100,thin=5");
    (0..4).for_each(|number| lane.accept(segment(1, number, 0), f64::from(number) * 1e-3));
    assert_eq!([lane.deliver(0.004), lane.deliver(0.006), lane.deliver(1.0)], [None, Some(segment(1, 3, 0)), None]);
}

#[test]
fn codel_drops_until_the_queue_is_short_or_marks_if_it_may() {
    let mut dropping = lane("10,codel,queue=1000");
    assert_near(flood(&mut dropping, 10.5, 0, 10)[9], 10.0, 0.01);
    assert!(ping_ms(&mut dropping, 10.0) < 20.0 && dropping.counters.overflowed == 0);

    let (mut marking, mut capable) = (lane("10,codel,queue=1000"), packet(1, MTU));
    capable[1] = 2;
    (0..500).for_each(|_| marking.accept(capable.clone(), 0.0));
    let marked = std::iter::from_fn(|| marking.deliver(1.0)).filter(|data| data[1] == 3).count() as u64;
    assert!(marked > 3 && (marking.counters.marked, marking.counters.packets) == (marked, 500));
}

#[test]
fn coalescing_joins_only_the_neighbours_of_one_flow() {
    let packets = vec![segment(1, 0, 100), segment(2, 100, 100), segment(1, 100, 100), segment(1, 300, 100)];
    assert_eq!(headers::coalesce(packets).iter().map(Vec::len).collect::<Vec<_>>(), [240, 140, 140]);
}

#[test]
fn random_lines_repeat_and_use_every_kind_of_setting() {
    let lines: Vec<String> = (0..200).map(|seed| random_line(seed).to_string()).collect();
    assert_eq!(lines[7], random_line(7).to_string());
    let kinds =
        "fade vary dropout batch jitter reorder thin codel ecn coalesce no_timestamps police_after cross ipv6 loss";
    for kind in kinds.split(' ') {
        assert!(lines.iter().any(|line| line.contains(kind)), "{kind}");
    }
}

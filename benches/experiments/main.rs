//! Repeats four published experiments with `speedctl compare`. `docs/compare.md` discusses them.
//!
//! `cargo bench --bench experiments [-- NUMBER...]`, as root. It fails if a target is missed.

mod rig;

use std::process::ExitCode;

use rig::{Rig, median, side_by_side};

const ALGORITHMS: [&str; 2] = ["bbr", "cubic"];

fn main() -> ExitCode {
    if !speedd_lab::require(&["root", "ip"]) {
        return ExitCode::FAILURE;
    }
    let chosen: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    let experiments: [fn() -> bool; 4] = [loss, deep_queue, multiplexing, loopback];
    let mut all_met = true;
    for (experiment, number) in experiments.into_iter().zip(1..) {
        if chosen.is_empty() || chosen.contains(&number) {
            all_met &= experiment();
        }
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn target(what: &str, is_met: bool) -> bool {
    println!("{}: {what}", if is_met { "met" } else { "MISSED" });
    is_met
}

fn loss() -> bool {
    const LOSSES: [f64; 5] = [0.0, 0.5, 1.0, 2.0, 3.0];
    let print = |name: &str, seconds: &[f64]| {
        println!("{name:<24}{}", seconds.iter().map(|value| format!("{value:>7.2}")).collect::<String>());
    };
    println!("\n1. Seconds for 10 MB at 20 Mbit/s and 25 ms");
    print("loss, %", &LOSSES);
    print("published, QUIC bbr", &[4.5, 4.6, 4.6, 4.7, 4.7]);
    print("published, QUIC cubic", &[4.5, 6.7, 8.6, 14.3, 17.6]);

    let times = |algorithm: &str, options: &str, runs: usize| {
        side_by_side(&LOSSES, |loss| {
            let rig = Rig::on_line(&format!("20,rtt=25,loss={loss}/0"));
            median((0..runs).map(|_| rig.compare(algorithm, &format!("--size 10MB --single {options}")).seconds))
        })
    };
    let transports = [("TCP", "--http 1.1 --plain"), ("QUIC", "--http 3")];
    let mut is_met = true;
    for (name, options) in transports {
        let seconds = times("bbr", options, 3);
        print(&format!("speedd, {name} bbr"), &seconds);
        is_met &= seconds.iter().all(|&seconds| seconds <= 4.7);
    }
    let cubic = side_by_side(&transports, |(_, options)| times("cubic", options, 1));
    for ((name, _), seconds) in transports.iter().zip(cubic) {
        print(&format!("speedd, {name} cubic"), &seconds);
    }
    target("BBR takes at most 4.7 s at every loss, over TCP and QUIC", is_met)
}

fn deep_queue() -> bool {
    println!("\n2. Milliseconds for a small reply beside 100 MB, at 20 Mbit/s and 25 ms with a 2 s queue");
    println!("{:<12}{:>8}{:>12}\n{:<12}{:>8}{:>12}", "", "bbr", "cubic", "published", "~25", "1000-2000");
    let versions = ["1.1", "2", "3"];
    let pings = side_by_side(&versions, |http| {
        side_by_side(&ALGORITHMS, |algorithm| {
            let options = format!("--size 100MB --single --tls --http {http}");
            Rig::on_line("20,rtt=25,queue=2000").compare(algorithm, &options).latency_ms
        })
    });
    for (http, pings) in versions.iter().zip(&pings) {
        println!("HTTP/{http:<7}{:>8.0}{:>12.0}", pings[0], pings[1]);
    }
    target("over HTTP/1.1, cubic waits at least five times as long as BBR", pings[0][1] >= 5.0 * pings[0][0])
}

fn multiplexing() -> bool {
    const SPEC: &str = "100,rtt=45,loss=0.1/0";
    println!("\n3. A test on {SPEC} (96.5 Mbit/s of payload), over TLS");
    let rows = side_by_side(&ALGORITHMS, |algorithm| {
        let rig = Rig::on_line(SPEC);
        ["1.1", "2"].map(|http| rig.compare(algorithm, &format!("--tls --http {http}")))
    });
    for (algorithm, rows) in ALGORITHMS.iter().zip(&rows) {
        for (name, row) in ["HTTP/1.1, 4 connections", "HTTP/2, 4 streams"].iter().zip(rows) {
            println!("{name:<25}{algorithm:<6}{:>6.1} Mbit/s, loaded ping {:>4.0} ms", row.mbps, row.latency_ms);
        }
    }
    let ([h1_bbr, h2_bbr], [_, h2_cubic]) = (rows[0], rows[1]);
    let ratio = h2_bbr.latency_ms / h1_bbr.latency_ms;
    println!("With BBR, HTTP/2 has {ratio:.1} times the loaded ping of HTTP/1.1 (published: 2 to 4)");
    target("HTTP/2 with cubic reads under half of the line", h2_cubic.mbps < 96.5 / 2.0)
}

fn loopback() -> bool {
    println!("\n4. Gbit/s for 10 GB on loopback, on one connection");
    println!("{:<18}{:>9}{:>9}{:>9}", "", "HTTP/1.1", "HTTP/2", "factor");
    let print = |name: &str, h1: f64, h2: f64| println!("{name:<18}{h1:>9.1}{h2:>9.1}{:>9.2}", h1 / h2);
    print("published, Go", 55.2, 9.6);
    let rig = Rig::on_loopback();
    let mut is_met = true;
    for (security, runs) in [("plain", 3), ("tls", 1)] {
        for algorithm in ALGORITHMS {
            let gbps =
                |http| rig.compare(algorithm, &format!("--size 10GB --single --{security} --http {http}")).mbps / 1e3;
            let pairs: Vec<_> = (0..runs).map(|_| ["1.1", "2"].map(gbps)).collect();
            let [h1, h2] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side])));
            print(&format!("{security}, {algorithm}"), h1, h2);
            is_met &= h1 / h2 <= 2.0;
        }
    }
    target("HTTP/1.1 is at most twice as fast as HTTP/2", is_met)
}

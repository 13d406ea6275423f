//! Ten times the results take no more than their share of work, and no more memory.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use speedd_lab::Daemon;

use crate::support::*;

/// A number from one of the files under /proc/PID.
fn figure(pid: u32, file: &str, name: &str) -> Option<u64> {
    let text = std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    text.split_once(name)?.1.split_whitespace().next()?.parse().ok()
}

#[derive(Debug)]
struct Cost {
    /// Unlike time, this is the same on a busy machine.
    bytes_read: u64,
    daemon_kib: u64,
    speedctl_kib: u64,
}

fn cost(daemon: &Daemon, args: &[&str], lines: u64) -> Cost {
    let read = || figure(daemon.pid(), "io", "rchar:").unwrap();
    let (read_before, began) = (read(), Instant::now());
    let mut command = daemon.ctl_command();
    let mut child = command.arg("results").args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut printed, mut daemon_kib, mut speedctl_kib) = (0, 0, 0);
    for _ in BufReader::new(child.stdout.take().unwrap()).split(b'\n') {
        if printed % 500 == 0 {
            daemon_kib = daemon_kib.max(figure(daemon.pid(), "status", "RssAnon:").unwrap());
            speedctl_kib = speedctl_kib.max(figure(child.id(), "status", "RssAnon:").unwrap_or(0));
        }
        printed += 1;
    }
    assert!(child.wait().unwrap().success());
    assert_eq!(printed, lines, "{args:?}");
    let cost = Cost { bytes_read: read() - read_before, daemon_kib, speedctl_kib };
    println!("{:<28} {:>9.3} s  {cost:?}", args.join(" "), began.elapsed().as_secs_f64());
    cost
}

/// First what reads a few results, then what reads them all.
fn costs(count: u64) -> ([Cost; 3], [Cost; 3]) {
    println!("{count} results");
    let mut daemon = with_fixture("", &copies(count));
    // The first list waits until the copies are indexed, and the restart empties the log.
    results(&daemon, &[]);
    daemon.restart();
    let few = [
        cost(&daemon, &[], 22),
        cost(&daemon, &["--ref", "bulk-7"], 3),
        cost(&daemon, &["--until", "2020-09-13T12:30:00Z"], 22),
    ];
    let all = [
        cost(&daemon, &["--csv", "--finding", "proxy_cache"], 1),
        cost(&daemon, &["--csv"], count + 4),
        cost(&daemon, &["--json"], count + 5),
    ];
    (few, all)
}

fn compare(count: u64) {
    const CACHE: u64 = 600_000;
    const NOISE_KIB: u64 = 3000;
    if !speedd_lab::require(&["root"]) {
        return;
    }
    let ((_, small), (few, large)) = (costs(count / 10), costs(count));
    assert!(few.iter().all(|cost| cost.bytes_read < 200_000), "{few:?}");
    for (small, large) in small.iter().zip(&large) {
        assert!(large.bytes_read < 12 * (small.bytes_read + CACHE), "{small:?} {large:?}");
        assert!(large.daemon_kib < small.daemon_kib + NOISE_KIB, "{small:?} {large:?}");
        assert!(large.speedctl_kib < small.speedctl_kib + NOISE_KIB, "{small:?} {large:?}");
    }
}

#[test]
fn twenty_thousand_results() {
    compare(20_000);
}

#[test]
#[ignore = "writes a database of 1 GB"]
fn a_million_results() {
    compare(1_000_000);
}

//! Homes with a fault on one side of the router, which speedctl must find.

use std::ops::Range;
use std::process::ExitCode;

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_json::Value;
use speedd_lab::judge::Score;
use speedd_lab::{Daemon, Home};

/// At these rates, two cores emulate so many homes without delay.
const SIDE_BY_SIDE: usize = 7;

struct Case {
    local_link: String,
    line: String,
    /// The right verdict.
    side: &'static str,
}

/// The faulty side is the bottleneck, with a long queue or with loss. The other is two to five times as fast.
fn random_case(seed: u64) -> Case {
    let mut random = Rng::with_seed(Rng::with_seed(seed).u64(..));
    let (down, up, factor) = (random.u32(5..=30), random.u32(3..=15), random.u32(2..=5));
    let fault = match random.u8(..6) {
        0 => format!("queue=20,loss={}/0", random.u32(2..=4)),
        1 => format!("queue=20,loss={}", random.u32(1..=3)),
        2 => format!("queue={},fade=25", random.u32(100..=400)),
        _ => format!("queue={}", random.u32(60..=400)),
    };
    let (faulty, sound) = (format!("{down}/{up},{fault}"), format!("{}/{},queue=50", down * factor, up * factor));
    let (local_link, line, side) =
        if seed.is_multiple_of(2) { (faulty, sound, "local") } else { (sound, faulty, "beyond") };
    let medium = if random.bool() {
        format!("rtt=1,batch={},jitter={}", random.u32(1..=3), random.u32(1..=6))
    } else {
        "rtt=0.5".to_owned()
    };
    let path = format!("rtt={}{}", random.u32(5..=80), if random.u8(..4) == 0 { ",ipv6" } else { "" });
    Case { local_link: format!("{local_link},{medium},seed={seed}"), line: format!("{line},{path},seed={seed}"), side }
}

pub fn run(seeds: Range<u64>) -> Result<ExitCode> {
    println!(
        "| Local link | Line | Fault | Verdict | First hop, ms: idle, down, up | Unanswered |\n|{}",
        "---|".repeat(6)
    );
    let cases: Vec<Case> = seeds.map(random_case).collect();
    let (mut right, mut misleading) = (Vec::new(), Vec::new());
    for batch in cases.chunks(SIDE_BY_SIDE) {
        let results: Vec<_> = std::thread::scope(|scope| {
            let runs: Vec<_> = batch.iter().map(|case| scope.spawn(|| measure(case))).collect();
            runs.into_iter().map(|run| run.join().ok().context("the run broke off")?).collect::<Result<_>>()
        })?;
        for (Case { local_link, line, side }, result) in batch.iter().zip(results) {
            let hop = &result["first_hop"];
            let verdict = hop["verdict"].as_str().unwrap_or_default();
            let has_finding =
                result["findings"].as_array().is_some_and(|all| all.iter().any(|it| it["code"] == "local_network"));
            let is_right = verdict == *side && has_finding == (*side == "local");
            println!(
                "| `{local_link}` | `{line}` | {side} | {verdict}{} | {}, {}, {} | {} of {} |",
                if is_right { "" } else { " ✗" },
                hop["idle_ms"],
                hop["download_ms"],
                hop["upload_ms"],
                hop["unanswered"],
                hop["probes"]
            );
            right.push(is_right);
            misleading.push(!is_right && ["local", "beyond"].contains(&verdict));
        }
    }
    let scores = [
        Score::new("The fault is found on its side of the router", 0.95, right.into_iter()),
        Score::new("The wrong side is not blamed", 1.0, misleading.into_iter().map(|misleads| !misleads)),
    ];
    println!("\n| Target | Met | Wanted |\n|---|---|---|");
    scores.iter().for_each(|score| println!("{score}"));
    Ok(if scores.iter().all(Score::is_met) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn measure(case: &Case) -> Result<Value> {
    let home = Home::start(&case.local_link.parse()?, &case.line.parse()?)?;
    let daemon = Daemon::start_in(home.line.server_ns(), home.line.server_ip(), "");
    let output = home.client.command(speedd_lab::speedctl()).args(["test", "--json", &daemon.url("/")]).output()?;
    serde_json::from_slice(&output.stdout).with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

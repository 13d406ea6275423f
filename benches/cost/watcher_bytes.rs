//! What a watcher's test of a steady line moves and shows, once the line is known from the test before.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use speedd_lab::Daemon;
use speedd_lab::line::{Line, Spec};

use crate::report::{Report, Target};

const NAME: &str = "A watcher's later tests";
/// With the most that a later test may move, as a share of the first one's bytes.
const LINES: [(&str, f64); 2] = [("1000,queue=10,kernel", 0.45), ("100/20,rtt=20,queue=120", 0.6)];
const TESTS: usize = 5;

pub fn measure(report: &mut Report) -> Result<()> {
    if !report.wants(NAME) {
        return Ok(());
    }
    for (spec, most) in LINES {
        let tests = watch(spec)?;
        let verdict = |test: &Value| {
            let codes = test["findings"].as_array().into_iter().flatten().map(|finding| &finding["code"]);
            Vec::from_iter([&test["trust"], &test["grade"]].into_iter().chain(codes).map(Value::to_string))
        };
        let verdicts: Vec<_> = tests.iter().map(verdict).collect();
        ensure!(verdicts.iter().all(|later| *later == verdicts[0]), "the verdicts on {spec} differ: {verdicts:?}");
        let share = |pointer: &str| {
            let values = tests.iter().map(|test| test.pointer(pointer)?.as_f64()).collect::<Option<Vec<_>>>()?;
            Some(values[1..].iter().sum::<f64>() / (values.len() - 1) as f64 / values[0])
        };
        let name = format!("{NAME} on `{spec}`");
        report.value(
            &name,
            "share of the first one's bytes",
            share("/bytes").context("no bytes")?,
            Target::AtMost(most),
        );
        let (down, up) = share("/download/mbps").zip(share("/upload/mbps")).context("no rates")?;
        report.value(&name, "% off its rates", 100.0 * (down - 1.0).abs().max((up - 1.0).abs()), Target::AtMost(1.5));
    }
    Ok(())
}

fn watch(spec: &str) -> Result<Vec<Value>> {
    let line = Line::start(&spec.parse::<Spec>()?)?;
    let server = Daemon::start_in(line.server_ns(), line.server_ip(), "");
    let toml = format!("[watch]\nservers = ['{}']\nevery = '10 s'", server.url(""));
    let watcher = Daemon::start_in(line.client_ns(), std::net::Ipv4Addr::LOCALHOST, &toml);
    for _ in 0..12 * TESTS {
        std::thread::sleep(Duration::from_secs(5));
        let mut tests: Vec<Value> = serde_json::from_slice(&watcher.ctl(&["results", "--json"]).stdout)?;
        if tests.len() >= TESTS {
            tests.reverse();
            return Ok(tests);
        }
    }
    anyhow::bail!("the watcher ran too few tests")
}

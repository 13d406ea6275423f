//! Other people's clients, and speedctl.

use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use speedd_lab::process::cpu_time;
use speedd_lab::{Daemon, eventually};

use crate::process::{KillOnDrop, run};
use crate::servers::{ADDRESS, FILE_BYTES, Server};

/// The process's CPU seconds for each GB, on loopback, in HTTP/2's default frames of 16 KiB.
pub fn h2_cost(server: &Server) -> anyhow::Result<f64> {
    const REQUESTS: u64 = 8;
    let url = format!("https://{ADDRESS}:{}/{FILE_BYTES}", server.h2_port);
    let words = format!("-n {REQUESTS} -c 4 -w 23 -W 23 --tls13-ciphers TLS_AES_128_GCM_SHA256 {url}");
    let before = cpu_time(server.pid)?;
    let report = run("h2load", &words.split(' ').collect::<Vec<_>>())?;
    ensure!(report.contains(&format!("({}) data", REQUESTS * FILE_BYTES)), "h2load fell short: {report}");
    Ok((cpu_time(server.pid)? - before).as_secs_f64() / ((REQUESTS * FILE_BYTES) as f64 / 1e9))
}

/// The word after `label` in what wrk reports.
fn wrk(server: &Server, connections: &str, label: &str) -> anyhow::Result<String> {
    let report = run(
        "wrk",
        &["-t1", "-d1s", "--latency", "-c", connections, &format!("http://{ADDRESS}:{}/api/v1/ping", server.port)],
    )?;
    ensure!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "pings failed: {report}");
    Ok(report
        .lines()
        .find_map(|line| line.trim().strip_prefix(label))
        .context("wrk's report has changed")?
        .trim()
        .to_owned())
}

pub fn ping_rate(server: &Server) -> anyhow::Result<f64> {
    Ok(wrk(server, "32", "Requests/sec:")?.parse()?)
}

/// In milliseconds.
pub fn ping_p99(server: &Server) -> anyhow::Result<f64> {
    let time = wrk(server, "1", "99%")?;
    let scales = [("us", 0.001), ("ms", 1.0), ("s", 1000.0)];
    let (number, scale) =
        scales.iter().find_map(|(unit, scale)| Some((time.strip_suffix(unit)?, scale))).context("an unknown unit")?;
    Ok(number.parse::<f64>()? * scale)
}

pub fn speedctl_gbps(daemon: &Daemon, direction: &str) -> anyhow::Result<f64> {
    let result: serde_json::Value = serde_json::from_str(&run(
        speedd_lab::speedctl(),
        &["test", &daemon.url("/"), "--json", "--only", direction],
    )?)?;
    Ok(result[direction]["mbps"].as_f64().context("speedctl gave no rate")? / 1000.0)
}

pub fn iperf3_gbps(direction: &str) -> anyhow::Result<f64> {
    let address = ADDRESS.to_string();
    let _server = KillOnDrop(Command::new("iperf3").args(["-s", "-B", &address]).stdout(Stdio::null()).spawn()?);
    eventually("iperf3", || run("ss", &["-Hltn", "sport = :5201"]).ok().filter(|listening| !listening.is_empty()));
    let mut args = vec!["-c", &address, "-P", "4", "-t", "2", "--json"];
    args.extend((direction == "download").then_some("--reverse"));
    let report: serde_json::Value = serde_json::from_str(&run("iperf3", &args)?)?;
    Ok(report["end"]["sum_received"]["bits_per_second"].as_f64().context("iperf3 gave no rate")? / 1e9)
}

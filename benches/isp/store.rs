//! One site's own database, with many results in it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use speedd_lab::line::Line;
use speedd_lab::{Daemon, REINDEX, http, speedctl};

use crate::desk::{self, Desk};
use crate::judge;

/// Each with what its page must say.
const SEARCHES: [(&str, &str); 11] = [
    ("period=all", "1–25 of"),
    ("q=TICKET-4240", "1–1 of 1"),
    ("q=C-123", "1–25 of"),
    ("q=100.64.7.9", "1–25 of"),
    ("q=100.64.0.0/10", "1–25 of"),
    ("q=telecom", "1–25 of"),
    ("q=ticket", "1–25 of"),
    ("q=77770", "1–"),
    ("q=order-50005", "1–1 of 1"),
    ("q=nothing+has+this", "No result"),
    ("finding=below_plan&plan=Plan+1&site=north&kind=full&source=speedd&provider=e&network=100.64.0.0/10", "1–25 of"),
];

pub fn run(results: u64) -> Result<bool> {
    let line = Line::start(&"100/20,rtt=20,queue=30".parse()?)?;
    let plans: String =
        (0..4).map(|n| format!("[[plans]]\nname = 'Plan {n}'\ndownload_mbps = 90\nupload_mbps = 9\n")).collect();
    let toml = format!("results.retention = 'forever'\nsite.name = 'north'\n{}{plans}", desk::section()?);
    let mut daemon = Daemon::start_in(line.server_ns(), line.server_ip(), &toml);
    let alone = test(&line, &daemon)?;
    daemon.stop();
    fill(&daemon, results)?;
    let began = Instant::now();
    daemon.restart();
    ensure!(daemon.ctl(&["results"]).status.success(), "the results cannot be listed");
    println!("| Indexing {results} results after an upgrade, s | {:.1} | |", began.elapsed().as_secs_f64());

    line.in_server(|| {
        let desk = Desk::sign_in(&daemon)?;
        let mut met = SEARCHES.map(|(query, proof)| desk.judge_page(&format!("`{query}`"), query, proof, 0.5)).to_vec();
        let month = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * 60)).strftime("%Y-%m");
        met.push(desk.judge_page("A month's report", &format!("view=month&month={month}"), "Plan 3", 1.2));
        met.push(desk.judge_page("Those below their plan", "view=below", "C-", 0.7));

        let mut shell = Command::new("sqlite3");
        shell.args(["-readonly", "-csv"]).arg(daemon.state_dir().join("results.db")).arg("SELECT * FROM results");
        let mut ctl = daemon.ctl_command();
        ctl.args(["results", "--csv"]);
        let mut curl = Command::new("curl");
        curl.args(["-s", "--noproxy", "*", "-b", &desk.cookie, &daemon.url("admin?view=csv")]);
        let (shell_s, kib_before) = (export_s(&mut shell, results)?, peak_kib(&daemon)?);
        met.push(judge(
            "The desk's CSV, as a share of the shell's speed",
            shell_s / export_s(&mut curl, results)?,
            0.2..,
        ));
        met.push(judge("speedctl's CSV, likewise", shell_s / export_s(&mut ctl, results)?, 0.2..));
        met.push(judge(
            "They raise the daemon's peak memory by, MiB",
            (peak_kib(&daemon)? - kib_before) / 1024.0,
            ..2.0,
        ));

        let is_over = AtomicBool::new(false);
        let beside = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    export_s(&mut curl, results).expect("an export");
                }
            });
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    http::request("GET", &daemon.url("admin?q=telecom"), &[("Cookie", &desk.cookie)], b"");
                }
            });
            let beside = test(&line, &daemon);
            is_over.store(true, Relaxed);
            beside
        })?;
        let change = |pointer| Some((beside.pointer(pointer)?.as_f64()? - alone.pointer(pointer)?.as_f64()?).abs());
        let change = |pointer| change(pointer).unwrap_or(f64::INFINITY);
        met.push(judge(
            "Beside exports and searches, a test's download moves by, Mbit/s",
            change("/download/mbps"),
            ..1.0,
        ));
        met.push(judge("Its upload, Mbit/s", change("/upload/mbps"), ..0.2));
        met.push(judge("Its idle latency, ms", change("/idle/latency_ms/median"), ..1.0));
        Ok(!met.contains(&false))
    })
}

fn test(line: &Line, daemon: &Daemon) -> Result<Value> {
    let output = line.command_in_client(speedctl()).args(["test", "--json", &daemon.url("")]).output()?;
    let result: Value = serde_json::from_slice(&output.stdout)?;
    ensure!(result["trust"] == "good" && result["stored"] == true, "the test went wrong: {}", result["summary"]);
    Ok(result)
}

fn export_s(command: &mut Command, results: u64) -> Result<f64> {
    let began = Instant::now();
    let mut export = command.stdout(Stdio::piped()).spawn()?;
    let mut reader = BufReader::with_capacity(1 << 16, export.stdout.take().context("no pipe")?);
    let lines = std::iter::from_fn(|| reader.skip_until(b'\n').ok().filter(|length| *length > 0)).count();
    ensure!(export.wait()?.success() && lines as u64 >= results, "{command:?} gave {lines} lines");
    Ok(began.elapsed().as_secs_f64())
}

fn peak_kib(daemon: &Daemon) -> Result<f64> {
    speedd_lab::process::kib(daemon.pid(), "VmHWM:")
}

/// A year of copies of the one real test, each with its whole document: 30,000 subscribers, of whom a tenth give a
/// reference, and a fifth of the results from LibreSpeed's clients.
fn fill(daemon: &Daemon, results: u64) -> Result<()> {
    let connection = rusqlite::Connection::open(daemon.state_dir().join("results.db"))?;
    Ok(connection.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
         CREATE TEMP TABLE first AS SELECT * FROM results JOIN documents USING (seq);
         CREATE TEMP TRIGGER with_document AFTER INSERT ON results BEGIN
             INSERT INTO documents (seq, result, details)
             SELECT new.seq, result, iif(new.seq % 5 = 0, json_object('extra', 'order-' || new.seq), details) FROM first;
         END;
         WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {results})
         INSERT INTO results (seq, id, time_ms, reference, reference_folded, download_mbps, upload_mbps, download_percent,
             upload_percent, download_lower_bound, upload_lower_bound, idle_latency_ms, jitter_ms, download_latency_ms,
             upload_latency_ms, grade, trust, findings, address, provider, source, tool, method, user_agent, site, plan,
             subscriber, stored_age_ms)
         SELECT n, lower(hex(randomblob(10))), time_ms - ({results} - n) * (31536000000 / {results}),
             iif(n % 10 = 0, 'TICKET-' || n, NULL), iif(n % 10 = 0, 'ticket-' || n, NULL), 50 + n % 4001 / 100.0,
             5 + n % 401 / 100.0, 60 + n % 41, 95.5, 0, 0, 5 + n % 3001 / 100.0, jitter_ms, download_latency_ms,
             upload_latency_ms, grade, iif(n % 9 = 0, 'doubtful', 'good'), iif(n % 41 < 8, 'below_plan bufferbloat', ''),
             '100.64.' || (n % 251) || '.0/24', iif(n % 3 = 0, 'AS64500 Télécom Nord', 'AS64501 Example Cable Networks'),
             iif(n % 5 = 0, 'reported', 'speedd'), 'page', method,
             'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36',
             'north', 'Plan ' || (n % 4), 'C-' || (n % 30000), 0
         FROM numbers, first;
         {REINDEX}"
    ))?)
}

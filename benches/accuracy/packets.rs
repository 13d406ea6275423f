//! Stability tests, whose packets are held against the emulator's counters.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use speedd_lab::Daemon;
use speedd_lab::line::{Line, Namespace, Spec};
use speedd_lab::packets::{PacketJudgement, packet_scores};

use crate::browser::Browser;
use crate::run::Client;

/// Each loses packets in one direction at most. In the other, SCTP's lists of gaps look like packets to the emulator.
const LINES: [&str; 8] = [
    "1000,rtt=2",
    "100/20,rtt=45,jitter=10,reorder=2,reorder_ms=25",
    "100/20,rtt=45,loss=1/0",
    "100/20,rtt=45,loss=0/3",
    "20/5,rtt=150,loss=5/0",
    "50,rtt=20,loss=0/10,ipv6",
    "50,rtt=30,cut=2000",
    "50,rtt=30,dropout=2000,dropout_s=4",
];

pub fn run(clients: &[Client], lines: &[Spec], runs: u64, seconds: u32) -> Result<ExitCode> {
    let usual: Vec<Spec> = LINES.iter().map(|text| text.parse()).collect::<Result<_>>()?;
    let mut all_met = true;
    for &client in clients {
        println!(
            "\n| Line, in {} | Sent | Lost down | Lost up | Gap, ms | kbit/s |\n|{}",
            client.name(),
            "---|".repeat(6)
        );
        let launch = || Browser::launch(client.name(), Some(Namespace::new()?));
        let mut browser = (client != Client::Cli).then(launch).transpose()?;
        let mut judgements = Vec::new();
        for run in 0..runs {
            for mut spec in if lines.is_empty() { usual.clone() } else { lines.to_vec() } {
                spec.seed += run;
                let (judgement, kbps) = measure(&spec, seconds, browser.as_mut())?;
                println!("| `{spec}` | {judgement} | {kbps:.0} |");
                judgements.push(judgement);
            }
        }
        println!("\n| Target | Met in {} | Wanted |\n|---|---|---|", client.name());
        for score in packet_scores(&judgements) {
            println!("{score}");
            all_met &= score.is_met();
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Also gives the rate of the busier direction, in IP bytes.
fn measure(spec: &Spec, seconds: u32, mut browser: Option<&mut Browser>) -> Result<(PacketJudgement, f64)> {
    let line = match browser.as_ref().and_then(|browser| browser.namespace.clone()) {
        Some(namespace) => Line::start_for(namespace, spec)?,
        None => Line::start(spec)?,
    };
    let daemon = Daemon::start_in(line.server_ns(), line.server_ip(), "");
    browser.as_mut().map(|browser| browser.open(&daemon.url(&format!("/?stability={seconds}")))).transpose()?;
    let bytes =
        || [speedd_lab::line::Direction::Down, speedd_lab::line::Direction::Up].map(|it| line.counters(it).bytes);
    let before = bytes();
    let output = match browser {
        Some(browser) => browser.test()?,
        None => {
            let mut speedctl = line.command_in_client(speedd_lab::speedctl());
            speedctl.args(["test", "--json", "--stability", &seconds.to_string(), &daemon.url("/")]).output()?.stdout
        }
    };
    std::thread::sleep(Duration::from_secs_f64(0.1 + spec.rtt_ms / 1e3));
    let result = serde_json::from_slice(&output).context("the test gave no result")?;
    let most = bytes().into_iter().zip(before).map(|(after, before)| after - before).max().unwrap_or(0);
    Ok((PacketJudgement::of(&line, &result), most as f64 * 8e-3 / result["duration_s"].as_f64().unwrap_or(f64::NAN)))
}

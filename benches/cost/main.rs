//! What speedd costs beside nginx and iperf3, measured in turns in one run, in network namespaces of its own.
//! It needs root and two cores, and exits with 1 if a limit is passed. Each limit lies just beyond what speedd reaches.

mod clients;
mod idle_watch;
mod lines;
mod memory;
mod process;
mod report;
mod servers;
mod transfers;
mod watcher_bytes;
mod watchers;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use speedd_lab::line::Namespace;

use lines::{Crowd, Lines};
use report::{Report, Target};
use servers::{ADDRESS, Server, Servers, run_on_cores};
use transfers::{Load, Transfers};

#[derive(Parser)]
struct Args {
    /// Turns for each figure; the median is shown
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Measure only the rows whose name contains this
    #[arg(long, default_value = "")]
    only: String,
    /// Put this build of speedd in nginx's place, and measure only those rows
    #[arg(long, value_name = "PROGRAM")]
    beside: Option<String>,
    #[arg(long, hide = true)]
    bench: bool,
}

/// How much worse one build may be than another.
const BUILD_TOLERANCE: f64 = 0.15;
const LOADS: [Load; 3] = [Load::Download, Load::TlsDownload, Load::Upload];
/// With the most that each load may cost, as a share of nginx's.
const CROWDS: [(Crowd, [f64; 3]); 3] =
    [((100, 100), [1.2, 0.65, 0.8]), ((10, 1000), [1.2, 0.8, 0.65]), ((1, 2500), [1.2, 0.95, 0.8])];

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    ensure!(
        speedd_lab::require(&["root", "ip", "ss", "tc", "taskset", "nginx", "iperf3", "h2load", "wrk"]),
        "cannot run"
    );
    let (_, max_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, max_files, max_files)?;
    let (host, mut report) = (Namespace::new()?, Report::new(args.rounds, args.only));
    // A route's algorithm holds for every program, nginx and the clients too.
    host.shell(&format!(
        "ip address add {ADDRESS} dev lo; ip route replace local {ADDRESS} dev lo table local congctl bbr"
    ))?;
    host.run(|| beside_server(&host, args.beside.as_deref(), &mut report))?;
    if args.beside.is_some() {
        return Ok(report.verdict());
    }
    host.run(|| {
        beside_iperf3(&mut report)?;
        memory::measure(&host, &mut report)
    })?;
    idle_watch::measure(&mut report)?;
    watcher_bytes::measure(&mut report)?;
    Ok(report.verdict())
}

fn beside_server(host: &Namespace, other_build: Option<&str>, report: &mut Report) -> Result<()> {
    let servers = Servers::start(other_build)?;
    run_on_cores(1..2)?;
    let mut row = |name: &str, unit, target: Target, measure: &dyn Fn(&Server) -> Result<f64>| {
        let (peer, target) = other_build.map_or(("nginx", target), |_| ("other build", target.level(BUILD_TOLERANCE)));
        report.ratio(name, unit, peer, target, || measure(&servers.speedd), || measure(&servers.peer))
    };
    for (crowd, limits) in CROWDS {
        let lines = Lines::connect(host, crowd)?;
        for (load, most) in LOADS.into_iter().zip(limits) {
            let name = format!("{load}, {} × {} Mbit/s", crowd.0, crowd.1);
            row(&name, "CPU s/GB", Target::AtMost(most), &|server| lines.cost(server, load))?;
        }
    }
    row("Pings", "a second", Target::AtLeast(0.85), &clients::ping_rate)?;
    row("Ping p99 beside four downloads", "ms", Target::AtMost(1.2), &|server| {
        Transfers::connect(server, Load::Download, [ADDRESS; 4])?.beside(|| clients::ping_p99(server))
    })?;
    row("HTTP/2 download", "CPU s/GB", Target::AtMost(0.55), &clients::h2_cost)?;
    row("5,000 watchers", "cores", Target::AtMost(1.2), &watchers::cores)
}

fn beside_iperf3(report: &mut Report) -> Result<()> {
    let daemon = servers::unpinned_daemon();
    for direction in ["download", "upload"] {
        let (ours, theirs) = (|| clients::speedctl_gbps(&daemon, direction), || clients::iperf3_gbps(direction));
        report.ratio(&format!("speedctl test, {direction}"), "Gbit/s", "iperf3", Target::AtLeast(1.4), ours, theirs)?;
    }
    Ok(())
}

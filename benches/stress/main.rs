//! Puts a real daemon under crowds, faults and bad input, on loopback in network and mount
//! namespaces of its own. It needs root, and exits with 1 if a scenario fails.

mod crowd;
mod faults;
mod flood;
mod growth;
mod input;
mod memory;
mod probe;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::Parser;
use nix::sched::{CloneFlags, unshare};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use probe::Scale;

#[derive(Parser)]
struct Args {
    /// Fewer tests, crashes and inputs, for CI
    #[arg(long)]
    short: bool,
    /// Run only the scenarios whose name contains this
    #[arg(long, default_value = "")]
    only: String,
    #[arg(long, hide = true)]
    bench: bool,
}

/// Returns what it saw, or panics.
type Scenario = fn(Scale) -> String;

const SCENARIOS: [(&str, Scenario); 12] = [
    ("crowd", crowd::stalls),
    ("memory", memory::floods),
    ("flooded-test", memory::honest_test),
    ("descriptors", faults::descriptors),
    ("full-disk", faults::full_disk),
    ("crash", faults::crashes),
    ("clock", faults::clock_jumps),
    ("reload", faults::reloads),
    ("oversize", input::oversize),
    ("fuzz", input::fuzz),
    ("finished", growth::finished_tests),
    ("growth", growth::many_tests),
];

fn main() -> anyhow::Result<ExitCode> {
    let args = Args::parse();
    let scale = if args.short {
        Scale { is_short: true, tests: 5000, crashes: 2, inputs: 5000 }
    } else {
        Scale { is_short: false, tests: 100_000, crashes: 8, inputs: 100_000 }
    };
    let chosen: Vec<_> = SCENARIOS.into_iter().filter(|(name, _)| name.contains(&args.only)).collect();
    ensure!(!chosen.is_empty(), "no such scenario; there are {:?}", SCENARIOS.map(|(name, _)| name));
    isolate()?;

    let mut verdict = ExitCode::SUCCESS;
    for (name, scenario) in chosen {
        let start = Instant::now();
        let outcome = std::panic::catch_unwind(|| scenario(scale));
        let seconds = start.elapsed().as_secs();
        match outcome {
            Ok(seen) => println!("ok      {name:<12} {seconds:>3} s  {seen}"),
            Err(_) => {
                println!("FAILED  {name:<12} {seconds:>3} s");
                verdict = ExitCode::FAILURE;
            }
        }
    }
    Ok(verdict)
}

fn isolate() -> anyhow::Result<()> {
    ensure!(speedd_lab::require(&["root", "ip", "mount", "prlimit", "setpriv"]), "cannot run");
    let (_, descriptors) = getrlimit(Resource::RLIMIT_NOFILE)?;
    ensure!(descriptors > crowd::SIZE as u64 + 500, "raise the hard limit on open files above {}", crowd::SIZE + 500);
    setrlimit(Resource::RLIMIT_NOFILE, descriptors, descriptors)?;
    unshare(CloneFlags::CLONE_NEWNET | CloneFlags::CLONE_NEWNS).context("cannot make namespaces")?;
    probe::run("mount", &["--make-rprivate", "/"]);
    probe::run("ip", &["link", "set", "lo", "up"]);
    // libfaketime leaves files there when its process is killed.
    probe::run("mount", &["-t", "tmpfs", "tmpfs", "/dev/shm"]);
    Ok(())
}

//! An ISP's scale: a large database, a larger pool, a backlog, a long list of subscribers, and many of them testing at once.
//! It needs root, iproute2 and PostgreSQL, and exits with 1 if a target is missed.

mod crowd;
mod desk;
mod pool;
mod store;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
struct Args {
    /// Results in the pool, spread over twelve months
    #[arg(long, default_value_t = 10_000_000)]
    results: u64,
    /// Results in one site's own database, likewise. Each takes 5 kB of the folder for temporary files
    #[arg(long, default_value_t = 1_000_000)]
    own_results: u64,
    /// Subscribers who test at once
    #[arg(long, default_value_t = 100)]
    subscribers: u8,
    /// Run only this part
    #[arg(long, value_parser = ["store", "pool", "crowd"])]
    only: Option<String>,
    #[arg(long, hide = true)]
    bench: bool,
}

/// Prints a row, and says whether the target is met.
fn judge(what: &str, found: f64, wanted: impl std::ops::RangeBounds<f64> + std::fmt::Debug) -> bool {
    let is_met = wanted.contains(&found);
    println!("| {what} | {found:.3}{} | {wanted:?} |", if is_met { "" } else { " ✗" });
    is_met
}

fn main() -> anyhow::Result<ExitCode> {
    let args = Args::parse();
    let wants = |part| args.only.as_deref().is_none_or(|only| only == part);
    println!("| Figure | Found | Wanted |\n|---|---|---|");
    let mut met = Vec::new();
    if wants("store") {
        met.push(store::run(args.own_results)?);
    }
    if wants("pool") {
        met.extend([pool::subscriber_file()?, pool::run(args.results)?]);
    }
    if wants("crowd") {
        met.push(crowd::run(args.subscribers)?);
    }
    Ok(if met.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

//! `speedctl compare`: what protocol and congestion control cost on this line.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::live::Live;
use super::remote::Remote;
use super::screen::{self, Screen};
use crate::client::compare::{self, Row};
use crate::client::variant;
use crate::config::ByteSize;
use crate::text::number;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if every row fails, else with 0.")]
pub struct Args {
    /// Print the rows and the conclusion as JSON
    #[arg(long)]
    json: bool,
    /// Time a download of this size, such as 10MB, in place of each test
    #[arg(long, value_parser = size)]
    size: Option<u64>,
    /// Leave out the rows with several connections
    #[arg(long)]
    single: bool,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Serialize)]
struct Comparison {
    rows: Vec<Row>,
    conclusion: String,
}

fn size(text: &str) -> Result<u64, String> {
    match text.parse::<ByteSize>()? {
        ByteSize(0) => Err("a download needs at least one byte".to_owned()),
        ByteSize(bytes) => Ok(bytes),
    }
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let filter = args.remote.variant_filter();
    let offered = variant::offered(&args.remote.target()?, &filter).await?;
    let cases = compare::cases(variant::fitting(&offered, &filter)?, args.single);
    let mut rows = Vec::new();
    for case in &cases {
        let mut live = Live::start(format!("[{}/{}] {}", rows.len() + 1, cases.len(), case.name()));
        rows.push(case.measure(args.size, |progress| live.show(progress)).await);
    }
    let mut sentences = compare::conclude(&rows);
    if offered.len() == 1 {
        sentences.push("The server offers no other variant; `[compare]` in its speedd.toml adds them.".to_owned());
    }
    let is_usable = rows.iter().any(|row| row.mbps.is_some());
    if args.json {
        screen::print_json(&Comparison { rows, conclusion: sentences.join(" ") })?;
    } else {
        let mut screen = Screen::new();
        show_table(&mut screen, &rows, args.size.is_some());
        screen.line("");
        sentences.iter().for_each(|sentence| screen.paragraph("- ", sentence));
        screen.print()?;
    }
    Ok(if is_usable { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show_table(screen: &mut Screen, rows: &[Row], timed: bool) {
    let line = |[http, tls, algorithm, connections, rate, ping, time, mark]: [&str; 8]| {
        let time = if timed { format!("{time:>9}") } else { String::new() };
        format!("{http:<6}{tls:<5}{algorithm:<10}{connections:>11}{rate:>9}{ping:>17}{time}  {mark}")
    };
    screen.line(&line(["HTTP", "TLS", "Algorithm", "Connections", "Mbit/s", "Loaded ping, ms", "Seconds", ""]));
    let mut notes = Vec::new();
    for row in rows {
        let figure = |value: Option<f64>| value.map_or("-".to_owned(), number);
        let mark = row.note.as_ref().map(|note| {
            if !notes.contains(&note) {
                notes.push(note);
            }
            format!("[{}]", notes.iter().take_while(|known| **known != note).count() + 1)
        });
        screen.line(&line([
            &row.http.to_string(),
            if row.tls { "yes" } else { "no" },
            row.congestion_control.as_deref().unwrap_or("-"),
            &row.connections.to_string(),
            &figure(row.mbps),
            &figure(row.latency_ms),
            &figure(row.seconds),
            &mark.unwrap_or_default(),
        ]));
    }
    if !notes.is_empty() {
        screen.line("");
    }
    for (note, mark) in notes.iter().zip(1..) {
        screen.paragraph(&format!("[{mark}] "), note);
    }
}

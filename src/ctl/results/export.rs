//! Exports, written as they arrive. Users' text stays text in a spreadsheet and in a terminal.

use std::io::{BufWriter, Write, stdout};

use super::lines;
use crate::api::{ResultFilter, ResultSummary};
use crate::ctl::control::Control;
use crate::text::{printable, safe_json};

const CSV_HEADER: &str = "id,time,reference,download_mbps,upload_mbps,download_lower_bound,upload_lower_bound,\
    idle_latency_ms,jitter_ms,download_latency_ms,upload_latency_ms,grade,trust,findings,address,provider,source,\
    tool,method,user_agent";

/// An array with one result on each line. It is left open if the export breaks off.
pub async fn json(filter: &ResultFilter, samples: bool, daemon: &Control) -> anyhow::Result<()> {
    let reply = lines::post(daemon, &format!("/results/export?samples={samples}"), filter).await?;
    let mut out = BufWriter::with_capacity(1 << 16, stdout());
    let mut separator = "\n";
    write!(out, "[")?;
    lines::for_each(reply, |line| {
        write!(out, "{}{}", std::mem::replace(&mut separator, ",\n"), safe_json(line))?;
        Ok(())
    })
    .await?;
    writeln!(out, "\n]")?;
    Ok(out.flush()?)
}

pub async fn csv(filter: &ResultFilter, daemon: &Control) -> anyhow::Result<()> {
    let reply = lines::post(daemon, "/results/list", filter).await?;
    writeln!(stdout(), "{CSV_HEADER}")?;
    let mut out = csv::WriterBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_writer(stdout());
    lines::for_each(reply, |line| {
        let mut row: ResultSummary = serde_json::from_str(line)?;
        let texts = [&mut row.reference, &mut row.provider, &mut row.user_agent];
        for text in texts.into_iter().flatten().chain([&mut row.tool]) {
            *text = safe_cell(text);
        }
        // Unwrapped, so that `| head` ends quietly.
        out.serialize(row).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => anyhow::anyhow!("cannot write CSV: {other:?}"),
        })
    })
    .await?;
    Ok(out.flush()?)
}

/// Puts an apostrophe before whatever a spreadsheet would take for a formula. That includes the
/// text after a semicolon, where spreadsheets in much of Europe start a new cell.
fn safe_cell(text: &str) -> String {
    let text = printable(text);
    let mut safe = String::with_capacity(text.len());
    for part in text.split_inclusive(';') {
        if part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            safe.push('\'');
        }
        safe += part;
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_other_cells_stay() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("a;-2+3", "a;'-2+3"),
            ("\t=1", "\\t=1"),
            ("TICKET-42; a=b", "TICKET-42; a=b"),
        ] {
            assert_eq!(safe_cell(text), cell);
        }
    }
}

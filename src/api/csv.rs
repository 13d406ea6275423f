//! Results as CSV, for the help desk and speedctl alike. Users' text stays text in a spreadsheet.

use super::ResultSummary;
use crate::text::printable;

impl ResultSummary {
    /// The names of the fields, in their order. New ones go at the end.
    pub const CSV_HEADER: &str = "id,time,reference,download_mbps,upload_mbps,download_lower_bound,upload_lower_bound,\
        idle_latency_ms,jitter_ms,download_latency_ms,upload_latency_ms,grade,trust,findings,address,provider,source,\
        tool,method,user_agent,kind,download_loss_percent,upload_loss_percent,site,plan,subscriber,download_percent,\
        upload_percent\n";

    pub fn csv_lines(rows: impl IntoIterator<Item = Self>) -> Vec<u8> {
        let mut lines = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        for mut row in rows {
            let texts = [
                &mut row.reference,
                &mut row.provider,
                &mut row.user_agent,
                &mut row.site,
                &mut row.plan,
                &mut row.subscriber,
            ];
            for text in texts.into_iter().flatten().chain([&mut row.tool]) {
                *text = safe_cell(text);
            }
            lines.serialize(row).expect("a row is flat, and goes to memory");
        }
        lines.into_inner().expect("it writes to memory")
    }
}

/// Puts an apostrophe before whatever a spreadsheet would take for a formula. That includes the
/// text after a semicolon, where spreadsheets in much of Europe start a new cell.
pub fn safe_cell(text: &str) -> String {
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

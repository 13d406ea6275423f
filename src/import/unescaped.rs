//! The file that older PHP servers wrote with `$db_type = "csv"`. They put quotes around each
//! cell and escaped nothing, so the JSON in `ispinfo` breaks any CSV reader.

use std::io::{self, BufRead};

use super::row::SplitLine;

const BETWEEN_CELLS: &[u8] = br#"",""#;
/// `date` and `ip` stand before `ispinfo`, and the user agent and four figures after it.
const BEFORE: usize = 2;
const AFTER: usize = 5;

pub fn is_header(line: &str) -> bool {
    line.replace(r#""ispinfo","#, "") == r#""date","ip","ua","download","upload","ping","jitter""#
}

/// Always with a cell for `ispinfo`: an upgrade added it to the rows, but not to a file's header.
pub fn lines(input: impl BufRead) -> impl Iterator<Item = io::Result<SplitLine>> {
    input
        .split(b'\n')
        .zip(1..)
        .map(|(line, first_line)| Ok(SplitLine { first_line, values: split(line?.trim_ascii()) }))
}

fn split(line: &[u8]) -> Vec<Vec<u8>> {
    let Some(mut rest) = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")) else {
        return vec![line.to_vec()];
    };
    let mut cells = Vec::new();
    while let Some(end) = rest.windows(BETWEEN_CELLS.len()).position(|bytes| bytes == BETWEEN_CELLS) {
        cells.push(rest[..end].to_vec());
        rest = &rest[end + BETWEEN_CELLS.len()..];
    }
    cells.push(rest.to_vec());
    if cells.len() >= BEFORE + AFTER {
        let isp_info = cells.drain(BEFORE..cells.len() - AFTER).collect::<Vec<_>>().join(BETWEEN_CELLS);
        cells.insert(BEFORE, isp_info);
    }
    cells
}

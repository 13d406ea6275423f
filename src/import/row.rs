//! A row on its way from a file to the parser.

use encoding_rs::{UTF_8, WINDOWS_1252};

use super::columns::Cells;

/// One or more lines of a text export, split at its separators.
pub struct SplitLine {
    pub first_line: u64,
    pub values: Vec<String>,
}

/// A row as found, or why it could not be split into cells.
pub struct Row {
    /// Where a person would look for it: "line 7".
    pub place: String,
    pub cells: Result<Cells, String>,
}

pub type Visit<'a> = &'a mut dyn FnMut(Row) -> anyhow::Result<()>;

/// Cell by cell, since a Latin-1 table often holds UTF-8 as well.
pub fn decode_cell(bytes: &[u8]) -> String {
    let encoding = match str::from_utf8(bytes) {
        Ok(_) => UTF_8,
        Err(_) => WINDOWS_1252,
    };
    encoding.decode_with_bom_removal(bytes).0.into_owned()
}

/// A cell's start, safe to print.
pub fn quote(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(40)])
}

//! A row on its way from a file to the parser.

use encoding_rs::{Encoding, UTF_8};

use super::columns::Cells;

/// One or more lines of a text export, split at its separators.
pub struct SplitLine {
    pub first_line: u64,
    pub values: Vec<Vec<u8>>,
}

impl SplitLine {
    pub fn decode(&self, encoding: &'static Encoding) -> Vec<String> {
        self.values.iter().map(|value| decode_cell(value, encoding)).collect()
    }
}

/// A row as found, or why it could not be split into cells.
pub struct Row {
    /// Where a person would look for it: "line 7".
    pub place: String,
    pub cells: Result<Cells, String>,
}

pub type Visit<'a> = &'a mut dyn FnMut(Row) -> anyhow::Result<()>;

/// A table in a legacy encoding often holds cells of UTF-8 as well, which clients sent that way.
pub fn decode_cell(bytes: &[u8], encoding: &'static Encoding) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() { UTF_8 } else { encoding };
    encoding.decode_with_bom_removal(bytes).0.into_owned()
}

/// A cell's start, safe to print.
pub fn quote(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(40)])
}

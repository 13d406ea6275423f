//! Rows of a JSON file: an array, or objects that were appended one by one with other output between them.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use anyhow::Context;
use encoding_rs::{Encoding, UTF_8};
use serde_json::Value;

use super::columns::{Cells, Column, Format, Layout, Unit};
use super::history::{headers, ookla};
use super::input::Input;
use super::row::{Row, Visit, decode_cell};
use crate::model::Tool;

pub struct Json {
    path: PathBuf,
}

impl Json {
    /// `None` if no object near the top is a known tool's.
    pub fn open(path: &Path, head_text: &str) -> Option<Self> {
        let mut header = Header::default();
        let is_known = objects(head_text.as_bytes()).flatten().any(|(_, text)| {
            let rows = header.rows(&UTF_8.decode(&text).0);
            rows.iter().flatten().any(|cells| cells.get(Column::Time).is_some())
        });
        is_known.then(|| Self { path: path.to_owned() })
    }

    /// The line of the first object that is no JSON, in a file that begins as JSON does.
    pub fn syntax_error(head_text: &str) -> Option<u64> {
        let is_json = head_text.trim_start().trim_start_matches('[').trim_start().starts_with('{');
        let is_invalid = |text: &[u8]| serde_json::from_slice::<Value>(text).is_err_and(|error| error.is_syntax());
        let found = objects(head_text.as_bytes()).flatten().find(|(_, text)| is_json && is_invalid(text));
        found.map(|(line, _)| line)
    }

    pub fn for_each_row(&self, encoding: Option<&'static Encoding>, visit: Visit) -> anyhow::Result<()> {
        let (input, mut header) = (Input::open(&self.path)?, Header::default());
        let length = input.record_length();
        for object in objects(input).inspect(|_| length.set(0)) {
            let (line, text) = object.context("cannot read on")?;
            let place = format!("line {line}");
            for cells in header.rows(&decode_cell(&text, encoding).with_context(|| place.clone())?) {
                visit(Row { place: place.clone(), cells })?;
            }
        }
        Ok(())
    }
}

/// The last object's names and what they mean. The next one nearly always has the same.
#[derive(Default)]
struct Header {
    names: Vec<String>,
    layout: Option<Result<Layout, String>>,
}

impl Header {
    fn rows(&mut self, text: &str) -> Vec<Result<Cells, String>> {
        match serde_json::from_str::<Value>(text) {
            // A page of speedtest-tracker's API.
            Ok(page) if page["data"].is_array() => {
                page["data"].as_array().into_iter().flatten().map(|object| self.cells(object)).collect()
            }
            Ok(object) => vec![self.cells(&object)],
            Err(error) if error.is_eof() => vec![Err("it is cut off".to_owned())],
            Err(_) => vec![Err("it is not valid JSON".to_owned())],
        }
    }

    fn cells(&mut self, object: &Value) -> Result<Cells, String> {
        if ookla::is_output(object) {
            let mut cells = Cells::new(Some(Format { tool: Tool::Ookla, unit: Unit::BYTES }));
            ookla::fill(&mut cells, object, &[(Column::Time, "/timestamp")]);
            ookla::fill(&mut cells, object, &ookla::RATES);
            ookla::fill(&mut cells, object, &ookla::DETAILS);
            return Ok(cells);
        }
        let fields = object.as_object().ok_or("it is not an object")?;
        if !fields.keys().eq(&self.names) {
            self.names = fields.keys().cloned().collect();
            self.layout = headers::from_header(&self.names);
        }
        let layout = self.layout.as_ref().ok_or("its fields are those of no known tool")?.as_ref()?;
        // speedtest-cli describes its server in an object.
        layout.cells(fields.values().map(|value| ookla::text(value.get("sponsor").unwrap_or(value))).collect())
    }
}

/// Each outermost `{...}` with its first line. One that a power cut broke off ends where the next begins a line.
fn objects(input: impl BufRead) -> impl Iterator<Item = io::Result<(u64, Vec<u8>)>> {
    let (mut bytes, mut line, mut previous) = (input.bytes().peekable(), 1, b'\n');
    std::iter::from_fn(move || {
        let (mut text, mut first_line, mut depth) = (Vec::new(), line, 0_u32);
        let (mut is_in_string, mut is_escaped) = (false, false);
        loop {
            let starts_line = matches!(previous, b'\n' | b'\r' | b'\0');
            let is_broken_off = depth > 0 && starts_line && (is_in_string || matches!(bytes.peek(), Some(Ok(b'{'))));
            let byte = match if is_broken_off { None } else { bytes.next() } {
                None => return (depth > 0).then(|| Ok((first_line, text.trim_ascii_end().to_vec()))),
                Some(Err(error)) => return Some(Err(error)),
                Some(Ok(byte)) => byte,
            };
            line += u64::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
            previous = byte;
            if depth == 0 {
                if byte != b'{' {
                    continue;
                }
                first_line = line;
            }
            text.push(byte);
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = is_in_string,
                b'"' => is_in_string = !is_in_string,
                b'{' if !is_in_string => depth += 1,
                b'}' if !is_in_string => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                return Some(Ok((first_line, text)));
            }
        }
    })
}

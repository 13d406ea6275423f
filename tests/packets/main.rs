//! The UDP packets beside a test: their figures over emulated lines, and the port's guards.

mod lines;
mod port;

use std::process::{Command, Stdio};

use serde_json::Value;

/// The result of `speedctl test`, without its chart.
fn result_of(mut speedctl: Command, url: &str, options: &str) -> Value {
    speedctl.args(["test", "--json", url]).args(options.split_whitespace()).stdin(Stdio::null());
    let output = speedctl.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let mut result: Value = serde_json::from_slice(&output.stdout).unwrap();
    result["chart"].take();
    result
}

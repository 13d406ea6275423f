//! What a process has used.

use std::time::Duration;

use anyhow::Context;
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;

pub fn cpu_time(pid: u32) -> anyhow::Result<Duration> {
    Ok(clock_getcpuclockid(Pid::from_raw(pid as i32))?.now()?.into())
}

/// A field of the process's status, such as `VmRSS:`.
pub fn kib(pid: u32, field: &str) -> anyhow::Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).context("the kernel lacks a field")?;
    Ok(value.trim().trim_end_matches(" kB").parse()?)
}

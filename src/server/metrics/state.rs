//! The metrics that are read off the daemon at each scrape.

use std::sync::atomic::Ordering::Relaxed;

use crate::api::{Load, State, Status, Storage};
use crate::exposition::Exposition;
use crate::limits::Counters;

pub fn write_status(out: &mut Exposition, status: &Status) {
    out.gauge("speedd_build_info", "The running version.").sample(&[("version", &status.version)], 1);
    out.gauge("speedd_degraded", "1 while the state is degraded.").value(u8::from(status.state == State::Degraded));
    let mut family = out.gauge("speedd_tuning_check_ok", "1 if a host setting is as speedd wants it.");
    for check in &status.tuning.checks {
        family.sample(&[("check", &check.name)], u8::from(check.ok));
    }
    if let Some(daemon) = &status.daemon {
        out.gauge("process_start_time_seconds", "When the daemon started.").value(daemon.started.as_second());
    }
    if let Some(certificate) = &status.certificate {
        out.gauge("speedd_certificate_expiry_timestamp_seconds", "When the TLS certificate expires.")
            .sample(&[("source", &certificate.source)], certificate.not_after.as_second());
    }
    if let Some(load) = &status.load {
        write_load(out, load);
    }
    if let Some(storage) = status.storage.as_ref().filter(|storage| storage.enabled) {
        write_storage(out, storage);
    }
}

fn write_load(out: &mut Exposition, load: &Load) {
    out.gauge("speedd_tests_running", "Tests that hold a place.").value(load.running);
    out.gauge("speedd_tests_limit", "Places for tests.").value(load.max_tests);
    out.gauge("speedd_tests_queued", "Tests that wait for a place.").value(load.queued);
    out.gauge("speedd_connections_open", "Open connections.").value(load.connections);
    out.gauge("speedd_connections_limit", "The cap on connections.").value(load.max_connections);

    let periods = [("day", load.today), ("month", load.month)];
    let mut family =
        out.gauge("speedd_budget_used_bytes", "Bytes counted against the budget of this UTC day or month.");
    for (period, usage) in periods {
        family.sample(&[("period", period)], usage.used_bytes);
    }
    let mut family = out.gauge("speedd_budget_limit_bytes", "The budget; absent if unlimited.");
    for (period, usage) in periods {
        if let Some(limit) = usage.limit_bytes {
            family.sample(&[("period", period)], limit);
        }
    }
}

fn write_storage(out: &mut Exposition, storage: &Storage) {
    out.gauge("speedd_storage_ok", "0 while storing results fails.").value(u8::from(storage.problem.is_none()));
    if let Some(results) = storage.results {
        out.gauge("speedd_storage_results", "Stored results.").value(results);
    }
    if let Some(bytes) = storage.bytes {
        out.gauge("speedd_storage_size_bytes", "The size of the database.").value(bytes);
    }
}

pub fn write_counters(out: &mut Exposition, counters: &Counters) {
    let traffic = counters.traffic();
    let mut family = out.counter("speedd_tests_total", "Tests that were admitted.");
    for (protocol, traffic) in &traffic {
        family.sample(&[("protocol", protocol)], traffic.tests.load(Relaxed));
    }
    let mut family = out.counter("speedd_transferred_bytes_total", "Payload moved, also for exempt clients.");
    for (protocol, traffic) in &traffic {
        family.sample(&[("protocol", protocol), ("direction", "download")], traffic.moved.get()[0]);
        family.sample(&[("protocol", protocol), ("direction", "upload")], traffic.moved.get()[1]);
    }
    let mut family = out.counter("speedd_tests_refused_total", "Tests that a limit refused.");
    for ((protocol, reason), count) in counters.refusals() {
        family.sample(&[("protocol", protocol), ("reason", reason)], count);
    }
    for (name, help, count) in [
        ("speedd_transfers_cut_total", "Transfers that a spent budget ended.", &counters.cut_transfers),
        ("speedd_connections_refused_total", "Connections that a cap refused.", &counters.refused_connections),
        ("speedd_results_refused_total", "Results over a client's daily cap.", &counters.refused_results),
    ] {
        out.counter(name, help).value(count.load(Relaxed));
    }
}

/// Under the names that every Prometheus client uses, so that stock dashboards work.
pub fn write_process(out: &mut Exposition) {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    if let Ok(usage) = getrusage(UsageWho::RUSAGE_SELF) {
        let seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
        out.counter("process_cpu_seconds_total", "CPU time, user and system.").value(seconds);
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    if let Some(kibibytes) = resident.and_then(|number| number.trim().parse::<u64>().ok()) {
        out.gauge("process_resident_memory_bytes", "Resident memory.").value(kibibytes * 1024);
    }
}

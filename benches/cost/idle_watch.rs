//! What a watcher costs between two tests, while it probes its route.

use std::time::Duration;

use speedd_lab::process::{cpu_time, kib};
use speedd_lab::route::Node;
use speedd_lab::{Route, eventually};

use crate::memory::SETTLING;
use crate::report::{Report, Target};

const NAME: &str = "An idle watcher";
const IDLE_TIME: Duration = Duration::from_secs(20);

pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    if !report.wants(NAME) {
        return Ok(());
    }
    let route = Route::start("line=50/10,rtt=10")?;
    let server = route.daemon(Node::Server, "");
    let watcher = route.daemon(Node::Computer, &format!("watch.servers = ['{}']", server.url("")));
    eventually("the first test", || watcher.status()["watch"]["lines"][0]["last_test"]["download"]["mbps"].as_f64());
    std::thread::sleep(SETTLING);
    let before = cpu_time(watcher.pid())?;
    std::thread::sleep(IDLE_TIME);
    let percent = (cpu_time(watcher.pid())? - before).div_duration_f64(IDLE_TIME) * 100.0;
    report.value(NAME, "% of a core", percent, Target::AtMost(0.2));
    // The mapped part of the program varies by a MiB from run to run, which would hide a leak of that size.
    report.value(NAME, "MiB", kib(watcher.pid(), "VmRSS:")? / 1024.0, Target::AtMost(21.5));
    report.value(NAME, "private MiB", kib(watcher.pid(), "RssAnon:")? / 1024.0, Target::AtMost(4.2));
    Ok(())
}

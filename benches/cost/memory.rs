use std::io::Write;
use std::time::Duration;

use anyhow::ensure;
use speedd_lab::http::{connect, get};
use speedd_lab::line::Namespace;
use speedd_lab::process::kib;

use crate::lines::Lines;
use crate::report::{Report, Target};
use crate::{process, servers};

const STALLED: usize = 900;
/// The payload is given back after 10 to 20 s without a transfer.
pub const SETTLING: Duration = Duration::from_secs(22);

pub fn measure(host: &Namespace, report: &mut Report) -> anyhow::Result<()> {
    if !report.wants("Memory") {
        return Ok(());
    }
    let daemon = servers::unpinned_daemon();
    report.value(
        "Memory when idle, after the start",
        "MiB",
        kib(daemon.pid(), "VmRSS:")? / 1024.0,
        Target::AtMost(17.5),
    );
    process::run(speedd_lab::speedctl(), &["test", &daemon.url("/"), "--json"])?;
    std::thread::sleep(SETTLING);
    report.value("Memory when idle, after a test", "MiB", kib(daemon.pid(), "VmRSS:")? / 1024.0, Target::AtMost(21.0));

    get(&daemon.url("/1m"));
    let before = kib(daemon.pid(), "RssAnon:")?;
    let stall = |_| {
        let mut socket = connect(daemon.addr())?;
        socket.write_all(b"GET /10g HTTP/1.1\r\nHost: a\r\n\r\n").map(|()| socket)
    };
    // Clients on the same host would add a listing of its sockets, in which the daemon looks for a relay.
    let lines = Lines::connect(host, (1, 2500))?;
    let _clients = lines.homes.run(|| (0..STALLED).map(stall).collect::<Result<Vec<_>, _>>())?;
    std::thread::sleep(Duration::from_secs(2));
    let in_process = (kib(daemon.pid(), "RssAnon:")? - before) / STALLED as f64;
    report.value("Memory of a stalled download, in the process", "KiB", in_process, Target::AtMost(16.0));

    let sockets =
        process::run("ss", &["-Htnm", "state", "established", &format!("sport = :{}", daemon.addr().port())])?;
    let queued: Vec<f64> = sockets
        .split(',')
        .filter_map(|field| field.strip_prefix('w')?.parse().ok())
        .filter(|bytes| *bytes > 0.0)
        .collect();
    ensure!(queued.len() == STALLED, "only {} downloads are stalled", queued.len());
    let in_kernel = queued.iter().sum::<f64>() / STALLED as f64 / 1024.0;
    report.value("Memory of a stalled download, in the kernel", "KiB", in_kernel, Target::AtMost(200.0));
    Ok(())
}

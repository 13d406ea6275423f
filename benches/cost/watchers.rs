//! What it costs a server to be watched by many lines.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use anyhow::ensure;
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use speedd_lab::http::connect;

use crate::report::{Report, Target};
use crate::servers::{self, Servers};

const NAME: &str = "5,000 watchers";
const WATCHERS: u32 = 5000;
const SECONDS: u32 = 5;
/// A watcher's probe.
const PING: &[u8] = b"GET /api/v1/ping HTTP/1.1\r\nuser-agent: speedctl/0.1.0\r\nhost: speed.example.org\r\n\r\n";

/// On all cores, as speedd runs by default.
pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    if report.wants(NAME) {
        let daemon = servers::unpinned_daemon("bbr");
        report.value(NAME, "cores", cores(daemon.addr().port(), daemon.pid())?, Target::AtMost(0.1));
    }
    Ok(())
}

/// Most of the cost is the kernel's, so nginx shows what the machine allows.
pub fn compare(report: &mut Report, Servers { speedd, nginx, .. }: &Servers) -> anyhow::Result<()> {
    let [ours, theirs] = [speedd, nginx].map(|server| || cores(server.port, server.pid));
    report.ratio(&format!("{NAME}, one thread"), "cores", "nginx", Target::None, ours, theirs)
}

/// Each watcher keeps a connection and pings once a second. They are spread evenly, which costs the most wake-ups.
fn cores(port: u16, pid: u32) -> anyhow::Result<f64> {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let ping = |_| connect(address).and_then(|mut socket| socket.write_all(PING).map(|()| socket));
    let sockets = (0..WATCHERS).map(ping).collect::<Result<Vec<_>, _>>()?;

    let clock = clock_getcpuclockid(Pid::from_raw(pid as i32))?;
    let second = || -> anyhow::Result<()> {
        let began = Instant::now();
        for (mut socket, place) in sockets.iter().zip(1..) {
            let mut reply = [0; 512];
            let length = socket.read(&mut reply)?;
            ensure!(reply[..length].starts_with(b"HTTP/1.1 200"), "a ping was refused");
            socket.write_all(PING)?;
            std::thread::sleep((Duration::from_secs(1) * place / WATCHERS).saturating_sub(began.elapsed()));
        }
        Ok(())
    };
    second()?;
    let (before, began) = (clock.now()?, Instant::now());
    (0..SECONDS).try_for_each(|_| second())?;
    let (used, took) = (Duration::from(clock.now()? - before), began.elapsed());
    ensure!(took.as_secs_f64() < f64::from(SECONDS) * 1.05, "the watchers fell behind");
    Ok(used.div_duration_f64(took))
}

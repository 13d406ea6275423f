//! What it costs a server to be watched by many lines.

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use anyhow::ensure;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use speedd_lab::http::connect;

use crate::report::{Report, Target};
use crate::servers;

const NAME: &str = "5,000 watchers";
const WATCHERS: u32 = 5000;
const SECONDS: u32 = 5;
/// A watcher's probe.
const PING: &[u8] = b"GET /api/v1/ping HTTP/1.1\r\nuser-agent: speedctl/0.1.0\r\nhost: speed.example.org\r\n\r\n";

/// Each watcher keeps a connection and pings once a second. They are spread evenly, which costs the most wake-ups.
pub fn measure(report: &mut Report) -> anyhow::Result<()> {
    if !report.wants(NAME) {
        return Ok(());
    }
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    let daemon = servers::unpinned_daemon("bbr");
    let ping = |_| connect(daemon.addr()).and_then(|mut socket| socket.write_all(PING).map(|()| socket));
    let sockets = (0..WATCHERS).map(ping).collect::<Result<Vec<_>, _>>()?;

    let clock = clock_getcpuclockid(Pid::from_raw(daemon.pid() as i32))?;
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
    report.value(NAME, "cores", used.div_duration_f64(took), Target::AtMost(0.1));
    Ok(())
}

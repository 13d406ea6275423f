//! What it costs a server to be watched by many lines.

use std::io::{Read, Write};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::ensure;
use speedd_lab::http::connect;
use speedd_lab::process::cpu_time;

use crate::servers::{ADDRESS, Server};

const WATCHERS: u32 = 5000;
const SECONDS: u32 = 3;
/// A watcher's probe.
const PING: &[u8] = b"GET /api/v1/ping HTTP/1.1\r\nuser-agent: speedctl/0.1.0\r\nhost: speed.example.org\r\n\r\n";

/// Each watcher keeps a connection and pings once a second. They are spread evenly, which costs the most wake-ups.
pub fn cores(server: &Server) -> anyhow::Result<f64> {
    let address = SocketAddr::from((ADDRESS, server.port));
    let ping = |_| connect(address).and_then(|mut socket| socket.write_all(PING).map(|()| socket));
    let sockets = (0..WATCHERS).map(ping).collect::<Result<Vec<_>, _>>()?;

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
    let (before, began) = (cpu_time(server.pid)?, Instant::now());
    (0..SECONDS).try_for_each(|_| second())?;
    let (used, took) = (cpu_time(server.pid)? - before, began.elapsed());
    ensure!(took.as_secs_f64() < f64::from(SECONDS) * 1.05, "the watchers fell behind");
    Ok(used.div_duration_f64(took))
}

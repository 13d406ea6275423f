//! A plain HTTP client that copies almost nothing, so that the server is what gets measured.

use std::fs::File;
use std::io::{BufReader, Write};
use std::net::TcpStream;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::ensure;
use nix::sys::sendfile::sendfile;
use nix::sys::socket::{MsgFlags, recv};
use speedd_lab::http::{connect, read_head, read_reply};

use crate::servers::{DOWNLOAD_BYTES, Server, UPLOAD_BYTES};

pub const CONNECTIONS: usize = 4;
/// Bytes a second for each connection: 2.5 Gbit/s in all.
const LINE_RATE: f64 = 2.5e9 / 8.0 / CONNECTIONS as f64;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Download,
    Upload,
}

/// The bytes moved in about a second.
pub fn run(server: &Server, direction: Direction) -> anyhow::Result<u64> {
    let wait = || {
        std::thread::sleep(Duration::from_millis(800));
        Ok(())
    };
    Ok(beside(server, direction, wait)?.0)
}

/// One download on each connection, read at the rate of a real line, where wake-ups weigh most.
pub fn download_at_line_rate(server: &Server) -> anyhow::Result<u64> {
    let one = || {
        let start = Instant::now();
        download(&connect(("127.0.0.1", server.port))?, &mut vec![0; 64 << 10], |received| {
            std::thread::sleep(Duration::from_secs_f64(received as f64 / LINE_RATE).saturating_sub(start.elapsed()));
        })
    };
    std::thread::scope(|scope| {
        let threads = [(); CONNECTIONS].map(|()| scope.spawn(one));
        threads.into_iter().map(|thread| thread.join().expect("no panic")).sum()
    })
}

/// Each read drops at most the length of `untouched`, and `after_read` is told the total so far.
fn download(mut socket: &TcpStream, untouched: &mut [u8], after_read: impl Fn(usize)) -> anyhow::Result<u64> {
    let mut reply = BufReader::with_capacity(1024, socket);
    socket.write_all(format!("GET /{DOWNLOAD_BYTES} HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes())?;
    ensure!(read_head(&mut reply)?.status == 200, "a download was refused");
    let mut received = reply.buffer().len();
    while let most @ 1.. = (DOWNLOAD_BYTES as usize - received).min(untouched.len()) {
        let dropped = recv(socket.as_raw_fd(), &mut untouched[..most], MsgFlags::MSG_TRUNC)?;
        ensure!(dropped > 0, "a download ended early");
        received += dropped;
        after_read(received);
    }
    Ok(DOWNLOAD_BYTES)
}

/// Keeps four connections busy while `task` runs; gives the bytes moved and its outcome.
pub fn beside<T>(
    server: &Server,
    direction: Direction,
    task: impl FnOnce() -> anyhow::Result<T>,
) -> anyhow::Result<(u64, T)> {
    let stop = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(|| repeat(server, direction, &stop))).collect();
        let outcome = task();
        stop.store(true, Relaxed);
        let moved = threads.into_iter().map(|thread| thread.join().expect("no panic")).sum::<anyhow::Result<u64>>()?;
        Ok((moved, outcome?))
    })
}

fn repeat(server: &Server, direction: Direction, stop: &AtomicBool) -> anyhow::Result<u64> {
    let socket = connect(("127.0.0.1", server.port))?;
    let payload = File::open(&server.payload)?;
    let mut untouched = vec![0; 4 << 20];
    let mut moved = 0;
    while !stop.load(Relaxed) {
        if direction == Direction::Download {
            moved += download(&socket, &mut untouched, |_| ())?;
        } else {
            (&socket).write_all(
                format!("POST /api/v1/upload HTTP/1.1\r\nHost: a\r\nContent-Length: {UPLOAD_BYTES}\r\n\r\n").as_bytes(),
            )?;
            let mut offset = 0;
            while let left @ 1.. = UPLOAD_BYTES as usize - offset as usize {
                sendfile(&socket, &payload, Some(&mut offset), left)?;
            }
            ensure!(read_reply(&mut BufReader::new(&socket))?.status == 200, "an upload was refused");
            moved += UPLOAD_BYTES;
        }
    }
    Ok(moved)
}

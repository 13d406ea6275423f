//! A plain HTTP client that copies almost nothing, so that the server is what gets measured.

use std::fs::File;
use std::io::{BufReader, Write};
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, ensure};
use nix::sys::sendfile::sendfile;
use nix::sys::socket::{MsgFlags, recv};
use speedd_lab::http::{connect, read_head, read_reply};

use crate::servers::{DOWNLOAD_BYTES, Server, UPLOAD_BYTES};

pub const CONNECTIONS: usize = 4;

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
        let mut replies = BufReader::with_capacity(1024, &socket);
        if direction == Direction::Download {
            (&socket).write_all(format!("GET /{DOWNLOAD_BYTES} HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes())?;
            ensure!(read_head(&mut replies)?.status == 200, "a download was refused");
            let mut left = DOWNLOAD_BYTES as usize - replies.buffer().len();
            while left > 0 {
                let most = left.min(untouched.len());
                let dropped = recv(socket.as_raw_fd(), &mut untouched[..most], MsgFlags::MSG_TRUNC)?;
                left -= std::num::NonZero::new(dropped).context("a download ended early")?.get();
            }
            moved += DOWNLOAD_BYTES;
        } else {
            (&socket).write_all(
                format!("POST /api/v1/upload HTTP/1.1\r\nHost: a\r\nContent-Length: {UPLOAD_BYTES}\r\n\r\n").as_bytes(),
            )?;
            let mut offset = 0;
            while let left @ 1.. = UPLOAD_BYTES as usize - offset as usize {
                sendfile(&socket, &payload, Some(&mut offset), left)?;
            }
            ensure!(read_reply(&mut replies)?.status == 200, "an upload was refused");
            moved += UPLOAD_BYTES;
        }
    }
    Ok(moved)
}

//! What the kernel holds unsent for a plain download.

use std::io::{Read, Write, copy, sink};
use std::process::Command;

use speedd_lab::http::connect;
use speedd_lab::{Daemon, eventually, require};

/// The kernel tops up its last buffer past the limit.
const SLACK: u64 = 64 << 10;

#[test]
fn only_a_client_that_has_read_fast_gets_a_longer_queue() {
    if !require(&["ss"]) {
        return;
    }
    let daemon = Daemon::start("");
    let mut socket = connect(daemon.addr()).unwrap();
    socket.write_all(b"GET /100g HTTP/1.1\r\nHost: a\r\n\r\n").unwrap();
    let unsent = || {
        let filter = format!("src {} dst {}", daemon.addr(), socket.local_addr().unwrap());
        let report = String::from_utf8(Command::new("ss").args(["-Htin", &filter]).output().unwrap().stdout).unwrap();
        report.split_whitespace().find_map(|word| word.strip_prefix("notsent:")?.parse::<u64>().ok())
    };
    let at_first = eventually("a full queue", || unsent().filter(|&bytes| bytes >= 64 << 10));
    assert!(at_first <= (128 << 10) + SLACK, "{at_first}");
    let later = eventually("a longer queue", || {
        copy(&mut (&socket).take(24 << 20), &mut sink()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
        unsent().filter(|&bytes| bytes > 256 << 10)
    });
    assert!(later <= (2 << 20) + SLACK, "{later}");
}

//! Request bodies that are too large, too many or malformed.

use std::io::{BufReader, Read, Write};

use speedd_lab::eventually;

use super::*;

const FORM: &str = "/results/telemetry.php";

#[test]
fn every_refusal_is_json() {
    let daemon = Daemon::start("");
    for (method, path, kib, status, code) in [
        ("POST", "/card.png", 128, 413, "too_large"),
        ("POST", FORM, 512, 413, "too_large"),
        ("POST", "/api/v1/tests", 32, 413, "too_large"),
        ("PUT", "/api/v1/tests", 0, 405, "method_not_allowed"),
        ("GET", "/api/v1/inspect/reply?sized=perhaps", 0, 400, "bad_request"),
        ("GET", "/api/v1/results/%ff", 0, 400, "bad_request"),
    ] {
        let reply = http::request(method, &daemon.url(path), &[], &vec![b' '; (kib << 10) + 1]);
        assert_eq!((reply.status, reply.json()["error"].as_str()), (status, Some(code)), "{path}");
        assert_eq!(reply.header("content-type"), Some("application/json"));
        assert_eq!(reply.header("allow").is_some(), status == 405);
    }
}

#[test]
fn malformed_forms_do_not_use_up_the_daily_results() {
    let daemon = Daemon::start("[limits]\nexempt = []\nclient_daily_results = 1");
    let statuses = ["", "dl=fast", "dl=1", "dl=1"].map(|form| http::post(&daemon.url(FORM), form.as_bytes()).status);
    assert_eq!(statuses, [400, 400, 200, 429]);
}

#[test]
fn when_memory_is_used_up_the_largest_bodies_go_and_a_small_one_is_served() {
    // A quarter of it is for bodies, which is room for at most two of the large ones.
    let daemon = Daemon::start("limits.buffer_memory = '4 MiB'");
    let begin = |bytes: usize| {
        let mut socket = http::connect(daemon.addr()).unwrap();
        let head = format!("POST {FORM} HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\nlog=", bytes + 9);
        // It fails if this one is closed at once.
        let _ = socket.write_all(&[head.as_bytes(), &vec![b'a'; bytes]].concat());
        socket
    };
    let mut small = begin(10_000);
    let large = [500_000; 8].map(begin);
    // The deadline would answer with 408, and not before the small one's.
    let is_closed = |mut socket: &std::net::TcpStream| {
        socket.set_nonblocking(true).unwrap();
        !socket.read(&mut [0; 1000]).is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)
    };
    eventually("six to be closed", || (large.iter().filter(|socket| is_closed(socket)).count() >= 6).then_some(()));
    small.write_all(b"&dl=1").unwrap();
    assert_eq!(http::read_reply(&mut BufReader::new(small)).unwrap().status, 200);
}

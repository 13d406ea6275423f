//! What a client gets when a limit says no.

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use speedd_lab::{Daemon, eventually};

use crate::ndt7::HANDSHAKE;
use crate::wire::{MIB, SMALL_BUDGET, Wire, ask, get, post, spend_budget};

#[test]
fn every_route_that_moves_bytes_is_under_the_budget() {
    let daemon = Daemon::start(SMALL_BUDGET);
    spend_budget(&daemon);
    let downloads = ["/garbage.php", "/__down?bytes=1000", "/rpm/large", "/downloading"];
    let uploads = ["/empty.php", "/__up", "/rpm/upload", "/upload"];
    let replies = (downloads.map(|path| get(&daemon, path)).into_iter())
        .chain(uploads.map(|path| post(&daemon, path, "", "bytes")))
        .chain([ask(&daemon, "GET /ndt/v7/upload", HANDSHAKE)]);
    for reply in replies {
        assert_eq!(reply.status, 429);
        assert!(reply.header("retry-after").parse::<u64>().unwrap() > 0);
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert!(reply.body.len() < 200);
    }
    for probe in ["/__down?bytes=0", "/rpm/small"] {
        assert_eq!(get(&daemon, probe).status, 200);
    }
}

#[test]
fn a_test_that_would_be_refused_finds_the_server_down() {
    let daemon = Daemon::start(SMALL_BUDGET);
    spend_budget(&daemon);
    // A page with a list of servers looks only at the body, and the other clients at the status.
    let up = get(&daemon, "/backend/empty.php?cors=true");
    assert!(up.status == 429 && !up.body.is_empty());
    // The stability page moves no payload, and goes on.
    for ping in ["/backend/empty.php?r=0.5", "/backend/empty.php?cors=true&r=0.5"] {
        let reply = get(&daemon, ping);
        assert_eq!((reply.status, reply.text()), (200, ""));
    }
    assert_eq!(get(&daemon, "/upload").status, 429);
    let shown = &get(&daemon, "/backend/getIP.php").json()["processedString"];
    assert!(shown.as_str().unwrap().contains("budget"), "{shown}");
}

#[test]
fn an_admitted_test_finishes_though_it_spends_the_budget() {
    let daemon = Daemon::start(SMALL_BUDGET);
    for _ in 0..3 {
        assert_eq!(get(&daemon, "/garbage.php?ckSize=4").body.len(), 4 * MIB);
    }
    assert_eq!(get(&daemon, "/empty.php").status, 200);
    assert_eq!(post(&daemon, "/empty.php", "", vec![0; 4 * MIB]).status, 200);
    assert_eq!(post(&daemon, "/results/telemetry.php", "", "dl=1").status, 200);
    assert_eq!(get(&daemon, "/downloading").status, 429);
}

#[test]
fn a_test_refused_at_its_start_stays_refused_and_is_not_stored() {
    let daemon = Daemon::start("[limits]\nconcurrent_tests = 1");
    let mut other = Wire::open(&daemon);
    assert_eq!(other.send_head("GET /10g", "").head().status, 200);
    assert_eq!(get(&daemon, "/garbage.php").json()["error"], "server_busy");
    drop(other);
    eventually("a free place", || (get(&daemon, "/upload").status == 200).then_some(()));
    assert_eq!(post(&daemon, "/empty.php", "", "bytes").status, 503);
    assert_eq!(post(&daemon, "/results/telemetry.php", "", "dl=0.00&ul=0.40").status, 409);
}

#[test]
fn retries_are_slow_and_have_nothing_to_count() {
    let daemon = Daemon::start(SMALL_BUDGET);
    spend_budget(&daemon);
    let mut wire = Wire::open(&daemon);
    let mut download = || wire.send_head("GET /garbage.php?ckSize=100", "").reply();
    assert_eq!(download().json()["error"], "client_budget");
    let began = Instant::now();
    for _ in 0..2 {
        let reply = download();
        assert_eq!((reply.status, reply.text()), (429, ""));
    }
    assert!(began.elapsed() >= Duration::from_secs(2));
}

#[test]
fn a_browser_s_refused_upload_is_neither_read_nor_ended() {
    let daemon = Daemon::start(SMALL_BUDGET);
    spend_budget(&daemon);
    let mut wire = Wire::open(&daemon);
    let headers = format!("User-Agent: Mozilla/5.0\r\nContent-Length: {}\r\n", 200 * MIB);
    assert_eq!(wire.send_head("POST /empty.php", &headers).head().status, 429);

    let socket = wire.0.get_mut();
    socket.set_write_timeout(Some(Duration::from_secs(1))).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(1))).unwrap();
    let blocked = socket.write_all(&vec![0; 100 * MIB]).unwrap_err();
    assert_eq!(blocked.kind(), ErrorKind::WouldBlock);
    assert_eq!(wire.0.read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
}

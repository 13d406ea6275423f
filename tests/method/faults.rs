//! Paths that break transfers. A failed direction must get no figure.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use speedd_lab::{Daemon, eventually, speedctl};

use crate::{Site, brief, finding, result_of};

/// Relays connections to the daemon, but answers those that start with `request` by itself.
fn meddler(
    daemon: SocketAddr,
    request: &'static str,
    reply: impl Fn(&str) -> Option<String> + Send + Copy + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let serve = move |mut client: TcpStream| -> std::io::Result<()> {
        let mut head = [0; 1024];
        let length = client.read(&mut head)?;
        let text = String::from_utf8_lossy(&head[..length]);
        if let Some(reply) = text.starts_with(request).then(|| reply(&text)).flatten() {
            client.write_all(reply.as_bytes())?;
            // Closing at once would reset the connection before the reply is read.
            thread::sleep(Duration::from_millis(if reply.is_empty() { 0 } else { 1000 }));
            return Ok(());
        }
        let mut server = TcpStream::connect(daemon)?;
        server.write_all(&head[..length])?;
        let pump = |mut from: TcpStream, mut to: TcpStream| {
            let _ = std::io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Both);
        };
        let back = (server.try_clone()?, client.try_clone()?);
        thread::spawn(move || pump(back.0, back.1));
        pump(client, server);
        Ok(())
    };
    thread::spawn(move || {
        listener.incoming().take(500).flatten().for_each(|client| drop(thread::spawn(move || serve(client))))
    });
    url
}

fn page(status: &str, kind: &str, body: &str) -> Option<String> {
    Some(format!("HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n{body}", body.len()))
}

fn through(direction: &str, reply: fn(&str) -> Option<String>) -> Value {
    let daemon = Daemon::start("");
    let request = if direction == "download" { "GET /api/v1/download" } else { "POST /api/v1/upload" };
    result_of(Command::new(speedctl()), &meddler(daemon.addr(), request, reply), &format!("--only {direction}"))
}

#[track_caller]
fn assert_fails(direction: &str, cause: &str, reply: fn(&str) -> Option<String>) {
    let result = through(direction, reply);
    assert!(finding(&result, "transfer_failed").contains(cause), "{}", brief(&result));
    assert!(result[direction]["mbps"].is_null() && result["trust"] == "invalid", "{}", brief(&result));
}

#[test]
fn error_pages_are_no_download() {
    assert_fails("download", "HTTP 404", |_| page("404 Not Found", "text/html", &"x".repeat(50_000)));
    assert_fails("download", "other than speedd", |_| page("200 OK", "text/html", "Log in to the hotel's Wi-Fi"));
}

#[test]
fn refused_or_reset_uploads_are_no_upload() {
    assert_fails("upload", "HTTP 413", |_| page("413 Content Too Large", "text/html", ""));
    assert_fails("upload", "broke", |_| Some(String::new()));
}

#[test]
fn an_early_answer_is_no_upload() {
    assert_fails("upload", "other than speedd", |_| page("200 OK", "application/json", r#"{"bytes": 1}"#));
}

#[test]
fn uploads_shrink_to_fit_a_cap_that_inspection_did_not_find() {
    let result = through("upload", |head| {
        let length: u64 = head.split_once("content-length: ")?.1.lines().next()?.parse().ok()?;
        page("413 Content Too Large", "text/html", "").filter(|_| length > 1 << 20)
    });
    finding(&result, "proxy_body_limit");
    assert!(result["upload"]["mbps"].is_number() && result["trust"] == "doubtful", "{}", brief(&result));
}

/// Takes the client's end of the line down once the download runs.
fn drop_out(site: &Site, how_long: Option<Duration>) {
    let route = |verb| {
        let mut ip = site.line.command_in_client("ip");
        assert!(
            ip.args(["route", verb, "blackhole", &format!("{}/32", site.line.server_ip())]).status().unwrap().success()
        );
    };
    eventually("the download", || {
        (site.line.counters(speedd_lab::line::Direction::Down).bytes > 1_000_000).then_some(())
    });
    route("prepend");
    if let Some(pause) = how_long {
        thread::sleep(pause);
        route("del");
    }
}

#[test]
fn a_network_that_drops_out_for_a_while_is_named() {
    let Some(site) = Site::start("10,rtt=20,queue=20", "") else { return };
    let result = thread::scope(|scope| {
        scope.spawn(|| drop_out(&site, Some(Duration::from_millis(1500))));
        site.test("--only download")
    });
    assert!(finding(&result, "interrupted").contains("dropped out"));
    assert_eq!(result["trust"], "doubtful");
}

#[test]
fn a_network_that_stays_away_ends_the_test() {
    let Some(site) = Site::start("10,rtt=20,queue=20", "") else { return };
    let output = thread::scope(|scope| {
        scope.spawn(|| drop_out(&site, None));
        site.line.command_in_client(speedctl()).args(["test", &site.daemon.url("/")]).output().unwrap()
    });
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("lost in mid-test"),
        "{output:?}"
    );
}

/// Runs `speedctl test` against a server that answers for speedd, and returns what it complains of.
fn complaint_about(reply: fn(&str) -> Option<String>) -> String {
    let daemon = Daemon::start("");
    let url = meddler(daemon.addr(), "POST /api/v1/tests", reply);
    let output = Command::new(speedctl()).args(["test", "--min-download", "50", &url]).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn json_reply(body: Value) -> Option<String> {
    page("200 OK\r\nConnection: close", "application/json", &body.to_string())
}

fn state_in(phase: &str) -> Option<String> {
    let step = json!({ "number": 1, "phase": phase, "direction": null, "streams": 0, "bytes": 0, "pause_ms": 1000 });
    json_reply(json!({ "id": "x", "t": 0, "step": step }))
}

#[test]
fn a_result_without_the_direction_that_was_asked_for_is_none() {
    let complaint = complaint_about(|head| {
        let result = json!({ "id": "x", "time": "2026-01-01T00:00:00Z", "source": "speedd", "tool": "speedctl", "stored": false,
            "trust": "good", "summary": "", "idle": {}, "fitness": {}, "path": {}, "findings": [], "client": {} });
        if head.contains("/result ") { json_reply(result) } else { state_in("done") }
    });
    assert!(complaint.contains("has no download"), "{complaint}");
}

#[test]
#[ignore = "waits for the client's deadline"]
fn a_server_that_never_ends_a_phase_is_given_up() {
    let complaint = complaint_about(|_| state_in("a_later_phase"));
    assert!(complaint.contains("did not end the test within 100 s"), "{complaint}");
}

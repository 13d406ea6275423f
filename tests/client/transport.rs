//! Reaching a server: URLs, certificates, tokens, and servers that are not speedd.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use speedd_lab::{Daemon, http, speedctl};

use crate::{all_variants, ctl, run};

const QUICK: &str = "--size 1kB --single --rounds 1 --http 1.1 --json";

/// Answers one request with `reply`, and returns its URL.
fn stranger(reply: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        stream.write_all(format!("HTTP/1.1 {reply}").as_bytes()).unwrap();
    });
    url
}

fn port(daemon: &Daemon, version: &str, tls: bool) -> u64 {
    let listeners = http::get(&daemon.url("api/v1/listeners")).json();
    let fits = |listener: &&serde_json::Value| listener["http"] == version && listener["tls"] == tls;
    listeners.as_array().unwrap().iter().find(fits).unwrap()["port"].as_u64().unwrap()
}

#[test]
fn a_server_that_is_not_speedd_is_named_as_such() {
    for (reply, cause) in [
        ("404 Not Found\r\n\r\n", "no speedd answers at this URL"),
        ("200 OK\r\n\r\n<html>", "not speedd's"),
        ("502 Bad Gateway\r\n\r\n", "a proxy cannot reach speedd"),
        ("308 Moved\r\nLocation: https://there/\r\n\r\n", "redirects to https://there/"),
        (
            "503 Busy\r\nRetry-After: 90\r\n\r\n{\"error\":\"x\",\"message\":\"\\u001b[2J\"}",
            "\\u{1b}[2J (try again in 1m 30s)",
        ),
    ] {
        ctl("compare", &stranger(reply), "").assert_fails(1, cause);
    }
}

#[test]
fn a_base_path_works_with_and_without_its_last_slash() {
    let daemon = Daemon::start("server.base_path = '/speed/'");
    for path in ["speed", "speed/"] {
        assert!(ctl("compare", &daemon.url(path), QUICK).json()["rows"][0]["mbps"].is_number());
    }
}

#[test]
fn a_token_comes_from_the_flag_the_environment_or_the_link() {
    const TOKEN: &str = "a-long-enough-token";
    let daemon = Daemon::start(&format!("access.token = '{TOKEN}'"));
    let url = daemon.url("");
    ctl("compare", &url, QUICK).assert_fails(1, "--token");
    ctl("compare", &url, &format!("{QUICK} --token {TOKEN}")).json();
    ctl("compare", &format!("{url}?token={TOKEN}"), QUICK).json();
    let mut command = Command::new(speedctl());
    command.env("SPEEDD_TOKEN", TOKEN);
    run(command, "compare", &url, QUICK).json();
}

#[test]
fn a_token_given_for_https_stays_off_plain_listeners_unless_they_are_asked_for() {
    let daemon = Daemon::start(&all_variants("127.0.0.1"));
    let url = format!("https://127.0.0.1:{}/?token=secret", port(&daemon, "1.1", true));
    for (option, tls) in [("", true), ("--plain", false)] {
        let comparison = ctl("compare", &url, &format!("{QUICK} --insecure {option}")).json();
        assert!(comparison["rows"].as_array().unwrap().iter().all(|row| row["tls"] == tls), "{comparison}");
    }
}

#[test]
fn a_certificate_is_checked_unless_insecure_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let pair = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let [cert, key] = ["cert.pem", "key.pem"].map(|name| folder.path().join(name));
    std::fs::write(&cert, pair.cert.pem()).unwrap();
    std::fs::write(&key, pair.signing_key.serialize_pem()).unwrap();
    let daemon = Daemon::start(&format!("tls = {{ listen = ['127.0.0.1:0'], cert = {cert:?}, key = {key:?} }}"));
    let url = |host| format!("https://{host}:{}/", port(&daemon, "1.1", true));
    let trusting = |host| {
        let mut command = Command::new(speedctl());
        command.env("SSL_CERT_FILE", &cert);
        run(command, "compare", &url(host), QUICK)
    };
    ctl("compare", &url("localhost"), QUICK).assert_fails(1, "--insecure");
    ctl("compare", &url("localhost"), &format!("{QUICK} --insecure")).json();
    trusting("localhost").json();
    trusting("127.0.0.1").assert_fails(1, "not valid for name");
}

#[test]
fn https_to_a_plain_port_says_so() {
    let daemon = Daemon::start("");
    ctl("compare", &format!("https://{}", daemon.addr()), "").assert_fails(1, "try http://");
}

#[test]
fn the_url_may_be_that_of_a_listener_without_http_1() {
    let daemon = Daemon::start(&all_variants("127.0.0.1"));
    for (scheme, version) in [("http", "2"), ("https", "3")] {
        let url = format!("{scheme}://127.0.0.1:{}", port(&daemon, version, scheme == "https"));
        let comparison =
            ctl("compare", &url, &format!("--size 1kB --rounds 1 --http {version} --insecure --json")).json();
        assert_eq!(comparison["rows"][0]["http"], version);
    }
}

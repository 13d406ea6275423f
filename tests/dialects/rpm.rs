//! Responsiveness on the HTTP/2 listener, with curl and h2load.

use std::io::{BufReader, Write};
use std::process::Command;

use speedd_lab::Daemon;
use speedd_lab::http::{connect, read_head};

use crate::wire::get;

const LISTENERS: &str = "[tls]\nself_signed = true\nlisten = ['127.0.0.1:0']\n\
    [compare]\nlisteners = [{listen = '127.0.0.1:0', http = '2'}, \
    {listen = '127.0.0.1:0', http = '2', tls = true}]";

fn shell(script: &str) -> String {
    let output = Command::new("sh").args(["-c", script]).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

fn curl(arguments: &str) -> String {
    shell(&format!("curl -sSk --noproxy '*' --max-time 60 {arguments}"))
}

#[test]
fn the_document_leads_to_three_urls_on_h2_with_tls() {
    if !speedd_lab::require(&["curl", "h2load"]) {
        return;
    }
    let daemon = Daemon::start(LISTENERS);
    let text = curl(&daemon.url("/.well-known/nq"));
    assert_eq!(text, curl(&daemon.url("/config")));
    let document: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(document["version"], 1);
    let [small, large, upload] = [
        ("small_download_url", "small_https_download_url"),
        ("large_download_url", "large_https_download_url"),
        ("upload_url", "https_upload_url"),
    ]
    .map(|(name, older_name)| {
        assert_eq!(document["urls"][name], document["urls"][older_name]);
        document["urls"][name].as_str().unwrap()
    });
    assert!(small.starts_with("https://127.0.0.1:"), "{small}");

    let facts = "-o /dev/null -w '%{http_version} %{http_code} %{size_download} %{size_upload}'";
    assert_eq!(curl(&format!("{facts} {small}")), "2 200 1 0");
    // Cloudflare's client measures idle latency over HTTP/1.1 on the same port, with no name.
    assert_eq!(curl(&format!("{facts} --http1.1 -A '' {small}")), "1.1 200 1 0");
    let unsized_upload = format!("head -c 30000000 /dev/zero | curl -sSk --noproxy '*' {facts} -X POST -T - {upload}");
    assert_eq!(shell(&unsized_upload), "2 200 0 30000000");

    let head = curl(&format!("--head {large}"));
    assert!(head.contains("content-length: 1000000000000\r"), "{head}");
    assert!(head.contains("content-type: application/octet-stream"), "{head}");
    let cut_short = curl(&format!("{large} 2>/dev/null | head -c 20000000 | wc -c"));
    assert_eq!(cut_short.trim(), "20000000");

    let report = shell(&format!("h2load -n 400 -c 4 -m 10 {small}"));
    assert!(report.contains("protocol: h2") && report.contains("400 2xx"), "{report}");
    let garbage = small.replace("rpm/small", "backend/garbage.php?ckSize=2");
    let report = shell(&format!("h2load -n 6 -c 1 -m 3 '{garbage}'"));
    assert!(report.contains("6 2xx") && report.contains("(12582912) data"), "{report}");
}

#[test]
fn without_an_h2_listener_the_document_says_what_is_missing() {
    let reply = get(&Daemon::start(""), "/.well-known/nq");
    assert_eq!(reply.status, 404);
    assert!(reply.text().contains("[compare]"));
}

#[test]
fn the_load_leaves_bbr_and_other_downloads_keep_it() {
    if !speedd_lab::require(&["root", "ss"]) {
        return;
    }
    let daemon = Daemon::start("");
    for (path, wanted) in [("/rpm/large", &["cubic", "reno"][..]), ("/10g", &["bbr"])] {
        let mut socket = connect(daemon.addr()).unwrap();
        write!(socket, "GET {path} HTTP/1.1\r\nHost: a\r\n\r\n").unwrap();
        assert_eq!(read_head(&mut BufReader::new(&socket)).unwrap().status, 200);
        let sender = shell(&format!("ss -Htin src {} dst {}", daemon.addr(), socket.local_addr().unwrap()));
        assert!(sender.split_whitespace().any(|word| wanted.contains(&word)), "{path}: {sender}");
    }
}

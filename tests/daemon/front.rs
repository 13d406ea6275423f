use std::io::{BufReader, Write};

use speedd_lab::Daemon;
use speedd_lab::http::{connect, get, read_reply, request};

#[test]
fn a_base_path_works_with_the_prefix_or_without() {
    let daemon = Daemon::start("server.base_path = '/speed'");
    for prefix in ["/speed", ""] {
        assert_eq!(get(&daemon.url(&format!("{prefix}/api/v1/download?bytes=5"))).body.len(), 5);
        assert!(get(&daemon.url(&format!("{prefix}/"))).text().contains("id=\"start\""));
    }
    assert_eq!(get(&daemon.url("/speed?ref=A")).header("location"), Some("/speed/?ref=A"));
    assert_eq!(get(&daemon.url("/speedy/healthz")).status, 404);
}

#[test]
fn repeated_slashes_are_merged_before_access_is_checked() {
    let daemon = Daemon::start("server.base_path = '/speed'\naccess.token = 'a-token-of-some-length'");
    let ask = |target: &str| get(&format!("http://{}{target}", daemon.addr()));
    for path in ["//", "//backend/empty.php", "//speed//api///v1/ping", "/speed//1k", "//metrics"] {
        assert_eq!(ask(path).status, 401, "{path}");
    }
    for path in ["//", "//backend/empty.php", "//speed//api///v1/ping", "/speed//1k"] {
        assert_eq!(ask(&format!("{path}?token=a-token-of-some-length")).status, 200, "{path}");
    }
    assert_eq!(ask("//healthz").status, 200);
    assert_eq!(ask("//speed?ref=a//b").header("location"), Some("/speed/?ref=a//b"));
}

#[test]
fn haproxy_s_health_check_passes_on_a_private_server() {
    let daemon = Daemon::start("server.base_path = '/speed'\naccess.token = 'a-token-of-some-length'");
    for (target, status) in [("/", 200), ("*", 200), ("/healthz", 200), ("/speed/", 200), ("/1k", 401)] {
        let mut socket = connect(daemon.addr()).unwrap();
        socket.write_all(format!("OPTIONS {target} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        assert_eq!(read_reply(&mut BufReader::new(socket)).unwrap().status, status, "{target}");
    }
}

#[test]
fn only_listed_origins_may_use_the_api() {
    let daemon =
        Daemon::start("server.cors_origins = ['https://Example.org/']\naccess.token = 'a-token-of-some-length'");
    let from = |method, origin| {
        request(method, &daemon.url("/api/v1/upload?token=a-token-of-some-length"), &[("Origin", origin)], b"")
    };
    for method in ["OPTIONS", "POST"] {
        let allowed = from(method, "https://example.org");
        assert_eq!(allowed.status, 200);
        assert_eq!(allowed.header("access-control-allow-origin"), Some("https://example.org"));
        assert_eq!(allowed.header("timing-allow-origin"), Some("https://example.org"));
        assert_eq!(from(method, "https://example.org.test").header("access-control-allow-origin"), None);
    }
    let closed = Daemon::start("");
    let reply = request("GET", &closed.url("/api/v1/ping"), &[("Origin", "https://example.org")], b"");
    assert_eq!(reply.header("access-control-allow-origin"), None);
}

fn client_after(daemon: &Daemon, header: &str) -> Option<serde_json::Value> {
    let mut socket = connect(daemon.addr()).unwrap();
    socket.write_all(format!("{header}GET /api/v1/client HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes()).unwrap();
    read_reply(&mut BufReader::new(socket))
        .ok()
        .filter(|reply| reply.status == 200)
        .map(|reply| reply.json()["ip"].clone())
}

#[test]
fn the_proxy_protocol_is_taken_from_trusted_peers_only() {
    const HEADER: &str = "PROXY TCP4 192.0.2.7 127.0.0.1 1234 80\r\n";
    let trusting = Daemon::start("[server]\nproxy_protocol = true\ntrusted_proxies = ['127.0.0.1']");
    assert_eq!(client_after(&trusting, HEADER).unwrap(), "192.0.2.7");
    assert_eq!(client_after(&trusting, ""), None);
    let wary = Daemon::start("[server]\nproxy_protocol = true\ntrusted_proxies = ['192.0.2.1']");
    assert_eq!(client_after(&wary, HEADER), None);
    assert_eq!(client_after(&wary, "").unwrap(), "127.0.0.1");
}

use std::io::{BufReader, Write};
use std::net::{SocketAddr, TcpListener};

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

const HEADER: &str = "PROXY TCP4 192.0.2.7 127.0.0.1 1234 80\r\n";

fn client_after(listener: SocketAddr, header: &str) -> Option<serde_json::Value> {
    let mut socket = connect(listener).unwrap();
    socket.write_all(format!("{header}GET /api/v1/client HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes()).unwrap();
    read_reply(&mut BufReader::new(socket))
        .ok()
        .filter(|reply| reply.status == 200)
        .map(|reply| reply.json()["ip"].clone())
}

#[test]
fn the_proxy_protocol_is_taken_from_trusted_peers_only() {
    let trusting = Daemon::start("[server]\nproxy_protocol = true\ntrusted_proxies = ['127.0.0.1']");
    assert_eq!(client_after(trusting.addr(), HEADER).unwrap(), "192.0.2.7");
    assert_eq!(client_after(trusting.addr(), ""), None);
    let wary = Daemon::start("[server]\nproxy_protocol = true\ntrusted_proxies = ['192.0.2.1']");
    assert_eq!(client_after(wary.addr(), HEADER), None);
    assert_eq!(client_after(wary.addr(), "").unwrap(), "127.0.0.1");
}

#[test]
fn the_proxy_protocol_holds_for_the_chosen_listeners_and_its_absence_is_noted() {
    let chosen = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let daemon = Daemon::start(&format!(
        "[server]\nlisten = ['127.0.0.2:0', '{chosen}']\nproxy_protocol = [{}]\ntrusted_proxies = ['127.0.0.0/8']",
        chosen.port()
    ));
    let other = SocketAddr::from(([127, 0, 0, 2], daemon.addr().port()));
    let notes = || daemon.status()["notes"].to_string();
    assert_eq!(client_after(other, "").unwrap(), "127.0.0.1");
    assert_eq!(client_after(chosen, HEADER).unwrap(), "192.0.2.7");
    assert!(!notes().contains("PROXY"));
    assert_eq!(client_after(chosen, ""), None);
    assert!(notes().contains(&format!("from 127.0.0.1 to port {} was closed", chosen.port())), "{}", notes());
}

#[test]
fn of_several_client_headers_the_first_that_is_present_counts() {
    let daemon = Daemon::start(
        "[server]\ntrusted_proxies = ['127.0.0.1']\nclient_ip_header = ['Cf-Connecting-Ipv6', 'Cf-Connecting-Ip']",
    );
    let client = |headers: &[_]| request("GET", &daemon.url("/api/v1/client"), headers, b"").json()["ip"].take();
    let pseudo = ("CF-Connecting-IP", "240.1.2.3");
    assert_eq!(client(&[pseudo, ("CF-Connecting-IPv6", "2001:db8::7")]), "2001:db8::7");
    assert_eq!(client(&[("CF-Connecting-IP", "192.0.2.7")]), "192.0.2.7");
    assert_eq!(client(&[pseudo, ("CF-Connecting-IPv6", "junk")]), "127.0.0.1");
}

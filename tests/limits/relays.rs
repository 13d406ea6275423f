//! Clients whose address a relay hides: socat or a tunnel on the host, and a container engine's port proxy.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use speedd_lab::line::Namespace;
use speedd_lab::{eventually, require};

use super::*;

const HOST: &str = "192.168.7.1";
/// A local request for another port has come through a relay.
const RELAYED: (&str, &str) = ("Host", "speed.example.org:1");
const BUDGETS: &str = "[limits]\ndaily_bytes = '2 MB'\nclient_daily_bytes = '1 kB'\n";
const ALLOW: &str = "[access]\nallow = ['127.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16']\n";

/// A host with a neighbour on its LAN, which also has an IPv6 address.
struct Network {
    host: Namespace,
    lan: Namespace,
    relays: Vec<Child>,
}

impl Network {
    fn new() -> Option<Self> {
        require(&["root", "ip", "socat", "curl", "nft"]).then(|| {
            let (host, lan) = (Namespace::new().unwrap(), Namespace::new().unwrap());
            join(&host, "lan", &lan, "192.168.7");
            host.ip("address add 2001:db8::1/64 dev lan nodad").unwrap();
            lan.ip("address add 2001:db8::2/64 dev eth0 nodad").unwrap();
            Self { host, lan, relays: Vec::new() }
        })
    }

    fn daemon(&self, toml: &str) -> Daemon {
        Daemon::start_in(self.host.name(), [127, 0, 0, 1], &format!("server.listen = ['0.0.0.0:8989']\n{toml}"))
    }

    fn socat(&mut self, from: &str, to: &str) {
        self.relays.push(self.host.command("socat").args([from, to]).stderr(Stdio::null()).spawn().unwrap());
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        for relay in &mut self.relays {
            let _ = (relay.kill(), relay.wait());
        }
    }
}

/// `host` gets the subnet's first address, and `other` the second, with a default route.
fn join(host: &Namespace, interface: &str, other: &Namespace, subnet: &str) {
    host.ip(&format!("link add {interface} up type veth peer name eth0 netns {}", other.name())).unwrap();
    host.ip(&format!("address add {subnet}.1/24 dev {interface}")).unwrap();
    other.shell(&format!("ip address add {subnet}.2/24 dev eth0; ip link set eth0 up")).unwrap();
    other.ip(&format!("route add default via {subnet}.1")).unwrap();
}

/// The status and the body. It claims to be on the server's host, as a stranger can.
fn curl(from: &Namespace, address: &str, path: &str) -> (u16, String) {
    let url = format!("http://{address}{path}");
    let output = eventually("a reply", || {
        let arguments = ["-gs", "-m10", "-w%{http_code}", "-HHost: localhost:8989", &url];
        Some(from.command("curl").args(arguments).output().unwrap()).filter(|output| output.status.success())
    });
    let (body, status) = output.stdout.split_at(output.stdout.len() - 3);
    (str::from_utf8(status).unwrap().parse().unwrap(), String::from_utf8_lossy(body).into_owned())
}

fn is_exempt(from: &Namespace, address: &str) -> bool {
    let (_, body) = curl(from, address, "/api/v1/client");
    serde_json::from_str::<Value>(&body).unwrap()["exempt"].as_bool().unwrap()
}

/// One client's share is spent by the first download, and the day's total by the second.
fn assert_only_the_total_holds(from: &Namespace, address: &str) {
    assert!(!is_exempt(from, address));
    assert_eq!([(); 2].map(|()| curl(from, address, "/1500000").0), [200, 200]);
    let (status, body) = curl(from, address, "/1500000");
    assert!(status == 503 && body.contains("server_budget"), "{status}");
}

#[test]
fn those_behind_socat_count_against_the_total_and_direct_clients_stay_exempt() {
    let Some(mut network) = Network::new() else { return };
    let daemon = network.daemon(BUDGETS);
    network.socat("TCP-LISTEN:80,fork", "TCP:127.0.0.1:8989");
    // Another host's idle connection to the relay does not make the host's own clients hidden.
    let _idle = eventually("socat", || network.lan.run(|| TcpStream::connect((HOST, 80)).ok()));
    assert!(is_exempt(&network.host, "127.0.0.1:8989"));
    assert_eq!(load(&daemon)["notes"], serde_json::json!([]));

    assert_only_the_total_holds(&network.lan, HOST);
    assert!(load(&daemon)["notes"].to_string().contains("relay on this host"));
    assert_eq!(curl(&network.lan, "192.168.7.1:8989", "/1500000").0, 200);
    eventually("the host's own download", || (curl(&network.host, "127.0.0.1:8989", "/1k").0 == 200).then_some(()));
}

#[test]
fn a_relay_is_also_seen_over_http_2() {
    let Some(mut network) = Network::new() else { return };
    let _daemon = network.daemon(&format!("compare.listen = ['0.0.0.0:8990']\n{ALLOW}"));
    let listeners: Vec<Value> =
        serde_json::from_str(&curl(&network.host, "127.0.0.1:8989", "/api/v1/listeners").1).unwrap();
    let port = &listeners.iter().find(|it| it["http"] == "2" && it["tls"] == false).unwrap()["port"];
    network.socat("TCP-LISTEN:80,fork", &format!("TCP:127.0.0.1:{port}"));
    let status = |from: &Namespace, address: &str| {
        let (host, url) = (format!("-HHost: localhost:{port}"), format!("http://{address}/1k"));
        let arguments = ["-sm10", "-o/dev/null", "-w%{http_code}", "--http2-prior-knowledge", &host, &url];
        let get = || from.command("curl").args(arguments).output().unwrap();
        eventually("a reply", || Some(get()).filter(|output| output.status.success())).stdout
    };
    assert_eq!([status(&network.host, &format!("127.0.0.1:{port}")), status(&network.lan, HOST)], [b"200", b"403"]);
}

#[test]
fn those_behind_socat_pass_no_allow_list() {
    let Some(mut network) = Network::new() else { return };
    let _daemon = network.daemon(ALLOW);
    assert_eq!(curl(&network.host, "127.0.0.1:8989", "/1k").0, 200);
    assert_eq!(curl(&network.lan, "192.168.7.1:8989", "/1k").0, 200);
    network.socat("TCP-LISTEN:80,fork", "TCP:127.0.0.1:8989");
    network.socat("TCP6-LISTEN:8989,fork,ipv6only", "TCP:192.168.7.1:8989");
    network.socat("TCP-LISTEN:81,fork,su=nobody", "TCP:127.0.0.1:8989");
    for address in [HOST, "[2001:db8::1]:8989", "192.168.7.1:81"] {
        assert_eq!(curl(&network.lan, address, "/1k").0, 403, "{address}");
    }
}

#[test]
fn a_tunnel_that_the_host_has_opened_hides_its_clients_too() {
    let Some(mut network) = Network::new() else { return };
    let _daemon = network.daemon(ALLOW);
    let far_end = network.lan.run(|| TcpListener::bind("0.0.0.0:7000").unwrap());
    network.socat("TCP:192.168.7.2:7000", "TCP:127.0.0.1:8989");
    let mut tunnel = far_end.accept().unwrap().0;
    tunnel.write_all(b"GET /1k HTTP/1.1\r\nHost: localhost:8989\r\n\r\n").unwrap();
    let mut status = [0; 12];
    tunnel.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 403");
}

/// The test is the tunnel's near end, and makes a whole request of a few bytes.
#[test]
fn a_tunnel_that_compresses_hides_its_clients_too() {
    let Some(network) = Network::new() else { return };
    let _daemon = network.daemon(ALLOW);
    let far_end = network.lan.run(|| TcpListener::bind("0.0.0.0:7000").unwrap());
    let [mut tunnel, inward] =
        ["192.168.7.2:7000", "127.0.0.1:8989"].map(|to| network.host.run(|| http::connect(to).unwrap()));
    let mut far_end = far_end.accept().unwrap().0;
    far_end.write_all(b"/1k").unwrap();
    tunnel.read_exact(&mut [0; 3]).unwrap();
    assert_eq!(http::exchange(inward, "GET", "/1k", &[("Host", "localhost:8989")], b"").unwrap().status, 403);
}

/// As in a trial from a terminal, or in a container, where the local client has the daemon's user.
#[test]
fn a_visitor_on_another_listener_does_not_make_a_local_client_a_relay() {
    let Some(network) = Network::new() else { return };
    let toml = format!("server.listen = ['0.0.0.0:8989', '0.0.0.0:8990']\n{ALLOW}");
    let daemon = Daemon::start_in(network.host.name(), [127, 0, 0, 1], &toml);
    let user = u32::try_from(daemon.status()["daemon"]["uid"].as_u64().unwrap()).unwrap();
    let mut visitor = network.lan.run(|| http::connect((HOST, 8990)).unwrap());
    write!(visitor, "GET /1k HTTP/1.1\r\nCookie: {}", "a".repeat(1000)).unwrap();
    let reply = network.host.run(|| {
        // This thread's sockets then belong to that user.
        nix::unistd::setfsuid(user.into());
        http::get("http://127.0.0.1:8989/1k")
    });
    assert_eq!(reply.status, 200);
}

#[test]
fn those_behind_a_relay_store_the_results_of_fifty_clients() {
    let daemon = Daemon::start("[limits]\nclient_daily_results = 1");
    let store = |host: &str| {
        let headers = [("Host", host), ("Content-Type", "application/x-www-form-urlencoded")];
        http::request("POST", &daemon.url("/results/telemetry.php"), &headers, b"dl=90&ul=40&ping=9&jitter=1")
    };
    assert_eq!([(); 50].map(|()| store(RELAYED.1).status), [200; 50]);
    assert_refused(&store(RELAYED.1), 429, "client_results");
    assert_eq!(store(&daemon.addr().to_string()).status, 200);
}

#[test]
fn guesses_through_a_relay_do_not_lock_the_host_out_of_the_help_desk() {
    let mut hasher = Command::new(speedd_lab::speedctl());
    let mut hasher = hasher.arg("hash-password").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hasher.stdin.take().unwrap().write_all(b"correct-horse-staple\n").unwrap();
    let printed = String::from_utf8(hasher.wait_with_output().unwrap().stdout).unwrap();
    let hash = printed.split(['"', '\'', '\n']).find(|part| part.starts_with("$argon2")).unwrap();
    let daemon = Daemon::start(&format!("[admin]\npassword_hash = '{hash}'"));
    let guess =
        |headers: &[(&str, &str)]| http::request("POST", &daemon.url("/admin"), headers, b"password=wrong").status;
    assert_eq!([(); 6].map(|()| guess(&[RELAYED])), [401, 401, 401, 401, 401, 429]);
    assert_eq!(guess(&[]), 401);
}

#[test]
fn a_local_request_for_another_port_has_been_relayed() {
    let daemon = Daemon::start("");
    assert_eq!(get(&daemon, "/api/v1/client", &[RELAYED]).json()["exempt"], false);
}

/// Docker forwards IPv4 in the kernel, and IPv6 through a program that connects from the bridge's address.
#[test]
fn the_host_side_of_a_container_is_a_hidden_client() {
    let Some(mut network) = Network::new() else { return };
    let container = Namespace::new().unwrap();
    join(&network.host, "docker0", &container, "172.17.0");
    network.host.set("ipv4/ip_forward", "1").unwrap();
    let publish = "chain in { type nat hook prerouting priority dstnat; tcp dport 8989 dnat to 172.17.0.2; };";
    network.host.shell(&format!("nft 'table ip nat {{ {publish} }}'")).unwrap();
    network.socat("TCP6-LISTEN:8989,fork,ipv6only", "TCP:172.17.0.2:8989");
    let start = |toml: &str| {
        let prefix = ["ip", "netns", "exec", container.name(), "env", "container=docker"];
        Daemon::start_with(&prefix, [172, 17, 0, 2].into(), &format!("server.listen = ['0.0.0.0:8989']\n{toml}"))
    };
    let (direct, proxied) = ("192.168.7.1:8989", "[2001:db8::1]:8989");

    let daemon = start(BUDGETS);
    // The host's own browser is hidden too, and still learns where to send its packets.
    let request = br#"{"kind": "stability", "packets": "webrtc"}"#;
    let state = network.host.run(|| http::post(&daemon.url("api/v1/tests"), request)).json();
    assert_eq!(state["invitation"]["addresses"][0], "172.17.0.2");
    assert_only_the_total_holds(&network.lan, proxied);
    assert!(is_exempt(&network.lan, direct));
    drop(daemon);
    let _daemon = start(ALLOW);
    assert_eq!([direct, proxied].map(|address| curl(&network.lan, address, "/1k").0), [200, 403]);
}

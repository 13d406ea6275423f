//! The message and the advice for what was found between the client and speedd, most of it for the operator.

use speedd_method::{Cause, ProxySoftware};

use crate::text;

/// What to change in nginx, Caddy, Traefik and HAProxy. Empty where that proxy has no such setting.
type Directives = [&'static str; 4];

const PROXIES: [&str; 4] = ["nginx", "Caddy", "Traefik", "HAProxy"];
const NO_BUFFERING: &str = "remove the `buffering` middleware";

pub fn words(cause: &Cause) -> Option<(String, String)> {
    Some(match *cause {
        Cause::ServerAlgorithm { ref algorithm } => (
            format!("The server sent with {algorithm}, not BBR. On a line that loses packets, that reads too low."),
            "For the operator: `speedctl status` says why, and how to change it.".to_owned(),
        ),
        Cause::ProxyAlgorithm { ref algorithm } => (
            format!(
                "The proxy's congestion control is {algorithm}, not BBR. On a line that loses packets, the download \
                 reads too low."
            ),
            "For the operator: the proxy's host should send with BBR. Run `speedctl tune` there, or set \
             net.ipv4.tcp_congestion_control to bbr, and restart the proxy."
                .to_owned(),
        ),
        Cause::Multiplexed { h2, h3, proxied, software } => multiplexed(h2, h3, proxied, software),
        Cause::Buffering { requests, replies, software } => buffering(requests, replies, software),
        Cause::BodyLimit { refused_bytes, passed_bytes, software } => (
            match (text::bytes(refused_bytes), passed_bytes.map(text::bytes)) {
                (refused, None) => format!("The proxy refuses uploads even of {refused}."),
                (refused, Some(passed)) if passed == refused => {
                    format!("The proxy refuses uploads over {passed}. Smaller ones work, but may not fill a fast line.")
                }
                (refused, Some(passed)) => format!(
                    "The proxy refused an upload of {refused}. Those of {passed} work, but may not fill a fast line."
                ),
            },
            advice(
                software,
                ["set `client_max_body_size 0;`", "remove `max_size` from `request_body`", NO_BUFFERING, ""],
            ),
        ),
        Cause::Compression { software } => (
            "The proxy compresses the test data. That data does not shrink, so this only costs the proxy's CPU, which \
             may then be the limit."
                .to_owned(),
            advice(
                software,
                [
                    "set `gzip off;`",
                    "remove `encode` from this site",
                    "remove the `compress` middleware",
                    "remove `compression algo`",
                ],
            ),
        ),
        Cause::Cache { software } => (
            "A cache repeated a reply that speedd forbids to store, so a test may measure the way to the cache."
                .to_owned(),
            advice(software, ["set `proxy_cache off;`", "remove `cache` from this site", "", "remove `cache-use`"]),
        ),
        Cause::Proxy { software } => (
            format!(
                "A proxy{} stands between you and speedd. The server's kernel sees only the hop to the proxy, so loss \
                 is not reported.",
                place(software).map(|place| format!(" ({})", PROXIES[place])).unwrap_or_default()
            ),
            "If the proxy is the server's, its host should send with BBR, or its operator can let speedd serve HTTPS \
             itself (`[tls]` in speedd.toml). If it is on your side, test without it."
                .to_owned(),
        ),
        _ => return None,
    })
}

fn buffering(requests: bool, replies: bool, software: Option<ProxySoftware>) -> (String, String) {
    let (message, nginx, caddy) = match (requests, replies) {
        (true, false) => (
            "The proxy holds each upload until it is whole, so the server sees it late and in lumps.",
            "set `proxy_request_buffering off;` and `proxy_http_version 1.1;`",
            "remove `request_buffers` or `buffer_requests` from `reverse_proxy`",
        ),
        (false, _) => (
            "The proxy holds replies back, so the server sends more than your line has carried.",
            "set `proxy_buffering off;`",
            "remove `response_buffers` or `buffer_responses` from `reverse_proxy`",
        ),
        (true, true) => (
            "The proxy holds uploads and replies back, so the server cannot see what your line carries.",
            "set `proxy_request_buffering off;`, `proxy_http_version 1.1;` and `proxy_buffering off;`",
            "remove `request_buffers` and `response_buffers` (or `buffer_requests` and `buffer_responses`) from \
             `reverse_proxy`",
        ),
    };
    let haproxy = if requests { "remove `option http-buffer-request`" } else { "" };
    (message.to_owned(), advice(software, [nginx, caddy, NO_BUFFERING, haproxy]))
}

fn multiplexed(h2: bool, h3: bool, proxied: bool, software: Option<ProxySoftware>) -> (String, String) {
    let versions = match (h2, h3) {
        (true, true) => "HTTP/2 and HTTP/3",
        (false, true) => "HTTP/3",
        _ => "HTTP/2",
    };
    let message = format!(
        "This address offers {versions}, where load and pings share one connection. A test over it can read too slow, \
         and its ping under load too high."
    );
    let directives = [
        "remove `http2` and `quic` from `listen`, or set `http2 off;`",
        "set the global option `servers { protocols h1 }`",
        "give the router a TLS option whose `alpnProtocols` is only `http/1.1`",
        "set `alpn http/1.1` on the `bind` line",
    ];
    let advice = if proxied {
        format!(
            "{} That can hold for every site on that port, so give speedd a port of its own.",
            advice(software, directives)
        )
    } else {
        "To measure the line, use the server's main address, which speaks HTTP/1.1.".to_owned()
    };
    (message, advice)
}

/// A recognised proxy's place in `PROXIES`.
fn place(software: Option<ProxySoftware>) -> Option<usize> {
    [ProxySoftware::Nginx, ProxySoftware::Caddy].iter().position(|known| Some(*known) == software)
}

/// For the proxy that was recognised, or else for each.
fn advice(software: Option<ProxySoftware>, directives: Directives) -> String {
    let places = place(software).map_or(0..PROXIES.len(), |place| place..place + 1);
    let places = places.filter(|place| !directives[*place].is_empty());
    let changes: Vec<String> = places.map(|place| format!("{}, {}", PROXIES[place], directives[place])).collect();
    format!("For the operator: in {}.", changes.join(". In "))
}

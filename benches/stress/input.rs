//! Requests that are too large, and requests that make no sense.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::net::Shutdown;
use std::time::{Duration, Instant};

use speedd_lab::{Daemon, http};

use crate::probe::{self, BEHIND_PROXY, NO_BUDGETS, Scale};

/// Far under every deadline, so that a refusal cannot be one of those.
const QUICK: Duration = Duration::from_secs(3);

fn get(target: &str, headers: &str) -> String {
    format!("GET {target} HTTP/1.1\r\nHost: speedd\r\n{headers}\r\n")
}

fn post(target: &str, body: &str) -> String {
    format!("POST {target} HTTP/1.1\r\nHost: speedd\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

/// Announces a gigabyte and sends a megabyte, so the refusal must not wait for the end.
fn unfinished_post(target: &str) -> String {
    format!("POST {target} HTTP/1.1\r\nHost: speedd\r\nContent-Length: 1000000000\r\n\r\n{}", " ".repeat(1 << 20))
}

pub fn oversize(_: Scale) -> String {
    let daemon = Daemon::start("");
    let long = |length| "a".repeat(length);
    let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: net.measurementlab.ndt.v7\r\n";
    let cases = [
        ("a long header", get("/", &format!("X: {}\r\n", long(33 << 10)))),
        ("many headers", get("/", &"X: 1\r\n".repeat(101))),
        ("a long address", get(&format!("/?{}", long(33 << 10)), "")),
        ("a size over 64 bits", get("/api/v1/download?bytes=18446744073709551616", "")),
        ("a size URL over 64 bits", get("/99999999999t", "")),
        ("a Cloudflare size", get("/__down?bytes=100000000001", "")),
        ("a long result id", get(&format!("/api/v1/results/{}", long(65)), "")),
        ("an ndt7 query", get(&format!("/ndt/v7/download?{}", long(4097)), upgrade)),
        ("a test's body", unfinished_post("/api/v1/tests")),
        ("a report", unfinished_post("/api/v1/tests/x/progress")),
        ("deep JSON", post("/api/v1/tests", &format!(r#"{{"only":{}"#, "[".repeat(30_000)))),
        ("a reference", post("/api/v1/tests", &format!(r#"{{"reference":"{}"}}"#, long(129)))),
        ("a tool's name", post("/api/v1/tests", &format!(r#"{{"tool":"{}"}}"#, long(33)))),
        ("a LibreSpeed form", unfinished_post("/results/telemetry.php")),
        ("a card", unfinished_post("/card.png")),
        ("a LibreSpeed figure", post("/results/telemetry.php", "dl=1e300")),
    ];
    let mut slowest = Duration::ZERO;
    for (name, request) in &cases {
        let start = Instant::now();
        let status = status_of(&daemon, request.as_bytes(), false);
        slowest = slowest.max(start.elapsed());
        assert!(matches!(status, Some(400..500)) && slowest < QUICK, "{name}: {status:?} after {slowest:?}");
    }
    probe::assert_unharmed(&daemon);
    format!("{} requests past a limit were refused, the slowest in {slowest:.0?}", cases.len())
}

pub fn fuzz(scale: Scale) -> String {
    let daemon = Daemon::start(&format!("{BEHIND_PROXY}{NO_BUDGETS}concurrent_tests = 1000\nclient_tests = 1000"));
    let stored = probe::await_storing(&daemon);
    let mut rng = fastrand::Rng::with_seed(5);
    let mut statuses = BTreeMap::<u16, usize>::new();
    let mut samples = Vec::new();
    for round in 0..scale.inputs {
        if round % 200 == 0 {
            let test = http::post(&daemon.url("/api/v1/tests"), b"{}").json();
            samples = sound_requests(test["id"].as_str().unwrap(), &stored);
        }
        let (head, body) = &samples[rng.usize(..samples.len())];
        let (mut head, mut body) = (head.clone().into_bytes(), body.clone().into_bytes());
        for _ in 0..rng.usize(1..4) {
            mutate(if body.is_empty() || rng.u8(..4) == 0 { &mut head } else { &mut body }, &mut rng);
        }
        let request = [head, format!("Content-Length: {}\r\n\r\n", body.len()).into_bytes(), body].concat();
        let status = status_of(&daemon, &request, true);
        let is_fault = status.is_some_and(|status| status >= 500 && status != 503);
        let has_panicked = status.is_none() && daemon.log().contains("panicked");
        assert!(!is_fault && !has_panicked, "{status:?} for {}", request.escape_ascii());
        *statuses.entry(status.map_or(0, |status| status / 100)).or_default() += 1;
    }
    let [served, refused] = [2, 4].map(|class| statuses.get(&class).copied().unwrap_or(0));
    assert!(served.min(refused) > scale.inputs / 10, "the inputs hardly reach the routes: {statuses:?}");
    probe::assert_unharmed(&daemon);
    format!("{} damaged requests: {served} served, {refused} refused, no panic and no 500", scale.inputs)
}

/// Heads, which lack the length and the empty line, with their bodies.
fn sound_requests(test: &str, stored: &str) -> Vec<(String, String)> {
    let report = r#"{"path":{"proxy":true,"largest_upload":1000},"http":"2","pings":[[0.1,5],[0.2,6],[0.3,7]],
        "received":[[0.1,10],[0.2,20]],"failures":[{"step":2,"status":413},{"step":3,"status":502}],"busy":0.5}"#;
    let multipart = "--b\r\nContent-Disposition: form-data; name=\"dl\"\r\n\r\n90.5\r\n--b--\r\n";
    let form =
        r#"dl=90.5&ul=40&ping=9&jitter=1&extra=x&log=1.2.3.4&ispinfo={"processedString":"1.2.3.4 - A, B (9 km)"}"#;
    let requests = [
        ("GET /10k.iso".to_owned(), "X-Forwarded-For: [2001:db8::1]:80, 127.0.0.1\r\n", ""),
        ("GET /?ref=A-1&token=x".into(), "Accept-Encoding: gzip;q=1\r\nIf-None-Match: \"x\"\r\n", ""),
        ("GET /assets/main.js".into(), "Range: bytes=0-9\r\n", ""),
        (format!("GET /r/{stored}"), "X-Forwarded-Proto: https\r\nX-Forwarded-Host: a.example\r\n", ""),
        (format!("GET /api/v1/results/{stored}"), "", ""),
        (format!("GET /results/json.php?id={stored}"), "", ""),
        (format!("GET /api/v1/download?bytes=1000&test={test}&step=2"), "", ""),
        ("GET /getIP.php?isp=true&distance=km".into(), "Origin: http://a.example\r\n", ""),
        ("GET /garbage.php?ckSize=1".into(), "", ""),
        ("GET /__down?bytes=1000".into(), "", ""),
        ("GET /.well-known/nq".into(), "", ""),
        ("OPTIONS /__up".into(), "Origin: http://a.example\r\nAccess-Control-Request-Headers: a\r\n", ""),
        ("POST /api/v1/upload".into(), "Transfer-Encoding: chunked\r\n", "5\r\nhello\r\n0\r\n\r\n"),
        (
            "POST /api/v1/tests".into(),
            "User-Agent: a\r\n",
            r#"{"long":true,"only":"upload","reference":"A","tool":"b"}"#,
        ),
        (format!("POST /api/v1/tests/{test}/progress"), "", report),
        (format!("POST /api/v1/tests/{test}/result"), "", report),
        ("POST /results/telemetry.php".into(), "Accept-Language: en\r\n", form),
        ("POST /results/telemetry.php".into(), "Content-Type: multipart/form-data; boundary=b\r\n", multipart),
    ];
    let spell = |(line, headers, body): (String, &str, &str)| {
        (format!("{line} HTTP/1.1\r\nHost: speedd:80\r\n{headers}"), body.to_owned())
    };
    requests.map(spell).into()
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    const PIECES: [&str; 20] = [
        "",
        "0",
        "-",
        "1e308",
        "18446744073709551615",
        "NaN",
        "null",
        "%",
        "%00",
        "%ff",
        "é",
        "\u{202e}",
        "\"",
        "<",
        "[",
        ",",
        "/../",
        "\\u0000",
        "\r\n",
        "::",
    ];
    let start = rng.usize(..=bytes.len());
    let end = (start + rng.usize(..3)).min(bytes.len());
    let piece = if rng.u8(..8) == 0 { vec![rng.u8(..)] } else { PIECES[rng.usize(..PIECES.len())].into() };
    bytes.splice(start..end, piece);
}

/// `None` if the connection ends with no reply.
fn status_of(daemon: &Daemon, request: &[u8], half_close: bool) -> Option<u16> {
    let mut socket = http::connect(daemon.addr()).unwrap();
    // Closing with a reset leaves no port in TIME_WAIT, of which there are too few.
    socket2::SockRef::from(&socket).set_linger(Some(Duration::ZERO)).unwrap();
    // A refusal may close the connection before all is sent.
    let _ = socket.write_all(request);
    if half_close {
        let _ = socket.shutdown(Shutdown::Write);
    }
    http::read_head(&mut BufReader::new(socket)).ok().map(|reply| reply.status)
}

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rusqlite::Connection;
use serde_json::Value;
use speedd_lab::http::{self, Reply};
use speedd_lab::{Daemon, eventually, speedctl};

/// The lab's daemons run on loopback, so a test can play their proxy.
pub const BEHIND_PROXY: &str = "[server]\ntrusted_proxies = ['127.0.0.1']\n";
pub const FOREVER: &str = "[results]\nretention = 'forever'\n";
pub const PASSWORD: &str = "correct horse & stäple";

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/results/fixtures").join(name)
}

pub fn database(daemon: &Daemon) -> PathBuf {
    daemon.state_dir().join("results.db")
}

/// A stopped daemon whose database is a copy of `file`.
pub fn stopped_with(file: &Path, toml: &str) -> Daemon {
    let mut daemon = Daemon::prepare(&[], Ipv4Addr::LOCALHOST.into(), toml);
    daemon.restart();
    daemon.stop();
    // Written in place, so that the daemon's user still owns it.
    std::fs::write(database(&daemon), std::fs::read(file).unwrap()).unwrap();
    daemon
}

/// A running daemon with the three results of the version-1 fixture, changed by `sql`.
pub fn with_fixture(toml: &str, sql: &str) -> Daemon {
    let mut daemon = stopped_with(&fixture("v1.db"), &format!("{toml}\n{FOREVER}"));
    Connection::open(database(&daemon)).unwrap().execute_batch(sql).unwrap();
    daemon.restart();
    daemon
}

/// SQL that adds copies of the fixture's last result, one a second, with references `BULK-n`.
pub fn copies(count: u64) -> String {
    format!(
        "PRAGMA synchronous = OFF;
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO results (seq, id, time_ms, reference, reference_folded, download_mbps, upload_mbps,
             download_lower_bound, upload_lower_bound, idle_latency_ms, trust, findings, address, source, tool,
             stored_age_ms)
         SELECT 3 + n, format('%020d', n), 1600000000000 + n * 1000, 'BULK-' || n, 'bulk-' || n, n % 900, n % 70,
             0, 0, n % 40, 'good', '', '10.1.' || (n % 256) || '.0/24', 'speedd', 'page', 0 FROM numbers;
         INSERT INTO documents (seq, result, details)
         SELECT seq, json_set((SELECT result FROM documents WHERE seq = 3), '$.id', id), '{{}}' FROM results WHERE seq > 3;"
    )
}

/// Posts a result as a LibreSpeed client does.
pub fn try_report(url: &str, headers: &[(&str, &str)], fields: &[(&str, &str)]) -> Option<String> {
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs([("dl", "93.50"), ("ul", "41.20"), ("ping", "12.00"), ("jitter", "1.50")]).extend_pairs(fields);
    let headers = [headers, &[("Content-Type", "application/x-www-form-urlencoded")]].concat();
    let reply = http::try_request("POST", &format!("{url}results/telemetry.php"), &headers, form.finish().as_bytes());
    Some(reply.ok().filter(|reply| reply.status == 200)?.text().strip_prefix("id ")?.to_owned())
}

pub fn report(daemon: &Daemon) -> String {
    try_report(&daemon.url(""), &[], &[]).expect("the result is stored")
}

pub fn public(daemon: &Daemon, id: &str) -> Reply {
    http::get(&daemon.url(&format!("api/v1/results/{id}")))
}

/// What a `speedctl results` that must succeed prints.
pub fn results(daemon: &Daemon, args: &[&str]) -> String {
    let output = daemon.ctl(&[&["results"], args].concat());
    assert!(output.status.success(), "results {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What a `speedctl results` that must fail complains of.
pub fn refusal(daemon: &Daemon, args: &[&str]) -> String {
    let output = daemon.ctl_command().arg("results").args(args).stdin(Stdio::null()).output().unwrap();
    assert!(!output.status.success(), "results {args:?} succeeded");
    String::from_utf8(output.stderr).unwrap()
}

pub fn exported(daemon: &Daemon, filter: &[&str]) -> Vec<Value> {
    serde_json::from_str(&results(daemon, &[&["--json"], filter].concat())).unwrap()
}

/// A real test, in one direction to be quick.
pub fn run_test(daemon: &Daemon, reference: &str) -> Value {
    let output = daemon.ctl(&["test", &daemon.url(""), "--json", "--only", "download", &format!("--ref={reference}")]);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

pub fn storage_problem(daemon: &Daemon) -> String {
    let status = daemon.status();
    assert_eq!(status["state"], "degraded");
    status["storage"]["problem"].to_string()
}

pub fn await_recovery(daemon: &Daemon) {
    eventually("storing to work again", || daemon.status()["storage"]["problem"].is_null().then_some(()));
}

pub fn hash_password(input: &[u8]) -> Output {
    let mut command = Command::new(speedctl());
    command.arg("hash-password").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

/// The section that turns /admin on. The password comes from a file as Windows saves it.
pub fn admin_section() -> String {
    let line = hash_password(format!("\u{feff}{PASSWORD}\r\n").as_bytes()).stdout;
    format!("[admin]\n{}", String::from_utf8(line).unwrap())
}

pub fn submit_password(url: &str, password: &str, headers: &[(&str, &str)]) -> Reply {
    let form = form_urlencoded::Serializer::new(String::new()).append_pair("password", password).finish();
    http::request("POST", url, headers, form.as_bytes())
}

/// Signs in, and gives the session's cookie.
pub fn session(daemon: &Daemon) -> String {
    let reply = submit_password(&daemon.url("admin"), PASSWORD, &[]);
    reply.header("set-cookie").expect("a session").split(';').next().unwrap().to_owned()
}

/// Signs in, and gives a way to fetch admin pages by their query.
pub fn sign_in(daemon: &Daemon) -> impl Fn(&str) -> Reply + use<> {
    let (url, cookie) = (daemon.url("admin"), session(daemon));
    move |query| http::request("GET", &format!("{url}{query}"), &[("Cookie", &cookie)], b"")
}

pub fn linked_ids(page: &str) -> Vec<String> {
    page.split("href=\"admin?id=").skip(1).map(|rest| rest[..20].to_owned()).collect()
}

/// What follows `before` in a page, up to `after`, with its entities decoded.
#[track_caller]
pub fn between(page: &str, before: &str, after: &str) -> String {
    let rest = page.split_once(before).unwrap_or_else(|| panic!("no {before} in {page}")).1;
    rest.split(after).next().unwrap().replace("&#34;", "\"").replace("&#38;", "&")
}

/// A page without its tags.
pub fn words(reply: Reply) -> String {
    reply.text().split('<').map(|part| part.split_once('>').map_or("", |(_, text)| text)).collect()
}

/// An mmdb file in which 128.0.0.0/1 belongs to `provider`.
pub fn mmdb(provider: &str) -> Vec<u8> {
    let string = |text: &str| match text.len() as u8 {
        length @ ..29 => [&[0x40 | length], text.as_bytes()].concat(),
        length => [&[0x5d, length - 29], text.as_bytes()].concat(),
    };
    let (short, long) = (|value: u8| vec![0xa1, value], |value: u8| vec![0xc1, value]);
    // One node: its left record is "not found", and its right one points at the first datum.
    let mut file = [&[0, 0, 1, 0, 0, 17][..], &[0; 16], &[0xe1]].concat();
    file.extend([string("autonomous_system_organization"), string(provider)].concat());
    file.extend(b"\xab\xcd\xefMaxMind.com\xe9");
    for (key, value) in [
        ("node_count", long(1)),
        ("record_size", short(24)),
        ("ip_version", short(4)),
        ("database_type", string("Test-ASN")),
        ("languages", vec![0x00, 0x04]),
        ("binary_format_major_version", short(2)),
        ("binary_format_minor_version", short(0)),
        ("build_epoch", vec![0x01, 0x02, 1]),
        ("description", vec![0xe0]),
    ] {
        file.extend([string(key), value].concat());
    }
    file
}

/// A running daemon that takes providers from `providers.mmdb` in its folder, and trusts loopback as a proxy.
pub fn with_providers(file: &[u8], toml: &str) -> Daemon {
    let mut daemon = Daemon::prepare(&[], Ipv4Addr::LOCALHOST.into(), "");
    let path = daemon.folder().join("providers.mmdb");
    std::fs::write(&path, file).unwrap();
    daemon.configure(&format!("{BEHIND_PROXY}{toml}\n[results]\nprovider_database = {path:?}"));
    daemon.restart();
    daemon
}

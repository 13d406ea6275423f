//! Plans and subscribers.

use std::fs;
use std::io::Write;
use std::net::Ipv4Addr;
use std::process::Command;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use speedd_lab::line::Line;
use speedd_lab::{Daemon, eventually, http, require, speedctl, speedd};

use crate::results::*;
use crate::*;

pub fn with_file(content: &[u8]) -> Daemon {
    let mut daemon = Daemon::prepare(&[], Ipv4Addr::LOCALHOST.into(), "");
    let file = daemon.folder().join("subscribers.csv");
    fs::write(&file, content).unwrap();
    daemon.configure(&format!("{BEHIND_PROXY}{PLANS}[subscribers]\nfile = {file:?}\n{}", admin_section()));
    daemon.restart();
    daemon
}

/// As `subscriber/plan`.
fn who(daemon: &Daemon, address: &str) -> String {
    let id = report_from(daemon, address, "");
    let stored: Value = serde_json::from_str(&results(daemon, &["show", &id, "--json"])).unwrap();
    [&stored["details"]["subscriber"], &stored["plan"]["name"]].map(|name| name.as_str().unwrap_or("-")).join("/")
}

#[test]
fn the_longest_prefix_wins_and_the_subscriber_stays_private() {
    let text = "\u{feff}Customer;IP;Plan\r\nKunde-Ä1;100.64.1.7;home 100\r\nBLOCK;100.64.0.0/16;Giga\r\nV6;2001:db8:1::/56;\r\n";
    let daemon = with_file(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let found = ["100.64.1.7", "100.64.1.8", "100.64.2.1", "100.64.9.1", "2001:db8:1::5", "198.51.100.1"];
    let wanted = ["Kunde-Ä1/Home 100", "BLOCK/Giga", "BLOCK/Home 100", "BLOCK/Giga", "V6/-", "-/-"];
    assert_eq!(found.map(|address| who(&daemon, address)), wanted);

    let found = exported(&daemon, &["--subscriber", "kunde-ä1", "--plan", "HOME 100"]);
    assert_eq!((found.len(), &found[0]["plan"]["download_percent"]), (1, &93.5.into()));
    let id = found[0]["id"].as_str().unwrap();
    for path in [format!("api/v1/results/{id}"), format!("r/{id}"), format!("results/json?id={id}")] {
        let reply = http::get(&daemon.url(&path));
        assert!(reply.status == 200 && !reply.text().contains("Kunde-"), "{path}");
    }
    assert!(words(sign_in(&daemon)("?q=v6")).contains("1 result where the subscriber is “v6”"));
    let client = http::request("GET", &daemon.url("api/v1/client"), &[("X-Forwarded-For", "100.127.0.1")], b"");
    assert_eq!(client.json()["exempt"], true);
}

#[test]
fn a_changed_file_is_read_again_and_a_bad_one_leaves_the_last_in_force() {
    let daemon = with_file(b"198.51.100.1,A,Giga\n");
    let file = daemon.folder().join("subscribers.csv");
    fs::write(&file, "198.51.100.1,B,Giga\n198.51.100.256,C,Giga\n").unwrap();
    assert_eq!(await_note(&daemon, "plans", "line 2")["state"], "ok");
    assert_eq!(who(&daemon, "198.51.100.1"), "A/Giga");
    let checked =
        Command::new(speedd()).arg("--check-config").arg("--config").arg(daemon.config_file()).output().unwrap();
    assert!(!checked.status.success() && String::from_utf8_lossy(&checked.stderr).contains("line 2"), "{checked:?}");

    fs::write(file.with_extension("new"), rows(0..100_000)).unwrap();
    fs::rename(file.with_extension("new"), &file).unwrap();
    await_subscribers(&daemon, 100_000);
    assert_eq!(["10.1.0.0", "198.51.100.1"].map(|address| who(&daemon, address)), ["S65536/Giga", "-/-"]);
    assert!(daemon.status()["plans"]["note"].is_null());
}

fn rows(numbers: std::ops::Range<u32>) -> String {
    numbers.map(|n| format!("{},S{n},Giga\n", Ipv4Addr::from_bits(0x0a00_0000 + n))).collect()
}

fn await_subscribers(daemon: &Daemon, count: usize) -> Value {
    eventually("the new list", || Some(daemon.status()).filter(|status| status["plans"]["subscribers"] == count))
}

#[test]
fn an_export_that_pauses_leaves_the_list_in_force_and_the_status_says_so() {
    let daemon = with_file(rows(0..999).as_bytes());
    let path = daemon.folder().join("subscribers.csv");
    let mut export = fs::File::create(&path).unwrap();
    export.write_all(rows(0..1).as_bytes()).unwrap();
    assert_eq!(await_note(&daemon, "plans", "still writing")["plans"]["subscribers"], 999);
    drop(export);
    assert_eq!(await_note(&daemon, "plans", "from 999 rows to 1.")["plans"]["subscribers"], 999);
    assert_eq!(who(&daemon, "10.0.3.1"), "S769/Giga");

    fs::File::options().append(true).open(&path).unwrap().write_all(rows(1..1000).as_bytes()).unwrap();
    assert!(await_subscribers(&daemon, 1000)["plans"]["note"].is_null());
}

#[test]
fn a_start_with_a_refused_file_is_degraded_until_it_is_mended() {
    let daemon = with_file(b"10.0.0.1,A,Giga\n10.0.0.2,B,Gigga\n");
    let status = daemon.status();
    assert!(status["state"] == "degraded" && status["problems"].to_string().contains("line 2"), "{status}");
    let titled = format!("Subscribers of Example Net, 1 March\r\n\r\nIP,Customer,Plan\r\n{}", rows(0..2));
    fs::write(daemon.folder().join("subscribers.csv"), titled).unwrap();
    assert_eq!(await_subscribers(&daemon, 2)["state"], "ok");
}

/// By how many times the file's size the daemon's peak memory grows, over three loads.
fn peak_growth(mebibytes: usize, row: fn(u32) -> String) -> f64 {
    let daemon = with_file(row(0).as_bytes());
    let peak_bytes = || {
        let status = fs::read_to_string(format!("/proc/{}/status", daemon.pid())).unwrap();
        between(&status, "VmHWM:", "kB").trim().parse::<f64>().unwrap() * 1024.0
    };
    let (before, path) = (peak_bytes(), daemon.folder().join("subscribers.csv"));
    let (mut text, mut count) = (String::new(), 0);
    for _ in 0..3 {
        let size = (mebibytes << 20).max(text.len() + 1);
        while text.len() < size {
            text += &row(count);
            count += 1;
        }
        fs::write(path.with_extension("new"), &text).unwrap();
        fs::rename(path.with_extension("new"), &path).unwrap();
        await_subscribers(&daemon, count as usize);
    }
    println!("{count} rows in {mebibytes} MiB: a peak of {:.0} MiB", peak_bytes() / f64::from(1 << 20));
    (peak_bytes() - before) / text.len() as f64
}

fn ipv6_row(n: u32) -> String {
    format!("2001:db8:{:x}:{:x}::/64,CUSTOMER-{n},Giga\n", n >> 16, n & 0xffff)
}

#[test]
fn a_reload_takes_less_than_three_times_the_file() {
    let growth = peak_growth(4, ipv6_row);
    assert!(growth < 3.0, "{growth}");
}

#[test]
#[ignore = "it reads files of 60 MiB six times"]
fn a_reload_of_the_largest_file_takes_less_than_three_times_its_size() {
    for row in [ipv6_row, |n| format!("{},{n}\n", Ipv4Addr::from_bits(0x0a00_0000 + n))] {
        let growth = peak_growth(60, row);
        assert!(growth < 2.5, "{growth}");
    }
}

pub const LINK_SECRET: &str = "secret-of-the-billing-system";

/// A token made as docs/isp.md tells a billing system to.
pub fn token(claim: Value) -> String {
    let key = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, LINK_SECRET.as_bytes()), b"speedd subscriber link");
    let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key.as_ref()).unwrap());
    let (nonce, mut sealed) = (rand::random::<[u8; 12]>(), claim.to_string().into_bytes());
    key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut sealed).unwrap();
    BASE64_URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat())
}

#[test]
fn new_links_expire_and_released_ones_stay_valid() {
    const MADE_BY_0_1: &str = "Ce1iK8wA7OiL1AvdjBXGZUiwtnhRCY8NIPwJoqE911G7JAl4OwcIZFmTF7E";
    let daemon = Daemon::start(&format!("{PLANS}[subscribers]\nlink_secret = '{LINK_SECRET}'\n{}", admin_section()));
    let now = Timestamp::now().as_second();
    let expired = token(json!(["C-1", "Giga", 1_772_323_200]));
    for (token, error) in [
        (MADE_BY_0_1, None),
        (&token(json!(["C-2", "", now + 600])), None),
        (&expired, Some("link_expired")),
        (&token(json!(["C-3", "", now * 1000])), Some("bad_link")),
    ] {
        let body = json!({"subscriber": token}).to_string();
        let reply = http::request("POST", &daemon.url("api/v1/tests"), &[], body.as_bytes());
        assert_eq!((reply.status, reply.json()["error"].as_str()), (error.map_or(200, |_| 403), error));
    }
    let link = daemon.url(&format!("?subscriber={expired}"));
    let page = http::get(&link);
    assert!(page.status == 410 && page.text().contains(r#""failure":"link_expired""#));
    let output = daemon.ctl(&["test", &link]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("expired on 2026-03-01 at 00:00 UTC"), "{output:?}");

    let desk = sign_in(&daemon);
    let expires = between(&desk("?view=link&subscriber=C-4").text(), "expires on <time datetime=\"", "\"");
    let lifetime = expires.parse::<Timestamp>().unwrap().duration_since(Timestamp::now());
    assert!((lifetime - SignedDuration::from_hours(30 * 24)).abs() < SignedDuration::from_mins(1), "{expires}");
    assert!(!desk("?view=link&ticket=T-1").text().contains("expires"));
}

#[test]
fn a_link_from_the_desk_names_someone_behind_nat() {
    let daemon = with_file(b"address,id,plan\n,CUST-77,Giga\n");
    let link = |query: &str| between(&sign_in(&daemon)(&format!("?view=link&{query}")).text(), "data-path=\"", "\"");
    let test = |path: &str| daemon.ctl(&["test", &daemon.url(path), "--json", "--stability", "1s"]);
    for (query, plan) in [("subscriber=CUST-77", "Giga"), ("subscriber=CUST-77&plan=Home+100&ticket=T1", "Home 100")] {
        let (path, output) = (link(query), test(&link(query)));
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(result["plan"]["name"] == plan && !format!("{path}{result}").contains("CUST"), "{result}");
    }
    assert_eq!(exported(&daemon, &["--subscriber", "CUST-77"]).len(), 2);

    let path = link("subscriber=CUST-77");
    for damaged in [&path[..path.len() - 3], &path.replacen('=', "=AAAA", 1)] {
        assert!(String::from_utf8_lossy(&test(damaged).stderr).contains("no longer valid"));
    }
    assert_eq!(sign_in(&daemon)("?view=link&plan=Mega").status, 400);
}

#[test]
fn a_line_that_a_port_holds_back_is_below_its_plan() {
    if !require(&["root", "ip"]) {
        return;
    }
    let line = Line::start(&"10/4,rtt=20,queue=40".parse().unwrap()).unwrap();
    let plan = "[[plans]]\nname = 'Home 100'\ndownload_mbps = 100\nupload_mbps = 4\nnetworks = ['10.9.0.0/24']";
    let toml = format!("{plan}\n[subscribers]\nfile = '/nowhere.csv'");
    let daemon = Daemon::start_in(line.server_ns(), line.server_ip(), &toml);
    let output = line.command_in_client(speedctl()).args(["test", "--verbose", &daemon.url("/")]).output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    for words in ["well below the speed of your plan", "Home 100: download 10 %", "94 to 96 %", "below_plan (download)"]
    {
        assert!(shown.contains(words), "{shown}");
    }
    assert!(
        shown.contains("a cable or a port runs at only 10.0 Mbit/s") && !shown.contains("below_plan (upload)"),
        "{shown}"
    );
}

#[test]
fn a_test_queues_while_the_link_is_booked() {
    let daemon = Daemon::start(&format!("{BEHIND_PROXY}capacity_mbps = 250\n{PLANS}"));
    let ask =
        |method, path, address| http::request(method, &daemon.url(path), &[("X-Forwarded-For", address)], b"").json();
    assert_eq!(ask("GET", "api/v1/site", "100.64.0.3")["room"], "free");
    let places = ["100.64.0.1", "100.64.0.2", "100.64.0.3"].map(|address| ask("POST", "api/v1/tests", address));
    assert_eq!(places.map(|test| test["position"].as_u64()), [None, None, Some(1)]);
    assert_eq!(ask("GET", "api/v1/site", "100.64.0.4")["room"], "queue");
}

#[test]
fn clients_that_cannot_queue_book_their_plans_too() {
    let daemon = Daemon::start(&format!("{BEHIND_PROXY}capacity_mbps = 250\n{PLANS}"));
    let get = |path, address| http::request("GET", &daemon.url(path), &[("X-Forwarded-For", address)], b"").status;
    let statuses =
        ["100.64.0.1", "100.64.0.2", "100.64.0.3"].map(|address| get("backend/garbage.php?ckSize=1", address));
    assert_eq!(statuses, [200, 200, 503]);
    assert_eq!(get("api/v1/download?bytes=1000", "100.64.0.4"), 503);
}

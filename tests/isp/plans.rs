//! Plans and subscribers.

use std::fs;
use std::net::Ipv4Addr;
use std::process::Command;

use speedd_lab::line::Line;
use speedd_lab::{Daemon, eventually, http, require, speedctl, speedd};

use crate::results::*;
use crate::*;

fn with_file(content: &[u8]) -> Daemon {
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

    let rows = (0..100_000).map(|n| format!("{},S{n},Home 100\n", Ipv4Addr::from_bits(0x0a00_0000 + n)));
    fs::write(file.with_extension("new"), rows.collect::<String>()).unwrap();
    fs::rename(file.with_extension("new"), &file).unwrap();
    eventually("the new list", || (daemon.status()["plans"]["subscribers"] == 100_000).then_some(()));
    assert_eq!(["10.1.0.0", "198.51.100.1"].map(|address| who(&daemon, address)), ["S65536/Home 100", "-/-"]);
    assert!(daemon.status()["plans"]["note"].is_null());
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
    let line = Line::start(&"10/4,rtt=20,queue=15".parse().unwrap()).unwrap();
    let plan = "[[plans]]\nname = 'Home 100'\ndownload_mbps = 100\nupload_mbps = 4\nnetworks = ['10.9.0.0/24']";
    let toml = format!("{plan}\n[subscribers]\nfile = '/nowhere.csv'");
    let daemon = Daemon::start_in(line.server_ns(), line.server_ip(), &toml);
    let output = line.command_in_client(speedctl()).args(["test", &daemon.url("/")]).output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    for words in
        ["well below the speed of your plan", "% of your plan, Home 100", "94 to 96 %", "below_plan (download)"]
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

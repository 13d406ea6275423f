//! `speedctl compare`.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use speedd_lab::{Daemon, eventually, require};
use tempfile::TempDir;

use crate::{Site, all_variants, ctl};

#[test]
fn every_variant_gets_a_row_with_the_algorithm_that_it_really_used() {
    // Where BBR is the default, only root may choose cubic.
    if !require(&["root"]) {
        return;
    }
    let daemon = Daemon::start(&all_variants("127.0.0.1"));
    let comparison = ctl("compare", &daemon.url(""), "--size 300001 --rounds 1 --insecure --json").json();
    let rows = comparison["rows"].as_array().unwrap();
    let mut names = BTreeSet::new();
    for row in rows {
        assert!(row["note"].is_null(), "{row}");
        let bytes = row["mbps"].as_f64().unwrap() * row["seconds"].as_f64().unwrap() * 1e6 / 8.0;
        assert_eq!(bytes.round(), 300_001.0);
        let algorithm = row["congestion_control"].as_str().unwrap();
        names.insert(format!("{} {} {} {algorithm}", row["http"].as_str().unwrap(), row["tls"], row["connections"]));
    }
    let kinds = ["1.1 false 1", "1.1 false 4", "1.1 true 1", "1.1 true 4", "2 false 1", "2 true 1", "3 true 1"];
    let wanted = kinds.iter().flat_map(|kind| ["bbr", "cubic"].map(|algorithm| format!("{kind} {algorithm}")));
    assert_eq!((names, rows.len()), (wanted.collect(), 14));
}

#[test]
fn a_route_that_overrides_the_algorithm_is_shown() {
    let Some(site) = Site::start("10,rtt=10") else { return };
    let route = format!("route add {} dev line congctl reno", site.line.client_ip());
    assert!(site.line.command_in_server("ip").args(route.split(' ')).status().unwrap().success());
    let options = "--size 10kB --http 2 --plain --congestion-control cubic --rounds 1 --json";
    let row = &site.ctl("compare", options).json()["rows"][0];
    assert_eq!(row["congestion_control"], "reno");
    assert!(row["note"].as_str().unwrap().contains("meant to be HTTP/2 plain cubic"), "{row}");
}

#[test]
fn a_row_is_a_test_that_is_not_stored() {
    let Some(site) = Site::start("10,rtt=20") else { return };
    let row = &site.ctl("compare", "--http 2 --plain --congestion-control bbr --rounds 1 --json").json()["rows"][0];
    assert!((1.0..12.0).contains(&row["mbps"].as_f64().unwrap()), "{row}");
    assert!(row["latency_ms"].as_f64().unwrap() >= 20.0, "{row}");
    assert!(site.daemon.ctl(&["results", "--csv"]).stdout.split(|&byte| byte == b'\n').count() <= 2);
}

#[test]
fn a_plain_server_gives_its_two_rows_and_says_how_to_get_more() {
    let daemon = Daemon::start("");
    let table = ctl("compare", &daemon.url(""), "--size 100kB").stdout;
    assert_eq!(table.lines().filter(|line| line.starts_with("1.1")).count(), 2, "{table}");
    assert!(table.contains("[compare]"), "{table}");
    ctl("compare", &daemon.url(""), "--http 3").assert_fails(1, "It offers HTTP/1.1 plain");
}

#[test]
fn a_download_that_the_budget_cuts_gets_no_figure() {
    let daemon = Daemon::start("limits = { exempt = [], daily_bytes = '1 MB' }");
    let ran = ctl("compare", &daemon.url(""), "--size 100MB --json");
    let comparison: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(ran.code, Some(1));
    for row in comparison["rows"].as_array().unwrap() {
        assert!(row["mbps"].is_null() && row["note"].is_string(), "{row}");
    }
}

#[test]
fn each_row_is_the_mean_of_three_runs_with_an_interval() {
    let daemon = Daemon::start("");
    let comparison = ctl("compare", &daemon.url(""), "--size 10kB --json").json();
    for row in [&comparison["rows"][0], &comparison["rows"][1]] {
        let [low, mean, high, seconds] =
            [&row["mbps_interval"]["low"], &row["mbps"], &row["mbps_interval"]["high"], &row["seconds"]]
                .map(|figure| figure.as_f64().unwrap());
        assert!(row["runs"] == 3 && low < mean && mean < high, "{row}");
        assert_eq!((mean * seconds * 1e6 / 8.0).round(), 10_000.0);
    }
}

#[test]
fn behind_a_proxy_the_ports_that_cannot_be_reached_are_named_once() {
    if !require(&["root", "nginx"]) {
        return;
    }
    let daemon = Daemon::start("compare.listeners = [{ listen = '127.0.0.1:0', http = '2' }]");
    let proxy = Nginx::start(&daemon);
    let table = ctl("compare", &proxy.url, "--size 1kB --single --rounds 1");
    assert_eq!(table.code, Some(0));
    assert_eq!(table.stdout.lines().filter(|line| line.starts_with(['1', '2', '['])).count(), 1, "{table:?}");
    assert_eq!(table.stdout.matches("cannot be reached").count(), 1, "{table:?}");
    assert!(table.stdout.contains("through a proxy"), "{table:?}");

    let ran = ctl("compare", &proxy.url, "--http 2 --json");
    let comparison: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    let port = &speedd_lab::http::get(&daemon.url("api/v1/listeners")).json()[1]["port"];
    assert_eq!(comparison["unreachable_ports"], serde_json::json!([format!("{port}/tcp")]));
    assert_eq!((ran.code, &comparison["rows"]), (Some(1), &serde_json::json!([])));
}

/// A reverse proxy on 127.0.0.2, where the daemon's own ports are closed.
struct Nginx {
    url: String,
    process: Child,
    _folder: TempDir,
}

impl Nginx {
    fn start(daemon: &Daemon) -> Self {
        let address = TcpListener::bind("127.0.0.2:0").unwrap().local_addr().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let config = format!(
            "daemon off; master_process off; pid pid; events {{}}
            http {{ access_log off; server {{ listen {address}; location / {{ proxy_pass http://{}; }} }} }}",
            daemon.addr()
        );
        std::fs::write(folder.path().join("conf"), config).unwrap();
        let process = Command::new("nginx").args(["-e", "stderr", "-c", "conf", "-p"]).arg(folder.path()).spawn();
        let proxy = Self { url: format!("http://{address}/"), process: process.unwrap(), _folder: folder };
        eventually("nginx", || TcpStream::connect(address).ok());
        proxy
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

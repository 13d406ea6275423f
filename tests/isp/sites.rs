//! Choosing among sites.

use std::net::TcpListener;

use speedd_lab::line::Line;
use speedd_lab::{Daemon, http, require, speedctl};

use crate::*;

#[test]
fn speedctl_takes_the_nearest_site_that_is_up_and_has_room() {
    if !require(&["root", "ip"]) {
        return;
    }
    let line = Line::start(&"10,rtt=60".parse().unwrap()).unwrap();
    let near = Daemon::start_in(line.client_ns(), [127, 0, 0, 1], "site.name = 'near'\nlimits.concurrent_tests = 1");
    // It takes connections, and never answers.
    let dead = line.in_client(|| TcpListener::bind("127.0.0.1:0").unwrap());
    let others = [format!("http://{}", dead.local_addr().unwrap()), near.url("")];
    let far =
        Daemon::start_in(line.server_ns(), line.server_ip(), &format!("[site]\nname = 'far'\nothers = {others:?}"));
    let chosen = || {
        let arguments = ["test", &far.url(""), "--nearest", "--json", "--stability", "1s"];
        let output = line.command_in_client(speedctl()).args(arguments).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))["site"].clone()
    };
    assert_eq!(chosen(), "near");
    line.in_client(|| http::post(&near.url("api/v1/tests"), b""));
    assert_eq!(chosen(), "far");
}

#[test]
fn listed_sites_may_use_each_others_api_and_librespeed_gets_the_list() {
    let toml = "[site]\nname = 'north'\nothers = ['HTTPS://South.Example:443/speed', 'https://north.example']";
    let daemon = Daemon::start(&format!("server.public_url = 'https://north.example'\n{toml}"));
    for (origin, is_allowed) in [("https://south.example", true), ("http://south.example", false)] {
        let reply = http::request("GET", &daemon.url("api/v1/ping"), &[("Origin", origin)], b"");
        assert_eq!(reply.header("access-control-allow-origin").is_some(), is_allowed, "{origin}");
    }
    let list = http::get(&daemon.url("server-list.json")).json();
    let list: Vec<_> = list.as_array().unwrap().iter().map(|it| format!("{} {}", it["name"], it["server"])).collect();
    assert_eq!(list, [r#""north" "https://north.example/""#, r#""south.example" "https://south.example/speed/""#]);
}

#[test]
fn a_server_without_any_of_this_shows_none_of_it() {
    let daemon = Daemon::start(&results::admin_section());
    let (result, status) = (results::public(&daemon, &results::report(&daemon)).json(), daemon.status());
    assert!(["site", "plan"].iter().all(|name| result.get(name).is_none()), "{result}");
    assert!(["site", "plans", "pool"].iter().all(|name| status.get(name).is_none()), "{status}");
    let pages = [http::get(&daemon.url("")).text(), results::sign_in(&daemon)("").text()];
    assert!(!pages.concat().to_lowercase().contains("subscriber") && !pages[0].contains("id=\"site\""));
    assert!(results::refusal(&daemon, &["--all-sites"]).contains("[pool]"));
}

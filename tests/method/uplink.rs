//! What the server finds out by itself: that its uplink is full, and on which side of a subscriber's router a queue is.

use std::thread;

use serde_json::Value;
use speedd_lab::route::Node;
use speedd_lab::{Daemon, Route, require, speedctl};

use crate::{brief, result_of};

/// Without probes of its own, a client knows as little of its route as a browser.
const NO_PROBES: &str = "nft 'add table inet mute; add chain inet mute in { type filter hook input priority 0; }
    add rule inet mute in icmp type { echo-reply, time-exceeded, destination-unreachable } drop
    add rule inet mute in tcp sport 33434 drop'";

struct Site {
    daemon: Daemon,
    route: Route,
}

impl Site {
    /// Every client has a plan of this rate.
    fn start(route: &str, plan_mbps: u32) -> Option<Self> {
        require(&["root", "ip", "nft"]).then(|| {
            let route = Route::start(&format!("transit=1000,rtt=10 {route}")).unwrap();
            route.node(Node::Computer).shell(NO_PROBES).unwrap();
            let rates = format!("download_mbps = {plan_mbps}\nupload_mbps = {plan_mbps}");
            let plan = format!("[[plans]]\nname = 'Home'\n{rates}\nnetworks = ['198.0.0.0/8']");
            Self { daemon: route.daemon(Node::Server, &plan), route }
        })
    }

    fn test(&self, from: Node, options: &str) -> Value {
        result_of(self.route.node(from).command(speedctl()), &self.daemon.url("/"), options)
    }

    fn two_at_once(&self, options: &str) -> [Value; 2] {
        thread::scope(|scope| {
            let tests = [Node::Computer, Node::Computer2].map(|from| scope.spawn(move || self.test(from, options)));
            tests.map(|test| test.join().unwrap())
        })
    }

    fn police_uplink(&self, kbytes_per_s: u32) {
        let limit = format!("limit rate over {kbytes_per_s} kbytes/second burst 1 bytes drop");
        let rules =
            format!("add rule inet cloud on iifname uplink {limit}; add rule inet cloud on oifname uplink {limit}");
        let chain = "add table inet cloud; add chain inet cloud on { type filter hook forward priority 0; }";
        self.route.node(Node::Hoster).shell(&format!("nft '{chain}; {rules}'")).unwrap();
    }

    #[track_caller]
    fn assert_capacity(&self, direction: &str, link_mbps: f64) {
        let learnt = self.daemon.status()["load"]["capacity"].clone();
        let found = learnt.as_array().unwrap().iter().find(|it| it["direction"] == direction);
        let share = found.unwrap_or_else(|| panic!("{learnt}"))["mbps"].as_f64().unwrap() / link_mbps;
        assert!((0.85..1.02).contains(&share), "{learnt}");
        let status = String::from_utf8(self.daemon.ctl(&["status"]).stdout).unwrap();
        assert!(status.contains(&format!("Mbit/s for {direction}s on uplink, learnt from")), "{status}");
    }
}

fn has(result: &Value, code: &str) -> bool {
    result["findings"].as_array().unwrap().iter().any(|finding| finding["code"] == code)
}

#[track_caller]
fn assert_at_server(result: &Value, direction: &str) {
    let load = &result[direction];
    assert!(load["lower_bound"] == true && load["bottleneck"] == "server", "{direction}: {}", brief(result));
    assert!(!has(result, "below_plan"), "{}", brief(result));
}

#[test]
fn a_full_uplink_is_the_servers_limit_and_not_the_lines() {
    let Some(site) = Site::start("line=12,queue=50 uplink=5,queue=100", 12) else { return };
    let result = site.test(Node::Computer, "--only download");
    assert_at_server(&result, "download");
    site.assert_capacity("download", 5.0);
}

#[test]
#[ignore = "slow"]
fn it_shows_in_both_directions_whichever_way_the_gateway_answers() {
    for route in [
        "uplink=25,kernel",
        "uplink=25 hoster=no_echo",
        "uplink=25,queue=10 ipv6",
        "uplink=25 hoster=silent,no_echo core=late",
    ] {
        let Some(site) = Site::start(&format!("line=60 {route}"), 60) else { return };
        let result = site.test(Node::Computer, "");
        for direction in ["download", "upload"] {
            if route.contains("silent") {
                assert!(!has(&result, "below_plan"), "{}", brief(&result));
            } else {
                assert_at_server(&result, direction);
                site.assert_capacity(direction, 25.0);
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn two_subscribers_who_fill_it_together_are_both_told_so() {
    for direction in ["download", "upload"] {
        let Some(site) = Site::start("line=20 line2=20 uplink=25", 20) else { return };
        site.two_at_once(&format!("--only {direction}")).iter().for_each(|result| assert_at_server(result, direction));
        site.assert_capacity(direction, 25.0);
    }
}

/// A policer shares unevenly and lets bursts through, in which a test may find the true rate of its line.
#[test]
#[ignore = "slow"]
fn two_subscribers_behind_a_policed_uplink_get_their_lines_rate_or_a_lower_bound() {
    for direction in ["download", "upload"] {
        let Some(site) = Site::start("line=20 line2=20", 20) else { return };
        site.police_uplink(3000);
        for result in site.two_at_once(&format!("--only {direction}")) {
            let load = &result[direction];
            let is_true = (18.3..20.0).contains(&load["mbps"].as_f64().unwrap());
            assert!((is_true || load["lower_bound"] == true) && !has(&result, "below_plan"), "{}", brief(&result));
        }
    }
}

#[test]
#[ignore = "slow"]
fn lines_that_are_slow_side_by_side_are_not_the_servers_fault() {
    for route in ["uplink=100", "hoster=late"] {
        let Some(site) = Site::start(&format!("line=10,queue=60 line2=10,queue=60 {route}"), 20) else { return };
        for result in site.two_at_once("") {
            assert!(has(&result, "below_plan") && !has(&result, "server_busy"), "{route}: {}", brief(&result));
        }
        assert_eq!(site.daemon.status()["load"]["capacity"], serde_json::json!([]));
    }
}

#[test]
#[ignore = "slow"]
fn the_server_tells_wifi_from_line_unless_the_address_is_a_carriers() {
    let (wifi, line) = ("home=10,queue=100 line=40,rtt=4", "home=100 line=10,rtt=4,queue=100");
    for (route, extra, is_home, is_below) in [
        (wifi, "", true, false),
        (wifi, "pingable", true, false),
        (line, "", false, true),
        (line, "cgnat", false, false),
    ] {
        let Some(site) = Site::start(&format!("{route} {extra}"), 40) else { return };
        let result = site.test(Node::Computer, "");
        for direction in ["download", "upload"] {
            assert_eq!(result[direction]["bottleneck"] == "home", is_home, "{route} {extra}: {}", brief(&result));
        }
        assert_eq!(
            (has(&result, "local_network"), has(&result, "below_plan")),
            (is_home, is_below),
            "{}",
            brief(&result)
        );
    }
}

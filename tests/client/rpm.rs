//! `speedctl test --rpm` where the sender's congestion control is BBR.

use serde_json::Value;

use crate::Site;

/// The queue holds about one bandwidth-delay product, which several BBR flows overrun. When it is full a
/// round trip takes 95 ms, which is 630 RPM.
const LINE: &str = "100/20,rtt=45,queue=50";

/// The score of each direction, on a line of its own whose sender has a route with `congctl`.
fn scores(congctl: &'static str) -> impl Iterator<Item = Value> {
    let score = move |direction| {
        let site = Site::start(LINE)?;
        let (mut ip, peer) = match direction {
            "download" => (site.line.command_in_server("ip"), site.line.client_ip()),
            _ => (site.line.command_in_client("ip"), site.line.server_ip()),
        };
        let route = format!("route replace {peer} dev line congctl {congctl}");
        assert!(ip.args(route.split(' ')).status().unwrap().success());
        Some(site.ctl("test", &format!("--rpm --only {direction} --insecure --json")).json()["rpm"][direction].take())
    };
    let runs = ["download", "upload"].map(|direction| std::thread::spawn(move || score(direction)));
    runs.map(|run| run.join().unwrap()).into_iter().flatten()
}

#[test]
#[ignore = "takes half a minute"]
fn the_score_is_the_lines_though_the_sender_prefers_bbr() {
    for score in scores("bbr") {
        assert!((450..900).contains(&score["score"].as_u64().unwrap()) && score["note"].is_null(), "{score}");
    }
}

#[test]
#[ignore = "takes half a minute"]
fn a_score_taken_under_bbr_says_so_and_has_low_confidence() {
    for score in scores("lock bbr") {
        assert!(score["confidence"] == "low" && score["note"].as_str().unwrap().contains("BBR"), "{score}");
    }
}

//! The first release's programs against today's, both ways. `.ci/full` runs these, as the old ones must be built.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use speedd_lab::line::Line;
use speedd_lab::{Daemon, require, speedctl, speedd};

static RELEASED: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/build")).output().unwrap();
    assert!(built.status.success(), "{built:?}");
    String::from_utf8(built.stdout).unwrap().trim().into()
});

#[track_caller]
fn text(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Runs every command that talks to a daemon, and returns the test's result and the stored one.
fn use_together(client: PathBuf, server: PathBuf) -> Option<[Value; 2]> {
    if !require(&["root", "ip"]) {
        return None;
    }
    // Nothing explains this upload's rate, which earns a finding that the first release does not know.
    let line = Line::start(&"30,rtt=100,send_buffer=16,no_timestamps".parse().unwrap()).unwrap();
    let in_place_of_todays =
        ["ip", "netns", "exec", line.server_ns(), "sh", "-c", r#"shift; exec "$0" "$@""#, server.to_str().unwrap()];
    let daemon = Daemon::start_with(&in_place_of_todays, line.server_ip(), "");
    let remote = |command: &str| {
        text(line.command_in_client(&client).args([command, "--json", &daemon.url("/")]).output().unwrap())
    };
    let local =
        |words: &[&str]| text(Command::new(&client).arg("--socket").arg(daemon.socket()).args(words).output().unwrap());

    let result: Value = serde_json::from_str(&remote("test")).unwrap();
    let id = result["id"].as_str().unwrap();
    assert!((20.0..30.0).contains(&result["download"]["mbps"].as_f64().unwrap()), "{result}");
    assert!(remote("doctor").contains("No proxy is in the way"));
    assert!(local(&["status"]).contains(&daemon.addr().port().to_string()));
    for listing in [&["results"][..], &["results", "--csv"], &["results", "--json"]] {
        assert!(local(listing).contains(id), "{listing:?}");
    }
    assert!(local(&["results", "show", id]).contains("Latency, ms"));
    let stored: Value = serde_json::from_str(&local(&["results", "--json"])).unwrap();
    Some([result, stored[0].clone()])
}

#[test]
#[ignore = "builds the first release"]
fn the_released_speedctl_works_with_todays_daemon() {
    let Some([result, stored]) = use_together(RELEASED.join("speedctl"), speedd()) else { return };
    let has_new_code = |result: &Value| result["findings"].to_string().contains("undetermined");
    assert!(result["method"] == 2 && !has_new_code(&result) && has_new_code(&stored), "{stored}");
}

#[test]
#[ignore = "builds the first release"]
fn todays_speedctl_works_with_the_released_daemon() {
    let Some([result, _]) = use_together(speedctl(), RELEASED.join("speedd")) else { return };
    assert_eq!(result["method"], 1);
}

#[test]
#[ignore = "builds the first release"]
fn the_released_daemon_can_be_watched_and_the_released_speedctl_shows_the_result() {
    if !require(&["root", "ip"]) {
        return;
    }
    let line = Line::start(&"20,rtt=30".parse().unwrap()).unwrap();
    let released = RELEASED.join("speedd");
    let in_place_of_todays =
        ["ip", "netns", "exec", line.server_ns(), "sh", "-c", r#"shift; exec "$0" "$@""#, released.to_str().unwrap()];
    let server = Daemon::start_with(&in_place_of_todays, line.server_ip(), "");
    let toml = format!("watch = {{ servers = ['{}'], kind = 'quick' }}", server.url("/"));
    let watcher = Daemon::start_in(line.client_ns(), [127, 0, 0, 1], &toml);
    let has_tested = |watch: &Value| watch["last_test"].is_object();
    let watch = speedd_lab::eventually("a test", || Some(watcher.status()["watch"].clone()).filter(has_tested));
    let test = &watch["last_test"];
    assert!(test["download"]["mbps"].is_number() && test["kind"] == "full", "{watch}");
    assert!(watch["servers"][0]["probes"].as_u64() > Some(0) && watch["last_outage"].is_null(), "{watch}");

    let id = test["id"].as_str().unwrap();
    let local = |words: &[&str]| {
        text(
            Command::new(RELEASED.join("speedctl")).arg("--socket").arg(watcher.socket()).args(words).output().unwrap(),
        )
    };
    assert!(local(&["status"]).contains("1 stored"));
    for listing in [&["results"][..], &["results", "--csv"], &["results", "--json"], &["results", "show", id]] {
        assert!(local(listing).contains(id), "{listing:?}");
    }
}

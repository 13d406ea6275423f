//! The webhook: its formats, and receivers that refuse, fail and hang.

use speedd_lab::line::Namespace;
use speedd_lab::{Daemon, eventually, require};

use crate::support::*;

const SECRET: &str = "s3cret";

/// Its server refuses every connection.
fn alerting(namespace: &Namespace, webhook: &str, toml: &str) -> Daemon {
    let toml =
        format!("[watch]\nservers = ['http://127.0.0.1:9']\n{NO_TESTS}\n[alerts]\nwebhook = '{webhook}'\n{toml}");
    Daemon::start_in(namespace.name(), [127, 0, 0, 1], &toml)
}

#[test]
fn an_alert_is_kept_until_the_webhook_takes_it() {
    if !require(&["root", "ip"]) {
        return;
    }
    let namespace = Namespace::new().unwrap();
    let mut watcher = alerting(&namespace, &format!("http://127.0.0.1/{SECRET}"), "after = 0");
    eventually("a refusal", || watcher.status()["watch"]["alerts_problem"].as_str()?.contains("refused").then_some(()));
    let trial = watcher.ctl(&["trial-alert"]);
    assert!(!trial.status.success() && String::from_utf8_lossy(&trial.stderr).contains("refused"), "{trial:?}");
    let status = printed(&watcher, &["status"]);
    assert!(status.contains("1 waiting"), "{status}");

    watcher.stop();
    let webhook = Webhook::start(&namespace, 80, &[0, 500]);
    watcher.restart();
    let attempts = webhook.requests(&watcher, 3);
    assert!(attempts.len() == 3 && attempts.iter().all(|attempt| attempt.body == attempts[0].body), "{attempts:#?}");
    assert!(attempts[0].json()["event"] == "outage" && attempts[0].json()["outage"]["place"] == "server");
    assert!(watcher.log().contains("did not answer in 10 s"));
    assert!(!format!("{status}{trial:?}{}", watcher.log()).contains(SECRET));
}

#[test]
fn a_trial_alert_comes_in_each_format() {
    if !require(&["root", "ip"]) {
        return;
    }
    let namespace = Namespace::new().unwrap();
    let webhook = Webhook::start(&namespace, 80, &[]);
    let [json, ntfy, slack, discord] = ["json", "ntfy", "slack", "discord"].map(|format| {
        let watcher = alerting(&namespace, "http://me:p%40ss@localhost/a/b?c=d", &format!("format = '{format}'"));
        printed(&watcher, &["trial-alert"]);
        webhook.requests(&watcher, 1).pop().unwrap()
    });
    for request in [&json, &ntfy, &slack, &discord] {
        assert!(request.head.starts_with("post /a/b?c=d http/1.1"), "{request:?}");
        assert!(request.head.contains(&"authorization: Basic bWU6cEBzcw==".to_lowercase()), "{request:?}");
    }
    assert!(json.json()["event"] == "trial" && json.head.contains("content-type: application/json"));
    assert!(ntfy.head.contains("title: trial alert") && json.json()["message"] == ntfy.body);
    assert!(slack.json()["text"].as_str().unwrap().ends_with(&ntfy.body));
    assert!(discord.json()["content"].as_str().unwrap().ends_with(&ntfy.body));
}

//! The routes under `/api/v1/tests`, driven by hand.

use serde_json::{Value, json};
use speedd_lab::http::{Reply, get, post, request};
use speedd_lab::{Daemon, eventually};

use crate::finding;

struct Test<'a> {
    daemon: &'a Daemon,
    id: String,
}

impl<'a> Test<'a> {
    fn start(daemon: &'a Daemon, request: Value) -> Self {
        let state = post(&daemon.url("/api/v1/tests"), request.to_string().as_bytes()).json();
        Self { daemon, id: state["id"].as_str().unwrap_or_else(|| panic!("{state}")).to_owned() }
    }

    fn post(&self, route: &str, body: &Value) -> Reply {
        post(&self.daemon.url(&format!("/api/v1/tests/{}/{route}", self.id)), body.to_string().as_bytes())
    }

    fn state(&self) -> Value {
        self.post("progress", &json!({})).json()
    }

    /// Repeats a report, made from the server's clock, until the test is in `phase`. Returns that step.
    fn reach(&self, phase: &str, report: impl Fn(&Value) -> Value) -> Value {
        eventually(phase, || {
            let step = self.post("progress", &report(&self.state()["t"])).json()["step"].take();
            (step["phase"] == phase).then_some(step)
        })
    }

    fn reach_load(&self, phase: &str) -> Value {
        self.reach(phase, |t| json!({ "path": {}, "pings": [[t, 0.5]] }))
    }

    fn download(&self, step: &Value, bytes: u64) -> Reply {
        get(&self.daemon.url(&format!("/api/v1/download?bytes={bytes}&test={}&step={step}", self.id)))
    }

    /// The quickest way to a result.
    fn fail_download(&self) {
        let failure = json!({ "step": self.reach_load("download")["number"], "status": 404 });
        self.reach("done", |_| json!({ "failures": [failure] }));
    }
}

#[test]
fn a_queue_moves_up_when_a_test_is_stopped_or_abandoned() {
    let daemon = Daemon::start("limits.concurrent_tests = 1");
    let [first, second, third] = [(); 3].map(|()| Test::start(&daemon, json!({})));
    assert_eq!([&first, &second, &third].map(|test| test.state()["position"].as_u64()), [None, Some(1), Some(2)]);

    assert_eq!(request("DELETE", &daemon.url(&format!("/api/v1/tests/{}", first.id)), &[], b"").status, 204);
    assert_eq!(second.state()["step"]["phase"], "inspect");
    assert_eq!(third.state()["position"], 1);
    assert_eq!(first.state()["error"], "unknown_test");

    eventually("the silent test's place", || third.state()["step"].is_object().then_some(()));
}

#[test]
fn a_transfer_must_belong_to_the_current_step() {
    let daemon = Daemon::start("");
    let test = Test::start(&daemon, json!({}));
    assert_eq!(test.download(&json!(0), 10).json()["error"], "wrong_step");
    assert_eq!(test.post("result", &json!({})).json()["error"], "unfinished");

    let step = test.reach_load("download");
    assert_eq!(step["streams"], 4);
    assert_eq!(test.download(&step["number"], 10).body.len(), 10);
    assert_eq!(test.download(&json!(99), 10).status, 409);
    assert_eq!(test.download(&json!("x"), 10).status, 400);
    let upload = format!("/api/v1/upload?test={}&step={}", test.id, step["number"]);
    assert_eq!(post(&daemon.url(&upload), b"x").status, 409);
    assert_eq!(get(&daemon.url("/api/v1/download?bytes=1&test=nobody&step=2")).status, 404);
}

#[test]
fn a_client_that_counts_more_than_was_sent_gets_no_figure() {
    let daemon = Daemon::start("");
    let test = Test::start(&daemon, json!({ "only": "download" }));
    test.download(&test.reach_load("download")["number"], 100_000);
    test.reach("done", |t| json!({ "received": [[t, 100_001]] }));
    let result = test.post("result", &json!({})).json();
    assert!(finding(&result, "transfer_failed").contains("more data than the server had sent"));
    assert_eq!((&result["trust"], &result["download"]["mbps"]), (&json!("invalid"), &Value::Null));
}

#[test]
fn a_result_is_stored_once_with_its_reference_and_counted() {
    let daemon = Daemon::start("");
    let test = Test::start(&daemon, json!({ "only": "download", "reference": " <b>T-42</b> " }));
    test.fail_download();
    let result = test.post("result", &json!({})).json();
    assert_eq!(test.post("result", &json!({})).json(), result);
    assert_ne!(result["id"], test.id, "a shared link must not steer the test");

    let stored = get(&daemon.url(&format!("/api/v1/results/{}", result["id"].as_str().unwrap()))).json();
    assert_eq!((&result["stored"], &stored["reference"]), (&json!(true), &json!("<b>T-42</b>")));
    assert_eq!(stored["findings"], result["findings"]);
}

#[test]
fn a_field_or_a_query_that_the_server_does_not_know_is_ignored() {
    let daemon = Daemon::start("");
    let test = Test::start(&daemon, json!({ "only": "download", "understands": ["any_finding"] }));
    test.fail_download();
    let id = test.post("result", &json!({})).json()["id"].take();
    let stored = get(&daemon.url(&format!("/api/v1/results/{}?understands=any_finding", id.as_str().unwrap())));
    assert_eq!((stored.status, &stored.json()["id"]), (200, &id));
}

#[test]
fn a_result_is_shown_even_if_it_is_not_stored() {
    let daemon = Daemon::start("");
    let outcome = |request| {
        let test = Test::start(&daemon, request);
        test.fail_download();
        let result = test.post("result", &json!({})).json();
        let link = get(&daemon.url(&format!("/api/v1/results/{}", result["id"].as_str().unwrap())));
        (result["stored"].as_bool(), link.status)
    };
    assert_eq!(outcome(json!({ "only": "download", "unstored": true })), (Some(false), 404));

    let files = std::fs::read_dir(daemon.state_dir()).unwrap().map(|entry| entry.unwrap().path());
    let database = files.filter(|path| path.extension().is_some_and(|kind| kind == "db" || kind == "sqlite")).last();
    let intruder = rusqlite::Connection::open(database.expect("a database")).unwrap();
    intruder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(outcome(json!({ "only": "download" })).0, Some(false));
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let daemon = Daemon::start("");
    for (body, status, cause) in [
        ("[[".to_owned(), 400, "JSON"),
        (json!({ "only": "sideways" }).to_string(), 400, "sideways"),
        (json!({ "shaping": [] }).to_string(), 400, "expected a map"),
        (json!({ "reference": "é".repeat(129) }).to_string(), 400, "128 characters"),
        (json!({ "tool": "<b>" }).to_string(), 400, "letters, digits and dashes"),
        (" ".repeat(33 << 10), 413, "32 KiB"),
    ] {
        let reply = post(&daemon.url("/api/v1/tests"), body.as_bytes());
        assert!(reply.status == status && reply.text().contains(cause), "{} {}", reply.status, reply.text());
    }
}

#[test]
fn finished_tests_are_few_and_polling_keeps_none_alive() {
    let daemon = Daemon::start("limits.concurrent_tests = 400");
    let tests: Vec<Test> = (0..300).map(|_| Test::start(&daemon, json!({ "only": "download" }))).collect();
    eventually("all tests to finish", || {
        let finish = |test: &Test| {
            let state = test.state();
            let failures = vec![json!({ "step": state["step"]["number"], "status": 404 }); 8];
            let report = json!({ "path": {}, "pings": vec![json!([state["t"], 0.5]); 20], "failures": failures });
            state["error"] == "unknown_test" || test.post("progress", &report).json()["step"]["phase"] == "done"
        };
        (tests.iter().filter(|test| !finish(test)).count() == 0).then_some(())
    });
    let alive = || tests.iter().filter(|test| test.state()["step"].is_object()).count();
    assert!(eventually("the oldest to go", || Some(alive()).filter(|alive| *alive <= 256)) > 0);
    eventually("the rest to go", || (alive() == 0).then_some(()));
}
